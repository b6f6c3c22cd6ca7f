/* execution.h: one plan, carried out: start the servers that its grants name, open its adapters,
 * its journal and its log, and run it. An execution belongs to the caller, is never moved, and
 * borrows the host and all that its options point to. Its services and its simulated world are its
 * own. */
#ifndef SL_HOST_STAAL_EXECUTION_H
#define SL_HOST_STAAL_EXECUTION_H

#include "host/execution.h"
#include "host/staal/services.h"

typedef struct st_execution st_execution;

typedef struct st_execution_options {
    st_plan *plan; /* its arguments get their tools */
    const sl_console_tools *console;
    const char *log_path; /* may be NULL */
    sl_journaling journaling;
    const struct st_native *native; /* loaded; NULL for the interpreter */
    sl_buf *log_text;               /* gets the log, if that has no path; may be NULL */
    bool takes_journal_first;       /* even a new one, before its servers have started */
    /* Called once, from the loop. It may free the execution. */
    void (*on_end)(st_execution *execution);
} st_execution_options;

struct st_execution {
    sl_host *host;
    st_execution_options options;
    sl_waiter waiter;
    sl_secrets declared_secrets; /* a view of the plan's, from before those of servers join them */
    st_services services;
    sl_simulated *simulated;
    sl_journal *journal;
    sl_log *log;
    st_run *run;
    bool has_ended;

    /* Once it has ended. */
    sl_status status;
    st_outcome outcome; /* unless the status is error */
    sl_error error;     /* if it is */
    sl_error log_error; /* has no fault if the log is whole */
};

void st_execution_start(sl_host *host, const st_execution_options *options,
                        st_execution *execution);

/* Ends it as st_run_cancel does, at whatever stage it is. on_end still follows. */
void st_execution_cancel(st_execution *execution);

/* These are for one that failed or stopped. The first appends a line, `kind: message`. The second
 * quotes the place in the source, if there is one. */
void st_execution_write_failure(const st_execution *execution, sl_buf *out);
void st_execution_write_place(const st_execution *execution, sl_buf *out, bool colour);

/* For one that stopped: appends each action in doubt, and the commands that go on. */
void st_execution_write_recovery(const st_execution *execution, const sl_recovery *recovery,
                                 sl_buf *out);

/* Before on_end, this leaves the run as a kill would. */
void st_execution_free(st_execution *execution);

#endif
