/* operators.c: the schemas that operators take and give. */
#include "runlet/check/checker.h"

enum {
    MAX_MERGED_PROPERTIES = 256 /* a larger merge is a Map */
};

static const struct {
    const char *sign, *takes;
} operators[] = {
    [RL_OP_ADD] = {"+", "two numbers, two Lists, two Objects, or a String and anything but null"},
    [RL_OP_SUBTRACT] = {"-", "two numbers"},
    [RL_OP_MULTIPLY] = {"*", "two numbers"},
    [RL_OP_DIVIDE] = {"/", "two numbers"},
    [RL_OP_REMAINDER] = {"%", "two Integers"},
    [RL_OP_LESS] = {"<", "two numbers or two Strings"},
    [RL_OP_LESS_EQUAL] = {"<=", "two numbers or two Strings"},
    [RL_OP_GREATER] = {">", "two numbers or two Strings"},
    [RL_OP_GREATER_EQUAL] = {">=", "two numbers or two Strings"},
    [RL_OP_NEGATE] = {"-", "a number"},
    [RL_OP_NOT] = {"not", "a Boolean"},
};

static bool both_are(const sl_schema *a, const sl_schema *b, unsigned kinds) {
    return rl_is_of(a, kinds) && rl_is_of(b, kinds);
}

static bool either_is(const sl_schema *a, const sl_schema *b, unsigned kinds) {
    return rl_is_of(a, kinds) || rl_is_of(b, kinds);
}

/* ---- Binary operators. The schema is NULL where the operands are wrong. ---- */

/* The left value survives if the right one may be absent. */
static void let_right_win(void *data, sl_property *left, const sl_property *right) {
    left->schema =
        right->is_required ? right->schema : sl_schema_either(data, left->schema, right->schema);
    left->is_required |= right->is_required;
}

static const sl_schema *merged(rl_checker *c, const sl_schema *left, const sl_schema *right) {
    size_t count = (size_t)left->count + right->count;
    if (both_are(left, right, RL_KIND(OBJECT)) && count <= MAX_MERGED_PROPERTIES &&
        rl_spend(c, RL_WORK_PER_PROPERTY * count))
        return sl_schema_merge(c->arena, left, right, let_right_win, c->arena);
    return sl_schema_map(c->arena, sl_schema_either(c->arena, left->item, right->item));
}

static const sl_schema *arithmetic(const sl_schema *left, const sl_schema *right) {
    if (both_are(left, right, RL_KIND(INTEGER)))
        return &sl_schema_integer;
    return both_are(left, right, RL_NUMERIC) ? &sl_schema_number : NULL;
}

static const sl_schema *sum(rl_checker *c, const sl_schema *left, const sl_schema *right) {
    if (either_is(left, right, RL_KIND(STRING)))
        return either_is(left, right, RL_KIND(NULL) | RL_KIND(BYTES)) ? NULL : &sl_schema_string;
    if (both_are(left, right, RL_KIND(LIST)))
        return &sl_schema_any_list;
    return both_are(left, right, RL_KEYED) ? merged(c, left, right) : arithmetic(left, right);
}

static const sl_schema *binary(rl_checker *c, rl_operator op, const sl_schema *left,
                               const sl_schema *right) {
    bool is_loose = sl_schema_is_loose(left) || sl_schema_is_loose(right);
    if (op == RL_OP_EQUAL || op == RL_OP_NOT_EQUAL || op == RL_OP_IN)
        return &sl_schema_boolean;
    if (op >= RL_OP_LESS && op <= RL_OP_GREATER_EQUAL) {
        bool is_ordered =
            both_are(left, right, RL_NUMERIC) || both_are(left, right, RL_KIND(STRING));
        return is_loose || is_ordered ? &sl_schema_boolean : NULL;
    }
    if (is_loose)
        return &sl_schema_any;
    if (op == RL_OP_ADD)
        return sum(c, left, right);
    if (op == RL_OP_DIVIDE)
        return both_are(left, right, RL_NUMERIC) ? &sl_schema_number : NULL;
    if (op == RL_OP_REMAINDER)
        return both_are(left, right, RL_KIND(INTEGER)) ? &sl_schema_integer : NULL;
    return arithmetic(left, right);
}

static void report_operands(rl_checker *c, const rl_step *step, const sl_schema *left,
                            const sl_schema *right) {
    sl_diag *diag = RL_REPORT(c, RL2304, step->span, "`%s` takes %s, but was given %s and %s",
                              operators[step->op].sign, operators[step->op].takes,
                              rl_shown_schema(c, left), rl_shown_schema(c, right));
    if (!diag)
        return;
    if (step->op == RL_OP_ADD && left->kind == SL_SCHEMA_LIST) {
        rl_advise(c, diag, "; to append an element, write `xs + [x]`");
        rl_offer_fix(c, diag, step->operand->span, "append it as one element", "[%.*s]",
                     SL_STR_ARG(rl_source_text(c, step->operand->span)));
    } else if (either_is(left, right, RL_KIND(STRING)) && either_is(left, right, RL_NUMERIC)) {
        rl_advise(c, diag, "; `number.parse(s)` reads a number from text");
    } else if (step->op == RL_OP_REMAINDER && both_are(left, right, RL_NUMERIC)) {
        rl_advise(c, diag, "; `number.floor(x)` makes an Integer");
    } else if (either_is(left, right, RL_KIND(BOOLEAN)) && either_is(left, right, RL_NUMERIC)) {
        rl_advise(c, diag, "; to count a Boolean, write `(1 if b else 0)`");
    }
}

/* ---- Indexing. ---- */

static const sl_schema *indexed(const sl_schema *container, const sl_schema *index) {
    const unsigned by_position = RL_KIND(LIST) | RL_KIND(STRING) | RL_KIND(BYTES);
    if (!rl_may_be(container, by_position | RL_KEYED))
        return NULL;
    if (sl_schema_is_loose(container) || sl_schema_is_loose(index))
        return &sl_schema_any;
    if (index->kind != (rl_is_of(container, by_position) ? SL_SCHEMA_INTEGER : SL_SCHEMA_STRING))
        return NULL;
    if (container->item)
        return rl_contents(container);
    return container->kind == SL_SCHEMA_STRING ? &sl_schema_string : &sl_schema_integer;
}

static void report_index(rl_checker *c, const rl_step *step, const sl_schema *container,
                         const sl_schema *index) {
    sl_diag *diag = RL_REPORT(c, RL2308, step->span, "%s cannot be indexed by %s",
                              rl_shown_schema(c, container), rl_shown_schema(c, index));
    if (!diag)
        return;
    if (rl_is_of(container, RL_KEYED)) {
        rl_advise(c, diag, "; an Object's keys are Strings, and `\"\" + k` makes one");
    } else if (container->kind == SL_SCHEMA_STRING && index->kind == SL_SCHEMA_STRING) {
        rl_advise(c, diag, "; if the text holds JSON, read it with `json.parse(…)` first");
    } else if (!rl_is_of(container, RL_KIND(LIST) | RL_KIND(STRING) | RL_KIND(BYTES))) {
        rl_advise(c, diag, "; only a List, a String or an Object can be indexed");
    } else if (index->kind == SL_SCHEMA_NUMBER) {
        rl_advise(c, diag, "; a position is an Integer, which `/` never gives: use `number.floor`");
        rl_offer_fix(c, diag, step->operand->span, "round it down", "number.floor(%.*s)",
                     SL_STR_ARG(rl_source_text(c, step->operand->span)));
    } else {
        rl_advise(c, diag, "; a position is an Integer");
    }
}

/* ---- Chains. ---- */

/* `next` is the step after this one, or NULL. */
static const sl_schema *check_prefix(rl_checker *c, const sl_schema *operand, const rl_step *step,
                                     const rl_step *next) {
    bool is_not = step->op == RL_OP_NOT;
    if (is_not && (operand->kind == SL_SCHEMA_BOOLEAN || sl_schema_is_loose(operand)))
        return &sl_schema_boolean;
    if (sl_schema_is_loose(operand))
        return &sl_schema_any;
    if (!is_not && rl_is_of(operand, RL_NUMERIC))
        return arithmetic(operand, operand);
    sl_diag *diag =
        RL_REPORT(c, RL2304, step->span, "`%s` takes %s, but was given %s",
                  operators[step->op].sign, operators[step->op].takes, rl_shown_schema(c, operand));
    if (diag && is_not && next && next->op >= RL_OP_EQUAL && next->op <= RL_OP_IN &&
        next->span.start == step->span.start) {
        sl_span tested = {step->span.start + (uint32_t)strlen("not"), next->span.end};
        while (c->source->text.bytes[tested.start] == ' ')
            tested.start++;
        rl_advise(c, diag, "; it binds tighter than a comparison, so write `not (%s)`",
                  rl_shown_source(c, tested));
        rl_offer_fix(c, diag, tested, "negate the whole comparison", "(%.*s)",
                     SL_STR_ARG(rl_source_text(c, tested)));
    } else if (is_not) {
        rl_advise(c, diag, "; compare it explicitly, as in `x == null` or `xs == []`");
    }
    return &sl_schema_any;
}

static const sl_schema *check_binary(rl_checker *c, const sl_schema *left, const rl_step *step,
                                     const rl_expr *left_expr) {
    const sl_schema *right = rl_check_expression(c, step->operand);
    if (step->op == RL_OP_IN && left_expr)
        rl_check_key_test(c, left_expr, right, step->span);
    bool is_index = step->op == RL_OP_INDEX;
    const sl_schema *result = is_index ? indexed(left, right) : binary(c, step->op, left, right);
    if (result)
        return result;
    (is_index ? report_index : report_operands)(c, step, left, right);
    return &sl_schema_any;
}

/* `previous` is the step before the call, or NULL. */
static void report_bad_callee(rl_checker *c, const rl_step *step, const rl_step *previous) {
    rl_check_expression(c, step->operand);
    bool is_method = previous && previous->op == RL_OP_FIELD;
    sl_diag *diag = RL_REPORT(c, RL2104, step->span, "%s",
                              is_method ? "values have no methods" : "a value cannot be called");
    if (diag &&
        !(is_method && rl_advise_idiom(c, diag, rl_idiom_for(previous->operand->as.string))))
        rl_advise(c, diag, "; only a tool or an intrinsic can be called, as in `text.trim(s)`");
}

const sl_schema *rl_check_chain(rl_checker *c, rl_expr *chain) {
    const sl_schema *schema = rl_check_expression(c, chain->as.chain.first);
    const rl_step *first = chain->as.chain.steps.items, *end = first + chain->as.chain.steps.count;
    for (const rl_step *step = first; step < end; step++) {
        const rl_step *next = step + 1 < end ? step + 1 : NULL;
        rl_spend(c, 1);
        if (step->op == RL_OP_CALL) {
            report_bad_callee(c, step, step > first ? step - 1 : NULL);
            schema = &sl_schema_any;
        } else if (step->op == RL_OP_FIELD) {
            bool is_method = next && next->op == RL_OP_CALL;
            schema = is_method ? &sl_schema_any : rl_check_field(c, schema, step);
        } else if (step->operand) {
            schema = check_binary(c, schema, step, step == first ? chain->as.chain.first : NULL);
        } else {
            schema = check_prefix(c, schema, step, next);
        }
    }
    return schema;
}

const sl_schema *rl_check_logic(rl_checker *c, rl_expr *logic) {
    const rl_exprs *items = &logic->as.items;
    const sl_schema *left = rl_check_expression(c, items->items[0]);
    rl_require_condition(c, items->items[0], left);
    for (uint32_t i = 1; i < items->count; i++) {
        const sl_schema *right = rl_check_expression(c, items->items[i]);
        if (sl_schema_is_loose(left) || sl_schema_is_loose(right) ||
            both_are(left, right, RL_KIND(BOOLEAN))) {
            left = &sl_schema_boolean;
            continue;
        }
        bool is_or = logic->kind == RL_EXPR_OR;
        (void)RL_REPORT(c, RL2304, logic->span,
                        "`%s` takes two Booleans, but was given %s and %s%s", is_or ? "or" : "and",
                        rl_shown_schema(c, left), rl_shown_schema(c, right),
                        is_or ? "; for a default, write `x if x != null else fallback`" : "");
        left = &sl_schema_any;
    }
    return left;
}
