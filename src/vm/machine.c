/* machine.c: the lives of tasks and frames. interpret.c runs them. */
#include "vm/failure.h"
#include "vm/task.h"

enum {
    STEPS_PER_TASK = 16,
    PARALLEL_TASKS = 16
};

static void release_all(sl_ctx *cx, const sl_value *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        sl_release(cx, values[i]);
}

static size_t frame_size(uint32_t register_count) {
    return sizeof(sl_frame) + (size_t)register_count * sizeof(sl_value);
}

static sl_frame *frame_new(sl_ctx *cx, sl_frame *outer, uint32_t register_count) {
    sl_frame *frame = sl_alloc(cx, frame_size(register_count));
    if (frame) {
        *frame = (sl_frame){outer, outer ? outer->level + 1 : 0, register_count};
        memset(frame->registers, 0, register_count * sizeof(sl_value));
        cx->steps_left -= register_count;
    }
    return frame;
}

static void frame_free(sl_ctx *cx, sl_frame *frame) {
    release_all(cx, frame->registers, frame->register_count);
    sl_free(cx, frame, frame_size(frame->register_count));
}

static void stand_in(const sl_machine *machine, sl_task *task, sl_frame *frame, size_t offset) {
    task->frame = frame;
    task->registers = (char *)frame->registers + offset;
    task->stack_limit =
        (char *)(frame->registers + frame->register_count) - machine->code->largest_frame;
}

bool sl_task_grow_stack(sl_machine *machine, sl_task *task) {
    sl_frame *old = task->frame;
    sl_frame *frame = old->register_count < UINT32_MAX / 2
                          ? frame_new(&machine->cx, old->outer, 2 * old->register_count)
                          : NULL;
    if (!frame)
        return sl_fail_memory(&machine->cx);
    memcpy(frame->registers, old->registers, old->register_count * sizeof(sl_value));
    stand_in(machine, task, frame, (size_t)(task->registers - (char *)old->registers));
    if (machine->frame == old)
        machine->frame = frame;
    sl_free(&machine->cx, old, frame_size(old->register_count));
    return true;
}

static sl_task *task_new(sl_machine *machine, sl_frame *frame, const sl_instruction *entry,
                         sl_value *cell) {
    sl_task *task;
    if (!sl_link_alone(&machine->spare_tasks)) {
        task = SL_CONTAINER_OF(machine->spare_tasks.previous, sl_task, all);
        sl_link_remove(&task->all);
    } else {
        task = sl_alloc_lasting(&machine->cx, sizeof *task);
        if (!task)
            return NULL;
        sl_link_init(&task->waiters);
    }
    task->next = entry;
    stand_in(machine, task, frame, 0);
    task->cell = cell;
    task->driver = NULL;
    sl_link_insert(&machine->tasks, &task->all);
    sl_task_run_first(machine, task);
    sl_assign(&machine->cx, cell, sl_tagged(SL_TAG_PENDING, (uintptr_t)task));
    machine->cx.steps_left -= STEPS_PER_TASK;
    return task;
}

static sl_task *child_new(sl_machine *machine, sl_task *parent, sl_frame *frame,
                          const sl_instruction *entry, sl_value *cell) {
    sl_task *child = task_new(machine, frame, entry, cell);
    if (child) {
        child->attempt = parent->attempt;
        sl_link_insert(child->link.next, &parent->link);
    }
    return child;
}

bool sl_task_spawn(sl_machine *machine, sl_task *parent, sl_frame *frame,
                   const sl_instruction *entry, sl_value *cell) {
    return child_new(machine, parent, frame, entry, cell) != NULL;
}

static void fan_free(sl_ctx *cx, sl_fan *fan) {
    sl_free(cx, fan->results, fan->count * sizeof(sl_value));
    *fan = (sl_fan){0};
}

static void task_free(sl_machine *machine, sl_task *task) {
    if (task->driver)
        frame_free(&machine->cx, task->frame);
    sl_link_remove(&task->all);
    sl_link_insert(&machine->spare_tasks, &task->all);
}

void sl_task_wake(sl_machine *machine, sl_task *task, sl_value answer) {
    task->received = answer;
    sl_link_insert(&machine->ready, &task->link);
}

static sl_gravity gravity_of(sl_value failure) {
    return sl_is_skip(failure) ? SL_CATCHABLE : sl_failure_of(failure).gravity;
}

/* Of failures equally grave, a loop reports the one of the lowest index. */
static bool outranks(const sl_fan *fan, uint32_t index) {
    if (fan->first_failed == fan->count)
        return true;
    sl_gravity own = gravity_of(fan->results[index]);
    sl_gravity other = gravity_of(fan->results[fan->first_failed]);
    return own != other ? own > other : index < fan->first_failed;
}

static void end_iteration(sl_machine *machine, sl_task *task, bool failed) {
    sl_task *driver = task->driver;
    sl_fan *fan = &driver->fan;
    uint32_t index = (uint32_t)(task->cell - fan->results);
    if (failed && outranks(fan, index))
        fan->first_failed = index;
    fan->running--;
    fan->slotless -= task->frame->has_freed_slot;
    if (fan->is_parallel) {
        fan->statements_spent += (driver->fuel + driver->reserve) - (task->fuel + task->reserve);
        machine->statements_run += task->last_fill - task->fuel;
        machine->watcher->end(machine, driver, task);
    }
    if (sl_link_alone(&driver->link))
        sl_task_run_first(machine, driver);
}

void sl_task_finish(sl_machine *machine, sl_task *task, sl_value result) {
    if (sl_is_failure(result))
        result.head = (uint8_t)result.head | (uint64_t)machine->epoch << SL_LENGTH_SHIFT;
    *task->cell = result;
    while (!sl_link_alone(&task->waiters)) {
        sl_link *waiter = task->waiters.next;
        sl_link_remove(waiter);
        sl_link_insert(&machine->ready, waiter);
    }
    if (task->driver)
        end_iteration(machine, task, sl_is_failure(result));
    task_free(machine, task);
}

static void fail_nodes(sl_machine *machine, sl_task *task, uint32_t depth, sl_value failure) {
    if (sl_is_skip(failure)) {
        sl_node_unwind(&machine->graph, &task->nodes, depth, SL_NODE_PRUNED, SL_STR(""),
                       SL_STR(""));
        return;
    }
    sl_failure parts = sl_failure_of(failure);
    sl_node_unwind(&machine->graph, &task->nodes, depth, SL_NODE_FAILED, sl_string_of(&parts.code),
                   sl_string_of(&parts.message));
}

/* Leaves the task's functions until one has a handler, or none is left. */
static const sl_handler *find_handler(sl_machine *machine, sl_task *task) {
    const sl_code *code = machine->code;
    const sl_instruction *at = machine->at;
    char *end = task->registers + code->largest_frame;
    while (!code->info[at - code->instructions].handler &&
           task->registers != (char *)task->frame->registers) {
        at = sl_task_register(task, 0)->as.pointer;
        for (; end > task->registers; end -= sizeof(sl_value))
            sl_assign(&machine->cx, (sl_value *)(void *)end - 1, (sl_value){0});
        task->registers -= at->b;
        task->depth--;
    }
    return code->info[at - code->instructions].handler;
}

void sl_task_raise(sl_machine *machine, sl_task *task, sl_value failure) {
    const sl_handler *handler =
        gravity_of(failure) == SL_CATCHABLE ? find_handler(machine, task) : NULL;
    if (task->nodes)
        fail_nodes(machine, task, handler ? handler->open_nodes : 0, failure);
    if (!handler) {
        sl_task_finish(machine, task, failure);
        return;
    }
    sl_assign(&machine->cx, sl_task_register(task, handler->failure), failure);
    task->next = machine->code->instructions + handler->target;
    sl_task_run_first(machine, task);
}

static bool start_iteration(sl_machine *machine, sl_task *driver, const sl_instruction *instruction,
                            sl_value element) {
    sl_fan *fan = &driver->fan;
    sl_frame *frame = frame_new(&machine->cx, driver->frame,
                                fan->is_parallel ? machine->code->register_count : instruction->c);
    if (!frame)
        return false;
    sl_value *cell = &fan->results[fan->started];
    *cell = (sl_value){0};
    sl_task *task =
        child_new(machine, driver, frame, machine->code->instructions + instruction->a, cell);
    if (!task) {
        frame_free(&machine->cx, frame);
        return false;
    }
    task->driver = driver;
    fan->running++;
    *sl_register(frame, SL_LOOP_VISITED) = sl_integer(++fan->started);
    *sl_register(frame, SL_LOOP_ELEMENT) = sl_retain(element);
    if (!fan->is_parallel) {
        frame->iteration = task;
        return true;
    }
    *sl_register(frame, SL_LOOP_LIST) = sl_retain(*sl_task_register(driver, instruction->c));
    task->fuel = task->last_fill = 0;
    task->reserve = driver->fuel + driver->reserve;
    task->depth = driver->depth;
    task->data = NULL;
    return machine->watcher->begin(machine, driver, task, fan->started - 1);
}

/* Gives the loop's list, or its first failure, and frees the rest. */
static bool gather(sl_ctx *cx, sl_fan *fan, sl_value *out) {
    bool ok = true;
    if (fan->first_failed < fan->count) {
        *out = sl_retain(fan->results[fan->first_failed]);
        release_all(cx, fan->results, fan->started);
    } else {
        size_t kept = 0;
        for (size_t i = 0; i < fan->count; i++)
            if (fan->results[i].head != SL_TAG_UNSET)
                fan->results[kept++] = fan->results[i];
        ok = sl_list_take(cx, fan->results, kept, out);
    }
    fan_free(cx, fan);
    return ok;
}

bool sl_task_fan_out(sl_machine *machine, sl_task *task, const sl_instruction *instruction) {
    sl_value list = *sl_task_register(task, instruction->b);
    sl_fan *fan = &task->fan;
    bool is_parallel = instruction->op == SL_OP_PARALLEL;
    uint32_t count = (uint32_t)sl_length(list);
    if (!fan->results && count > 0) {
        sl_value *results = sl_alloc(&machine->cx, count * sizeof(sl_value));
        if (!results)
            return false;
        *fan = (sl_fan){
            .results = results, .count = count, .first_failed = count, .is_parallel = is_parallel};
    }
    task->next = instruction;
    if (fan->started < count && (is_parallel || fan->first_failed == count) &&
        fan->running - fan->slotless < (is_parallel ? PARALLEL_TASKS : machine->loop_concurrency))
        return start_iteration(machine, task, instruction, sl_list_items(list)[fan->started]);
    if (fan->running > 0)
        return true;
    if (is_parallel) {
        machine->statements_run += task->last_fill - task->fuel;
        task->reserve += task->fuel - fan->statements_spent;
        task->fuel = task->last_fill = -1; /* so that its next check looks at the reserve */
        task->reserve++;
        machine->watcher->join(machine, task);
    }
    task->next = instruction + 1;
    sl_task_run_first(machine, task);
    return gather(&machine->cx, fan, &task->received);
}

void sl_task_free_slots(sl_machine *machine, const sl_task *task) {
    for (sl_frame *frame = task->frame; frame->iteration && !frame->has_freed_slot;
         frame = frame->outer) {
        sl_task *driver = frame->iteration->driver;
        frame->has_freed_slot = true;
        driver->fan.slotless++;
        if (sl_link_alone(&driver->link))
            sl_link_insert(&machine->ready, &driver->link);
    }
}

sl_value *sl_task_place(const sl_task *task, sl_place place) {
    return sl_register(sl_frame_out(task->frame, task->frame->level - place.level), place.offset);
}

bool sl_machine_open(sl_machine *machine, const sl_code *code, const sl_value *inputs) {
    sl_ctx *cx = &machine->cx;
    machine->code = code;
    machine->at = code->instructions;
    machine->graph.cx = cx;
    sl_link_init(&machine->ready);
    sl_link_init(&machine->tasks);
    sl_link_init(&machine->spare_tasks);
    machine->field_caches = sl_alloc_lasting(cx, code->constant_count * sizeof(sl_field_cache));
    machine->frame = machine->field_caches ? frame_new(cx, NULL, code->register_count) : NULL;
    if (!machine->frame)
        return false;
    for (uint32_t i = 0; i < code->input_count; i++)
        machine->frame->registers[i] = inputs[i];
    sl_task *task = task_new(machine, machine->frame, code->instructions, &machine->result);
    if (task)
        task->reserve =
            machine->max_statements < INT64_MAX / 2 ? machine->max_statements : INT64_MAX / 2;
    return task != NULL;
}

void sl_machine_halt(sl_machine *machine) {
    sl_ctx *cx = &machine->cx;
    /* Newest first, since a task's nodes may write to the frames of those that started it. */
    while (!sl_link_alone(&machine->tasks)) {
        sl_task *task = SL_CONTAINER_OF(machine->tasks.previous, sl_task, all);
        sl_node_unwind(&machine->graph, &task->nodes, 0, SL_NODE_CANCELLED, SL_STR(""), SL_STR(""));
        sl_release(cx, task->received);
        sl_release(cx, task->held);
        release_all(cx, task->fan.results, task->fan.started);
        fan_free(cx, &task->fan);
        task_free(machine, task);
    }
    sl_link_init(&machine->ready);
}

void sl_machine_close(sl_machine *machine) {
    sl_release(&machine->cx, machine->first_caught);
    sl_machine_halt(machine);
    if (machine->frame)
        frame_free(&machine->cx, machine->frame);
    sl_release(&machine->cx, machine->result);
    sl_buf_free(&machine->graph.preview);
}
