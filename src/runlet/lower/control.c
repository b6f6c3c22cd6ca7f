/* control.c: blocks with their guards, conditionals, `after` and boundaries. */
#include "runlet/lower/lowering.h"

static const sl_str whole = {"", 0};

/* ---- Blocks. ---- */

static void lower_assert(rl_lowering *l, const rl_statement *statement) {
    sl_operand top = l->unit->top;
    rl_open_block *certain = l->certain;
    sl_label holds = sl_label_new(&l->builder);
    rl_trace_open(l, SL_NODE_BRANCH, SL_STR("assert"), statement->span);
    rl_trace_port(l, SL_EDGE_CONTROL, whole, whole);
    rl_branch(l, statement->condition, true, holds);

    l->certain = NULL;
    rl_trace_port(l, SL_EDGE_DATA, whole, whole);
    rl_join(l, &statement->value, statement->value != NULL);
    sl_operand parts[2] = {rl_text_constant(l, SL_STR("ASSERTION_FAILED"))};
    parts[1] = statement->value ? rl_operand(l, statement->value)
                                : rl_text_constant(l, SL_STR("assertion failed"));
    l->builder.span = statement->span;
    RL_EMIT(l, FAIL, .x = 2, .b = sl_pool(&l->builder, parts, 2));

    sl_label_here(&l->builder, holds);
    if (l->observed)
        rl_trace_close(l, sl_constant(&l->builder, sl_boolean(true)));
    l->certain = certain;
    l->unit->top = top;
}

/* Runs the roots among some bindings, together with `result` if there is one. */
static void run_roots(rl_lowering *l, const rl_statement *statements, uint32_t count,
                      rl_expr *result) {
    rl_demand demand = rl_demand_begin(l);
    for (uint32_t i = 0; i < count; i++)
        if (statements[i].binding->is_root)
            rl_demand_binding(&demand, statements[i].binding);
    if (result)
        rl_demand_expr(&demand, result);
    rl_demand_join(&demand);
    for (uint32_t i = 0; i < count; i++)
        if (statements[i].binding->is_root)
            rl_force(l, statements[i].binding);
}

static void declare_bindings(rl_lowering *l, const rl_block *block, rl_open_block *open) {
    for (uint32_t i = 0; i < block->statements.count; i++) {
        if (block->statements.items[i].kind != RL_STATEMENT_BINDING)
            continue;
        rl_storage *storage = block->statements.items[i].binding->storage;
        storage->place = rl_place(l, rl_reserve(l, 1));
        storage->node = rl_reserve(l, l->observed);
        storage->block = open;
    }
}

void rl_block_into(rl_lowering *l, const rl_expr *expr, sl_operand destination) {
    static void (*const guards[])(rl_lowering *, const rl_statement *) = {
        [RL_STATEMENT_ASSERT] = lower_assert,
        [RL_STATEMENT_SKIP] = rl_lower_skip,
        [RL_STATEMENT_BREAK] = rl_lower_break,
    };
    const rl_block *block = &expr->as.block;
    rl_open_block *certain = l->certain, *open = SL_NEW(&l->builder.scratch, rl_open_block);
    if (!open)
        return;
    *open = (rl_open_block){.unit = l->unit, .scope = l->scope};
    l->certain = open;
    sl_operand first = l->unit->top;
    declare_bindings(l, block, open);
    uint32_t register_count = (l->unit->top - first) / SL_REGISTER_SIZE;
    /* Cells start empty on each run of the block; whether it has any is known only at its end. */
    uint32_t clear = RL_EMIT(l, CLEAR, .a = first);

    const rl_statement *statements = block->statements.items;
    uint32_t group = 0, count = block->statements.count;
    for (uint32_t i = 0; i < count; i++) {
        if (statements[i].kind == RL_STATEMENT_BINDING)
            continue;
        run_roots(l, &statements[group], i - group, NULL);
        guards[statements[i].kind](l, &statements[i]);
        group = i + 1;
    }
    run_roots(l, group < count ? &statements[group] : NULL, count - group, block->result);
    rl_into(l, block->result, destination);

    sl_emitted(&l->builder, clear)->b = open->has_cells ? register_count : 0;
    l->certain = certain;
}

/* ---- Conditionals. ---- */

void rl_if_into(rl_lowering *l, const rl_expr *expr, sl_operand destination) {
    rl_open_block *certain = l->certain;
    sl_label done = sl_label_new(&l->builder);
    for (uint32_t i = 0; i < expr->as.branch.arms.count; i++) {
        const rl_arm *arm = &expr->as.branch.arms.items[i];
        sl_label next = sl_label_new(&l->builder);
        rl_trace_port(l, SL_EDGE_CONTROL, whole, whole);
        rl_branch(l, arm->condition, false, next);
        l->certain = NULL;
        rl_trace_port(l, SL_EDGE_DATA, whole, whole);
        rl_evaluate(l, arm->value, destination);
        RL_EMIT(l, JUMP, .a = done);
        sl_label_here(&l->builder, next);
    }
    rl_trace_port(l, SL_EDGE_DATA, whole, whole);
    if (expr->as.branch.otherwise)
        rl_evaluate(l, expr->as.branch.otherwise, destination);
    else
        RL_EMIT(l, MOVE, .a = destination, .b = sl_constant(&l->builder, sl_null()));
    sl_label_here(&l->builder, done);
    l->certain = certain;
}

/* ---- After. ---- */

static void gate_then_body(rl_lowering *l, const rl_expr *expr, sl_operand destination) {
    sl_place outer_gate = l->scope.gate;
    sl_operand gate = rl_trace_open(l, SL_NODE_COMPUTE, SL_STR("after"), expr->span);
    sl_operand dropped = rl_reserve(l, 1);
    rl_evaluate(l, expr->as.after.prerequisite, dropped);
    rl_trace_close(l, dropped);
    l->scope.gate = rl_place(l, gate);
    rl_into(l, expr->as.after.body, destination);
    l->scope.gate = outer_gate;
}

void rl_after_into(rl_lowering *l, const rl_expr *expr, sl_operand destination) {
    uint32_t first_leaf = l->leaves.count;
    rl_start_sure_bindings(l, expr->as.after.body);
    if (l->leaves.count == first_leaf) {
        gate_then_body(l, expr, destination);
        return;
    }
    /* What was started early settles before a failure leaves. */
    const sl_handler *outer = l->builder.handler;
    sl_label failed = sl_label_new(&l->builder), done = sl_label_new(&l->builder);
    sl_operand failure = rl_reserve(l, 1);
    l->builder.handler = sl_handler_new(&l->builder, failed, failure, l->open_nodes);
    gate_then_body(l, expr, destination);
    l->builder.handler = outer;
    RL_EMIT(l, JUMP, .a = done);
    sl_label_here(&l->builder, failed);
    rl_settle_leaves(l, first_leaf);
    RL_EMIT(l, RAISE, .a = failure);
    sl_label_here(&l->builder, done);
    l->leaves.count = first_leaf;
}

/* ---- Boundaries. ---- */

void rl_boundary_into(rl_lowering *l, const rl_expr *expr, sl_operand destination) {
    sl_builder *builder = &l->builder;
    rl_scope scope = l->scope;
    const sl_handler *outer = builder->handler;
    int64_t retries = expr->as.boundary.retries;
    sl_label again = sl_label_new(builder), failed = sl_label_new(builder),
             done = sl_label_new(builder);
    sl_operand node = rl_trace_open(l, SL_NODE_BOUNDARY, SL_STR("boundary"), expr->span);
    sl_operand registers = rl_reserve(l, SL_TRY_REGISTERS), failure = registers + SL_TRY_FAILURE;

    RL_EMIT(l, TRY, .a = registers);
    sl_label_here(builder, again);
    l->scope.container = rl_place(l, node);
    if (retries > 0 && scope.memo.offset == RL_NO_REGISTER)
        l->scope.memo = rl_place(l, registers + SL_TRY_MEMO);
    builder->handler = sl_handler_new(builder, failed, failure, l->open_nodes);
    rl_into(l, expr->as.boundary.body, destination);
    builder->handler = outer;
    l->scope.memo = scope.memo;
    RL_EMIT(l, END_TRY, .a = registers);
    RL_EMIT(l, JUMP, .a = done);

    sl_label_here(builder, failed);
    builder->span = expr->span;
    if (retries > 0)
        RL_EMIT(l, RETRY, .a = again, .b = registers,
                .c = sl_constant(builder, sl_integer(retries)));
    RL_EMIT(l, END_TRY, .a = registers);
    RL_EMIT(l, CATCH, .a = registers);
    rl_storage *caught = expr->as.boundary.caught->storage;
    caught->place = rl_place(l, failure);
    caught->node = node;
    rl_into(l, expr->as.boundary.handler, destination);

    sl_label_here(builder, done);
    rl_trace_close(l, destination);
    l->scope = scope;
}
