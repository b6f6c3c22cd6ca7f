/* walk.h: what the two halves of the walk that builds a flow share: statements in flow.c, and
 * expressions in values.c. */
#ifndef SL_STAAL_RULES_WALK_H
#define SL_STAAL_RULES_WALK_H

#include "staal/rules/flow.h"
#include "staal/rules/state.h"

typedef struct st_holder {
    st_node *value; /* if the variable is never set */
    uint32_t slot;  /* if it is */
} st_holder;

typedef struct st_lambda {
    const st_function *function;
    st_node **captures;
} st_lambda;

typedef SL_VEC(st_lambda) st_lambdas;

/* Of one body. */
typedef struct st_walk {
    st_flow *flow;
    sl_arena *arena;
    const st_function *function;
    st_lambdas *lambdas; /* found, and still to be walked */
    st_holder *variables;
    st_slots slots;
    const struct st_plan *next_plan; /* of the next block to begin */
    struct st_loop *loop;            /* the innermost */
} st_walk;

typedef struct st_evaluation {
    st_node *value;
    bool is_partial;  /* anywhere inside */
    st_node *context; /* what it reveals by letting execution go on */
} st_evaluation;

/* Records the expression's sites, each with only the context that the expression itself gives. */
st_evaluation st_walk_expr(st_walk *w, const st_expr *expr);

st_node *st_walk_parameter(st_walk *w, const st_variable *parameter);
st_node *st_walk_step(st_walk *w, st_node *whole, const sl_str *step);
st_node *st_walk_condition(st_walk *w, st_node *value, const st_expr *expr);

/* The union of two contexts. */
st_node *st_walk_both(st_walk *w, st_node *a, st_node *b);

#endif
