#include "host/state/guard.h"

#include "host/printable.h"
#include "host/shapes.h"
#include "host/state/approvals.h"
#include "host/state/windows.h"
#include "value/json.h"

enum {
    READS_BYTES = 8192,
    ARGUMENTS_BYTES = 300,
    SECRET_BYTES_MAX = 1 << 17 /* the system's limit on a variable */
};

static sl_guard *guard_of(sl_warden *warden) {
    return SL_CONTAINER_OF(warden, sl_guard, warden);
}

bool sl_guard_watches(const sl_tool *tool) {
    return tool->effect != SL_EFFECT_PURE || tool->needs_approval || sl_tool_has_window(tool);
}

/* Secrets go before the text is cut, which could leave a part of one. */
static void write_arguments(sl_buf *out, const sl_guard *guard, const sl_call *call) {
    if (!guard->secrets->first || call->argument_count == 0) {
        sl_preview_arguments(out, call->arguments, call->argument_count, ARGUMENTS_BYTES);
        return;
    }
    sl_buf json = {0}, masked = {0};
    sl_json_preview(&json, call->arguments[0], SECRET_BYTES_MAX + ARGUMENTS_BYTES);
    sl_secrets_mask(guard->secrets, sl_buf_str(&json), &masked);
    sl_buf_add(out, sl_str_clip(sl_buf_str(&masked), ARGUMENTS_BYTES));
    sl_buf_add_cstr(out, masked.length > ARGUMENTS_BYTES ? "…" : "");
    sl_buf_free(&json);
    sl_buf_free(&masked);
}

/* ---- Claims. ---- */

typedef struct named_call {
    sl_claim claim;
    char operation[SL_OPERATION_ID_SIZE];
    sl_call_digest digest;
} named_call;

static bool digest_call(const sl_call *call, sl_call_digest *out) {
    return sl_call_digest_of(call->cx->workspace, call->tool->name, call->arguments,
                             call->argument_count, out) ||
           sl_error_no_memory(&call->cx->error);
}

static bool name_call(const sl_guard *guard, sl_call *call, named_call *out) {
    bool adds_up = sl_effect_adds_up(call->tool->effect);
    out->claim = (sl_claim){&guard->run->name, out->operation, adds_up ? &out->digest : NULL};
    return sl_call_operation_id(call, out->operation) &&
           (!adds_up || digest_call(call, &out->digest));
}

static void write_advice(sl_buf *out, const sl_blocker *blocker) {
    static const char *const fates[] = {[SL_STAGE_RUNNING] = "is still running",
                                        [SL_STAGE_STOPPED] = "has stopped",
                                        [SL_STAGE_AWAITING] = "awaits approval",
                                        [SL_STAGE_DONE] =
                                            "is done, but its result was not received",
                                        [SL_STAGE_FAILED] = "then failed"};
    const char *run = blocker->run.text;
    if (blocker->is_in_doubt) {
        sl_buf_printf(out, "the run %s sent this very call, and its outcome is unknown", run);
        return;
    }
    sl_buf_printf(out, "the run %s sent this very call, and %s. ", run, fates[blocker->stage]);
    if (blocker->stage != SL_STAGE_FAILED)
        sl_buf_add_cstr(out, "get_run with that id gives its outcome. ");
    sl_buf_printf(out,
                  "To reuse what it did, send the program with continue_from: \"%s\". Only if the "
                  "write is meant to happen twice, send it with repeat_writes: true",
                  run);
}

static bool check_is_new(sl_guard *guard, const sl_call *call, const sl_claim *claim) {
    sl_blocker blocker;
    if (!claim->digest ||
        !sl_claim_is_blocked(guard->state, claim, guard->run->repeats_writes, &blocker))
        return true;
    guard->blocker = blocker;
    sl_buf text = {0};
    sl_buf_printf(&text, "%.*s(", SL_STR_ARG(call->tool->name));
    write_arguments(&text, guard, call);
    sl_buf_add_cstr(&text, ") was not sent: ");
    write_advice(&text, &blocker);
    sl_error_set(&call->cx->error, SL_FAULT_REPEATED, "%s", sl_buf_cstr(&text));
    sl_buf_free(&text);
    return false;
}

/* ---- Screening. ---- */

static void note_read(sl_guard *guard, const sl_call *call) {
    sl_buf *out = &guard->reads, arguments = {0};
    if (out->length > READS_BYTES)
        return;
    write_arguments(&arguments, guard, call);
    sl_buf_add_cstr(out, out->length > 0 ? ",{\"tool\":" : "{\"tool\":");
    sl_write_json_text(out, call->tool->name);
    sl_buf_add_cstr(out, ",\"preview\":");
    sl_write_json_text(out, sl_buf_str(&arguments));
    sl_buf_add_char(out, '}');
    sl_buf_free(&arguments);
}

/* The owner is not asked about a call that would be refused as a repeat. */
static bool consult_owner(sl_guard *guard, sl_call *call, sl_ruling *ruling) {
    named_call named;
    if (!name_call(guard, call, &named))
        return false;
    sl_db_begin(guard->state->db, false);
    sl_decision decision = sl_approvals_decision(guard->state, &guard->run->name, named.operation);
    ruling->holds = decision == SL_UNDECIDED;
    bool ok = (decision != SL_DECLINED || sl_fail(call->cx, SL_FAULT_REFUSED, SL_REJECTED)) &&
              (!ruling->holds || check_is_new(guard, call, &named.claim));
    return sl_db_end(&call->cx->error, guard->state->db, true) && ok;
}

static bool screen(sl_warden *warden, sl_call *call, sl_ruling *ruling) {
    sl_guard *guard = guard_of(warden);
    sl_call_digest digest;
    if (!guard->has_journal)
        note_read(guard, call);
    if (guard->records.by_digest.count > 0) {
        if (!digest_call(call, &digest))
            return false;
        ruling->record = sl_records_take(&guard->records, &digest);
    }
    return ruling->record || !ruling->holds || consult_owner(guard, call, ruling);
}

/* ---- Reserving. ---- */

/* With `uses` of 0 it only checks. */
static bool count_in_windows(sl_db *db, const sl_call *call, int64_t at_ms, int64_t uses) {
    const sl_tool_limits *limits = call->tool->limits;
    for (size_t i = 0; limits && i < limits->entries.count; i++) {
        const sl_tool_limit *limit = limits->entries.items[i];
        sl_window window = {limit->name, limit->window_ms, &limit->grant};
        sl_demand demand;
        if (limit->window_ms == 0)
            continue;
        if (!sl_tool_limit_demand(call, limit, &demand) ||
            (uses == 0 && !sl_window_allows(&call->cx->error, db, &window, at_ms, &demand)))
            return sl_tool_limit_blame(&call->cx->error, limit);
        if (uses != 0)
            sl_window_add(db, &window, at_ms, (sl_tally){uses, uses * demand.amount.units});
    }
    return true;
}

static bool needs_claim(const sl_tool *tool) {
    return sl_effect_adds_up(tool->effect) || sl_tool_has_window(tool);
}

/* An operation is counted once, however often it is sent. */
static bool reserve(sl_warden *warden, sl_call *call) {
    sl_guard *guard = guard_of(warden);
    sl_db *db = guard->state->db;
    named_call named;
    if (!needs_claim(call->tool))
        return true;
    if (!name_call(guard, call, &named))
        return false;
    if (!guard->is_reserving)
        sl_db_begin(db, true);
    guard->is_reserving = true;
    int64_t now_ms = sl_unix_time_ms();
    bool is_standing, is_counted = sl_claim_time(db, &named.claim, &is_standing);
    if ((!is_standing && !check_is_new(guard, call, &named.claim)) ||
        (!is_counted &&
         !(count_in_windows(db, call, now_ms, 0) && count_in_windows(db, call, now_ms, 1))))
        return false;
    sl_claim_add(db, &named.claim, now_ms);
    return true;
}

static bool commit(sl_warden *warden, sl_error *error, bool keeps) {
    sl_guard *guard = guard_of(warden);
    bool was_reserving = guard->is_reserving;
    guard->is_reserving = false;
    return !was_reserving || sl_db_end(error, guard->state->db, keeps);
}

/* If this is lost, the call counts although it was not sent, which is safe. */
static void release(sl_warden *warden, sl_call *call) {
    sl_guard *guard = guard_of(warden);
    sl_db *db = guard->state->db;
    char operation[SL_OPERATION_ID_SIZE];
    sl_claim claim = {&guard->run->name, operation};
    sl_error error;
    if (!needs_claim(call->tool) || !sl_call_operation_id(call, operation))
        return;
    sl_db_begin(db, false);
    int64_t at_ms = sl_claim_time(db, &claim, NULL);
    if (at_ms > 0 && count_in_windows(db, call, at_ms, -1))
        sl_claim_remove(db, &claim);
    (void)sl_db_end(&error, db, true);
}

/* If this is lost, the call is known to be in doubt once its run has stopped. */
static void doubt(sl_warden *warden, sl_call *call) {
    sl_guard *guard = guard_of(warden);
    char operation[SL_OPERATION_ID_SIZE];
    sl_error error;
    if (!sl_call_operation_id(call, operation))
        return;
    sl_db_begin(guard->state->db, false);
    sl_claim_doubt(guard->state->db, &(sl_claim){&guard->run->name, operation});
    (void)sl_db_end(&error, guard->state->db, true);
}

static void observe(sl_warden *warden, sl_tool *tool, sl_value result) {
    sl_shape_remember(guard_of(warden)->host, tool, result);
}

void sl_guard_init(sl_guard *guard, sl_host *host, sl_state *state, const sl_secrets *secrets,
                   const sl_run_row *run) {
    *guard = (sl_guard){{.screen = screen,
                         .reserve = reserve,
                         .commit = commit,
                         .release = release,
                         .doubt = doubt,
                         .observe = observe},
                        host,
                        state,
                        secrets,
                        run};
}

void sl_guard_free(sl_guard *guard) {
    sl_records_free(&guard->records);
    sl_buf_free(&guard->reads);
}
