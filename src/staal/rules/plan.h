/* plan.h: what must be known of each block before it is walked: whether it can reach its end, and
 * for the body of a loop, which variables need a union at its head. */
#ifndef SL_STAAL_RULES_PLAN_H
#define SL_STAAL_RULES_PLAN_H

#include "staal/core/core.h"

typedef struct st_exits {
    bool never_ends;
    bool escapes;   /* by a `break` or `continue` of a loop around it */
    bool has_break; /* for the purpose of whether a `loop` around it can end */
} st_exits;

typedef struct st_plan {
    st_exits exits;
    /* Variables that are declared outside the loop and set inside. One is left out if its union at
     * the head of the loop around this one serves here too, which spares a deep nest a union for
     * each variable at each level. */
    SL_VEC(uint32_t) carried;
    struct st_plan *next; /* in the order in which the blocks begin */
    struct st_plan *outer;
    struct st_plan *loop; /* the innermost body, of a loop or the function, that it is or is in */
    uint32_t loop_depth;
    bool comes_round; /* its end leads to the head of `loop` */
} st_plan;

static inline bool st_only_returns(st_exits exits) {
    return exits.never_ends && !exits.escapes;
}

/* The plan of the function's body, and so the first. NULL if the arena has `failed`. */
const st_plan *st_plan_blocks(sl_arena *arena, const st_function *function);

#endif
