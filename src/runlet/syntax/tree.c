#include "runlet/syntax/tree.h"

typedef struct visitor {
    void (*visit)(void *data, rl_expr *child);
    void *data;
} visitor;

/* Passes over a part that is absent. */
static void visit_part(visitor to, rl_expr *part) {
    if (part)
        to.visit(to.data, part);
}

static void visit_all(visitor to, const rl_exprs *parts) {
    for (uint32_t i = 0; i < parts->count; i++)
        visit_part(to, parts->items[i]);
}

/* For two parts that are written in either order, depending on the form. */
static void visit_both(visitor to, rl_expr *one, rl_expr *other) {
    bool is_reversed = one && other && other->span.start < one->span.start;
    visit_part(to, is_reversed ? other : one);
    visit_part(to, is_reversed ? one : other);
}

static void visit_block(visitor to, const rl_block *block) {
    for (uint32_t i = 0; i < block->statements.count; i++) {
        const rl_statement *statement = &block->statements.items[i];
        if (statement->kind == RL_STATEMENT_BINDING)
            visit_part(to, statement->binding->value);
        else
            visit_both(to, statement->condition, statement->value);
    }
    visit_part(to, block->result);
}

void rl_each_child(rl_expr *expr, void (*visit)(void *data, rl_expr *child), void *data) {
    visitor to = {visit, data};
    switch (expr->kind) {
    case RL_EXPR_NULL:
    case RL_EXPR_BOOLEAN:
    case RL_EXPR_INTEGER:
    case RL_EXPR_NUMBER:
    case RL_EXPR_STRING:
    case RL_EXPR_NAME:
        break;
    case RL_EXPR_LIST:
    case RL_EXPR_AND:
    case RL_EXPR_OR:
    case RL_EXPR_FAIL:
        visit_all(to, &expr->as.items);
        break;
    case RL_EXPR_OBJECT:
        for (uint32_t i = 0; i < expr->as.entries.count; i++) {
            visit_part(to, expr->as.entries.items[i].key);
            visit_part(to, expr->as.entries.items[i].value);
        }
        break;
    case RL_EXPR_CHAIN:
        visit_part(to, expr->as.chain.first);
        for (uint32_t i = 0; i < expr->as.chain.steps.count; i++)
            visit_part(to, expr->as.chain.steps.items[i].operand);
        break;
    case RL_EXPR_CALL:
        visit_all(to, &expr->as.call.arguments);
        break;
    case RL_EXPR_IF:
        for (uint32_t i = 0; i < expr->as.branch.arms.count; i++) {
            const rl_arm *arm = &expr->as.branch.arms.items[i];
            visit_both(to, arm->condition, arm->value);
        }
        visit_part(to, expr->as.branch.otherwise);
        break;
    case RL_EXPR_BLOCK:
        visit_block(to, &expr->as.block);
        break;
    case RL_EXPR_FOR:
    case RL_EXPR_FOLD:
        visit_part(to, expr->as.loop.seed);
        visit_part(to, expr->as.loop.collection);
        visit_part(to, expr->as.loop.body);
        break;
    case RL_EXPR_AFTER:
        visit_part(to, expr->as.after.prerequisite);
        visit_part(to, expr->as.after.body);
        break;
    case RL_EXPR_BOUNDARY:
        visit_part(to, expr->as.boundary.body);
        visit_part(to, expr->as.boundary.handler);
        break;
    }
}
