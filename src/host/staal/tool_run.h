/* tool_run.h: one call of a manifest's tool, as a journaled run.
 * 1. Its worst case is reserved of the tool's quota, durably, before it starts, and settled after.
 * 2. A call with the id of an earlier run, or with the same `once`, is that run: it gets its
 * outcome, waits for it, or resumes it. */
#ifndef SL_HOST_STAAL_TOOL_RUN_H
#define SL_HOST_STAAL_TOOL_RUN_H

#include "host/execution.h"
#include "host/staal/toolbox.h"

typedef struct st_tool_run st_tool_run;

typedef struct st_tool_call {
    st_tool *tool;
    sl_str inputs; /* a JSON object; copied */
    sl_str key;    /* of the operation in another run that this is; empty if it is none */
    /* Called once, from the loop, and the run is then gone. `text` is the result's JSON if it is
     * done, and else says what happened. Only a run that has stopped may have more to do. */
    void (*on_end)(void *data, sl_status status, sl_str text);
    void *data;
} st_tool_call;

/* NULL, and no callback, if there is no memory. */
st_tool_run *st_tool_run_start(const st_tool_call *call);

/* It goes on, and on_end is not called. */
void st_tool_run_detach(st_tool_run *run);

/* Starts each run that is unfinished, is no other run's operation, and is held by no process.
 * `like` gives their callback. */
bool st_tool_runs_resume(sl_error *error, st_toolbox *box, const st_tool_call *like);

/* The first has them stop, and their callbacks follow. The second frees them at once. */
void st_tool_runs_cancel(st_toolbox *box);
void st_tool_runs_give_up(st_toolbox *box);

/* Appends the unfinished runs, and the use of each quota. */
bool st_tool_runs_write(sl_error *error, st_toolbox *box, sl_buf *out);

/* The plan of a call, in a fresh config. Inputs with no bytes are left out, and not missed. */
bool st_tool_plan(sl_error *error, const st_tool *tool, sl_str inputs, sl_config *config,
                  st_plan *out);

#endif
