/* request.c: the path of every call: convert, recall, take turns, send, check, record, wake. */
#include "effect/request.h"

#include <inttypes.h>
#include <math.h>

#include "vm/instructions.h"
#include "vm/routine.h"

enum {
    STEPS_PER_CALL = 200
};

static sl_ctx *context_of(const sl_request *request) {
    return &request->run->machine.cx;
}

static bool is_from_routine(const sl_request *request) {
    return request->site == &request->routine_site;
}

static void show(const sl_request *request, sl_node_state state) {
    sl_node_update(&request->run->machine.graph, request->task->nodes, state);
}

static void post(sl_request *request, sl_request_state state) {
    request->state = state;
    sl_link_insert(&request->run->inbox, &request->turn.link);
    sl_run_stir(request->run);
}

/* ---- Lanes. ---- */

static sl_lane *lane_at(sl_request *request, sl_lane_stage stage) {
    sl_tool *tool = request->call.tool;
    if (stage == SL_TOOL_LANE)
        return tool->concurrency > 0 ? &tool->own_lane : NULL;
    return stage == SL_SERVER_LANE ? tool->lane : &request->run->lane;
}

static void admit_waiting(sl_lane *lane) {
    for (sl_turn *turn; (turn = sl_lane_admit(lane));) {
        sl_request *admitted = SL_CONTAINER_OF(turn, sl_request, turn);
        admitted->lanes_to++;
        post(admitted, SL_REQUEST_ADMITTED);
    }
}

static void leave_lanes(sl_request *request, sl_lane_stage up_to) {
    for (; request->lanes_from < up_to && request->lanes_from < request->lanes_to;
         request->lanes_from++) {
        sl_lane *lane = lane_at(request, request->lanes_from);
        if (lane) {
            sl_lane_leave(lane);
            admit_waiting(lane);
        }
    }
}

/* True once the request holds every lane. */
static bool enter_lanes(sl_request *request) {
    const sl_tool *tool = request->call.tool;
    const size_t limits[SL_LANE_COUNT] = {tool->concurrency, SIZE_MAX,
                                          (size_t)request->run->options.limits.max_in_flight};
    for (; request->lanes_to < SL_LANE_COUNT; request->lanes_to++) {
        sl_lane *lane = lane_at(request, request->lanes_to);
        request->turn.limit = limits[request->lanes_to];
        request->turn.alone = request->lanes_to == SL_SERVER_LANE && tool->goes_alone;
        if (lane && !sl_lane_enter(lane, &request->turn))
            return false;
    }
    return true;
}

/* ---- Answers, which arrive from outside the run. ---- */

static sl_request *request_of(sl_call *call) {
    return SL_CONTAINER_OF(call, sl_request, call);
}

/* The request is no longer in flight, nor in doubt. */
static void land(sl_request *request) {
    sl_run *run = request->run;
    sl_timer_stop(run->loop, &request->timer);
    run->sent_count -= request->state == SL_REQUEST_SENT;
    run->doubt_count -= request->state == SL_REQUEST_OVERDUE || request->state == SL_REQUEST_LOST;
}

/* Takes `answer`. None means that the context has a fault, which ends the run. */
static void answer_with(sl_request *request, sl_value answer) {
    if (answer.head == SL_TAG_UNSET)
        sl_run_abort(request->run, request->site->span);
    land(request);
    sl_assign(context_of(request), &request->answer, answer);
    post(request, SL_REQUEST_ANSWERED);
    /* Other runs need not wait for this one to take the answer in. */
    leave_lanes(request, SL_RUN_LANE);
}

static sl_value failure_from_text(const sl_request *request, sl_failure failure, sl_str code,
                                  sl_str message) {
    sl_value made = {0};
    failure.span = request->site->span;
    failure.node_id = request->call.node_id;
    failure.retryable &= request->call.tool->effect != SL_EFFECT_UNSAFE;
    sl_failure_from_text(context_of(request), failure, code, message, &made);
    return made;
}

/* The context's fault as a failure that names the tool; none if it ends the run. */
static sl_value failure_from_fault(const sl_request *request) {
    sl_error *error = &context_of(request)->error;
    sl_value made = {0};
    if (sl_fault_is_catchable(error->fault))
        sl_error_set(error, error->fault, "%.*s: %s", SL_STR_ARG(request->call.tool->name),
                     error->message);
    sl_failure_from_fault(&request->run->machine, request->task, request->site->span, &made);
    return made;
}

static void settle_write(sl_call *call, sl_write_state state) {
    const sl_request *request = request_of(call);
    if (call->tool->effect != SL_EFFECT_PURE)
        sl_writes_settle(&request->run->outcome.writes, request->serial, state);
}

void sl_call_succeed(sl_call *call, sl_value result) {
    settle_write(call, SL_WRITE_SUCCEEDED);
    answer_with(request_of(call), result);
}

void sl_call_fail(sl_call *call, sl_str code, sl_str message, bool retryable,
                  int64_t retry_after_ms) {
    sl_failure failure = {.retryable = retryable, .retry_after_ms = retry_after_ms};
    settle_write(call, SL_WRITE_FAILED);
    answer_with(request_of(call), failure_from_text(request_of(call), failure, code, message));
}

void sl_call_fault(sl_call *call) {
    sl_error why = call->cx->error;
    if (is_from_routine(request_of(call)) && sl_fault_is_catchable(why.fault))
        sl_call_lose(call, sl_str_of(why.message), true);
    else
        answer_with(request_of(call), failure_from_fault(request_of(call)));
}

void sl_call_fault_unsent(sl_call *call) {
    settle_write(call, SL_WRITE_UNSENT);
    sl_call_fault(call);
}

/* The run stands still from this moment, so nothing that waited behind the call is sent. */
static void doubt(sl_request *request, sl_request_state state, sl_str why) {
    sl_value text = {0};
    land(request);
    request->state = state;
    request->run->doubt_count++;
    if (sl_string_new(context_of(request), why, &text))
        sl_assign(context_of(request), &request->answer, text);
    if (state == SL_REQUEST_LOST)
        leave_lanes(request, SL_RUN_LANE);
    sl_run_stir(request->run);
}

/* A routine deals with its own doubts, as long as its task can still be woken. */
static bool silence_stops_run(const sl_request *request) {
    return request->call.tool->effect == SL_EFFECT_UNSAFE &&
           (!is_from_routine(request) || request->run->ending != SL_FAULT_NONE);
}

void sl_call_lose(sl_call *call, sl_str why, bool may_have_left) {
    sl_request *request = request_of(call);
    if (may_have_left && silence_stops_run(request)) {
        doubt(request, SL_REQUEST_LOST, why);
        return;
    }
    if (!may_have_left)
        settle_write(call, SL_WRITE_UNSENT);
    bool matters = call->tool->effect != SL_EFFECT_PURE || is_from_routine(request);
    sl_failure failure = {.retryable = true, .uncertain = may_have_left && matters};
    answer_with(request, failure_from_text(request, failure, SL_STR("TOOL_UNAVAILABLE"), why));
}

static void on_timer(sl_timer *timer) {
    sl_request *request = SL_CONTAINER_OF(timer, sl_request, timer);
    if (request->state == SL_REQUEST_RESTING) {
        post(request, SL_REQUEST_RESTED);
        return;
    }
    const sl_tool *tool = request->call.tool;
    bool may_have_left = !request->call.is_held;
    sl_error why;
    sl_error_set(&why, SL_FAULT_NONE, "%.*s %s within timeout_ms (%" PRId64 ")",
                 SL_STR_ARG(tool->name), may_have_left ? "did not answer" : "could not be sent",
                 tool->timeout_ms);
    if (silence_stops_run(request) && may_have_left) {
        doubt(request, SL_REQUEST_OVERDUE, sl_str_of(why.message));
    } else {
        tool->adapter->abandon(&request->call, tool->effect != SL_EFFECT_UNSAFE || !may_have_left);
        sl_call_lose(&request->call, sl_str_of(why.message), may_have_left);
    }
}

/* ---- The run's side. ---- */

static size_t request_size(uint32_t argument_count) {
    return sizeof(sl_request) + argument_count * sizeof(sl_value);
}

static sl_request *request_new(sl_run *run, sl_task *task, uint32_t argument_count) {
    sl_request *request = sl_alloc(&run->machine.cx, request_size(argument_count));
    if (!request)
        return NULL;
    memset(request, 0, request_size(argument_count));
    request->call = (sl_call){.cx = &run->machine.cx,
                              .arguments = request->arguments,
                              .argument_count = argument_count,
                              .attempt = task->attempt.number,
                              .node_id = sl_node_id(task->nodes)};
    request->run = run;
    request->task = task;
    request->state = SL_REQUEST_RESTED;
    request->timer.run = on_timer;
    sl_link_init(&request->turn.link);
    sl_link_insert(&run->requests, &request->all);
    return request;
}

static void request_free(sl_request *request) {
    sl_ctx *cx = context_of(request);
    sl_link_remove(&request->all);
    sl_release(cx, request->answer);
    for (uint32_t i = 0; i < request->call.argument_count; i++)
        sl_release(cx, request->arguments[i]);
    sl_free(cx, request, request_size(request->call.argument_count));
}

/* Wakes the task with `answer`, which it takes. False if there is none, because of a fault. */
static bool conclude(sl_request *request, sl_value answer) {
    if (answer.head == SL_TAG_UNSET)
        return false;
    sl_task_wake(&request->run->machine, request->task, answer);
    request_free(request);
    return true;
}

static bool send_in_turn(sl_request *request) {
    sl_run *run = request->run;
    sl_tool *tool = request->call.tool;
    if (!enter_lanes(request)) {
        request->state = SL_REQUEST_QUEUED;
        return true;
    }
    if (run->outcome.calls >= run->options.limits.max_calls)
        return sl_fail(context_of(request), SL_FAULT_LIMIT,
                       "the run needs more than max_calls (%" PRId64 ") tool calls",
                       run->options.limits.max_calls);
    if (!sl_spend(context_of(request), STEPS_PER_CALL) ||
        (tool->timeout_ms > 0 &&
         !sl_run_start_timer(run, &request->timer, (double)tool->timeout_ms)))
        return false;
    request->serial = ++run->outcome.calls;
    if (tool->effect != SL_EFFECT_PURE)
        sl_writes_add(&run->outcome.writes, request->serial, &request->call);
    run->sent_count++;
    request->state = SL_REQUEST_SENT;
    show(request, SL_NODE_DISPATCHING);
    tool->adapter->start(&request->call);
    show(request, SL_NODE_RUNNING);
    /* An answer given at once may have put the run in doubt, or ended it. */
    if (run->doubt_count > 0 || run->ending != SL_FAULT_NONE)
        run->machine.pause_below = INT64_MAX;
    return true;
}

/* Waits before retry number `retry`, which counts from 1. */
static bool rest(sl_request *request, int64_t retry, int64_t retry_after_ms) {
    const sl_retry *policy = &request->run->options.retry;
    double delay_ms = (double)retry_after_ms;
    if (retry_after_ms <= 0 && policy->base_ms > 0)
        delay_ms = (double)policy->base_ms * pow(policy->factor, (double)(retry - 1));
    delay_ms = fmin(delay_ms, (double)policy->cap_ms);
    if (delay_ms <= 0) {
        post(request, SL_REQUEST_RESTED);
        return true;
    }
    request->state = SL_REQUEST_RESTING;
    sl_loop_update_now(request->run->loop);
    return sl_run_start_timer(request->run, &request->timer, delay_ms);
}

static bool take_answer(sl_request *request) {
    sl_ctx *cx = context_of(request);
    sl_tool *tool = request->call.tool;
    leave_lanes(request, SL_LANE_COUNT);
    request->lanes_from = request->lanes_to = 0;

    if (sl_is_failure(request->answer)) {
        sl_failure failure = sl_failure_of(request->answer);
        if (failure.retryable && tool->effect == SL_EFFECT_PURE &&
            request->reads_retried < request->run->options.retry.reads) {
            request->call.dispatch++;
            show(request, SL_NODE_READY);
            return rest(request, ++request->reads_retried, failure.retry_after_ms);
        }
    } else if (!is_from_routine(request) &&
               !sl_schema_plainly_fits(tool->signature.result, request->answer) &&
               !sl_schema_validate(cx, tool->signature.result, request->answer)) {
        sl_assign(cx, &request->answer, failure_from_fault(request));
        if (request->answer.head == SL_TAG_UNSET)
            return false;
    }
    if (request->site->may_repeat && !sl_operation_record(request))
        return false;
    return conclude(request, sl_retain(request->answer));
}

bool sl_request_proceed(sl_request *request) {
    if (request->state == SL_REQUEST_ANSWERED)
        return take_answer(request);
    if (request->call.tool)
        return send_in_turn(request);
    sl_task_wake(&request->run->machine, request->task, (sl_value){0});
    request_free(request);
    return true;
}

static bool convert_arguments(sl_request *request) {
    static const sl_node_site conversion = {SL_NODE_CONVERT, "convert", {0, 0}};
    sl_machine *machine = &request->run->machine;
    sl_task *task = request->task;
    const sl_signature *signature = &request->call.tool->signature;
    for (uint32_t i = 0; i < request->call.argument_count; i++) {
        sl_value given = request->arguments[i], sent;
        if (!sl_schema_convert(&machine->cx, signature->parameters[i], given, &sent))
            return false;
        sl_assign(&machine->cx, &request->arguments[i], sent);
        if (task->nodes && (sent.head != given.head || sent.as.bits != given.as.bits)) {
            sl_node_site site = conversion;
            site.span = request->site->span;
            if (!sl_node_open(&machine->graph, &task->nodes, &site, task->attempt.number, NULL))
                return false;
            sl_node_close(&machine->graph, &task->nodes, sent);
        }
    }
    return true;
}

static bool call(sl_machine *machine, sl_task *task, const sl_call_site *site,
                 const sl_operand *arguments, uint32_t count) {
    sl_request *request = request_new(SL_CONTAINER_OF(machine, sl_run, machine), task, count);
    if (!request)
        return false;
    for (uint32_t i = 0; i < count; i++)
        request->arguments[i] = sl_retain(*sl_task_operand(machine, task, arguments[i]));
    request->site = site;
    request->call.tool = site->target;
    if (!convert_arguments(request))
        return conclude(request, failure_from_fault(request));
    sl_value settled = {0};
    if (site->may_repeat && !sl_operation_recall(request, &settled))
        return false;
    if (settled.head != SL_TAG_UNSET)
        return conclude(request, sl_retain(settled));
    show(request, SL_NODE_READY);
    return send_in_turn(request);
}

bool sl_routine_send(sl_routine_call *call, sl_tool *tool, sl_str key, sl_value argument) {
    sl_run *run = SL_CONTAINER_OF(call->machine, sl_run, machine);
    sl_request *request = request_new(run, call->task, 1);
    if (!request)
        return false;
    request->arguments[0] = sl_retain(argument);
    request->routine_site = (sl_call_site){.target = tool, .span = sl_machine_span(call->machine)};
    request->site = &request->routine_site;
    request->call.tool = tool;
    request->call.key = key;
    return send_in_turn(request);
}

static bool back_off(sl_machine *machine, sl_task *task, int64_t retry_after_ms) {
    sl_request *request = request_new(SL_CONTAINER_OF(machine, sl_run, machine), task, 0);
    return request && rest(request, task->attempt.number, retry_after_ms);
}

const sl_machine_host sl_request_host = {call, back_off};

bool sl_request_matters(const sl_request *request) {
    const sl_tool *tool = request->call.tool;
    /* A write that must go alone is awaited too, or the next would reach its server beside it. */
    return request->state == SL_REQUEST_OVERDUE || request->state == SL_REQUEST_LOST ||
           (request->state == SL_REQUEST_SENT && !request->call.is_held &&
            (tool->effect == SL_EFFECT_UNSAFE || tool->goes_alone));
}

void sl_request_drop(sl_request *request) {
    if (request->state == SL_REQUEST_SENT || request->state == SL_REQUEST_OVERDUE) {
        bool may_cancel = request->call.tool->effect != SL_EFFECT_UNSAFE;
        if (request->call.is_held)
            settle_write(&request->call, SL_WRITE_UNSENT);
        if (may_cancel)
            show(request, SL_NODE_CANCELLING);
        request->call.tool->adapter->abandon(&request->call, may_cancel);
    }
    land(request);
    sl_link_remove(&request->turn.link);
    if (request->state == SL_REQUEST_QUEUED)
        admit_waiting(lane_at(request, request->lanes_to));
    leave_lanes(request, SL_LANE_COUNT);
    request_free(request);
}
