#include "host/report.h"

#include <inttypes.h>

#include "host/printable.h"
#include "value/json.h"

enum {
    DIAGNOSTICS_SHOWN = 20,
    WRITING_TOOLS_SHOWN = 8,
    MESSAGE_SHOWN_BYTES = 4000,
    ARGUMENTS_SHOWN_BYTES = 2000,
    ARGUMENTS_SPARE_BYTES = 1 << 20
};

static const struct {
    const char *name;
    int exit_code;
} statuses[] = {[SL_STATUS_DONE] = {"done", 0},       [SL_STATUS_OK] = {"ok", 0},
                [SL_STATUS_INVALID] = {"invalid", 1}, [SL_STATUS_FAILED] = {"failed", 1},
                [SL_STATUS_ERROR] = {"error", 2},     [SL_STATUS_STOPPED] = {"stopped", 3}};

const char *sl_status_name(sl_status status) {
    return statuses[status].name;
}

int sl_status_exit_code(sl_status status) {
    return statuses[status].exit_code;
}

static bool has_failure(const sl_execution *execution) {
    return execution->status == SL_STATUS_FAILED || execution->status == SL_STATUS_STOPPED;
}

static bool has_place(const sl_ending *failure) {
    return failure->span.end > failure->span.start;
}

/* Warnings about an invalid program would only hide its errors. */
static sl_severity severity_shown(const sl_execution *execution) {
    return execution->status == SL_STATUS_INVALID ? SL_SEVERITY_ERROR : SL_SEVERITY_WARNING;
}

/* A resume that is cancelled while its servers start has stopped without a run. */
static const sl_outcome *outcome_of(const sl_execution *execution) {
    static const sl_outcome none;
    return execution->run ? sl_run_outcome(execution->run) : &none;
}

/* The owner must see it whatever is left of the run's limits, within which it was made. */
static void write_argument(sl_buf *out, const sl_execution *execution, const sl_open_call *call) {
    sl_ctx cx;
    sl_ctx_init(&cx, &execution->host->workspace);
    sl_ctx_limit(&cx, INT64_MAX,
                 execution->host->config->settings.limits.max_memory_bytes + ARGUMENTS_SPARE_BYTES);
    if (!sl_json_write(&cx, out, sl_open_call_argument(call)))
        sl_buf_add_cstr(out, "null");
    sl_ctx_destroy(&cx);
}

/* ---- JSON. `before` is the text up to the member's value. ---- */

static void add_member(sl_buf *out, const char *before, sl_str text) {
    sl_buf_add_cstr(out, before);
    sl_write_json_text(out, text);
}

static void add_span(sl_buf *out, sl_span span) {
    sl_buf_printf(out, ",\"span\":{\"start\":%" PRIu32 ",\"end\":%" PRIu32 "}", span.start,
                  span.end);
}

static void add_place(sl_buf *out, sl_position position, sl_span span) {
    sl_buf_printf(out, ",\"line\":%" PRIu32 ",\"col\":%" PRIu32, position.line, position.column);
    add_span(out, span);
}

static void add_diagnostic(sl_buf *out, const sl_diag *diag) {
    add_member(out, "{\"code\":", sl_str_of(diag->code));
    add_place(out, diag->position, diag->span);
    add_member(out, ",\"title\":", sl_str_of(diag->title));
    add_member(out, ",\"message\":", sl_str_of(diag->message));
    sl_buf_add_cstr(out, ",\"fixes\":[");
    for (size_t i = 0; i < diag->fixes.count; i++) {
        const sl_fix *fix = &diag->fixes.items[i];
        add_member(out,
                   i > 0 ? ",{\"description\":" : "{\"description\":", sl_str_of(fix->description));
        add_span(out, fix->span);
        add_member(out, ",\"replacement\":", sl_str_of(fix->replacement));
        sl_buf_add_char(out, '}');
    }
    sl_buf_add_cstr(out, "],\"candidates\":[");
    for (size_t i = 0; i < diag->candidates.count; i++)
        add_member(out, i > 0 ? "," : "", sl_str_of(diag->candidates.items[i]));
    sl_buf_add_cstr(out, "]}");
}

static void add_diagnostics(sl_buf *out, const sl_diags *diags, sl_severity severity) {
    sl_buf_add_cstr(out, severity == SL_SEVERITY_ERROR ? ",\"errors\":[" : ",\"warnings\":[");
    size_t start = out->length;
    for (size_t i = 0; i < diags->list.count; i++) {
        if (diags->list.items[i]->severity != severity)
            continue;
        if (out->length > start)
            sl_buf_add_char(out, ',');
        add_diagnostic(out, diags->list.items[i]);
    }
    sl_buf_add_char(out, ']');
}

/* `source` may be NULL if the failure has no place. */
static void add_failure(sl_buf *out, const sl_ending *failure, const sl_source *source) {
    add_member(out, ",\"failure\":{\"code\":", failure->code);
    add_member(out, ",\"message\":", failure->message);
    if (has_place(failure))
        add_place(out, sl_source_position(source, failure->span.start), failure->span);
    sl_buf_add_char(out, '}');
}

/* `recovery` is NULL unless the calls are in doubt. */
static void add_calls(sl_buf *out, const sl_execution *execution, const char *key,
                      const sl_open_calls *calls, const sl_recovery *recovery) {
    sl_buf_printf(out, ",\"%s\":[", key);
    for (size_t i = 0; i < calls->count; i++) {
        const sl_open_call *call = &calls->items[i];
        add_member(out, i > 0 ? ",{\"operation\":" : "{\"operation\":", sl_str_of(call->operation));
        add_member(out, ",\"tool\":", call->tool->name);
        sl_buf_add_cstr(out, ",\"arguments\":");
        write_argument(out, execution, call);
        if (recovery)
            sl_recovery_add_answers(out, recovery, sl_str_of(call->operation));
        sl_buf_add_char(out, '}');
    }
    sl_buf_add_char(out, ']');
}

static void add_stop(sl_buf *out, const sl_execution *execution) {
    const sl_recovery *recovery = execution->options.recovery;
    const sl_outcome *outcome = outcome_of(execution);
    add_calls(out, execution, "in_doubt", &outcome->doubts, recovery);
    if (outcome->held.count > 0)
        add_calls(out, execution, "awaiting_approval", &outcome->held, NULL);
    if (recovery)
        sl_recovery_add_resume(out, recovery);
}

static void open_envelope(sl_buf *out, sl_status status) {
    add_member(out, "{\"status\":", sl_str_of(sl_status_name(status)));
}

void sl_report_json_plain(sl_buf *out, sl_status status, const char *code, const char *message,
                          const sl_recovery *recovery) {
    open_envelope(out, status);
    if (code) {
        add_failure(out, &(sl_ending){sl_str_of(code), sl_str_of(message)}, NULL);
        if (recovery)
            sl_recovery_add_resume(out, recovery);
        sl_buf_add_cstr(out, ",\"warnings\":[]");
    } else {
        add_member(out, ",\"error\":", sl_str_of(message));
    }
    sl_buf_add_char(out, '}');
}

void sl_report_json(sl_buf *out, sl_execution *execution) {
    if (execution->status == SL_STATUS_ERROR) {
        sl_report_json_plain(out, SL_STATUS_ERROR, NULL, execution->error.message, NULL);
        return;
    }
    size_t start = out->length;
    open_envelope(out, execution->status);
    if (execution->status == SL_STATUS_DONE) {
        sl_buf_add_cstr(out, ",\"result\":");
        if (!sl_execution_write_result(execution, out, SL_FORMAT_JSON)) {
            out->length = start;
            open_envelope(out, execution->status);
        }
    }
    if (has_failure(execution))
        add_failure(out, &execution->failure, &execution->program->source);
    if (execution->status == SL_STATUS_STOPPED)
        add_stop(out, execution);
    if (sl_execution_is_dry(execution) && execution->run)
        add_calls(out, execution, "writes", &outcome_of(execution)->held, NULL);
    add_diagnostics(out, &execution->program->diags, severity_shown(execution));
    sl_buf_add_char(out, '}');
}

/* ---- Text. ---- */

static void render_diagnostics(sl_buf *out, const rl_program *program, sl_severity severity,
                               bool colour) {
    size_t count = 0;
    for (size_t i = 0; i < program->diags.list.count; i++) {
        const sl_diag *diag = program->diags.list.items[i];
        if (diag->severity == severity && count++ < DIAGNOSTICS_SHOWN)
            sl_diag_render(out, &program->source, diag, colour);
    }
    if (count > DIAGNOSTICS_SHOWN)
        sl_buf_printf(out, "… and %zu more %s\n", count - DIAGNOSTICS_SHOWN,
                      severity == SL_SEVERITY_ERROR ? "errors" : "warnings");
}

static void render_failure(sl_buf *out, const sl_execution *execution, bool colour) {
    const sl_ending *failure = &execution->failure;
    sl_buf code = {0}, message = {0};
    sl_write_summary(&code, failure->code, MESSAGE_SHOWN_BYTES);
    sl_write_printable(&message, sl_str_clip(failure->message, MESSAGE_SHOWN_BYTES));
    if (failure->message.length > MESSAGE_SHOWN_BYTES)
        sl_buf_add_cstr(&message, "…");
    sl_diag diag = {.code = sl_buf_cstr(&code),
                    .severity = SL_SEVERITY_ERROR,
                    .span = failure->span,
                    .message = sl_buf_cstr(&message)};
    if (has_place(failure))
        sl_diag_render(out, &execution->program->source, &diag, colour);
    else
        sl_buf_printf(out, "error[%s]: %s\n", diag.code, diag.message);
    sl_buf_free(&code);
    sl_buf_free(&message);
}

static void render_doubts(sl_buf *out, const sl_execution *execution) {
    sl_buf text = {0};
    sl_buf_add_cstr(&text, "The run stopped: outcome unknown. These writes may or may not have "
                           "been made, so check before sending them again:\n");
    for (size_t i = 0; i < outcome_of(execution)->doubts.count; i++) {
        const sl_open_call *doubt = &outcome_of(execution)->doubts.items[i];
        sl_buf_printf(&text, "  %.*s(", SL_STR_ARG(doubt->tool->name));
        sl_value arguments = sl_open_call_argument(doubt);
        sl_preview_arguments(&text, &arguments, 1, ARGUMENTS_SHOWN_BYTES);
        sl_buf_add_cstr(&text, ")\n");
        if (execution->options.recovery)
            sl_recovery_write_answers(&text, execution->options.recovery,
                                      sl_str_of(doubt->operation), SL_VERDICT_RESULT);
    }
    sl_write_printable(out, sl_buf_str(&text));
    sl_buf_free(&text);
}

bool sl_report_writes(sl_buf *out, const sl_execution *execution) {
    int64_t writes = outcome_of(execution)->writes.count;
    if (writes == 0)
        return false;
    const sl_tool *tools[WRITING_TOOLS_SHOWN + 1];
    size_t count = 0;
    const rl_exprs *calls = &execution->program->tree->calls;
    for (size_t i = 0; i < calls->count && count < SL_COUNT(tools); i++) {
        const sl_tool *tool = calls->items[i]->as.call.tool;
        size_t at = 0;
        while (at < count && tools[at] != tool)
            at++;
        if (at == count && tool && tool->effect != SL_EFFECT_PURE)
            tools[count++] = tool;
    }
    sl_buf_printf(out, "Writes sent: %" PRId64, writes);
    for (size_t i = 0; i < count; i++) {
        sl_buf_add_cstr(out, i > 0 ? " or " : ", to ");
        sl_write_printable(out, i < WRITING_TOOLS_SHOWN ? tools[i]->name : SL_STR("others"));
    }
    sl_buf_add_cstr(out, ".\n");
    return true;
}

static void render_writes(sl_buf *out, const sl_writes *writes) {
    static const char *const states[] = {[SL_WRITE_UNKNOWN] = "outcome unknown",
                                         [SL_WRITE_SUCCEEDED] = "succeeded",
                                         [SL_WRITE_FAILED] = "failed"};
    int64_t others = writes->count - (int64_t)writes->listed, succeeded = writes->succeeded;
    for (const sl_write *write = writes->first; write < writes->first + writes->listed; write++) {
        sl_buf_printf(out, "  %s: %.*s(", states[write->state], SL_STR_ARG(write->tool->name));
        sl_write_printable(out, sl_str_of(write->arguments));
        sl_buf_add_cstr(out, ")\n");
        succeeded -= write->state == SL_WRITE_SUCCEEDED;
    }
    if (others > 0)
        sl_buf_printf(out, "  … and %" PRId64 " more, of which %" PRId64 " succeeded\n", others,
                      succeeded);
}

void sl_report_call(sl_buf *out, const sl_execution *execution, const sl_open_call *call) {
    sl_buf text = {0};
    sl_buf_printf(&text, "%.*s(", SL_STR_ARG(call->tool->name));
    write_argument(&text, execution, call);
    sl_buf_add_char(&text, ')');
    sl_write_printable(out, sl_buf_str(&text));
    out->failed |= text.failed;
    sl_buf_free(&text);
}

void sl_report_calls(sl_buf *out, const sl_execution *execution, const sl_open_calls *calls) {
    for (size_t i = 0; i < calls->count; i++) {
        sl_buf_printf(out, "%3zu. ", i + 1);
        sl_report_call(out, execution, &calls->items[i]);
        sl_buf_add_char(out, '\n');
    }
}

void sl_report_error_text(sl_buf *out, const sl_error *error) {
    sl_buf_add_cstr(out, "error: ");
    sl_write_printable(out, sl_str_of(error->message));
    sl_buf_add_char(out, '\n');
}

void sl_report_text(sl_buf *out, sl_execution *execution, bool colour) {
    if (execution->status == SL_STATUS_ERROR) {
        sl_report_error_text(out, &execution->error);
        return;
    }
    render_diagnostics(out, execution->program, severity_shown(execution), colour);
    if (has_failure(execution))
        render_failure(out, execution, colour);
    bool has_stopped = execution->status == SL_STATUS_STOPPED;
    if (has_stopped && outcome_of(execution)->doubts.count > 0)
        render_doubts(out, execution);
    /* A journal knows the writes of a run that can go on, and repeats none. */
    bool can_go_on = has_stopped && execution->options.journaling.path;
    if (has_failure(execution) && !can_go_on && sl_report_writes(out, execution)) {
        render_writes(out, &outcome_of(execution)->writes);
        const sl_warden *warden = execution->options.warden;
        sl_buf_add_cstr(out,
                        warden && warden->reserve
                            ? "None was undone.\n"
                            : "None was undone, and running the program again sends them again.\n");
    }
    if (has_stopped && outcome_of(execution)->held.count > 0) {
        sl_report_calls(out, execution, &outcome_of(execution)->held);
        sl_buf_add_cstr(out, execution->options.recovery
                                 ? "None of them was sent. Run this on a terminal to be asked.\n"
                                 : "None of them was sent.\n");
    }
    if (has_stopped && execution->options.recovery)
        sl_recovery_write_resume(out, execution->options.recovery,
                                 outcome_of(execution)->doubts.count > 0);
}
