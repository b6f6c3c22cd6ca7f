/* loop.c: `for` and `fold`, with `skip` and `break`.
 * A `for` whose body can reach a tool call runs each iteration as a task with a frame of its own.
 * Every other loop runs in its task's frame, one iteration after another. */
#include "runlet/lower/lowering.h"

void rl_lower_skip(rl_lowering *l, const rl_statement *skip) {
    const rl_loop *loop = l->scope.loop;
    bool is_jump = !l->observed && loop->task == l->task && loop->handler == l->builder.handler;
    if (is_jump && skip->condition) {
        rl_branch(l, skip->condition, true, loop->next);
        return;
    }
    sl_label stay = sl_label_new(&l->builder);
    if (skip->condition)
        rl_branch(l, skip->condition, false, stay);
    if (is_jump)
        RL_EMIT(l, JUMP, .a = loop->next);
    else
        RL_EMIT(l, SKIP, .a = loop->number);
    sl_label_here(&l->builder, stay);
}

void rl_lower_break(rl_lowering *l, const rl_statement *statement) {
    const rl_loop *loop = l->scope.loop;
    rl_open_block *certain = l->certain;
    uint32_t open_nodes = l->open_nodes;
    sl_label stay = sl_label_new(&l->builder);
    if (statement->condition)
        rl_branch(l, statement->condition, false, stay);
    l->certain = NULL;
    rl_evaluate(l, statement->value, loop->accumulator);
    rl_trace_close(l, loop->accumulator);
    RL_EMIT(l, JUMP, .a = loop->done);
    sl_label_here(&l->builder, stay);
    l->open_nodes = open_nodes;
    l->certain = certain;
}

/* The loop outlives this call: a cell's code, which may skip, is emitted at its unit's end. */
static rl_loop *loop_new(rl_lowering *l, sl_operand registers) {
    rl_loop *loop = SL_NEW(&l->builder.scratch, rl_loop);
    sl_loop_site site = {rl_place(l, registers), l->scope.loop ? l->scope.loop->site : NULL};
    if (loop)
        *loop = (rl_loop){.site = sl_keep(&l->builder, &site, sizeof site),
                          .registers = registers,
                          .number = ++l->loops,
                          .next = sl_label_new(&l->builder),
                          .done = sl_label_new(&l->builder),
                          .task = l->task};
    return loop;
}

static void bind(const rl_lowering *l, rl_binding *binding, sl_operand value, sl_operand node) {
    if (binding) {
        binding->storage->place = rl_place(l, value);
        binding->storage->node = node;
    }
}

/* One run of the body, which falls through with its result or goes to loop->next with none. */
static void lower_iteration(rl_lowering *l, const rl_expr *expr, rl_loop *loop, sl_operand result) {
    sl_builder *builder = &l->builder;
    rl_expr *body = expr->as.loop.body;
    rl_scope scope = l->scope;
    const sl_handler *outer = builder->handler;
    if (body->traits & RL_SKIPS) {
        loop->caught = rl_reserve(l, 1);
        loop->catch_skip = sl_label_new(builder);
        builder->handler = sl_handler_new(builder, loop->catch_skip, loop->caught, l->open_nodes);
    }
    loop->handler = builder->handler;
    sl_operand node = rl_trace_open(l, SL_NODE_ITERATION, SL_STR("iteration"), body->span);
    bind(l, expr->as.loop.element, loop->registers + SL_LOOP_ELEMENT, node);
    bind(l, expr->as.loop.accumulator, loop->accumulator, node);
    l->scope.loop = loop;
    l->scope.container = rl_place(l, node);
    rl_into(l, body, result);
    rl_trace_close(l, result);
    l->scope = scope;
    builder->handler = outer;
}

/* The handler for skips that could not simply jump. Nothing falls into it or out of it. */
static void emit_skip_handler(rl_lowering *l, const rl_expr *expr, const rl_loop *loop) {
    if (!(expr->as.loop.body->traits & RL_SKIPS))
        return;
    sl_label_here(&l->builder, loop->catch_skip);
    RL_EMIT(l, CATCH_SKIP, .a = loop->next, .b = loop->caught, .c = loop->number);
    RL_EMIT(l, RAISE, .a = loop->caught);
}

/* Whether this is a fold that may have been given too few turns, such as pages to fetch. */
static bool breaks_out_of_range(const rl_expr *expr) {
    const rl_block *body = &expr->as.loop.body->as.block;
    const rl_expr *collection = expr->as.loop.collection;
    if (collection->kind == RL_EXPR_NAME && collection->as.name.binding &&
        collection->as.name.binding->value)
        collection = collection->as.name.binding->value;
    if (collection->kind != RL_EXPR_CALL ||
        !sl_str_equal(collection->as.call.path, SL_STR("list.range")))
        return false;
    for (uint32_t i = 0; i < body->statements.count; i++)
        if (body->statements.items[i].kind == RL_STATEMENT_BREAK)
            return true;
    return false;
}

/* `gathered` is a fold's accumulator, or a `for`'s results. */
static void lower_in_turn(rl_lowering *l, const rl_expr *expr, sl_operand registers,
                          sl_operand gathered) {
    sl_builder *builder = &l->builder;
    rl_loop *loop = loop_new(l, registers);
    if (!loop)
        return;
    loop->accumulator = gathered;
    bool is_fold = expr->kind == RL_EXPR_FOLD;
    if (!is_fold && (expr->as.loop.body->traits & RL_SKIPS))
        RL_EMIT(l, MOVE, .a = gathered, .b = sl_constant(builder, sl_empty_list()));
    else if (!is_fold)
        RL_EMIT(l, LIST_FOR, .a = gathered, .b = registers + SL_LOOP_LIST);
    RL_EMIT(l, CLEAR, .a = registers + SL_LOOP_VISITED, .b = SL_LOOP_REGISTERS - 1);
    RL_EMIT(l, JUMP, .a = loop->next);

    sl_label body = sl_label_new(builder);
    sl_label_here(builder, body);
    uint32_t start = builder->instructions.count;
    sl_operand result = is_fold ? gathered : rl_reserve(l, 1);
    lower_iteration(l, expr, loop, result);
    builder->span = expr->span;
    if (!is_fold)
        RL_EMIT(l, APPEND, .a = gathered, .b = gathered, .c = result);
    sl_label_here(builder, loop->next);
    RL_EMIT(l, NEXT, .a = body, .b = registers, .c = builder->instructions.count - start + 1);

    if (breaks_out_of_range(expr))
        RL_EMIT(l, HINT, .x = SL_HINT_BREAK_NOT_REACHED,
                .a = sl_constant_pointer(builder, "this fold used up its range without reaching "
                                                  "`break`, so its result may be cut short; give "
                                                  "list.range a larger end"));
    RL_EMIT(l, JUMP, .a = loop->done);
    emit_skip_handler(l, expr, loop);
    sl_label_here(builder, loop->done);
}

static void lower_concurrently(rl_lowering *l, const rl_expr *expr, sl_operand list,
                               sl_operand gathered) {
    sl_builder *builder = &l->builder;
    sl_label entry = sl_label_new(builder), past = sl_label_new(builder);
    rl_unit *outer = l->unit, unit = {.level = outer->level + 1};
    RL_EMIT(l, JUMP, .a = past);
    sl_label_here(builder, entry);

    l->unit = &unit;
    rl_task_state task = rl_task_begin(l);
    rl_loop *loop = loop_new(l, rl_reserve(l, SL_LOOP_REGISTERS));
    sl_operand result = rl_reserve(l, 1);
    if (loop) {
        lower_iteration(l, expr, loop, result);
        /* After a skip, the result's register is still empty. */
        sl_label_here(builder, loop->next);
    }
    rl_task_end(l, task, result);
    if (loop) {
        const sl_handler *handler = builder->handler;
        builder->handler = NULL;
        emit_skip_handler(l, expr, loop);
        builder->handler = handler;
    }
    rl_emit_cells(l);
    l->unit = outer;

    sl_label_here(builder, past);
    builder->span = expr->span;
    RL_EMIT(l, FAN_OUT, .a = entry, .b = list, .c = unit.peak / SL_REGISTER_SIZE);
    RL_EMIT(l, RECEIVE, .a = gathered);
}

void rl_loop_into(rl_lowering *l, const rl_expr *expr, sl_operand destination) {
    bool is_fold = expr->kind == RL_EXPR_FOLD;
    sl_place container = l->scope.container;
    sl_operand node =
        rl_trace_open(l, SL_NODE_LOOP, is_fold ? SL_STR("fold") : SL_STR("for"), expr->span);
    sl_operand gathered = rl_reserve(l, 1), registers = rl_reserve(l, SL_LOOP_REGISTERS);

    rl_expr *parts[] = {expr->as.loop.seed, expr->as.loop.collection};
    rl_join(l, is_fold ? parts : parts + 1, is_fold ? 2 : 1);
    if (is_fold)
        rl_into(l, expr->as.loop.seed, gathered);
    sl_operand collection = rl_operand(l, expr->as.loop.collection);
    l->builder.span = expr->as.loop.collection->span;
    RL_EMIT(l, ELEMENTS, .a = registers + SL_LOOP_LIST, .b = collection);

    l->scope.container = rl_place(l, node);
    if (!is_fold && (expr->as.loop.body->traits & RL_WAITS))
        lower_concurrently(l, expr, registers + SL_LOOP_LIST, gathered);
    else
        lower_in_turn(l, expr, registers, gathered);
    l->scope.container = container;

    RL_EMIT(l, CLEAR, .a = registers, .b = SL_LOOP_REGISTERS);
    RL_EMIT(l, TAKE, .a = destination, .b = gathered);
    rl_trace_close(l, destination);
}
