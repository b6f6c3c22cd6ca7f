/* parser.h: what the files of the parser share.
 * A mistake, or the want of memory, is sticky until the next declaration: the token in hand stays
 * ST_TOKEN_END, so every loop ends, and no node is made. So a rule need not ask whether its parts
 * were parsed, but may not look into them without asking. */
#ifndef SL_STAAL_SYNTAX_PARSER_H
#define SL_STAAL_SYNTAX_PARSER_H

#include "base/diag.h"
#include "base/table.h"
#include "staal/syntax/lexer.h"
#include "staal/syntax/tree.h"

enum {
    /* Of statements and expressions together. The rest is for leaves that the rewrites add. */
    ST_LEVELS_MAX = ST_DEPTH_MAX - 48
};

typedef struct st_parser {
    sl_str text;
    uint32_t base;
    sl_arena *arena;
    sl_diags *diags;
    sl_table type_parameters; /* from a name to the start of the last list that had it */

    const char *end; /* of the text, or of the interpolation being read */
    st_token token;
    sl_str previous;
    bool failed;
    sl_diag *mistake; /* the one that it failed with */

    size_t indentation; /* of the current declaration */
    sl_str bracket;     /* the innermost open one; empty if none is */
    st_token suspect;   /* the word that the current statement may be meant to start with */
    bool is_in_head;    /* of `if`, `for` or `match`, where a `{` starts the block */
    int nesting;
    uint32_t level, deepest; /* statements around this place; the most levels reached so far */
} st_parser;

/* Tokens and places. */

static inline uint32_t st_offset(const st_parser *p, const char *at) {
    return p->base + (uint32_t)(at - p->text.bytes);
}

static inline sl_span st_span_of(const st_parser *p, sl_str text) {
    return (sl_span){st_offset(p, text.bytes), st_offset(p, st_end_of(text))};
}

static inline sl_span st_here(const st_parser *p) {
    return st_span_of(p, p->token.text);
}

/* From the start of `first` to the end of the last token taken. */
static inline sl_span st_since(const st_parser *p, sl_span first) {
    return (sl_span){first.start, st_offset(p, st_end_of(p->previous))};
}

static inline bool st_at(const st_parser *p, st_token_kind kind) {
    return p->token.kind == kind;
}

static inline bool st_at_word(const st_parser *p, const char *word) {
    return st_at(p, ST_TOKEN_NAME) && sl_str_equal(sl_str_of(word), p->token.text);
}

static inline st_token st_token_after(const st_parser *p, const st_token *token) {
    st_token next;
    st_lex(st_end_of(token->text), p->end, &next);
    return next;
}

static inline st_token_kind st_peek(const st_parser *p) {
    return st_token_after(p, &p->token).kind;
}

static inline void st_advance(st_parser *p) {
    if (!p->failed) {
        p->previous = p->token.text;
        st_lex(st_end_of(p->previous), p->end, &p->token);
    }
}

static inline bool st_accept(st_parser *p, st_token_kind kind) {
    bool is_there = st_at(p, kind);
    if (is_there)
        st_advance(p);
    return is_there;
}

static inline bool st_accept_word(st_parser *p, const char *word) {
    return st_at_word(p, word) && st_accept(p, ST_TOKEN_NAME);
}

/* parser.c */

void st_stop_parsing(st_parser *p);

/* A copy in the arena, or NULL. */
void *st_keep_node(st_parser *p, const void *node, size_t size);
#define ST_KEEP(p, node) st_keep_node(p, &(node), sizeof(node))
#define ST_ADD(p, vec, item)                                                                       \
    do {                                                                                           \
        if (!(p)->failed && !SL_PUSH((p)->arena, vec, item))                                       \
            st_stop_parsing(p);                                                                    \
    } while (false)

/* Whether there may be one more level of nesting, which the caller then takes off again. */
bool st_nest(st_parser *p);
/* Notes that something at `span` reaches `height` levels below the current statement. */
void st_reach_down(st_parser *p, uint32_t height, sl_span span);

/* `what` is a phrase for the message, as in "the field's name". */
void st_expect_token(st_parser *p, st_token_kind kind, const char *what);
st_name st_parse_name(st_parser *p, const char *what);
st_name st_parse_label(st_parser *p, const char *what); /* a name or a keyword */
st_qualified st_parse_qualified(st_parser *p, const char *what);
st_dotted st_parse_path(st_parser *p, const char *what);
uint64_t st_parse_natural(st_parser *p, const char *what);
/* A label or a position; or two positions, as in `t.0.1`. Gives how many. */
int st_parse_steps(st_parser *p, st_name steps[2]);
void st_join_steps(st_parser *p, st_dotted *path);

/* Takes one of `words`, which end in NULL, unless it is in `seen` already. Gives its index, or -1.
 */
int st_parse_key(st_parser *p, const char *noun, const char *const *words, unsigned *seen);

/* How the items between two brackets are set apart. */
typedef enum st_commas {
    ST_COMMAS_BETWEEN,
    ST_COMMAS_TRAILING, /* one may also follow the last item */
    ST_COMMAS_OPTIONAL,
    ST_COMMAS_NONE
} st_commas;

typedef struct st_brackets {
    st_token_kind closer;
    st_commas commas;
    uint32_t least, count; /* of items */
    sl_str outer;
    bool was_in_head;
} st_brackets;

/* `for (st_brackets b = st_open_brackets(..); st_more_items(p, &b);)` visits each item, and takes
 * the closing bracket. Without such a loop, st_close_brackets takes it. */
st_brackets st_open_brackets(st_parser *p, st_token_kind opener, st_commas commas, uint32_t least);
bool st_more_items(st_parser *p, st_brackets *brackets);
void st_close_brackets(st_parser *p, const st_brackets *brackets);

/* mistake.c. Each of these stops the parser, and reports nothing if it has stopped already. */

SL_PRINTF(3, 4) void st_syntax_error(st_parser *p, sl_span span, const char *format, ...);
/* The token in hand cannot stand here. Says so as `message` does, unless it has a flaw or shows a
 * habit from another language. */
void st_unexpected(st_parser *p, const char *message);
/* Likewise, with a message that names the token and what could stand there. */
SL_PRINTF(2, 3) void st_expected(st_parser *p, const char *format, ...);
void st_report_flaw(st_parser *p);
void st_refuse_nesting(st_parser *p, sl_span span);

/* The start of a token, short enough to quote. */
sl_str st_excerpt(sl_str text);

/* parse.c */

/* Whether the token starts a declaration, and starts its line no further in than the current one.
 */
bool st_outdents_declaration(const st_parser *p, const st_token *token);

/* The grammar. */

st_syn_import st_parse_import(st_parser *p);
st_syn_declaration *st_parse_declaration(st_parser *p);
bool st_starts_declaration(const st_parser *p, const st_token *token);

typedef enum st_function_form {
    ST_FORM_DECLARED,
    ST_FORM_LIBRARY,
    ST_FORM_INTERFACE,
    ST_FORM_FOREIGN,
    ST_FORM_LAMBDA
} st_function_form;

/* From its `fn`, `action` or `canonical` on. */
st_syn_function *st_parse_function(st_parser *p, st_function_form form);
st_syn_type *st_parse_type(st_parser *p);
st_syn_block st_parse_block(st_parser *p);
st_syn_expr *st_parse_expression(st_parser *p);
bool st_starts_expression(st_token_kind kind);
st_syn_expr *st_parse_number(st_parser *p);
st_syn_expr *st_parse_text(st_parser *p);
/* Takes the currency that is in hand. */
sl_value st_parse_money(st_parser *p, sl_str amount);

/* An expression is put together on the stack, with each of its parts passed through st_part_of.
 * Its span need only start in the right place. */
static inline st_syn_expr *st_part_of(st_syn_expr *whole, st_syn_expr *part) {
    if (part && part->height > whole->height)
        whole->height = part->height;
    return part;
}

st_syn_expr *st_finish_expr(st_parser *p, st_syn_expr *expr);

#endif
