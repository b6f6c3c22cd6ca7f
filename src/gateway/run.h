/* run.h: a run that this gateway is carrying out. It outlives the call that began it.
 * A run that may write, or is limited over a window, has a journal and a row in the index. Any
 * other gets a line in the log of reads. */
#ifndef SL_GATEWAY_RUN_H
#define SL_GATEWAY_RUN_H

#include "gateway/gateway.h"
#include "host/execution.h"
#include "host/state/guard.h"

typedef struct sl_run_follower {
    sl_link link;
    /* It is unlinked first. The answer is borrowed. A run that awaits approval has no text. */
    void (*on_answer)(struct sl_run_follower *follower, const sl_run_answer *answer);
} sl_run_follower;

typedef struct sl_gateway_run {
    sl_gateway *gateway;
    sl_link link, followers;
    sl_run_row row;
    sl_run_name earlier;      /* to continue from; may be empty */
    sl_endpoint_call *origin; /* is held, for the program and its inputs; NULL if it is resumed */
    sl_guard guard;
    sl_execution execution;
    bool is_cancelled;
    sl_buf journal_path;
} sl_gateway_run;

typedef struct sl_run_order {
    sl_str program;
    sl_inputs inputs;
    sl_run_name earlier;
    bool repeats_writes;
} sl_run_order;

/* In both, the answer follows from the loop, and NULL is a lack of memory.
 * All of the order lives in the call's context. */
sl_gateway_run *sl_gateway_run_start(sl_endpoint_call *origin, const sl_run_order *order);
/* Within the transaction that found the run unheld, and not taken over. */
sl_gateway_run *sl_gateway_run_resume(sl_gateway *gateway, const sl_run_row *row);

/* NULL if this gateway is not carrying it out. */
sl_gateway_run *sl_gateway_run_find(sl_gateway *gateway, const sl_run_name *name);

void sl_gateway_run_cancel(sl_gateway_run *run);

#endif
