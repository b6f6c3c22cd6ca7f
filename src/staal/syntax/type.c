/* type.c: types, and the limits of capabilities. */
#include "staal/syntax/parser.h"
#include "value/money.h"

typedef struct container {
    const char *name;
    st_syn_type_kind kind;
    bool has_bound;
    bool is_reserved; /* a program's own type cannot be meant by the bare name */
    const char *example;
} container;

static const container containers[] = {
    {"List", ST_SYN_TYPE_LIST, true, true, "List<Int, 100>"},
    {"Set", ST_SYN_TYPE_SET, true, false, "Set<Text, 100>"},
    {"Map", ST_SYN_TYPE_MAP, true, false, "Map<Text, Int, 100>"},
    {"Optional", ST_SYN_TYPE_OPTIONAL, false, true, "Optional<Int>"},
    {"Proposed", ST_SYN_TYPE_PROPOSED, false, false, "Proposed<Int>"},
};

static sl_amount parse_amount(st_parser *p) {
    sl_str digits = p->token.text;
    uint64_t units = st_parse_natural(p, "the amount");
    if (st_at(p, ST_TOKEN_NAME)) {
        sl_value money = st_parse_money(p, digits);
        return (sl_amount){true, money.as.integer, sl_currency_of(money)};
    }
    if (units > INT64_MAX)
        st_syntax_error(p, st_span_of(p, digits), "this amount is too large to hold exactly");
    return (sl_amount){true, (int64_t)units};
}

static void parse_patterns(st_parser *p, st_syn_capability *capability) {
    SL_VEC(sl_str) patterns = {0};
    SL_VEC(sl_span) spans = {0};
    for (st_brackets b = st_open_brackets(p, ST_TOKEN_OPEN_SQUARE, ST_COMMAS_TRAILING, 0);
         st_more_items(p, &b);) {
        if (!st_at(p, ST_TOKEN_TEXT) && !st_at(p, ST_TOKEN_LINES))
            st_expected(p, "a pattern in quotes, such as \"+44*\"");
        const st_syn_expr *text = p->failed ? NULL : st_parse_text(p);
        if (!text)
            return;
        if (text->kind != ST_SYN_TEXT)
            st_syntax_error(p, text->span, "a pattern is fixed text, and cannot hold `\\(..)`");
        else if (!sl_pattern_is_valid(text->as.text))
            st_syntax_error(p, text->span, "a pattern cannot be empty, or have more than one `*`");
        ST_ADD(p, &patterns, text->as.text);
        ST_ADD(p, &spans, text->span);
    }
    capability->limits.has_only = true;
    capability->limits.only = patterns.items;
    capability->limits.only_count = patterns.count;
    capability->pattern_spans = spans.items;
}

static void parse_limit(st_parser *p, st_syn_capability *capability, unsigned *seen) {
    enum {
        MAX,
        EACH,
        USES,
        ONLY
    };
    static const char *const keys[] = {"max", "each", "uses", "only", NULL};
    sl_span start = st_here(p);
    int key = st_parse_key(p, "limit", keys, seen);
    st_expect_token(p, ST_TOKEN_COLON, NULL);
    if (key == MAX) {
        capability->limits.max = parse_amount(p);
        capability->max_span = st_since(p, start);
    } else if (key == EACH) {
        capability->limits.each = parse_amount(p);
        capability->each_span = st_since(p, start);
    } else if (key == USES) {
        capability->limits.has_uses = true;
        capability->limits.uses = st_parse_natural(p, "the number of uses");
        capability->uses_span = st_since(p, start);
    } else if (key == ONLY) {
        parse_patterns(p, capability);
        capability->only_span = st_since(p, start);
    }
}

static st_syn_capability *parse_capability(st_parser *p) {
    st_syn_capability capability = {st_parse_path(p, "a name in the capability's path")};
    unsigned seen = 0;
    if (st_at(p, ST_TOKEN_OPEN_PAREN))
        for (st_brackets b = st_open_brackets(p, ST_TOKEN_OPEN_PAREN, ST_COMMAS_BETWEEN, 1);
             st_more_items(p, &b);)
            parse_limit(p, &capability, &seen);
    return ST_KEEP(p, capability);
}

static st_syn_types parse_parts(st_parser *p, uint32_t least) {
    st_syn_types parts = {0};
    for (st_brackets b = st_open_brackets(p, ST_TOKEN_OPEN_PAREN, ST_COMMAS_TRAILING, least);
         st_more_items(p, &b);) {
        st_syn_type *part = st_parse_type(p);
        ST_ADD(p, &parts, part);
    }
    return parts;
}

static void parse_contents(st_parser *p, st_syn_type *type, const container *form) {
    if (!st_at(p, ST_TOKEN_LESS))
        st_expected(p, "`<`, as in `%s`", form->example);
    st_brackets brackets = st_open_brackets(p, ST_TOKEN_LESS, ST_COMMAS_NONE, 0);
    *type = (st_syn_type){form->kind, type->span, .item = st_parse_type(p)};
    if (form->kind == ST_SYN_TYPE_MAP) {
        st_expect_token(p, ST_TOKEN_COMMA, "the type of the values");
        type->key = type->item;
        type->item = st_parse_type(p);
    }
    if (form->has_bound) {
        if (!st_accept(p, ST_TOKEN_COMMA))
            st_expected(p, "`,` and the most items that it may hold, as in `%s`", form->example);
        type->bound = st_parse_natural(p, "the most items that it may hold");
    }
    if (st_at(p, ST_TOKEN_GREATER_EQUAL))
        st_unexpected(p, "`>=` is one sign; put a space between the `>` and the `=`");
    st_close_brackets(p, &brackets);
}

static void parse_named(st_parser *p, st_syn_type *type) {
    if (st_at(p, ST_TOKEN_OPEN_SQUARE))
        st_unexpected(p, "the type of a list is written `List<Int, 100>`");
    type->name = st_parse_qualified(p, "a type");
    bool has_arguments = st_at(p, ST_TOKEN_LESS);
    for (size_t i = 0; i < SL_COUNT(containers) && type->name.module.text.length == 0; i++) {
        if ((has_arguments || containers[i].is_reserved) &&
            sl_str_equal(type->name.name.text, sl_str_of(containers[i].name))) {
            parse_contents(p, type, &containers[i]);
            return;
        }
    }
    if (has_arguments)
        st_syntax_error(p, st_since(p, type->span),
                        "`%.*s` takes no `<..>`: only List, Set, Map, Optional and Proposed do",
                        SL_STR_ARG(st_excerpt(type->name.name.text)));
}

st_syn_type *st_parse_type(st_parser *p) {
    if (p->failed)
        return NULL;
    st_syn_type type = {ST_SYN_TYPE_NAMED, st_here(p)};
    if (st_accept(p, ST_TOKEN_CAP)) {
        type.kind = ST_SYN_TYPE_CAPABILITY;
        type.capability = parse_capability(p);
    } else if (st_accept(p, ST_TOKEN_FN)) {
        type.kind = ST_SYN_TYPE_FUNCTION;
        type.parts = parse_parts(p, 0);
        if (st_accept(p, ST_TOKEN_ARROW) && st_nest(p)) {
            type.item = st_parse_type(p);
            p->nesting--;
        }
    } else if (st_at(p, ST_TOKEN_OPEN_PAREN)) {
        type.kind = ST_SYN_TYPE_TUPLE;
        type.parts = parse_parts(p, 2);
    } else {
        parse_named(p, &type);
    }
    type.span = st_since(p, type.span);
    return ST_KEEP(p, type);
}
