/* builtin.c: the built-ins that are instructions or loops, and calls of the rest. */
#include "staal/lower/lowering.h"

static sl_operand bound_of(st_lowering *l, const st_type *type) {
    return st_integer(l, (int64_t)type->bound);
}

static void put(st_lowering *l, const st_type *type, sl_operand destination, sl_operand map,
                sl_operand key, sl_operand value) {
    sl_operand parts[] = {key, value, bound_of(l, type)};
    ST_EMIT(l, MAP_PUT, .a = destination, .b = map, .c = sl_pool(&l->builder, parts, 3));
}

static void push(st_lowering *l, const st_type *type, sl_operand destination, sl_operand list,
                 sl_operand item) {
    sl_operand parts[] = {item, bound_of(l, type)};
    ST_EMIT(l, LIST_PUSH, .a = destination, .b = list, .c = sl_pool(&l->builder, parts, 2));
}

void st_map_into(st_lowering *l, const st_expr *expr, sl_operand destination) {
    const sl_operand *parts = st_lower_operands(l, expr, 0);
    uint32_t count = expr->operands.count / 2;
    sl_operand map = st_reserve(l, ST_COUNTED), length = st_reserve(l, ST_SCALAR);
    ST_EMIT(l, MOVE, .a = map, .b = sl_constant(&l->builder, sl_empty_object()));
    for (uint32_t i = 0; parts && i < count; i++)
        put(l, expr->type, map, map, parts[2 * i], parts[2 * i + 1]);
    st_target distinct = st_target_new(l);
    ST_EMIT(l, MAP_LENGTH, .a = length, .b = map);
    st_jump(l, &distinct,
            (sl_instruction){.op = SL_OP_IF_EQUAL_IMMEDIATE, .b = length, .c = count});
    ST_EMIT(l, FAULT, .x = SL_FAULT_BAD_KEY,
            .a = sl_constant_pointer(&l->builder, "a key appears twice in this map"));
    st_place(l, &distinct);
    ST_EMIT(l, TAKE, .a = destination, .b = map);
}

/* `get` on a map of Optionals, where a null value is not an absent one. */
static void get_boxed(st_lowering *l, sl_operand destination, const sl_operand *operands) {
    st_target absent = st_target_new(l);
    sl_operand has = st_reserve(l, ST_SCALAR), found = st_reserve(l, ST_COUNTED);
    ST_EMIT(l, MAP_HAS, .a = has, .b = operands[0], .c = operands[1]);
    ST_EMIT(l, MAP_GET, .a = found, .b = operands[0], .c = operands[1]);
    st_jump_if(l, has, false, &absent);
    st_emit_build(l, found, &found, 1);
    st_place(l, &absent);
    ST_EMIT(l, TAKE, .a = destination, .b = found);
}

/* What a higher built-in does with the function's result for one item. */
static void combine(st_lowering *l, const st_expr *expr, st_each *each, sl_operand gathered,
                    sl_operand result) {
    st_builtin builtin = expr->as.builtin;
    if (builtin == ST_BUILTIN_MAP) {
        push(l, expr->type, gathered, gathered, result);
    } else if (builtin == ST_BUILTIN_FILTER) {
        st_jump_if(l, result, false, &each->loop.next);
        push(l, expr->type, gathered, gathered, each->element);
    } else if (builtin == ST_BUILTIN_COUNT) {
        ST_EMIT(l, INT_ADD, .a = gathered, .b = gathered, .c = result);
    } else if (builtin != ST_BUILTIN_FOLD) {
        st_jump_if(l, gathered, builtin == ST_BUILTIN_ANY, &each->loop.done);
    }
}

/* Calls the function that `callee` names or writes out, whose captures come before `arguments`. */
static void apply_in_place(st_lowering *l, const st_expr *callee, const sl_operand *arguments,
                           sl_operand result) {
    const st_function *function = callee->as.function;
    uint32_t captures = callee->operands.count;
    st_inlining call;
    if (!st_inline_open(l, &call, function))
        return;
    for (uint32_t i = 0; i < function->parameters.count; i++)
        st_inline_pass(l, &call, i,
                       i < captures ? st_operand(l, callee->operands.items[i])
                                    : arguments[i - captures]);
    st_inline_close(l, &call, result);
}

static void higher_into(st_lowering *l, const st_expr *expr, sl_operand destination) {
    st_builtin builtin = expr->as.builtin;
    st_expr *const *arguments = expr->operands.items;
    const st_expr *callee = arguments[expr->operands.count - 1];
    const st_type *item = arguments[0]->type->item;
    bool is_fold = builtin == ST_BUILTIN_FOLD;
    bool is_test = builtin == ST_BUILTIN_ANY || builtin == ST_BUILTIN_ALL;

    sl_operand cursor = st_cursor(l, arguments[0]), gathered = st_reserve_for(l, expr->type);
    sl_value start = is_test                       ? sl_boolean(builtin == ST_BUILTIN_ALL)
                     : builtin == ST_BUILTIN_COUNT ? sl_integer(0)
                                                   : sl_empty_list();
    if (is_fold)
        st_into(l, arguments[1], gathered);
    else if (builtin == ST_BUILTIN_MAP)
        ST_EMIT(l, LIST_FOR, .a = gathered, .b = cursor + SL_LOOP_LIST);
    else
        st_move(l, expr->type, gathered, sl_constant(&l->builder, start));
    bool is_inlined = callee->kind == ST_EXPR_FUNCTION && st_may_inline(callee->as.function);
    sl_operand function = is_inlined ? 0 : st_register(l, callee);
    sl_operand result = is_fold || is_test ? gathered : st_reserve_for(l, callee->type->item);

    st_each each;
    l->builder.span = expr->span;
    st_each_begin(l, &each, cursor, item);
    if (is_inlined) {
        apply_in_place(l, callee, (sl_operand[]){gathered, each.element} + !is_fold, result);
    } else {
        /* The accumulator moves, so that the function can change it in place. */
        if (is_fold)
            ST_EMIT(l, TAKE, .a = st_argument_place(l, 0), .b = gathered);
        st_move(l, item, st_argument_place(l, is_fold), each.element);
        st_emit_paying(l, (sl_instruction){.op = SL_OP_APPLY, .a = result, .c = function});
    }
    combine(l, expr, &each, gathered, result);
    st_each_end(l, &each);
    ST_EMIT(l, TAKE, .a = destination, .b = gathered);
}

static void call_code(st_lowering *l, const st_expr *expr, sl_operand destination,
                      sl_operand *operands) {
    uint32_t count = expr->operands.count;
    operands[count++] = sl_constant_pointer(&l->builder, expr->operands.items[0]->type);
    ST_EMIT(l, BUILTIN, .x = (uint16_t)count, .a = destination,
            .b = sl_pool(&l->builder, operands, count),
            .c = sl_constant_pointer(&l->builder, (void *)st_builtin_code(expr->as.builtin)));
}

/* The one instruction that does a built-in on its operands in order; 0 if there is none. */
static sl_opcode instruction_for(st_builtin builtin, const st_type *first) {
    bool is_keyed = first->kind == ST_TYPE_MAP || first->kind == ST_TYPE_SET;
    switch (builtin) {
    case ST_BUILTIN_LEN:
        return is_keyed                      ? SL_OP_MAP_LENGTH
               : first->kind == ST_TYPE_TEXT ? SL_OP_TEXT_LENGTH
                                             : SL_OP_LIST_LENGTH;
    case ST_BUILTIN_CONTAINS:
        return is_keyed ? SL_OP_MAP_HAS : 0;
    case ST_BUILTIN_GET:
        return first->item->kind == ST_TYPE_OPTIONAL ? 0 : SL_OP_MAP_GET;
    case ST_BUILTIN_REMOVE:
        return SL_OP_MAP_REMOVE;
    case ST_BUILTIN_CONCAT:
        return SL_OP_ADD;
    case ST_BUILTIN_MINOR_UNITS:
        return SL_OP_MINOR_UNITS;
    case ST_BUILTIN_MIN:
        return SL_OP_LEAST;
    case ST_BUILTIN_MAX:
        return SL_OP_GREATEST;
    default:
        return 0;
    }
}

static void pure_into(st_lowering *l, const st_expr *expr, sl_operand destination) {
    st_builtin builtin = expr->as.builtin;
    const st_type *first = expr->operands.items[0]->type;
    sl_opcode op = instruction_for(builtin, first);
    sl_operand *operands = st_lower_operands(l, expr, 0);
    if (!operands)
        return;
    if (op)
        sl_emit(&l->builder, (sl_instruction){op, 0, destination, operands[0], operands[1]});
    else if (builtin == ST_BUILTIN_GET)
        get_boxed(l, destination, operands);
    else if (builtin == ST_BUILTIN_APPEND)
        push(l, first, destination, operands[0], operands[1]);
    else if (builtin == ST_BUILTIN_PUT || builtin == ST_BUILTIN_ADD)
        put(l, first, destination, operands[0], operands[1],
            builtin == ST_BUILTIN_PUT ? operands[2] : sl_constant(&l->builder, sl_boolean(true)));
    else
        call_code(l, expr, destination, operands);
}

void st_builtin_into(st_lowering *l, const st_expr *expr, sl_operand destination) {
    static st_routine *const impure[ST_BUILTINS] = {
        [ST_BUILTIN_PRINT] = st_print,
        [ST_BUILTIN_NOW] = st_now,
        [ST_BUILTIN_RANDOM_INT] = st_random_int,
        [ST_BUILTIN_READ_LINE] = st_read_line,
    };
    st_builtin builtin = expr->as.builtin;
    if (impure[builtin])
        st_routine_into(l, impure[builtin], expr, destination);
    else if (st_builtins[builtin].mark == ST_MARK_HIGHER)
        higher_into(l, expr, destination);
    else if (builtin == ST_BUILTIN_REM)
        st_integers_into(l, SL_OP_INT_REMAINDER, expr, destination);
    else
        pure_into(l, expr, destination);
}
