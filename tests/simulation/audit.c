#include "audit.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static size_t count_with_key(const sl_entry_list *entries, sl_str key) {
    size_t count = 0;
    for (uint32_t i = 0; i < entries->count; i++)
        count += sl_str_equal(entries->items[i]->key, key);
    return count;
}

/* Whether a resume would know of the call, if the power failed now. */
static bool has_durable_intent(const world *w, const sl_call *call) {
    crash_store survivor;
    crash_store_init(&survivor, 0, (sl_str){w->disk->bytes.bytes, w->disk->durable_bytes});
    sl_error error;
    sl_journal *journal = NULL;
    bool found = false;
    if (sl_journal_open(&error, &survivor.store, w->scenario->language, NULL, NULL, &journal)) {
        const sl_entry_list *open = &sl_journal_history(journal)->open;
        for (uint32_t i = 0; i < open->count; i++)
            found |= sl_str_equal(open->items[i]->key, call->key) &&
                     open->items[i]->state == SL_ENTRY_OPEN;
    }
    sl_journal_close(journal);
    crash_store_free(&survivor);
    return found;
}

void audit_call(world *w, sl_call *call, int64_t id, bool is_write) {
    const char *name = call->tool->name.bytes;
    bool is_crowded =
        w->scenario->language == SL_RUNLET && w->in_flight >= w->scenario->limits.max_in_flight;
    if (is_crowded || w->is_held_alone || (call->tool->goes_alone && w->in_flight > 0))
        report_breach(w->found, BREACH_LIMIT, "%s %" PRId64 " was sent out of turn", name, id);
    if (!w->journal)
        return;
    const sl_history *history = sl_journal_history(w->journal);
    if (w->disk->has_failed)
        report_breach(w->found, BREACH_AFTER_FAILURE,
                      "%s %" PRId64 " was sent after the disk had failed", name, id);
    else if (is_write && !has_durable_intent(w, call))
        report_breach(w->found, BREACH_EARLY,
                      "%s %" PRId64 " was sent before its intent was durable", name, id);
    if (history->has_end || count_with_key(&history->answered, call->key) > call->dispatch)
        report_breach(w->found, BREACH_ASKED_AGAIN,
                      "%s %" PRId64 " was sent, though the journal has its result or an end", name,
                      id);
}

void audit_write(world *w, const sl_call *call, operation *write, int64_t n) {
    const char *name = call->tool->name.bytes;
    if (write->dispatches && (write->n != n || !sl_str_equal(sl_str_of(write->key), call->key)))
        report_breach(w->found, BREACH_CHANGED,
                      "%s %" PRId64 " came again with another key or argument", name, write->id);
    if (call->tool->effect == SL_EFFECT_UNSAFE && !write->may_arrive)
        report_breach(w->found, BREACH_REPEATED, "unsafe %s %" PRId64 " %s twice", name, write->id,
                      write->has_happened ? "happened" : "was sent");
    write->n = n;
    write->kind = SL_CONTAINER_OF(call->tool, world_tool, tool)->kind;
    write->may_arrive = false;
    write->dispatches |= (uint64_t)1 << call->dispatch % 64;
    snprintf(write->key, sizeof write->key, "%.*s", SL_STR_ARG(call->key));
}

/* Staal gives back the amount of an action that failed. */
void audit_limits(world *w) {
    const scenario *of = w->scenario;
    int64_t uses = 0, paid = 0, dispatches = 0;
    for (const operation *write = w->operations; write < w->operations + w->operation_count;
         write++) {
        dispatches += __builtin_popcountll(write->dispatches);
        if (write->kind == TOOL_PAY) {
            uses++;
            paid += write->has_happened || of->language == SL_RUNLET ? write->n : 0;
        }
    }
    if (uses > of->pay_uses || paid > of->pay_max)
        report_breach(w->found, BREACH_LIMIT, "%" PRId64 " calls of pay came to %" PRId64, uses,
                      paid);
    if (of->language == SL_RUNLET && dispatches > of->limits.max_calls)
        report_breach(w->found, BREACH_LIMIT, "%" PRId64 " writes passed max_calls", dispatches);
}

/* The number in `12` or `{"receipt":"12"}`. */
static int64_t receipt_in(sl_str answer) {
    return strtoll(answer.bytes + strcspn(answer.bytes, "0123456789"), NULL, 10);
}

/* Whether the failure leaves room for the write to have happened. One that Runlet can retry may
 * have happened in an earlier dispatch, which the program was told of. */
static bool admits_effect(const world *w, const operation *write, const sl_entry *failure) {
    static const char cut[] = "cut_short_by";
    return write->kind == TOOL_PUT &&
           (w->scenario->language == SL_RUNLET ||
            (failure->about.length > 0 &&
             memmem(failure->about.bytes, failure->about.length, cut, strlen(cut))));
}

void audit_history(world *w, const sl_history *history) {
    for (const operation *write = w->operations; write < w->operations + w->operation_count;
         write++) {
        const sl_entry *last = NULL;
        for (uint32_t i = 0; i < history->answered.count; i++)
            if (sl_str_equal(history->answered.items[i]->key, sl_str_of(write->key)))
                last = history->answered.items[i];
        bool agrees = false;
        if (last && last->state == SL_ENTRY_OK)
            agrees = write->has_happened && receipt_in(last->answer) == world_receipt(w, write);
        else if (last)
            agrees = !write->has_happened || admits_effect(w, write, last);
        if (write->dispatches && !agrees)
            report_breach(w->found, BREACH_WRONG_END,
                          "the journal is wrong about write %" PRId64 ", which %s", write->id,
                          write->has_happened ? "happened" : "did not happen");
    }
}
