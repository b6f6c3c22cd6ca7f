/* Blinding and budgets take an action for something that ends and calls no model, and the broker
 * takes its target and amount for what it really acts on. A library's code must bear that out. */
#include "staal/rules/passes.h"

static void check_reach(const st_facts *facts, const st_function *function) {
    static const struct {
        st_fact fact;
        const char *what;
    } bans[] = {
        {ST_REACHES_MODEL, "may not call a model"},
        {ST_MAY_DIVERGE, "must be sure to end: it may not use `loop`, recursion or a call of a "
                         "function value, but can use `for` and `repeat`"},
    };
    for (size_t i = 0; i < SL_COUNT(bans); i++) {
        if (!st_holds(facts, function, bans[i].fact))
            continue;
        sl_diag *diag = sl_diag_add(facts->diags, &E101, function->span,
                                    "`%.*s` is part of a capability, so it %s",
                                    SL_STR_ARG(function->name), bans[i].what);
        st_explain_fact(facts, diag, function, bans[i].fact);
    }
}

static bool is_marked_request(const st_site *site) {
    if (site->expr->kind != ST_EXPR_ACTION || site->is_in_lambda)
        return false;
    for (uint32_t i = 1; i < site->expr->operands.count; i++)
        if (st_marks_of(site->operands[i]))
            return true;
    return false;
}

static void check_requested(st_flow *flow, const st_variable *parameter) {
    st_spread spread = {flow, ST_SPREAD_BLIND};
    st_spread_seed(&spread, flow->parameters[parameter->index], NULL);
    st_spread_run(&spread);
    bool is_requested = false;
    for (uint32_t i = 0; i < flow->sites.count && !is_requested; i++)
        is_requested = is_marked_request(&flow->sites.items[i]);
    st_spread_end(&spread);
    if (!is_requested)
        sl_diag_add(flow->facts->diags, &E101, flow->function->span,
                    "`%.*s` is marked `@%s`, but no request of `%.*s` uses it, so a limit on it "
                    "would limit nothing: pass it on in an argument of a request",
                    SL_STR_ARG(parameter->name), parameter->is_target ? "target" : "amount",
                    SL_STR_ARG(flow->function->name));
}

/* The runtime makes this call, so no site shows it. */
static void check_canonical_call(sl_diags *diags, const st_function *canonical,
                                 const st_variable *target) {
    if (!canonical || canonical->parameters.count == 0 || target->is_trusted)
        return;
    const st_variable *parameter = canonical->parameters.items[0];
    if (!parameter->is_trusted)
        return;
    sl_diag *diag = sl_diag_add(diags, &E006, target->span,
                                "the parameter of `canonical` must be trusted, but it is given "
                                "the target `%.*s`: mark both `@trusted`, or neither",
                                SL_STR_ARG(target->name));
    sl_diag_note(diags, diag, parameter->span, "it is marked `@trusted` here");
}

void st_check_library(st_flow *flow) {
    const st_facts *facts = flow->facts;
    const st_function *function = flow->function;
    check_reach(facts, function);
    if (function->kind != ST_FUNCTION_ACTION || st_holds(facts, function, ST_HAS_ERROR))
        return;
    if (!st_holds(facts, function, ST_HAS_REQUEST)) {
        sl_diag_add(facts->diags, &E101, function->span,
                    "`%.*s` makes no request, so its receipt would stand for nothing: act through "
                    "a capability that it `needs`, in its own body",
                    SL_STR_ARG(function->name));
        return;
    }
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        const st_variable *parameter = function->parameters.items[i];
        if (parameter->is_target || parameter->is_amount)
            check_requested(flow, parameter);
        if (parameter->is_target)
            check_canonical_call(facts->diags, function->canonical, parameter);
    }
}
