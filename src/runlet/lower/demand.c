/* demand.c: when bindings and leaves are evaluated: in line where that gives the same result, and
 * otherwise by tasks. */
#include "runlet/lower/lowering.h"

/* A binding read this deep in the lowering gets a task, so a chain of them cannot fill the stack.
 */
enum {
    INLINE_DEPTH_MAX = 128
};

static bool is_lazy(const rl_binding *binding) {
    return binding->kind == RL_BINDING_LET || binding->kind == RL_BINDING_DISCARD;
}

/* ---- Tasks. ---- */

rl_task_state rl_task_begin(rl_lowering *l) {
    rl_task_state outer = {
        l->certain,   l->builder.handler, l->task, l->open_nodes, l->builder.instructions.count,
        l->unit->peak};
    l->certain = NULL;
    l->builder.handler = NULL;
    l->task = ++l->tasks;
    l->open_nodes = 0;
    l->unit->peak = l->unit->top;
    return outer;
}

void rl_task_end(rl_lowering *l, rl_task_state outer, sl_operand result) {
    RL_EMIT(l, FINISH, .a = result, .b = l->builder.instructions.count - outer.first_instruction);
    l->unit->top = l->unit->peak;
    if (outer.peak > l->unit->peak)
        l->unit->peak = outer.peak;
    l->certain = outer.certain;
    l->builder.handler = outer.handler;
    l->task = outer.task;
    l->open_nodes = outer.open_nodes;
}

static void emit_task(rl_lowering *l, rl_expr *expr, sl_operand node) {
    rl_task_state outer = rl_task_begin(l);
    sl_operand result = rl_reserve(l, 1);
    rl_trace_relay(l, node);
    rl_evaluate(l, expr, result);
    rl_trace_close(l, result);
    rl_task_end(l, outer, result);
}

/* From here on the binding may be demanded at any time, and so may all that it reads. */
static void put_in_cell(rl_lowering *l, rl_binding *first) {
    l->work.count = 0;
    for (rl_binding *binding = first; binding;
         binding = l->work.count > 0 ? l->work.items[--l->work.count] : NULL) {
        rl_storage *storage = binding->storage;
        if (storage->timing != RL_UNREAD)
            continue;
        storage->timing = RL_IN_CELL;
        storage->block->has_cells = true;
        for (uint32_t i = 0; i < binding->uses.count; i++)
            (void)SL_PUSH(&l->builder.scratch, &l->work, binding->uses.items[i]);
    }
}

static void emit_cell_instruction(rl_lowering *l, sl_opcode op, rl_binding *binding) {
    rl_storage *storage = binding->storage;
    put_in_cell(l, binding);
    if (!storage->has_entry) {
        storage->has_entry = true;
        storage->entry = sl_label_new(&l->builder);
        (void)SL_PUSH(&l->builder.scratch, &storage->block->unit->cells, binding);
    }
    bool renewable = !binding->is_root && (storage->traits & RL_WAITS);
    sl_emit(&l->builder, (sl_instruction){op, rl_levels_out(l, storage->place),
                                          storage->place.offset, storage->entry, renewable});
}

void rl_emit_cells(rl_lowering *l) {
    rl_scope scope = l->scope;
    rl_unit *unit = l->unit;
    unit->top = unit->peak;
    for (uint32_t i = 0; i < unit->cells.count; i++) {
        rl_binding *binding = unit->cells.items[i];
        l->scope = binding->storage->block->scope;
        sl_label_here(&l->builder, binding->storage->entry);
        emit_task(l, binding->value, binding->storage->node);
    }
    l->scope = scope;
}

/* ---- Bindings. ---- */

static bool may_inline(const rl_lowering *l, const rl_binding *binding) {
    const rl_storage *storage = binding->storage;
    if ((storage->traits & RL_WAITS) || l->depth > INLINE_DEPTH_MAX)
        return false;
    bool comes_before_all_readers = storage->timing == RL_UNREAD && storage->block == l->certain;
    bool is_only_reader = binding->reference_count == 1 && !binding->is_root &&
                          storage->block->scope.loop == l->scope.loop;
    return comes_before_all_readers || is_only_reader;
}

void rl_force(rl_lowering *l, rl_binding *binding) {
    rl_storage *storage = binding->storage;
    if (!is_lazy(binding) || storage->timing == RL_COMPUTED)
        return;
    if (!may_inline(l, binding)) {
        emit_cell_instruction(l, SL_OP_FORCE, binding);
        return;
    }
    rl_scope scope = l->scope;
    l->scope = storage->block->scope;
    rl_trace_relay(l, storage->node);
    rl_evaluate(l, binding->value, storage->place.offset);
    rl_trace_close(l, storage->place.offset);
    l->scope = scope;
    storage->timing = RL_COMPUTED;
}

/* ---- Leaves. ---- */

rl_demand rl_demand_begin(rl_lowering *l) {
    return (rl_demand){l, l->leaves.count, ++l->searches, false, false};
}

static void add_leaf(rl_lowering *l, rl_leaf leaf) {
    (void)SL_PUSH(&l->builder.scratch, &l->leaves, leaf);
}

static void may_fail_here(rl_demand *demand) {
    demand->may_fail_first |= demand->lowering->leaves.count == demand->first_leaf;
}

/* True the first time that a search meets the binding. */
static bool meet(rl_binding *binding, uint32_t search) {
    bool is_new = binding->storage->seen_in != search;
    binding->storage->seen_in = search;
    return is_new;
}

void rl_demand_binding(rl_demand *demand, rl_binding *binding) {
    const rl_storage *storage = binding->storage;
    demand->may_skip |= (storage->traits & RL_SKIPS) != 0;
    if (storage->traits & RL_WAITS) {
        if (meet(binding, demand->search))
            add_leaf(demand->lowering, (rl_leaf){.binding = binding});
    } else if (is_lazy(binding) && storage->timing != RL_COMPUTED) {
        may_fail_here(demand);
    }
}

static bool is_leaf(const rl_expr *expr) {
    return expr->kind == RL_EXPR_CALL
               ? expr->as.call.tool != NULL
               : expr->kind != RL_EXPR_LIST && expr->kind != RL_EXPR_OBJECT &&
                     expr->kind != RL_EXPR_CHAIN && expr->kind != RL_EXPR_FAIL;
}

static void demand_child(void *demand, rl_expr *child) {
    rl_demand_expr(demand, child);
}

void rl_demand_expr(rl_demand *demand, rl_expr *expr) {
    demand->may_skip |= (expr->traits & RL_SKIPS) != 0;
    if (expr->kind == RL_EXPR_NAME && expr->as.name.binding) {
        rl_demand_binding(demand, expr->as.name.binding);
    } else if (!(expr->traits & RL_WAITS)) {
        if (!(expr->traits & RL_CONSTANT))
            may_fail_here(demand);
    } else if (is_leaf(expr)) {
        add_leaf(demand->lowering, (rl_leaf){.expr = expr});
    } else if (expr->kind == RL_EXPR_CHAIN) {
        rl_demand_expr(demand, expr->as.chain.first);
        for (uint32_t i = 0; i < expr->as.chain.steps.count; i++) {
            if (expr->as.chain.steps.items[i].operand)
                rl_demand_expr(demand, expr->as.chain.steps.items[i].operand);
            may_fail_here(demand);
        }
    } else {
        for (uint32_t i = 0; expr->kind == RL_EXPR_OBJECT && i < expr->as.entries.count; i++)
            if (expr->as.entries.items[i].is_computed)
                may_fail_here(demand);
        rl_each_child(expr, demand_child, demand);
    }
}

static sl_operand cell_of(const rl_expr *expr) {
    return ((expr->traits >> RL_CELL_SHIFT) - 1) * SL_REGISTER_SIZE;
}

static void start_leaf(rl_lowering *l, rl_leaf leaf) {
    if (leaf.binding) {
        emit_cell_instruction(l, SL_OP_START, leaf.binding);
        return;
    }
    sl_operand cell = rl_reserve(l, l->observed ? 2 : 1);
    sl_label after = sl_label_new(&l->builder);
    RL_EMIT(l, SPAWN, .a = cell, .b = after);
    emit_task(l, leaf.expr, cell + SL_REGISTER_SIZE);
    sl_label_here(&l->builder, after);
    leaf.expr->traits |= (cell / SL_REGISTER_SIZE + 1) << RL_CELL_SHIFT;
}

static void emit_for_leaves(rl_lowering *l, sl_opcode op, uint32_t first_leaf) {
    for (uint32_t i = first_leaf; i < l->leaves.count; i++) {
        rl_leaf leaf = l->leaves.items[i];
        sl_place cell =
            leaf.binding ? leaf.binding->storage->place : rl_place(l, cell_of(leaf.expr));
        sl_emit(&l->builder, (sl_instruction){op, rl_levels_out(l, cell), cell.offset, 0, 0});
    }
}

void rl_settle_leaves(rl_lowering *l, uint32_t first_leaf) {
    emit_for_leaves(l, SL_OP_SETTLE, first_leaf);
}

void rl_demand_join(rl_demand *demand) {
    rl_lowering *l = demand->lowering;
    uint32_t count = l->leaves.count - demand->first_leaf;
    /* A lone leaf that is sure to be reached needs no task. */
    if (count > 1 || demand->may_fail_first) {
        for (uint32_t i = 0; i < count; i++)
            start_leaf(l, l->leaves.items[demand->first_leaf + i]);
        rl_settle_leaves(l, demand->first_leaf);
        /* A skip must not hide a call that failed beside it. */
        if (demand->may_skip)
            emit_for_leaves(l, SL_OP_CHECK, demand->first_leaf);
    }
    l->leaves.count = demand->first_leaf;
}

void rl_join(rl_lowering *l, rl_expr *const *exprs, size_t count) {
    rl_demand demand = rl_demand_begin(l);
    for (size_t i = 0; i < count; i++)
        rl_demand_expr(&demand, exprs[i]);
    rl_demand_join(&demand);
}

sl_operand rl_started_operand(rl_lowering *l, const rl_expr *expr) {
    RL_EMIT(l, CHECK, .a = cell_of(expr), .b = true);
    rl_trace_input(l, rl_place(l, cell_of(expr) + SL_REGISTER_SIZE));
    return cell_of(expr);
}

/* ---- What an `after` block is sure to demand. ---- */

static void find_sure_binding(rl_demand *search, rl_binding *binding) {
    rl_lowering *l = search->lowering;
    if (!(binding->storage->traits & RL_WAITS) || !meet(binding, search->search))
        return;
    bool is_inner = binding->storage->block == NULL;
    if (is_inner)
        (void)SL_PUSH(&l->builder.scratch, &l->work, binding);
    else if (!binding->is_root)
        add_leaf(l, (rl_leaf){.binding = binding});
}

static void find_sure(void *data, rl_expr *expr);

static void find_sure_in_block(rl_demand *search, const rl_block *block) {
    for (uint32_t i = 0; i < block->statements.count; i++) {
        const rl_statement *statement = &block->statements.items[i];
        if (statement->kind != RL_STATEMENT_BINDING) {
            find_sure(search, statement->condition);
            return;
        }
        if (statement->binding->is_root)
            find_sure_binding(search, statement->binding);
    }
    find_sure(search, block->result);
}

static void find_sure(void *data, rl_expr *expr) {
    if (!expr || !(expr->traits & RL_WAITS))
        return;
    switch (expr->kind) {
    case RL_EXPR_NAME:
        find_sure_binding(data, expr->as.name.binding);
        break;
    case RL_EXPR_BLOCK:
        find_sure_in_block(data, &expr->as.block);
        break;
    case RL_EXPR_AND:
    case RL_EXPR_OR:
        find_sure(data, expr->as.items.items[0]);
        break;
    case RL_EXPR_IF:
        find_sure(data, expr->as.branch.arms.items[0].condition);
        break;
    case RL_EXPR_FOR:
    case RL_EXPR_FOLD:
        find_sure(data, expr->as.loop.seed);
        find_sure(data, expr->as.loop.collection);
        break;
    case RL_EXPR_BOUNDARY:
        find_sure(data, expr->as.boundary.body);
        break;
    default:
        rl_each_child(expr, find_sure, data);
    }
}

void rl_start_sure_bindings(rl_lowering *l, rl_expr *block) {
    rl_demand search = rl_demand_begin(l);
    l->work.count = 0;
    find_sure(&search, block);
    for (uint32_t i = 0; i < l->work.count; i++)
        find_sure(&search, l->work.items[i]->value);
    for (uint32_t i = search.first_leaf; i < l->leaves.count; i++)
        start_leaf(l, l->leaves.items[i]);
}
