/* statement.c: functions, blocks and statements. */
#include "staal/lower/lowering.h"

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

static void lower_set(st_lowering *l, const st_statement *statement) {
    st_into(l, statement->value, l->frame.variables[statement->variable->index]);
}

static void lower_expr(st_lowering *l, const st_statement *statement) {
    st_operand(l, statement->value);
}

static void emit_return(st_lowering *l, const st_expr *value) {
    const st_function *function = l->frame.function;
    sl_operand result = value ? st_operand(l, value) : sl_constant(&l->builder, sl_null());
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
    st_site site = {{st_fail}, statement->value, statement->value->type, l->frame.function};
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

static void lower_match(st_lowering *l, const st_statement *statement) {
    const st_expr *value = statement->value;
    bool is_enum = value->type->kind == ST_TYPE_ENUM;
    sl_operand subject = st_register(l, value), variant = subject;
    /* `some(x)` reads the subject's own register, so no arm may be able to set that. */
    if (!is_enum && value->kind == ST_EXPR_VARIABLE && value->as.variable->is_set)
        st_into(l, value, subject = st_reserve_for(l, value->type));
    if (is_enum && !st_is_scalar(value->type))
        ST_EMIT(l, VARIANT, .a = (variant = st_reserve(l, ST_SCALAR)), .b = subject);

    st_target done = st_target_new(l);
    for (uint32_t i = 0; i < statement->arms.count; i++) {
        const st_arm *arm = &statement->arms.items[i];
        bool is_last = i + 1 == statement->arms.count;
        st_target next = st_target_new(l);
        sl_opcode unless = is_enum                       ? SL_OP_IF_NOT_EQUAL_IMMEDIATE
                           : arm->variant == ST_ARM_NONE ? SL_OP_IF_NOT_NULL
                                                         : SL_OP_IF_NULL;
        if (!is_last)
            st_jump(l, &next,
                    (sl_instruction){
                        .op = unless, .b = is_enum ? variant : subject, .c = arm->variant});
        st_mark mark = l->frame.in_use;
        bind_arm(l, value->type, arm, subject);
        lower_block(l, &arm->body);
        l->frame.in_use = mark;
        if (!is_last)
            st_go(l, &done);
        st_place(l, &next);
    }
    st_place(l, &done);
}

/* ---- Loops, which test at their end. ---- */

static st_loop loop_new(st_lowering *l) {
    st_loop loop = {.next = st_target_new(l)};
    loop.done = st_target_new(l);
    return loop;
}

static void lower_body(st_lowering *l, st_loop *loop, const st_block *body) {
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
    each->body = st_target_new(l);
    ST_EMIT(l, COPY, .a = cursor + SL_LOOP_VISITED, .b = st_integer(l, 0));
    st_go(l, &each->loop.next);
    st_place_entrance(l, &each->body);
}

void st_each_end(st_lowering *l, st_each *each) {
    st_place(l, &each->loop.next);
    st_jump(l, &each->body,
            (sl_instruction){.op = SL_OP_EACH, .b = each->cursor, .c = each->element});
    st_place(l, &each->loop.done);
}

static void lower_for(st_lowering *l, const st_statement *statement) {
    st_each each;
    st_each_begin(l, &each, st_cursor(l, statement->value), statement->variable->type);
    l->frame.variables[statement->variable->index] = each.element;
    lower_body(l, &each.loop, &statement->body);
    l->builder.span = statement->span;
    st_each_end(l, &each);
}

static void lower_loop(st_lowering *l, const st_statement *statement) {
    bool is_counted = statement->kind == ST_STATEMENT_REPEAT;
    st_loop loop = loop_new(l);
    st_target body = st_target_new(l);
    sl_operand left = is_counted ? st_reserve(l, ST_SCALAR) : 0;
    if (is_counted) {
        ST_EMIT(l, COPY, .a = left, .b = st_integer(l, (int64_t)statement->count));
        st_go(l, &loop.next);
    }
    st_place_entrance(l, &body);
    lower_body(l, &loop, &statement->body);
    l->builder.span = statement->span;
    st_place(l, &loop.next);
    st_jump(l, &body, (sl_instruction){.op = is_counted ? SL_OP_REPEAT : SL_OP_LOOP, .b = left});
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
    lower_block(l, &function->body);
    if (l->frame.is_reachable)
        emit_return(l, NULL);
    st_frame_close(l);
}
