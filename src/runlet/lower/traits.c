/* traits.c: what each expression may do when it runs.
 * A binding is written before whatever reads it, so one pass in source order carries traits along
 * any chain of bindings, and one in reverse carries back which of them a retry can reach. */
#include "runlet/lower/lowering.h"

enum {
    INHERITED = RL_WAITS | RL_SKIPS
};

typedef struct finder {
    sl_arena *arena;
    uint32_t traits; /* of the children visited so far */
    bool *any_retry;
} finder;

static uint32_t find(const finder *outer, rl_expr *expr);

static void give_storage(sl_arena *arena, rl_binding *binding, uint32_t traits) {
    if (!binding)
        return;
    binding->storage = SL_NEW(arena, rl_storage);
    if (binding->storage)
        binding->storage->traits = (traits & RL_WAITS) | (traits & RL_SKIPS ? RL_SKIPS_BY_NAME : 0);
}

static void find_in_child(void *data, rl_expr *child) {
    finder *self = data;
    uint32_t traits = find(self, child);
    self->traits = ((self->traits | traits) & INHERITED) | (self->traits & traits & RL_CONSTANT);
}

static uint32_t find_in_block(const finder *self, rl_block *block) {
    uint32_t traits = 0;
    for (uint32_t i = 0; i < block->statements.count; i++) {
        rl_statement *statement = &block->statements.items[i];
        if (statement->kind == RL_STATEMENT_BINDING) {
            uint32_t own = find(self, statement->binding->value);
            give_storage(self->arena, statement->binding, own);
            /* A lazy binding waits only where it is read. */
            traits |= statement->binding->is_root ? own : own & RL_SKIPS_HERE;
            continue;
        }
        traits |= statement->kind == RL_STATEMENT_SKIP ? RL_SKIPS_HERE : 0;
        traits |= statement->condition ? find(self, statement->condition) : 0;
        traits |= statement->value ? find(self, statement->value) : 0;
    }
    return (traits | find(self, block->result)) & INHERITED;
}

static uint32_t find_in_loop(const finder *self, rl_expr *expr) {
    uint32_t traits = expr->as.loop.seed ? find(self, expr->as.loop.seed) : 0;
    traits |= find(self, expr->as.loop.collection);
    give_storage(self->arena, expr->as.loop.element, 0);
    give_storage(self->arena, expr->as.loop.accumulator, 0);
    return (traits | (find(self, expr->as.loop.body) & ~RL_SKIPS_HERE)) & INHERITED;
}

static bool can_be_constant(const rl_expr *expr) {
    if (expr->kind != RL_EXPR_OBJECT)
        return expr->kind <= RL_EXPR_STRING || expr->kind == RL_EXPR_LIST;
    for (uint32_t i = 0; i < expr->as.entries.count; i++)
        if (expr->as.entries.items[i].is_computed)
            return false;
    return true;
}

static uint32_t find(const finder *outer, rl_expr *expr) {
    finder self = {outer->arena, can_be_constant(expr) ? RL_CONSTANT : 0, outer->any_retry};
    switch (expr->kind) {
    case RL_EXPR_NAME: {
        const rl_binding *binding = expr->as.name.binding;
        return expr->traits = binding && binding->storage ? binding->storage->traits : 0;
    }
    case RL_EXPR_BLOCK:
        return expr->traits = find_in_block(&self, &expr->as.block);
    case RL_EXPR_FOR:
    case RL_EXPR_FOLD:
        return expr->traits = find_in_loop(&self, expr);
    case RL_EXPR_BOUNDARY:
        give_storage(self.arena, expr->as.boundary.caught, 0);
        *self.any_retry |= expr->as.boundary.retries > 0;
        break;
    case RL_EXPR_CALL:
        self.traits = expr->as.call.tool ? RL_WAITS : 0;
        break;
    default:
        break;
    }
    rl_each_child(expr, find_in_child, &self);
    return expr->traits = self.traits;
}

/* Why an expression may be evaluated again. */
typedef struct retried {
    bool in_boundary, by_name;
} retried;

static void mark_retried(void *data, rl_expr *expr);

static void mark_retried_in_block(retried why, rl_block *block) {
    mark_retried(&why, block->result);
    for (uint32_t i = block->statements.count; i-- > 0;) {
        rl_statement *statement = &block->statements.items[i];
        rl_binding *binding = statement->binding;
        if (statement->kind == RL_STATEMENT_BINDING) {
            retried own = why;
            own.by_name |= binding->storage->is_retried && !binding->is_root && !why.in_boundary;
            mark_retried(&own, binding->value);
        }
        if (statement->condition)
            mark_retried(&why, statement->condition);
        if (statement->value)
            mark_retried(&why, statement->value);
    }
}

static void mark_retried(void *data, rl_expr *expr) {
    retried why = *(const retried *)data;
    if (!(expr->traits & RL_WAITS))
        return;
    if (expr->kind == RL_EXPR_NAME) {
        expr->as.name.binding->storage->is_retried |= why.in_boundary || why.by_name;
    } else if (expr->kind == RL_EXPR_BLOCK) {
        mark_retried_in_block(why, &expr->as.block);
    } else if (expr->kind == RL_EXPR_BOUNDARY) {
        mark_retried(&why, expr->as.boundary.handler);
        why.in_boundary |= expr->as.boundary.retries > 0;
        mark_retried(&why, expr->as.boundary.body);
    } else {
        expr->traits |= why.by_name ? RL_RETRIED_BY_NAME : 0;
        rl_each_child(expr, mark_retried, &why);
    }
}

void rl_find_traits(sl_arena *arena, rl_tree *tree) {
    bool any_retry = false;
    for (uint32_t i = 0; i < tree->inputs.count; i++)
        give_storage(arena, tree->inputs.items[i], 0);
    find(&(finder){arena, 0, &any_retry}, tree->body);
    if (any_retry && !arena->failed)
        mark_retried(&(retried){false, false}, tree->body);
}
