/* call.c: calls of functions, function values, routines and libraries; `try` and `parallel`. */
#include "staal/lower/lowering.h"

/* Whether evaluating it uses the registers beyond the frame. */
static bool calls(const st_expr *expr) {
    if (expr->kind == ST_EXPR_CALL || expr->kind == ST_EXPR_APPLY || expr->kind == ST_EXPR_TRY ||
        (expr->kind == ST_EXPR_ACTION && expr->as.function) ||
        (expr->kind == ST_EXPR_BUILTIN && st_builtins[expr->as.builtin].mark == ST_MARK_HIGHER))
        return true;
    for (uint32_t i = 0; i < expr->operands.count; i++)
        if (calls(expr->operands.items[i]))
            return true;
    return false;
}

/* Each argument goes straight to its place, but for those before the last one that calls. */
static void pass_arguments(st_lowering *l, st_expr *const *arguments, const uint32_t *positions,
                           uint32_t count) {
    uint32_t held_count = count > 0 ? count - 1 : 0;
    while (held_count > 0 && !calls(arguments[held_count]))
        held_count--;
    sl_operand *held = SL_NEW_ARRAY(&l->builder.scratch, sl_operand, held_count);
    for (uint32_t i = 0; held && i < count; i++) {
        if (i < held_count)
            held[i] = st_operand(l, arguments[i]);
        else
            st_into(l, arguments[i], st_argument_place(l, positions ? positions[i] : i));
    }
    for (uint32_t i = 0; held && i < held_count; i++)
        st_move(l, arguments[i]->type, st_argument_place(l, positions ? positions[i] : i), held[i]);
}

void st_call_into(st_lowering *l, const st_expr *expr, sl_operand destination) {
    uint32_t is_value = expr->kind == ST_EXPR_APPLY;
    if (!is_value && st_may_inline(expr->as.function)) {
        st_inline_into(l, expr, destination);
        return;
    }
    st_expr *const *operands = expr->operands.items;
    uint32_t callee = is_value ? st_register(l, operands[0]) : st_entry_of(l, expr->as.function);
    pass_arguments(l, is_value ? operands + 1 : operands, expr->positions,
                   expr->operands.count - is_value);
    l->builder.span = expr->span;
    st_emit_paying(
        l, (sl_instruction){is_value ? SL_OP_APPLY : SL_OP_ENTER, 0, destination, 0, callee});
}

/* Gives where the count, and then the operands, are in the pool. */
static uint32_t pool_counted(st_lowering *l, const sl_operand *operands, uint32_t count) {
    uint32_t start = sl_pool(&l->builder, &count, 1);
    sl_pool(&l->builder, operands, operands ? count : 0);
    return start;
}

void st_function_into(st_lowering *l, const st_expr *expr, sl_operand destination) {
    uint32_t captures = pool_counted(l, st_lower_operands(l, expr, 0), expr->operands.count);
    ST_EMIT(l, FUNCTION, .a = destination, .b = st_entry_of(l, expr->as.function), .c = captures);
}

void st_emit_routine(st_lowering *l, st_site site, sl_operand destination,
                     const sl_operand *operands, uint32_t count) {
    /* A routine can be seen from outside, so the limit on statements must be exact before it. */
    st_emit_paying(l, (sl_instruction){.op = SL_OP_PAY});
    ST_EMIT(l, ROUTINE, .a = destination, .b = pool_counted(l, operands, count),
            .c = sl_constant_pointer(&l->builder, sl_keep(&l->builder, &site, sizeof site)));
}

void st_routine_into(st_lowering *l, st_routine *routine, const st_expr *expr,
                     sl_operand destination) {
    st_site site = {{routine}, expr, expr->type, l->frame.function};
    st_emit_routine(l, site, destination, st_lower_operands(l, expr, 0), expr->operands.count);
}

void st_narrow_to(st_lowering *l, const st_type *type, sl_operand capability) {
    if (type->kind == ST_TYPE_CAPABILITY && sl_grant_has_limits(&type->limits))
        st_emit_routine(l, (st_site){{st_narrow}, .type = type}, capability, &capability, 1);
}

/* Code whose catchable failure lands in the same register as its result. */
typedef struct guard {
    sl_operand ending;
    st_target failed, done;
    const sl_handler *outer;
} guard;

static void guard_begin(st_lowering *l, guard *g) {
    *g = (guard){st_reserve(l, ST_COUNTED), st_target_new(l), st_target_new(l), l->builder.handler};
    /* It may be given a scalar, which releases nothing. */
    ST_EMIT(l, CLEAR, .a = g->ending, .b = 1);
    l->builder.handler = sl_handler_new(&l->builder, g->failed.label, g->ending, 0);
}

/* What is emitted from here to the place of g->done runs only after a failure. */
static void guard_catch(st_lowering *l, guard *g) {
    l->builder.handler = g->outer;
    st_go(l, &g->done);
    st_place_entrance(l, &g->failed);
    /* The failure may have come between two arguments. */
    uint32_t clear = ST_EMIT(l, CLEAR, .a = SL_BEYOND_FRAME + SL_REGISTER_SIZE);
    ST_PUSH(l, &l->frame.handlers, clear);
}

void st_try_into(st_lowering *l, const st_expr *expr, sl_operand destination) {
    guard g;
    guard_begin(l, &g);
    st_into(l, expr->operands.items[0], g.ending);
    l->builder.handler = g.outer;
    st_emit_routine(l, (st_site){{st_succeeded}, expr, expr->type}, destination, &g.ending, 1);
    guard_catch(l, &g);
    st_emit_routine(l, (st_site){{st_caught}, expr, expr->type}, destination, &g.ending, 1);
    st_place(l, &g.done);
}

static void emit_enter(st_lowering *l, const st_function *function, sl_operand destination) {
    st_emit_paying(l, (sl_instruction){SL_OP_ENTER, 0, destination, 0, st_entry_of(l, function)});
}

static sl_operand canonical_target(st_lowering *l, const st_expr *action, sl_operand capability,
                                   sl_operand given) {
    guard g;
    guard_begin(l, &g);
    ST_EMIT(l, MOVE, .a = st_argument_place(l, 0), .b = given);
    emit_enter(l, action->as.function->canonical, g.ending);
    guard_catch(l, &g);
    st_emit_routine(l, (st_site){{st_library_has_no_target}, action}, g.ending,
                    (sl_operand[]){capability, g.ending}, 2);
    st_place(l, &g.done);
    return g.ending;
}

void st_library_action_into(st_lowering *l, const st_expr *expr, sl_operand destination) {
    const sl_operand *operands = st_lower_operands(l, expr, 0);
    if (!operands)
        return;
    const st_variables *parameters = &expr->as.function->parameters;
    uint32_t own_count = expr->operands.count - 1;
    sl_operand capability = operands[0], amount = sl_constant(&l->builder, sl_null());
    sl_operand target = amount, needs = st_reserve(l, ST_COUNTED);
    for (uint32_t i = 0; i < own_count; i++) {
        if (parameters->items[i]->is_amount)
            amount = operands[1 + i];
        if (parameters->items[i]->is_target)
            target = canonical_target(l, expr, capability, operands[1 + i]);
    }
    st_emit_routine(l, (st_site){{st_library_begin}, expr}, needs,
                    (sl_operand[]){capability, amount, target}, 3);
    guard g;
    guard_begin(l, &g);
    for (uint32_t i = 0; i < parameters->count; i++) {
        const st_type *type = parameters->items[i]->type;
        if (i < own_count)
            st_move(l, type, st_argument_place(l, i), operands[1 + i]);
        else
            st_part(l, type, st_argument_place(l, i), needs, i - own_count);
    }
    emit_enter(l, expr->as.function, g.ending);
    guard_catch(l, &g);
    st_place(l, &g.done);
    st_emit_routine(l, (st_site){{st_library_end}, expr}, destination,
                    (sl_operand[]){capability, amount, target, g.ending}, 4);
}

void st_parallel_into(st_lowering *l, const st_expr *expr, sl_operand destination) {
    sl_operand *operands = st_lower_operands(l, expr, 0);
    if (!operands)
        return;
    sl_operand list = st_reserve(l, ST_COUNTED), others = st_reserve(l, ST_COUNTED);
    st_emit_routine(l, (st_site){{st_before_parallel}, expr, expr->type}, list, operands,
                    expr->operands.count);
    ST_EMIT(l, MOVE, .a = list, .b = operands[0]);
    st_emit_build(l, others, operands + 1, expr->operands.count - 1);
    sl_label start = sl_label_new(&l->builder);
    ST_PUSH(l, &l->jobs, (st_job){.parallel = expr, .label = start});
    ST_EMIT(l, PARALLEL, .a = start, .b = list, .c = others);
    ST_EMIT(l, RECEIVE, .a = list);
    st_move(l, expr->type, destination,
            expr->type->kind == ST_TYPE_UNIT ? sl_constant(&l->builder, sl_null()) : list);
}
