/* expr.c: variables, values and containers, and the way to every other expression. */
#include "staal/lower/lowering.h"

sl_operand st_integer(st_lowering *l, int64_t integer) {
    return sl_constant(&l->builder, sl_integer(integer));
}

void st_move(st_lowering *l, const st_type *type, sl_operand destination, sl_operand value) {
    if (destination != value)
        sl_emit(&l->builder, (sl_instruction){st_is_scalar(type) ? SL_OP_COPY : SL_OP_MOVE, 0,
                                              destination, value});
}

void st_part(st_lowering *l, const st_type *type, sl_operand destination, sl_operand list,
             uint32_t index) {
    sl_emit(&l->builder, (sl_instruction){st_is_scalar(type) ? SL_OP_PART_SCALAR : SL_OP_PART, 0,
                                          destination, list, index});
}

void st_emit_build(st_lowering *l, sl_operand destination, const sl_operand *parts,
                   uint32_t count) {
    bool may_reuse = true;
    for (uint32_t i = 0; i < count; i++)
        may_reuse &= parts[i] != destination;
    sl_emit(&l->builder, (sl_instruction){count > 0 ? SL_OP_BUILD : SL_OP_LIST, may_reuse,
                                          destination, sl_pool(&l->builder, parts, count), count});
}

sl_operand *st_lower_operands(st_lowering *l, const st_expr *expr, uint32_t spare) {
    sl_operand *operands =
        SL_NEW_ARRAY(&l->builder.scratch, sl_operand, spare + expr->operands.count + 1);
    for (uint32_t i = 0; operands && i < expr->operands.count; i++)
        operands[spare + (expr->positions ? expr->positions[i] : i)] =
            st_operand(l, expr->operands.items[i]);
    l->builder.span = expr->span;
    return operands;
}

static void build_into(st_lowering *l, const st_expr *expr, sl_operand destination) {
    uint32_t is_variant = expr->type->kind == ST_TYPE_ENUM;
    sl_operand *parts = st_lower_operands(l, expr, is_variant);
    if (!parts)
        return;
    if (is_variant)
        parts[0] = st_integer(l, expr->as.variant);
    if (is_variant && expr->operands.count == 0)
        st_move(l, expr->type, destination, parts[0]);
    else
        st_emit_build(l, destination, parts, is_variant + expr->operands.count);
}

static void field_into(st_lowering *l, const st_expr *expr, sl_operand destination) {
    st_part(l, expr->type, destination, st_register(l, expr->operands.items[0]),
            expr->as.field.index);
}

static void index_into(st_lowering *l, const st_expr *expr, sl_operand destination) {
    sl_operand list = st_operand(l, expr->operands.items[0]);
    sl_operand index = st_operand(l, expr->operands.items[1]);
    l->builder.span = expr->span;
    sl_emit(&l->builder,
            (sl_instruction){st_is_scalar(expr->type) ? SL_OP_LIST_AT_SCALAR : SL_OP_LIST_AT, 0,
                             destination, list, index});
}

static void some_into(st_lowering *l, const st_expr *expr, sl_operand destination) {
    if (expr->type->item->kind == ST_TYPE_OPTIONAL)
        build_into(l, expr, destination);
    else
        st_into(l, expr->operands.items[0], destination);
}

static void routine_into(st_lowering *l, const st_expr *expr, sl_operand destination) {
    static st_routine *const routines[] = {
        [ST_EXPR_ACTION] = st_action, [ST_EXPR_PROPOSE] = st_propose,
        [ST_EXPR_PARSE] = st_parse,   [ST_EXPR_VALIDATE] = st_validate,
        [ST_EXPR_DONE] = st_done,
    };
    if (expr->kind == ST_EXPR_ACTION && expr->as.function)
        st_library_action_into(l, expr, destination);
    else
        st_routine_into(l, routines[expr->kind], expr, destination);
}

static void at_hand_into(st_lowering *l, const st_expr *expr, sl_operand destination) {
    sl_operand value = st_operand(l, expr);
    if (expr->kind == ST_EXPR_VARIABLE && expr->as.variable == l->frame.dying &&
        value != destination)
        ST_EMIT(l, TAKE, .a = destination, .b = value);
    else
        st_move(l, expr->type, destination, value);
}

void st_into(st_lowering *l, const st_expr *expr, sl_operand destination) {
    static void (*const forms[])(st_lowering *, const st_expr *, sl_operand) = {
        [ST_EXPR_VALUE] = at_hand_into,
        [ST_EXPR_VARIABLE] = at_hand_into,
        [ST_EXPR_OPERATOR] = st_operator_into,
        [ST_EXPR_FIELD] = field_into,
        [ST_EXPR_INDEX] = index_into,
        [ST_EXPR_BUILD] = build_into,
        [ST_EXPR_LIST] = build_into,
        [ST_EXPR_MAP] = st_map_into,
        [ST_EXPR_SOME] = some_into,
        [ST_EXPR_BUILTIN] = st_builtin_into,
        [ST_EXPR_CALL] = st_call_into,
        [ST_EXPR_FUNCTION] = st_function_into,
        [ST_EXPR_APPLY] = st_call_into,
        [ST_EXPR_ACTION] = routine_into,
        [ST_EXPR_TRY] = st_try_into,
        [ST_EXPR_PROPOSE] = routine_into,
        [ST_EXPR_PARSE] = routine_into,
        [ST_EXPR_VALIDATE] = routine_into,
        [ST_EXPR_DONE] = routine_into,
        [ST_EXPR_PARALLEL] = st_parallel_into,
    };
    st_mark mark = l->frame.in_use;
    forms[expr->kind](l, expr, destination);
    l->frame.in_use = mark;
}

const sl_value *st_known(const st_lowering *l, const st_expr *expr) {
    if (expr->kind != ST_EXPR_VARIABLE)
        return expr->kind == ST_EXPR_VALUE ? &expr->as.value : NULL;
    sl_operand place = l->frame.variables[expr->as.variable->index];
    return (place & SL_OPERAND_CONSTANT) && !l->builder.scratch.failed
               ? &l->builder.constants.items[place / SL_REGISTER_SIZE]
               : NULL;
}

sl_operand st_register(st_lowering *l, const st_expr *expr) {
    if (expr->kind == ST_EXPR_VARIABLE && !st_known(l, expr))
        return l->frame.variables[expr->as.variable->index];
    sl_operand value = st_reserve_for(l, expr->type);
    st_into(l, expr, value);
    return value;
}

sl_operand st_operand(st_lowering *l, const st_expr *expr) {
    if (expr->kind == ST_EXPR_VARIABLE)
        return l->frame.variables[expr->as.variable->index];
    return expr->kind == ST_EXPR_VALUE ? sl_constant(&l->builder, expr->as.value)
                                       : st_register(l, expr);
}
