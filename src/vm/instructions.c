#include "vm/instructions.h"

#include "value/describe.h"
#include "value/ops.h"
#include "vm/failure.h"

enum {
    FAILURE = SL_TRY_FAILURE / SL_REGISTER_SIZE,
    ATTEMPT = SL_TRY_ATTEMPT / SL_REGISTER_SIZE,
    OUTER = SL_TRY_OUTER / SL_REGISTER_SIZE,
    MEMO = SL_TRY_MEMO / SL_REGISTER_SIZE
};

enum {
    STEPS_PER_RETRY = 1000
};

bool sl_do_field(sl_ctx *cx, sl_field_cache *cache, sl_value *out, const sl_value *object,
                 const sl_value *key) {
    const sl_value *found =
        sl_tag_of(*object) == SL_TAG_RECORD ? sl_object_find(*object, *key) : NULL;
    if (!found)
        return sl_op_index(cx, out, object, key);
    *cache =
        (sl_field_cache){object->as.record->shape, (size_t)(found - object->as.record->values)};
    return sl_op_move(cx, out, found);
}

bool sl_do_list(sl_machine *machine, sl_task *task) {
    sl_ctx *cx = &machine->cx;
    const sl_instruction *instruction = machine->at;
    const sl_operand *operands = machine->code->operand_pool + instruction->b;
    sl_value list;
    if (!sl_spend(cx, instruction->c) || !sl_list_new(cx, instruction->c, &list))
        return false;
    /* The room is there, so no push fails. */
    for (uint32_t i = 0; i < instruction->c; i++)
        sl_list_push(cx, &list, sl_retain(*sl_task_operand(machine, task, operands[i])));
    return sl_give(cx, sl_task_register(task, instruction->a), list);
}

bool sl_call_converted(sl_ctx *cx, const sl_native *native, const sl_value *arguments, size_t count,
                       sl_value *out) {
    sl_value converted[SL_NATIVE_MAX_PARAMETERS];
    size_t done = 0;
    while (done < count &&
           sl_schema_convert(cx, native->parameters[done], arguments[done], &converted[done]))
        done++;
    if (done < count && sl_fault_is_catchable(cx->error.fault))
        sl_error_set(&cx->error, cx->error.fault, "%s, argument `%s`: %s", native->name,
                     native->parameter_names[done], cx->error.message);
    bool ok = done == count && native->call(cx, converted, count, out);
    while (done > 0)
        sl_release(cx, converted[--done]);
    return ok;
}

bool sl_do_fail(sl_machine *machine, sl_task *task, sl_value *out) {
    static const struct {
        const char *name;
        sl_kind kind;
    } parts[] = {{"code must be a String", SL_STRING},
                 {"message must be a String", SL_STRING},
                 {"details must be an Object", SL_OBJECT}};
    const sl_operand *operands = machine->code->operand_pool + machine->at->b;
    sl_value given[SL_COUNT(parts)] = {{0}};
    for (size_t i = 0; i < machine->at->x && i < SL_COUNT(parts); i++) {
        given[i] = *sl_task_operand(machine, task, operands[i]);
        if (sl_kind_of(given[i]) != parts[i].kind)
            return sl_fail(&machine->cx, SL_FAULT_OPERAND, "a failure's %s, but got %s",
                           parts[i].name, sl_describe(given[i]).text);
    }
    sl_failure failure = {given[0], given[1], given[2], sl_machine_span(machine),
                          .node_id = sl_node_id(task->nodes)};
    return sl_failure_new(&machine->cx, &failure, out);
}

bool sl_failure_from_fault(sl_machine *machine, const sl_task *task, sl_span span, sl_value *out) {
    static const sl_gravity gravities[SL_FAULT_COUNT] = {
        [SL_FAULT_STATEMENT_LIMIT] = SL_ENDS_TASK, [SL_FAULT_DEPTH_LIMIT] = SL_ENDS_TASK,
        [SL_FAULT_DEADLINE] = SL_ENDS_TASK,        [SL_FAULT_INTERNAL] = SL_OUTRANKS_ALL,
        [SL_FAULT_IN_DOUBT] = SL_OUTRANKS_ALL,
    };
    const sl_error *error = &machine->cx.error;
    sl_failure failure = {
        .span = span, .node_id = sl_node_id(task->nodes), .gravity = gravities[error->fault]};
    return (sl_fault_is_catchable(error->fault) || failure.gravity != SL_CATCHABLE) &&
           sl_failure_from_text(&machine->cx, failure,
                                sl_str_of(machine->code->fault_code(error->fault)),
                                sl_str_of(error->message), out);
}

void sl_do_try(sl_ctx *cx, sl_task *task, sl_value *registers) {
    uint64_t outer = (uint64_t)task->attempt.epoch << 32 | task->attempt.number;
    sl_assign(cx, &registers[ATTEMPT], sl_integer(0));
    sl_assign(cx, &registers[OUTER], sl_tagged(SL_TAG_INTEGER, outer));
    sl_assign(cx, &registers[MEMO], (sl_value){0});
    task->attempt.number = 0;
}

void sl_do_end_try(sl_ctx *cx, sl_task *task, sl_value *registers) {
    uint64_t outer = registers[OUTER].as.bits;
    task->attempt = (sl_attempt){(uint32_t)outer, (uint32_t)(outer >> 32)};
    sl_assign(cx, &registers[MEMO], (sl_value){0});
}

bool sl_may_retry(const sl_value *registers, int64_t retries) {
    return registers[ATTEMPT].as.integer < retries && !sl_is_skip(registers[FAILURE]) &&
           sl_failure_of(registers[FAILURE]).retryable;
}

bool sl_do_retry(sl_machine *machine, sl_task *task, sl_value *registers) {
    task->attempt = (sl_attempt){(uint32_t)++registers[ATTEMPT].as.integer, ++machine->epoch};
    if (task->nodes)
        task->nodes->node.attempt = task->attempt.number;
    sl_node_update(&machine->graph, task->nodes, SL_NODE_BLOCKED);
    return sl_spend(&machine->cx, STEPS_PER_RETRY) &&
           machine->host->back_off(machine, task, sl_failure_of(registers[FAILURE]).retry_after_ms);
}

bool sl_do_catch(sl_machine *machine, sl_task *task, sl_value *registers) {
    static const sl_port fallback = {SL_EDGE_FALLBACK_OF, "", ""};
    sl_value failure = registers[FAILURE], object;
    sl_node_input(&machine->graph, task->nodes, sl_failure_of(failure).node_id, &fallback);
    if (machine->caught_count++ == 0)
        machine->first_caught = sl_retain(failure);
    return sl_failure_object(&machine->cx, failure, registers[ATTEMPT].as.integer, &object) &&
           sl_give(&machine->cx, &registers[FAILURE], object);
}
