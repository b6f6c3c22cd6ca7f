/* run.h: one execution of a compiled program, and its one path to the world.
 * 1. A run takes in one outside event at a time, and only when none of its tasks can run. So the
 *    order of events alone decides what it does.
 * 2. An operation that succeeded, or an unsafe one that failed, is never sent again.
 * 3. An unsafe call is never cancelled once sent. A run that must end sends nothing new, and waits
 *    for the unsafe calls in flight.
 * 4. A busy run returns to the loop every so many steps, so it stalls no other.
 * With a journal:
 * 5. A call that is not pure is sent only when its intent, and every result before it, is durable.
 * 6. A result is written as it arrives. It is synced before the next such call, before the outcome
 *    is reported, and before the loop sleeps or 10 ms pass; but a Runlet read's can wait.
 * 7. A recorded result is never asked for again, and a Runlet run takes them in as they were
 *    recorded. An unsafe call with an intent and no result needs an operator's word.
 * 8. A run that is done or has failed ends its journal. One that has stopped can be resumed. */
#ifndef SL_EFFECT_RUN_H
#define SL_EFFECT_RUN_H

#include "base/source.h"
#include "effect/crowd.h"
#include "effect/secrets.h"
#include "effect/warden.h"
#include "effect/writes.h"
#include "os/loop.h"

typedef struct sl_limits {
    int64_t loop_concurrency, max_in_flight, max_steps, max_calls;
    int64_t max_memory_bytes;          /* at most SL_MEMORY_LIMIT_MAX */
    int64_t deadline_ms;               /* 0 for none */
    int64_t max_statements, max_depth; /* for code that has functions */
} sl_limits;

/* Below this, a value's 32-bit count cannot overflow. */
#define SL_MEMORY_LIMIT_MAX ((int64_t)32 << 30)

typedef struct sl_retry {
    int64_t reads; /* more tries for a pure tool's transient failure */
    int64_t base_ms, cap_ms;
    double factor;
} sl_retry;

typedef enum sl_run_status {
    SL_RUN_DONE,
    SL_RUN_FAILED,
    /* A call is in doubt or awaits approval, the journal has failed, or a journaled run was
     * cancelled. */
    SL_RUN_STOPPED
} sl_run_status;

typedef struct sl_run_hint {
    sl_hint hint;
    sl_span span;
    const char *message;
} sl_run_hint;

/* Borrowed from the run. */
typedef struct sl_outcome {
    sl_run_status status;
    sl_value result;      /* if done */
    sl_str code, message; /* otherwise */
    sl_span span;         /* of the innermost failing expression; empty if there is none */
    sl_open_calls doubts, held;
    SL_VEC(sl_run_hint) hints;       /* one for each place at most */
    int64_t calls;                   /* dispatches */
    int64_t served, served_failures; /* calls answered from other runs' records */
    int64_t caught;                  /* failures, by boundaries */
    sl_str first_caught_code, first_caught_message;
    sl_writes writes;
    /* If the journal could not be written: the answers to routines that it may have lost. Each is a
     * line of JSON, with `operation`, `op` and `answer`. */
    sl_buf unrecorded;
} sl_outcome;

typedef struct sl_run sl_run;

typedef struct sl_run_options {
    sl_limits limits;
    sl_retry retry;
    /* One for each input that the program was checked with, in that order. They are frozen, and
     * outlive the run; the array need not. */
    const sl_value *inputs;
    const struct sl_observer *observer; /* for code compiled to be observed; else NULL */
    /* May be NULL. The run goes on from its history, and is its only user until it has ended. */
    sl_journal *journal;
    const sl_secrets *secrets; /* kept out of the journal; may be NULL */
    sl_warden *warden;         /* may be NULL; a call that needs approval then stops the run */
    sl_crowd *crowd;           /* may be NULL */
    /* Appends a result's JSON, for the journal's end; NULL for sl_json_write. */
    bool (*write_result)(sl_ctx *cx, sl_buf *out, sl_value result, void *data);
    /* For the routines of a language's runtime: the machine's `watcher` and `data`. */
    const struct sl_task_watcher *watcher;
    void *machine_data;
    /* Called once, from the loop. It may free the run. */
    void (*on_end)(sl_run *run, void *data);
    void *data;
} sl_run_options;

struct sl_code;

/* The run begins on the loop's next turn. It borrows the loop, the workspace and the code. */
bool sl_run_start(sl_error *error, sl_loop *loop, sl_workspace *workspace,
                  const struct sl_code *code, const sl_run_options *options, sl_run **out);

/* Ends the run with SL_FAULT_CANCELLED, as rule 3 allows. A journaled run waits for every write in
 * flight, and stops. on_end still follows, from the loop. */
void sl_run_cancel(sl_run *run);

/* Its dispatches so far. */
int64_t sl_run_calls(const sl_run *run);

/* These are for a run that has ended. Print the result in its context, so that its limits hold. */
const sl_outcome *sl_run_outcome(const sl_run *run);
sl_ctx *sl_run_context(sl_run *run);
void sl_run_free(sl_run *run);

#endif
