/* Functions as values: lambdas, which become functions of their own, named ones, and their calls.
 * That they only compute is for the safety rules to check. */
#include "staal/types/checker.h"

static const st_type *type_of(st_checker *checker, const st_function *function, sl_span span) {
    st_type parts = {.kind = ST_TYPE_FUNCTION, .item = function->result};
    for (uint32_t i = 0; i < function->parameters.count; i++)
        (void)SL_PUSH(checker->arena, &parts.fields,
                      (st_field){.type = function->parameters.items[i]->type});
    return st_compose(checker, span, parts);
}

st_expr *st_check_lambda(st_checker *checker, const st_syn_expr *syntax) {
    const st_function *outer = checker->frame->function;
    st_function *lambda = st_signature(checker, syntax->as.lambda, ST_FUNCTION_LAMBDA);
    if (!lambda)
        return st_wrong(checker, syntax->span, (st_exprs){0});
    lambda->name = outer->kind == ST_FUNCTION_LAMBDA
                       ? outer->name
                       : st_join(checker, outer->name, SL_STR("<fn>"));
    lambda->is_template = outer->is_template;
    st_add_function(checker, lambda);
    const st_type *type = type_of(checker, lambda, lambda->span);
    st_frame frame;
    st_check_body(checker, &frame, lambda, &syntax->as.lambda->body);
    st_expr *expr = st_expr_new(checker, ST_EXPR_FUNCTION, syntax->span, type, frame.captured);
    expr->as.function = lambda;
    return expr;
}

/* What a function's type could not tell its callers; NULL if nothing. */
static const char *obstacle(const st_function *function) {
    for (uint32_t i = 0; i < function->parameters.count; i++)
        if (function->parameters.items[i]->is_trusted)
            return "has a @trusted parameter";
    if (function->fails)
        return "declares `fails`";
    return function->is_template ? "is generic" : NULL;
}

st_expr *st_function_value(st_checker *checker, sl_span span, const st_symbol *symbol) {
    st_function *function = symbol->function;
    if (!st_is_at_run_time(checker, span, "a function value"))
        return st_wrong(checker, span, (st_exprs){0});
    const char *reason = obstacle(function);
    if (reason)
        st_report(checker, &E101, span,
                  "`%.*s` %s, so it cannot be used as a value; call it inside `fn(...) { ... }`",
                  SL_STR_ARG(function->name), reason);
    st_expr *expr = st_expr_new(checker, ST_EXPR_FUNCTION, span,
                                reason ? st_error_type(checker) : type_of(checker, function, span),
                                (st_exprs){0});
    expr->as.function = function;
    return expr;
}

st_expr *st_apply(st_checker *checker, sl_span span, st_expr *callee,
                  const st_syn_labelleds *arguments) {
    const st_type *type = callee->type;
    st_exprs operands = st_operands(checker, callee, NULL);
    bool is_positional = st_check_positional(checker, arguments, "a function value", &operands);
    if (type->kind != ST_TYPE_FUNCTION && !st_is_error(type))
        st_report(checker, &E101, callee->span, "this is %s, which cannot be called%s",
                  st_spell(checker, type),
                  callee->kind == ST_EXPR_VARIABLE
                      ? ""
                      : "; a line that starts with `(` continues the one above");
    if (type->kind != ST_TYPE_FUNCTION || !is_positional)
        return st_wrong(checker, span, operands);
    if (arguments->count != type->fields.count) {
        st_has_count(checker, (st_name){sl_str_of(st_spell(checker, type)), span}, "",
                     arguments->count, type->fields.count, type->fields.count);
        return st_wrong(checker, span, operands);
    }
    for (uint32_t i = 0; i < arguments->count; i++)
        st_assign(checker, operands.items[i + 1]->type,
                  (st_slot){"the argument", SL_STR(""), type->fields.items[i].type},
                  operands.items[i + 1]->span);
    return st_expr_new(checker, ST_EXPR_APPLY, span, type->item, operands);
}
