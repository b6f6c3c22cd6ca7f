/* A function value only computes. That is why budgets and blinding need not ask which function a
 * value holds. */
#include "staal/rules/passes.h"

void st_check_purity(const st_facts *facts, const st_function *function) {
    for (const st_use *use = st_summary_of(facts, function)->uses; use; use = use->next_of_user) {
        const st_function *value = use->used->function;
        if (use->expr->kind != ST_EXPR_FUNCTION || !st_holds(facts, value, ST_IMPURE))
            continue;
        sl_diag *diag =
            value->kind == ST_FUNCTION_LAMBDA
                ? sl_diag_add(facts->diags, &E101, use->expr->span,
                              "a function value may only compute, but this one has an effect: "
                              "move the effect out of it, or use `for`")
                : sl_diag_add(facts->diags, &E101, use->expr->span,
                              "`%.*s` has an effect, so it cannot be a function value: call it "
                              "by name, as in a `for` or with `parallel`",
                              SL_STR_ARG(value->name));
        st_explain_fact(facts, diag, value, ST_IMPURE);
    }
}
