/* statement.c: functions, blocks and statements. */
#include "staal/lower/lowering.h"

enum {
    TABLED_VARIANTS_MAX = 32
};

static void lower_block(st_lowering *l, const st_block *block);

static sl_operand declare(st_lowering *l, const st_variable *variable) {
    return l->frame.variables[variable->index] = st_reserve_for(l, variable->type);
}

static void lower_let(st_lowering *l, const st_statement *statement) {
    sl_operand place = declare(l, statement->variable);
    st_into(l, statement->value, place);
    if (statement->is_typed)
        st_narrow_to(l, statement->variable->type, place);
}

static uint32_t count_reads(const st_expr *expr, const st_variable *variable) {
    uint32_t reads = expr->kind == ST_EXPR_VARIABLE && expr->as.variable == variable;
    for (uint32_t i = 0; i < expr->operands.count; i++)
        reads += count_reads(expr->operands.items[i], variable);
    return reads;
}

/* In `set x = f(x)`, the function gets the only reference, and so can change the value in place. */
static void lower_set(st_lowering *l, const st_statement *statement) {
    const st_variable *variable = statement->variable, *outer = l->frame.dying;
    bool moves = !st_is_scalar(variable->type) && count_reads(statement->value, variable) == 1;
    l->frame.dying = moves ? variable : NULL;
    st_into(l, statement->value, l->frame.variables[variable->index]);
    l->frame.dying = outer;
}

static void lower_expr(st_lowering *l, const st_statement *statement) {
    st_operand(l, statement->value);
}

/* `return put(m, …)` is computed in m's register, since m is not read again. */
static sl_operand returned(st_lowering *l, const st_expr *value) {
    const st_expr *first = value->operands.count > 0 ? value->operands.items[0] : NULL;
    if (value->kind != ST_EXPR_BUILTIN || !first || first->kind != ST_EXPR_VARIABLE ||
        st_is_scalar(first->type) || st_is_scalar(value->type))
        return st_operand(l, value);
    sl_operand place = st_register(l, first);
    st_into(l, value, place);
    return place;
}

static void emit_inlined_return(st_lowering *l, st_inlining *call, const st_expr *value) {
    if (value)
        st_into(l, value, call->destination);
    else
        ST_EMIT(l, COPY, .a = call->destination, .b = sl_constant(&l->builder, sl_null()));
    st_go(l, &call->done);
}

static void emit_return(st_lowering *l, const st_expr *value) {
    if (l->frame.inlining) {
        emit_inlined_return(l, l->frame.inlining, value);
        return;
    }
    const st_function *function = l->frame.function;
    sl_operand result = value ? returned(l, value) : sl_constant(&l->builder, sl_null());
    if (function->result->kind == ST_TYPE_CAPABILITY) {
        sl_operand narrowed = st_reserve(l, ST_COUNTED);
        ST_EMIT(l, MOVE, .a = narrowed, .b = result);
        st_narrow_to(l, function->result, result = narrowed);
    }
    if (function->budget.is_declared)
        st_emit_routine(l, (st_site){{st_close_budget}, .function = function},
                        st_reserve(l, ST_SCALAR), NULL, 0);
    uint32_t number = st_emit_paying(l, (sl_instruction){.op = SL_OP_RETURN, .a = result});
    ST_PUSH(l, &l->frame.returns, number);
    l->frame.is_reachable = false;
}

static void lower_return(st_lowering *l, const st_statement *statement) {
    emit_return(l, statement->value);
}

static void lower_fail(st_lowering *l, const st_statement *statement) {
    sl_operand value = st_operand(l, statement->value);
    l->builder.span = statement->span;
    st_site site = {
        {st_fail, .only_fails = true}, statement->value, statement->value->type, l->frame.function};
    st_emit_routine(l, site, st_reserve(l, ST_SCALAR), &value, 1);
    l->frame.is_reachable = false;
}

/* Where a `break` or a `continue` goes; NULL for any other statement. */
static st_target *exit_of(const st_lowering *l, const st_statement *statement) {
    return statement->kind == ST_STATEMENT_BREAK      ? &l->frame.loop->done
           : statement->kind == ST_STATEMENT_CONTINUE ? &l->frame.loop->next
                                                      : NULL;
}

static void lower_exit(st_lowering *l, const st_statement *statement) {
    st_go(l, exit_of(l, statement));
}

static void lower_if(st_lowering *l, const st_statement *statement) {
    st_target *exit = statement->body.count > 0 ? exit_of(l, statement->body.items[0]) : NULL;
    if (exit) {
        st_branch(l, statement->value, true, exit, 1);
        lower_block(l, &statement->otherwise);
        return;
    }
    st_target otherwise = st_target_new(l), done = st_target_new(l);
    st_branch(l, statement->value, false, &otherwise, 0);
    lower_block(l, &statement->body);
    if (statement->otherwise.count > 0)
        st_go(l, &done);
    st_place(l, &otherwise);
    lower_block(l, &statement->otherwise);
    st_place(l, &done);
}

/* ---- Match. ---- */

static void bind_arm(st_lowering *l, const st_type *type, const st_arm *arm, sl_operand subject) {
    bool is_enum = type->kind == ST_TYPE_ENUM;
    for (uint32_t i = 0; i < arm->binders.count; i++) {
        const st_binder *binder = &arm->binders.items[i];
        if (is_enum || type->item->kind == ST_TYPE_OPTIONAL)
            st_part(l, binder->variable->type, declare(l, binder->variable), subject,
                    is_enum + binder->field);
        else
            l->frame.variables[binder->variable->index] = subject;
    }
}

/* Goes to the arm of each of an enum's variants. The last arm has those that no other names. */
static void jump_by_table(st_lowering *l, const st_statement *match, sl_operand subject,
                          st_target *arms) {
    ST_EMIT(l, SWITCH, .a = subject);
    for (uint32_t variant = 0; variant < match->value->type->variants.count; variant++) {
        uint32_t arm = 0;
        while (arm + 1 < match->arms.count && match->arms.items[arm].variant != variant)
            arm++;
        st_jump(l, &arms[arm], (sl_instruction){.op = SL_OP_CASE});
    }
    l->frame.is_reachable = false;
}

/* Likewise by a test for each arm after the first, into which it falls. */
static void jump_by_tests(st_lowering *l, const st_statement *match, sl_operand subject,
                          st_target *arms) {
    const st_arm *items = match->arms.items;
    uint32_t last = match->arms.count - 1;
    if (last == 0)
        return;
    if (match->value->type->kind != ST_TYPE_ENUM) {
        sl_opcode unless = items[0].variant == ST_ARM_NONE ? SL_OP_IF_NOT_NULL : SL_OP_IF_NULL;
        st_jump(l, &arms[1], (sl_instruction){.op = unless, .b = subject});
        return;
    }
    sl_operand variant = subject;
    if (!st_is_scalar(match->value->type))
        ST_EMIT(l, VARIANT, .a = (variant = st_reserve(l, ST_SCALAR)), .b = subject);
    for (uint32_t i = 1; i < last; i++)
        st_jump(
            l, &arms[i],
            (sl_instruction){.op = SL_OP_IF_EQUAL_IMMEDIATE, .b = variant, .c = items[i].variant});
    st_jump(
        l, &arms[last],
        (sl_instruction){.op = SL_OP_IF_NOT_EQUAL_IMMEDIATE, .b = variant, .c = items[0].variant});
}

static void lower_match(st_lowering *l, const st_statement *statement) {
    const st_expr *value = statement->value;
    bool is_enum = value->type->kind == ST_TYPE_ENUM;
    sl_operand subject = st_register(l, value);
    /* `some(x)` reads the subject's own register, so no arm may be able to set that. */
    if (!is_enum && value->kind == ST_EXPR_VARIABLE && value->as.variable->is_set)
        st_into(l, value, subject = st_reserve_for(l, value->type));

    st_target done = st_target_new(l);
    st_target *arms = SL_NEW_ARRAY(&l->builder.scratch, st_target, statement->arms.count);
    if (!arms)
        return;
    for (uint32_t i = 0; i < statement->arms.count; i++)
        arms[i] = st_target_new(l);
    if (is_enum && value->type->variants.count <= TABLED_VARIANTS_MAX)
        jump_by_table(l, statement, subject, arms);
    else
        jump_by_tests(l, statement, subject, arms);
    for (uint32_t i = 0; i < statement->arms.count; i++) {
        st_mark mark = l->frame.in_use;
        st_place(l, &arms[i]);
        bind_arm(l, value->type, &statement->arms.items[i], subject);
        lower_block(l, &statement->arms.items[i].body);
        l->frame.in_use = mark;
        st_go(l, &done);
    }
    st_place(l, &done);
}

/* ---- Loops, which test at their end. ---- */

static st_loop loop_new(st_lowering *l) {
    st_loop loop = {.next = st_target_new(l)};
    loop.done = st_target_new(l);
    return loop;
}

static void lower_iteration(st_lowering *l, st_loop *loop, const st_block *body) {
    st_loop *outer = l->frame.loop;
    l->frame.loop = loop;
    st_begin_statement(l);
    lower_block(l, body);
    l->frame.loop = outer;
}

sl_operand st_cursor(st_lowering *l, const st_expr *list) {
    sl_operand cursor = st_reserve(l, ST_CURSOR);
    st_into(l, list, cursor + SL_LOOP_LIST);
    return cursor;
}

void st_each_begin(st_lowering *l, st_each *each, sl_operand cursor, const st_type *item) {
    *each = (st_each){.loop = loop_new(l), .cursor = cursor, .element = st_reserve_for(l, item)};
    each->is_scalar = st_is_scalar(item);
    each->body = st_target_new(l);
    ST_EMIT(l, COPY, .a = cursor + SL_LOOP_VISITED, .b = st_integer(l, 0));
    st_go(l, &each->loop.next);
    st_place_entrance(l, &each->body);
}

void st_each_end(st_lowering *l, st_each *each) {
    st_place(l, &each->loop.next);
    st_jump(l, &each->body,
            (sl_instruction){.op = each->is_scalar ? SL_OP_EACH_SCALAR : SL_OP_EACH,
                             .b = each->cursor,
                             .c = each->element});
    st_place(l, &each->loop.done);
}

static void lower_for(st_lowering *l, const st_statement *statement) {
    st_each each;
    st_each_begin(l, &each, st_cursor(l, statement->value), statement->variable->type);
    l->frame.variables[statement->variable->index] = each.element;
    lower_iteration(l, &each.loop, &statement->body);
    l->builder.span = statement->span;
    st_each_end(l, &each);
}

/* `loop { if c { … } rest }` has its test after the rest, so that one jump serves for both. */
static void lower_guarded_loop(st_lowering *l, const st_block *body) {
    const st_statement *guard = body->items[0];
    st_loop loop = loop_new(l), *outer = l->frame.loop;
    st_target rest = st_target_new(l);
    l->frame.loop = &loop;
    st_go(l, &loop.next);
    st_place_entrance(l, &rest);
    lower_block(l, &(st_block){.items = body->items + 1, .count = body->count - 1});
    st_place(l, &loop.next);
    l->builder.span = guard->span;
    st_begin_statement(l); /* the iteration */
    st_begin_statement(l);
    st_branch(l, guard->value, false, &rest, 0);
    lower_block(l, &guard->body);
    st_go(l, &rest);
    l->frame.loop = outer;
    st_place(l, &loop.done);
}

static void lower_loop(st_lowering *l, const st_statement *statement) {
    bool is_counted = statement->kind == ST_STATEMENT_REPEAT;
    const st_statement *first = statement->body.count > 0 ? statement->body.items[0] : NULL;
    if (!is_counted && first && first->kind == ST_STATEMENT_IF && first->otherwise.count == 0) {
        lower_guarded_loop(l, &statement->body);
        return;
    }
    st_loop loop = loop_new(l);
    st_target body = st_target_new(l);
    sl_operand left = is_counted ? st_reserve(l, ST_SCALAR) : 0;
    if (is_counted) {
        ST_EMIT(l, COPY, .a = left, .b = st_integer(l, (int64_t)statement->count));
        st_go(l, &loop.next);
    }
    st_place_entrance(l, &body);
    lower_iteration(l, &loop, &statement->body);
    l->builder.span = statement->span;
    st_place(l, &loop.next);
    st_jump(l, &body, (sl_instruction){.op = is_counted ? SL_OP_REPEAT : SL_OP_GO, .b = left});
    l->frame.is_reachable &= is_counted;
    st_place(l, &loop.done);
}

/* ---- Blocks and functions. ---- */

static void lower_block(st_lowering *l, const st_block *block) {
    static void (*const forms[])(st_lowering *, const st_statement *) = {
        [ST_STATEMENT_LET] = lower_let,       [ST_STATEMENT_SET] = lower_set,
        [ST_STATEMENT_RETURN] = lower_return, [ST_STATEMENT_FAIL] = lower_fail,
        [ST_STATEMENT_BREAK] = lower_exit,    [ST_STATEMENT_CONTINUE] = lower_exit,
        [ST_STATEMENT_IF] = lower_if,         [ST_STATEMENT_MATCH] = lower_match,
        [ST_STATEMENT_FOR] = lower_for,       [ST_STATEMENT_REPEAT] = lower_loop,
        [ST_STATEMENT_LOOP] = lower_loop,     [ST_STATEMENT_EXPR] = lower_expr,
    };
    st_mark outer = l->frame.in_use;
    for (uint32_t i = 0; i < block->count && l->frame.is_reachable; i++) {
        const st_statement *statement = block->items[i];
        st_mark mark = l->frame.in_use;
        l->builder.span = statement->span;
        st_begin_statement(l);
        forms[statement->kind](l, statement);
        if (statement->kind != ST_STATEMENT_LET)
            l->frame.in_use = mark;
    }
    l->frame.in_use = outer;
}

/* In a frame the captures come after the other parameters, since a caller does not know of them. */
static void receive_parameters(st_lowering *l, const st_function *function) {
    uint32_t count = function->parameters.count, captures = function->capture_count;
    for (uint32_t i = 0; i < count; i++) {
        const st_variable *parameter = function->parameters.items[i];
        sl_operand place = (1 + (i + count - captures) % count) * SL_REGISTER_SIZE;
        l->frame.variables[parameter->index] = place;
        if (!st_is_scalar(parameter->type))
            ST_PUSH(l, &l->frame.counted, place);
        if (i == 0 && captures > 0)
            ST_EMIT(l, CAPTURES, .a = place);
        st_narrow_to(l, parameter->type, place);
    }
}

void st_lower_body(st_lowering *l, const st_function *function) {
    lower_block(l, &function->body);
    if (l->frame.is_reachable)
        emit_return(l, NULL);
}

void st_lower_function(st_lowering *l, const st_function *function) {
    st_frame_open(l, function, 1 + function->parameters.count);
    l->frame.variables = SL_NEW_ARRAY(&l->builder.scratch, sl_operand, function->variable_count);
    if (!l->frame.variables)
        return;
    l->builder.span = function->span;
    receive_parameters(l, function);
    if (function->budget.is_declared)
        st_emit_routine(l, (st_site){{st_open_budget}, .function = function},
                        st_reserve(l, ST_SCALAR), NULL, 0);
    st_lower_body(l, function);
    st_frame_close(l);
}
