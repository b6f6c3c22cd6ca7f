#include "staal/rules/rules.h"

#include "staal/rules/passes.h"

/* The rules that follow values, over one graph that is built only if one of them has a question. */
static void check_flows(st_facts *facts, const st_function *function, st_part **const *blinds) {
    bool has_blinding = st_holds(facts, function, ST_HAS_BLIND_TO) ||
                        (blinds[function->index] && st_holds(facts, function, ST_REACHES_MODEL));
    bool has_trust = st_holds(facts, function, ST_NEEDS_TRUST);
    bool is_library =
        function->kind == ST_FUNCTION_ACTION || function->kind == ST_FUNCTION_CANONICAL;
    if (!has_blinding && !has_trust && !is_library)
        return;
    st_flow flow = {.facts = facts, .function = function};
    if (st_flow_build(&flow)) {
        if (has_trust)
            st_check_trust(&flow);
        if (has_blinding)
            st_check_blinding(&flow, blinds);
        if (is_library)
            st_check_library(&flow);
    }
    st_flow_free(&flow);
}

static void check_functions(st_facts *facts) {
    st_part ***blinds = SL_NEW_ARRAY(&facts->arena, st_part **, facts->count);
    for (uint32_t i = 0; blinds && i < facts->count; i++)
        blinds[i] = st_blinds_of(&facts->arena, facts->summaries[i].function);
    for (uint32_t i = 0; i < facts->count && !facts->arena.failed; i++) {
        st_function *function = facts->summaries[i].function;
        function->reaches_model = st_holds(facts, function, ST_REACHES_MODEL);
        function->reads_console = st_holds(facts, function, ST_READS_CONSOLE);
        st_check_purity(facts, function);
        st_check_evidence(facts, function);
        /* A lambda's captures get their trust from the function around it, which takes it in. */
        if (function->kind != ST_FUNCTION_LAMBDA)
            check_flows(facts, function, blinds);
    }
}

void st_check_rules(st_core *core, sl_diags *diags) {
    st_facts facts = {.diags = diags};
    if (st_facts_find(&facts, core)) {
        check_functions(&facts);
        st_check_budgets(&facts);
    }
    /* A program that was not wholly checked must not pass for a valid one. */
    diags->arena->failed |= facts.arena.failed;
    sl_arena_free(&facts.arena);
}
