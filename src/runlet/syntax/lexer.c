#include "runlet/syntax/lexer.h"

#include <unictype.h>
#include <unistr.h>

#include "runlet/syntax/parse.h"

/* After these an expression is unfinished, so a line feed does not end it. */
static const uint64_t continues_line =
    RL_TOKEN_BIT(ASSIGN) | RL_TOKEN_BIT(COMMA) | RL_TOKEN_BIT(COLON) | RL_TOKEN_BIT(PLUS) |
    RL_TOKEN_BIT(MINUS) | RL_TOKEN_BIT(STAR) | RL_TOKEN_BIT(SLASH) | RL_TOKEN_BIT(PERCENT) |
    RL_TOKEN_BIT(EQUAL) | RL_TOKEN_BIT(NOT_EQUAL) | RL_TOKEN_BIT(LESS) | RL_TOKEN_BIT(LESS_EQUAL) |
    RL_TOKEN_BIT(GREATER) | RL_TOKEN_BIT(GREATER_EQUAL) | RL_TOKEN_BIT(AND) | RL_TOKEN_BIT(OR) |
    RL_TOKEN_BIT(NOT) | RL_TOKEN_BIT(IN) | RL_TOKEN_BIT(IF) | RL_TOKEN_BIT(ELSE);

/* What a character is by itself, and with a `=` after it. The rest are stray. */
static const struct {
    uint8_t alone, with_equals;
} signs[128] = {
    ['('] = {RL_TOKEN_OPEN_PAREN},
    [')'] = {RL_TOKEN_CLOSE_PAREN},
    ['['] = {RL_TOKEN_OPEN_SQUARE},
    [']'] = {RL_TOKEN_CLOSE_SQUARE},
    ['{'] = {RL_TOKEN_OPEN_BRACE},
    ['}'] = {RL_TOKEN_CLOSE_BRACE},
    ['.'] = {RL_TOKEN_DOT},
    [','] = {RL_TOKEN_COMMA},
    [':'] = {RL_TOKEN_COLON},
    ['+'] = {RL_TOKEN_PLUS},
    ['-'] = {RL_TOKEN_MINUS},
    ['*'] = {RL_TOKEN_STAR},
    ['/'] = {RL_TOKEN_SLASH},
    ['%'] = {RL_TOKEN_PERCENT},
    ['='] = {RL_TOKEN_ASSIGN, RL_TOKEN_EQUAL},
    ['!'] = {RL_TOKEN_STRAY, RL_TOKEN_NOT_EQUAL},
    ['<'] = {RL_TOKEN_LESS, RL_TOKEN_LESS_EQUAL},
    ['>'] = {RL_TOKEN_GREATER, RL_TOKEN_GREATER_EQUAL},
};

static inline unsigned char byte_at(sl_str text, uint32_t at) {
    return at < text.length ? (unsigned char)text.bytes[at] : 0;
}

static inline bool is_digit(unsigned char byte) {
    return byte >= '0' && byte <= '9';
}

static inline bool is_letter(unsigned char byte) {
    return ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || byte == '_';
}

static inline rl_token token_of(rl_token_kind kind, uint32_t start, uint32_t end) {
    return (rl_token){{start, end}, kind};
}

/* Passes blanks and comments, and line feeds if they do not count. */
static inline uint32_t skip_blanks(sl_str text, uint32_t at, bool line_feeds_too) {
    for (;;) {
        unsigned char byte = byte_at(text, at);
        if (byte == ' ' || byte == '\t' || byte == '\r' || (byte == '\n' && line_feeds_too)) {
            at++;
        } else if (byte == '#' || (byte == '/' && byte_at(text, at + 1) == '/')) {
            const char *line_end = memchr(text.bytes + at, '\n', text.length - at);
            at = (uint32_t)(line_end ? (size_t)(line_end - text.bytes) : text.length);
        } else {
            return at;
        }
    }
}

static uint32_t skip_digits(sl_str text, uint32_t at) {
    while (is_digit(byte_at(text, at)))
        at++;
    return at;
}

static rl_token read_separators(sl_str text, uint32_t start) {
    uint32_t at = start;
    do
        at = skip_blanks(text, at + 1, true);
    while (byte_at(text, at) == ';');
    return token_of(RL_TOKEN_SEPARATOR, start, at);
}

static rl_token read_number(sl_str text, uint32_t start) {
    uint32_t whole_end = skip_digits(text, start), at = whole_end;
    if (byte_at(text, at) == '.' && is_digit(byte_at(text, at + 1)))
        at = skip_digits(text, at + 1);
    if (byte_at(text, at) == 'e' || byte_at(text, at) == 'E') {
        bool has_sign = byte_at(text, at + 1) == '+' || byte_at(text, at + 1) == '-';
        at = skip_digits(text, at + 1 + has_sign);
    }
    return token_of(at == whole_end ? RL_TOKEN_INTEGER : RL_TOKEN_NUMBER, start, at);
}

static rl_token read_string(sl_str text, uint32_t start) {
    rl_token_kind kind = RL_TOKEN_STRING;
    unsigned char quote = byte_at(text, start);
    for (uint32_t at = start + 1; at < text.length; at++) {
        unsigned char byte = byte_at(text, at);
        if (byte == quote)
            return token_of(kind, start, at + 1);
        if (byte == '\\' || byte < ' ') {
            kind = RL_TOKEN_ESCAPED_STRING;
            at += byte == '\\';
        }
    }
    return token_of(RL_TOKEN_UNCLOSED_STRING, start, (uint32_t)text.length);
}

/* The size of the character beyond ASCII at `at`, if it has the property; otherwise 0. */
static uint32_t size_if(bool (*has_property)(ucs4_t), sl_str text, uint32_t at) {
    ucs4_t character;
    int size = u8_mbtoucr(&character, (const uint8_t *)text.bytes + at, text.length - at);
    return size > 0 && has_property(character) ? (uint32_t)size : 0;
}

static inline bool starts_word(sl_str text, uint32_t at) {
    unsigned char byte = byte_at(text, at);
    return byte < 0x80 ? is_letter(byte) : size_if(uc_is_property_xid_start, text, at) > 0;
}

static inline uint32_t skip_word(sl_str text, uint32_t at) {
    for (;;) {
        unsigned char byte = byte_at(text, at);
        if (is_letter(byte) || is_digit(byte)) {
            at++;
            continue;
        }
        uint32_t size = byte < 0x80 ? 0 : size_if(uc_is_property_xid_continue, text, at);
        if (size == 0)
            return at;
        at += size;
    }
}

/* Spelt out, so that each comparison compiles to a test of the length and of one word. */
static inline rl_token_kind kind_of_word(sl_str word) {
#define RL_MATCH_WORD(name, text)                                                                  \
    if (word.length == sizeof(text) - 1 && memcmp(word.bytes, text, sizeof(text) - 1) == 0)        \
        return RL_TOKEN_##name;
    RL_RESERVED_WORDS(RL_MATCH_WORD)
#undef RL_MATCH_WORD
    return RL_TOKEN_NAME;
}

rl_token rl_token_after(const sl_source *source, rl_token previous, rl_token_kind bracket) {
    sl_str text = source->text;
    bool line_goes_on = bracket == RL_TOKEN_OPEN_PAREN || bracket == RL_TOKEN_OPEN_SQUARE ||
                        rl_token_is_in(previous, continues_line);
    uint32_t start = skip_blanks(text, previous.span.end, line_goes_on);
    if (starts_word(text, start)) {
        rl_token word = token_of(RL_TOKEN_NAME, start, skip_word(text, start));
        if (previous.kind != RL_TOKEN_DOT)
            word.kind = kind_of_word(sl_source_slice(source, word.span));
        return word;
    }
    if (start == text.length)
        return token_of(RL_TOKEN_END, start, start);
    unsigned char byte = byte_at(text, start);
    if (byte == '\n' || byte == ';')
        return read_separators(text, start);
    if (byte == '"' || byte == '\'')
        return read_string(text, start);
    if (is_digit(byte))
        return read_number(text, start);
    if (byte >= SL_COUNT(signs)) {
        uint32_t character;
        return token_of(RL_TOKEN_STRAY, start, start + sl_source_read(source, start, &character));
    }
    if (signs[byte].with_equals && byte_at(text, start + 1) == '=')
        return token_of(signs[byte].with_equals, start, start + 2);
    return token_of(signs[byte].alone, start, start + 1);
}

bool rl_is_word(sl_str text) {
    return text.length <= RL_MAX_SOURCE_BYTES && starts_word(text, 0) &&
           skip_word(text, 0) == text.length;
}

bool rl_is_reserved(sl_str word) {
    return kind_of_word(word) != RL_TOKEN_NAME;
}
