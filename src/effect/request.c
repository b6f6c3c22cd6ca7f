/* request.c: the path of every call: convert, recall, reserve, replay or take turns, record the
 * intent, send, check the answer, wake the task. */
#include "effect/request.h"

#include <inttypes.h>
#include <math.h>

#include "effect/tool_limits.h"
#include "effect/transient.h"

enum {
    STEPS_PER_CALL = 200
};

void sl_request_post(sl_request *request, sl_request_state state) {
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
        sl_request_post(admitted, SL_REQUEST_ADMITTED);
    }
}

void sl_request_leave_lanes(sl_request *request, sl_lane_stage up_to) {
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

/* ---- The run's side. ---- */

static size_t request_size(uint32_t argument_count) {
    return sizeof(sl_request) + argument_count * sizeof(sl_value);
}

sl_request *sl_request_new(sl_run *run, sl_task *task, uint32_t argument_count) {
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
    request->timer.run = sl_request_on_timer;
    sl_link_init(&request->turn.link);
    sl_link_insert(&run->requests, &request->all);
    run->request_count++;
    return request;
}

static void request_free(sl_request *request) {
    sl_ctx *cx = sl_request_context(request);
    sl_link_remove(&request->all);
    request->run->request_count--;
    request->run->awaiting_count -= request->state == SL_REQUEST_AWAITING;
    sl_release(cx, request->answer);
    sl_release(cx, request->journaled.body);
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

bool sl_request_start(sl_request *request) {
    sl_run *run = request->run;
    sl_tool *tool = request->call.tool;
    if (tool->timeout_ms > 0 && !sl_run_start_timer(run, &request->timer, (double)tool->timeout_ms))
        return false;
    if (tool->effect != SL_EFFECT_PURE)
        sl_writes_add(&run->outcome.writes, request->serial, &request->call);
    run->sent_count++;
    request->state = SL_REQUEST_SENT;
    sl_request_show(request, SL_NODE_DISPATCHING);
    tool->adapter->start(&request->call);
    sl_request_show(request, SL_NODE_RUNNING);
    /* An answer given at once may have put the run in doubt, or ended it. */
    if (!sl_run_may_go_on(run))
        run->machine.pause_below = INT64_MAX;
    return true;
}

bool sl_request_count(sl_request *request) {
    sl_run *run = request->run;
    if (run->outcome.calls >= run->options.limits.max_calls)
        return sl_fail(sl_request_context(request), SL_FAULT_LIMIT,
                       "the run needs more than max_calls (%" PRId64 ") tool calls",
                       run->options.limits.max_calls);
    request->serial = ++run->outcome.calls;
    return true;
}

bool sl_request_report(sl_request *request, sl_open_calls *calls) {
    sl_ctx *cx = sl_request_context(request);
    sl_call *call = &request->call;
    sl_open_call open = {.tool = call->tool, .arguments = sl_empty_list()};
    bool ok = sl_call_operation_id(call, open.operation) &&
              sl_list_extend(cx, &open.arguments, call->arguments, call->argument_count) &&
              (SL_PUSH(&cx->arena, calls, open) || sl_error_no_memory(&cx->error));
    if (!ok)
        sl_release(cx, open.arguments);
    return ok;
}

bool sl_request_send(sl_request *request) {
    sl_run *run = request->run;
    if (!enter_lanes(request)) {
        request->state = SL_REQUEST_QUEUED;
        return true;
    }
    if (!sl_request_count(request))
        return false;
    if (run->options.journal && sl_screen_needs_seal(request)) {
        request->state = SL_REQUEST_SEALING;
        sl_link_insert(&run->ledger.sealing, &request->turn.link);
        return true;
    }
    sl_record_intent(request);
    return sl_request_start(request);
}

static bool dispatch(sl_request *request) {
    sl_request_show(request, SL_NODE_READY);
    request->passage = SL_PASSAGE_SENT;
    return sl_spend(sl_request_context(request), STEPS_PER_CALL) &&
           (request->run->options.journal ? sl_replay_call(request) : sl_screen(request));
}

/* After a back-off: a read is sent again, and a boundary's task goes on. */
static bool try_again(sl_request *request) {
    if (request->call.tool)
        return dispatch(request);
    sl_task_wake(&request->run->machine, request->task, (sl_value){0});
    request_free(request);
    return true;
}

bool sl_request_wait(sl_request *request) {
    request->state = SL_REQUEST_RESTING;
    sl_record_intent(request);
    sl_loop_update_now(request->run->loop);
    return sl_run_start_timer(request->run, &request->timer, request->journaled.wait_ms);
}

/* Waits before retry number `retry`, which counts from 1. No wait is no event. */
static bool rest(sl_request *request, int64_t retry, int64_t retry_after_ms) {
    const sl_retry *policy = &request->run->options.retry;
    double delay_ms = (double)retry_after_ms;
    if (retry_after_ms <= 0 && policy->base_ms > 0)
        delay_ms = (double)policy->base_ms * pow(policy->factor, (double)(retry - 1));
    request->journaled.wait_ms = fmin(delay_ms, (double)policy->cap_ms);
    if (request->journaled.wait_ms <= 0)
        return try_again(request);
    return request->run->options.journal ? sl_replay_wait(request) : sl_request_wait(request);
}

/* A tool that gives no code of its own has not said whether a retry may help. */
static bool is_transient(const sl_failure *failure) {
    return failure->retryable &&
           (!sl_str_equal(sl_string_of(&failure->code), SL_STR("TOOL_ERROR")) ||
            sl_sounds_transient(sl_string_of(&failure->message)));
}

static bool take_answer(sl_request *request) {
    sl_ctx *cx = sl_request_context(request);
    sl_tool *tool = request->call.tool;
    sl_request_leave_lanes(request, SL_LANE_COUNT);
    request->lanes_from = request->lanes_to = 0;

    if (sl_is_failure(request->answer)) {
        sl_failure failure = sl_failure_of(request->answer);
        if (tool->effect == SL_EFFECT_PURE &&
            request->reads_retried < request->run->options.retry.reads && is_transient(&failure)) {
            request->call.dispatch++;
            return rest(request, ++request->reads_retried, failure.retry_after_ms);
        }
    } else if (!sl_request_is_routines(request) &&
               !sl_schema_plainly_fits(tool->signature.result, request->answer) &&
               !sl_schema_validate(cx, tool->signature.result, request->answer)) {
        sl_assign(cx, &request->answer, sl_request_fault(request));
        if (request->answer.head == SL_TAG_UNSET)
            return false;
    } else {
        sl_screen_observe(request);
    }
    if (request->site->may_repeat && !sl_operation_record(request))
        return false;
    return conclude(request, sl_retain(request->answer));
}

bool sl_request_proceed(sl_request *request) {
    if (request->state == SL_REQUEST_ANSWERED)
        return take_answer(request);
    return request->state == SL_REQUEST_RESTED ? try_again(request) : sl_request_send(request);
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
    sl_request *request = sl_request_new(SL_CONTAINER_OF(machine, sl_run, machine), task, count);
    if (!request)
        return false;
    for (uint32_t i = 0; i < count; i++)
        request->arguments[i] = sl_retain(*sl_task_operand(machine, task, arguments[i]));
    request->site = site;
    request->call.tool = site->target;
    if (!convert_arguments(request))
        return conclude(request, sl_request_fault(request));
    sl_value settled = {0};
    if (site->may_repeat && !sl_operation_recall(request, &settled))
        return false;
    if (settled.head != SL_TAG_UNSET)
        return conclude(request, sl_retain(settled));
    /* An operation is counted once, however often it is sent, and a replay counts it afresh. */
    if (request->call.tool->limits && request->call.dispatch == 0 &&
        !sl_tool_limits_reserve(&request->call, sl_screen_counts_windows(request->run),
                                &request->run->counters))
        return conclude(request, sl_request_fault(request));
    sl_screen_make_room(request);
    if (dispatch(request))
        return true;
    return sl_fault_is_catchable(machine->cx.error.fault) &&
           conclude(request, sl_request_fault(request));
}

static bool back_off(sl_machine *machine, sl_task *task, int64_t retry_after_ms) {
    sl_request *request = sl_request_new(SL_CONTAINER_OF(machine, sl_run, machine), task, 0);
    return request && rest(request, task->attempt.number, retry_after_ms);
}

const sl_machine_host sl_request_host = {call, back_off};

bool sl_request_matters(const sl_request *request) {
    const sl_tool *tool = request->call.tool;
    /* A write that must go alone is awaited too, or the next would reach its server beside it. */
    return request->state == SL_REQUEST_OVERDUE || request->state == SL_REQUEST_LOST ||
           (request->state == SL_REQUEST_SENT && !request->call.is_held &&
            (sl_effect_adds_up(tool->effect) || tool->goes_alone ||
             (request->run->options.journal && tool->effect != SL_EFFECT_PURE)));
}

void sl_request_drop(sl_request *request) {
    sl_record_dropped(request);
    sl_replay_count_write(request);
    if (request->state == SL_REQUEST_SENT || request->state == SL_REQUEST_OVERDUE) {
        bool may_cancel = request->call.tool->effect != SL_EFFECT_UNSAFE;
        if (request->call.is_held)
            sl_request_settle_write(request, SL_WRITE_UNSENT);
        if (may_cancel)
            sl_request_show(request, SL_NODE_CANCELLING);
        request->call.tool->adapter->abandon(&request->call, may_cancel);
    }
    sl_request_land(request);
    sl_link_remove(&request->turn.link);
    if (request->state == SL_REQUEST_QUEUED)
        admit_waiting(lane_at(request, request->lanes_to));
    sl_request_leave_lanes(request, SL_LANE_COUNT);
    request_free(request);
}
