/* state.h: the inside of a run, shared by the files of this folder.
 * 1. Whatever a run learns from the world or does to it is an operation, and goes through st_send.
 * 2. Nothing here trusts the checker. What it should have ruled out is SL_FAULT_INTERNAL. */
#ifndef SL_STAAL_RUNTIME_STATE_H
#define SL_STAAL_RUNTIME_STATE_H

#include "effect/routine_call.h"
#include "staal/runtime/routines.h"
#include "staal/runtime/run.h"
#include "vm/failure.h"

typedef struct st_usage {
    uint64_t calls, tokens;
} st_usage;

/* The budget of one active call. */
typedef struct st_meter {
    const st_function *function;
    uint32_t depth;
    st_usage left;
} st_meter;

/* What has come of the requests since a library's action began. */
typedef struct st_requests {
    bool was_answered, may_have_changed;
} st_requests;

/* The entry's task, or one of a `parallel`. Each numbers its own operations. */
typedef struct st_stream {
    sl_link link; /* in the run's streams */
    sl_str task;  /* its id; empty for the entry's */
    sl_log_block *log;
    uint64_t operations, parallels;
    bool was_replayed, was_found_in_doubt; /* its last operation, in the journal */
    st_requests requests;
    st_meter *meters; /* the innermost is last */
    uint32_t meter_count, meter_capacity;
    st_usage used, used_by_tasks; /* the latter by those of the present `parallel` */
    size_t charged_bytes, key_start_length;
    char key[]; /* of the last operation; only the number at its end changes */
} st_stream;

struct st_run {
    st_run_options options;
    char id[ST_RUN_ID_LENGTH + 1];
    sl_loop *loop;
    int64_t start_us;
    sl_code *code;
    sl_run *execution;
    sl_link streams;
    st_stream *main;
    sl_error doubt; /* the first, which is reported even if the run is cut short after it */
    sl_span doubt_span;
    st_outcome outcome;
    sl_buf text; /* the outcome's result or message */
    uint64_t spent[SL_CURRENCY_COUNT];
};

static inline st_run *st_run_of(const sl_routine_call *call) {
    return call->machine->data;
}

static inline sl_ctx *st_context_of(const sl_routine_call *call) {
    return &call->machine->cx;
}

static inline st_stream *st_task_stream(const sl_machine *machine, const sl_task *task) {
    return task->data ? task->data : ((st_run *)machine->data)->main;
}

static inline st_stream *st_stream_of(const sl_routine_call *call) {
    return st_task_stream(call->machine, call->task);
}

#define ST_LOG(call, ...) SL_LOG(st_stream_of(call)->log, __VA_ARGS__)

/* For a routine that has set its `result` if `ok`. */
static inline sl_routine_end st_gives(bool ok) {
    return ok ? SL_ROUTINE_GIVES : SL_ROUTINE_FAULTS;
}

/* Takes `result`. */
static inline sl_routine_end st_give(sl_routine_call *call, sl_value result) {
    call->result = result;
    return SL_ROUTINE_GIVES;
}

/* ---- stream.c ---- */

extern const sl_task_watcher st_stream_watcher;

/* The entry's stream, with the run's log. */
bool st_streams_open(sl_error *error, st_run *run);

/* Ends the streams of the tasks that were cut short, so that their events are written. */
void st_streams_end_tasks(st_run *run);
void st_streams_close(st_run *run);

/* ---- operation.c ---- */

typedef struct st_operation {
    const sl_operation_kind *kind;
    sl_tool *tool;
    sl_str what;       /* names it in the log */
    sl_value body;     /* borrowed, as is the next */
    sl_value argument; /* none if the tool takes the body */
    bool minds_deadline;
} st_operation;

/* Numbers the operation, and waits for its answer from the journal or the world. */
sl_routine_end st_send(sl_routine_call *call, const st_operation *operation);

/* The key of the task's last operation. */
sl_str st_operation_key(const sl_routine_call *call);

/* The member that tells a log's reader where an answer came from. */
static inline sl_member st_replayed(const sl_routine_call *call) {
    return (sl_member){"replayed", sl_boolean(st_stream_of(call)->was_replayed)};
}

/* An operation's failure on our side, such as a lack of memory, which goes on as it is. */
static inline bool st_is_fatal(sl_value received) {
    return sl_is_failure(received) && sl_failure_of(received).gravity != SL_CATCHABLE;
}

/* These are for an operation that has failed. The first raises the failure as this fault, after
 * `what` unless that is empty. */
sl_routine_end st_raise(sl_routine_call *call, sl_fault fault, sl_str what);

/* The second stops the run. If the tool is unsafe, an operator is shown the arguments, which are
 * JSON, and offered `success`. */
sl_routine_end st_doubt(sl_routine_call *call, sl_str what, const sl_tool *tool, sl_value arguments,
                        sl_verdict success);

/* A list of the JSON of the routine's arguments after the first. */
bool st_arguments_to_json(sl_routine_call *call, sl_value *out);

/* Whether the body is plain JSON, of a size and a depth that may leave the run. */
bool st_may_leave(sl_ctx *cx, sl_value body);

/* ---- budget.c ---- */

bool st_meters_copy(sl_error *error, st_stream *to, const st_stream *from);
void st_meters_close_deeper(st_stream *stream, uint32_t depth);

/* Whether every open meter has this much left. A refusal is SL_FAULT_BUDGET. */
bool st_meters_allow(sl_error *error, const st_stream *stream, st_usage wanted);
void st_meters_charge(st_stream *stream, st_usage usage);

static inline uint64_t st_capped_sum(uint64_t a, uint64_t b) {
    return a + b < a ? UINT64_MAX : a + b;
}

static inline st_usage st_usage_sum(st_usage a, st_usage b) {
    return (st_usage){st_capped_sum(a.calls, b.calls), st_capped_sum(a.tokens, b.tokens)};
}

/* ---- evidence.c ---- */

/* An item of a Done, which borrows `value`. */
bool st_evidence_item(sl_ctx *cx, const st_type *type, sl_value value, sl_value *out);

/* A list of the JSON of every receipt that the Done leads to. */
bool st_evidence_receipts(sl_ctx *cx, sl_value done, sl_value *out);

#endif
