/* run.c: a run from its start to its outcome. */
#include <inttypes.h>
#include <math.h>

#include "effect/request.h"

enum {
    STEPS_PER_SLICE = 1 << 20,
    /* Enough to name the calls in doubt, when the run has used up its own limits. */
    SPARE_STEPS = 1 << 30,
    HINTS_MAX = 16
};

static sl_str kept_text(sl_run *run, const char *text) {
    const char *copy = sl_arena_copy(&run->machine.cx.arena, sl_str_of(text));
    return sl_str_of(copy ? copy : "the system is out of memory");
}

void sl_run_fail_with(sl_run *run, const sl_error *error, sl_span span) {
    bool can_go_on = error->fault == SL_FAULT_IN_DOUBT || error->fault == SL_FAULT_JOURNAL ||
                     error->fault == SL_FAULT_AWAITING ||
                     (error->fault == SL_FAULT_CANCELLED && run->options.journal);
    run->outcome.status = can_go_on ? SL_RUN_STOPPED : SL_RUN_FAILED;
    run->outcome.code = sl_str_of(run->machine.code->fault_code(error->fault));
    run->outcome.message = kept_text(run, error->message);
    run->outcome.span = span;
}

void sl_run_stir(sl_run *run) {
    if (!run->is_working)
        sl_job_post(run->loop, &run->job);
}

bool sl_run_start_timer(sl_run *run, sl_timer *timer, double delay_ms) {
    const double longest_ms = 1e12;
    int64_t due_us = sl_loop_now_us(run->loop) + (int64_t)(fmin(delay_ms, longest_ms) * 1000);
    return sl_timer_start(run->loop, timer, due_us) || sl_error_no_memory(&run->machine.cx.error);
}

void sl_run_abort(sl_run *run, sl_span span) {
    if (run->ending != SL_FAULT_NONE || run->has_ended)
        return;
    run->ending = run->machine.cx.error.fault;
    sl_run_fail_with(run, &run->machine.cx.error, span);
    sl_run_stir(run);
}

void sl_run_cancel(sl_run *run) {
    sl_error_set(&run->machine.cx.error, SL_FAULT_CANCELLED, "the run was cancelled");
    sl_run_abort(run, (sl_span){0});
}

static void on_deadline(sl_timer *timer) {
    sl_run *run = SL_CONTAINER_OF(timer, sl_run, deadline);
    sl_error_set(&run->machine.cx.error, SL_FAULT_LIMIT,
                 "the run needs more than deadline_ms (%" PRId64 ") of time",
                 run->options.limits.deadline_ms);
    sl_run_abort(run, (sl_span){0});
}

static void on_hint(sl_ctx *cx, sl_hint hint, const char *message) {
    sl_run *run = SL_CONTAINER_OF(cx, sl_run, machine.cx);
    sl_span span = sl_machine_span(&run->machine);
    for (uint32_t i = 0; i < run->outcome.hints.count; i++)
        if (run->outcome.hints.items[i].span.start == span.start)
            return;
    if (run->outcome.hints.count < HINTS_MAX)
        (void)SL_PUSH(&cx->arena, &run->outcome.hints,
                      (sl_run_hint){hint, span, kept_text(run, message).bytes});
}

static void drop_requests(sl_run *run, bool even_if_they_matter) {
    /* Newest first, so that leaving a lane admits none that is about to go as well. */
    for (sl_link *link = run->requests.previous, *older; link != &run->requests; link = older) {
        older = link->previous;
        sl_request *request = SL_CONTAINER_OF(link, sl_request, all);
        if (even_if_they_matter || !sl_request_matters(request))
            sl_request_drop(request);
    }
}

static void report_doubt(sl_run *run, sl_request *request) {
    sl_ctx *cx = &run->machine.cx;
    sl_call *call = &request->call;
    (void)sl_request_report(request, &run->outcome.doubts);
    if (run->outcome.doubts.count > 1)
        return;
    sl_str why = sl_is_string(request->answer) ? sl_string_of(&request->answer)
                                               : SL_STR("its answer was lost");
    sl_error_set(&cx->error, SL_FAULT_IN_DOUBT,
                 "the outcome of %.*s is unknown: the write may or may not have been made, so it "
                 "is not sent again (%.*s)",
                 SL_STR_ARG(call->tool->name), SL_STR_ARG(why));
    sl_run_fail_with(run, &cx->error, request->site->span);
}

/* A call in doubt outranks whatever else has gone wrong, and is reported whatever that cost. */
static void report_doubts(sl_run *run) {
    sl_ctx_limit(&run->machine.cx, SPARE_STEPS, INT64_MAX);
    for (sl_link *link = run->requests.next; link != &run->requests; link = link->next) {
        sl_request *request = SL_CONTAINER_OF(link, sl_request, all);
        if (request->state == SL_REQUEST_OVERDUE || request->state == SL_REQUEST_LOST)
            report_doubt(run, request);
    }
}

static void report_result(sl_run *run) {
    sl_outcome *outcome = &run->outcome;
    if (!sl_is_failure(run->machine.result)) {
        outcome->result = run->machine.result;
        return;
    }
    run->failure = sl_failure_of(run->machine.result);
    outcome->code = sl_string_of(&run->failure.code);
    bool is_doubt =
        run->failure.gravity != SL_CATCHABLE &&
        sl_str_equal(outcome->code, sl_str_of(run->machine.code->fault_code(SL_FAULT_IN_DOUBT)));
    outcome->status = is_doubt ? SL_RUN_STOPPED : SL_RUN_FAILED;
    outcome->message = sl_string_of(&run->failure.message);
    outcome->span = run->failure.span;
}

static void report_catches(sl_run *run) {
    run->outcome.caught = run->machine.caught_count;
    if (run->outcome.caught == 0)
        return;
    run->first_caught = sl_failure_of(run->machine.first_caught);
    run->outcome.first_caught_code = sl_string_of(&run->first_caught.code);
    run->outcome.first_caught_message = sl_string_of(&run->first_caught.message);
}

static void stop_everything(sl_run *run) {
    run->has_ended = run->is_working = true;
    drop_requests(run, true);
    sl_machine_halt(&run->machine);
    sl_timer_stop(run->loop, &run->deadline);
    if (run->options.crowd)
        sl_crowd_update(run->options.crowd, &run->seat, 0, false);
    sl_job_cancel(&run->job);
}

static void end(sl_run *run) {
    if (run->doubt_count > 0)
        report_doubts(run);
    else if (run->ending == SL_FAULT_NONE)
        report_result(run);
    report_catches(run);
    stop_everything(run);
    sl_record_end(run);
    run->options.on_end(run, run->options.data);
}

static void start_deadline(sl_run *run) {
    sl_loop_update_now(run->loop);
    if (run->options.limits.deadline_ms > 0 &&
        !sl_run_start_timer(run, &run->deadline, (double)run->options.limits.deadline_ms))
        sl_run_abort(run, (sl_span){0});
}

static void take_event(sl_run *run) {
    if (run->ledger.is_replaying) {
        if (!sl_replay_step(run))
            sl_run_abort(run, (sl_span){0});
        if (!run->ledger.is_replaying)
            start_deadline(run);
        return;
    }
    sl_request *request = SL_CONTAINER_OF(run->inbox.next, sl_request, turn.link);
    sl_link_remove(&request->turn.link);
    if (!sl_request_proceed(request))
        sl_run_abort(run, request->site ? request->site->span : (sl_span){0});
}

/* Runs tasks, and takes in an event whenever none can run, for one slice of steps. */
static sl_machine_state advance(sl_run *run) {
    sl_machine *machine = &run->machine;
    /* Code that counts statements is bounded by those; its steps only bound each operation. */
    if (machine->code->largest_frame)
        machine->cx.steps_left = SL_STEPS_PER_OPERATION_MAX;
    int64_t slice_end = machine->cx.steps_left - STEPS_PER_SLICE;
    machine->pause_below = slice_end > 0 ? slice_end : 0;
    sl_machine_state state = SL_MACHINE_WAITING;
    while (sl_run_may_go_on(run) && (state = sl_machine_run(machine)) == SL_MACHINE_WAITING &&
           sl_run_may_go_on(run) && (run->ledger.is_replaying || !sl_link_alone(&run->inbox))) {
        if (machine->cx.steps_left < slice_end)
            return SL_MACHINE_PAUSED;
        take_event(run);
    }
    if (state == SL_MACHINE_FAULTED || (state == SL_MACHINE_FINISHED && !sl_spend(&machine->cx, 0)))
        sl_run_abort(run, sl_machine_span(machine));
    return state;
}

static void halt_if_ending(sl_run *run) {
    if (run->ending == SL_FAULT_NONE || run->is_halted)
        return;
    run->is_halted = true;
    sl_replay_find_doubts(run);
    drop_requests(run, false);
}

static bool awaits_only_the_owner(const sl_run *run) {
    return run->awaiting_count > 0 && run->awaiting_count == run->request_count &&
           sl_run_may_go_on(run);
}

static void work(sl_job *job) {
    sl_run *run = SL_CONTAINER_OF(job, sl_run, job);
    sl_crowd *crowd = run->options.crowd;
    const sl_ctx *cx = &run->machine.cx;
    run->is_working = true;
    bool is_admitted = !crowd || !sl_run_may_go_on(run) || sl_crowd_admits(crowd, &run->seat);
    sl_machine_state state = is_admitted ? advance(run) : SL_MACHINE_WAITING;
    if (crowd && is_admitted)
        sl_crowd_update(crowd, &run->seat, cx->max_memory_bytes - cx->bytes_left,
                        state == SL_MACHINE_PAUSED);
    if (is_admitted && state == SL_MACHINE_WAITING && awaits_only_the_owner(run) &&
        !sl_screen_ask(run))
        sl_run_abort(run, (sl_span){0});
    /* A run that is about to end syncs once, with its last record. */
    if (state != SL_MACHINE_FINISHED)
        sl_record_commit(run, state == SL_MACHINE_PAUSED);
    halt_if_ending(run);
    run->is_working = false;
    if (sl_run_may_go_on(run) ? state == SL_MACHINE_FINISHED : run->sent_count == 0)
        end(run);
    else if (is_admitted && sl_run_may_go_on(run) &&
             (state == SL_MACHINE_PAUSED || !sl_link_alone(&run->inbox)))
        sl_run_stir(run);
}

bool sl_run_start(sl_error *error, sl_loop *loop, sl_workspace *workspace, const sl_code *code,
                  const sl_run_options *options, sl_run **out) {
    sl_run *run = calloc(1, sizeof *run);
    if (!run)
        return sl_error_no_memory(error);
    run->loop = loop;
    run->options = *options;
    run->job.run = work;
    run->deadline.run = on_deadline;
    sl_link_init(&run->requests);
    sl_link_init(&run->inbox);
    sl_link_init(&run->awaiting);
    run->seat.job = &run->job;
    sl_lane_init(&run->lane);

    const sl_limits *limits = &options->limits;
    sl_machine *machine = &run->machine;
    sl_ctx_init(&machine->cx, workspace);
    sl_ctx_limit(&machine->cx, limits->max_steps, limits->max_memory_bytes);
    machine->cx.on_hint = on_hint;
    machine->host = &sl_request_host;
    machine->watcher = options->watcher;
    machine->data = options->machine_data;
    machine->max_statements = limits->max_statements;
    machine->max_depth = limits->max_depth;
    machine->loop_concurrency = limits->loop_concurrency;
    if (options->observer)
        machine->graph.observer = *options->observer;

    /* A limit too small for the start is an outcome like any other. */
    if (!sl_machine_open(machine, code, options->inputs))
        sl_run_abort(run, (sl_span){0});
    sl_replay_open(run);
    if (!run->ledger.is_replaying)
        start_deadline(run);
    sl_run_stir(run);
    *out = run;
    return true;
}

int64_t sl_run_calls(const sl_run *run) {
    return run->outcome.calls;
}

const sl_outcome *sl_run_outcome(const sl_run *run) {
    return &run->outcome;
}

sl_ctx *sl_run_context(sl_run *run) {
    return &run->machine.cx;
}

void sl_run_free(sl_run *run) {
    if (!run)
        return;
    sl_ctx *cx = &run->machine.cx;
    stop_everything(run);
    for (uint32_t i = 0; i < run->outcome.doubts.count; i++)
        sl_release(cx, run->outcome.doubts.items[i].arguments);
    for (uint32_t i = 0; i < run->outcome.held.count; i++)
        sl_release(cx, run->outcome.held.items[i].arguments);
    sl_release(cx, run->counters);
    sl_buf_free(&run->ledger.json);
    sl_buf_free(&run->ledger.masked);
    sl_arena_free(&run->ledger.arena);
    sl_buf_free(&run->outcome.unrecorded);
    sl_machine_close(&run->machine);
    sl_ctx_destroy(cx);
    free(run);
}
