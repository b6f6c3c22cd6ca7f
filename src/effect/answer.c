/* answer.c: what happens to a request from outside its run: an answer, a silence, a timer. */
#include <inttypes.h>

#include "effect/request.h"
#include "vm/instructions.h"

static sl_request *request_of(sl_call *call) {
    return SL_CONTAINER_OF(call, sl_request, call);
}

void sl_request_land(sl_request *request) {
    sl_run *run = request->run;
    sl_timer_stop(run->loop, &request->timer);
    run->sent_count -= request->state == SL_REQUEST_SENT;
    run->doubt_count -= request->state == SL_REQUEST_OVERDUE || request->state == SL_REQUEST_LOST;
}

void sl_request_answer(sl_request *request, sl_value answer) {
    if (answer.head == SL_TAG_UNSET)
        sl_run_abort(request->run, request->site->span);
    sl_request_land(request);
    sl_assign(sl_request_context(request), &request->answer, answer);
    sl_record_answer(request);
    sl_request_post(request, SL_REQUEST_ANSWERED);
    /* Other runs need not wait for this one to take the answer in. */
    sl_request_leave_lanes(request, SL_RUN_LANE);
}

sl_value sl_request_failure(const sl_request *request, sl_failure failure, sl_str code,
                            sl_str message) {
    sl_value made = {0};
    failure.span = request->site->span;
    failure.node_id = request->call.node_id;
    failure.retryable &= request->call.tool->effect != SL_EFFECT_UNSAFE;
    sl_failure_from_text(sl_request_context(request), failure, code, message, &made);
    return made;
}

sl_value sl_request_fault(const sl_request *request) {
    sl_error *error = &sl_request_context(request)->error;
    sl_value made = {0};
    if (sl_fault_is_catchable(error->fault))
        sl_error_set(error, error->fault, "%.*s: %s", SL_STR_ARG(request->call.tool->name),
                     error->message);
    sl_failure_from_fault(&request->run->machine, request->task, request->site->span, &made);
    return made;
}

/* Then it proves nothing that this life's dispatch never left. */
static bool may_have_left_before(const sl_request *request) {
    return request->journaled.entry && request->journaled.entry->state == SL_ENTRY_OPEN;
}

void sl_request_settle_write(sl_request *request, sl_write_state state) {
    if (state == SL_WRITE_UNSENT && may_have_left_before(request))
        return;
    if (state == SL_WRITE_UNSENT) {
        request->passage = SL_PASSAGE_UNSENT;
        sl_screen_release(request);
    }
    if (request->call.tool->effect != SL_EFFECT_PURE)
        sl_writes_settle(&request->run->outcome.writes, request->serial, state);
}

void sl_call_succeed(sl_call *call, sl_value result) {
    sl_request_settle_write(request_of(call), SL_WRITE_SUCCEEDED);
    const sl_operation_kind *kind = request_of(call)->journaled.kind;
    if (kind && kind->restate) {
        sl_value restated = {0};
        (void)kind->restate(call, result, &restated);
        sl_assign(call->cx, &result, restated);
    }
    sl_request_answer(request_of(call), result);
}

void sl_call_fail(sl_call *call, sl_str code, sl_str message, bool retryable,
                  int64_t retry_after_ms) {
    sl_failure failure = {.retryable = retryable, .retry_after_ms = retry_after_ms};
    sl_request_settle_write(request_of(call), SL_WRITE_FAILED);
    sl_request_answer(request_of(call),
                      sl_request_failure(request_of(call), failure, code, message));
}

void sl_call_refuse(sl_call *call, sl_str message) {
    sl_request *request = request_of(call);
    sl_request_settle_write(request, SL_WRITE_UNSENT);
    sl_request_answer(request,
                      sl_request_failure(request, (sl_failure){0}, SL_STR("TOOL_ERROR"), message));
}

void sl_call_fault(sl_call *call) {
    sl_error why = call->cx->error;
    if (sl_request_is_routines(request_of(call)) && sl_fault_is_catchable(why.fault))
        sl_call_lose(call, sl_str_of(why.message), true);
    else
        sl_request_answer(request_of(call), sl_request_fault(request_of(call)));
}

void sl_call_fault_unsent(sl_call *call) {
    sl_request_settle_write(request_of(call), SL_WRITE_UNSENT);
    sl_call_fault(call);
}

/* The run stands still from this moment, so nothing that waited behind the call is sent. */
void sl_request_doubt(sl_request *request, sl_request_state state, sl_str why) {
    sl_value text = {0};
    sl_request_land(request);
    request->state = state;
    request->run->doubt_count++;
    sl_screen_doubt(request);
    if (sl_string_new(sl_request_context(request), why, &text))
        sl_assign(sl_request_context(request), &request->answer, text);
    if (state == SL_REQUEST_LOST)
        sl_request_leave_lanes(request, SL_RUN_LANE);
    sl_run_stir(request->run);
}

/* A routine deals with its own doubts, as long as its task can still be woken. */
static bool silence_stops_run(const sl_request *request) {
    return sl_effect_adds_up(request->call.tool->effect) &&
           (!sl_request_is_routines(request) || request->run->ending != SL_FAULT_NONE);
}

void sl_call_lose(sl_call *call, sl_str why, bool may_have_left) {
    sl_request *request = request_of(call);
    may_have_left |= may_have_left_before(request);
    if (may_have_left && silence_stops_run(request)) {
        sl_request_doubt(request, SL_REQUEST_LOST, why);
        return;
    }
    if (!may_have_left)
        sl_request_settle_write(request_of(call), SL_WRITE_UNSENT);
    bool matters = call->tool->effect != SL_EFFECT_PURE || sl_request_is_routines(request);
    sl_failure failure = {.retryable = true, .uncertain = may_have_left && matters};
    sl_request_answer(request,
                      sl_request_failure(request, failure, SL_STR("TOOL_UNAVAILABLE"), why));
}

void sl_request_on_timer(sl_timer *timer) {
    sl_request *request = SL_CONTAINER_OF(timer, sl_request, timer);
    if (request->state == SL_REQUEST_RESTING) {
        sl_record_answer(request);
        sl_request_post(request, SL_REQUEST_RESTED);
        return;
    }
    const sl_tool *tool = request->call.tool;
    bool may_have_left = !request->call.is_held;
    sl_error why;
    sl_error_set(&why, SL_FAULT_NONE, "%.*s %s within timeout_ms (%" PRId64 ")",
                 SL_STR_ARG(tool->name), may_have_left ? "did not answer" : "could not be sent",
                 tool->timeout_ms);
    if (silence_stops_run(request) && may_have_left) {
        sl_request_doubt(request, SL_REQUEST_OVERDUE, sl_str_of(why.message));
    } else {
        tool->adapter->abandon(&request->call, tool->effect != SL_EFFECT_UNSAFE || !may_have_left);
        sl_call_lose(&request->call, sl_str_of(why.message), may_have_left);
    }
}
