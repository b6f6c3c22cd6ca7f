/* machine.h: runs code as tasks on one thread. It knows nothing of tools, clocks or loops: a task
 * that needs the world asks the host, and sleeps until the host wakes it.
 * 1. Which task runs next depends only on the code and on the order of the host's wakings.
 * 2. Tasks are structured: code waits for each task that it starts before it leaves that block,
 *    also when it fails. So a frame outlives every task that reads it.
 * 3. A fault that cannot be caught stops every task where it is. */
#ifndef SL_VM_MACHINE_H
#define SL_VM_MACHINE_H

#include "base/link.h"
#include "vm/code.h"
#include "vm/graph.h"

typedef struct sl_machine sl_machine;
typedef struct sl_task sl_task;

/* Shared by the tasks of one program or one concurrent iteration. Each has its own registers. */
typedef struct sl_frame {
    struct sl_frame *outer;
    uint32_t level, register_count;
    sl_task *iteration; /* of a `for`; else NULL */
    bool has_freed_slot;
    sl_value registers[];
} sl_frame;

/* Which try of its boundary a task works for. A task passes this on to those that it starts. */
typedef struct sl_attempt {
    uint32_t number;
    uint32_t epoch; /* a lazy cell that failed in an earlier epoch is evaluated anew */
} sl_attempt;

/* A concurrent loop, kept by the task that drives it. */
typedef struct sl_fan {
    sl_value *results; /* NULL when there is no loop; a skipped element's stays empty */
    uint32_t count, started, running;
    uint32_t slotless;     /* of those running */
    uint32_t first_failed; /* `count` if none has */
    bool is_parallel;
    int64_t statements_spent; /* by the tasks of a PARALLEL */
} sl_fan;

struct sl_task {
    sl_link link;    /* in the ready queue, among another task's waiters, or in neither */
    sl_link all;     /* in the machine's tasks, or its spare ones */
    sl_link waiters; /* for this task's cell */
    const sl_instruction *next;
    sl_frame *frame;
    char *registers;   /* in the frame, which for typed code is a stack of functions' frames */
    char *stack_limit; /* the last place at which any function's frame fits */
    /* Statements that typed code may still begin. It takes them from the reserve a little at a
     * time, so that it comes up for air. */
    int64_t fuel, reserve;
    int64_t last_fill;
    sl_value *cell;
    sl_task *driver; /* of an iteration, which owns its frame */
    sl_attempt attempt;
    sl_value received;
    sl_fan fan;
    sl_open_node *nodes;
    uint32_t depth; /* of function calls */
    uint32_t stage; /* of the routine that waits, which also owns `held` */
    sl_value held;
    void *data; /* the task watcher's */
};

/* How a language's runtime follows the tasks of a PARALLEL. */
typedef struct sl_task_watcher {
    /* Sets child->data. Children begin in the order of their `index`. False is a fault. */
    bool (*begin)(sl_machine *machine, sl_task *parent, sl_task *child, uint32_t index);
    /* However the child has ended, unless the whole machine is halted. */
    void (*end)(sl_machine *machine, sl_task *parent, sl_task *child);
    /* After all of them, even if there were none. */
    void (*join)(sl_machine *machine, sl_task *parent);
} sl_task_watcher;

/* Each request is answered by sl_task_wake, during the call or later. False is a fault, recorded
 * in the machine's context, after which the task is not woken. */
typedef struct sl_machine_host {
    /* `arguments` name values that stay put until the task is woken: see sl_task_operand. */
    bool (*call)(sl_machine *machine, sl_task *task, const sl_call_site *site,
                 const sl_operand *arguments, uint32_t count);
    /* Waits before the task's retry, which is number task->attempt.number. */
    bool (*back_off)(sl_machine *machine, sl_task *task, int64_t retry_after_ms);
} sl_machine_host;

/* Where a FIELD instruction last found its key. */
typedef struct sl_field_cache {
    const sl_shape *shape;
    size_t slot;
} sl_field_cache;

struct sl_machine {
    const sl_code *code;
    const sl_machine_host *host;
    const sl_task_watcher *watcher;
    void *data; /* the language's, for its routines; the first task starts with none */
    int64_t max_statements, max_depth;
    int64_t statements_run; /* by all tasks, each of which has a limit of its own */
    int64_t loop_concurrency;
    int64_t pause_below; /* the machine returns to its host when fewer steps than this are left */
    sl_link ready, tasks, spare_tasks;
    sl_frame *frame;
    sl_field_cache *field_caches; /* one for each constant */
    uint32_t epoch;
    const sl_instruction *at; /* the last to call out of the VM, or to fault */
    sl_value result;          /* the program's cell */
    int64_t caught_count;     /* of failures, by boundaries */
    sl_value first_caught;
    sl_graph graph;
    sl_ctx cx;
};

typedef enum sl_machine_state {
    SL_MACHINE_WAITING, /* for the host */
    SL_MACHINE_PAUSED,
    SL_MACHINE_FINISHED, /* `result` is a value or a failure */
    SL_MACHINE_FAULTED   /* as the context's error says, at `at` */
} sl_machine_state;

/* The host sets up `cx`, `host`, `loop_concurrency` and `graph.observer` first, and the rest is
 * zeroed. Whether or not this succeeds, sl_machine_close follows. */
bool sl_machine_open(sl_machine *machine, const sl_code *code, const sl_value *inputs);
void sl_machine_close(sl_machine *machine);

sl_machine_state sl_machine_run(sl_machine *machine);

/* Ends every task where it is, and with them their graph nodes. */
void sl_machine_halt(sl_machine *machine);

/* Takes `answer`, a value or a failure. */
void sl_task_wake(sl_machine *machine, sl_task *task, sl_value answer);

sl_value *sl_task_place(const sl_task *task, sl_place place);

static inline const sl_value *sl_task_operand(const sl_machine *machine, const sl_task *task,
                                              sl_operand operand) {
    const char *base = operand & SL_OPERAND_CONSTANT
                           ? (const char *)machine->code->constants - SL_OPERAND_CONSTANT
                           : task->registers;
    return (const sl_value *)(const void *)(base + operand);
}

static inline sl_span sl_machine_span(const sl_machine *machine) {
    return machine->code->info[machine->at - machine->code->instructions].span;
}

#endif
