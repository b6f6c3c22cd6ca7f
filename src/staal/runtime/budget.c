/* budget.c: the meters of the active calls that declare a budget. */
#include <inttypes.h>

#include "staal/runtime/state.h"

static bool make_room(sl_error *error, st_stream *stream, uint32_t count) {
    if (count <= stream->meter_capacity)
        return true;
    st_meter *meters = realloc(stream->meters, 2 * (size_t)count * sizeof *meters);
    if (!meters)
        return sl_error_no_memory(error);
    stream->meters = meters;
    stream->meter_capacity = 2 * count;
    return true;
}

bool st_meters_copy(sl_error *error, st_stream *to, const st_stream *from) {
    if (!make_room(error, to, from->meter_count))
        return false;
    for (; to->meter_count < from->meter_count; to->meter_count++)
        to->meters[to->meter_count] = from->meters[to->meter_count];
    return true;
}

void st_meters_close_deeper(st_stream *stream, uint32_t depth) {
    while (stream->meter_count > 0 && stream->meters[stream->meter_count - 1].depth > depth)
        stream->meter_count--;
}

bool st_meters_allow(sl_error *error, const st_stream *stream, st_usage wanted) {
    for (uint32_t i = stream->meter_count; i-- > 0;) {
        const st_meter *meter = &stream->meters[i];
        const st_budget *budget = &meter->function->budget;
        if (budget->has_calls && wanted.calls > meter->left.calls)
            return sl_error_set(error, SL_FAULT_BUDGET,
                                "the budget of %.*s has no call left of `calls: %" PRIu64 "`",
                                SL_STR_ARG(meter->function->name), budget->calls);
        if (budget->has_tokens && wanted.tokens > meter->left.tokens)
            return sl_error_set(error, SL_FAULT_BUDGET,
                                "the call may need %" PRIu64 " tokens, and the budget of %.*s has "
                                "%" PRIu64 " left of `tokens: %" PRIu64 "`",
                                wanted.tokens, SL_STR_ARG(meter->function->name),
                                meter->left.tokens, budget->tokens);
    }
    return true;
}

static void take(uint64_t *left, uint64_t used) {
    *left -= used < *left ? used : *left;
}

void st_meters_charge(st_stream *stream, st_usage usage) {
    stream->used = st_usage_sum(stream->used, usage);
    for (uint32_t i = 0; i < stream->meter_count; i++) {
        take(&stream->meters[i].left.calls, usage.calls);
        take(&stream->meters[i].left.tokens, usage.tokens);
    }
}

sl_routine_end st_open_budget(sl_routine_call *call) {
    st_stream *stream = st_stream_of(call);
    const st_function *function = st_site_of(call)->function;
    if (!make_room(&st_context_of(call)->error, stream, stream->meter_count + 1))
        return SL_ROUTINE_FAULTS;
    stream->meters[stream->meter_count++] =
        (st_meter){function, call->task->depth, {function->budget.calls, function->budget.tokens}};
    return st_give(call, sl_null());
}

sl_routine_end st_close_budget(sl_routine_call *call) {
    st_meters_close_deeper(st_stream_of(call), call->task->depth - 1);
    return st_give(call, sl_null());
}
