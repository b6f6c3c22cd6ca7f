/* Type parameters: their bounds, what a call decides them to be, and the copy that this needs. */
#include "staal/types/checker.h"

enum {
    ROUNDS_MAX = 32,
    COPIES_MAX = 1000
};

static void read_bounds(st_checker *checker, const st_syn_type_parameter *written,
                        st_symbol *parameter) {
    for (uint32_t i = 0; i < written->bounds.count; i++) {
        st_qualified name = written->bounds.items[i];
        st_symbol *bound = st_find(checker, ST_TYPES, name);
        if (bound && bound->kind == ST_SYMBOL_INTERFACE) {
            (void)SL_PUSH(checker->arena, &parameter->bounds, bound);
            continue;
        }
        parameter->has_lost_bound = true;
        if (bound)
            st_report(checker, &E102, name.name.span,
                      "`%.*s` is a type, but a bound must be an interface",
                      SL_STR_ARG(name.name.text));
    }
}

void st_declare_type_parameters(st_checker *checker, st_symbol *function) {
    for (uint32_t i = 0; i < function->syntax->type_parameters.count; i++) {
        const st_syn_type_parameter *written = &function->syntax->type_parameters.items[i];
        st_symbol *parameter = st_symbol_new(checker, ST_SYMBOL_TYPE, written->name);
        if (!parameter || !SL_PUSH(checker->arena, &function->type_parameters, parameter))
            return;
        parameter->position = i;
        st_nominal_type(checker, ST_TYPE_PARAMETER, parameter);
        if (st_peek(checker, ST_TYPES, written->name.text)) {
            parameter->type = st_error_type(checker);
            st_report_in(checker, ST_PHASE_NAMES, written->name.span,
                         "`%.*s` is already a type; give the type parameter another name",
                         SL_STR_ARG(written->name.text));
        } else {
            st_enter(checker, &function->type_parameter_names, written->name, parameter, "type");
        }
        read_bounds(checker, written, parameter);
    }
}

/* ---- Inference. ---- */

typedef struct inference {
    st_checker *checker;
    const st_type **decided;
    sl_span argument;
    bool has_conflict;
} inference;

static void decide(inference *state, const st_type *parameter, const st_type *type) {
    st_checker *checker = state->checker;
    const st_type **decided = &state->decided[parameter->symbol->position];
    const st_type *unified = *decided ? st_unify(checker, *decided, type) : type;
    if (unified)
        *decided = unified;
    else if (!state->has_conflict)
        state->has_conflict = !st_report(
            checker, &E101, state->argument, "%.*s cannot be both %s and %s",
            SL_STR_ARG(parameter->name), st_spell(checker, *decided), st_spell(checker, type));
}

/* False if the two have different shapes. Only written parts hold a type parameter, so this walk
 * is no longer than the source. */
static bool infer(inference *state, const st_type *pattern, const st_type *type) {
    if (!(pattern->holds & ST_HOLDS_PARAMETER) || type->kind == ST_TYPE_HOLE)
        return true;
    if (pattern->kind == ST_TYPE_PARAMETER) {
        decide(state, pattern, type);
        return true;
    }
    if (pattern->kind != type->kind || pattern->fields.count != type->fields.count)
        return false;
    for (uint32_t i = 0; i < pattern->fields.count; i++)
        if (!infer(state, pattern->fields.items[i].type, type->fields.items[i].type))
            return false;
    return !pattern->item || infer(state, pattern->item, type->item);
}

static bool infer_all(inference *state, const st_function *template, const st_expr *call) {
    for (uint32_t i = 0; i < call->operands.count && !state->has_conflict; i++) {
        const st_expr *argument = call->operands.items[i];
        const st_variable *parameter = template->parameters.items[call->positions[i]];
        state->argument = argument->span;
        if (st_is_error(parameter->type))
            return false;
        if (!infer(state, parameter->type, argument->type)) {
            st_assign(state->checker, argument->type,
                      (st_slot){"the argument", parameter->name, parameter->type}, argument->span);
            return false;
        }
    }
    return !state->has_conflict;
}

/* ---- Bounds. ---- */

static bool is_same(const st_type *a, const st_type *b) {
    return a == b || (a && st_is_error(a)) || (b && st_is_error(b));
}

/* How a type's method falls short of an interface's; NULL if it does not. */
static const char *shortfall(const st_checker *checker, const st_symbol *method,
                             const st_function *promised) {
    if (!method)
        return "is missing";
    const st_function *function = method->function;
    bool is_alike =
        !function->is_template && function->parameters.count == promised->parameters.count;
    for (uint32_t i = 1; is_alike && i < promised->parameters.count; i++)
        is_alike =
            is_same(function->parameters.items[i]->type, promised->parameters.items[i]->type);
    if (!is_alike)
        return "takes other parameters than the interface says";
    if (!is_same(function->result, promised->result))
        return "returns another type than the interface says";
    if (!is_same(function->fails, promised->fails))
        return "differs from the interface in its `fails`";
    if (promised->result_is_trusted && !function->result_is_trusted)
        return "does not mark its result @trusted";
    if (!method->is_public && method->home != checker->site.scope && !checker->site.arguments)
        return "is not `pub`";
    return NULL;
}

static bool satisfies(st_checker *checker, const st_type *type, const st_symbol *interface,
                      sl_span span) {
    if (type->kind == ST_TYPE_PARAMETER) {
        for (uint32_t i = 0; i < type->symbol->bounds.count; i++)
            if (type->symbol->bounds.items[i] == interface)
                return true;
        return !type->symbol->has_lost_bound &&
               st_report(checker, &E101, span, "this call needs the bound `%.*s: %.*s`",
                         SL_STR_ARG(type->name), SL_STR_ARG(interface->name.text));
    }
    for (uint32_t i = 0; i < interface->method_list.count; i++) {
        const st_symbol *promised = interface->method_list.items[i];
        const char *fault =
            shortfall(checker, st_peek_method(type, promised->name.text), promised->function);
        if (fault)
            return st_report(checker, &E101, span, "%s does not satisfy %.*s: its method `%.*s` %s",
                             st_spell(checker, type), SL_STR_ARG(interface->name.text),
                             SL_STR_ARG(promised->name.text), fault);
    }
    return true;
}

static bool is_usable(st_checker *checker, const st_symbol *parameter, const st_type *type,
                      sl_span span) {
    if (st_is_error(parameter->type))
        return false;
    if (!type || (type->holds & ST_HOLDS_HOLE))
        return st_report(checker, &E101, span,
                         "the arguments do not decide what %.*s is; pass a value of a known type",
                         SL_STR_ARG(parameter->name.text));
    for (uint32_t i = 0; i < parameter->bounds.count; i++)
        if (!satisfies(checker, type, parameter->bounds.items[i], span))
            return false;
    return true;
}

/* ---- Copies. ---- */

static bool may_copy(st_checker *checker, const st_symbol *generic, sl_span span) {
    bool is_too_deep = checker->site.round >= ROUNDS_MAX;
    if (!is_too_deep && checker->copy_count < COPIES_MAX) {
        checker->copy_count++;
        return true;
    }
    return st_report(checker, &E101, span,
                     is_too_deep ? "`%.*s` needs more than %d nested copies; does it call itself "
                                   "with an ever larger type?"
                                 : "with `%.*s`, the program needs more than %d copies of generic "
                                   "functions, one for each list of types",
                     SL_STR_ARG(generic->name.text), is_too_deep ? ROUNDS_MAX : COPIES_MAX);
}

/* While a type argument is still opaque, the template stands in for the copy. */
static st_callee *make_copy(st_checker *checker, st_symbol *generic, const st_type **arguments,
                            sl_span span) {
    st_function *template = generic->function;
    bool is_opaque = false;
    for (uint32_t i = 0; i < generic->type_parameters.count; i++)
        is_opaque |= (arguments[i]->holds & ST_HOLDS_PARAMETER) != 0;
    if (!is_opaque && !may_copy(checker, generic, span))
        return NULL;
    st_site caller = checker->site,
            site = {generic->home, generic, arguments, caller.round + 1, span};
    checker->site = site;
    st_function *copy = st_signature(checker, generic->syntax, template->kind);
    checker->site = caller;
    st_callee *callee = SL_NEW(checker->arena, st_callee);
    if (!copy || !callee)
        return NULL;
    *callee = (st_callee){is_opaque ? template : copy, copy};
    copy->name = template->name;
    for (uint32_t i = 0; i < copy->parameters.count; i++)
        copy->parameters.items[i]->default_value = template->parameters.items[i]->default_value;
    if (!is_opaque) {
        st_add_function(checker, copy);
        (void)SL_PUSH(checker->arena, &checker->pending, (st_pending){copy, site});
    }
    return callee;
}

bool st_specialize(st_checker *checker, st_symbol *generic, const st_expr *call, st_callee *out) {
    uint32_t count = generic->type_parameters.count;
    inference state = {checker, SL_NEW_ARRAY(checker->arena, const st_type *, count)};
    if (!st_are_typed(checker, call->operands) || !infer_all(&state, generic->function, call))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (!is_usable(checker, generic->type_parameters.items[i], state.decided[i], call->span))
            return false;
    sl_str key = {(const char *)state.decided, count * sizeof *state.decided};
    void **slot = sl_table_slot(checker->arena, &generic->copies, key);
    if (slot && !*slot)
        *slot = make_copy(checker, generic, state.decided, call->span);
    if (!slot || !*slot)
        return false;
    *out = *(st_callee *)*slot;
    return true;
}
