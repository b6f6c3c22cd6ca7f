/* lexer.h: Staal's tokens, read one at a time. The lexer keeps no state and reports nothing: a
 * mistake is a token that no rule of the grammar takes. The source must be UTF-8. */
#ifndef SL_STAAL_SYNTAX_LEXER_H
#define SL_STAAL_SYNTAX_LEXER_H

#include "base/str.h"

enum {
    ST_NESTING_MAX = 256
};

#define ST_SYMBOLS(X)                                                                              \
    X(OPEN_PAREN, "(")                                                                             \
    X(CLOSE_PAREN, ")")                                                                            \
    X(OPEN_SQUARE, "[")                                                                            \
    X(CLOSE_SQUARE, "]")                                                                           \
    X(OPEN_BRACE, "{")                                                                             \
    X(CLOSE_BRACE, "}")                                                                            \
    X(LESS, "<")                                                                                   \
    X(GREATER, ">")                                                                                \
    X(COMMA, ",")                                                                                  \
    X(COLON, ":")                                                                                  \
    X(DOT, ".")                                                                                    \
    X(DOTS, "..")                                                                                  \
    X(AT, "@")                                                                                     \
    X(ARROW, "->")                                                                                 \
    X(FAT_ARROW, "=>")                                                                             \
    X(ASSIGN, "=")                                                                                 \
    X(EQUAL, "==")                                                                                 \
    X(NOT_EQUAL, "!=")                                                                             \
    X(LESS_EQUAL, "<=")                                                                            \
    X(GREATER_EQUAL, ">=")                                                                         \
    X(PLUS, "+")                                                                                   \
    X(MINUS, "-")                                                                                  \
    X(STAR, "*")                                                                                   \
    X(SLASH, "/")

#define ST_KEYWORDS(X)                                                                             \
    X(AND, "and")                                                                                  \
    X(BREAK, "break")                                                                              \
    X(BUDGET, "budget")                                                                            \
    X(CAP, "cap")                                                                                  \
    X(CONTINUE, "continue")                                                                        \
    X(DONE, "done")                                                                                \
    X(ELSE, "else")                                                                                \
    X(FALSE, "false")                                                                              \
    X(FN, "fn")                                                                                    \
    X(FOR, "for")                                                                                  \
    X(IF, "if")                                                                                    \
    X(IMPORT, "import")                                                                            \
    X(IN, "in")                                                                                    \
    X(LET, "let")                                                                                  \
    X(LOOP, "loop")                                                                                \
    X(NOT, "not")                                                                                  \
    X(OR, "or")                                                                                    \
    X(PROPOSE, "propose")                                                                          \
    X(PUB, "pub")                                                                                  \
    X(REPEAT, "repeat")                                                                            \
    X(RETURN, "return")                                                                            \
    X(SET, "set")                                                                                  \
    X(TRUE, "true")                                                                                \
    X(TRY, "try")                                                                                  \
    X(TYPE, "type")                                                                                \
    X(VALIDATE, "validate")

/* A closing bracket's kind follows its opening one's. */
typedef enum st_token_kind {
    ST_TOKEN_FLAWED,
    ST_TOKEN_END,
    ST_TOKEN_NATURAL,
    ST_TOKEN_DECIMAL,
    ST_TOKEN_TEXT,
    ST_TOKEN_LINES, /* a text between `"""` */
#define ST_TOKEN_KIND(name, text) ST_TOKEN_##name,
    ST_SYMBOLS(ST_TOKEN_KIND)
    /* The kinds from here on are words. */
    ST_TOKEN_NAME,
    ST_KEYWORDS(ST_TOKEN_KIND)
#undef ST_TOKEN_KIND
    ST_TOKEN_KINDS
} st_token_kind;

typedef enum st_flaw {
    ST_FLAW_CHARACTER,
    ST_FLAW_CARRIAGE_RETURN,
    ST_FLAW_LARGE_NUMBER,
    ST_FLAW_UNCLOSED_TEXT,
    ST_FLAW_UNCLOSED_LINES,
    ST_FLAW_AFTER_OPENING,
    ST_FLAW_INDENTATION,
    ST_FLAW_ESCAPE,
    ST_FLAW_UNICODE_ESCAPE,
    ST_FLAW_EMPTY_INTERPOLATION,
    ST_FLAW_UNCLOSED_INTERPOLATION,
    ST_FLAW_NESTING
} st_flaw;

typedef struct st_token {
    sl_str text;
    st_token_kind kind;
    bool follows_line_break;
    /* Of a flawed token: the first thing wrong with it. */
    st_flaw flaw;
    uint32_t flaw_offset;
} st_token;

static inline const char *st_end_of(sl_str text) {
    return text.bytes + text.length;
}

static inline sl_str st_between(const char *start, const char *end) {
    return (sl_str){start, (size_t)(end - start)};
}

/* The first token from `at` on. */
void st_lex(const char *at, const char *end, st_token *out);

/* False if the digits stand for more than 64 bits hold. */
bool st_lex_natural(sl_str digits, uint64_t *out);

/* For taking apart a text token that has no flaw. */

/* Gives the end of the escape at `at`, or NULL if it is not a valid one. */
const char *st_lex_escape(const char *at, const char *end, uint32_t *character);
/* Gives the place after the `)` that closes the `\(` at `at`. */
const char *st_lex_interpolation(const char *at, const char *end);
/* The line that starts at `at`, without its LF or CRLF; *next is where the one after it starts. */
sl_str st_lex_line(const char *at, const char *end, const char **next);
/* Passes spaces and tabs. */
const char *st_lex_blanks(const char *at, const char *end);

#endif
