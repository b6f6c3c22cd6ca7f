/* record.c: what a run adds to its journal, and when that is made durable. */
#include <inttypes.h>

#include "effect/request.h"

enum {
    UNSYNCED_US_MAX = 10000
};

/* ---- Texts. Each lasts until the next is made. ---- */

static sl_str masked(sl_run *run) {
    sl_ledger *ledger = &run->ledger;
    if (!run->options.secrets || !run->options.secrets->first)
        return sl_buf_str(&ledger->json);
    ledger->masked.length = 0;
    sl_secrets_mask(run->options.secrets, sl_buf_str(&ledger->json), &ledger->masked);
    return sl_buf_str(&ledger->masked);
}

static sl_str without_secrets(sl_run *run, sl_str text) {
    run->ledger.masked.length = 0;
    sl_secrets_remove(run->options.secrets, text, &run->ledger.masked);
    return sl_buf_str(&run->ledger.masked);
}

/* Recording costs the run no steps and is not held to its memory, so that a journal changes no
 * outcome, and an answer is recorded even at a limit. It is still bounded by them. */
static bool json_of(sl_run *run, sl_value value, sl_str *out) {
    sl_ctx *cx = &run->machine.cx;
    int64_t steps_left = cx->steps_left, lent_bytes = cx->max_memory_bytes;
    cx->steps_left = SL_STEPS_PER_OPERATION_MAX;
    cx->bytes_left += lent_bytes;
    run->ledger.json.length = 0;
    bool ok = sl_json_write_exact(cx, &run->ledger.json, value);
    cx->bytes_left -= lent_bytes;
    cx->steps_left = steps_left;
    *out = masked(run);
    return ok && (!run->ledger.masked.failed || sl_error_no_memory(&cx->error));
}

/* ---- Records. ---- */

bool sl_record_body(sl_request *request, sl_value body) {
    sl_ctx *cx = sl_request_context(request);
    sl_str json;
    sl_value bytes;
    if (!json_of(request->run, body, &json) || !sl_bytes_new(cx, json, &bytes))
        return false;
    sl_assign(cx, &request->journaled.body, bytes);
    return true;
}

void sl_record_intent(sl_request *request) {
    sl_journal *journal = request->run->options.journal;
    sl_journaled *own = &request->journaled;
    if (!journal)
        return;
    if (!own->entry) {
        sl_str key = request->state == SL_REQUEST_RESTING ? own->stream : request->call.key;
        sl_journal_intent(journal, own->stream, own->n, own->kind->name, key,
                          sl_string_of(&own->body));
        request->run->ledger.open++;
    } else if (own->entry->state == SL_ENTRY_RETRY) {
        sl_journal_attempt(journal, own->stream, own->n);
    }
    own->is_open = true;
}

static void close_operation(sl_request *request) {
    request->journaled.is_open = false;
    request->run->ledger.open--;
}

/* The operator may need this answer, if the journal turns out to have lost it. */
static void keep_until_synced(sl_request *request, sl_str result) {
    const sl_journaled *own = &request->journaled;
    sl_buf *out = &request->run->outcome.unrecorded;
    const char *quote = own->stream.length > 0 ? "\"" : "";
    sl_buf_printf(out,
                  "{\"op\":\"%s\",\"operation\":%s%.*s%s%" PRIu64 "%s,\"answer\":", own->kind->name,
                  quote, SL_STR_ARG(own->stream), *quote ? ":" : "", own->n, quote);
    if (sl_is_failure(request->answer)) {
        sl_value message = sl_failure_of(request->answer).message;
        sl_buf_add_cstr(out, "{\"err\":");
        sl_json_write_string(out, sl_string_of(&message));
        sl_buf_add_char(out, '}');
    } else {
        sl_buf_add(out, result);
    }
    sl_buf_add_cstr(out, "}\n");
}

/* A program sees more of a failure than its message; a routine does not. Since "err" loses the
 * message's secrets for good, a message that has any is kept here too, to be masked. */
static void write_about(sl_buf *out, const sl_request *request, const sl_failure *failure) {
    if (sl_request_is_routines(request))
        return;
    sl_buf_add_cstr(out, "{\"code\":");
    sl_json_write_string(out, sl_string_of(&failure->code));
    sl_str message = sl_string_of(&failure->message);
    if (!sl_str_equal(without_secrets(request->run, message), message)) {
        sl_buf_add_cstr(out, ",\"message\":");
        sl_json_write_string(out, message);
    }
    if (request->passage != SL_PASSAGE_SENT)
        sl_buf_printf(out, ",\"passage\":%s", sl_passage_json(request->passage).bytes);
    sl_buf_printf(out, ",\"retry_after_ms\":%" PRId64 ",\"retryable\":%s,\"uncertain\":%s}",
                  failure->retry_after_ms, failure->retryable ? "true" : "false",
                  failure->uncertain ? "true" : "false");
}

static bool record_failure(sl_request *request) {
    sl_run *run = request->run;
    const sl_journaled *own = &request->journaled;
    sl_failure failure = sl_failure_of(request->answer);
    if (failure.gravity != SL_CATCHABLE ||
        (own->kind->left_open == SL_OPEN_IF_UNCERTAIN && failure.uncertain) ||
        (own->kind->left_open == SL_OPEN_IF_RETRYABLE && failure.retryable))
        return false;
    run->ledger.json.length = 0;
    write_about(&run->ledger.json, request, &failure);
    sl_buf about = {0};
    if (!run->ledger.json.failed)
        sl_secrets_mask(run->options.secrets, sl_buf_str(&run->ledger.json), &about);
    sl_journal_err(run->options.journal, own->stream, own->n,
                   without_secrets(run, sl_string_of(&failure.message)),
                   about.failed ? SL_STR("") : sl_buf_str(&about));
    sl_buf_free(&about);
    return true;
}

void sl_record_answer(sl_request *request) {
    sl_run *run = request->run;
    const sl_journaled *own = &request->journaled;
    bool is_wait = request->state == SL_REQUEST_RESTING;
    if (!own->is_open || (!is_wait && request->answer.head == SL_TAG_UNSET))
        return;
    sl_str json = SL_STR("null");
    if (!is_wait && sl_is_failure(request->answer)) {
        if (!record_failure(request)) {
            /* It stays open, and is not the run's to close when it is dropped. */
            request->journaled.is_open = false;
            return;
        }
    } else if (is_wait || json_of(run, request->answer, &json)) {
        sl_journal_ok(run->options.journal, own->stream, own->n, json,
                      request->passage == SL_PASSAGE_SERVED ? SL_STR("{\"passage\":\"served\"}")
                                                            : SL_STR(""));
    } else {
        sl_error *error = &run->machine.cx.error;
        sl_error_set(error, SL_FAULT_JOURNAL, "the answer of %.*s cannot be recorded: %s",
                     SL_STR_ARG(request->call.tool->name), error->message);
        request->journaled.is_open = false;
        sl_run_abort(run, request->site->span);
        return;
    }
    close_operation(request);
    if (sl_request_is_routines(request))
        keep_until_synced(request, json);
    if (!is_wait && run->ledger.unsynced_since_us == 0 &&
        (request->call.tool->effect != SL_EFFECT_PURE || sl_request_is_routines(request)))
        run->ledger.unsynced_since_us = sl_loop_now_us(run->loop) + 1;
}

void sl_record_dropped(sl_request *request) {
    sl_ledger *ledger = &request->run->ledger;
    const sl_journaled *own = &request->journaled;
    bool is_unsent = request->state <= SL_REQUEST_SEALING ||
                     (request->state == SL_REQUEST_SENT && request->call.is_held);
    bool is_inherited = !own->is_open && is_unsent && own->entry && sl_entry_is_open(own->entry);
    if (!own->is_open && !is_inherited)
        return;
    sl_entry_state state = is_inherited ? own->entry->state : SL_ENTRY_OPEN;
    bool is_unsafe = request->call.tool && request->call.tool->effect == SL_EFFECT_UNSAFE;
    bool adds_up = request->call.tool && sl_effect_adds_up(request->call.tool->effect);
    bool is_in_doubt = adds_up && (is_inherited ? state == SL_ENTRY_OPEN : !is_unsent);
    if (is_in_doubt)
        return;
    sl_given_up given_up = {
        {sl_arena_copy(&ledger->arena, own->stream), own->stream.length}, own->n, state, is_unsafe};
    /* Without the memory it stays open, and the run stops instead of failing. */
    (void)(given_up.stream.bytes && SL_PUSH(&ledger->arena, &ledger->given_up, given_up));
}

/* ---- Durability. ---- */

/* The journal's failure outranks the others, since the run's outcome can no longer be kept. */
static bool flush(sl_run *run, bool must_sync) {
    sl_error error;
    sl_journal *journal = run->options.journal;
    if (must_sync ? sl_journal_sync(&error, journal) : sl_journal_write(&error, journal)) {
        if (must_sync) {
            run->ledger.unsynced_since_us = 0;
            run->outcome.unrecorded.length = 0;
        }
        return true;
    }
    run->ledger.has_failed = true;
    run->ending = SL_FAULT_JOURNAL;
    if (run->outcome.doubts.count == 0)
        sl_run_fail_with(run, &error, (sl_span){0});
    return false;
}

void sl_record_commit(sl_run *run, bool is_busy) {
    sl_ledger *ledger = &run->ledger;
    if (!ledger->history)
        return;
    if (sl_run_may_go_on(run) && !sl_link_alone(&ledger->sealing))
        sl_screen_reserve(run);
    bool sends = sl_run_may_go_on(run) && !sl_link_alone(&ledger->sealing);
    for (sl_link *link = ledger->sealing.next; sends && link != &ledger->sealing; link = link->next)
        sl_record_intent(SL_CONTAINER_OF(link, sl_request, turn.link));
    bool is_due =
        ledger->unsynced_since_us != 0 &&
        (!is_busy || sl_loop_update_now(run->loop) - ledger->unsynced_since_us >= UNSYNCED_US_MAX);
    if (!flush(run, sends || is_due) || !sends)
        return;
    sl_loop_update_now(run->loop);
    /* They were all allowed at once, so one that is lost at once holds back none of the others. */
    while (run->ending == SL_FAULT_NONE && !sl_link_alone(&ledger->sealing)) {
        sl_request *request = SL_CONTAINER_OF(ledger->sealing.next, sl_request, turn.link);
        sl_link_remove(&request->turn.link);
        if (!sl_request_start(request))
            sl_run_abort(run, request->site->span);
    }
    /* What was answered at once is written now; the run's next turn syncs it. */
    flush(run, ledger->unsynced_since_us != 0 && !sl_run_may_go_on(run));
}

/* ---- The end. ---- */

static void stop_because(sl_run *run, const char *why) {
    sl_error error;
    sl_error_set(&error, SL_FAULT_JOURNAL, "the replay differs from the journal: %s", why);
    sl_run_fail_with(run, &error, (sl_span){0});
}

/* Leaves the result's JSON in the ledger, or fails the run. */
static void write_result(sl_run *run) {
    sl_ctx *cx = &run->machine.cx;
    int64_t steps_left = cx->steps_left;
    sl_buf *out = &run->ledger.json;
    out->length = 0;
    if (!(run->options.write_result
              ? run->options.write_result(cx, out, run->outcome.result, run->options.data)
              : sl_json_write(cx, out, run->outcome.result))) {
        sl_error_set(&cx->error, cx->error.fault, "the result cannot be written: %s",
                     cx->error.message);
        sl_run_fail_with(run, &cx->error, (sl_span){0});
    }
    cx->steps_left = steps_left;
}

static bool ends_as_recorded(sl_run *run) {
    const sl_history *history = run->ledger.history;
    if (run->outcome.status != SL_RUN_DONE)
        return !history->end_is_ok &&
               sl_str_equal(history->end_failure, without_secrets(run, run->outcome.code));
    return history->end_is_ok && sl_replay_is_same_json(run, masked(run), history->end_result);
}

/* The record says that this is no answer. */
static void cut_short(sl_run *run, sl_str stream, uint64_t n, sl_entry_state state) {
    sl_buf *about = &run->ledger.json;
    about->length = 0;
    sl_buf_printf(about, "{\"cut_short_by\":\"%.*s\"}", SL_STR_ARG(run->outcome.code));
    if (state == SL_ENTRY_RETRY)
        sl_journal_attempt(run->options.journal, stream, n);
    sl_journal_err(run->options.journal, stream, n, without_secrets(run, run->outcome.message),
                   sl_buf_str(about));
}

/* No operation may be open at the end. They are cut short only here, and only if all can be, so
 * whoever finds one that was may finish the job. */
static void end_in_failure(sl_run *run) {
    const sl_ledger *ledger = &run->ledger;
    if (ledger->cut_code.bytes) {
        for (uint32_t i = 0; i < ledger->history->open.count; i++) {
            const sl_entry *entry = ledger->history->open.items[i];
            cut_short(run, entry->stream, entry->n, entry->state);
        }
    } else {
        for (uint32_t i = 0; i < ledger->given_up.count; i++) {
            const sl_given_up *open = &ledger->given_up.items[i];
            cut_short(run, open->stream, open->n, open->state);
        }
    }
    sl_buf *code = &run->ledger.json;
    code->length = 0;
    sl_secrets_remove(run->options.secrets, run->outcome.code, code);
    sl_journal_end_failed(run->options.journal, sl_buf_str(code),
                          without_secrets(run, run->outcome.message));
}

/* An unsafe call that surely never left needs no operator's word. */
static void allow_unsent(sl_run *run) {
    for (uint32_t i = 0; i < run->ledger.given_up.count; i++) {
        const sl_given_up *open = &run->ledger.given_up.items[i];
        if (open->is_unsafe && open->state == SL_ENTRY_OPEN)
            sl_journal_retry(run->options.journal, open->stream, open->n);
    }
}

void sl_record_end(sl_run *run) {
    sl_ledger *ledger = &run->ledger;
    sl_outcome *outcome = &run->outcome;
    if (!ledger->history)
        return;
    if (ledger->cut_code.bytes && run->ending != SL_FAULT_CANCELLED) {
        outcome->status = SL_RUN_FAILED;
        outcome->code = ledger->cut_code;
        outcome->message = ledger->cut_message;
    } else if (outcome->status != SL_RUN_STOPPED && ledger->unclaimed > 0 &&
               !(outcome->status == SL_RUN_FAILED && sl_replay_may_differ(run, outcome->code))) {
        stop_because(run, "the run ended without reaching all that is recorded");
    } else if (ledger->open > ledger->given_up.count) {
        outcome->status = SL_RUN_STOPPED;
    }
    if (outcome->status == SL_RUN_DONE)
        write_result(run);

    if (outcome->status == SL_RUN_STOPPED) {
        allow_unsent(run);
    } else if (ledger->history->has_end) {
        if (!ends_as_recorded(run))
            stop_because(run, "the run ended otherwise than is recorded");
    } else if (outcome->status == SL_RUN_DONE) {
        sl_journal_end_ok(run->options.journal, masked(run));
    } else {
        end_in_failure(run);
    }
    flush(run, true);
}
