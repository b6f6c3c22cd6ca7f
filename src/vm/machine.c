/* machine.c: the lives of tasks and frames. interpret.c runs them. */
#include "vm/failure.h"
#include "vm/task.h"

enum {
    STEPS_PER_TASK = 16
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
    task->frame = frame;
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

static void end_iteration(sl_machine *machine, sl_task *task, bool failed) {
    sl_task *driver = task->driver;
    uint32_t index = (uint32_t)(task->cell - driver->fan.results);
    if (failed && index < driver->fan.first_failed)
        driver->fan.first_failed = index;
    driver->fan.running--;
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

void sl_task_raise(sl_machine *machine, sl_task *task, sl_value failure) {
    const sl_code *code = machine->code;
    const sl_handler *handler = code->info[machine->at - code->instructions].handler;
    if (task->nodes)
        fail_nodes(machine, task, handler ? handler->open_nodes : 0, failure);
    if (!handler) {
        sl_task_finish(machine, task, failure);
        return;
    }
    sl_assign(&machine->cx, sl_register(task->frame, handler->failure), failure);
    task->next = code->instructions + handler->target;
    sl_task_run_first(machine, task);
}

static bool start_iteration(sl_machine *machine, sl_task *driver, const sl_instruction *instruction,
                            sl_value element) {
    sl_fan *fan = &driver->fan;
    sl_frame *frame = frame_new(&machine->cx, driver->frame, instruction->c);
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
    return true;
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
    sl_value list = *sl_register(task->frame, instruction->b);
    sl_fan *fan = &task->fan;
    uint32_t count = (uint32_t)sl_length(list);
    if (!fan->results && count > 0) {
        sl_value *results = sl_alloc(&machine->cx, count * sizeof(sl_value));
        if (!results)
            return false;
        *fan = (sl_fan){.results = results, .count = count, .first_failed = count};
    }
    task->next = instruction;
    if (fan->started < count && fan->first_failed == count &&
        fan->running < machine->loop_concurrency)
        return start_iteration(machine, task, instruction, sl_list_items(list)[fan->started]);
    if (fan->running > 0)
        return true;
    task->next = instruction + 1;
    sl_task_run_first(machine, task);
    return gather(&machine->cx, fan, &task->received);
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
    return task_new(machine, machine->frame, code->instructions, &machine->result) != NULL;
}

void sl_machine_halt(sl_machine *machine) {
    sl_ctx *cx = &machine->cx;
    /* Newest first, since a task's nodes may write to the frames of those that started it. */
    while (!sl_link_alone(&machine->tasks)) {
        sl_task *task = SL_CONTAINER_OF(machine->tasks.previous, sl_task, all);
        sl_node_unwind(&machine->graph, &task->nodes, 0, SL_NODE_CANCELLED, SL_STR(""), SL_STR(""));
        sl_release(cx, task->received);
        release_all(cx, task->fan.results, task->fan.started);
        fan_free(cx, &task->fan);
        task_free(machine, task);
    }
    sl_link_init(&machine->ready);
}

void sl_machine_close(sl_machine *machine) {
    sl_machine_halt(machine);
    if (machine->frame)
        frame_free(&machine->cx, machine->frame);
    sl_release(&machine->cx, machine->result);
    sl_buf_free(&machine->graph.preview);
}
