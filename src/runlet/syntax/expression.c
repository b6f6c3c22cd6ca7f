/* expression.c: operators, calls and the conditional. Chains of any length are read by loops. */
#include "runlet/syntax/parser.h"

typedef enum level {
    LEVEL_NONE,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_EQUALITY,
    LEVEL_ORDER,
    LEVEL_SUM,
    LEVEL_PRODUCT
} level;

static const struct {
    level level;
    rl_operator op;
} binary_operators[RL_TOKEN_COUNT] = {
    [RL_TOKEN_OR] = {LEVEL_OR},
    [RL_TOKEN_AND] = {LEVEL_AND},
    [RL_TOKEN_EQUAL] = {LEVEL_EQUALITY, RL_OP_EQUAL},
    [RL_TOKEN_NOT_EQUAL] = {LEVEL_EQUALITY, RL_OP_NOT_EQUAL},
    [RL_TOKEN_LESS] = {LEVEL_ORDER, RL_OP_LESS},
    [RL_TOKEN_LESS_EQUAL] = {LEVEL_ORDER, RL_OP_LESS_EQUAL},
    [RL_TOKEN_GREATER] = {LEVEL_ORDER, RL_OP_GREATER},
    [RL_TOKEN_GREATER_EQUAL] = {LEVEL_ORDER, RL_OP_GREATER_EQUAL},
    [RL_TOKEN_IN] = {LEVEL_ORDER, RL_OP_IN},
    [RL_TOKEN_PLUS] = {LEVEL_SUM, RL_OP_ADD},
    [RL_TOKEN_MINUS] = {LEVEL_SUM, RL_OP_SUBTRACT},
    [RL_TOKEN_STAR] = {LEVEL_PRODUCT, RL_OP_MULTIPLY},
    [RL_TOKEN_SLASH] = {LEVEL_PRODUCT, RL_OP_DIVIDE},
    [RL_TOKEN_PERCENT] = {LEVEL_PRODUCT, RL_OP_REMAINDER},
};

static const uint64_t prefixes = RL_TOKEN_BIT(MINUS) | RL_TOKEN_BIT(NOT);
static const uint64_t atom_starts =
    RL_TOKEN_BIT(NAME) | RL_TOKEN_BIT(INTEGER) | RL_TOKEN_BIT(NUMBER) | RL_TOKEN_BIT(STRING) |
    RL_TOKEN_BIT(ESCAPED_STRING) | RL_TOKEN_BIT(NULL) | RL_TOKEN_BIT(TRUE) | RL_TOKEN_BIT(FALSE) |
    RL_TOKEN_BIT(OPEN_PAREN) | RL_TOKEN_BIT(OPEN_SQUARE) | RL_TOKEN_BIT(OPEN_BRACE) |
    RL_TOKEN_BIT(FAIL);

bool rl_starts_expression(rl_token token) {
    return rl_token_is_in(token, prefixes | atom_starts) || rl_starts_control(token);
}

bool rl_is_binary_operator(rl_token token) {
    return binary_operators[token.kind].level != LEVEL_NONE;
}

/* Every way from an expression down to another passes here, which bounds the C stack. */
static rl_expr *nested(rl_parser *p, rl_expr *(*parse)(rl_parser *)) {
    if (p->depth == RL_MAX_NESTING) {
        rl_refuse(p, &RL1015, p->token.span,
                  "expressions are nested more than %d deep; bind an inner part to a name",
                  RL_MAX_NESTING);
        return NULL;
    }
    p->depth++;
    rl_expr *expr = parse(p);
    p->depth--;
    return expr;
}

static rl_expr *parse_enclosed(rl_parser *p) {
    rl_token outer = rl_open(p);
    rl_expr *inner = rl_parse_expression(p);
    return inner && rl_close(p, outer, false) ? inner : NULL;
}

/* In either kind of bracket. */
static rl_expr *parse_list(rl_parser *p) {
    rl_expr *list = rl_new_expr(p, RL_EXPR_LIST, p->token.span);
    if (!list)
        return NULL;
    rl_token outer = rl_open(p);
    while (!rl_at_closer(p)) {
        rl_expr *item = rl_parse_expression(p);
        if (!item || !SL_PUSH(p->arena, &list->as.items, item))
            return NULL;
        if (!rl_accept(p, RL_TOKEN_COMMA))
            break;
    }
    list->span.end = p->token.span.end;
    return rl_close(p, outer, true) ? list : NULL;
}

static rl_expr *parse_fail(rl_parser *p) {
    uint32_t start = p->token.span.start;
    rl_advance(p);
    if (!rl_at(p, RL_TOKEN_OPEN_PAREN)) {
        rl_refuse_token(p, &RL1008, "`(`, as in `fail(\"CODE\", \"message\")`");
        return NULL;
    }
    rl_expr *expr = nested(p, parse_list);
    if (expr) {
        expr->kind = RL_EXPR_FAIL;
        expr->span.start = start;
    }
    return expr;
}

static rl_expr *parse_word(rl_parser *p, rl_expr_kind kind) {
    rl_expr *expr = rl_new_expr(p, kind, p->token.span);
    if (!expr)
        return NULL;
    if (kind == RL_EXPR_NAME)
        expr->as.name.text = rl_text(p, expr->span);
    else
        expr->as.boolean = rl_at(p, RL_TOKEN_TRUE);
    rl_advance(p);
    return expr;
}

static rl_expr *parse_atom(rl_parser *p) {
    switch (p->token.kind) {
    case RL_TOKEN_NAME:
        return parse_word(p, RL_EXPR_NAME);
    case RL_TOKEN_NULL:
        return parse_word(p, RL_EXPR_NULL);
    case RL_TOKEN_TRUE:
    case RL_TOKEN_FALSE:
        return parse_word(p, RL_EXPR_BOOLEAN);
    case RL_TOKEN_INTEGER:
    case RL_TOKEN_NUMBER:
        return rl_parse_number(p);
    case RL_TOKEN_STRING:
    case RL_TOKEN_ESCAPED_STRING:
        return rl_parse_string(p);
    case RL_TOKEN_OPEN_PAREN:
        return nested(p, parse_enclosed);
    case RL_TOKEN_OPEN_SQUARE:
        return nested(p, parse_list);
    case RL_TOKEN_OPEN_BRACE:
        return nested(p, rl_parse_object);
    case RL_TOKEN_FAIL:
        return parse_fail(p);
    default:
        if (rl_starts_control(p->token))
            return nested(p, rl_parse_control);
        rl_refuse_token(p, &RL1008,
                        p->previous.kind == RL_TOKEN_RETURN &&
                                rl_token_is_in(p->token, RL_STATEMENT_ENDS)
                            ? "a value on the line of `return` (`return null` gives none)"
                            : "an expression");
        return NULL;
    }
}

/* Applies an operator that ends with the last token taken. */
static rl_expr *add_step(rl_parser *p, rl_expr *expr, uint32_t start, rl_operator op,
                         rl_expr *operand) {
    rl_step step = {op, rl_span_from(p, start), operand};
    rl_expr *chain = expr;
    if (expr->kind != RL_EXPR_CHAIN) {
        chain = rl_new_expr(p, RL_EXPR_CHAIN, step.span);
        if (!chain)
            return NULL;
        chain->as.chain.first = expr;
    }
    chain->span = step.span;
    return SL_PUSH(p->arena, &chain->as.chain.steps, step) ? chain : NULL;
}

/* A name with fields after it, without whatever blanks and comments lie between them. */
static sl_str join_path(rl_parser *p, const rl_expr *path) {
    if (path->kind == RL_EXPR_NAME)
        return path->as.name.text;
    char *bytes = sl_arena_take(p->arena, path->span.end - path->span.start);
    if (!bytes)
        return (sl_str){0};
    sl_str part = path->as.chain.first->as.name.text;
    char *end = mempcpy(bytes, part.bytes, part.length);
    for (uint32_t i = 0; i < path->as.chain.steps.count; i++) {
        part = path->as.chain.steps.items[i].operand->as.string;
        *end++ = '.';
        end = mempcpy(end, part.bytes, part.length);
    }
    return (sl_str){bytes, (size_t)(end - bytes)};
}

static rl_expr *parse_call(rl_parser *p, const rl_expr *path) {
    rl_expr *call = rl_new_expr(p, RL_EXPR_CALL, path->span);
    if (!call || !SL_PUSH(p->arena, &p->calls, call))
        return NULL;
    call->as.call.path = join_path(p, path);
    call->as.call.path_span = path->span;
    rl_expr *arguments = nested(p, parse_list);
    if (!arguments || !call->as.call.path.bytes)
        return NULL;
    call->as.call.arguments = arguments->as.items;
    call->span.end = p->consumed_end;
    p->last_call = call;
    return call;
}

static rl_expr *parse_field(rl_parser *p) {
    rl_advance(p);
    if (rl_at(p, RL_TOKEN_NAME))
        return rl_parse_word_as_string(p);
    rl_refuse_token(p, &RL1008,
                    "a field name after `.` (an index is `xs[0]`, any other key `o[\"a-b\"]`, and "
                    "a number has digits after its point)");
    return NULL;
}

static rl_expr *parse_postfix(rl_parser *p) {
    uint32_t start = p->token.span.start;
    bool is_path = rl_at(p, RL_TOKEN_NAME);
    rl_expr *expr = parse_atom(p);
    while (expr) {
        rl_operator op;
        rl_expr *operand;
        if (rl_at(p, RL_TOKEN_DOT)) {
            op = RL_OP_FIELD;
            operand = parse_field(p);
        } else if (rl_at(p, RL_TOKEN_OPEN_SQUARE)) {
            op = RL_OP_INDEX;
            operand = nested(p, parse_enclosed);
        } else if (!rl_at(p, RL_TOKEN_OPEN_PAREN)) {
            break;
        } else if (is_path) {
            expr = parse_call(p, expr);
            is_path = false;
            continue;
        } else {
            op = RL_OP_CALL;
            operand = nested(p, parse_list);
        }
        is_path = is_path && op == RL_OP_FIELD;
        expr = operand ? add_step(p, expr, start, op, operand) : NULL;
    }
    return expr;
}

/* Notes a `--` after a blank that ends with the token in hand, unless a number is being negated. */
static void note_dashes(rl_parser *p) {
    sl_span dashes = {p->previous.span.start, p->token.span.end};
    if (!sl_str_equal(rl_text(p, dashes), SL_STR("--")) || dashes.start == 0)
        return;
    char before = p->source->text.bytes[dashes.start - 1];
    rl_token next = rl_peek(p);
    bool negates = next.span.start == dashes.end && next.kind != RL_TOKEN_NAME;
    if (!negates && (before == ' ' || before == '\t' || before == '\n'))
        p->dashes = dashes;
}

static rl_expr *parse_prefixed(rl_parser *p) {
    SL_VEC(rl_token) pending = {0};
    while (rl_token_is_in(p->token, prefixes)) {
        if (!SL_PUSH(p->arena, &pending, p->token))
            return NULL;
        note_dashes(p);
        rl_advance(p);
    }
    rl_expr *expr = parse_postfix(p);
    while (expr && pending.count > 0) {
        rl_token prefix = pending.items[--pending.count];
        expr = add_step(p, expr, prefix.span.start,
                        prefix.kind == RL_TOKEN_NOT ? RL_OP_NOT : RL_OP_NEGATE, NULL);
    }
    return expr;
}

static bool is_comparison(level of) {
    return of == LEVEL_EQUALITY || of == LEVEL_ORDER;
}

/* The second operator is in hand. `first` is the comparison before it, which ends in `middle`. */
static void report_chained_comparison(rl_parser *p, uint32_t first, uint32_t middle,
                                      bool compares_result) {
    sl_str shared = rl_excerpt(p, rl_span_from(p, middle)), second = rl_text(p, p->token.span);
    sl_diag *diag = rl_note(&p->ambiguities, &RL2306, p->token.span,
                            "comparisons do not chain: write `... %.*s and %.*s %.*s ...`, or "
                            "put the first in parentheses to compare its result",
                            SL_STR_ARG(shared), SL_STR_ARG(shared), SL_STR_ARG(second));
    if (!diag)
        return;
    sl_span span = rl_span_from(p, compares_result ? first : middle);
    sl_str text = rl_text(p, span);
    const char *fixed = compares_result ? sl_arena_printf(p->arena, "(%.*s)", SL_STR_ARG(text))
                                        : sl_arena_printf(p->arena, "%.*s and %.*s",
                                                          SL_STR_ARG(text), SL_STR_ARG(text));
    if (fixed)
        sl_diag_fix(&p->ambiguities, diag, span, sl_str_of(fixed),
                    compares_result ? "add parentheses" : "repeat the middle operand, with `and`");
}

/* Adds an operand to an `and` or `or`, which is `left` itself if that `is_open`. */
static rl_expr *add_logical(rl_parser *p, rl_expr *left, bool is_open, rl_expr_kind kind,
                            uint32_t start, rl_expr *right) {
    rl_expr *whole = is_open ? left : rl_new_expr(p, kind, left->span);
    if (!whole || (!is_open && !SL_PUSH(p->arena, &whole->as.items, left)))
        return NULL;
    whole->span = rl_span_from(p, start);
    return SL_PUSH(p->arena, &whole->as.items, right) ? whole : NULL;
}

/* Takes in every binary operator that is tighter than `floor`. */
static rl_expr *parse_binary(rl_parser *p, level floor) {
    uint32_t start = p->token.span.start, right_start = start;
    rl_expr *left = parse_prefixed(p);
    level last = LEVEL_NONE;
    while (left && binary_operators[p->token.kind].level > floor) {
        level next = binary_operators[p->token.kind].level;
        rl_operator op = binary_operators[p->token.kind].op;
        if (is_comparison(last) && is_comparison(next))
            report_chained_comparison(p, start, right_start, next != last);
        rl_advance(p);
        right_start = p->token.span.start;
        rl_expr *right = parse_binary(p, next);
        if (!right)
            return NULL;
        if (next > LEVEL_AND)
            left = add_step(p, left, start, op, right);
        else
            left = add_logical(p, left, last == next, next == LEVEL_OR ? RL_EXPR_OR : RL_EXPR_AND,
                               start, right);
        last = next;
    }
    if (last != LEVEL_OR && last != LEVEL_AND)
        p->last_operand = rl_span_from(p, start);
    return left;
}

rl_expr *rl_parse_sum(rl_parser *p) {
    return parse_binary(p, LEVEL_ORDER);
}

rl_expr *rl_parse_condition(rl_parser *p) {
    uint32_t start = p->token.span.start;
    rl_expr *expr = parse_binary(p, LEVEL_NONE);
    p->last_condition = rl_span_from(p, start);
    return expr;
}

rl_expr *rl_parse_expression(rl_parser *p) {
    uint32_t start = p->token.span.start;
    rl_expr *value = rl_parse_condition(p);
    if (!value || !rl_at(p, RL_TOKEN_IF))
        return value;
    rl_expr *choice = rl_new_expr(p, RL_EXPR_IF, value->span);
    if (!choice)
        return NULL;
    while (value && rl_accept(p, RL_TOKEN_IF)) {
        rl_arm arm = {rl_parse_condition(p), value};
        if (!arm.condition || !SL_PUSH(p->arena, &choice->as.branch.arms, arm))
            return NULL;
        bool has_else = rl_accept(p, RL_TOKEN_ELSE);
        value = has_else ? rl_parse_condition(p) : NULL;
        if (has_else && !value)
            return NULL;
    }
    choice->as.branch.otherwise = value;
    choice->span = rl_span_from(p, start);
    return choice;
}
