/* review.h: the gateway's runs, as their owner sees them. Both append JSON. */
#ifndef SL_HOST_STATE_REVIEW_H
#define SL_HOST_STATE_REVIEW_H

#include "host/state/runs.h"

/* A list, the oldest first, of objects with `id`, `status`, `started`, `journaled` and `summary`,
 * and perhaps `ended` and `continued_by`. */
bool sl_review_runs(sl_error *error, sl_state *state, sl_buf *out);

/* One such object, with `program` and `calls` in place of `summary`. A call has `tool` and `state`,
 * and either `arguments` or a `preview` of them; or, if it awaits approval, `call` and `state`. */
bool sl_review_run(sl_error *error, sl_state *state, const sl_run_name *name, sl_buf *out);

/* Likewise one call of a journal. */
void sl_review_call(const sl_entry *entry, bool is_running, sl_buf *out);

#endif
