/* parser.h: what the files of the parser share. It descends the grammar with one token in hand.
 * 1. A mistake that an insertion could mend is noted as a repair, and the parse goes on as if that
 *    had been made. So healing takes one pass, and no place in the source ever shifts.
 * 2. Any other mistake is the `fatal` one. It ends the parse, as running out of memory does: every
 *    function then gives NULL or false. */
#ifndef SL_RUNLET_SYNTAX_PARSER_H
#define SL_RUNLET_SYNTAX_PARSER_H

#include "runlet/codes.h"
#include "runlet/syntax/lexer.h"
#include "runlet/syntax/parse.h"

typedef enum rl_repair_kind {
    RL_REPAIR_UNKNOWN, /* a statement that the fatal mistake cut short */
    RL_REPAIR_SEPARATE,
    RL_REPAIR_RETURN,
    RL_REPAIR_RETURN_NULL,
    RL_REPAIR_BIND_EXPRESSION,
    RL_REPAIR_BIND_CONTROL,
    /* These are never made, since they would change what the author meant. */
    RL_REPAIR_EARLY_RETURN,
    RL_REPAIR_HELD_EARLY_RETURN,
    RL_REPAIR_SPLIT_SUBTRACTION,
    RL_REPAIR_FINAL_EXPRESSION,
    RL_REPAIR_FINAL_CONTROL
} rl_repair_kind;

typedef struct rl_repair {
    rl_repair_kind kind;
    sl_span span;
    uint32_t gap_start;   /* where the token before it ends, separators aside */
    rl_binding *binding;  /* which the repair adds: a discard, or a let still without a name */
    const rl_expr *block; /* around that binding */
} rl_repair;

typedef struct rl_parser {
    const sl_source *source;
    sl_arena *arena;
    rl_token token, previous;
    rl_token bracket;      /* the innermost open one */
    uint32_t consumed_end; /* of the last token taken, separators aside */
    uint32_t depth;
    bool may_skip;
    rl_exprs calls;

    sl_diag *fatal;
    sl_diags scratch;          /* holds `fatal` */
    sl_diags ambiguities;      /* repeated keys and chained comparisons */
    sl_diags bad_numbers;      /* reported together with the checker's errors */
    SL_VEC(rl_repair) repairs; /* in source order */
    uint32_t assertions;       /* how many so far */
    uint32_t skips;            /* how many so far, but for those of loops that have ended */
    uint32_t early_returns;    /* how many bare `if`s so far have had a `return` written in them */
    uint32_t returning_if_start; /* of the last `if`, bare or not, that had one */
    uint32_t written_block_end;  /* of the last block whose `return` was written */

    /* Clues to what the author meant by a token that does not fit. */
    uint32_t statement_start;
    const rl_expr *last_call;
    sl_span dashes;         /* the last `--` that could have started a comment */
    sl_span last_condition; /* the last expression that took in any `and` and `or` */
    sl_span last_operand;   /* the last one that did not */
    bool is_trial;          /* a copy that reads ahead to build a fix */
} rl_parser;

/* What a block belongs to, which decides the guards that it may hold. */
typedef enum rl_block_kind {
    RL_BLOCK_PROGRAM,
    RL_BLOCK_NESTED, /* of `if` or `after`: a `skip` reaches through it */
    RL_BLOCK_FOR,
    RL_BLOCK_FOLD,
    RL_BLOCK_BOUNDARY
} rl_block_kind;

#define RL_STATEMENT_ENDS (RL_TOKEN_BIT(SEPARATOR) | RL_TOKEN_BIT(CLOSE_BRACE) | RL_TOKEN_BIT(END))

/* expression.c */
rl_expr *rl_parse_expression(rl_parser *p);
rl_expr *rl_parse_condition(rl_parser *p); /* stops before a postfix `if` */
rl_expr *rl_parse_sum(rl_parser *p);       /* stops before a comparison */
bool rl_starts_expression(rl_token token);
bool rl_is_binary_operator(rl_token token);

/* control.c: `if`, `for`, `fold`, `after` and `boundary`, from their first word. */
rl_expr *rl_parse_control(rl_parser *p);
bool rl_starts_control(rl_token token);

/* literal.c */
rl_expr *rl_parse_number(rl_parser *p);
rl_expr *rl_parse_string(rl_parser *p);
rl_expr *rl_parse_word_as_string(rl_parser *p);
rl_expr *rl_parse_object(rl_parser *p);

/* statement.c */
rl_expr *rl_parse_program(rl_parser *p);
rl_expr *rl_parse_block(rl_parser *p, rl_block_kind kind);

/* mistake.c: adds an error that does not end the parse. NULL if the list is full. */
SL_PRINTF(4, 5)
sl_diag *rl_note(sl_diags *list, const sl_diag_kind *kind, sl_span span, const char *format, ...);
/* Each of these sets `fatal`. */
SL_PRINTF(4, 5)
void rl_refuse(rl_parser *p, const sl_diag_kind *kind, sl_span span, const char *format, ...);
/* The token in hand is not `expected`. True if the message says no more than that, in which case
 * the caller may know a fix. */
bool rl_refuse_token(rl_parser *p, const sl_diag_kind *kind, const char *expected);
/* Likewise where the open bracket should close, or a comma come if it `takes_commas`. */
void rl_refuse_unclosed(rl_parser *p, bool takes_commas);
/* Only if the token in hand is a lexical mistake, or part of another language's idiom. */
bool rl_refuse_if_foreign(rl_parser *p, const sl_diag_kind *kind);
/* Adds a fix to `fatal`. The replacement is NULL if there was no memory for it. */
void rl_offer(rl_parser *p, sl_span span, const char *replacement, const char *description);
/* Offers to remove the separators between the last token taken and `next`. */
void rl_offer_joining(rl_parser *p, rl_token next);

/* idiom.c: sets `fatal` if the token in hand is part of another language's idiom. */
bool rl_refuse_idiom(rl_parser *p, const sl_diag_kind *kind);

/* repair.c: gives the repairs as warnings and names their bindings, if all can be made. */
bool rl_make_repairs(rl_parser *p, sl_diags *diags);
/* Reports the first repair as an error, if there is one, and mentions a `later` error in it. */
bool rl_report_first_repair(rl_parser *p, sl_diags *diags, const sl_diag *later);

static inline bool rl_at(const rl_parser *p, rl_token_kind kind) {
    return p->token.kind == kind;
}

static inline rl_token rl_peek(const rl_parser *p) {
    return rl_token_after(p->source, p->token, p->bracket.kind);
}

static inline void rl_advance(rl_parser *p) {
    if (!rl_at(p, RL_TOKEN_SEPARATOR))
        p->consumed_end = p->token.span.end;
    p->previous = p->token;
    p->token = rl_peek(p);
}

static inline bool rl_accept(rl_parser *p, rl_token_kind kind) {
    if (!rl_at(p, kind))
        return false;
    rl_advance(p);
    return true;
}

static inline bool rl_expect(rl_parser *p, rl_token_kind kind, const char *expected) {
    if (rl_accept(p, kind))
        return true;
    rl_refuse_token(p, &RL1008, expected);
    return false;
}

/* Takes the opening bracket in hand, and gives the one around it for rl_close. */
static inline rl_token rl_open(rl_parser *p) {
    rl_token outer = p->bracket;
    p->bracket = p->token;
    rl_advance(p);
    return outer;
}

/* Each kind of closing bracket is declared just after its opening one. */
static inline bool rl_at_closer(const rl_parser *p) {
    return p->token.kind == p->bracket.kind + 1;
}

static inline bool rl_close(rl_parser *p, rl_token outer, bool takes_commas) {
    if (!rl_at_closer(p)) {
        rl_refuse_unclosed(p, takes_commas);
        return false;
    }
    p->bracket = outer;
    rl_advance(p);
    return true;
}

/* From `start` to the end of the last token taken. */
static inline sl_span rl_span_from(const rl_parser *p, uint32_t start) {
    return (sl_span){start, p->consumed_end};
}

static inline sl_span rl_point(uint32_t offset) {
    return (sl_span){offset, offset};
}

static inline sl_str rl_text(const rl_parser *p, sl_span span) {
    return sl_source_slice(p->source, span);
}

static inline sl_str rl_text_from(const rl_parser *p, uint32_t start) {
    return rl_text(p, (sl_span){start, (uint32_t)p->source->text.length});
}

enum {
    RL_EXCERPT_BYTES = 60
};

/* The start of a text's first line, short enough for a message. */
sl_str rl_excerpt(const rl_parser *p, sl_span span);

static inline rl_expr *rl_new_expr(rl_parser *p, rl_expr_kind kind, sl_span span) {
    rl_expr *expr = SL_NEW(p->arena, rl_expr);
    if (expr) {
        expr->kind = kind;
        expr->span = span;
    }
    return expr;
}

static inline rl_binding *rl_new_binding(rl_parser *p, rl_binding_kind kind, sl_span name) {
    rl_binding *binding = sl_arena_take(p->arena, sizeof *binding);
    if (binding)
        *binding = (rl_binding){.kind = kind, .name = rl_text(p, name), .span = name};
    return binding;
}

#endif
