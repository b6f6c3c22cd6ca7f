/* routine.h: a part of a language's runtime, written in C, that may wait for the world.
 * It runs in stages. After a stage that waits, the task sleeps until sl_task_wake, and the same
 * function is then called for the next stage. */
#ifndef SL_VM_ROUTINE_H
#define SL_VM_ROUTINE_H

#include "vm/machine.h"

typedef enum sl_routine_end {
    SL_ROUTINE_FAULTS, /* with an error in the context; it is 0, so `return sl_fail(…)` works */
    SL_ROUTINE_GIVES,  /* `result`, a value or a failure to raise */
    SL_ROUTINE_WAITS
} sl_routine_end;

typedef struct sl_routine_site sl_routine_site;

typedef struct sl_routine_call {
    sl_machine *machine;
    sl_task *task; /* its `held` is the routine's between stages, and released after the last */
    const sl_routine_site *site;
    const sl_operand *operands;
    uint32_t count;
    uint32_t stage;    /* from 0 */
    sl_value received; /* what woke the task, a value or a failure; borrowed */
    sl_value result;
} sl_routine_call;

/* A front end keeps its own facts after this, in a larger struct. */
struct sl_routine_site {
    sl_routine_end (*run)(sl_routine_call *call);
    bool only_fails; /* at once, given one argument */
};

/* Borrowed, and the same in every stage. */
static inline const sl_value *sl_routine_argument(const sl_routine_call *call, uint32_t index) {
    return sl_task_operand(call->machine, call->task, call->operands[index]);
}

#endif
