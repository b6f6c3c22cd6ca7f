/* execution.h: one program, from its source to its outcome: parse it, start the servers that it
 * names, check it, run it. An execution belongs to the caller, is never moved, and borrows the
 * host. Any number may go on at once. */
#ifndef SL_HOST_EXECUTION_H
#define SL_HOST_EXECUTION_H

#include "host/host.h"
#include "host/journaling.h"
#include "host/recovery.h"

typedef enum sl_status {
    SL_STATUS_DONE,
    SL_STATUS_OK, /* it was only checked, or has gone as far as it can without a write */
    SL_STATUS_INVALID,
    SL_STATUS_FAILED,
    SL_STATUS_ERROR, /* nothing ran, and the program is not to blame */
    SL_STATUS_STOPPED
} sl_status;

sl_status sl_status_of_run(sl_run_status status);

typedef struct sl_execution sl_execution;

typedef struct sl_execution_options {
    sl_source source; /* copied */
    bool heal, check_only;
    /* Each replaces the config's input of its name. They outlive the execution. */
    const sl_input *inputs;
    size_t input_count;
    /* If it has a name: an input that gives way to any other, and to a binding, of that name. */
    sl_input fallback_input;
    /* A resumed run is healed, and has its own inputs, as when it began. */
    sl_journaling journaling;
    const sl_recovery *recovery; /* for the report of a stop; may be NULL */
    sl_warden *warden;           /* these two are the run's, and may be NULL */
    sl_crowd *crowd;
    /* May be NULL. It is called once the program has proved valid, and may give it a journal. With
     * false, the execution ends in its `error`. */
    bool (*prepare)(sl_execution *execution);
    /* Called once, from the loop. It may free the execution. */
    void (*on_end)(sl_execution *execution);
} sl_execution_options;

typedef struct sl_ending {
    sl_str code, message;
    sl_span span; /* empty if it has no place */
} sl_ending;

struct sl_execution {
    sl_host *host;
    sl_execution_options options;
    sl_waiter waiter;
    struct sl_durable *durable;           /* NULL without a journal */
    const struct sl_bound_inputs *inputs; /* during `prepare` */
    bool has_ended;

    /* The outcome, once it has ended. */
    sl_status status;
    rl_program *program; /* its diagnostics are located; may be NULL if the status is error */
    sl_run *run;         /* NULL if none started */
    sl_ending failure;   /* if failed or stopped */
    sl_error error;      /* if the status is error */
};

static inline bool sl_execution_is_dry(const sl_execution *execution) {
    return execution->options.warden && execution->options.warden->holds_writes;
}

void sl_execution_start(sl_host *host, const sl_execution_options *options,
                        sl_execution *execution);

/* For `prepare`. A failure is left in `error`. */
bool sl_execution_add_journal(sl_execution *execution, sl_journaling journaling);

/* Ends it as sl_run_cancel does, at whatever stage it is. on_end still follows. */
void sl_execution_cancel(sl_execution *execution);

/* Appends the result of an execution that is done. One that cannot be printed within the run's
 * limits has failed after all: this then appends nothing, changes the outcome and gives false. */
bool sl_execution_write_result(sl_execution *execution, sl_buf *out, sl_format format);

/* After on_end. */
void sl_execution_free(sl_execution *execution);

#endif
