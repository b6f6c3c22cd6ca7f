/* request.h: the inside of a run, shared by the files of this folder.
 * A request is what a task asked of the world: a call, or a wait before a retry. Whatever happens
 * to it outside the run puts it in the run's inbox, and the run acts on it from there. */
#ifndef SL_EFFECT_REQUEST_H
#define SL_EFFECT_REQUEST_H

#include "effect/run.h"
#include "value/digest.h"
#include "vm/failure.h"
#include "vm/machine.h"

typedef enum sl_request_state {
    SL_REQUEST_QUEUED,   /* waits in a lane */
    SL_REQUEST_ADMITTED, /* has entered that lane: in the inbox */
    SL_REQUEST_SENT,
    SL_REQUEST_OVERDUE,  /* unsafe, sent and out of time: in doubt until a late reply comes */
    SL_REQUEST_LOST,     /* unsafe, sent and never to be answered: in doubt for good */
    SL_REQUEST_ANSWERED, /* in the inbox */
    SL_REQUEST_RESTING,  /* backs off */
    SL_REQUEST_RESTED    /* in the inbox */
} sl_request_state;

typedef enum sl_lane_stage {
    SL_TOOL_LANE,
    SL_SERVER_LANE,
    SL_RUN_LANE,
    SL_LANE_COUNT
} sl_lane_stage;

typedef struct sl_request {
    sl_call call; /* no tool for a wait */
    sl_run *run;
    sl_task *task;
    const sl_call_site *site;
    sl_call_site routine_site; /* `site`, for a routine's call */
    sl_request_state state;
    sl_link all;        /* in the run's requests */
    sl_turn turn;       /* its link is in a lane, the inbox or neither */
    uint8_t lanes_from; /* it holds the lanes of the stages from here up to lanes_to */
    uint8_t lanes_to;
    bool has_operation;
    int64_t reads_retried;
    int64_t serial;  /* of its latest dispatch, among the run's */
    sl_timer timer;  /* the time-out, or the end of a back-off */
    sl_value answer; /* a result or a failure; for a call in doubt, why it is */
    unsigned char operation[SL_DIGEST_SIZE];
    sl_value arguments[];
} sl_request;

struct sl_run {
    sl_loop *loop;
    sl_run_options options;
    sl_job job;
    sl_timer deadline;
    sl_link requests, inbox;
    sl_lane lane;
    size_t sent_count;  /* requests in SL_REQUEST_SENT */
    size_t doubt_count; /* while there are any, the run stands still */
    bool is_working, is_halted, has_ended;
    sl_fault ending; /* the fault that ends the run, once there is one */
    bool has_source_digest;
    unsigned char source_digest[SL_DIGEST_SIZE];
    sl_failure failure; /* holds the outcome's short texts */
    sl_outcome outcome;
    sl_machine machine;
};

/* ---- run.c ---- */

/* Has the run look at its inbox and its state soon. */
void sl_run_stir(sl_run *run);

bool sl_run_start_timer(sl_run *run, sl_timer *timer, double delay_ms);

/* Makes the context's fault end the run, unless an earlier one already does. */
void sl_run_abort(sl_run *run, sl_span span);

/* ---- request.c ---- */

extern const sl_machine_host sl_request_host;

/* Acts on a request that has been taken from the inbox. False is a fault that ends the run. */
bool sl_request_proceed(sl_request *request);

/* For a run that is ending: whether it must still wait for this request, or report it. */
bool sl_request_matters(const sl_request *request);

/* Gives the request up in whatever state it is, and frees it. */
void sl_request_drop(sl_request *request);

/* ---- operation.c ---- */

/* Looks for the request's operation among those of earlier tries. *settled is then its result or
 * failure, borrowed, or none if it may be sent. Only for a site that may repeat. */
bool sl_operation_recall(sl_request *request, sl_value *settled);
bool sl_operation_record(sl_request *request);

#endif
