/* routines.h: what lowered code asks of the runtime. Each is an sl_routine_site's `run`. */
#ifndef SL_STAAL_RUNTIME_ROUTINES_H
#define SL_STAAL_RUNTIME_ROUTINES_H

#include "staal/core/core.h"
#include "vm/routine.h"

/* Unless a comment below says otherwise, the arguments are the operands of `expr`. */
typedef struct st_site {
    sl_routine_site routine;
    const st_expr *expr;
    const st_type *type;
    const st_function *function;
} st_site;

static inline const st_site *st_site_of(const sl_routine_call *call) {
    return (const st_site *)call->site;
}

typedef sl_routine_end st_routine(sl_routine_call *call);

st_routine st_action, st_propose, st_parse, st_validate, st_done;
st_routine st_print, st_now, st_random_int, st_read_line;

/* Around the call that a library's ST_EXPR_ACTION is. `amount` and `target` may be null.
 * (capability, failure): refuses the action, since `canonical` has failed.
 * (capability, amount, target): asks the broker, and gives a List of the action's needs.
 * (capability, amount, target, the action's result or failure): gives its Receipt. */
st_routine st_library_has_no_target, st_library_begin, st_library_end;

/* (): the first thing in a run. Gives a List of the arguments of the entry `function`. */
st_routine st_begin;

/* (capability): a fresh child with the limits of `type`, which has some. */
st_routine st_narrow;

/* (): at the start of a `function` that declares a budget, and before each of its returns. */
st_routine st_open_budget, st_close_budget;

/* These give the Outcome of the ST_EXPR_TRY `expr`, from its (result) or its (failure). After a
 * failure, the budgets of calls deeper than task->depth are still to be closed. */
st_routine st_succeeded, st_caught;

/* (value): raises the `action` failure of a `fail` whose value has this `type`. A typed error is
 * carried in the failure's `details`. */
st_routine st_fail;

/* Comes before the tasks of the ST_EXPR_PARALLEL `expr`, and may refuse them. */
st_routine st_before_parallel;

/* The kind of failure that a fault is, such as "value" or "step_limit". */
const char *st_fault_kind(sl_fault fault);

#endif
