/* statement.c: blocks, statements and patterns. */
#include "staal/syntax/parser.h"

static st_syn_statement *parse_statement(st_parser *p);

static void refuse_membership(st_parser *p) {
    st_unexpected(p, "write `contains(items, item)` to look for an item");
}

static st_syn_expr *parse_head(st_parser *p) {
    p->is_in_head = true;
    st_syn_expr *head = st_parse_expression(p);
    p->is_in_head = false;
    if (st_at(p, ST_TOKEN_ASSIGN))
        st_unexpected(p, "write `==` to compare");
    else if (st_at(p, ST_TOKEN_DOTS))
        st_unexpected(p, "there are no ranges; write `repeat N { .. }`, and count in a variable");
    else if (st_at(p, ST_TOKEN_IN))
        refuse_membership(p);
    return head;
}

static void parse_variable(st_parser *p, st_syn_statement *statement) {
    st_name name = st_parse_name(p, "a variable's name");
    ST_ADD(p, &statement->names, name);
}

static void parse_variables(st_parser *p, st_syn_statement *statement) {
    if (!st_at(p, ST_TOKEN_OPEN_PAREN)) {
        parse_variable(p, statement);
        return;
    }
    for (st_brackets b = st_open_brackets(p, ST_TOKEN_OPEN_PAREN, ST_COMMAS_BETWEEN, 2);
         st_more_items(p, &b);) {
        parse_variable(p, statement);
        if (st_at(p, ST_TOKEN_IN))
            st_unexpected(p, "write `for item in list { .. }`, without parentheses");
    }
}

static void refuse_assignment_to_part(st_parser *p) {
    st_unexpected(p, "a field or an item cannot be changed; `set` the whole variable to a new "
                     "record, or to the result of `put` or `append`");
}

static void parse_let(st_parser *p, st_syn_statement *statement) {
    if (st_at_word(p, "mut") && st_peek(p) == ST_TOKEN_NAME)
        st_unexpected(p, "Staal has no `mut`: any `let` variable can be changed with `set`");
    parse_variables(p, statement);
    if (st_accept(p, ST_TOKEN_COLON))
        statement->type = st_parse_type(p);
    st_expect_token(p, ST_TOKEN_ASSIGN, "the variable's first value");
    statement->value = st_parse_expression(p);
}

static void parse_set(st_parser *p, st_syn_statement *statement) {
    parse_variable(p, statement);
    if (st_at(p, ST_TOKEN_DOT) || st_at(p, ST_TOKEN_OPEN_SQUARE))
        refuse_assignment_to_part(p);
    st_expect_token(p, ST_TOKEN_ASSIGN, "the variable's new value");
    statement->value = st_parse_expression(p);
}

static void parse_return(st_parser *p, st_syn_statement *statement) {
    if (st_at(p, ST_TOKEN_CLOSE_BRACE))
        return;
    if (p->token.follows_line_break && !st_starts_expression(p->token.kind))
        st_expected(p, "a value, or `}`: a bare `return` must end its block");
    statement->value = st_parse_expression(p);
}

static void parse_fail(st_parser *p, st_syn_statement *statement) {
    st_brackets brackets = st_open_brackets(p, ST_TOKEN_OPEN_PAREN, ST_COMMAS_NONE, 0);
    statement->value = st_parse_expression(p);
    st_close_brackets(p, &brackets);
}

static void parse_if(st_parser *p, st_syn_statement *statement) {
    statement->value = parse_head(p);
    statement->body = st_parse_block(p);
    statement->has_else = st_accept(p, ST_TOKEN_ELSE);
    statement->is_else_if = statement->has_else && st_at(p, ST_TOKEN_IF);
    if (statement->is_else_if) {
        sl_span start = st_here(p);
        st_syn_statement *next = parse_statement(p);
        ST_ADD(p, &statement->otherwise.statements, next);
        statement->otherwise.span = st_since(p, start);
    } else if (statement->has_else) {
        statement->otherwise = st_parse_block(p);
    }
}

static void parse_binders(st_parser *p, st_syn_arm *arm) {
    st_brackets brackets = st_open_brackets(p, ST_TOKEN_OPEN_BRACE, ST_COMMAS_OPTIONAL, 0);
    while (st_more_items(p, &brackets)) {
        if (st_accept(p, ST_TOKEN_DOTS)) {
            arm->has_rest = true;
            st_close_brackets(p, &brackets);
            return;
        }
        st_syn_binder binder = {st_parse_label(p, "a field's name, or `..` for the rest")};
        binder.variable = st_accept(p, ST_TOKEN_COLON)
                              ? st_parse_name(p, "a variable's name, since patterns do not nest")
                              : binder.field;
        ST_ADD(p, &arm->binders, binder);
    }
}

static void parse_pattern(st_parser *p, st_syn_arm *arm) {
    if (st_accept_word(p, "_")) {
        arm->kind = ST_SYN_PATTERN_ANY;
    } else if (st_accept_word(p, "none")) {
        arm->kind = ST_SYN_PATTERN_NONE;
    } else if (st_at_word(p, "some") && st_peek(p) == ST_TOKEN_OPEN_PAREN) {
        arm->kind = ST_SYN_PATTERN_SOME;
        st_advance(p);
        st_brackets brackets = st_open_brackets(p, ST_TOKEN_OPEN_PAREN, ST_COMMAS_NONE, 0);
        st_syn_binder binder = {.variable = st_parse_name(p, "a variable's name")};
        ST_ADD(p, &arm->binders, binder);
        st_close_brackets(p, &brackets);
    } else {
        arm->kind = ST_SYN_PATTERN_VARIANT;
        arm->variant = st_parse_name(p, "a variant, `some(x)`, `none` or `_`; other values are "
                                        "compared with `if`");
        arm->has_braces = st_at(p, ST_TOKEN_OPEN_BRACE);
        if (arm->has_braces)
            parse_binders(p, arm);
        else if (st_at(p, ST_TOKEN_DOT))
            st_unexpected(p, "a pattern names its variant alone, without the enum before it");
        else if (st_at(p, ST_TOKEN_OPEN_PAREN))
            st_unexpected(p, "a variant's fields are matched as `Variant { field }`, and an "
                             "Optional as `some(x)` or `none`");
    }
}

static void parse_match(st_parser *p, st_syn_statement *statement) {
    statement->value = parse_head(p);
    for (st_brackets b = st_open_brackets(p, ST_TOKEN_OPEN_BRACE, ST_COMMAS_NONE, 1);
         st_more_items(p, &b);) {
        st_syn_arm arm = {.span = st_here(p)};
        parse_pattern(p, &arm);
        arm.span = st_since(p, arm.span);
        st_expect_token(p, ST_TOKEN_FAT_ARROW, "a block");
        arm.body = st_parse_block(p);
        if (st_at(p, ST_TOKEN_COMMA))
            st_unexpected(p, "the arms of a `match` have no commas between them");
        ST_ADD(p, &statement->arms, arm);
    }
}

static void parse_loop(st_parser *p, st_syn_statement *statement) {
    statement->body = st_parse_block(p);
}

static void parse_for(st_parser *p, st_syn_statement *statement) {
    parse_variables(p, statement);
    if (st_at(p, ST_TOKEN_COMMA))
        st_unexpected(p, "put the names in parentheses, as in `for (key, value) in entries(m)`");
    st_expect_token(p, ST_TOKEN_IN, "a list");
    statement->value = parse_head(p);
    parse_loop(p, statement);
}

static void parse_repeat(st_parser *p, st_syn_statement *statement) {
    statement->count = st_parse_natural(p, "how many times to repeat");
    parse_loop(p, statement);
}

static void parse_expression_statement(st_parser *p, st_syn_statement *statement) {
    if (st_at(p, ST_TOKEN_IN))
        refuse_membership(p);
    else if (!st_starts_expression(p->token.kind))
        st_expected(p, "a statement, or `}`");
    bool is_match = st_at_word(p, "match");
    const st_syn_expr *value = statement->value = st_parse_expression(p);
    statement->keyword = st_since(p, statement->span);
    if (!value)
        return;
    if (st_at(p, ST_TOKEN_ASSIGN) && value->kind == ST_SYN_NAME)
        st_unexpected(p, "write `set` before the name to change a variable, or `let` to make one");
    else if (st_at(p, ST_TOKEN_ASSIGN))
        refuse_assignment_to_part(p);
    else if (st_at(p, ST_TOKEN_COLON))
        st_unexpected(p, "a variable is made with `let name: Type = value`; a record after `if`, "
                         "`in` or `match` needs parentheses around it");
    else if (st_at(p, ST_TOKEN_OPEN_BRACE) && is_match)
        st_unexpected(p, "`match (..)` reads as a call; leave the parentheses out, or bind the "
                         "value with `let` first");
    else if (st_at(p, ST_TOKEN_OPEN_BRACE))
        st_expected(p, "a statement, or `}`");
}

typedef struct statement_form {
    st_syn_statement_kind kind;
    void (*parse_rest)(st_parser *p, st_syn_statement *statement); /* may be NULL */
} statement_form;

static statement_form form_in_hand(const st_parser *p) {
    switch (p->token.kind) {
    case ST_TOKEN_LET:
        return (statement_form){ST_SYN_LET, parse_let};
    case ST_TOKEN_SET:
        return (statement_form){ST_SYN_SET, parse_set};
    case ST_TOKEN_RETURN:
        return (statement_form){ST_SYN_RETURN, parse_return};
    case ST_TOKEN_BREAK:
        return (statement_form){ST_SYN_BREAK};
    case ST_TOKEN_CONTINUE:
        return (statement_form){ST_SYN_CONTINUE};
    case ST_TOKEN_IF:
        return (statement_form){ST_SYN_IF, parse_if};
    case ST_TOKEN_FOR:
        return (statement_form){ST_SYN_FOR, parse_for};
    case ST_TOKEN_REPEAT:
        return (statement_form){ST_SYN_REPEAT, parse_repeat};
    case ST_TOKEN_LOOP:
        return (statement_form){ST_SYN_LOOP, parse_loop};
    default:
        break;
    }
    if (st_at_word(p, "fail") && st_peek(p) == ST_TOKEN_OPEN_PAREN)
        return (statement_form){ST_SYN_FAIL, parse_fail};
    if (st_at_word(p, "match")) {
        st_token_kind next = st_peek(p);
        if (next != ST_TOKEN_DOT && next != ST_TOKEN_OPEN_PAREN && next != ST_TOKEN_ASSIGN)
            return (statement_form){ST_SYN_MATCH, parse_match};
    }
    return (statement_form){ST_SYN_EXPR, parse_expression_statement};
}

static st_syn_statement *parse_statement(st_parser *p) {
    /* `while x {` reads as the statement `while`, and then another that goes wrong. */
    bool follows_suspect = p->suspect.kind == ST_TOKEN_NAME && !p->token.follows_line_break &&
                           p->suspect.text.bytes == p->previous.bytes;
    if (!follows_suspect)
        p->suspect = p->token;
    statement_form form = form_in_hand(p);
    st_syn_statement statement = {form.kind, .span = st_here(p), .keyword = st_here(p)};
    p->level++;
    st_reach_down(p, 0, statement.keyword);
    if (form.kind != ST_SYN_EXPR)
        st_advance(p);
    if (form.parse_rest)
        form.parse_rest(p, &statement);
    p->level--;
    statement.span = st_since(p, statement.span);
    return ST_KEEP(p, statement);
}

st_syn_block st_parse_block(st_parser *p) {
    st_syn_block block = {st_here(p)};
    for (st_brackets b = st_open_brackets(p, ST_TOKEN_OPEN_BRACE, ST_COMMAS_NONE, 0);
         st_more_items(p, &b);) {
        st_syn_statement *statement = parse_statement(p);
        ST_ADD(p, &block.statements, statement);
    }
    p->suspect.kind = ST_TOKEN_END;
    block.span = st_since(p, block.span);
    return block;
}
