/* checker.h: what the passes of the checker share. In order, they resolve names (names.c), work
 * out schemas (expressions.c) and, if there is no error, warn (unused.c, warnings.c, order.c,
 * patterns.c). Everything lives in the diagnostics' arena. Once that has failed, no further pass
 * starts. */
#ifndef SL_RUNLET_CHECK_CHECKER_H
#define SL_RUNLET_CHECK_CHECKER_H

#include "base/nearest.h"
#include "runlet/check/check.h"
#include "runlet/codes.h"
#include "vm/native.h"

#define RL_NEVER_DEMANDED UINT32_MAX

typedef struct rl_declaration {
    rl_binding *binding;
    /* While names are resolved. */
    struct rl_declaration *shadowed;
    struct rl_symbol *symbol;
    uint32_t block_depth;
    uint32_t noted_serial;   /* every open statement up to this one has it in `uses`, or holds it */
    uint32_t shadower_count; /* the open statements that bind its name again */
    /* For the warnings. */
    uint64_t accumulators; /* a bit for each enclosing fold whose accumulator it depends on */
    bool is_read_by_shadower;
    const uint32_t *block_phase; /* where the walk is in its block */
    /* The first in which it may be demanded. A block's groups and guards take turns: its first
     * group is phase 0, its first guard phase 1, and so on. */
    uint32_t phase;
    uint32_t search_serial;
} rl_declaration;

/* An error that accounts for all that is wrong within a span. */
typedef struct rl_explanation {
    const sl_diag *diag;
    sl_span span;
} rl_explanation;

typedef struct rl_checker {
    sl_arena *arena;
    const sl_source *source;
    const rl_environment *environment;
    sl_diags *diags;
    uint32_t pass_start; /* the number of diagnostics before this pass */
    SL_VEC(rl_explanation) explanations;
    int64_t work_left;
    bool has_writes;
} rl_checker;

/* ---- The passes. ---- */

void rl_resolve_names(rl_checker *c, rl_tree *tree);
const sl_schema *rl_check_expression(rl_checker *c, rl_expr *expr);
void rl_warn_of_unused(rl_checker *c, rl_tree *tree);
void rl_warn_of_idle_forms(rl_checker *c, rl_tree *tree);
void rl_warn_of_races(rl_checker *c, rl_tree *tree);
void rl_keep_written_order(rl_checker *c, rl_tree *tree); /* last, since it changes the tree */
void rl_warn_of_backspaces(rl_checker *c, rl_tree *tree);

/* The literal pattern of a call to an intrinsic, if it has one (patterns.c). */
void rl_check_pattern(rl_checker *c, const rl_expr *call);

enum {
    RL_WORK_PER_PROPERTY = 6 /* of an Object that is merged; checking an expression is 1 */
};

/* Work that could grow faster than the source is paid for here. When nothing is left, the answer
 * is Any or "it may work", which leaves the matter to the run. */
static inline bool rl_spend(rl_checker *c, size_t work) {
    c->work_left -= (int64_t)work;
    return c->work_left >= 0;
}

static inline bool rl_is_write(const rl_expr *expr) {
    return expr->kind == RL_EXPR_CALL && expr->as.call.tool &&
           expr->as.call.tool->effect != SL_EFFECT_PURE;
}

/* ---- Reporting (report.c). Each function accepts a NULL diagnostic. ---- */

/* False once the pass has reported more than anyone would read. */
bool rl_may_report(rl_checker *c);

/* The diagnostic, or NULL; then the arguments of the message are not even evaluated. */
#define RL_REPORT(c, code, span, ...)                                                              \
    (rl_may_report(c) ? sl_diag_add((c)->diags, &(code), span, __VA_ARGS__) : NULL)

/* Adds to the end of the message. */
SL_PRINTF(3, 4) void rl_advise(rl_checker *c, sl_diag *diag, const char *format, ...);

/* Offers to replace the span. */
SL_PRINTF(5, 6)
void rl_offer_fix(rl_checker *c, sl_diag *diag, sl_span span, const char *description,
                  const char *format, ...);

void rl_list_candidates(rl_checker *c, sl_diag *diag, const sl_nearest *nearest);
/* Lists the candidates, and if the first is likely, advises it and offers it for the span,
 * unless that is empty. */
bool rl_suggest(rl_checker *c, sl_diag *diag, const sl_nearest *nearest, sl_span span);
void rl_advise_nearest(rl_checker *c, sl_diag *diag, const char *lead, const sl_nearest *nearest);
sl_nearest rl_nearest_properties(rl_checker *c, const sl_schema *schema, sl_str wanted);

/* Makes the other errors that start in the span, a name with a hyphen, defer to this one. */
void rl_explain_span(rl_checker *c, const sl_diag *diag, sl_span span);

/* Texts for messages, cut short if long. */
const char *rl_shown(rl_checker *c, sl_str text);
const char *rl_shown_source(rl_checker *c, sl_span span);
const char *rl_shown_schema(rl_checker *c, const sl_schema *schema);
/* In full, as a string literal. */
const char *rl_quoted(rl_checker *c, sl_str text);

static inline sl_str rl_source_text(const rl_checker *c, sl_span span) {
    return (sl_str){c->source->text.bytes + span.start, span.end - span.start};
}

/* The span grown over the neighbouring words, hyphens and, if asked, dots. */
sl_span rl_hyphenated_span(const rl_checker *c, sl_span span, bool over_dots);

/* ---- Names that are not there (unknown.c, idioms.c). ---- */

/* Of a dotted path. */
sl_str rl_first_part(sl_str path);
sl_str rl_last_part(sl_str path);

/* `chain` is the expression that the name starts, or NULL. The caller has asked rl_may_report. */
sl_diag *rl_report_unknown_name(rl_checker *c, const rl_expr *name, const rl_expr *chain,
                                const sl_nearest *visible);
/* With `has_receiver`, the path starts with a binding. */
void rl_report_unknown_callable(rl_checker *c, const rl_expr *call, bool has_receiver);

/* How Runlet does what other languages have a function of some name for. */
typedef struct rl_idiom {
    const sl_native *intrinsics[4]; /* those that do it, then NULL */
    const char *advice;             /* or else this, or NULL */
} rl_idiom;

rl_idiom rl_idiom_for(sl_str name);
/* False if there is nothing to say. */
bool rl_advise_idiom(rl_checker *c, sl_diag *diag, rl_idiom idiom);
/* Such as `text.slice(s, start, end?)`. */
const char *rl_shown_intrinsic(rl_checker *c, const sl_native *intrinsic);

/* ---- Schemas of the larger forms (operators.c, fields.c, calls.c, fold.c). ---- */

#define RL_KIND(name) (1U << SL_SCHEMA_##name)
#define RL_NUMERIC (RL_KIND(INTEGER) | RL_KIND(NUMBER))
#define RL_KEYED (RL_KIND(OBJECT) | RL_KIND(MAP))

static inline bool rl_is_of(const sl_schema *schema, unsigned kinds) {
    return kinds >> schema->kind & 1;
}

/* Whether a value of the schema might be of one of these kinds. */
bool rl_may_be(const sl_schema *schema, unsigned kinds);

/* What a List, Object or Map holds. */
static inline const sl_schema *rl_contents(const sl_schema *schema) {
    return schema->item->kind == SL_SCHEMA_NEVER ? &sl_schema_any : schema->item;
}

/* A value that a fold's body may leave in the accumulator. */
typedef struct rl_outcome {
    const sl_schema *schema;
    sl_span span;
} rl_outcome;
typedef SL_VEC(rl_outcome) rl_outcomes;

/* Adds the values of its `break` statements, which only a fold's body has, to `breaks`. */
const sl_schema *rl_check_block(rl_checker *c, rl_block *block, rl_outcomes *breaks);
/* Gives the schema of an element. */
const sl_schema *rl_check_collection(rl_checker *c, rl_expr *collection);
void rl_require_condition(rl_checker *c, const rl_expr *condition, const sl_schema *schema);
const sl_schema *rl_check_chain(rl_checker *c, rl_expr *chain);
const sl_schema *rl_check_logic(rl_checker *c, rl_expr *logic);
const sl_schema *rl_check_field(rl_checker *c, const sl_schema *receiver, const rl_step *step);
void rl_check_key_test(rl_checker *c, const rl_expr *key, const sl_schema *container, sl_span span);
const sl_schema *rl_check_call(rl_checker *c, rl_expr *call);
const sl_schema *rl_check_fail(rl_checker *c, rl_expr *fail);
const sl_schema *rl_check_fold(rl_checker *c, rl_expr *fold);

#endif
