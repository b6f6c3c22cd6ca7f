/* Nothing from outside may become an instruction, SQL, or a value marked `@trusted`. */
#include "staal/rules/passes.h"

static void write_origin(sl_buf *out, const st_node *origin) {
    if (origin->kind == ST_NODE_PARAMETER) {
        sl_buf_printf(out, "the parameter `%.*s`", SL_STR_ARG(origin->at.variable->name));
        return;
    }
    const st_expr *expr = origin->at.expr;
    bool is_answer =
        expr->kind == ST_EXPR_VALIDATE && expr->operands.items[0]->kind == ST_EXPR_PROPOSE;
    st_describe(out, is_answer ? expr->operands.items[0] : expr);
}

static void note_origin(sl_diags *diags, sl_diag *diag, const st_node *origin) {
    if (origin->kind == ST_NODE_PARAMETER) {
        sl_diag_note(diags, diag, origin->at.variable->span,
                     "a parameter is untrusted unless it is marked `@trusted`");
        return;
    }
    const st_expr *expr = origin->at.expr;
    if (st_is_call(expr))
        sl_diag_note(diags, diag, expr->span, "the result of `%.*s` is not marked `@trusted`",
                     SL_STR_ARG(expr->as.function->name));
    else if (expr->kind == ST_EXPR_VALIDATE)
        sl_diag_note(diags, diag, expr->span,
                     "`validate` checks only a value's shape, so its result is still untrusted");
    else
        sl_diag_note(diags, diag, expr->span, "this result is never trusted");
}

/* Frees `place`, which says what needs trust. */
static void report(const st_facts *facts, sl_span span, const st_mark *mark, sl_buf *place,
                   const char *remedy) {
    sl_buf_add_cstr(place, " must be trusted, but this comes from ");
    write_origin(place, mark->origin);
    sl_diag *diag = sl_diag_add(facts->diags, &E006, span, "%s: %s", sl_buf_cstr(place), remedy);
    sl_buf_free(place);
    note_origin(facts->diags, diag, mark->origin);
    st_explain_mark(facts, diag, mark);
}

static void report_operand(const st_facts *facts, const st_expr *expr, uint32_t operand,
                           const st_mark *mark) {
    const st_variable *parameter = st_parameter_of(expr, operand);
    const char *remedy = "pass a trusted value, or drop the parameter's `@trusted`";
    sl_buf place = {0};
    if (parameter) {
        sl_buf_printf(&place, "`%.*s` of `%.*s`", SL_STR_ARG(parameter->name),
                      SL_STR_ARG(st_callee(expr)->name));
    } else if (expr->kind == ST_EXPR_PROPOSE) {
        sl_buf_add_cstr(&place, "a model's instruction");
        remedy = "give that to the model in `data:` instead";
    } else {
        sl_buf_add_cstr(&place, "SQL");
        remedy = "write a placeholder, and pass the value in the list of parameters";
    }
    report(facts, expr->operands.items[operand]->span, mark, &place, remedy);
}

static void check_site(const st_facts *facts, const st_site *site) {
    for (uint32_t i = 0; i < site->expr->operands.count; i++) {
        const st_mark *mark = st_marks_of(site->operands[i]);
        if (mark && st_needs_trust(site->expr, i))
            report_operand(facts, site->expr, i, mark);
    }
}

static void check_return(const st_flow *flow, const st_return *result) {
    const st_mark *mark = st_marks_of(result->value);
    if (!mark)
        return;
    sl_buf place = {0};
    sl_buf_printf(&place, "the result of `%.*s`", SL_STR_ARG(flow->function->name));
    report(flow->facts, result->statement->span, mark, &place,
           "use it only to choose between trusted values, or drop the result's `@trusted`");
}

void st_check_trust(st_flow *flow) {
    st_spread spread = {flow, ST_SPREAD_DISTRUST};
    for (uint32_t i = 0; i < flow->untrusted.count; i++)
        st_spread_seed(&spread, flow->untrusted.items[i], NULL);
    st_spread_run(&spread);
    for (uint32_t i = 0; i < flow->sites.count; i++)
        check_site(flow->facts, &flow->sites.items[i]);
    for (uint32_t i = 0; i < flow->trusted_returns.count; i++)
        check_return(flow, &flow->trusted_returns.items[i]);
    st_spread_end(&spread);
}
