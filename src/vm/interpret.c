/* interpret.c: the loop that runs instructions, by computed goto.
 * An instruction ends in one of five ways: STEP or JUMP_TO; `reschedule`, having put the task
 * wherever it waits; `fault`, with an error in the context; or `raise`, with a failure. */
#include "value/typed.h"
#include "vm/compiled/compiled.h"
#include "vm/failure.h"
#include "vm/instructions.h"
#include "vm/typed.h"

#define REGISTER(offset) ((sl_value *)(void *)(registers + (offset)))
#define VALUE(operand)                                                                             \
    ((const sl_value *)(const void *)(((operand)&SL_OPERAND_CONSTANT ? constants : registers) +    \
                                      (operand)))
#define DATA(operand) ((const sl_value *)(const void *)(constants + (operand)))
#define CELL(offset) sl_register(sl_frame_out(task->frame, at->x), offset)

#define JUMP_TO(instruction)                                                                       \
    do {                                                                                           \
        at = (instruction);                                                                        \
        goto *entry_points[at->op];                                                                \
    } while (0)
#define STEP() JUMP_TO(at + 1)
#define REQUIRE(succeeds)                                                                          \
    do {                                                                                           \
        if (SL_UNLIKELY(!(succeeds)))                                                              \
            goto fault;                                                                            \
    } while (0)
/* For instructions that may have taken long. */
#define JUMP_OR_PAUSE(instruction)                                                                 \
    do {                                                                                           \
        if (SL_LIKELY(cx->steps_left >= machine->pause_below))                                     \
            JUMP_TO(instruction);                                                                  \
        task->next = (instruction);                                                                \
        sl_task_run_first(machine, task);                                                          \
        machine->at = at;                                                                          \
        goto reschedule;                                                                           \
    } while (0)

#define INTEGER(offset) (REGISTER(offset)->as.integer)
/* Comes before an instruction changes anything, since it may be run again. */
#define PAY_AND_CHECK()                                                                            \
    do {                                                                                           \
        if (SL_UNLIKELY((task->fuel -= (int16_t)at->x) < 0))                                       \
            goto refuel;                                                                           \
    } while (0)
#define PAY_AND_JUMP()                                                                             \
    do {                                                                                           \
        PAY_AND_CHECK();                                                                           \
        JUMP_TO(instructions + at->a);                                                             \
    } while (0)
#define EACH(give)                                                                                 \
    do {                                                                                           \
        const sl_value *list = REGISTER(at->b + SL_LOOP_LIST);                                     \
        uint64_t *visited = &REGISTER(at->b + SL_LOOP_VISITED)->as.bits;                           \
        if (*visited == sl_length(*list))                                                          \
            STEP();                                                                                \
        PAY_AND_CHECK();                                                                           \
        give(cx, REGISTER(at->c), &sl_list_items(*list)[(*visited)++]);                            \
        JUMP_TO(instructions + at->a);                                                             \
    } while (0)
#define RELEASE_LISTED()                                                                           \
    for (uint32_t i = 0; i < at->c; i++)                                                           \
    sl_assign(cx, REGISTER(pool[at->b + i]), (sl_value){0})
#define LEAVE()                                                                                    \
    do {                                                                                           \
        task->fuel -= (int16_t)at->x;                                                              \
        at = REGISTER(0)->as.pointer;                                                              \
        task->registers = registers -= at->b;                                                      \
        task->depth--;                                                                             \
    } while (0)
#define ENTER(entry)                                                                               \
    do {                                                                                           \
        PAY_AND_CHECK();                                                                           \
        if (SL_UNLIKELY(task->depth >= machine->max_depth ||                                       \
                        registers + at->b > task->stack_limit))                                    \
            goto deepen;                                                                           \
        const sl_instruction *first = (entry);                                                     \
        task->depth++;                                                                             \
        task->registers = registers += at->b;                                                      \
        REGISTER(0)->as.pointer = (void *)at;                                                      \
        JUMP_TO(first);                                                                            \
    } while (0)

/* NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity) */
sl_machine_state sl_machine_run(sl_machine *machine) {
    static const void *const entry_points[] = {
#define SL_OPCODE(name, a, b, c) &&op_##name,
#include "vm/opcodes.def"
#undef SL_OPCODE
    };
    sl_ctx *const cx = &machine->cx;
    const sl_instruction *const instructions = machine->code->instructions;
    const sl_operand *const pool = machine->code->operand_pool;
    const char *const constants = (const char *)machine->code->constants - SL_OPERAND_CONSTANT;
    const sl_instruction *at;
    sl_task *task;
    char *registers;
    sl_value failure, *cell;

reschedule:
    if (sl_link_alone(&machine->ready))
        return machine->result.head == SL_TAG_PENDING ? SL_MACHINE_WAITING : SL_MACHINE_FINISHED;
    if (SL_UNLIKELY(cx->steps_left < machine->pause_below))
        return sl_spend(cx, 0) ? SL_MACHINE_PAUSED : SL_MACHINE_FAULTED;
    task = SL_CONTAINER_OF(machine->ready.next, sl_task, link);
    sl_link_remove(&task->link);
    registers = task->registers;
    JUMP_TO(task->next);

refuel:
    REQUIRE(sl_task_refuel(machine, task, (int16_t)at->x));
    task->next = at;
    sl_task_run_first(machine, task);
    goto reschedule;

deepen:
    REQUIRE(sl_task_deepen(machine, task));
    registers = task->registers;
    task->fuel += (int16_t)at->x;
    JUMP_TO(at);

fault:
    machine->at = at;
    if (cx->steps_left < 0 && machine->code->largest_frame)
        sl_fail_long_operation(cx);
    if (!sl_failure_from_fault(machine, task, sl_machine_span(machine), &failure))
        return SL_MACHINE_FAULTED;
raise:
    machine->at = at;
    if (!sl_pay_for_failure(machine, task, &failure))
        return SL_MACHINE_FAULTED;
    sl_task_raise(machine, task, failure);
    goto reschedule;

#define SL_OPCODE(name, a, b, c)
#define SL_UNARY(name, operation)                                                                  \
    op_##name : REQUIRE(operation(cx, REGISTER(at->a), VALUE(at->b)));                             \
    STEP();                                                                                        \
    op_##name##_OF_REGISTERS : REQUIRE(operation(cx, REGISTER(at->a), REGISTER(at->b)));           \
    STEP();
#define SL_BINARY(name, operation)                                                                 \
    op_##name : REQUIRE(operation(cx, REGISTER(at->a), VALUE(at->b), VALUE(at->c)));               \
    STEP();                                                                                        \
    op_##name##_OF_REGISTERS                                                                       \
        : REQUIRE(operation(cx, REGISTER(at->a), REGISTER(at->b), REGISTER(at->c)));               \
    STEP();
#define SL_TEST(name, test)                                                                        \
    op_##name : {                                                                                  \
        bool truth;                                                                                \
        REQUIRE(test(cx, VALUE(at->b), VALUE(at->c), &truth));                                     \
        sl_assign(cx, REGISTER(at->a), sl_boolean(truth));                                         \
        STEP();                                                                                    \
    }                                                                                              \
    op_JUMP_##name : {                                                                             \
        bool truth;                                                                                \
        REQUIRE(test(cx, VALUE(at->b), VALUE(at->c), &truth));                                     \
        if (truth == at->x)                                                                        \
            JUMP_TO(instructions + at->a);                                                         \
        STEP();                                                                                    \
    }
#define SL_INTEGER_FORM(label, operation, left, right)                                             \
    label : {                                                                                      \
        int64_t result;                                                                            \
        REQUIRE(operation(cx, left, right, &result));                                              \
        *REGISTER(at->a) = sl_integer(result);                                                     \
        STEP();                                                                                    \
    }
#define SL_INTEGER(name, operation)                                                                \
    SL_INTEGER_FORM(op_##name, operation, INTEGER(at->b), INTEGER(at->c))                          \
    SL_INTEGER_FORM(op_##name##_IMMEDIATE, operation, INTEGER(at->b), (int32_t)at->c)              \
    SL_INTEGER_FORM(op_##name##_OF_IMMEDIATE, operation, (int32_t)at->b, INTEGER(at->c))
#define SL_RELATION(name, relation)                                                                \
    op_##name : if (INTEGER(at->b) relation INTEGER(at->c)) PAY_AND_JUMP();                        \
    STEP();                                                                                        \
    op_##name##_IMMEDIATE : if (INTEGER(at->b) relation(int32_t) at->c) PAY_AND_JUMP();            \
    STEP();
#include "vm/opcodes.def"
#undef SL_OPCODE

    /* ---- Registers and containers. ---- */

op_TAKE:
    sl_assign(cx, REGISTER(at->a), *REGISTER(at->b));
    *REGISTER(at->b) = (sl_value){0};
    STEP();

op_OUTER:
    sl_assign(cx, REGISTER(at->a), sl_retain(*CELL(at->b)));
    STEP();

op_CLEAR:
    for (uint32_t i = 0; i < at->b; i++)
        sl_assign(cx, REGISTER(at->a) + i, (sl_value){0});
    STEP();

op_FIELD : {
    const sl_value *object = VALUE(at->b);
    sl_field_cache *cache = &machine->field_caches[at->c / SL_REGISTER_SIZE];
    if (SL_LIKELY(sl_tag_of(*object) == SL_TAG_RECORD && object->as.record->shape == cache->shape))
        sl_assign(cx, REGISTER(at->a), sl_retain(object->as.record->values[cache->slot]));
    else
        REQUIRE(sl_do_field(cx, cache, REGISTER(at->a), object, DATA(at->c)));
    STEP();
}

op_PUT:
    REQUIRE(
        sl_op_put(cx, REGISTER(at->a), VALUE(at->b), VALUE(pool[at->c]), VALUE(pool[at->c + 1])));
    STEP();

op_LIST:
    machine->at = at;
    REQUIRE(sl_do_list(machine, task));
    STEP();

op_RECORD : {
    const sl_shape *shape = DATA(at->c)->as.pointer;
    sl_value values[SL_RECORD_MAX], record;
    for (size_t i = 0; i < shape->count; i++)
        values[i] = sl_retain(*VALUE(pool[at->b + i]));
    cx->steps_left -= (int64_t)shape->count;
    REQUIRE(sl_record_take(cx, shape, values, &record));
    sl_assign(cx, REGISTER(at->a), record);
    STEP();
}

op_LIST_FOR : {
    sl_value list;
    REQUIRE(sl_list_new(cx, sl_length(*REGISTER(at->b)), &list));
    sl_assign(cx, REGISTER(at->a), list);
    STEP();
}

op_NATIVE : {
    const sl_native *native = DATA(at->c)->as.pointer;
    sl_value arguments[SL_NATIVE_MAX_PARAMETERS], result;
    bool fit = true;
    for (size_t i = 0; i < at->x; i++) {
        arguments[i] = *VALUE(pool[at->b + i]);
        fit &= sl_schema_plainly_fits(native->parameters[i], arguments[i]);
    }
    machine->at = at;
    REQUIRE(fit ? native->call(cx, arguments, at->x, &result)
                : sl_call_converted(cx, native, arguments, at->x, &result));
    sl_assign(cx, REGISTER(at->a), result);
    JUMP_OR_PAUSE(at + 1);
}

    /* ---- Control. ---- */

op_JUMP:
    JUMP_TO(instructions + at->a);

op_JUMP_IF : {
    const sl_value *condition = VALUE(at->b);
    REQUIRE(sl_is_boolean(*condition) || sl_fail_not_boolean(cx, *condition));
    if (condition->as.bits == at->x)
        JUMP_TO(instructions + at->a);
    STEP();
}

op_NEXT : {
    sl_value list = *REGISTER(at->b + SL_LOOP_LIST);
    uint64_t *visited = &REGISTER(at->b + SL_LOOP_VISITED)->as.bits;
    if (*visited == sl_length(list))
        STEP();
    sl_list_prefetch(list, *visited + SL_PREFETCH_DISTANCE);
    sl_assign(cx, REGISTER(at->b + SL_LOOP_ELEMENT), sl_retain(sl_list_items(list)[(*visited)++]));
    cx->steps_left -= at->c;
    JUMP_OR_PAUSE(instructions + at->a);
}

op_HINT:
    machine->at = at;
    if (cx->on_hint)
        cx->on_hint(cx, at->x, DATA(at->a)->as.pointer);
    STEP();

    /* ---- Failures. ---- */

op_FAIL:
    machine->at = at;
    REQUIRE(sl_do_fail(machine, task, &failure));
    goto raise;

op_FAULT:
    sl_error_set(&cx->error, at->x, "%s", (const char *)DATA(at->a)->as.pointer);
    goto fault;

op_SKIP:
    failure = sl_skip(at->a);
    goto raise;

op_RAISE:
    failure = sl_retain(*REGISTER(at->a));
    goto raise;

op_CATCH_SKIP:
    if (sl_is_skip(*REGISTER(at->b)) && REGISTER(at->b)->as.bits == at->c)
        JUMP_TO(instructions + at->a);
    STEP();

op_TRY:
    sl_do_try(cx, task, REGISTER(at->a));
    STEP();

op_END_TRY:
    sl_do_end_try(cx, task, REGISTER(at->a));
    STEP();

op_RETRY:
    if (!sl_may_retry(REGISTER(at->b), DATA(at->c)->as.integer))
        STEP();
    task->next = instructions + at->a;
    REQUIRE(sl_do_retry(machine, task, REGISTER(at->b)));
    goto reschedule;

op_CATCH:
    if (sl_is_skip(*REGISTER(at->a + SL_TRY_FAILURE)))
        goto op_RAISE;
    REQUIRE(sl_do_catch(machine, task, REGISTER(at->a)));
    STEP();

    /* ---- Tasks. After starting one, an instruction runs again and finds its cell begun. ---- */

op_START:
    cell = CELL(at->a);
    if (!sl_cell_is_due(task, *cell, at->c))
        STEP();
start:
    task->next = at;
    REQUIRE(
        sl_task_spawn(machine, task, sl_frame_out(task->frame, at->x), instructions + at->b, cell));
    goto reschedule;

op_FORCE:
    cell = CELL(at->a);
    if (SL_LIKELY(sl_tag_of(*cell) > SL_TAG_FAILURE))
        STEP();
    if (sl_cell_is_due(task, *cell, at->c))
        goto start;
    if (cell->head == SL_TAG_PENDING)
        goto wait;
    failure = sl_retain(*cell);
    goto raise;

op_SETTLE:
    cell = CELL(at->a);
    if (cell->head != SL_TAG_PENDING)
        STEP();
wait:
    task->next = at;
    sl_link_insert(&((sl_task *)cell->as.pointer)->waiters, &task->link);
    goto reschedule;

op_CHECK:
    cell = CELL(at->a);
    if (!sl_is_failure(*cell) || (sl_is_skip(*cell) && !at->b))
        STEP();
    failure = sl_retain(*cell);
    goto raise;

op_SPAWN:
    task->next = instructions + at->b;
    REQUIRE(sl_task_spawn(machine, task, task->frame, at + 1, REGISTER(at->a)));
    goto reschedule;

op_FINISH:
    machine->at = at;
    cx->steps_left -= at->b;
    sl_task_finish(machine, task, sl_retain(*VALUE(at->a)));
    goto reschedule;

op_FAN_OUT:
op_PARALLEL:
    REQUIRE(sl_task_fan_out(machine, task, at));
    goto reschedule;

op_CALL:
    machine->at = at;
    task->next = at + 1;
    REQUIRE(machine->host->call(machine, task, DATA(at->a)->as.pointer, pool + at->b, at->c));
    goto reschedule;

op_RECEIVE:
    failure = task->received;
    task->received = (sl_value){0};
    if (sl_is_failure(failure))
        goto raise;
    sl_assign(cx, REGISTER(at->a), failure);
    STEP();

    /* ---- Typed code. ---- */

op_MAP_PUT:
    REQUIRE(sl_op_map_put(cx, REGISTER(at->a), VALUE(at->b), VALUE(pool[at->c]),
                          VALUE(pool[at->c + 1]), DATA(pool[at->c + 2])->as.bits));
    STEP();

op_LIST_PUSH:
    REQUIRE(sl_op_list_push(cx, REGISTER(at->a), VALUE(at->b), VALUE(pool[at->c]),
                            DATA(pool[at->c + 1])->as.bits));
    STEP();

op_PART:
    sl_assign(cx, REGISTER(at->a), sl_retain(REGISTER(at->b)->as.list->items[at->c]));
    STEP();

op_PART_SCALAR:
    sl_op_copy(cx, REGISTER(at->a), &REGISTER(at->b)->as.list->items[at->c]);
    STEP();

op_BUILD : {
    const sl_operand *parts = pool + at->b;
    uint32_t count = at->c;
    sl_list *storage = sl_list_to_fill(cx, REGISTER(at->a), count, at->x);
    REQUIRE(storage);
    unsigned height = 1;
    for (uint32_t i = 0; i < count; i++)
        sl_list_fill(storage, i, *VALUE(parts[i]), &height);
    sl_assign(cx, REGISTER(at->a), sl_container(cx, SL_TAG_LIST, height, count, storage));
    STEP();
}

op_RELEASE:
    RELEASE_LISTED();
    STEP();

op_BUILTIN : {
    sl_value arguments[SL_BUILTIN_MAX_ARGUMENTS], result;
    for (size_t i = 0; i < at->x; i++)
        arguments[i] = *VALUE(pool[at->b + i]);
    REQUIRE(((sl_native_function *)DATA(at->c)->as.pointer)(cx, arguments, at->x, &result));
    sl_assign(cx, REGISTER(at->a), result);
    JUMP_OR_PAUSE(at + 1);
}

op_ROUTINE:
    machine->at = task->next = at;
    switch (sl_do_routine(machine, task, &failure)) {
    case SL_ROUTINE_FAULTS:
        goto fault;
    case SL_ROUTINE_WAITS:
        goto reschedule;
    default:
        if (sl_is_failure(failure))
            goto raise;
        sl_assign(cx, REGISTER(at->a), failure);
        JUMP_OR_PAUSE(at + 1);
    }

op_SWITCH:
    at += 1 + sl_first_integer(*REGISTER(at->a));
    PAY_AND_JUMP();

op_CASE:
op_GO:
    PAY_AND_JUMP();

op_IF_NULL:
    if (sl_is_null(*REGISTER(at->b)))
        PAY_AND_JUMP();
    STEP();

op_IF_NOT_NULL:
    if (!sl_is_null(*REGISTER(at->b)))
        PAY_AND_JUMP();
    STEP();

op_IF_SAME:
    if (sl_is_same(*REGISTER(at->b), *DATA(at->c)))
        PAY_AND_JUMP();
    STEP();

op_IF_NOT_SAME:
    if (!sl_is_same(*REGISTER(at->b), *DATA(at->c)))
        PAY_AND_JUMP();
    STEP();

op_PAY:
    PAY_AND_CHECK();
    JUMP_OR_PAUSE(at + 1);

op_REPEAT:
    if (INTEGER(at->b) == 0)
        STEP();
    PAY_AND_CHECK();
    REGISTER(at->b)->as.bits--;
    JUMP_TO(instructions + at->a);

op_EACH:
    EACH(sl_op_move);

op_EACH_SCALAR:
    EACH(sl_op_copy);

op_ENTER:
    ENTER(instructions + at->c);

op_APPLY:
    ENTER(instructions + sl_first_integer(*REGISTER(at->c)));

op_RETURN : {
    sl_value result = sl_retain(*VALUE(at->a));
    RELEASE_LISTED();
    LEAVE();
    sl_assign(cx, REGISTER(at->a), result);
    STEP();
}

op_RETURN_SCALAR : {
    const sl_value *result = REGISTER(at->a);
    LEAVE();
    sl_op_copy(cx, REGISTER(at->a), result);
    STEP();
}

op_COMPILED : {
    sl_value result = sl_do_compiled(machine, task, at, &failure);
    if (SL_UNLIKELY(result.head == SL_TAG_UNSET)) {
        at = machine->at;
        REQUIRE(failure.head != SL_TAG_UNSET);
        goto raise;
    }
    LEAVE();
    sl_assign(cx, REGISTER(at->a), result);
    JUMP_OR_PAUSE(at + 1);
}

op_NEST:
    PAY_AND_CHECK();
    REQUIRE(SL_LIKELY(task->depth + at->a <= machine->max_depth) || sl_fail_depth(machine));
    STEP();

op_FUNCTION:
    machine->at = at;
    REQUIRE(sl_do_function(machine, task));
    STEP();

op_CAPTURES : {
    const sl_instruction *call = REGISTER(0)->as.pointer;
    sl_value function = *(sl_value *)(void *)(registers - call->b + call->c);
    for (size_t i = 1; i < sl_length(function); i++)
        REGISTER(at->a)[i - 1] = sl_retain(function.as.list->items[i]);
    STEP();
}

    /* ---- The graph. ---- */

op_NODE_OPEN:
    REQUIRE(sl_node_open(&machine->graph, &task->nodes, DATA(at->b)->as.pointer,
                         task->attempt.number, REGISTER(at->a)));
    STEP();

op_NODE_CLOSE:
    sl_node_close(&machine->graph, &task->nodes, *VALUE(at->a));
    STEP();

op_NODE_PORT:
    task->nodes->port = DATA(at->a)->as.pointer;
    STEP();

op_NODE_INPUT:
    sl_node_input(&machine->graph, task->nodes, (uint32_t)CELL(at->a)->as.integer,
                  DATA(at->b)->as.pointer);
    STEP();
}
