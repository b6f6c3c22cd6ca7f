/* request.h: the inside of a run, shared by the files of this folder.
 * A request is what a task asked of the world: a call, or a wait before a retry. Whatever happens
 * to it outside the run puts it in the run's inbox, and the run acts on it from there. */
#ifndef SL_EFFECT_REQUEST_H
#define SL_EFFECT_REQUEST_H

#include "effect/routine_call.h"
#include "effect/run.h"
#include "value/digest.h"
#include "value/json.h"
#include "vm/failure.h"
#include "vm/machine.h"

typedef enum sl_request_state {
    SL_REQUEST_RECORDED, /* waits for the replay to reach its result */
    SL_REQUEST_HELD,     /* waits for the replay to end */
    SL_REQUEST_AWAITING, /* waits for the owner */
    SL_REQUEST_QUEUED,   /* waits in a lane */
    SL_REQUEST_ADMITTED, /* has entered that lane: in the inbox */
    SL_REQUEST_SEALING,  /* waits for its intent to be durable */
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

/* A request's present dispatch or wait, as the journal knows it. */
typedef struct sl_journaled {
    const sl_operation_kind *kind; /* NULL for a program's own call, if there is no journal */
    sl_str stream;
    uint64_t n;
    sl_value body;   /* its JSON, as Bytes */
    sl_entry *entry; /* if an earlier life of the run recorded it */
    bool is_open;    /* this life has recorded an intent or an attempt, and no result */
    double wait_ms;
    char wait_stream[sizeof "wait-" + SL_NUMBER_TEXT_SIZE];
    char key[SL_RUN_ID_SIZE + SL_OPERATION_ID_SIZE];
} sl_journaled;

typedef struct sl_request {
    sl_call call; /* no tool for a wait */
    sl_run *run;
    sl_task *task;
    const sl_call_site *site;
    sl_call_site routine_site; /* `site`, for a routine's call */
    sl_request_state state;
    sl_link all;        /* in the run's requests */
    sl_turn turn;       /* its link is in a lane, one of the run's queues, or none */
    uint8_t lanes_from; /* it holds the lanes of the stages from here up to lanes_to */
    uint8_t lanes_to;
    bool has_operation;
    sl_passage passage;
    int64_t reads_retried;
    int64_t serial;  /* of its latest dispatch, among the run's */
    sl_timer timer;  /* the time-out, or the end of a back-off */
    sl_value answer; /* a result or a failure; for a call in doubt, why it is */
    sl_journaled journaled;
    unsigned char operation[SL_DIGEST_SIZE];
    sl_value arguments[];
} sl_request;

/* An open operation that the run has dropped, and that is not in doubt. */
typedef struct sl_given_up {
    sl_str stream;
    uint64_t n;
    sl_entry_state state;
    bool is_unsafe;
} sl_given_up;

/* Where a run stands with its journal. */
typedef struct sl_ledger {
    const sl_history *history; /* NULL if there is no journal */
    bool is_replaying, has_failed;
    size_t next_answered;   /* the replay's place in the history */
    size_t unclaimed, open; /* recorded operations not yet reached; any with no result */
    uint64_t waits;
    int64_t unsynced_since_us; /* of the first result that must not wait long; 0 if there is none */
    sl_link held, sealing;
    sl_str cut_code, cut_message; /* a limit that ended an earlier life where a replay may not */
    sl_buf json, masked;
    sl_arena arena; /* of what follows; not held to the run's memory */
    SL_VEC(sl_given_up) given_up;
} sl_ledger;

struct sl_run {
    sl_loop *loop;
    sl_run_options options;
    sl_job job;
    sl_timer deadline;
    sl_link requests, inbox, awaiting;
    size_t request_count, awaiting_count;
    sl_seat seat;
    sl_lane lane;
    size_t sent_count;  /* requests in SL_REQUEST_SENT */
    size_t doubt_count; /* while there are any, the run stands still */
    bool is_working, is_halted, has_ended;
    sl_fault ending; /* the fault that ends the run, once there is one */
    bool has_source_digest;
    unsigned char source_digest[SL_DIGEST_SIZE];
    sl_failure failure, first_caught; /* these hold the outcome's short texts */
    sl_value counters;                /* of the tools' limits */
    sl_ledger ledger;
    sl_outcome outcome;
    sl_machine machine;
};

/* ---- run.c ---- */

/* Has the run look at its inbox and its state soon. */
void sl_run_stir(sl_run *run);

bool sl_run_start_timer(sl_run *run, sl_timer *timer, double delay_ms);

/* Makes the context's fault end the run, unless an earlier one already does. */
void sl_run_abort(sl_run *run, sl_span span);

/* Makes this error the outcome. */
void sl_run_fail_with(sl_run *run, const sl_error *error, sl_span span);

static inline bool sl_run_may_go_on(const sl_run *run) {
    return run->ending == SL_FAULT_NONE && run->doubt_count == 0;
}

/* ---- request.c. Here and below, false is a fault that ends the run. ---- */

extern const sl_machine_host sl_request_host;

static inline sl_ctx *sl_request_context(const sl_request *request) {
    return &request->run->machine.cx;
}

static inline bool sl_request_is_routines(const sl_request *request) {
    return request->site == &request->routine_site;
}

static inline void sl_request_show(const sl_request *request, sl_node_state state) {
    sl_node_update(&request->run->machine.graph, request->task->nodes, state);
}

/* Its arguments are still to be filled in. NULL is a fault. */
sl_request *sl_request_new(sl_run *run, sl_task *task, uint32_t argument_count);

/* Puts it in the inbox. */
void sl_request_post(sl_request *request, sl_request_state state);

/* Acts on a request that has been taken from the inbox. */
bool sl_request_proceed(sl_request *request);

/* Counts a dispatch against max_calls. */
bool sl_request_count(sl_request *request);

/* Adds it to those that the host is told of. */
bool sl_request_report(sl_request *request, sl_open_calls *calls);

/* The stages of sending: take turns, and with a journal wait for the intent; then start it. */
bool sl_request_send(sl_request *request);
bool sl_request_start(sl_request *request);
void sl_request_leave_lanes(sl_request *request, sl_lane_stage up_to);

/* Begins a wait of journaled.wait_ms. */
bool sl_request_wait(sl_request *request);

/* For a run that is ending: whether it must still wait for this request, or report it. */
bool sl_request_matters(const sl_request *request);

/* Gives the request up in whatever state it is, and frees it. */
void sl_request_drop(sl_request *request);

/* ---- answer.c, which also has the sl_call answers of tool.h ---- */

/* Takes `answer`. None means that the context has a fault, which ends the run. */
void sl_request_answer(sl_request *request, sl_value answer);

/* The request is no longer in flight, nor in doubt. */
void sl_request_land(sl_request *request);
void sl_request_doubt(sl_request *request, sl_request_state state, sl_str why);
void sl_request_on_timer(sl_timer *timer);
void sl_request_settle_write(sl_request *request, sl_write_state state);

/* These give no value after a fault that ends the run. The second is of the context's fault. */
sl_value sl_request_failure(const sl_request *request, sl_failure failure, sl_str code,
                            sl_str message);
sl_value sl_request_fault(const sl_request *request);

/* ---- screen.c: what a Runlet call asks of the warden. ---- */

/* An iteration that may have to wait for the owner lets the next one start. */
void sl_screen_make_room(sl_request *request);

/* Sends a live call, holds it, or answers it without sending. */
bool sl_screen(sl_request *request);

/* For a run with nothing left but calls that await the owner. */
bool sl_screen_ask(sl_run *run);

bool sl_screen_counts_windows(const sl_run *run);

/* With a journal: whether the call waits for its intent to be durable. */
bool sl_screen_needs_seal(const sl_request *request);

/* For the calls that do: takes out those that are refused, or ends the run. */
void sl_screen_reserve(sl_run *run);
void sl_screen_release(sl_request *request);

void sl_screen_doubt(sl_request *request);
void sl_screen_observe(sl_request *request);

/* ---- record.c: adding to the journal. Without one, these do nothing. ---- */

/* Sets journaled.body. */
bool sl_record_body(sl_request *request, sl_value body);
void sl_record_intent(sl_request *request);
void sl_record_answer(sl_request *request);
void sl_record_dropped(sl_request *request);

/* Writes what has been recorded, syncs it if that is due, and starts the sealed requests. A run
 * that `is_busy` is about to be back. */
void sl_record_commit(sl_run *run, bool is_busy);

/* Makes the outcome durable, or changes it to say why it cannot be. */
void sl_record_end(sl_run *run);

/* ---- replay.c: following what the journal holds. ---- */

void sl_replay_open(sl_run *run);

/* Whether a run that fails with this code may stop at another place when it is replayed. */
bool sl_replay_may_differ(const sl_run *run, sl_str code);

/* Whether two JSON texts are of equal values. */
bool sl_replay_is_same_json(sl_run *run, sl_str own, sl_str recorded);

/* Finds the request's entry, if there is one, which must have the same intent. */
bool sl_replay_claim(sl_request *request);

/* The result or failure that any entry records, as this request's. */
bool sl_replay_read_answer(sl_request *request, const sl_entry *entry, sl_value *out);

/* Gives the request the answer of its own entry. */
bool sl_replay_answer(sl_request *request);

/* For a request that is about to reach the world: whether the journal lets it. */
bool sl_replay_allows_live(sl_run *run);

/* A Runlet call or wait in a run with a journal. */
bool sl_replay_call(sl_request *request);
bool sl_replay_wait(sl_request *request);

/* When no task can run: takes in the next recorded event, or ends the replay. */
bool sl_replay_step(sl_run *run);

/* For a request that is being dropped: counts a write that only an earlier life has sent. */
void sl_replay_count_write(sl_request *request);

/* Puts in doubt each held request that an earlier life may have sent. */
void sl_replay_find_doubts(sl_run *run);

/* ---- operation.c ---- */

/* Looks for the request's operation among those of earlier tries. *settled is then its result or
 * failure, borrowed, or none if it may be sent. Only for a site that may repeat. */
bool sl_operation_recall(sl_request *request, sl_value *settled);
bool sl_operation_record(sl_request *request);

#endif
