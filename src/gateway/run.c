#include "gateway/run.h"

#include "gateway/answer.h"
#include "host/durable.h"
#include "host/report.h"
#include "host/state/approvals.h"
#include "host/state/windows.h"
#include "value/json_raw.h"

static sl_gateway_run *run_of(sl_execution *execution) {
    return SL_CONTAINER_OF(execution, sl_gateway_run, execution);
}

/* ---- Ending. ---- */

static void list_questions(const sl_execution *execution, sl_questions *out) {
    const sl_open_calls *held = &sl_run_outcome(execution->run)->held;
    sl_buf call = {0}, shown = {0};
    for (size_t i = 0; i < held->count; i++) {
        call.length = shown.length = 0;
        sl_report_call(&call, execution, &held->items[i]);
        sl_secrets_mask(&execution->durable->secrets, sl_buf_str(&call), &shown);
        if (!call.failed && !shown.failed)
            sl_questions_add(out, sl_str_of(held->items[i].operation), sl_buf_str(&shown));
    }
    sl_buf_free(&call);
    sl_buf_free(&shown);
}

/* The journal is let go within the transaction, so nobody finds it free and the index behind. If
 * the transaction is lost, the next to look at the run learns all from the journal. */
static void update_index(sl_gateway_run *run, sl_run_answer *answer) {
    sl_state *state = &run->gateway->state;
    const sl_run_name *name = &run->row.name;
    bool has_finished = run->execution.run && answer->stage >= SL_STAGE_DONE;
    sl_questions questions = {0};
    sl_run_row row;
    sl_error error;
    if (answer->stage == SL_STAGE_AWAITING)
        list_questions(&run->execution, &questions);
    sl_db_begin(state->db, false);
    sl_execution_free(&run->execution);
    if (has_finished)
        sl_runs_finish(state, name, answer->stage, &run->guard.blocker.run);
    else if (sl_runs_find(state, name, &row) && questions.list.count > 0)
        sl_approvals_ask(state, name, &questions);
    if (!sl_db_end(&error, state->db, true))
        sl_gateway_note(run->gateway, sl_str_of(error.message));
    sl_arena_free(&questions.arena);
}

static void log_reads(sl_gateway_run *run, sl_stage stage) {
    const sl_run *ran = run->execution.run;
    run->row.stage = stage;
    run->row.ended_ms = sl_unix_time_ms();
    sl_archive_log(&run->gateway->archive, &run->row,
                   run->guard.reads.failed ? SL_STR("") : sl_buf_str(&run->guard.reads),
                   ran ? sl_run_calls(ran) : 0);
    sl_execution_free(&run->execution);
}

static void run_free(sl_gateway_run *run) {
    sl_gateway_review(run->gateway);
    sl_guard_free(&run->guard);
    if (run->origin)
        sl_endpoint_let_go(run->origin);
    sl_buf_free(&run->journal_path);
    free(run);
}

static void on_end(sl_execution *execution) {
    sl_gateway_run *run = run_of(execution);
    sl_gateway *gateway = run->gateway;
    sl_run_answer answer = {run->row.name, .has_journal = run->guard.has_journal};
    sl_answer_write(gateway, execution, &run->guard.blocker, &answer);
    /* The client may never read this, and the owner must learn of a write in doubt. */
    if (execution->run && sl_run_outcome(execution->run)->doubts.count > 0)
        sl_gateway_note(gateway, sl_buf_str(&answer.text));
    bool is_final = answer.stage >= SL_STAGE_DONE && (execution->run || !answer.has_journal);
    if (answer.has_journal)
        update_index(run, &answer);
    else
        log_reads(run, answer.stage);

    sl_link_remove(&run->link);
    if (is_final && (sl_answer_may_be_cut(&answer) || sl_link_alone(&run->followers)))
        sl_archive_store(&gateway->archive, &answer);
    while (!sl_link_alone(&run->followers)) {
        sl_run_follower *follower = SL_CONTAINER_OF(run->followers.next, sl_run_follower, link);
        sl_link_remove(&follower->link);
        follower->on_answer(follower, &answer);
    }
    if (is_final && !sl_answer_may_be_cut(&answer))
        sl_archive_remember(&gateway->archive, &answer);
    sl_run_answer_free(&answer);
    run_free(run);
}

/* ---- Beginning. ---- */

static bool needs_journal(const sl_gateway_run *run) {
    const rl_exprs *calls = &run->execution.program->tree->calls;
    for (size_t i = 0; i < calls->count; i++) {
        const sl_tool *tool = calls->items[i]->as.call.tool;
        if (tool && sl_guard_watches(tool))
            return true;
    }
    return run->earlier.text[0];
}

static bool name_journal(sl_gateway_run *run, sl_journaling *out) {
    sl_file_name room;
    sl_buf_add_cstr(&run->journal_path,
                    sl_run_journal_path(&run->gateway->state, &run->row.name, &room));
    *out = (sl_journaling){sl_buf_cstr(&run->journal_path), !run->origin, .syncs_late = true};
    return !run->journal_path.failed;
}

static void expire(sl_gateway *gateway, int64_t now_ms) {
    if (!sl_expiry_is_due(&gateway->next_expiry_ms, now_ms))
        return;
    sl_runs_expire(&gateway->state, now_ms);
    sl_windows_expire(gateway->state.db, now_ms);
}

static bool inherit(sl_gateway_run *run, const sl_history *own) {
    sl_gateway *gateway = run->gateway;
    sl_inheritance from = {&gateway->state, &run->row, own, &gateway->secrets,
                           &gateway->host->workspace};
    return sl_records_load(&run->execution.error, &from, &run->guard.records);
}

static bool add_row(sl_gateway_run *run) {
    sl_run_row row = run->row;
    sl_buf json = {0}, masked = {0};
    sl_json_write_string(&json, row.program);
    sl_secrets_mask(&run->gateway->secrets, sl_buf_str(&json), &masked);
    row.program = sl_buf_str(&masked);
    sl_runs_add(&run->gateway->state, &row);
    bool ok = !(json.failed || masked.failed) || sl_error_no_memory(&run->execution.error);
    sl_buf_free(&json);
    sl_buf_free(&masked);
    return ok;
}

static bool enter(sl_gateway_run *run) {
    sl_state *state = &run->gateway->state;
    sl_error *error = &run->execution.error;
    sl_journaling journaling;
    expire(run->gateway, run->row.started_ms);
    return add_row(run) &&
           (!run->earlier.text[0] ||
            (sl_runs_take_over(error, state, &run->earlier, &run->row.name) &&
             inherit(run, NULL))) &&
           (name_journal(run, &journaling) || sl_error_no_memory(error)) &&
           sl_execution_add_journal(&run->execution, journaling);
}

static bool prepare(sl_execution *execution) {
    sl_gateway_run *run = run_of(execution);
    sl_state *state = &run->gateway->state;
    if (run->origin && !needs_journal(run))
        return true;
    if (!sl_state_begin(&execution->error, state, false))
        return false;
    bool ok =
        run->origin ? enter(run) : inherit(run, sl_journal_history(execution->durable->journal));
    ok = sl_db_end(&execution->error, state->db, ok || !run->origin) && ok;
    run->guard.has_journal |= ok;
    return ok;
}

static sl_gateway_run *run_new(sl_gateway *gateway, const sl_run_row *row) {
    sl_gateway_run *run = malloc(sizeof *run);
    if (!run)
        return NULL;
    *run = (sl_gateway_run){gateway, .row = *row};
    sl_link_init(&run->followers);
    sl_guard_init(&run->guard, gateway->host, &gateway->state, &gateway->secrets, &run->row);
    return run;
}

static sl_gateway_run *execute(sl_gateway_run *run, sl_inputs inputs, sl_journaling journaling) {
    sl_execution_options options = {.source = {"program", run->row.program},
                                    .heal = true,
                                    .inputs = inputs.items,
                                    .input_count = inputs.count,
                                    .fallback_input = {SL_STR("now"), sl_integer(run->row.now_ms)},
                                    .journaling = journaling,
                                    .warden = &run->guard.warden,
                                    .crowd = &run->gateway->crowd,
                                    .prepare = prepare,
                                    .on_end = on_end};
    sl_link_insert(&run->gateway->runs, &run->link);
    sl_execution_start(run->gateway->host, &options, &run->execution);
    return run;
}

/* A corrected program must compute the same arguments. 0 if the run is unknown. */
static int64_t now_of(sl_gateway *gateway, const sl_run_name *earlier) {
    sl_error error;
    sl_run_row row = {0};
    if (sl_state_begin(&error, &gateway->state, false)) {
        (void)sl_runs_find_head(&error, &gateway->state, earlier, &row);
        (void)sl_db_end(&error, gateway->state.db, true);
    }
    return row.now_ms;
}

sl_gateway_run *sl_gateway_run_start(sl_endpoint_call *origin, const sl_run_order *order) {
    /* It is parsed before it proves to need a journal, which hashes it with line feeds. */
    sl_str program = order->program;
    if (memchr(program.bytes, '\r', program.length)) {
        sl_buf text = {0};
        sl_write_with_line_feeds(&text, program);
        program = (sl_str){text.failed ? NULL : sl_arena_copy(&origin->cx.arena, sl_buf_str(&text)),
                           text.length};
        sl_buf_free(&text);
    }
    sl_run_row row = {sl_run_name_random(), .started_ms = sl_unix_time_ms(),
                      .repeats_writes = order->repeats_writes, .program = program};
    row.now_ms = order->earlier.text[0] ? now_of(origin->owner, &order->earlier) : 0;
    row.now_ms = row.now_ms ? row.now_ms : row.started_ms;
    sl_gateway_run *run = program.bytes ? run_new(origin->owner, &row) : NULL;
    if (!run)
        return NULL;
    run->earlier = order->earlier;
    run->origin = origin;
    sl_endpoint_hold(origin);
    return execute(run, order->inputs, (sl_journaling){0});
}

sl_gateway_run *sl_gateway_run_resume(sl_gateway *gateway, const sl_run_row *row) {
    sl_gateway_run *run = run_new(gateway, row);
    sl_journaling journaling;
    if (!run)
        return NULL;
    sl_buf json = {0};
    sl_arena arena = {0};
    sl_secrets_unmask(&gateway->secrets, row->program, &json);
    if (!json.failed && sl_json_unquote(&arena, sl_buf_str(&json), &run->row.program) &&
        name_journal(run, &journaling)) {
        run->guard.has_journal = true;
        sl_runs_set_stage(&gateway->state, &row->name, SL_STAGE_RUNNING);
        execute(run, (sl_inputs){0}, journaling);
        run->row.program = (sl_str){0};
    } else {
        run_free(run);
        run = NULL;
    }
    sl_buf_free(&json);
    sl_arena_free(&arena);
    return run;
}

sl_gateway_run *sl_gateway_run_find(sl_gateway *gateway, const sl_run_name *name) {
    for (sl_link *link = gateway->runs.next; link != &gateway->runs; link = link->next) {
        sl_gateway_run *run = SL_CONTAINER_OF(link, sl_gateway_run, link);
        if (sl_run_name_equal(&run->row.name, name))
            return run;
    }
    return NULL;
}

void sl_gateway_run_cancel(sl_gateway_run *run) {
    if (!run->is_cancelled)
        sl_execution_cancel(&run->execution);
    run->is_cancelled = true;
}
