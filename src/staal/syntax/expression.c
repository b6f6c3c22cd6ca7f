/* expression.c: operators, calls, and the atoms that are not numbers or texts. */
#include "staal/syntax/parser.h"

typedef enum precedence {
    NO_OPERATOR,
    DISJUNCTION,
    CONJUNCTION,
    NEGATION,
    COMPARISON,
    SUM,
    TERM,
    UNARY
} precedence;

static const struct {
    precedence level;
    st_operator op;
} infixes[ST_TOKEN_KINDS] = {
    [ST_TOKEN_OR] = {DISJUNCTION, ST_OP_OR},
    [ST_TOKEN_AND] = {CONJUNCTION, ST_OP_AND},
    [ST_TOKEN_EQUAL] = {COMPARISON, ST_OP_EQUAL},
    [ST_TOKEN_NOT_EQUAL] = {COMPARISON, ST_OP_NOT_EQUAL},
    [ST_TOKEN_LESS] = {COMPARISON, ST_OP_LESS},
    [ST_TOKEN_LESS_EQUAL] = {COMPARISON, ST_OP_LESS_EQUAL},
    [ST_TOKEN_GREATER] = {COMPARISON, ST_OP_GREATER},
    [ST_TOKEN_GREATER_EQUAL] = {COMPARISON, ST_OP_GREATER_EQUAL},
    [ST_TOKEN_PLUS] = {SUM, ST_OP_ADD},
    [ST_TOKEN_MINUS] = {SUM, ST_OP_SUBTRACT},
    [ST_TOKEN_STAR] = {TERM, ST_OP_MULTIPLY},
    [ST_TOKEN_SLASH] = {TERM, ST_OP_DIVIDE},
};

static st_syn_expr *parse_atom(st_parser *p);
static st_syn_expr *parse_postfix(st_parser *p);

static st_syn_expr *parse_part(st_parser *p, st_syn_expr *whole) {
    return st_part_of(whole, st_parse_expression(p));
}

static void parse_item(st_parser *p, st_syn_expr *whole) {
    st_syn_expr *item = parse_part(p, whole);
    ST_ADD(p, &whole->as.items, item);
}

static st_syn_expr *parse_enclosed(st_parser *p, st_syn_expr *whole, st_token_kind opener) {
    st_brackets brackets = st_open_brackets(p, opener, ST_COMMAS_NONE, 0);
    st_syn_expr *part = parse_part(p, whole);
    if (opener == ST_TOKEN_OPEN_SQUARE && (st_at(p, ST_TOKEN_COLON) || st_at(p, ST_TOKEN_DOTS)))
        st_unexpected(p, "write `slice(xs, from, to)` for a part of a list or a text");
    st_close_brackets(p, &brackets);
    return part;
}

static st_syn_labelleds parse_arguments(st_parser *p, st_syn_expr *call) {
    st_syn_labelleds arguments = {0};
    for (st_brackets b = st_open_brackets(p, ST_TOKEN_OPEN_PAREN, ST_COMMAS_BETWEEN, 0);
         st_more_items(p, &b);) {
        st_syn_labelled argument = {0};
        if (st_at(p, ST_TOKEN_NAME) && st_peek(p) == ST_TOKEN_COLON) {
            argument.label = st_parse_name(p, "the argument's name");
            st_advance(p);
        }
        argument.value = parse_part(p, call);
        if (st_at(p, ST_TOKEN_ASSIGN))
            st_unexpected(p, "a named argument is written `name: value`");
        ST_ADD(p, &arguments, argument);
    }
    return arguments;
}

/* Suffixes. Each takes the expression so far, and where that starts. */

static st_syn_expr *parse_call(st_parser *p, sl_span start, st_syn_expr *callee) {
    st_syn_expr call = {ST_SYN_CALL, .span = start};
    call.as.call.callee = st_part_of(&call, callee);
    call.as.call.arguments = parse_arguments(p, &call);
    return st_finish_expr(p, &call);
}

static st_syn_expr *parse_index(st_parser *p, sl_span start, st_syn_expr *base) {
    st_syn_expr index = {ST_SYN_INDEX, .span = start};
    index.as.index.base = st_part_of(&index, base);
    index.as.index.index = parse_enclosed(p, &index, ST_TOKEN_OPEN_SQUARE);
    return st_finish_expr(p, &index);
}

static st_syn_expr *parse_member(st_parser *p, sl_span start, st_syn_expr *base) {
    st_advance(p);
    bool is_label = p->token.kind >= ST_TOKEN_NAME;
    st_name steps[2];
    int count = st_parse_steps(p, steps);
    for (int i = 0; i < count; i++) {
        st_syn_expr member = {ST_SYN_FIELD, .span = start, .as.member.name = steps[i]};
        member.as.member.base = st_part_of(&member, base);
        if (is_label && st_at(p, ST_TOKEN_OPEN_PAREN)) {
            member.kind = ST_SYN_METHOD;
            member.as.member.arguments = parse_arguments(p, &member);
        }
        base = st_finish_expr(p, &member);
        if (base && i + 1 < count)
            base->span.end = steps[i].span.end;
    }
    return base;
}

/* Atoms in brackets. */

static st_syn_expr *parse_parenthesized(st_parser *p) {
    st_syn_expr tuple = {ST_SYN_TUPLE, .span = st_here(p)};
    st_brackets brackets = st_open_brackets(p, ST_TOKEN_OPEN_PAREN, ST_COMMAS_TRAILING, 0);
    st_syn_expr *first = parse_part(p, &tuple);
    if (!st_at(p, ST_TOKEN_COMMA)) {
        brackets.commas = ST_COMMAS_NONE;
        st_close_brackets(p, &brackets);
        if (first)
            first->parentheses++;
        return first;
    }
    ST_ADD(p, &tuple.as.items, first);
    for (brackets.count = 1, brackets.least = 2; st_more_items(p, &brackets);)
        parse_item(p, &tuple);
    return st_finish_expr(p, &tuple);
}

static st_syn_expr *parse_collection(st_parser *p) {
    st_syn_expr whole = {ST_SYN_LIST, .span = st_here(p)};
    st_brackets brackets = st_open_brackets(p, ST_TOKEN_OPEN_SQUARE, ST_COMMAS_TRAILING, 0);
    if (st_accept(p, ST_TOKEN_COLON)) {
        whole.kind = ST_SYN_MAP;
        brackets.commas = ST_COMMAS_NONE;
        st_close_brackets(p, &brackets);
        return st_finish_expr(p, &whole);
    }
    while (st_more_items(p, &brackets)) {
        parse_item(p, &whole);
        if (brackets.count == 1 && st_at(p, ST_TOKEN_COLON))
            whole.kind = ST_SYN_MAP;
        if (whole.kind == ST_SYN_MAP) {
            st_expect_token(p, ST_TOKEN_COLON, "the value for this key");
            parse_item(p, &whole);
        } else if (st_at(p, ST_TOKEN_FOR)) {
            st_unexpected(p, "there are no comprehensions; use `map` and `filter`, or a `for`");
        }
    }
    return st_finish_expr(p, &whole);
}

static void parse_listed(st_parser *p, st_syn_expr *whole) {
    for (st_brackets b = st_open_brackets(p, ST_TOKEN_OPEN_SQUARE, ST_COMMAS_BETWEEN, 0);
         st_more_items(p, &b);)
        parse_item(p, whole);
}

/* Atoms that start with a word. */

static st_syn_expr *parse_record(st_parser *p) {
    st_syn_expr record = {ST_SYN_RECORD, .span = st_here(p)};
    record.as.record.path = st_parse_path(p, "a type").steps;
    for (st_brackets b = st_open_brackets(p, ST_TOKEN_OPEN_BRACE, ST_COMMAS_TRAILING, 0);
         st_more_items(p, &b);) {
        st_syn_labelled field = {st_parse_label(p, "a field's name")};
        st_expect_token(p, ST_TOKEN_COLON, "the field's value");
        field.value = parse_part(p, &record);
        ST_ADD(p, &record.as.record.fields, field);
    }
    return st_finish_expr(p, &record);
}

static void parse_parse(st_parser *p, st_syn_expr *expr) {
    st_brackets brackets = st_open_brackets(p, ST_TOKEN_OPEN_PAREN, ST_COMMAS_NONE, 0);
    expr->as.parse.type = st_parse_type(p);
    st_expect_token(p, ST_TOKEN_COMMA, "the JSON text");
    expr->as.parse.text = parse_part(p, expr);
    st_close_brackets(p, &brackets);
}

static bool is_simple(const st_syn_expr *expr) {
    st_syn_expr_kind kind = expr->kind;
    return expr->parentheses == 0 &&
           (kind == ST_SYN_NAME || kind == ST_SYN_INT || kind == ST_SYN_MONEY ||
            kind == ST_SYN_TEXT || kind == ST_SYN_BOOL || kind == ST_SYN_NONE);
}

static void parse_parallel(st_parser *p, st_syn_expr *expr) {
    st_brackets brackets = st_open_brackets(p, ST_TOKEN_OPEN_PAREN, ST_COMMAS_BETWEEN, 0);
    expr->as.parallel.list = parse_part(p, expr);
    st_expect_token(p, ST_TOKEN_COMMA, "the function to call for each item");
    st_qualified function = st_parse_qualified(p, "the name of a declared function");
    expr->as.parallel.function = ST_KEEP(p, function);
    for (brackets.count = 2; st_more_items(p, &brackets);) {
        st_syn_expr *argument = parse_part(p, expr);
        if (argument && !is_simple(argument))
            st_syntax_error(p, argument->span,
                            "an argument of `parallel` is a name or a plain literal; bind this one "
                            "with `let` first");
        ST_ADD(p, &expr->as.parallel.arguments, argument);
    }
}

static st_syn_expr *parse_plain_name(st_parser *p) {
    st_syn_expr name = {ST_SYN_NAME, .span = st_here(p), .as.name = p->token.text};
    if (st_at_word(p, "none"))
        name.kind = ST_SYN_NONE;
    st_advance(p);
    return st_finish_expr(p, &name);
}

static st_syn_expr *parse_named_call(st_parser *p) {
    st_syn_expr expr = {.span = st_here(p)};
    if (st_accept_word(p, "some")) {
        expr.kind = ST_SYN_SOME;
        expr.as.operand = parse_enclosed(p, &expr, ST_TOKEN_OPEN_PAREN);
    } else if (st_accept_word(p, "parse")) {
        expr.kind = ST_SYN_PARSE;
        parse_parse(p, &expr);
    } else if (st_accept_word(p, "parallel")) {
        expr.kind = ST_SYN_PARALLEL;
        parse_parallel(p, &expr);
    } else {
        return parse_call(p, expr.span, parse_plain_name(p));
    }
    return st_finish_expr(p, &expr);
}

/* `f(..)` and `x.m(..)` are atoms, so that `try` takes them whole. */
static st_syn_expr *parse_named(st_parser *p) {
    enum {
        PATH_MAX_NAMES = 3
    };
    int names = 1;
    st_token next = st_token_after(p, &p->token);
    for (; next.kind == ST_TOKEN_DOT && names < PATH_MAX_NAMES; names++) {
        next = st_token_after(p, &next);
        if (next.kind != ST_TOKEN_NAME)
            return parse_plain_name(p);
        next = st_token_after(p, &next);
    }
    if (next.kind == ST_TOKEN_OPEN_BRACE && !p->is_in_head)
        return parse_record(p);
    if (next.kind != ST_TOKEN_OPEN_PAREN || names == PATH_MAX_NAMES)
        return parse_plain_name(p);
    sl_span start = st_here(p);
    return names == 1 ? parse_named_call(p) : parse_member(p, start, parse_plain_name(p));
}

static st_syn_expr *parse_option_list(st_parser *p, st_syn_expr *proposal) {
    st_syn_expr list = {ST_SYN_LIST, .span = st_here(p)};
    parse_listed(p, &list);
    return st_part_of(proposal, st_finish_expr(p, &list));
}

static st_syn_expr *parse_propose(st_parser *p) {
    enum {
        INSTRUCT,
        DATA,
        BLIND_TO,
        TOKENS
    };
    static const char *const keys[] = {"instruct", "data", "blind_to", "tokens", NULL};
    st_syn_expr expr = {ST_SYN_PROPOSE, .span = st_here(p)};
    st_advance(p);
    st_brackets brackets = st_open_brackets(p, ST_TOKEN_OPEN_PAREN, ST_COMMAS_BETWEEN, 0);
    st_syn_propose propose = {st_parse_type(p)};
    unsigned seen = 0;
    for (brackets.count = 1; st_more_items(p, &brackets);) {
        sl_span start = st_here(p);
        int key = st_parse_key(p, "option", keys, &seen);
        st_expect_token(p, ST_TOKEN_COLON, NULL);
        if (key == INSTRUCT) {
            propose.instruct = parse_part(p, &expr);
        } else if (key == DATA) {
            propose.data = parse_option_list(p, &expr);
        } else if (key == BLIND_TO) {
            propose.blind_to = parse_option_list(p, &expr);
        } else if (key == TOKENS) {
            propose.has_tokens = true;
            propose.tokens = st_parse_natural(p, "the most tokens");
            propose.tokens_span = st_since(p, start);
        }
    }
    expr.as.propose = ST_KEEP(p, propose);
    return st_finish_expr(p, &expr);
}

static st_syn_expr *parse_done(st_parser *p) {
    st_syn_expr done = {ST_SYN_DONE, .span = st_here(p)};
    st_advance(p);
    if (!st_at(p, ST_TOKEN_OPEN_PAREN))
        st_expected(p, "`(evidence: [..])` after the keyword `done`");
    st_brackets brackets = st_open_brackets(p, ST_TOKEN_OPEN_PAREN, ST_COMMAS_NONE, 0);
    if (!st_accept_word(p, "evidence"))
        st_expected(p, "`evidence: [..]`");
    st_expect_token(p, ST_TOKEN_COLON, NULL);
    parse_listed(p, &done);
    st_close_brackets(p, &brackets);
    return st_finish_expr(p, &done);
}

static st_syn_expr *parse_lambda(st_parser *p) {
    st_syn_expr lambda = {ST_SYN_LAMBDA, .span = st_here(p)};
    uint32_t outer_deepest = p->deepest;
    p->deepest = p->level;
    lambda.as.lambda = st_parse_function(p, ST_FORM_LAMBDA);
    lambda.height = (uint16_t)(p->deepest - p->level);
    p->deepest = outer_deepest;
    return st_finish_expr(p, &lambda);
}

static st_syn_expr *parse_prefixed(st_parser *p) {
    bool is_try = st_at(p, ST_TOKEN_TRY);
    st_syn_expr expr = {is_try ? ST_SYN_TRY : ST_SYN_VALIDATE, .span = st_here(p)};
    if (!st_nest(p))
        return NULL;
    st_advance(p);
    if (is_try && st_at(p, ST_TOKEN_OPEN_BRACE))
        st_unexpected(p, "`try` takes one call: write `let outcome = try f(x)`, and then test "
                         "`outcome.ok`");
    expr.as.operand = st_part_of(&expr, is_try ? parse_atom(p) : parse_postfix(p));
    p->nesting--;
    return st_finish_expr(p, &expr);
}

static st_syn_expr *parse_truth(st_parser *p) {
    st_syn_expr truth = {ST_SYN_BOOL, .span = st_here(p), .as.truth = st_at(p, ST_TOKEN_TRUE)};
    st_advance(p);
    return st_finish_expr(p, &truth);
}

static st_syn_expr *(*const atoms[ST_TOKEN_KINDS])(st_parser *p) = {
    [ST_TOKEN_NATURAL] = st_parse_number,
    [ST_TOKEN_DECIMAL] = st_parse_number,
    [ST_TOKEN_TEXT] = st_parse_text,
    [ST_TOKEN_LINES] = st_parse_text,
    [ST_TOKEN_TRUE] = parse_truth,
    [ST_TOKEN_FALSE] = parse_truth,
    [ST_TOKEN_OPEN_PAREN] = parse_parenthesized,
    [ST_TOKEN_OPEN_SQUARE] = parse_collection,
    [ST_TOKEN_NAME] = parse_named,
    [ST_TOKEN_FN] = parse_lambda,
    [ST_TOKEN_PROPOSE] = parse_propose,
    [ST_TOKEN_DONE] = parse_done,
    [ST_TOKEN_TRY] = parse_prefixed,
    [ST_TOKEN_VALIDATE] = parse_prefixed,
};

bool st_starts_expression(st_token_kind kind) {
    return atoms[kind] || kind == ST_TOKEN_MINUS || kind == ST_TOKEN_NOT;
}

static st_syn_expr *parse_atom(st_parser *p) {
    if (atoms[p->token.kind])
        return atoms[p->token.kind](p);
    if (st_at(p, ST_TOKEN_IF))
        st_unexpected(p, "`if` is a statement and has no value; `set` a variable, or `return`, in "
                         "each branch");
    else if (st_at(p, ST_TOKEN_NOT))
        st_unexpected(p, "`not` binds more loosely than this; write `(not x)`");
    else if (st_at(p, ST_TOKEN_OPEN_BRACE) && !p->is_in_head)
        st_unexpected(p, "a record starts with its type, as in `Point { x: 1 }`, and a map is "
                         "written `[\"key\": 1]`");
    else
        st_expected(p, "an expression");
    return NULL;
}

static st_syn_expr *parse_postfix(st_parser *p) {
    sl_span start = st_here(p);
    st_syn_expr *expr = parse_atom(p);
    for (;;) {
        if (st_at(p, ST_TOKEN_DOT))
            expr = parse_member(p, start, expr);
        else if (st_at(p, ST_TOKEN_OPEN_PAREN))
            expr = parse_call(p, start, expr);
        else if (st_at(p, ST_TOKEN_OPEN_SQUARE))
            expr = parse_index(p, start, expr);
        else
            return expr;
    }
}

/* Operators. */

static st_syn_expr *parse_operators(st_parser *p, precedence least);

static st_syn_expr *parse_unary(st_parser *p, st_operator op, precedence level) {
    st_syn_expr unary = {ST_SYN_UNARY, .span = st_here(p), .as.operation = {op, st_here(p)}};
    if (!st_nest(p))
        return NULL;
    st_advance(p);
    unary.as.operation.left = st_part_of(&unary, parse_operators(p, level));
    p->nesting--;
    return st_finish_expr(p, &unary);
}

static st_syn_expr *parse_binary(st_parser *p, sl_span start, st_syn_expr *left) {
    precedence level = infixes[p->token.kind].level;
    st_syn_expr binary = {ST_SYN_BINARY, .span = start,
                          .as.operation = {infixes[p->token.kind].op, st_here(p)}};
    st_advance(p);
    binary.as.operation.left = st_part_of(&binary, left);
    binary.as.operation.right = st_part_of(&binary, parse_operators(p, level + 1));
    if (level == COMPARISON && infixes[p->token.kind].level == COMPARISON)
        st_unexpected(p, "comparisons do not chain: write `a < b and b < c`. A generic function is "
                         "called without `<..>`");
    return st_finish_expr(p, &binary);
}

static st_syn_expr *parse_operators(st_parser *p, precedence least) {
    sl_span start = st_here(p);
    st_syn_expr *expr;
    if (st_at(p, ST_TOKEN_NOT) && least <= NEGATION)
        expr = parse_unary(p, ST_OP_NOT, NEGATION);
    else if (st_at(p, ST_TOKEN_MINUS))
        expr = parse_unary(p, ST_OP_NEGATE, UNARY);
    else
        expr = parse_postfix(p);
    while (infixes[p->token.kind].level >= least)
        expr = parse_binary(p, start, expr);
    return expr;
}

st_syn_expr *st_parse_expression(st_parser *p) {
    return parse_operators(p, DISJUNCTION);
}
