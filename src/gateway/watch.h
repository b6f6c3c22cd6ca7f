/* watch.h: a call that waits for a run, whichever process has it, and resumes it if none does.
 * It is answered within the config's `reply_within_ms`. */
#ifndef SL_GATEWAY_WATCH_H
#define SL_GATEWAY_WATCH_H

#include "gateway/answer.h"
#include "gateway/run.h"

/* For a call that has begun the run. NULL is a lack of memory. */
void sl_watch_new_run(sl_endpoint_call *call, sl_gateway_run *run);

void sl_watch_run(sl_endpoint_call *call, const sl_run_name *name, sl_part part);

/* An sl_endpoint_tool's functions. A run that loses its last watcher is cancelled. */
void sl_watch_cancel(sl_endpoint_call *call);
void sl_watch_report(sl_buf *out, const sl_endpoint_call *call);

#endif
