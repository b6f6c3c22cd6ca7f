/* screen.c: what comes between a Runlet call and its turn, or its intent: the owner's approval,
 * another run's record, and what is counted over many runs. */
#include "effect/request.h"
#include "effect/tool_limits.h"
#include "vm/task.h"

static sl_warden *warden_of(const sl_run *run) {
    static const sl_warden none;
    return run->options.warden ? run->options.warden : (sl_warden *)&none;
}

static bool needs_approval(const sl_request *request) {
    const sl_tool *tool = request->call.tool;
    return tool->needs_approval ||
           (warden_of(request->run)->holds_writes && tool->effect != SL_EFFECT_PURE);
}

/* Whatever the owner has said by now, so that a replay starts the same iterations. */
void sl_screen_make_room(sl_request *request) {
    if (needs_approval(request))
        sl_task_free_slots(&request->run->machine, request->task);
}

/* The answer is an event like a tool's, so it is recorded and then waits in the inbox. */
static bool answer_unsent(sl_request *request, sl_passage passage, sl_value answer) {
    if (answer.head == SL_TAG_UNSET)
        return false;
    request->passage = passage;
    sl_record_intent(request);
    sl_request_answer(request, answer);
    return true;
}

static bool refuse(sl_request *request) {
    return sl_request_context(request)->error.fault == SL_FAULT_REFUSED &&
           answer_unsent(request, SL_PASSAGE_REFUSED, sl_request_fault(request));
}

static bool serve(sl_request *request, const sl_entry *record) {
    sl_value answer;
    request->run->outcome.served++;
    request->run->outcome.served_failures += record->state == SL_ENTRY_ERR;
    return sl_replay_read_answer(request, record, &answer) &&
           answer_unsent(request, SL_PASSAGE_SERVED, answer);
}

bool sl_screen(sl_request *request) {
    sl_run *run = request->run;
    sl_warden *warden = warden_of(run);
    if (request->call.dispatch > 0 || request->journaled.entry)
        return sl_request_send(request);
    sl_ruling ruling = {needs_approval(request)};
    if (warden->screen && !warden->screen(warden, &request->call, &ruling))
        return sl_request_count(request) && refuse(request);
    if (ruling.record)
        return sl_request_count(request) && serve(request, ruling.record);
    if (!ruling.holds)
        return sl_request_send(request);
    request->state = SL_REQUEST_AWAITING;
    sl_link_insert(&run->awaiting, &request->turn.link);
    run->awaiting_count++;
    return true;
}

/* ---- Asking the owner. ---- */

static sl_request *first_awaiting(sl_run *run) {
    return SL_CONTAINER_OF(run->awaiting.next, sl_request, turn.link);
}

static bool obey(sl_request *request, bool is_approved) {
    sl_link_remove(&request->turn.link);
    request->run->awaiting_count--;
    request->state = SL_REQUEST_HELD;
    if (is_approved)
        return sl_request_send(request);
    sl_error_set(&sl_request_context(request)->error, SL_FAULT_REFUSED, SL_REJECTED);
    return sl_request_count(request) && refuse(request);
}

bool sl_screen_ask(sl_run *run) {
    sl_open_calls *held = &run->outcome.held;
    sl_warden *warden = warden_of(run);
    for (sl_link *link = run->awaiting.next; link != &run->awaiting; link = link->next)
        if (!sl_request_report(SL_CONTAINER_OF(link, sl_request, turn.link), held))
            return false;
    if (!warden->ask || !warden->ask(warden, held))
        return sl_fail(&run->machine.cx, SL_FAULT_AWAITING,
                       held->count == 1 ? "%u call needs the owner's approval"
                                        : "%u calls need the owner's approval",
                       held->count);
    bool ok = true;
    for (uint32_t i = 0; i < held->count; i++) {
        ok = ok && obey(first_awaiting(run), held->items[i].is_approved);
        sl_release(&run->machine.cx, held->items[i].arguments);
    }
    held->count = 0;
    return ok;
}

/* ---- Reserving. ---- */

bool sl_screen_counts_windows(const sl_run *run) {
    return warden_of(run)->reserve;
}

bool sl_screen_needs_seal(const sl_request *request) {
    const sl_tool *tool = request->call.tool;
    return tool->effect != SL_EFFECT_PURE ||
           (sl_screen_counts_windows(request->run) && sl_tool_has_window(tool));
}

void sl_screen_reserve(sl_run *run) {
    sl_warden *warden = warden_of(run);
    sl_link *sealing = &run->ledger.sealing;
    if (!warden->reserve)
        return;
    for (sl_link *link = sealing->next, *next; sl_run_may_go_on(run) && link != sealing;
         link = next) {
        next = link->next;
        sl_request *request = SL_CONTAINER_OF(link, sl_request, turn.link);
        if (warden->reserve(warden, &request->call))
            continue;
        sl_link_remove(link);
        if (!refuse(request))
            sl_run_abort(run, request->site->span);
    }
    if (!warden->commit(warden, &run->machine.cx.error, sl_run_may_go_on(run)))
        sl_run_abort(run, (sl_span){0});
}

/* An earlier dispatch may have left, and its reservation is this one's. */
void sl_screen_release(sl_request *request) {
    sl_warden *warden = warden_of(request->run);
    if (warden->release && request->call.dispatch == 0 && !request->journaled.entry &&
        sl_screen_needs_seal(request))
        warden->release(warden, &request->call);
}

void sl_screen_doubt(sl_request *request) {
    sl_warden *warden = warden_of(request->run);
    if (warden->doubt)
        warden->doubt(warden, &request->call);
}

void sl_screen_observe(sl_request *request) {
    sl_warden *warden = warden_of(request->run);
    if (warden->observe && request->call.tool->signature.result->kind == SL_SCHEMA_ANY)
        warden->observe(warden, request->call.tool, request->answer);
}
