/* Constants and defaults: each is checked once and computed, and a use of one is then its value. */
#include "staal/lower/lower.h"
#include "staal/types/checker.h"

bool st_is_at_run_time(st_checker *checker, sl_span span, const char *what) {
    return checker->frame ||
           st_report(
               checker, &E101, span,
               "a constant or a default is computed before the program runs, so it cannot use %s",
               what);
}

/* Gives an ST_EXPR_VALUE, which keeps the expression's own type, or else an ST_EXPR_ERROR. */
static st_expr *compute(st_checker *checker, const st_syn_expr *syntax, st_slot slot) {
    st_expr *expr = st_check_expr(checker, syntax);
    sl_ctx *frozen = &checker->program->frozen;
    sl_value value;
    if (st_is_error(expr->type) || checker->is_surveying || checker->arena->failed ||
        (slot.type && !st_assign(checker, expr->type, slot, syntax->span)))
        return st_wrong(checker, syntax->span, (st_exprs){0});
    if (expr->kind == ST_EXPR_VALUE)
        return expr;
    if (st_evaluate(frozen, expr, &value))
        return st_value(checker, syntax->span, expr->type, value);
    st_report(checker, &E101, syntax->span, "%s `%.*s` cannot be computed: %s", slot.role,
              SL_STR_ARG(slot.name), frozen->error.message);
    return st_wrong(checker, syntax->span, (st_exprs){0});
}

static void compute_constant(st_checker *checker, st_symbol *constant) {
    const st_syn_declaration *declaration = constant->declaration;
    st_slot slot = {"the constant", constant->name.text};
    if (declaration->type)
        slot.type = st_resolve(checker, declaration->type);
    const st_expr *computed = compute(checker, declaration->value, slot);
    constant->type = computed->type;
    constant->value = computed->as.value;
}

static void compute_defaults(st_checker *checker, const st_pending *declared) {
    const st_syn_function *syntax = declared->site.function->syntax;
    checker->site = declared->site;
    for (uint32_t i = 0; i < syntax->parameters.count; i++) {
        st_variable *parameter = declared->function->parameters.items[i];
        const st_syn_expr *written = syntax->parameters.items[i].default_value;
        if (written)
            parameter->default_value = compute(
                checker, written, (st_slot){"the default of", parameter->name, parameter->type});
    }
}

void st_compute_constants(st_checker *checker) {
    st_settle_all(checker, ST_SYMBOL_CONSTANT, compute_constant);
    for (uint32_t i = 0; i < checker->pending.count && !checker->arena->failed; i++)
        compute_defaults(checker, &checker->pending.items[i]);
}
