/* owner.h: what the commands on the gateway's runs share. They start no server. */
#ifndef SL_CLI_RUNLET_OWNER_H
#define SL_CLI_RUNLET_OWNER_H

#include "cli/options.h"
#include "host/state/runs.h"

typedef struct rl_owner {
    const sl_options *options;
    sl_console *console;
    sl_error error;
    sl_config config; /* its context is free to use */
    sl_state state;
    sl_run_name run; /* the operand; empty if there is none */
} rl_owner;

/* Gives the exit code. A false from `act` is reported as its `error`. */
int rl_as_owner(const sl_options *options, sl_console *console, bool (*act)(rl_owner *owner));

/* Appends a call as sl_review_call gives it, on a part of a line. */
void rl_write_call(sl_buf *out, sl_ctx *cx, sl_value call);

#endif
