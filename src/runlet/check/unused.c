/* unused.c: warns of bindings that nothing can demand (RL1205), and notes for the others the first
 * phase in which something may. A block is walked backwards, so a binding's readers come first. */
#include "runlet/check/checker.h"

static void demand(void *data, rl_expr *expr);

/* Sets *data, unless it is set, to a let in the expression that hides an outer name. */
static void find_shadower(void *data, rl_expr *expr) {
    const rl_binding **found = data;
    uint32_t count = expr->kind == RL_EXPR_BLOCK ? expr->as.block.statements.count : 0;
    for (uint32_t i = 0; i < count && !*found; i++) {
        const rl_binding *binding = expr->as.block.statements.items[i].binding;
        if (binding && binding->declaration->shadowed)
            *found = binding;
    }
    if (!*found)
        rl_each_child(expr, find_shadower, data);
}

static void report_unused(rl_checker *c, const rl_statement *statement) {
    const rl_binding *binding = statement->binding;
    sl_diag *diag = RL_REPORT(c, RL1205, statement->span,
                              "`%s` is never evaluated, since no result depends on it",
                              rl_shown(c, binding->name));
    const rl_binding *shadower = binding->declaration->shadowed ? binding : NULL;
    find_shadower((void *)&shadower, binding->value);
    if (shadower)
        rl_advise(
            c, diag,
            "; `%s = …` in a block does not change the outer `%s`, so bind the block's result: "
            "`y = a if c else b`, or `ys = fold acc = [] for x in xs { return acc + [x] }`",
            rl_shown(c, shadower->name), rl_shown(c, shadower->name));
    else
        rl_advise(c, diag, "; use it, delete it, or write `_ = …` to run it anyway");
    sl_diag_fix(c->diags, diag, statement->span, SL_STR(""), "delete the binding");
}

static void demand_block(rl_checker *c, rl_block *block) {
    rl_statement *statements = block->statements.items;
    uint32_t phase = 0;
    for (uint32_t i = 0; i < block->statements.count; i++) {
        if (statements[i].kind == RL_STATEMENT_BINDING)
            statements[i].binding->declaration->block_phase = &phase;
        else
            phase += 2;
    }
    uint32_t group_phase = phase;
    demand(c, block->result);
    for (uint32_t i = block->statements.count; i-- > 0;) {
        rl_statement *statement = &statements[i];
        if (statement->kind != RL_STATEMENT_BINDING) {
            phase = group_phase - 1;
            group_phase -= 2;
            if (statement->condition)
                demand(c, statement->condition);
            if (statement->value)
                demand(c, statement->value);
            continue;
        }
        rl_declaration *declaration = statement->binding->declaration;
        declaration->block_phase = NULL;
        if (statement->binding->is_root || declaration->is_read_by_shadower)
            declaration->phase = group_phase;
        phase = declaration->phase;
        if (phase != RL_NEVER_DEMANDED)
            demand(c, statement->binding->value);
    }
    /* Forwards, so that if there are too many, the first are reported. */
    for (uint32_t i = 0; i < block->statements.count; i++) {
        const rl_binding *binding = statements[i].binding;
        if (binding && binding->declaration->phase == RL_NEVER_DEMANDED)
            report_unused(c, &statements[i]);
    }
}

static void demand(void *data, rl_expr *expr) {
    if (expr->kind == RL_EXPR_BLOCK) {
        demand_block(data, &expr->as.block);
    } else if (expr->kind != RL_EXPR_NAME) {
        rl_each_child(expr, demand, data);
    } else if (expr->as.name.binding) {
        rl_declaration *declaration = expr->as.name.binding->declaration;
        if (declaration->block_phase && *declaration->block_phase < declaration->phase)
            declaration->phase = *declaration->block_phase;
    }
}

void rl_warn_of_unused(rl_checker *c, rl_tree *tree) {
    demand(c, tree->body);
}
