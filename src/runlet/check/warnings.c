/* warnings.c: forms that hold work back for nothing: a fold whose effects ignore its accumulator
 * (RL1206), and an `after` with no call to delay (RL1207). */
#include "runlet/check/checker.h"

/* What the walk has met so far. */
typedef struct tally {
    rl_checker *c;
    size_t calls, writes, fails;
} tally;

static void visit(void *data, rl_expr *expr);

static void visit_after(tally *t, rl_expr *after) {
    visit(t, after->as.after.prerequisite);
    size_t calls_before = t->calls;
    visit(t, after->as.after.body);
    if (t->calls == calls_before)
        (void)RL_REPORT(t->c, RL1207, after->span,
                        "this `after` block contains no call, so it orders nothing: only the calls "
                        "written inside the block wait");
}

static bool has_break(const rl_block *block) {
    for (uint32_t i = 0; i < block->statements.count; i++)
        if (block->statements.items[i].kind == RL_STATEMENT_BREAK)
            return true;
    return false;
}

static void visit_breakless_fold(tally *t, rl_expr *fold) {
    const rl_binding *accumulator = fold->as.loop.accumulator;
    rl_block *body = &fold->as.loop.body->as.block;
    visit(t, fold->as.loop.seed);
    visit(t, fold->as.loop.collection);
    for (uint32_t i = 0; i < body->statements.count; i++) {
        rl_statement *statement = &body->statements.items[i];
        tally before = *t;
        if (statement->condition)
            visit(t, statement->condition);
        if (statement->value)
            visit(t, statement->value);
        if (!statement->binding)
            continue;
        visit(t, statement->binding->value);
        bool writes = t->writes > before.writes;
        if ((!writes && t->fails == before.fails) ||
            statement->binding->declaration->accumulators & accumulator->declaration->accumulators)
            continue;
        (void)RL_REPORT(t->c, RL1206, statement->span,
                        "this %s does not depend on the accumulator `%s`, yet the fold takes one "
                        "element at a time; %s",
                        writes ? "write" : "`fail`", rl_shown(t->c, accumulator->name),
                        writes ? "that is right if the order of the writes matters"
                               : "a `for` would take them together");
    }
    visit(t, body->result);
}

static void visit(void *data, rl_expr *expr) {
    tally *t = data;
    t->calls += expr->kind == RL_EXPR_CALL;
    t->writes += rl_is_write(expr);
    t->fails += expr->kind == RL_EXPR_FAIL;
    if (expr->kind == RL_EXPR_AFTER)
        visit_after(t, expr);
    else if (expr->kind == RL_EXPR_FOLD && !has_break(&expr->as.loop.body->as.block))
        visit_breakless_fold(t, expr);
    else
        rl_each_child(expr, visit, t);
}

void rl_warn_of_idle_forms(rl_checker *c, rl_tree *tree) {
    visit(&(tally){c}, tree->body);
}
