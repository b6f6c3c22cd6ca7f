/* literal.c: numbers, money and texts. */
#include <unistr.h>

#include "staal/syntax/parser.h"
#include "value/money.h"

static bool at_currency(const st_parser *p) {
    sl_str code = p->token.text;
    if (!st_at(p, ST_TOKEN_NAME) || p->token.follows_line_break || code.length != 3)
        return false;
    for (size_t i = 0; i < code.length; i++)
        if (code.bytes[i] < 'A' || code.bytes[i] > 'Z')
            return false;
    return true;
}

static void refuse_currency(st_parser *p) {
    sl_buf known = {0};
    for (size_t i = 0; i < SL_CURRENCY_COUNT; i++)
        sl_buf_printf(&known, "%s%s", i > 0 ? ", " : "", sl_currencies[i].code);
    st_syntax_error(p, st_here(p), "unknown currency `%.*s`; the currencies are %s",
                    SL_STR_ARG(st_excerpt(p->token.text)), sl_buf_cstr(&known));
    sl_buf_free(&known);
}

sl_value st_parse_money(st_parser *p, sl_str amount) {
    sl_value money = sl_money(0, sl_currencies);
    const sl_currency *currency = sl_currency_find(p->token.text);
    const char *problem = currency ? sl_money_read(amount, currency, &money) : NULL;
    if (!currency)
        refuse_currency(p);
    else if (problem)
        st_syntax_error(p, st_span_of(p, amount), "`%.*s %s` is not money: %s",
                        SL_STR_ARG(st_excerpt(amount)), currency->code, problem);
    st_advance(p);
    return money;
}

st_syn_expr *st_parse_number(st_parser *p) {
    st_token number = p->token;
    st_syn_expr expr = {ST_SYN_INT, .span = st_here(p)};
    st_advance(p);
    if (at_currency(p)) {
        expr.kind = ST_SYN_MONEY;
        expr.as.money = st_parse_money(p, number.text);
    } else if (number.kind == ST_TOKEN_NATURAL) {
        st_lex_natural(number.text, &expr.as.natural);
    } else {
        st_syntax_error(p, expr.span,
                        "only money has decimals: write a currency on the same line, as in "
                        "`%.*s USD`, or use an Int of smaller units",
                        SL_STR_ARG(st_excerpt(number.text)));
    }
    return st_finish_expr(p, &expr);
}

/* A text that is being taken apart. */
typedef struct text_reader {
    st_parser *p;
    st_syn_expr whole;
    sl_buf part;            /* what has been read since the last interpolation */
    const char *part_start; /* where that was written */
} text_reader;

static sl_str take_part(text_reader *reader) {
    sl_str part = sl_buf_str(&reader->part);
    part.bytes = sl_arena_copy(reader->p->arena, part);
    reader->p->arena->failed |= reader->part.failed;
    reader->part.length = 0;
    return part;
}

static void end_part(text_reader *reader, const char *end) {
    if (reader->part.length == 0 && reader->whole.as.items.count > 0)
        return;
    st_syn_expr part = {ST_SYN_TEXT_PART, .height = 1,
                        .span = st_span_of(reader->p, st_between(reader->part_start, end)),
                        .as.text = take_part(reader)};
    st_syn_expr *kept = ST_KEEP(reader->p, part);
    ST_ADD(reader->p, &reader->whole.as.items, kept);
    reader->whole.height++;
}

static const char *read_interpolation(text_reader *reader, const char *at, const char *end) {
    st_parser *p = reader->p;
    end_part(reader, at);
    if (p->failed)
        return end;
    reader->part_start = st_lex_interpolation(at, end);

    /* The `(` is read as a token, and the `)` as the end of the source. */
    const char *outer_end = p->end;
    p->end = reader->part_start - 1;
    p->token = (st_token){{at + 1, 1}, ST_TOKEN_OPEN_PAREN};
    st_brackets brackets = st_open_brackets(p, ST_TOKEN_OPEN_PAREN, ST_COMMAS_NONE, 0);
    st_syn_expr *value = st_part_of(&reader->whole, st_parse_expression(p));
    if (!st_at(p, ST_TOKEN_END))
        st_expected(p, "`)`, since an interpolation holds one expression");
    brackets.closer = ST_TOKEN_END;
    st_close_brackets(p, &brackets);
    p->end = outer_end;

    ST_ADD(p, &reader->whole.as.items, value);
    st_reach_down(p, ++reader->whole.height, st_span_of(p, (sl_str){at, 2}));
    return reader->part_start;
}

static void read_line(text_reader *reader, const char *at, const char *end) {
    while (!reader->p->failed) {
        const char *backslash = memchr(at, '\\', (size_t)(end - at));
        sl_buf_add(&reader->part, st_between(at, backslash ? backslash : end));
        if (!backslash)
            return;
        if (backslash[1] == '(') {
            at = read_interpolation(reader, backslash, end);
            continue;
        }
        uint32_t character;
        uint8_t bytes[4];
        at = st_lex_escape(backslash, end, &character);
        int size = u8_uctomb(bytes, character, sizeof bytes);
        sl_buf_add(&reader->part, (sl_str){(const char *)bytes, (size_t)size});
    }
}

static void read_lines(text_reader *reader, sl_str contents) {
    const char *end = st_end_of(contents), *last = memrchr(contents.bytes, '\n', contents.length);
    size_t indentation = (size_t)(end - ++last);
    const char *at;
    st_lex_line(contents.bytes, end, &at);
    while (at < last) {
        sl_str line = st_lex_line(at, end, &at);
        if (st_lex_blanks(line.bytes, st_end_of(line)) < st_end_of(line))
            read_line(reader, line.bytes + indentation, st_end_of(line));
        if (at < last)
            sl_buf_add_char(&reader->part, '\n');
    }
}

static void read_text(st_parser *p, st_syn_expr *text, sl_str contents) {
    st_token token = p->token;
    text_reader reader = {
        p, {ST_SYN_INTERPOLATION, .span = text->span}, .part_start = contents.bytes};
    if (token.kind == ST_TOKEN_LINES)
        read_lines(&reader, contents);
    else
        read_line(&reader, contents.bytes, st_end_of(contents));
    if (reader.whole.as.items.count == 0) {
        text->as.text = take_part(&reader);
    } else {
        end_part(&reader, st_end_of(contents));
        *text = reader.whole;
    }
    sl_buf_free(&reader.part);
    if (p->arena->failed)
        st_stop_parsing(p);
    if (!p->failed)
        p->token = token;
}

st_syn_expr *st_parse_text(st_parser *p) {
    size_t quotes = st_at(p, ST_TOKEN_LINES) ? 3 : 1;
    sl_str contents = {p->token.text.bytes + quotes, p->token.text.length - 2 * quotes};
    st_syn_expr text = {ST_SYN_TEXT, .span = st_here(p), .as.text = contents};
    if (st_at(p, ST_TOKEN_LINES) || memchr(contents.bytes, '\\', contents.length))
        read_text(p, &text, contents);
    st_advance(p);
    return st_finish_expr(p, &text);
}
