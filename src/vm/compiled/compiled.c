#include "vm/compiled/compiled.h"

#include "vm/task.h"
#include "vm/typed.h"

enum {
    STEPS_PER_ENTRY = 100
};

const sl_compiled_entry *sl_compiled_bind(sl_compiled_binder *binder) {
#define IMPORT(name) (void (*)(void))(name),
    static void (*const imports[])(void) = {SL_COMPILED_IMPORTS(IMPORT)};
#undef IMPORT
    return binder(imports);
}

void sl_compiled_attach(sl_code *code, const sl_compiled *compiled) {
    sl_instruction *instructions = (sl_instruction *)code->instructions;
    code->compiled = compiled;
    for (uint32_t i = 0; compiled->entries[i].function; i++)
        instructions[compiled->entries[i].first] = (sl_instruction){SL_OP_COMPILED, .a = i};
}

sl_value sl_do_compiled(sl_machine *machine, sl_task *task, const sl_instruction *at,
                        sl_value *failure) {
    const sl_code *code = machine->code;
    sl_value *frame = sl_task_register(task, 0);
    const sl_instruction *caller = frame->as.pointer;
    sl_value applied = {0};
    if (caller->op == SL_OP_APPLY)
        applied = *(sl_value *)(void *)(task->registers - caller->b + caller->c);
    sl_compiled_call call = {task->fuel, &machine->cx, code->constants, .machine = machine, task};
    int64_t steps_left = machine->cx.steps_left - STEPS_PER_ENTRY;
    sl_value result = code->compiled->entries[at->a].function(
        &call, machine->max_depth - task->depth, frame + 1, applied);
    task->fuel = call.fuel;
    /* A breath has renewed the steps, and the interpreter must still pause when its turn is over.
     */
    if (machine->cx.steps_left > steps_left)
        machine->cx.steps_left = steps_left;
    machine->at = code->instructions + call.failed_at;
    *failure = call.failure;
    return result;
}

/* ---- What the emitted C calls. ---- */

bool sl_compiled_breathe(sl_compiled_call *call) {
    const sl_compiled *compiled = call->machine->code->compiled;
    call->cx->steps_left = SL_STEPS_PER_OPERATION_MAX;
    return !compiled->is_interrupted || !compiled->is_interrupted(compiled->data) ||
           sl_fail(call->cx, SL_FAULT_CANCELLED, "the run was cancelled");
}

int64_t sl_compiled_refuel(sl_compiled_call *call, int64_t fuel) {
    call->task->fuel = fuel;
    if (call->cx->steps_left >= SL_BREATHE_BELOW || sl_compiled_breathe(call))
        (void)sl_task_refuel(call->machine, call->task, 0);
    return call->task->fuel;
}

void sl_compiled_too_deep(sl_compiled_call *call) {
    sl_fail_depth(call->machine);
}

/* The first instruction of a function may have been replaced, but none starts with these two. */
void sl_compiled_fault(sl_compiled_call *call, uint32_t at) {
    const sl_instruction *fault = &call->machine->code->instructions[at];
    sl_error_set(&call->cx->error, fault->x, "%s",
                 (const char *)sl_task_operand(call->machine, call->task, fault->a)->as.pointer);
}

void sl_compiled_fail(sl_compiled_call *call, uint32_t at, sl_value argument) {
    static const sl_operand first_register = 0;
    sl_machine *machine = call->machine;
    sl_task *task = call->task;
    char *registers = task->registers;
    machine->at = machine->code->instructions + at;
    sl_routine_call routine = {machine, task,
                               sl_task_operand(machine, task, machine->at->c)->as.pointer,
                               &first_register, 1};
    task->registers = (char *)&argument;
    if (routine.site->run(&routine) == SL_ROUTINE_GIVES)
        call->failure = routine.result;
    task->registers = registers;
}
