/* run.c: a run from its start to its outcome. */
#include <nettle/base16.h>

#include "staal/builtins/data.h"
#include "staal/lower/lower.h"
#include "staal/runtime/state.h"
#include "value/json.h"
#include "vm/compiled/compiled.h"

enum {
    TASKS_AT_ONCE = 16
};

static void choose_id(st_run *run) {
    uint8_t bits[ST_RUN_ID_LENGTH / 2];
    const sl_journal *journal = run->options.journal;
    const char *given = journal ? sl_journal_history(journal)->run_id : run->options.id;
    if (given) {
        memcpy(run->id, given, ST_RUN_ID_LENGTH);
    } else {
        arc4random_buf(bits, sizeof bits);
        base16_encode_update(run->id, sizeof bits, bits);
    }
}

/* ---- The end. ---- */

static bool is_doubt(sl_str kind) {
    return sl_str_equal(kind, sl_str_of(st_fault_kind(SL_FAULT_IN_DOUBT)));
}

static void report_failure(st_run *run, sl_run_status status, sl_str kind, sl_str message,
                           sl_span span) {
    sl_buf_free(&run->text);
    sl_secrets_remove(run->options.secrets, message, &run->text);
    run->outcome.status = status;
    run->outcome.kind = kind;
    run->outcome.message = sl_buf_str(&run->text);
    run->outcome.span = span;
    SL_LOG(run->main->log, "run_end", {"ok", sl_boolean(false)}, {"failure", .text = kind},
           {"message", .text = message});
}

static void report_error(st_run *run, const sl_error *error, sl_span span) {
    report_failure(run, error->fault == SL_FAULT_IN_DOUBT ? SL_RUN_STOPPED : SL_RUN_FAILED,
                   sl_str_of(st_fault_kind(error->fault)), sl_str_of(error->message), span);
}

static bool write_result(sl_ctx *cx, sl_buf *out, sl_value result, void *data) {
    sl_value json = {0};
    bool ok = st_to_json(cx, ((st_run *)data)->options.entry->result, result, &json) &&
              sl_json_write(cx, out, json);
    sl_release(cx, json);
    return ok;
}

static void log_lost_answers(st_run *run, const sl_outcome *outcome) {
    sl_ctx *cx = sl_run_context(run->execution);
    sl_str rest = sl_buf_str(&outcome->unrecorded);
    for (const char *end; rest.length > 0 && (end = memchr(rest.bytes, '\n', rest.length));) {
        sl_str line = {rest.bytes, (size_t)(end - rest.bytes)};
        rest = (sl_str){end + 1, rest.length - line.length - 1};
        sl_value lost;
        if (!sl_json_read(cx, line, 0, &lost))
            continue;
        SL_LOG(run->main->log, "journal_write_failed",
               {"operation", sl_member_value(lost, "operation")},
               {"op", sl_member_value(lost, "op")}, {"answer", sl_member_value(lost, "answer")},
               {"error", .text = outcome->message});
        sl_release(cx, lost);
    }
}

static bool log_evidence(st_run *run, sl_ctx *cx, sl_value done) {
    sl_value receipts;
    if (!st_evidence_receipts(cx, done, &receipts))
        return false;
    SL_LOG(run->main->log, "evidence", {"items", receipts});
    sl_release(cx, receipts);
    return true;
}

static void report_result(st_run *run, sl_value result) {
    sl_ctx *cx = sl_run_context(run->execution);
    const st_function *entry = run->options.entry;
    sl_value json = {0};
    if (st_to_json(cx, entry->result, result, &json) && sl_json_write(cx, &run->text, json) &&
        (entry->result->kind != ST_TYPE_DONE || log_evidence(run, cx, result))) {
        run->outcome = (st_outcome){SL_RUN_DONE, sl_buf_str(&run->text),
                                    .took_chances = run->outcome.took_chances};
        SL_LOG(run->main->log, "run_end", {"ok", sl_boolean(true)}, {"result", json});
    } else {
        sl_error_set(&cx->error, cx->error.fault, "the result cannot be written: %s",
                     cx->error.message);
        report_error(run, &cx->error, entry->span);
    }
    sl_release(cx, json);
}

static void on_end(sl_run *execution, void *data) {
    st_run *run = data;
    const sl_outcome *outcome = sl_run_outcome(execution);
    st_streams_end_tasks(run);
    log_lost_answers(run, outcome);
    if (outcome->status == SL_RUN_DONE)
        report_result(run, outcome->result);
    else if (run->doubt.fault != SL_FAULT_NONE && !is_doubt(outcome->code))
        report_error(run, &run->doubt, run->doubt_span);
    else
        report_failure(run, outcome->status, outcome->code, outcome->message, outcome->span);
    st_streams_close(run);
    run->options.on_end(run, run->options.data);
}

/* ---- The start. ---- */

static bool execute(sl_error *error, st_run *run, sl_workspace *workspace) {
    const st_limits *limits = &run->options.limits;
    sl_run_options options = {.limits = {.loop_concurrency = TASKS_AT_ONCE,
                                         .max_in_flight = INT32_MAX,
                                         .max_steps = INT64_MAX,
                                         .max_calls = INT64_MAX,
                                         .max_memory_bytes = limits->max_memory_bytes,
                                         .max_statements = limits->max_steps,
                                         .max_depth = limits->max_depth},
                              .journal = run->options.journal,
                              .secrets = run->options.secrets,
                              .write_result = write_result,
                              .watcher = &st_stream_watcher,
                              .machine_data = run,
                              .on_end = on_end,
                              .data = run};
    if (options.limits.max_memory_bytes > SL_MEMORY_LIMIT_MAX)
        options.limits.max_memory_bytes = SL_MEMORY_LIMIT_MAX;
    return sl_run_start(error, run->loop, workspace, run->code, &options, &run->execution);
}

static bool prepare_code(sl_error *error, const st_program *program, st_run *run) {
    const sl_compiled *compiled = run->options.compiled;
    if (!(compiled ? st_lower_all : st_lower)(error, &program->core, run->options.entry,
                                              &run->code))
        return false;
    if (compiled)
        sl_compiled_attach(run->code, compiled);
    return true;
}

static bool has_past(const sl_journal *journal) {
    const sl_history *history = journal ? sl_journal_history(journal) : NULL;
    return history && (history->answered.count > 0 || history->open.count > 0 || history->has_end);
}

bool st_run_start(sl_error *error, sl_loop *loop, st_program *program,
                  const st_run_options *options, st_run **out) {
    st_run *run = calloc(1, sizeof *run);
    if (!run)
        return sl_error_no_memory(error);
    run->options = *options;
    run->loop = loop;
    run->start_us = sl_loop_update_now(loop);
    sl_link_init(&run->streams);
    choose_id(run);
    if (!prepare_code(error, program, run) || !st_streams_open(error, run) ||
        !execute(error, run, &program->workspace)) {
        st_run_free(run);
        return false;
    }
    SL_LOG(run->main->log, "run_start", {"entry", .text = options->entry->name},
           {"run_id", .text = sl_str_of(run->id)},
           {"resumed", sl_boolean(has_past(options->journal))});
    *out = run;
    return true;
}

void st_run_cancel(st_run *run) {
    sl_run_cancel(run->execution);
}

const st_outcome *st_run_outcome(const st_run *run) {
    return &run->outcome;
}

int64_t st_run_spent(const st_run *run, const sl_currency *currency) {
    uint64_t spent = run->spent[currency - sl_currencies];
    return spent < INT64_MAX ? (int64_t)spent : INT64_MAX;
}

void st_run_free(st_run *run) {
    if (!run)
        return;
    sl_run_free(run->execution);
    st_streams_close(run);
    if (run->code)
        sl_code_free(run->code);
    sl_buf_free(&run->text);
    free(run);
}
