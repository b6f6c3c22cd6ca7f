/* loops.h: which variables each loop changes, known before its body is walked. */
#ifndef SL_STAAL_RULES_LOOPS_H
#define SL_STAAL_RULES_LOOPS_H

#include "staal/core/core.h"

typedef struct st_loop_plan {
    SL_VEC(uint32_t) carried;  /* each variable that is declared outside it and set inside, once */
    struct st_loop_plan *next; /* in the order in which the loops begin */
} st_loop_plan;

/* The plan of the function's first loop. Incomplete if the arena has `failed`. */
const st_loop_plan *st_plan_loops(sl_arena *arena, const st_function *function);

#endif
