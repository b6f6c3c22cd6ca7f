/* parser.c: the pieces that every rule of the grammar is made of. */
#include "staal/syntax/parser.h"

static const char *const spellings[ST_TOKEN_KINDS] = {
#define ST_SPELLING(name, text) [ST_TOKEN_##name] = (text),
    ST_SYMBOLS(ST_SPELLING) ST_KEYWORDS(ST_SPELLING)
#undef ST_SPELLING
};

void st_stop_parsing(st_parser *p) {
    p->failed = true;
    p->token.kind = ST_TOKEN_END;
}

void *st_keep_node(st_parser *p, const void *node, size_t size) {
    void *copy = p->failed ? NULL : sl_arena_take(p->arena, size);
    if (copy)
        return memcpy(copy, node, size);
    st_stop_parsing(p);
    return NULL;
}

bool st_nest(st_parser *p) {
    if (++p->nesting > ST_NESTING_MAX)
        st_refuse_nesting(p, st_here(p));
    return !p->failed;
}

void st_reach_down(st_parser *p, uint32_t height, sl_span span) {
    if (p->level + height > p->deepest)
        p->deepest = p->level + height;
    if (p->deepest > ST_LEVELS_MAX)
        st_syntax_error(p, span,
                        "this chain is too long: each operator, `.`, call, piece of a text and "
                        "`else if` is a level, and there may be %d levels; split it with `let`, or "
                        "into functions",
                        ST_LEVELS_MAX);
}

st_syn_expr *st_finish_expr(st_parser *p, st_syn_expr *expr) {
    expr->span = st_since(p, expr->span);
    st_reach_down(p, ++expr->height, st_span_of(p, p->previous));
    return ST_KEEP(p, *expr);
}

void st_expect_token(st_parser *p, st_token_kind kind, const char *what) {
    if (!st_accept(p, kind))
        st_expected(p, "`%s`%s%s", spellings[kind], what ? " and " : "", what ? what : "");
}

static st_name take_name(st_parser *p, bool is_there, const char *what) {
    st_name name = {p->token.text, st_here(p)};
    if (!is_there)
        st_expected(p, "%s", what);
    st_advance(p);
    return name;
}

st_name st_parse_name(st_parser *p, const char *what) {
    return take_name(p, st_at(p, ST_TOKEN_NAME), what);
}

st_name st_parse_label(st_parser *p, const char *what) {
    return take_name(p, p->token.kind >= ST_TOKEN_NAME, what);
}

st_qualified st_parse_qualified(st_parser *p, const char *what) {
    st_name first = st_parse_name(p, what);
    if (st_accept(p, ST_TOKEN_DOT))
        return (st_qualified){first, st_parse_name(p, what)};
    return (st_qualified){.name = first};
}

st_dotted st_parse_path(st_parser *p, const char *what) {
    st_dotted path = {0};
    do {
        st_name step = st_parse_name(p, what);
        ST_ADD(p, &path.steps, step);
    } while (st_accept(p, ST_TOKEN_DOT));
    st_join_steps(p, &path);
    return path;
}

void st_join_steps(st_parser *p, st_dotted *path) {
    if (p->failed)
        return;
    sl_span span = st_since(p, path->steps.items[0].span);
    char *bytes = sl_arena_take(p->arena, span.end - span.start + 1), *at = bytes;
    if (!bytes) {
        st_stop_parsing(p);
        return;
    }
    for (uint32_t i = 0; i < path->steps.count; i++) {
        at = mempcpy(at, path->steps.items[i].text.bytes, path->steps.items[i].text.length);
        *at++ = '.';
    }
    *--at = '\0';
    path->whole = (st_name){st_between(bytes, at), span};
}

int st_parse_steps(st_parser *p, st_name steps[2]) {
    sl_str text = p->token.text;
    if (!st_accept(p, ST_TOKEN_DECIMAL)) {
        steps[0] = take_name(p, st_at(p, ST_TOKEN_NATURAL) || p->token.kind >= ST_TOKEN_NAME,
                             "a field's name or a tuple position");
        return 1;
    }
    const char *dot = memchr(text.bytes, '.', text.length);
    sl_str first = st_between(text.bytes, dot), second = st_between(dot + 1, st_end_of(text));
    steps[0] = (st_name){first, st_span_of(p, first)};
    steps[1] = (st_name){second, st_span_of(p, second)};
    return 2;
}

uint64_t st_parse_natural(st_parser *p, const char *what) {
    uint64_t value = 0;
    if (st_at(p, ST_TOKEN_NATURAL))
        st_lex_natural(p->token.text, &value);
    else
        st_expected(p, "%s, as a whole number in digits%s", what,
                    st_at(p, ST_TOKEN_NAME) ? " (not even a constant can stand here)" : "");
    st_advance(p);
    return value;
}

int st_parse_key(st_parser *p, const char *noun, const char *const *words, unsigned *seen) {
    for (int i = 0; words[i]; i++) {
        if (!st_at_word(p, words[i]))
            continue;
        if (*seen & 1U << i)
            st_syntax_error(p, st_here(p), "the %s `%s` is given twice", noun, words[i]);
        *seen |= 1U << i;
        st_advance(p);
        return i;
    }
    sl_buf choices = {0};
    for (int i = 0; words[i]; i++) {
        const char *separator = words[i + 1] ? ", " : " or ";
        sl_buf_printf(&choices, "%s`%s`", i > 0 ? separator : "", words[i]);
    }
    st_expected(p, "the %s %s", noun, sl_buf_cstr(&choices));
    sl_buf_free(&choices);
    return -1;
}

st_brackets st_open_brackets(st_parser *p, st_token_kind opener, st_commas commas, uint32_t least) {
    st_brackets brackets = {opener + 1, commas, least, 0, p->bracket, p->is_in_head};
    st_nest(p);
    st_expect_token(p, opener, NULL);
    p->bracket = p->previous;
    p->is_in_head = false;
    return brackets;
}

void st_close_brackets(st_parser *p, const st_brackets *brackets) {
    if (!st_accept(p, brackets->closer) && !p->failed) {
        bool takes_comma = brackets->commas < ST_COMMAS_OPTIONAL;
        bool is_far = p->token.follows_line_break || st_at(p, ST_TOKEN_END);
        st_expected(p, "%s`%s`", takes_comma ? "`,` or " : "", spellings[brackets->closer]);
        if (is_far && p->mistake && p->mistake->notes.count == 0)
            sl_diag_note(p->diags, p->mistake, st_span_of(p, p->bracket), "this is still open");
    }
    p->nesting--;
    p->bracket = brackets->outer;
    p->is_in_head = brackets->was_in_head;
}

static bool has_another_item(st_parser *p, const st_brackets *brackets) {
    bool is_needed = brackets->count < brackets->least;
    if (brackets->count > 0 && brackets->commas != ST_COMMAS_NONE) {
        bool has_comma = st_accept(p, ST_TOKEN_COMMA);
        if (!has_comma && is_needed)
            st_expected(p, "`,`, since a tuple has two or more parts");
        if (!has_comma && brackets->commas != ST_COMMAS_OPTIONAL)
            return false;
        if (brackets->commas == ST_COMMAS_BETWEEN && st_at(p, brackets->closer))
            st_syntax_error(p, st_span_of(p, p->previous),
                            "no comma may follow the last item here; delete it");
    }
    return !p->failed && (is_needed || !(st_at(p, brackets->closer) || st_at(p, ST_TOKEN_END)));
}

bool st_more_items(st_parser *p, st_brackets *brackets) {
    bool has_more = has_another_item(p, brackets);
    if (has_more)
        brackets->count++;
    else
        st_close_brackets(p, brackets);
    return has_more;
}
