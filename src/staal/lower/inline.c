/* inline.c: small functions, lowered in the place of their calls.
 * Only a body that makes no real call and runs no routine qualifies, since nothing else can tell
 * that it has no frame. Its statements are counted as ever, and NEST stands for its depth. */
#include "staal/lower/lowering.h"

enum {
    NODES_MAX = 120 /* with those of the functions that it calls, so recursion never fits */
};

/* ---- Which functions. Each of these uses up some of the `room`. ---- */

static bool function_fits(const st_function *function, int *room);

static bool expr_fits(const st_expr *expr, int *room) {
    if (--*room < 0 || expr->type->kind == ST_TYPE_CAPABILITY)
        return false;
    for (uint32_t i = 0; i < expr->operands.count; i++)
        if (!expr_fits(expr->operands.items[i], room))
            return false;
    switch (expr->kind) {
    case ST_EXPR_VALUE:
    case ST_EXPR_VARIABLE:
    case ST_EXPR_OPERATOR:
    case ST_EXPR_FIELD:
    case ST_EXPR_INDEX:
    case ST_EXPR_BUILD:
    case ST_EXPR_LIST:
    case ST_EXPR_MAP:
    case ST_EXPR_SOME:
    case ST_EXPR_FUNCTION:
        return true;
    case ST_EXPR_BUILTIN:
        return st_builtins[expr->as.builtin].mark == ST_MARK_TOTAL ||
               st_builtins[expr->as.builtin].mark == ST_MARK_PARTIAL;
    case ST_EXPR_CALL:
        return function_fits(expr->as.function, room);
    default:
        return false;
    }
}

/* A call costs little beside a loop, and as a function of its own the loop can be native code. */
static bool is_loop(const st_statement *statement) {
    return statement->kind == ST_STATEMENT_FOR || statement->kind == ST_STATEMENT_REPEAT ||
           statement->kind == ST_STATEMENT_LOOP;
}

static bool block_fits(const st_block *block, int *room) {
    for (uint32_t i = 0; i < block->count; i++) {
        const st_statement *statement = block->items[i];
        if (--*room < 0 || statement->kind == ST_STATEMENT_FAIL || is_loop(statement) ||
            (statement->value && !expr_fits(statement->value, room)) ||
            !block_fits(&statement->body, room) || !block_fits(&statement->otherwise, room))
            return false;
        for (uint32_t arm = 0; arm < statement->arms.count; arm++) {
            *room -= 1 + (int)statement->arms.items[arm].binders.count;
            if (*room < 0 || !block_fits(&statement->arms.items[arm].body, room))
                return false;
        }
    }
    return true;
}

static bool function_fits(const st_function *function, int *room) {
    if (function->budget.is_declared || function->variable_count > NODES_MAX)
        return false;
    for (uint32_t i = 0; i < function->parameters.count; i++)
        if (function->parameters.items[i]->type->kind == ST_TYPE_CAPABILITY)
            return false;
    return block_fits(&function->body, room);
}

bool st_may_inline(const st_function *function) {
    return function_fits(function, &(int){NODES_MAX});
}

/* ---- Lowering them. ---- */

bool st_inline_open(st_lowering *l, st_inlining *call, const st_function *function) {
    *call = (st_inlining){.function = function,
                          .outer = l->frame.inlining,
                          .depth = l->frame.inlining ? l->frame.inlining->depth + 1 : 1,
                          .first = l->frame.in_use,
                          .outer_peak = l->frame.peak};
    l->frame.peak = l->frame.in_use;
    call->variables = SL_NEW_ARRAY(&l->builder.scratch, sl_operand, function->variable_count + 1);
    return call->variables;
}

void st_inline_pass(st_lowering *l, st_inlining *call, uint32_t position, sl_operand argument) {
    const st_variable *parameter = call->function->parameters.items[position];
    sl_operand place = parameter->is_set ? st_reserve_for(l, parameter->type) : argument;
    st_move(l, parameter->type, place, argument);
    call->variables[parameter->index] = place;
}

/* As a return would. A value left behind would keep its storage from being changed in place. */
static void release_registers(st_lowering *l, const st_inlining *call) {
    uint32_t start = sl_pool(&l->builder, NULL, 0), count = 0;
    for (st_class class = ST_COUNTED; class < ST_CLASSES; class ++)
        for (uint32_t i = call->first.used[class]; i < l->frame.peak.used[class]; i++, count++)
            sl_pool(&l->builder, &l->frame.registers[class].items[i], 1);
    if (count > 0)
        ST_EMIT(l, RELEASE, .b = start, .c = count);
}

void st_inline_close(st_lowering *l, st_inlining *call, sl_operand destination) {
    st_frame *frame = &l->frame;
    sl_span span = l->builder.span;
    if (frame->depth_checked < call->depth) {
        st_emit_paying(l, (sl_instruction){.op = SL_OP_NEST, .a = call->depth});
        frame->depth_checked = call->depth;
    }
    sl_operand *variables = frame->variables;
    call->destination = destination;
    call->done = st_target_new(l);
    frame->variables = call->variables;
    frame->inlining = call;
    st_lower_body(l, call->function);
    st_place(l, &call->done);
    release_registers(l, call);
    frame->inlining = call->outer;
    frame->variables = variables;
    frame->in_use = call->first;
    frame->peak = call->outer_peak;
    l->builder.span = span;
}

void st_inline_into(st_lowering *l, const st_expr *expr, sl_operand destination) {
    st_inlining call;
    if (!st_inline_open(l, &call, expr->as.function))
        return;
    for (uint32_t i = 0; i < expr->operands.count; i++)
        st_inline_pass(l, &call, expr->positions ? expr->positions[i] : i,
                       st_operand(l, expr->operands.items[i]));
    l->builder.span = expr->span;
    st_inline_close(l, &call, destination);
}
