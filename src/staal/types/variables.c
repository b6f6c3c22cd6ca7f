/* Which variable a name means, and what a lambda captures by naming it. */
#include "staal/types/checker.h"

typedef struct st_binding {
    st_variable *variable;
    const st_frame *frame;
    struct st_binding *shadowed;
} st_binding;

st_variable *st_variable_new(st_checker *checker, st_variable_kind kind, st_name name,
                             const st_type *type) {
    st_variable *variable = SL_NEW(checker->arena, st_variable);
    if (!variable)
        variable = &checker->spare_variable;
    *variable = (st_variable){.kind = kind, .name = name.text, .span = name.span, .type = type};
    return variable;
}

static void check_name(st_checker *checker, const st_variable *variable) {
    sl_str name = variable->name;
    const st_symbol *type = sl_table_get(&checker->site.scope->names[ST_TYPES], name);
    const char *taken = NULL;
    if (sl_str_equal(name, SL_STR("some")) || sl_str_equal(name, SL_STR("none")))
        taken = "built in";
    else if (st_peek(checker, ST_CONSTANTS, name))
        taken = "a constant";
    else if (type && type->declaration->kind == ST_SYN_ENUM)
        taken = "an enum";
    if (st_peek_module(checker, name))
        st_report(checker, &E106, variable->span,
                  "`%.*s` is an imported module; give the variable another name", SL_STR_ARG(name));
    else if (taken)
        st_report_in(checker, ST_PHASE_NAMES, variable->span,
                     "`%.*s` is %s; give the variable another name", SL_STR_ARG(name), taken);
}

static void bring_into_sight(st_checker *checker, st_variable *variable) {
    check_name(checker, variable);
    st_binding *binding = SL_NEW(checker->arena, st_binding);
    void **slot = sl_table_slot(checker->arena, &checker->bindings, variable->name);
    if (!binding || !slot || !SL_PUSH(checker->arena, &checker->in_sight, binding))
        return;
    st_binding *shadowed = *slot;
    if (variable->kind == ST_VARIABLE_PARAMETER && shadowed && shadowed->frame == checker->frame)
        st_report_in(checker, ST_PHASE_NAMES, variable->span, "the %s `%.*s` appears twice",
                     variable->is_need ? "name" : "parameter", SL_STR_ARG(variable->name));
    *binding = (st_binding){variable, checker->frame, shadowed};
    *slot = binding;
}

st_variable *st_declare_variable(st_checker *checker, st_variable_kind kind, st_name name,
                                 const st_type *type) {
    st_variable *variable = st_variable_new(checker, kind, name, type);
    if (SL_PUSH(checker->arena, &checker->frame->locals, variable) && name.text.length > 0)
        bring_into_sight(checker, variable);
    return variable;
}

void st_leave_scope(st_checker *checker, uint32_t count) {
    while (checker->in_sight.count > count) {
        const st_binding *binding = checker->in_sight.items[--checker->in_sight.count];
        void **slot = sl_table_slot(checker->arena, &checker->bindings, binding->variable->name);
        if (slot)
            *slot = binding->shadowed;
    }
}

void st_open_frame(st_checker *checker, st_frame *frame, st_function *function) {
    *frame = (st_frame){checker->frame, function, .outer_count = checker->in_sight.count};
    checker->frame = frame;
    for (uint32_t i = 0; i < function->parameters.count; i++)
        bring_into_sight(checker, function->parameters.items[i]);
}

static void number(st_function *function, const st_variables *variables) {
    for (uint32_t i = 0; i < variables->count; i++)
        variables->items[i]->index = function->variable_count++;
}

void st_close_frame(st_checker *checker) {
    st_frame *frame = checker->frame;
    st_function *function = frame->function;
    function->capture_count = frame->captures.count;
    if (function->capture_count > 0) {
        for (uint32_t i = 0; i < function->parameters.count; i++)
            (void)SL_PUSH(checker->arena, &frame->captures, function->parameters.items[i]);
        function->parameters = frame->captures;
    }
    function->variable_count = 0;
    number(function, &function->parameters);
    number(function, &frame->locals);
    st_leave_scope(checker, frame->outer_count);
    checker->frame = frame->outer;
}

/* With no memory left, a scope may not have been wholly undone. */
static const st_binding *find_binding(const st_checker *checker, sl_str name) {
    return checker->arena->failed ? NULL : sl_table_get(&checker->bindings, name);
}

st_variable *st_peek_variable(const st_checker *checker, sl_str name, bool *is_outer) {
    const st_binding *binding = find_binding(checker, name);
    if (binding && is_outer)
        *is_outer = binding->frame != checker->frame;
    return binding ? binding->variable : NULL;
}

st_expr *st_read(st_checker *checker, st_variable *variable, sl_span span) {
    st_expr *expr = st_expr_new(checker, ST_EXPR_VARIABLE, span, variable->type, (st_exprs){0});
    expr->as.variable = variable;
    return expr;
}

/* The frame's own variable for a binding: each lambda between the two captures it in turn. */
static st_variable *reach(st_checker *checker, st_frame *frame, const st_binding *binding,
                          sl_span span) {
    if (frame == binding->frame)
        return binding->variable;
    st_name name = {binding->variable->name, span};
    st_variable *capture = sl_table_get(&frame->capture_names, name.text);
    if (capture)
        return capture;
    st_variable *outer = reach(checker, frame->outer, binding, span);
    bool is_allowed = st_may_hold(checker, ST_IN_CAPTURE, outer->type, span);
    capture = st_variable_new(checker, ST_VARIABLE_CAPTURE, name,
                              is_allowed ? outer->type : st_error_type(checker));
    st_enter(checker, &frame->capture_names, name, capture, "variable");
    if (is_allowed && SL_PUSH(checker->arena, &frame->captures, capture))
        (void)SL_PUSH(checker->arena, &frame->captured, st_read(checker, outer, span));
    return capture;
}

st_expr *st_use_variable(st_checker *checker, st_name name) {
    const st_binding *binding = find_binding(checker, name.text);
    return binding ? st_read(checker, reach(checker, checker->frame, binding, name.span), name.span)
                   : NULL;
}

void st_offer_variables(const st_checker *checker, sl_nearest *nearest) {
    for (uint32_t i = checker->in_sight.count; i-- > 0 && st_wants_suggestions(checker);)
        sl_nearest_offer(nearest, checker->in_sight.items[i]->variable->name);
}
