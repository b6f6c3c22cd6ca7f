#include "effect/request.h"

static sl_run *run_of(const sl_routine_call *call) {
    return SL_CONTAINER_OF(call->machine, sl_run, machine);
}

sl_fate sl_operation_fate(const sl_routine_call *call, const sl_operation *operation) {
    const sl_journal *journal = run_of(call)->options.journal;
    const sl_entry *entry =
        journal ? sl_journal_find(journal, operation->stream, operation->n) : NULL;
    if (!entry)
        return SL_FATE_NEW;
    if (entry->state == SL_ENTRY_OPEN)
        return operation->tool->effect == SL_EFFECT_UNSAFE ? SL_FATE_IN_DOUBT : SL_FATE_REPEATED;
    return entry->state == SL_ENTRY_RETRY ? SL_FATE_ALLOWED : SL_FATE_REPLAYED;
}

static bool follow_journal(sl_request *request, const sl_operation *operation, sl_fate fate) {
    request->journaled.stream = operation->stream;
    request->journaled.n = operation->n;
    if (!sl_record_body(request, operation->body) || !sl_replay_claim(request))
        return false;
    if (fate != SL_FATE_REPLAYED && !sl_replay_allows_live(request->run))
        return false;
    if (fate == SL_FATE_IN_DOUBT)
        request->answer =
            sl_request_failure(request, (sl_failure){.uncertain = true}, SL_STR("TOOL_UNAVAILABLE"),
                               SL_STR("the journal has its intent, and no result"));
    else if (fate != SL_FATE_REPLAYED)
        return sl_request_send(request);
    else if (!sl_replay_answer(request))
        return false;
    sl_request_post(request, SL_REQUEST_ANSWERED);
    return request->answer.head != SL_TAG_UNSET;
}

bool sl_routine_send(sl_routine_call *call, const sl_operation *operation) {
    sl_run *run = run_of(call);
    sl_request *request = sl_request_new(run, call->task, 1);
    if (!request)
        return false;
    request->arguments[0] = sl_retain(operation->argument);
    request->routine_site =
        (sl_call_site){.target = operation->tool, .span = sl_machine_span(call->machine)};
    request->site = &request->routine_site;
    request->call.tool = operation->tool;
    request->call.key = operation->key;
    request->journaled.kind = operation->kind;
    if (run->options.journal
            ? follow_journal(request, operation, sl_operation_fate(call, operation))
            : sl_request_send(request))
        return true;
    /* The task fails at once, so it must not be woken as well. */
    sl_request_drop(request);
    return false;
}
