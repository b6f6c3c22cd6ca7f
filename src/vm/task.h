/* task.h: what the interpreter needs to start, end and fail tasks. */
#ifndef SL_VM_TASK_H
#define SL_VM_TASK_H

#include "vm/machine.h"

static inline sl_value *sl_register(sl_frame *frame, sl_operand offset) {
    return (sl_value *)(void *)((char *)frame->registers + offset);
}

static inline sl_value *sl_task_register(const sl_task *task, sl_operand offset) {
    return (sl_value *)(void *)(task->registers + offset);
}

static inline sl_frame *sl_frame_out(sl_frame *frame, unsigned levels) {
    while (levels-- > 0)
        frame = frame->outer;
    return frame;
}

/* Whether a task should be started for this cell. A failed one holds the epoch that it failed in.
 */
static inline bool sl_cell_is_due(const sl_task *task, sl_value cell, bool renewable) {
    return cell.head == SL_TAG_UNSET || (renewable && sl_tag_of(cell) == SL_TAG_FAILURE &&
                                         sl_length(cell) < task->attempt.epoch);
}

/* Makes a task that fills `cell` by running from `entry` in `frame`. It goes first in the ready
 * queue, and `parent` second. */
bool sl_task_spawn(sl_machine *machine, sl_task *parent, sl_frame *frame,
                   const sl_instruction *entry, sl_value *cell);

/* Takes `result`, a value, a failure or none, and frees the task. */
void sl_task_finish(sl_machine *machine, sl_task *task, sl_value result);

/* Takes the failure, raised at `machine->at`, to the task's handler or to its end. */
void sl_task_raise(sl_machine *machine, sl_task *task, sl_value failure);

/* Moves a concurrent loop on, given its FAN_OUT or PARALLEL: starts an iteration, waits, or ends
 * the loop. */
bool sl_task_fan_out(sl_machine *machine, sl_task *task, const sl_instruction *instruction);

/* The iterations that the task works for stop counting against loop_concurrency, for good. */
void sl_task_free_slots(sl_machine *machine, const sl_task *task);

/* Doubles the stack of a task that runs typed code. */
bool sl_task_grow_stack(sl_machine *machine, sl_task *task);

static inline void sl_task_run_first(sl_machine *machine, sl_task *task) {
    sl_link_insert(machine->ready.next, &task->link);
}

#endif
