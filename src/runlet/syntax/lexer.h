/* lexer.h: Runlet's tokens, read one at a time. The lexer keeps no state and reports nothing: a
 * mistake is a token that no rule of the grammar takes. The source must be UTF-8. */
#ifndef SL_RUNLET_SYNTAX_LEXER_H
#define SL_RUNLET_SYNTAX_LEXER_H

#include "base/source.h"

#define RL_RESERVED_WORDS(X)                                                                       \
    X(AFTER, "after")                                                                              \
    X(AND, "and")                                                                                  \
    X(ASSERT, "assert")                                                                            \
    X(BOUNDARY, "boundary")                                                                        \
    X(BREAK, "break")                                                                              \
    X(CATCH, "catch")                                                                              \
    X(ELSE, "else")                                                                                \
    X(FAIL, "fail")                                                                                \
    X(FALSE, "false")                                                                              \
    X(FOLD, "fold")                                                                                \
    X(FOR, "for")                                                                                  \
    X(IF, "if")                                                                                    \
    X(IN, "in")                                                                                    \
    X(NOT, "not")                                                                                  \
    X(NULL, "null")                                                                                \
    X(OR, "or")                                                                                    \
    X(RETRY, "retry")                                                                              \
    X(RETURN, "return")                                                                            \
    X(SKIP, "skip")                                                                                \
    X(TRUE, "true")

typedef enum rl_token_kind {
    RL_TOKEN_STRAY, /* one character outside the language */
    RL_TOKEN_UNCLOSED_STRING,
    RL_TOKEN_END,
    RL_TOKEN_SEPARATOR, /* a whole run of them */
    RL_TOKEN_INTEGER,
    RL_TOKEN_NUMBER,         /* its exponent may lack digits */
    RL_TOKEN_STRING,         /* means just what is between its quotes */
    RL_TOKEN_ESCAPED_STRING, /* holds a backslash or a control character, valid or not */
    RL_TOKEN_OPEN_PAREN,
    RL_TOKEN_CLOSE_PAREN,
    RL_TOKEN_OPEN_SQUARE,
    RL_TOKEN_CLOSE_SQUARE,
    RL_TOKEN_OPEN_BRACE,
    RL_TOKEN_CLOSE_BRACE,
    RL_TOKEN_DOT,
    RL_TOKEN_COMMA,
    RL_TOKEN_COLON,
    RL_TOKEN_ASSIGN,
    RL_TOKEN_PLUS,
    RL_TOKEN_MINUS,
    RL_TOKEN_STAR,
    RL_TOKEN_SLASH,
    RL_TOKEN_PERCENT,
    RL_TOKEN_EQUAL,
    RL_TOKEN_NOT_EQUAL,
    RL_TOKEN_LESS,
    RL_TOKEN_LESS_EQUAL,
    RL_TOKEN_GREATER,
    RL_TOKEN_GREATER_EQUAL,
    RL_TOKEN_NAME, /* after a dot, a reserved word is one too */
#define RL_WORD_TOKEN(name, text) RL_TOKEN_##name,
    RL_RESERVED_WORDS(RL_WORD_TOKEN)
#undef RL_WORD_TOKEN
    RL_TOKEN_COUNT
} rl_token_kind;

typedef struct rl_token {
    sl_span span;
    rl_token_kind kind;
} rl_token;

/* A set of token kinds is a mask of these. */
#define RL_TOKEN_BIT(name) (UINT64_C(1) << RL_TOKEN_##name)
_Static_assert(RL_TOKEN_COUNT <= 64, "a set of tokens is one word");

static inline bool rl_token_is_in(rl_token token, uint64_t set) {
    return (set >> token.kind) & 1;
}

static inline bool rl_token_is_reserved(rl_token token) {
    return token.kind > RL_TOKEN_NAME;
}

static inline bool rl_token_is_string(rl_token token) {
    return token.kind == RL_TOKEN_STRING || token.kind == RL_TOKEN_ESCAPED_STRING;
}

/* The token after `previous`. `bracket` is the innermost one open at that point, if any. */
rl_token rl_token_after(const sl_source *source, rl_token previous, rl_token_kind bracket);

#endif
