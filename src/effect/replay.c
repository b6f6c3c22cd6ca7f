/* replay.c: a run following what an earlier life of it recorded.
 * A Runlet run's tasks race, so it takes in the recorded results in their order, and every other
 * request is held until they are used up. A Staal run's streams replay alone: see routine_call.c.
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "effect/request.h"
#include "value/json_raw.h"
#include "value/members.h"

static const sl_operation_kind acting = {"action"}, reading = {"read"}, waiting = {"wait"};

static bool is_answered(const sl_entry *entry) {
    return entry && (entry->state == SL_ENTRY_OK || entry->state == SL_ENTRY_ERR);
}

/* Memory and a Runlet run's time run out at no place that a replay could find again. Nor does
 * a replay ask what other runs have sent. */
bool sl_replay_may_differ(const sl_run *run, sl_str code) {
    const char *(*code_of)(sl_fault) = run->machine.code->fault_code;
    return sl_str_equal(code, sl_str_of(code_of(SL_FAULT_LIMIT))) ||
           (sl_screen_counts_windows(run) &&
            sl_str_equal(code, sl_str_of(code_of(SL_FAULT_REPEATED))));
}

static void find_cut(sl_run *run) {
    sl_ledger *ledger = &run->ledger;
    const sl_history *history = ledger->history;
    if (history->has_end && !history->end_is_ok &&
        sl_replay_may_differ(run, history->end_failure)) {
        ledger->cut_code = history->end_failure;
        ledger->cut_message = history->end_message;
    }
    for (uint32_t i = 0; i < history->answered.count && !ledger->cut_code.bytes; i++) {
        const sl_entry *entry = history->answered.items[i];
        ledger->cut_code = sl_entry_cut_short_by(entry);
        if (ledger->cut_code.bytes &&
            !sl_json_unquote(&run->machine.cx.arena, entry->answer, &ledger->cut_message))
            ledger->cut_message = entry->answer;
    }
}

void sl_replay_open(sl_run *run) {
    sl_ledger *ledger = &run->ledger;
    sl_link_init(&ledger->held);
    sl_link_init(&ledger->sealing);
    if (!run->options.journal)
        return;
    const sl_history *history = ledger->history = sl_journal_history(run->options.journal);
    ledger->open = history->open.count;
    ledger->unclaimed = history->open.count + history->answered.count;
    ledger->is_replaying = history->identity.language == SL_RUNLET && ledger->unclaimed > 0;
    find_cut(run);
}

/* ---- Matching a request with its entry. ---- */

static bool differs(sl_run *run, const sl_entry *entry, const char *how) {
    return sl_fail(&run->machine.cx, SL_FAULT_JOURNAL,
                   "the replay differs from the journal at operation %.*s%s%" PRIu64 ": %s",
                   SL_STR_ARG(entry->stream), entry->stream.length ? ":" : "", entry->n, how);
}

bool sl_replay_is_same_json(sl_run *run, sl_str own, sl_str recorded) {
    if (sl_str_equal(own, recorded))
        return true;
    sl_ctx cx;
    sl_value left, right;
    bool same = false;
    sl_ctx_init_frozen(&cx, run->machine.cx.workspace);
    (void)(sl_json_read(&cx, own, 0, &left) && sl_json_read(&cx, recorded, 0, &right) &&
           sl_equal(&cx, left, right, &same));
    sl_ctx_destroy(&cx);
    return same;
}

bool sl_replay_claim(sl_request *request) {
    sl_run *run = request->run;
    sl_journaled *own = &request->journaled;
    sl_entry *entry = sl_journal_find(run->options.journal, own->stream, own->n);
    own->entry = NULL;
    if (!entry)
        return true;
    if (entry->claimant || !sl_str_equal(entry->op, sl_str_of(own->kind->name)) ||
        (own->kind != &waiting &&
         !sl_replay_is_same_json(run, sl_string_of(&own->body), entry->body)))
        return differs(run, entry, "the program asks for something else than is recorded");
    own->entry = entry;
    entry->claimant = request;
    run->ledger.unclaimed--;
    return true;
}

bool sl_replay_allows_live(sl_run *run) {
    return !(run->ledger.history->has_end || run->ledger.cut_code.bytes) ||
           sl_fail(
               &run->machine.cx, SL_FAULT_JOURNAL,
               "the replay differs from the journal: the program goes on past its recorded end");
}

/* ---- Recorded answers. ---- */

/* As in recording, the run pays no steps. */
static bool read_recorded(sl_run *run, sl_str json, sl_value *out) {
    sl_ctx *cx = &run->machine.cx;
    sl_buf *unmasked = &run->ledger.masked;
    int64_t steps_left = cx->steps_left;
    cx->steps_left = SL_STEPS_PER_OPERATION_MAX;
    unmasked->length = 0;
    sl_secrets_unmask(run->options.secrets, json, unmasked);
    bool ok = sl_buf_reserve(unmasked, SL_JSON_PADDING) && !unmasked->failed
                  ? sl_json_read(cx, sl_buf_str(unmasked), SL_JSON_PADDED, out)
                  : sl_error_no_memory(&cx->error);
    cx->steps_left = steps_left;
    return ok;
}

static bool is_true(sl_value about, const char *key) {
    sl_value flag = sl_member_value(about, key);
    return sl_is_boolean(flag) && flag.as.bits;
}

static bool read_failure(sl_request *request, const sl_entry *entry, sl_value message,
                         sl_value *out) {
    sl_value about = {0};
    if (entry->about.length > 0 && !read_recorded(request->run, entry->about, &about))
        return false;
    sl_value wait = sl_member_value(about, "retry_after_ms");
    sl_str code = sl_member_text(about, "code"), whole = sl_member_text(about, "message");
    sl_failure failure = {.retryable = is_true(about, "retryable"),
                          .uncertain = is_true(about, "uncertain"),
                          .retry_after_ms = sl_is_integer(wait) ? wait.as.integer : 0};
    *out = sl_request_failure(request, failure, code.bytes ? code : SL_STR("TOOL_ERROR"),
                              whole.bytes ? whole : sl_string_of(&message));
    sl_release(sl_request_context(request), about);
    return out->head != SL_TAG_UNSET;
}

static void count_write(sl_request *request) {
    const sl_entry *entry = request->journaled.entry;
    sl_outcome *outcome = &request->run->outcome;
    request->passage = sl_entry_passage(entry);
    outcome->served += request->passage == SL_PASSAGE_SERVED;
    outcome->served_failures +=
        request->passage == SL_PASSAGE_SERVED && entry->state == SL_ENTRY_ERR;
    if (request->passage != SL_PASSAGE_SENT)
        return;
    if (request->call.tool->effect != SL_EFFECT_PURE)
        sl_writes_add(&request->run->outcome.writes, request->serial, &request->call);
    if (is_answered(entry) && !sl_entry_cut_short_by(entry).bytes)
        sl_request_settle_write(request,
                                entry->state == SL_ENTRY_OK ? SL_WRITE_SUCCEEDED : SL_WRITE_FAILED);
}

void sl_replay_count_write(sl_request *request) {
    const sl_journaled *own = &request->journaled;
    if (own->entry && own->kind == &acting &&
        (request->state <= SL_REQUEST_SEALING ||
         (request->state == SL_REQUEST_LOST && !own->is_open)))
        count_write(request);
}

bool sl_replay_read_answer(sl_request *request, const sl_entry *entry, sl_value *out) {
    sl_run *run = request->run;
    sl_ctx *cx = &run->machine.cx;
    bool (*fits)(sl_value) =
        entry->state == SL_ENTRY_ERR ? sl_is_string : request->journaled.kind->fits;
    sl_value recorded = {0};
    bool ok = read_recorded(run, entry->answer, &recorded);
    if (ok ? fits && !fits(recorded) : sl_fault_is_catchable(cx->error.fault))
        ok = differs(run, entry, "its result has the wrong shape");
    if (ok && entry->state == SL_ENTRY_ERR)
        ok = read_failure(request, entry, recorded, out);
    else if (ok)
        *out = sl_retain(recorded);
    sl_release(cx, recorded);
    return ok;
}

bool sl_replay_answer(sl_request *request) {
    sl_value answer;
    if (sl_entry_cut_short_by(request->journaled.entry).bytes)
        return sl_replay_allows_live(request->run);
    if (!sl_replay_read_answer(request, request->journaled.entry, &answer))
        return false;
    sl_assign(sl_request_context(request), &request->answer, answer);
    sl_call *call = &request->call;
    count_write(request);
    if (call->tool->adapter->replayed)
        call->tool->adapter->replayed(call);
    return true;
}

/* ---- A Runlet run. ---- */

static bool is_wait(const sl_request *request) {
    return request->journaled.kind == &waiting;
}

static bool go_live(sl_request *request) {
    return sl_replay_allows_live(request->run) &&
           (is_wait(request) ? sl_request_wait(request) : sl_screen(request));
}

static bool follow(sl_request *request) {
    sl_run *run = request->run;
    if (!sl_replay_claim(request))
        return false;
    if (!run->ledger.is_replaying)
        return go_live(request);
    if (is_answered(request->journaled.entry)) {
        request->state = SL_REQUEST_RECORDED;
        request->serial = is_wait(request) ? 0 : ++run->outcome.calls;
    } else {
        request->state = SL_REQUEST_HELD;
        sl_link_insert(&run->ledger.held, &request->turn.link);
    }
    return true;
}

static bool name_call(sl_request *request) {
    static const char *const classes[] = {"pure", "idempotent", "recoverable", "unsafe"};
    sl_ctx *cx = sl_request_context(request);
    sl_journaled *own = &request->journaled;
    sl_call *call = &request->call;
    memcpy(own->key, request->run->ledger.history->run_id, SL_RUN_ID_SIZE - 1);
    own->key[SL_RUN_ID_SIZE - 1] = '-';
    if (!sl_call_operation_id(call, own->key + SL_RUN_ID_SIZE))
        return false;
    call->key = (sl_str){own->key, sizeof own->key - 1};
    own->kind = call->tool->effect == SL_EFFECT_PURE ? &reading : &acting;
    own->stream = (sl_str){own->key + SL_RUN_ID_SIZE, SL_OPERATION_ID_SIZE - 1};
    own->n = call->dispatch + 1;

    sl_value arguments = sl_empty_list(), body = {0};
    bool ok = sl_list_extend(cx, &arguments, call->arguments, call->argument_count) &&
              sl_object_of(cx,
                           SL_MEMBERS({"arguments", arguments},
                                      {"effect", .text = sl_str_of(classes[call->tool->effect])},
                                      {"tool", .text = call->tool->name}),
                           &body) &&
              sl_record_body(request, body);
    sl_release(cx, body);
    sl_release(cx, arguments);
    return ok;
}

bool sl_replay_call(sl_request *request) {
    return name_call(request) && follow(request);
}

/* A wait that was under way in an earlier life goes on for what is left of it. */
static void shorten_wait(sl_journaled *own) {
    sl_str until = {0};
    if (own->entry && sl_json_split(own->entry->body, &SL_STR("until"), 1, &until) &&
        until.length > 0 && until.bytes[0] >= '0' && until.bytes[0] <= '9')
        own->wait_ms =
            fmax(0, fmin(own->wait_ms, sl_number_from_text(until) - (double)sl_unix_time_ms()));
}

bool sl_replay_wait(sl_request *request) {
    sl_ctx *cx = sl_request_context(request);
    sl_journaled *own = &request->journaled;
    int length = snprintf(own->wait_stream, sizeof own->wait_stream, "wait-%" PRIu64,
                          ++request->run->ledger.waits);
    own->kind = &waiting;
    own->stream = (sl_str){own->wait_stream, (size_t)length};
    own->n = 1;
    sl_value body = {0}, until = sl_integer(sl_unix_time_ms() + (int64_t)ceil(own->wait_ms));
    bool ok =
        sl_object_of(cx, SL_MEMBERS({"until", until}), &body) && sl_record_body(request, body);
    sl_release(cx, body);
    return ok && follow(request);
}

void sl_replay_find_doubts(sl_run *run) {
    sl_link *held = &run->ledger.held;
    /* A run that is ending can no longer finish a recoverable call. */
    bool can_finish = run->ending == SL_FAULT_NONE || run->ending == SL_FAULT_CANCELLED;
    sl_effect_class least = can_finish ? SL_EFFECT_UNSAFE : SL_EFFECT_RECOVERABLE;
    /* A run is cut short only when nothing is in doubt. */
    if (run->ledger.cut_code.bytes)
        return;
    for (sl_link *link = held->next, *next; link != held; link = next) {
        next = link->next;
        sl_request *request = SL_CONTAINER_OF(link, sl_request, turn.link);
        const sl_entry *entry = request->journaled.entry;
        if (entry && entry->state == SL_ENTRY_OPEN && !is_wait(request) &&
            request->call.tool->effect >= least) {
            sl_link_remove(link);
            sl_request_doubt(request, SL_REQUEST_LOST,
                             SL_STR("the journal has its intent, and no result"));
        }
    }
}

static bool end_replay(sl_run *run) {
    sl_ledger *ledger = &run->ledger;
    ledger->is_replaying = false;
    for (uint32_t i = 0; i < ledger->history->open.count; i++)
        if (!ledger->history->open.items[i]->claimant)
            return differs(run, ledger->history->open.items[i], "the program does not reach it");
    sl_replay_find_doubts(run);
    /* What was already under way goes first, so that it keeps its place within the run's limits. */
    for (int pass = 0; pass < 2; pass++) {
        for (sl_link *link = ledger->held.next, *next; link != &ledger->held; link = next) {
            next = link->next;
            sl_request *request = SL_CONTAINER_OF(link, sl_request, turn.link);
            if (!sl_run_may_go_on(run) || (pass == 0 && !request->journaled.entry))
                continue;
            sl_link_remove(link);
            if (is_wait(request))
                shorten_wait(&request->journaled);
            if (!go_live(request))
                return false;
        }
        /* It leaves before anything new can end the run, which must then wait for it. */
        if (pass == 0)
            sl_record_commit(run, true);
    }
    return true;
}

bool sl_replay_step(sl_run *run) {
    const sl_entry_list *answered = &run->ledger.history->answered;
    if (run->ledger.next_answered == answered->count)
        return end_replay(run);
    const sl_entry *entry = answered->items[run->ledger.next_answered++];
    sl_request *request = entry->claimant;
    if (sl_entry_cut_short_by(entry).bytes)
        return sl_replay_allows_live(run);
    if (!request)
        return differs(run, entry, "the program does not reach it");
    request->state = is_wait(request) ? SL_REQUEST_RESTED : SL_REQUEST_ANSWERED;
    return (is_wait(request) || sl_replay_answer(request)) && sl_request_proceed(request);
}
