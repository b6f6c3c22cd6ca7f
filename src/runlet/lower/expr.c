/* expr.c: names, literals, operators and calls. */
#include "effect/tool.h"
#include "runlet/lower/lowering.h"

static const struct {
    sl_opcode op;
    bool is_test; /* its JUMP_ form is the next opcode */
    const char *label;
} operators[] = {
    [RL_OP_ADD] = {SL_OP_ADD, false, "+"},
    [RL_OP_SUBTRACT] = {SL_OP_SUBTRACT, false, "-"},
    [RL_OP_MULTIPLY] = {SL_OP_MULTIPLY, false, "*"},
    [RL_OP_DIVIDE] = {SL_OP_DIVIDE, false, "/"},
    [RL_OP_REMAINDER] = {SL_OP_REMAINDER, false, "%"},
    [RL_OP_EQUAL] = {SL_OP_EQUAL, true, "=="},
    [RL_OP_NOT_EQUAL] = {SL_OP_NOT_EQUAL, true, "!="},
    [RL_OP_LESS] = {SL_OP_LESS, true, "<"},
    [RL_OP_LESS_EQUAL] = {SL_OP_LESS_EQUAL, true, "<="},
    [RL_OP_GREATER] = {SL_OP_GREATER, true, ">"},
    [RL_OP_GREATER_EQUAL] = {SL_OP_GREATER_EQUAL, true, ">="},
    [RL_OP_IN] = {SL_OP_IN, true, "in"},
    [RL_OP_INDEX] = {SL_OP_INDEX, false, "[]"},
    [RL_OP_FIELD] = {SL_OP_FIELD, false, "."},
    [RL_OP_NEGATE] = {SL_OP_NEGATE, false, "-"},
    [RL_OP_NOT] = {SL_OP_NOT, false, "not"},
};

static const sl_str whole = {"", 0};

/* ---- Constants. ---- */

static sl_value text_value(rl_lowering *l, sl_str text) {
    sl_value value = sl_null();
    l->builder.failed |= !sl_string_new(&l->builder.code->frozen, text, &value);
    return value;
}

sl_operand rl_text_constant(rl_lowering *l, sl_str text) {
    return sl_constant(&l->builder, text_value(l, text));
}

const char *rl_keep_text(rl_lowering *l, sl_str text) {
    return sl_arena_copy(&l->builder.code->frozen.arena, text);
}

static sl_value constant_value(rl_lowering *l, const rl_expr *expr);

static sl_value constant_container(rl_lowering *l, const rl_expr *expr) {
    bool is_list = expr->kind == RL_EXPR_LIST;
    size_t count = is_list ? expr->as.items.count : expr->as.entries.count;
    sl_value made = sl_null(), *values = SL_NEW_ARRAY(&l->builder.scratch, sl_value, 2 * count);
    if (!values)
        return made;
    sl_value *keys = values + count;
    for (size_t i = 0; i < count; i++) {
        values[i] =
            constant_value(l, is_list ? expr->as.items.items[i] : expr->as.entries.items[i].value);
        if (!is_list)
            keys[i] = constant_value(l, expr->as.entries.items[i].key);
    }
    sl_ctx *frozen = &l->builder.code->frozen;
    l->builder.failed =
        l->builder.failed || !(is_list ? sl_list_take(frozen, values, count, &made)
                                       : sl_object_take(frozen, keys, values, count, &made));
    return made;
}

static sl_value constant_value(rl_lowering *l, const rl_expr *expr) {
    switch (expr->kind) {
    case RL_EXPR_NULL:
        return sl_null();
    case RL_EXPR_BOOLEAN:
        return sl_boolean(expr->as.boolean);
    case RL_EXPR_INTEGER:
        return sl_integer(expr->as.integer);
    case RL_EXPR_NUMBER:
        return sl_number(expr->as.number);
    case RL_EXPR_STRING:
        return text_value(l, expr->as.string);
    default:
        return constant_container(l, expr);
    }
}

/* ---- Names. ---- */

static sl_operand read_name(rl_lowering *l, const rl_expr *expr) {
    rl_binding *binding = expr->as.name.binding;
    l->builder.span = expr->span;
    if (!binding) {
        const char *message = sl_arena_printf(
            &l->builder.code->frozen.arena,
            "`%.*s` reads itself. Bindings never change: to accumulate, write `fold total = 0 for "
            "x in xs { return total + x }`, and otherwise choose a new name",
            SL_STR_ARG(expr->as.name.text));
        RL_EMIT(l, FAULT, .x = SL_FAULT_SELF_REFERENCE,
                .a = sl_constant_pointer(&l->builder, message));
        return sl_constant(&l->builder, sl_null());
    }
    rl_force(l, binding);
    sl_place place = binding->storage->place;
    rl_trace_input(l, (sl_place){place.level, binding->storage->node});
    if (place.level == l->unit->level)
        return place.offset;
    sl_operand copy = rl_reserve(l, 1);
    RL_EMIT(l, OUTER, .x = rl_levels_out(l, place), .a = copy, .b = place.offset);
    return copy;
}

/* ---- Lists and objects. ---- */

/* Gives where the operands start in the pool. */
static uint32_t pool_operands(rl_lowering *l, const rl_exprs *exprs) {
    sl_operand *operands = SL_NEW_ARRAY(&l->builder.scratch, sl_operand, exprs->count);
    for (uint32_t i = 0; operands && i < exprs->count; i++) {
        rl_trace_position(l, i);
        operands[i] = rl_operand(l, exprs->items[i]);
    }
    return operands ? sl_pool(&l->builder, operands, exprs->count) : 0;
}

static sl_operand entry_value(rl_lowering *l, const rl_entry *entry) {
    rl_trace_port(l, SL_EDGE_DATA, whole, entry->is_computed ? whole : entry->key->as.string);
    return rl_operand(l, entry->value);
}

/* destination = object + { entry }, where a failure of the `+` is at `span`. */
static void put_entry(rl_lowering *l, sl_operand destination, sl_operand object,
                      const rl_entry *entry, sl_span span) {
    sl_operand top = l->unit->top, parts[2] = {rl_operand(l, entry->key)};
    if (entry->key->kind != RL_EXPR_STRING) {
        sl_operand key = rl_reserve(l, 1);
        l->builder.span = entry->key->span;
        RL_EMIT(l, KEY, .a = key, .b = parts[0]);
        parts[0] = key;
    }
    parts[1] = entry_value(l, entry);
    l->builder.span = span;
    RL_EMIT(l, PUT, .a = destination, .b = object, .c = sl_pool(&l->builder, parts, 2));
    l->unit->top = top;
}

static int compare_texts(const void *a, const void *b) {
    return sl_string_compare(*(const sl_value *)a, *(const sl_value *)b);
}

/* NULL if the literal is to be a dictionary. */
static const sl_shape *shape_of_literal(rl_lowering *l, const rl_expr *expr) {
    uint32_t count = expr->as.entries.count;
    sl_value *keys =
        count <= SL_RECORD_MAX ? SL_NEW_ARRAY(&l->builder.scratch, sl_value, count) : NULL;
    for (uint32_t i = 0; keys && i < count; i++) {
        if (expr->as.entries.items[i].is_computed)
            return NULL;
        keys[i] = constant_value(l, expr->as.entries.items[i].key);
    }
    if (!keys || l->builder.failed)
        return NULL;
    qsort(keys, count, sizeof *keys, compare_texts);
    return sl_shape_of(&l->builder.code->frozen, keys, count);
}

static void object_into(rl_lowering *l, const rl_expr *expr, sl_operand destination) {
    const rl_entry *entries = expr->as.entries.items;
    uint32_t count = expr->as.entries.count;
    const sl_shape *shape = shape_of_literal(l, expr);
    if (!shape) {
        sl_operand growing = rl_reserve(l, 1), empty = sl_constant(&l->builder, sl_empty_object());
        for (uint32_t i = 0; i < count; i++)
            put_entry(l, growing, i == 0 ? empty : growing, &entries[i], expr->span);
        RL_EMIT(l, TAKE, .a = destination, .b = growing);
        return;
    }
    sl_operand *operands = SL_NEW_ARRAY(&l->builder.scratch, sl_operand, count);
    for (uint32_t i = 0; operands && i < count; i++) {
        size_t slot = 0;
        while (!sl_str_equal(sl_string_of(&shape->keys[slot]), entries[i].key->as.string))
            slot++;
        operands[slot] = entry_value(l, &entries[i]);
    }
    l->builder.span = expr->span;
    RL_EMIT(l, RECORD, .a = destination, .b = sl_pool(&l->builder, operands, operands ? count : 0),
            .c = sl_constant_pointer(&l->builder, shape));
}

/* ---- Operators. ---- */

/* `xs + [x]` and `o + { [k]: v }` add to the left side without making the right. */
static bool add_in_place(rl_lowering *l, const rl_step *step, sl_operand destination,
                         sl_operand left) {
    const rl_expr *right = step->operand;
    if (right->kind == RL_EXPR_LIST && right->as.items.count == 1) {
        sl_operand item = rl_operand(l, right->as.items.items[0]);
        l->builder.span = step->span;
        RL_EMIT(l, APPEND, .a = destination, .b = left, .c = item);
        return true;
    }
    bool is_put = right->kind == RL_EXPR_OBJECT && right->as.entries.count == 1 &&
                  right->as.entries.items[0].is_computed;
    if (is_put)
        put_entry(l, destination, left, &right->as.entries.items[0], step->span);
    return is_put;
}

static void apply(rl_lowering *l, const rl_step *step, sl_operand destination, sl_operand left) {
    sl_operand top = l->unit->top;
    if (step->operand && step->op != RL_OP_FIELD)
        rl_trace_position(l, 1);
    if (step->op != RL_OP_ADD || !add_in_place(l, step, destination, left)) {
        bool by_constant = step->op == RL_OP_INDEX && step->operand->kind == RL_EXPR_STRING;
        sl_operand right = step->operand ? rl_operand(l, step->operand) : 0;
        l->builder.span = step->span;
        sl_emit(&l->builder, (sl_instruction){by_constant ? SL_OP_FIELD : operators[step->op].op, 0,
                                              destination, left, right});
    }
    rl_trace_close(l, destination);
    l->unit->top = top;
}

/* Evaluates a chain as far as its first `count` steps, of which there is at least one. */
static void steps_into(rl_lowering *l, const rl_expr *chain, uint32_t count,
                       sl_operand destination) {
    const rl_step *steps = chain->as.chain.steps.items;
    sl_operand top = l->unit->top;
    for (uint32_t i = count; l->observed && i-- > 0; l->unit->top = top) {
        bool is_field = steps[i].op == RL_OP_FIELD;
        rl_trace_open(l, is_field || steps[i].op == RL_OP_INDEX ? SL_NODE_PROJECT : SL_NODE_COMPUTE,
                      sl_str_of(operators[steps[i].op].label), steps[i].span);
        rl_trace_port(l, SL_EDGE_DATA, is_field ? steps[i].operand->as.string : whole, SL_STR("0"));
    }
    sl_operand so_far = count > 1 ? rl_reserve(l, 1) : destination;
    sl_operand left = rl_operand(l, chain->as.chain.first);
    for (uint32_t i = 0; i < count; i++, left = so_far)
        apply(l, &steps[i], i + 1 == count ? destination : so_far, left);
    l->unit->top = top;
}

static sl_operand steps_operand(rl_lowering *l, const rl_expr *chain, uint32_t count) {
    if (count == 0)
        return rl_operand(l, chain->as.chain.first);
    sl_operand value = rl_reserve(l, 1);
    steps_into(l, chain, count, value);
    return value;
}

/* ---- Conditions. ---- */

static void branch_on_logic(rl_lowering *l, const rl_expr *expr, bool when, sl_label target) {
    bool decisive = expr->kind == RL_EXPR_OR;
    rl_open_block *certain = l->certain;
    sl_label past = sl_label_new(&l->builder);
    uint32_t last = expr->as.items.count - 1;
    for (uint32_t i = 0; i < last; i++) {
        rl_branch(l, expr->as.items.items[i], decisive, decisive == when ? target : past);
        l->certain = NULL;
    }
    rl_branch(l, expr->as.items.items[last], when, target);
    sl_label_here(&l->builder, past);
    l->certain = certain;
}

static void jump_if(rl_lowering *l, sl_operand condition, sl_span span, bool when,
                    sl_label target) {
    l->builder.span = span;
    RL_EMIT(l, JUMP_IF, .x = when, .a = target, .b = condition);
}

static void branch_joined(rl_lowering *l, rl_expr *expr, bool when, sl_label target) {
    /* An observer is shown each value, so only unobserved code jumps without making one. */
    bool may_fuse = !l->observed && !rl_is_started(expr);
    if (may_fuse && (expr->kind == RL_EXPR_AND || expr->kind == RL_EXPR_OR)) {
        branch_on_logic(l, expr, when, target);
        return;
    }
    if (!may_fuse || expr->kind != RL_EXPR_CHAIN) {
        jump_if(l, rl_operand(l, expr), expr->span, when, target);
        return;
    }
    const rl_step *steps = expr->as.chain.steps.items;
    uint32_t count = expr->as.chain.steps.count;
    for (; count > 0 && steps[count - 1].op == RL_OP_NOT; count--)
        when = !when;
    if (count == 0) {
        branch_joined(l, expr->as.chain.first, when, target);
    } else if (operators[steps[count - 1].op].is_test) {
        const rl_step *test = &steps[count - 1];
        sl_operand left = steps_operand(l, expr, count - 1), right = rl_operand(l, test->operand);
        l->builder.span = test->span;
        sl_emit(&l->builder,
                (sl_instruction){operators[test->op].op + 1, when, target, left, right});
    } else {
        jump_if(l, steps_operand(l, expr, count), steps[count - 1].span, when, target);
    }
}

void rl_branch(rl_lowering *l, rl_expr *condition, bool when, sl_label target) {
    sl_operand top = l->unit->top;
    rl_join(l, &condition, 1);
    branch_joined(l, condition, when, target);
    l->unit->top = top;
}

static void logic_into(rl_lowering *l, const rl_expr *expr, sl_operand destination) {
    sl_label is_false = sl_label_new(&l->builder), done = sl_label_new(&l->builder);
    branch_on_logic(l, expr, false, is_false);
    RL_EMIT(l, MOVE, .a = destination, .b = sl_constant(&l->builder, sl_boolean(true)));
    RL_EMIT(l, JUMP, .a = done);
    sl_label_here(&l->builder, is_false);
    RL_EMIT(l, MOVE, .a = destination, .b = sl_constant(&l->builder, sl_boolean(false)));
    sl_label_here(&l->builder, done);
}

/* ---- Calls. ---- */

static void tool_call_into(rl_lowering *l, const rl_expr *expr, sl_operand destination) {
    const rl_exprs *arguments = &expr->as.call.arguments;
    rl_join(l, arguments->items, arguments->count);
    uint32_t operands = pool_operands(l, arguments), count = arguments->count;
    if (count == 0 && sl_tool_signature(expr->as.call.tool)->absent_is_empty_object) {
        sl_operand empty = sl_constant(&l->builder, sl_empty_object());
        operands = sl_pool(&l->builder, &empty, count = 1);
    }
    sl_call_site site = {.target = expr->as.call.tool,
                         .span = expr->span,
                         .loop = l->scope.loop ? l->scope.loop->site : NULL,
                         .memo = expr->traits & RL_RETRIED_BY_NAME ? l->run_memo : l->scope.memo};
    site.may_repeat = site.memo.offset != RL_NO_REGISTER;
    l->builder.span = expr->span;
    RL_EMIT(l, CALL,
            .a = sl_constant_pointer(&l->builder, sl_keep(&l->builder, &site, sizeof site)),
            .b = operands, .c = count);
    RL_EMIT(l, RECEIVE, .a = destination);
}

/* A list, a `fail` or an intrinsic's call: one instruction over a run of operands. */
static void variadic_into(rl_lowering *l, const rl_expr *expr, sl_operand destination) {
    const rl_exprs *parts = expr->kind == RL_EXPR_CALL ? &expr->as.call.arguments : &expr->as.items;
    uint32_t operands = pool_operands(l, parts);
    l->builder.span = expr->span;
    if (expr->kind == RL_EXPR_LIST)
        RL_EMIT(l, LIST, .a = destination, .b = operands, .c = parts->count);
    else if (expr->kind == RL_EXPR_FAIL)
        RL_EMIT(l, FAIL, .x = (uint16_t)parts->count, .b = operands);
    else
        RL_EMIT(l, NATIVE, .x = (uint16_t)parts->count, .a = destination, .b = operands,
                .c = sl_constant_pointer(&l->builder, expr->as.call.intrinsic));
}

static void call_into(rl_lowering *l, const rl_expr *expr, sl_operand destination) {
    (expr->as.call.tool ? tool_call_into : variadic_into)(l, expr, destination);
}

static void chain_into(rl_lowering *l, const rl_expr *expr, sl_operand destination) {
    steps_into(l, expr, expr->as.chain.steps.count, destination);
}

/* ---- Any expression. ---- */

static const struct {
    void (*into)(rl_lowering *l, const rl_expr *expr, sl_operand destination);
    sl_node_kind node;
    const char *label; /* NULL if the form traces itself */
} forms[] = {
    [RL_EXPR_LIST] = {variadic_into, SL_NODE_COMPOSITE, "list"},
    [RL_EXPR_OBJECT] = {object_into, SL_NODE_COMPOSITE, "object"},
    [RL_EXPR_CHAIN] = {chain_into},
    [RL_EXPR_AND] = {logic_into, SL_NODE_BRANCH, "and"},
    [RL_EXPR_OR] = {logic_into, SL_NODE_BRANCH, "or"},
    [RL_EXPR_CALL] = {call_into, SL_NODE_CALL, "call"},
    [RL_EXPR_FAIL] = {variadic_into, SL_NODE_COMPUTE, "fail"},
    [RL_EXPR_IF] = {rl_if_into, SL_NODE_BRANCH, "if"},
    [RL_EXPR_BLOCK] = {rl_block_into},
    [RL_EXPR_FOR] = {rl_loop_into},
    [RL_EXPR_FOLD] = {rl_loop_into},
    [RL_EXPR_AFTER] = {rl_after_into},
    [RL_EXPR_BOUNDARY] = {rl_boundary_into},
};

static bool is_at_hand(const rl_expr *expr) {
    return (expr->traits & RL_CONSTANT) || expr->kind == RL_EXPR_NAME || rl_is_started(expr);
}

sl_operand rl_operand(rl_lowering *l, rl_expr *expr) {
    if (expr->traits & RL_CONSTANT)
        return sl_constant(&l->builder, constant_value(l, expr));
    if (is_at_hand(expr))
        return expr->kind == RL_EXPR_NAME ? read_name(l, expr) : rl_started_operand(l, expr);
    sl_operand value = rl_reserve(l, 1);
    rl_into(l, expr, value);
    return value;
}

void rl_into(rl_lowering *l, rl_expr *expr, sl_operand destination) {
    sl_operand top = l->unit->top;
    l->depth++;
    if (is_at_hand(expr)) {
        sl_operand value = rl_operand(l, expr);
        if (value != destination)
            RL_EMIT(l, MOVE, .a = destination, .b = value);
    } else {
        const char *label = l->observed ? forms[expr->kind].label : NULL;
        if (label)
            rl_trace_open(l, forms[expr->kind].node,
                          expr->kind == RL_EXPR_CALL ? expr->as.call.path : sl_str_of(label),
                          expr->span);
        forms[expr->kind].into(l, expr, destination);
        if (label)
            rl_trace_close(l, destination);
    }
    l->depth--;
    l->unit->top = top;
}

void rl_evaluate(rl_lowering *l, rl_expr *expr, sl_operand destination) {
    sl_operand top = l->unit->top;
    rl_join(l, &expr, 1);
    rl_into(l, expr, destination);
    l->unit->top = top;
}
