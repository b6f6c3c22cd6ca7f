#include "staal/syntax/lexer.h"

#include <ctype.h>
#include <stdlib.h>
#include <unictype.h>
#include <unistr.h>

/* What a character is by itself, and with a `=` or a `>` after it. The rest are flaws. */
static const struct {
    uint8_t alone, with_equals, with_greater;
} signs[128] = {
    ['('] = {ST_TOKEN_OPEN_PAREN},
    [')'] = {ST_TOKEN_CLOSE_PAREN},
    ['['] = {ST_TOKEN_OPEN_SQUARE},
    [']'] = {ST_TOKEN_CLOSE_SQUARE},
    ['{'] = {ST_TOKEN_OPEN_BRACE},
    ['}'] = {ST_TOKEN_CLOSE_BRACE},
    [','] = {ST_TOKEN_COMMA},
    [':'] = {ST_TOKEN_COLON},
    ['.'] = {ST_TOKEN_DOT},
    ['@'] = {ST_TOKEN_AT},
    ['+'] = {ST_TOKEN_PLUS},
    ['-'] = {ST_TOKEN_MINUS, .with_greater = ST_TOKEN_ARROW},
    ['*'] = {ST_TOKEN_STAR},
    ['/'] = {ST_TOKEN_SLASH},
    ['='] = {ST_TOKEN_ASSIGN, ST_TOKEN_EQUAL, ST_TOKEN_FAT_ARROW},
    ['!'] = {ST_TOKEN_FLAWED, ST_TOKEN_NOT_EQUAL},
    ['<'] = {ST_TOKEN_LESS, ST_TOKEN_LESS_EQUAL},
    ['>'] = {ST_TOKEN_GREATER, ST_TOKEN_GREATER_EQUAL},
};

static inline unsigned char byte_at(const char *at, const char *end) {
    return at < end ? (unsigned char)*at : 0;
}

static inline bool is_digit(unsigned char byte) {
    return byte >= '0' && byte <= '9';
}

static inline bool is_letter(unsigned char byte) {
    return (unsigned)((byte | 0x20) - 'a') < 26 || byte == '_';
}

static bool is_alphanumeric(ucs4_t character) {
    return uc_is_property_alphabetic(character) ||
           uc_is_general_category_withtable(character, UC_CATEGORY_MASK_N);
}

/* The size of the character at `at`, if it is beyond ASCII and has the property; otherwise 0. */
static inline int size_if(bool (*has_property)(ucs4_t), const char *at, const char *end) {
    if (byte_at(at, end) < 0x80)
        return 0;
    ucs4_t character;
    int size = u8_mbtouc(&character, (const uint8_t *)at, (size_t)(end - at));
    return has_property(character) ? size : 0;
}

static void add_flaw(st_token *token, st_flaw flaw, const char *at) {
    if (token->kind != ST_TOKEN_FLAWED) {
        token->kind = ST_TOKEN_FLAWED;
        token->flaw = flaw;
        token->flaw_offset = (uint32_t)(at - token->text.bytes);
    }
}

/* Text. */

const char *st_lex_blanks(const char *at, const char *end) {
    while (at < end && (*at == ' ' || *at == '\t'))
        at++;
    return at;
}

sl_str st_lex_line(const char *at, const char *end, const char **next) {
    const char *feed = memchr(at, '\n', (size_t)(end - at));
    *next = feed ? feed + 1 : end;
    return st_between(at, feed ? feed - (feed > at && feed[-1] == '\r') : end);
}

const char *st_lex_escape(const char *at, const char *end, uint32_t *character) {
    static const char letters[] = "\"\\ntr", meanings[] = "\"\\\n\t\r";
    const char *letter = memchr(letters, byte_at(at + 1, end), sizeof letters - 1);
    if (letter) {
        *character = (uint32_t)meanings[letter - letters];
        return at + 2;
    }
    if (!sl_str_starts_with(st_between(at, end), SL_STR("\\u{")))
        return NULL;
    const char *digits = at + 3, *close = digits;
    while (isxdigit(byte_at(close, end)))
        close++;
    if (close == digits || close - digits > 6 || byte_at(close, end) != '}')
        return NULL;
    *character = (uint32_t)strtoul(digits, NULL, 16);
    bool is_surrogate = *character >= 0xD800 && *character <= 0xDFFF;
    return *character <= 0x10FFFF && !is_surrogate ? close + 1 : NULL;
}

/* These give the place after what they pass, and stop early at the end of the line. */

static const char *pass_quoted(st_token *token, const char *quote, const char *end, int depth);

static const char *pass_interpolation(st_token *token, const char *start, const char *end,
                                      int depth) {
    const char *at = st_lex_blanks(start + 2, end);
    if (byte_at(at, end) == ')')
        add_flaw(token, ST_FLAW_EMPTY_INTERPOLATION, start);
    if (depth == ST_NESTING_MAX)
        add_flaw(token, ST_FLAW_NESTING, start);
    size_t open = 1;
    while (open > 0 && at < end && *at != '\n') {
        open += *at == '(';
        open -= *at == ')';
        at = *at == '"' && depth < ST_NESTING_MAX ? pass_quoted(token, at, end, depth + 1) : at + 1;
    }
    if (open > 0)
        add_flaw(token, ST_FLAW_UNCLOSED_INTERPOLATION, start);
    return at;
}

static const char *pass_backslash(st_token *token, const char *at, const char *end, int depth) {
    if (byte_at(at + 1, end) == '(')
        return pass_interpolation(token, at, end, depth);
    uint32_t character;
    const char *after = st_lex_escape(at, end, &character);
    if (!after)
        add_flaw(token, byte_at(at + 1, end) == 'u' ? ST_FLAW_UNICODE_ESCAPE : ST_FLAW_ESCAPE, at);
    return after ? after : at + 1;
}

static const char *pass_quoted(st_token *token, const char *quote, const char *end, int depth) {
    const char *at = quote + 1;
    while (at < end && *at != '"' && *at != '\n')
        at = *at == '\\' ? pass_backslash(token, at, end, depth) : at + 1;
    if (byte_at(at, end) == '"')
        return at + 1;
    /* Inside an interpolation, the likelier mistake is that it lacks its `)`. */
    if (depth == 0)
        add_flaw(token, ST_FLAW_UNCLOSED_TEXT, quote);
    return at;
}

const char *st_lex_interpolation(const char *at, const char *end) {
    st_token unused = {.kind = ST_TOKEN_FLAWED};
    return pass_interpolation(&unused, at, end, 0);
}

static void check_line(st_token *token, sl_str line, sl_str indentation) {
    const char *end = st_end_of(line), *at = st_lex_blanks(line.bytes, end);
    if (at < end && !sl_str_starts_with(line, indentation))
        add_flaw(token, ST_FLAW_INDENTATION, at);
    while (at < end)
        at = *at == '\\' ? pass_backslash(token, at, end, 0) : at + 1;
}

static const char *pass_lines(st_token *token, const char *end) {
    const sl_str quotes = SL_STR("\"\"\"");
    const char *rest = st_lex_blanks(token->text.bytes + quotes.length, end), *first;
    const char *line_end = rest;
    /* Not st_lex_line, which would read a line of many such texts again for each. */
    while (line_end < end && *line_end != '\n' &&
           !sl_str_starts_with(st_between(line_end, end), quotes))
        line_end++;
    if (line_end < end && *line_end != '\n') {
        add_flaw(token, ST_FLAW_AFTER_OPENING, rest);
        return line_end + quotes.length;
    }
    if (st_lex_line(rest, end, &first).length > 0)
        add_flaw(token, ST_FLAW_AFTER_OPENING, rest);

    const char *last = first, *closing = st_lex_blanks(last, end);
    while (closing < end && !sl_str_starts_with(st_between(closing, end), quotes)) {
        st_lex_line(closing, end, &last);
        closing = st_lex_blanks(last, end);
    }
    if (closing == end) {
        add_flaw(token, ST_FLAW_UNCLOSED_LINES, token->text.bytes);
        return end;
    }
    while (first < last)
        check_line(token, st_lex_line(first, end, &first), st_between(last, closing));
    return closing + quotes.length;
}

/* The other tokens. */

bool st_lex_natural(sl_str digits, uint64_t *out) {
    *out = 0;
    for (size_t i = 0; i < digits.length; i++)
        if (__builtin_mul_overflow(*out, 10, out) ||
            __builtin_add_overflow(*out, digits.bytes[i] - '0', out))
            return false;
    return true;
}

static const char *pass_digits(const char *at, const char *end) {
    while (is_digit(byte_at(at, end)))
        at++;
    return at;
}

static const char *pass_number(st_token *token, const char *end) {
    const char *start = token->text.bytes, *at = pass_digits(start, end);
    if (byte_at(at, end) == '.' && is_digit(byte_at(at + 1, end))) {
        token->kind = ST_TOKEN_DECIMAL;
        return pass_digits(at + 1, end);
    }
    token->kind = ST_TOKEN_NATURAL;
    uint64_t value;
    if (!st_lex_natural(st_between(start, at), &value))
        add_flaw(token, ST_FLAW_LARGE_NUMBER, start);
    return at;
}

/* Spelt out, so that each comparison compiles to a test of the length and of one word. */
static inline st_token_kind kind_of_word(sl_str word) {
#define ST_MATCH_WORD(name, text)                                                                  \
    if (sl_str_equal(SL_STR(text), word))                                                          \
        return ST_TOKEN_##name;
    ST_KEYWORDS(ST_MATCH_WORD)
#undef ST_MATCH_WORD
    return ST_TOKEN_NAME;
}

static inline const char *pass_word(st_token *token, const char *end) {
    const char *at = token->text.bytes;
    for (int size = 1; size > 0; at += size) {
        while (is_letter(byte_at(at, end)) || is_digit(byte_at(at, end)))
            at++;
        size = size_if(is_alphanumeric, at, end);
    }
    token->kind = kind_of_word(st_between(token->text.bytes, at));
    return at;
}

static inline const char *pass_sign(st_token *token, const char *end) {
    const char *at = token->text.bytes;
    unsigned char byte = byte_at(at, end), next = byte_at(at + 1, end);
    if (byte >= SL_COUNT(signs))
        return at + u8_mblen((const uint8_t *)at, (size_t)(end - at));
    if (next == '=')
        token->kind = signs[byte].with_equals;
    else if (next == '>')
        token->kind = signs[byte].with_greater;
    else if (next == '.' && byte == '.')
        token->kind = ST_TOKEN_DOTS;
    if (token->kind != ST_TOKEN_FLAWED)
        return at + 2;
    token->kind = signs[byte].alone;
    return at + 1;
}

static inline const char *pass_token(st_token *token, const char *end) {
    const char *at = token->text.bytes;
    unsigned char byte = byte_at(at, end);
    if (is_letter(byte) || size_if(uc_is_property_alphabetic, at, end) > 0)
        return pass_word(token, end);
    if (is_digit(byte))
        return pass_number(token, end);
    if (byte == '"') {
        bool has_lines = byte_at(at + 1, end) == '"' && byte_at(at + 2, end) == '"';
        token->kind = has_lines ? ST_TOKEN_LINES : ST_TOKEN_TEXT;
        return has_lines ? pass_lines(token, end) : pass_quoted(token, at, end, 0);
    }
    if (at < end)
        return pass_sign(token, end);
    token->kind = ST_TOKEN_END;
    return end;
}

/* Where an editor would show the comment ending, and code following; NULL if nowhere. */
static const char *find_false_end(sl_str comment) {
    const char *end = st_end_of(comment), *found = memchr(comment.bytes, '\r', comment.length);
    for (const char *at = found; at && at < end; at++)
        if (*at != '\r' && *at != ' ' && *at != '\t')
            return found;
    return NULL;
}

void st_lex(const char *at, const char *end, st_token *out) {
    bool follows_line_break = false;
    for (ptrdiff_t size = 1; size > 0; at += size) {
        unsigned char byte = byte_at(at, end);
        if (byte == ' ' || (byte >= '\t' && byte <= '\r')) {
            follows_line_break |= byte == '\n';
            size = 1;
        } else if (byte == '/' && byte_at(at + 1, end) == '/') {
            const char *next;
            sl_str comment = st_lex_line(at, end, &next);
            const char *false_end = find_false_end(comment);
            if (false_end) {
                *out = (st_token){comment, ST_TOKEN_END, follows_line_break};
                add_flaw(out, ST_FLAW_CARRIAGE_RETURN, false_end);
                return;
            }
            size = (ptrdiff_t)comment.length;
        } else {
            size = size_if(uc_is_property_white_space, at, end);
        }
    }
    *out = (st_token){{at}, ST_TOKEN_FLAWED, follows_line_break, ST_FLAW_CHARACTER};
    out->text = st_between(at, pass_token(out, end));
}
