/* written_order.c: makes the statements of a block that call one server keep their written order,
 * by putting each in an `after`. One that calls a server waits for the last that writes to it,
 * which has waited for all before it. One that writes also waits for those that have read since. */
#include "runlet/check/checker.h"

/* What the statements of one block have done to a server so far. */
typedef struct past {
    rl_binding *writer;
    rl_bindings readers;
    uint32_t statement; /* the last that calls it, counted from 1 */
    bool is_written;    /* by that one */
} past;

typedef struct ordering {
    sl_arena *arena;
    sl_table servers;
    uint32_t statement;
    SL_VEC(past *) called; /* by the statement at hand */
} ordering;

static void note_calls(void *data, rl_expr *expr) {
    ordering *o = data;
    rl_each_child(expr, note_calls, o);
    if (expr->kind != RL_EXPR_CALL || !expr->as.call.tool)
        return;
    void **slot = sl_table_slot(o->arena, &o->servers, expr->as.call.tool->server);
    if (!slot || (!*slot && !(*slot = SL_NEW(o->arena, past))))
        return;
    past *server = *slot;
    if (server->statement != o->statement) {
        server->statement = o->statement;
        server->is_written = false;
        (void)SL_PUSH(o->arena, &o->called, server);
    }
    server->is_written |= rl_is_write(expr);
}

static rl_expr *new_expr(const ordering *o, rl_expr made) {
    rl_expr *expr = SL_NEW(o->arena, rl_expr);
    if (expr)
        *expr = made;
    return expr;
}

/* `waiter` is NULL for a guard or the block's result. */
static void wait_for(const ordering *o, rl_binding *earlier, rl_binding *waiter, rl_exprs *names) {
    if (!earlier)
        return;
    earlier->reference_count++;
    (void)SL_PUSH(o->arena, names,
                  new_expr(o, (rl_expr){RL_EXPR_NAME, .span = earlier->span,
                                        .as.name = {earlier->name, earlier}}));
    (void)(waiter && SL_PUSH(o->arena, &waiter->uses, earlier));
}

static void put_after(const ordering *o, rl_exprs names, rl_expr **place) {
    sl_span span = (*place)->span;
    rl_expr *list = new_expr(o, (rl_expr){RL_EXPR_LIST, .span = span, .as.items = names});
    rl_expr *body = new_expr(o, (rl_expr){RL_EXPR_BLOCK, .span = span, .as.block.result = *place});
    rl_expr *after = new_expr(o, (rl_expr){RL_EXPR_AFTER, .span = span, .as.after = {list, body}});
    if (!o->arena->failed)
        *place = after;
}

static void order_statement(ordering *o, rl_binding *binding, rl_expr **place) {
    rl_exprs names = {0};
    if (!*place)
        return;
    o->statement++;
    o->called.count = 0;
    note_calls(o, *place);
    for (uint32_t i = 0; i < o->called.count; i++) {
        past *server = o->called.items[i];
        wait_for(o, server->writer, binding, &names);
        for (uint32_t j = 0; server->is_written && j < server->readers.count; j++)
            wait_for(o, server->readers.items[j], binding, &names);
        if (binding && server->is_written) {
            server->writer = binding;
            server->readers.count = 0;
        } else if (binding) {
            (void)SL_PUSH(o->arena, &server->readers, binding);
        }
    }
    if (names.count > 0)
        put_after(o, names, place);
}

/* Nothing that follows a guard starts before it has passed, so a guard need not be waited for. */
static void order_blocks(void *arena, rl_expr *expr) {
    rl_each_child(expr, order_blocks, arena);
    if (expr->kind != RL_EXPR_BLOCK || expr->as.block.statements.count == 0)
        return;
    ordering o = {arena};
    rl_block *block = &expr->as.block;
    for (uint32_t i = 0; i < block->statements.count; i++) {
        rl_statement *statement = &block->statements.items[i];
        if (!statement->binding) {
            order_statement(&o, NULL, &statement->condition);
            order_statement(&o, NULL, &statement->value);
        } else if (statement->binding->declaration->phase != RL_NEVER_DEMANDED) {
            order_statement(&o, statement->binding, &statement->binding->value);
        }
    }
    order_statement(&o, NULL, &block->result);
}

void rl_keep_written_order(rl_checker *c, rl_tree *tree) {
    if (c->has_writes && c->environment->keeps_written_order)
        order_blocks(c->arena, tree->body);
}
