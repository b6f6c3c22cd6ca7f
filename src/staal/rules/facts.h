/* facts.h: the call graph, and what holds of each function through all that it can reach.
 * Everything lives in the arena of the st_facts; the core and the diagnostics are borrowed.
 * Chains of calls may be of any length, so nothing here recurses along one. */
#ifndef SL_STAAL_RULES_FACTS_H
#define SL_STAAL_RULES_FACTS_H

#include "base/diag.h"
#include "staal/core/core.h"

typedef enum st_fact {
    ST_IMPURE,
    ST_MAY_FAIL,
    ST_MAY_DIVERGE,
    ST_REACHES_MODEL,
    ST_READS_CONSOLE,
    /* That part of its worst-case cost is above zero. */
    ST_SPENDS_CALLS,
    ST_SPENDS_TOKENS,
    ST_NEEDS_TRUST, /* somewhere in its body or its lambdas */
    /* These are of its own body alone. */
    ST_HAS_REQUEST,
    ST_HAS_BLIND_TO,
    ST_HAS_DONE,
    ST_HAS_ERROR,
    ST_FACT_COUNT
} st_fact;

/* Why a fact holds: an expression or a statement of the function's own body. */
typedef struct st_witness {
    const st_expr *expr;
    const st_statement *statement;
    const struct st_witness *root; /* where a chain of calls ends; itself, if there is none */
} st_witness;

typedef struct st_summary st_summary;

/* A call, a library action, or a function made into a value. */
typedef struct st_use {
    st_summary *user, *used;
    const st_expr *expr;
    uint32_t carries; /* a bit for each fact that passes to the user */
    struct st_use *next_of_user, *next_of_used;
} st_use;

struct st_summary {
    st_function *function;
    st_use *uses, *users;
    const st_witness *why[ST_FACT_COUNT]; /* NULL where the fact does not hold */
    bool *is_answer; /* for each variable: bound to a `propose`, and never set */
};

typedef struct st_facts {
    sl_arena arena;
    sl_diags *diags;
    st_summary *summaries; /* one for each function of the core */
    uint32_t count;
} st_facts;

/* Sets every field but `diags`. False when out of memory. */
bool st_facts_find(st_facts *facts, const st_core *core);

static inline st_summary *st_summary_of(const st_facts *facts, const st_function *function) {
    return &facts->summaries[function->index];
}

static inline bool st_holds(const st_facts *facts, const st_function *function, st_fact fact) {
    return st_summary_of(facts, function)->why[fact];
}

/* Adds notes that lead from a function's body to the cause of a fact that holds of it. */
void st_explain_fact(const st_facts *facts, sl_diag *diag, const st_function *function,
                     st_fact fact);

/* Whether the expression itself, operands aside, may keep execution from going on. */
bool st_is_partial(const st_facts *facts, const st_function *within, const st_expr *expr,
                   bool is_tried);

/* ---- Reading the core. ---- */

static inline bool st_is_call(const st_expr *expr) {
    return expr->kind == ST_EXPR_CALL || expr->kind == ST_EXPR_PARALLEL;
}

/* The function that a call or a library action runs; NULL for any other expression. */
const st_function *st_callee(const st_expr *expr);

/* The parameter that an operand is given to; NULL if there is none. */
const st_variable *st_parameter_of(const st_expr *expr, uint32_t operand);

/* Whether an operand is an instruction, SQL, or the argument of a `@trusted` parameter. */
bool st_needs_trust(const st_expr *expr, uint32_t operand);

/* The most times that a `repeat`, a `for` or a `parallel` goes round. */
uint64_t st_rounds(const st_statement *loop);
uint64_t st_tasks(const st_expr *parallel);

static inline bool st_is_loop(const st_statement *statement) {
    return statement->kind == ST_STATEMENT_FOR || statement->kind == ST_STATEMENT_REPEAT ||
           statement->kind == ST_STATEMENT_LOOP;
}

/* The blocks directly inside a statement, by number; NULL past the last. */
const st_block *st_inner_block(const st_statement *statement, uint32_t number);

/* Appends a few words for what an expression does, such as "a call of `pay`". */
void st_describe(sl_buf *out, const st_expr *expr);

#endif
