/* operator.c: operators, chosen by their operands' types, and conditions. */
#include "staal/lower/lowering.h"

static const struct {
    sl_opcode on_integers, on_money, giving_value;
    st_operator opposite, mirrored; /* of a comparison */
} operators[] = {
    [ST_OP_ADD] = {SL_OP_INT_ADD, SL_OP_MONEY_ADD},
    [ST_OP_SUBTRACT] = {SL_OP_INT_SUBTRACT, SL_OP_MONEY_SUBTRACT},
    [ST_OP_MULTIPLY] = {SL_OP_INT_MULTIPLY, SL_OP_MONEY_MULTIPLY},
    [ST_OP_DIVIDE] = {SL_OP_INT_DIVIDE},
    [ST_OP_EQUAL] = {SL_OP_IF_EQUAL, 0, SL_OP_EQUAL, ST_OP_NOT_EQUAL, ST_OP_EQUAL},
    [ST_OP_NOT_EQUAL] = {SL_OP_IF_NOT_EQUAL, 0, SL_OP_NOT_EQUAL, ST_OP_EQUAL, ST_OP_NOT_EQUAL},
    [ST_OP_LESS] = {SL_OP_IF_LESS, 0, SL_OP_LESS, ST_OP_GREATER_EQUAL, ST_OP_GREATER},
    [ST_OP_LESS_EQUAL] = {SL_OP_IF_LESS_EQUAL, 0, SL_OP_LESS_EQUAL, ST_OP_GREATER,
                          ST_OP_GREATER_EQUAL},
    [ST_OP_GREATER] = {SL_OP_IF_GREATER, 0, SL_OP_GREATER, ST_OP_LESS_EQUAL, ST_OP_LESS},
    [ST_OP_GREATER_EQUAL] = {SL_OP_IF_GREATER_EQUAL, 0, SL_OP_GREATER_EQUAL, ST_OP_LESS,
                             ST_OP_LESS_EQUAL},
};

static bool is_comparison(st_operator op) {
    return op >= ST_OP_EQUAL && op <= ST_OP_GREATER_EQUAL;
}

static bool is_immediate(const st_lowering *l, const st_expr *expr) {
    const sl_value *value = st_known(l, expr);
    return value && value->as.integer >= INT32_MIN && value->as.integer <= INT32_MAX;
}

static uint32_t immediate(const st_lowering *l, const st_expr *expr) {
    return (uint32_t)st_known(l, expr)->as.bits;
}

/* These instructions read no tag, so Money serves as its own minor units. */
static sl_operand integer_register(st_lowering *l, const st_expr *expr) {
    bool is_units = expr->kind == ST_EXPR_BUILTIN && expr->as.builtin == ST_BUILTIN_MINOR_UNITS;
    return st_register(l, is_units ? expr->operands.items[0] : expr);
}

/* An instruction of a row with an _IMMEDIATE form, with all but its `a`. */
static sl_instruction on_integers(st_lowering *l, sl_opcode op, const st_expr *left,
                                  const st_expr *right) {
    sl_operand b = integer_register(l, left);
    if (is_immediate(l, right))
        return (sl_instruction){.op = op + SL_FORM_IMMEDIATE, .b = b, .c = immediate(l, right)};
    return (sl_instruction){.op = op, .b = b, .c = integer_register(l, right)};
}

void st_integers_into(st_lowering *l, sl_opcode op, const st_expr *expr, sl_operand destination) {
    const st_expr *left = expr->operands.items[0], *right = expr->operands.items[1];
    sl_instruction instruction;
    if (is_immediate(l, left)) {
        instruction = (sl_instruction){.op = op + SL_FORM_OF_IMMEDIATE, .b = immediate(l, left)};
        instruction.c = integer_register(l, right);
    } else {
        instruction = on_integers(l, op, left, right);
    }
    instruction.a = destination;
    l->builder.span = expr->span;
    sl_emit(&l->builder, instruction);
}

/* ---- Conditions. ---- */

static void jump_after(st_lowering *l, st_target *target, sl_instruction jump, uint32_t extra) {
    l->builder.statements += extra;
    st_jump(l, target, jump);
    l->builder.statements -= extra;
}

static sl_instruction if_boolean(sl_operand condition, bool when) {
    return (sl_instruction){.op = when ? SL_OP_IF_NOT_EQUAL_IMMEDIATE : SL_OP_IF_EQUAL_IMMEDIATE,
                            .b = condition};
}

void st_jump_if(st_lowering *l, sl_operand condition, bool when, st_target *target) {
    st_jump(l, target, if_boolean(condition, when));
}

static sl_operand money_order(st_lowering *l, const st_expr *expr) {
    const sl_operand *sides = st_lower_operands(l, expr, 0);
    sl_operand order = st_reserve(l, ST_SCALAR);
    if (sides)
        ST_EMIT(l, MONEY_ORDER, .a = order, .b = sides[0], .c = sides[1]);
    return order;
}

static bool orders_money(const st_expr *expr) {
    return expr->as.op > ST_OP_NOT_EQUAL && expr->operands.items[0]->type->kind == ST_TYPE_MONEY;
}

/* The jump to take if the comparison is `when`. */
static sl_instruction compare(st_lowering *l, const st_expr *expr, bool when) {
    st_operator op = when ? expr->as.op : operators[expr->as.op].opposite;
    const st_expr *left = expr->operands.items[0], *right = expr->operands.items[1];
    st_type_kind kind = left->type->kind;
    if (orders_money(expr))
        return (sl_instruction){.op = operators[op].on_integers + SL_FORM_IMMEDIATE,
                                .b = money_order(l, expr)};
    if (kind == ST_TYPE_INT || kind == ST_TYPE_BOOL ||
        (kind == ST_TYPE_ENUM && st_is_scalar(left->type)))
        return is_immediate(l, left)
                   ? on_integers(l, operators[operators[op].mirrored].on_integers, right, left)
                   : on_integers(l, operators[op].on_integers, left, right);
    if (right->kind == ST_EXPR_VALUE && sl_is_null(right->as.value))
        return (sl_instruction){.op = op == ST_OP_EQUAL ? SL_OP_IF_NULL : SL_OP_IF_NOT_NULL,
                                .b = st_register(l, left)};
    if (op <= ST_OP_NOT_EQUAL && right->kind == ST_EXPR_VALUE && sl_is_short(right->as.value)) {
        sl_operand text = st_register(l, left);
        return (sl_instruction){.op = op == ST_OP_EQUAL ? SL_OP_IF_SAME : SL_OP_IF_NOT_SAME,
                                .b = text,
                                .c = st_operand(l, right)};
    }
    return if_boolean(st_register(l, expr), when);
}

void st_branch(st_lowering *l, const st_expr *condition, bool when, st_target *target,
               uint32_t extra) {
    st_mark mark = l->frame.in_use;
    st_expr *const *sides = condition->operands.items;
    bool is_operator = condition->kind == ST_EXPR_OPERATOR;
    if (is_operator && condition->as.op == ST_OP_NOT) {
        st_branch(l, sides[0], !when, target, extra);
    } else if (is_operator && !is_comparison(condition->as.op)) {
        bool decisive = condition->as.op == ST_OP_OR;
        st_target past = st_target_new(l);
        st_branch(l, sides[0], decisive, decisive == when ? target : &past,
                  decisive == when ? extra : 0);
        st_branch(l, sides[1], when, target, extra);
        st_place(l, &past);
    } else {
        jump_after(l, target,
                   is_operator ? compare(l, condition, when)
                               : if_boolean(st_register(l, condition), when),
                   extra);
    }
    l->frame.in_use = mark;
}

/* ---- Values. ---- */

static void logic_into(st_lowering *l, const st_expr *expr, sl_operand destination) {
    bool decisive = expr->as.op == ST_OP_OR;
    st_target decided = st_target_new(l), done = st_target_new(l);
    st_branch(l, expr->operands.items[0], decisive, &decided, 0);
    st_into(l, expr->operands.items[1], destination);
    st_go(l, &done);
    st_place(l, &decided);
    ST_EMIT(l, COPY, .a = destination, .b = sl_constant(&l->builder, sl_boolean(decisive)));
    st_place(l, &done);
}

/* TEXT_JOIN writes an Int or a Bool itself, as to_text would. */
static const st_expr *without_to_text(const st_expr *expr) {
    bool is_plain = expr->kind == ST_EXPR_BUILTIN && expr->as.builtin == ST_BUILTIN_TO_TEXT &&
                    expr->operands.items[0]->type->kind != ST_TYPE_MONEY;
    return is_plain ? expr->operands.items[0] : expr;
}

static bool joins_texts(const st_expr *expr) {
    return expr->kind == ST_EXPR_OPERATOR && expr->type->kind == ST_TYPE_TEXT;
}

/* A run of `+` grows one text in `so_far`, and only the last part goes to the destination. */
static void join_into(st_lowering *l, const st_expr *expr, sl_operand destination,
                      sl_operand so_far) {
    const st_expr *left = expr->operands.items[0];
    st_mark mark = l->frame.in_use;
    if (joins_texts(left))
        join_into(l, left, so_far, so_far);
    sl_operand start = joins_texts(left) ? so_far : st_operand(l, left);
    sl_operand added = st_operand(l, without_to_text(expr->operands.items[1]));
    l->builder.span = expr->span;
    ST_EMIT(l, TEXT_JOIN, .a = destination, .b = start, .c = added);
    l->frame.in_use = mark;
}

static void arithmetic_into(st_lowering *l, const st_expr *expr, sl_operand destination) {
    if (expr->type->kind == ST_TYPE_INT) {
        st_integers_into(l, operators[expr->as.op].on_integers, expr, destination);
        return;
    }
    const sl_operand *sides = st_lower_operands(l, expr, 0);
    bool swaps = expr->operands.items[0]->type->kind == ST_TYPE_INT;
    if (sides)
        sl_emit(&l->builder, (sl_instruction){operators[expr->as.op].on_money, 0, destination,
                                              sides[swaps], sides[!swaps]});
}

void st_operator_into(st_lowering *l, const st_expr *expr, sl_operand destination) {
    st_operator op = expr->as.op;
    if (op == ST_OP_AND || op == ST_OP_OR) {
        logic_into(l, expr, destination);
    } else if (joins_texts(expr)) {
        join_into(l, expr, destination,
                  joins_texts(expr->operands.items[0]) ? st_reserve(l, ST_COUNTED) : 0);
    } else if (op <= ST_OP_DIVIDE) {
        arithmetic_into(l, expr, destination);
    } else if (op == ST_OP_NEGATE) {
        sl_operand value = st_register(l, expr->operands.items[0]);
        l->builder.span = expr->span;
        ST_EMIT(l, INT_SUBTRACT_OF_IMMEDIATE, .a = destination, .b = 0, .c = value);
    } else if (op == ST_OP_NOT) {
        ST_EMIT(l, NOT, .a = destination, .b = st_operand(l, expr->operands.items[0]));
    } else {
        sl_operand left =
            orders_money(expr) ? money_order(l, expr) : st_operand(l, expr->operands.items[0]);
        sl_operand right =
            orders_money(expr) ? st_integer(l, 0) : st_operand(l, expr->operands.items[1]);
        l->builder.span = expr->span;
        sl_emit(&l->builder,
                (sl_instruction){operators[op].giving_value, 0, destination, left, right});
    }
}
