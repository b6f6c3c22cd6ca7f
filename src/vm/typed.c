#include "vm/typed.h"

#include <inttypes.h>

#include "value/ops.h"
#include "vm/failure.h"
#include "vm/instructions.h"

enum {
    STATEMENTS_PER_FILL = 1 << 14,
    STEPS_PER_STATEMENT = 4,
    /* Each task of a PARALLEL may use all that its parent has left, so nesting them multiplies the
     * limit. A run that has passed it is bound to fail, and this far past it, none goes on. */
    OVERRUN_MAX = 16
};

static bool is_within_limit(sl_machine *machine, const sl_task *task) {
    return (task->fuel + task->reserve >= 0 &&
            machine->statements_run / OVERRUN_MAX <= machine->max_statements) ||
           sl_fail(&machine->cx, SL_FAULT_STATEMENT_LIMIT,
                   "the run needs more than max_steps (%" PRId64 ") steps",
                   machine->max_statements);
}

bool sl_task_refuel(sl_machine *machine, sl_task *task, int64_t statements) {
    machine->statements_run += task->last_fill - task->fuel;
    task->last_fill = task->fuel;
    if (!is_within_limit(machine, task))
        return false;
    int64_t left = task->fuel + task->reserve;
    int64_t fill = left < STATEMENTS_PER_FILL ? left : STATEMENTS_PER_FILL;
    task->reserve = left - fill;
    task->fuel = fill + statements;
    task->last_fill = fill;
    machine->cx.steps_left -= fill * STEPS_PER_STATEMENT;
    return true;
}

bool sl_fail_depth(sl_machine *machine) {
    return sl_fail(&machine->cx, SL_FAULT_DEPTH_LIMIT,
                   "calls are nested more than max_depth (%" PRId64 ") deep", machine->max_depth);
}

bool sl_task_deepen(sl_machine *machine, sl_task *task) {
    return task->depth < machine->max_depth ? sl_task_grow_stack(machine, task)
                                            : sl_fail_depth(machine);
}

bool sl_pay_for_failure(sl_machine *machine, sl_task *task, sl_value *failure) {
    task->fuel -= machine->code->info[machine->at - machine->code->instructions].statements;
    if (task->fuel + task->reserve >= 0 || sl_failure_of(*failure).gravity != SL_CATCHABLE)
        return true;
    sl_release(&machine->cx, *failure);
    return is_within_limit(machine, task) ||
           sl_failure_from_fault(machine, task, sl_machine_span(machine), failure);
}

void sl_fail_long_operation(sl_ctx *cx) {
    cx->steps_left = SL_STEPS_PER_OPERATION_MAX;
    sl_error_set(&cx->error, SL_FAULT_STATEMENT_LIMIT,
                 "one operation takes too long: its value, with shared parts counted each time, is "
                 "far larger than memory");
}

sl_routine_end sl_do_routine(sl_machine *machine, sl_task *task, sl_value *out) {
    const sl_operand *operands = machine->code->operand_pool + machine->at->b;
    sl_routine_call call = {.machine = machine,
                            .task = task,
                            .site = sl_task_operand(machine, task, machine->at->c)->as.pointer,
                            .operands = operands + 1,
                            .count = operands[0],
                            .stage = task->stage++,
                            .received = task->received};
    task->received = (sl_value){0};
    sl_routine_end end = call.site->run(&call);
    sl_release(&machine->cx, call.received);
    if (end != SL_ROUTINE_WAITS) {
        task->stage = 0;
        sl_assign(&machine->cx, &task->held, (sl_value){0});
    }
    *out = call.result;
    return end;
}

bool sl_do_function(sl_machine *machine, sl_task *task) {
    sl_ctx *cx = &machine->cx;
    const sl_operand *captures = machine->code->operand_pool + machine->at->c;
    sl_value entry = sl_integer(machine->at->b), function = entry;
    if (captures[0] > 0) {
        if (!sl_list_new(cx, 1 + captures[0], &function))
            return false;
        /* The room is there, so no push fails. */
        sl_list_push(cx, &function, entry);
        for (uint32_t i = 1; i <= captures[0]; i++)
            sl_list_push(cx, &function, sl_retain(*sl_task_operand(machine, task, captures[i])));
    }
    return sl_give(cx, sl_task_register(task, machine->at->a), function);
}
