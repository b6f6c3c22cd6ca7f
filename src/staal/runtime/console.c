/* console.c: `print`, `now`, `random_int` and `read_line`. */
#include <inttypes.h>

#include "staal/runtime/state.h"

static const sl_console_tools *tools_of(const sl_routine_call *call) {
    return st_run_of(call)->options.console;
}

static bool is_line(sl_value answer) {
    return sl_is_string(answer) || sl_is_null(answer);
}

static const sl_operation_kind printing = {"print", SL_OPEN_NEVER, sl_is_null},
                               timing = {"clock", SL_OPEN_NEVER, sl_is_integer},
                               drawing = {"random", SL_OPEN_NEVER, sl_is_integer},
                               reading = {"input", SL_OPEN_NEVER, is_line};

static sl_routine_end ask(sl_routine_call *call, const sl_operation_kind *kind, sl_tool *tool,
                          const sl_member *members) {
    sl_value *body = &call->task->held;
    if (!sl_object_of(st_context_of(call), members, body))
        return SL_ROUTINE_FAULTS;
    return st_send(call, &(st_operation){kind, tool, sl_str_of(kind->name), *body});
}

/* Logs the answer and gives it, or raises its failure as this fault. */
static sl_routine_end take_answer(sl_routine_call *call, const char *name, sl_fault fault,
                                  const char *event, const sl_member *members) {
    sl_log_block *log = st_stream_of(call)->log;
    if (sl_is_failure(call->received) && !st_is_fatal(call->received))
        return st_raise(call, fault, sl_str_of(name));
    if (log && !sl_is_failure(call->received))
        sl_log_add(log, event, members);
    return st_give(call, sl_retain(call->received));
}

sl_routine_end st_print(sl_routine_call *call) {
    sl_member text = {"text", *sl_routine_argument(call, 0)};
    if (!sl_is_string(text.value))
        return sl_fail(st_context_of(call), SL_FAULT_INTERNAL, "print was given no Text");
    if (call->stage == 0)
        return ask(call, &printing, tools_of(call)->print, SL_MEMBERS(text));
    return take_answer(call, "print", SL_FAULT_ACTION, "print",
                       SL_MEMBERS(text, st_replayed(call)));
}

sl_routine_end st_now(sl_routine_call *call) {
    st_run_of(call)->outcome.took_chances = true;
    if (call->stage == 0)
        return ask(call, &timing, tools_of(call)->clock, SL_MEMBERS({0}));
    return take_answer(call, "now", SL_FAULT_ACTION, "clock",
                       SL_MEMBERS({"time", call->received}, st_replayed(call)));
}

sl_routine_end st_random_int(sl_routine_call *call) {
    st_run_of(call)->outcome.took_chances = true;
    sl_member lo = {"lo", *sl_routine_argument(call, 0)},
              hi = {"hi", *sl_routine_argument(call, 1)};
    if (lo.value.as.integer > hi.value.as.integer)
        return sl_fail(st_context_of(call), SL_FAULT_OPERAND,
                       "random_int(%" PRId64 ", %" PRId64 "): the first bound is above the second",
                       lo.value.as.integer, hi.value.as.integer);
    if (call->stage == 0)
        return ask(call, &drawing, tools_of(call)->random, SL_MEMBERS(lo, hi));
    return take_answer(call, "random_int", SL_FAULT_ACTION, "random",
                       SL_MEMBERS(lo, hi, {"value", call->received}, st_replayed(call)));
}

sl_routine_end st_read_line(sl_routine_call *call) {
    if (call->stage == 0)
        return ask(call, &reading, tools_of(call)->input, SL_MEMBERS({0}));
    return take_answer(call, "read_line", SL_FAULT_OPERAND, "input",
                       SL_MEMBERS({"text", call->received}, st_replayed(call)));
}
