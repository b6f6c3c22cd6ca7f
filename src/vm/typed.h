/* typed.h: the slow paths of typed code: statements, depth, routines and function values.
 * False is a fault, recorded in the context. */
#ifndef SL_VM_TYPED_H
#define SL_VM_TYPED_H

#include "vm/routine.h"

enum {
    SL_BUILTIN_MAX_ARGUMENTS = 8
};

/* For a task whose fuel ran out on paying `statements`, which it gets back, to pay again. */
bool sl_task_refuel(sl_machine *machine, sl_task *task, int64_t statements);

bool sl_fail_depth(sl_machine *machine);

/* For a call that is too deep, or finds the stack too small. */
bool sl_task_deepen(sl_machine *machine, sl_task *task);

/* Pays for the statements begun before the failure at `machine->at`. If that overspends, the limit
 * came first, and takes the place of *failure. */
bool sl_pay_for_failure(sl_machine *machine, sl_task *task, sl_value *failure);

/* Rewords the fault of an operation that used up SL_STEPS_PER_OPERATION_MAX. */
void sl_fail_long_operation(sl_ctx *cx);

/* These are given their instruction in machine->at. */
sl_routine_end sl_do_routine(sl_machine *machine, sl_task *task, sl_value *out);
bool sl_do_function(sl_machine *machine, sl_task *task);

#endif
