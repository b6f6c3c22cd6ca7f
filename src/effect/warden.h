/* warden.h: what a Runlet run asks of its host about a call, where the answer depends on more than
 * the run: on its owner, or on other runs. A replay asks nothing, since each refusal and each
 * answer from a record is journaled as the call's result. A false is the fault in call->cx.
 * SL_FAULT_REFUSED fails the call, and any other ends the run. */
#ifndef SL_EFFECT_WARDEN_H
#define SL_EFFECT_WARDEN_H

#include "effect/journal.h"
#include "effect/tool.h"

#define SL_REJECTED "the owner rejected this call"

/* A call that a run reports to its host. */
typedef struct sl_open_call {
    const sl_tool *tool;
    char operation[SL_OPERATION_ID_SIZE];
    sl_value arguments; /* a List */
    bool is_approved;
} sl_open_call;

typedef SL_VEC(sl_open_call) sl_open_calls;

/* A tool of a server takes one object, which is shown as it is sent. */
static inline sl_value sl_open_call_argument(const sl_open_call *call) {
    size_t count = sl_length(call->arguments);
    if (count == 0)
        return sl_empty_object();
    return count == 1 ? sl_list_items(call->arguments)[0] : call->arguments;
}

typedef struct sl_ruling {
    bool holds;             /* it must wait for the owner. Starts as its tool says */
    const sl_entry *record; /* another run's, whose answer it gets in place of being sent */
} sl_ruling;

/* Each function may be NULL. */
typedef struct sl_warden {
    bool holds_writes; /* as if they needed approval */

    /* Before an operation first waits for its turn. */
    bool (*screen)(struct sl_warden *warden, sl_call *call, sl_ruling *ruling);

    /* Once nothing but held calls is left: sets `is_approved` of each, and the rest are rejected.
     * With false, the run stops and reports them. */
    bool (*ask)(struct sl_warden *warden, sl_open_calls *held);

    /* With a journal, just before their intents: `reserve` for each write, and each call with a
     * limit over a window, that is to leave now; then `commit`. That makes all of them durable, or
     * with `keeps` false none. A warden that has these counts such limits in the run's place. */
    bool (*reserve)(struct sl_warden *warden, sl_call *call);
    bool (*commit)(struct sl_warden *warden, sl_error *error, bool keeps);
    /* The call was reserved, and has surely never left. */
    void (*release)(struct sl_warden *warden, sl_call *call);
    /* The call adds up, and its answer is lost or late. */
    void (*doubt)(struct sl_warden *warden, sl_call *call);

    /* Gets each result of a tool that declares no schema for it. */
    void (*observe)(struct sl_warden *warden, sl_tool *tool, sl_value result);
} sl_warden;

#endif
