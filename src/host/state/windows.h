/* windows.h: what has been used of a limit lately, over all runs and processes. Each of these is a
 * part of the caller's transaction. */
#ifndef SL_HOST_STATE_WINDOWS_H
#define SL_HOST_STATE_WINDOWS_H

#include "effect/broker.h"
#include "host/state/state.h"

typedef struct sl_window {
    sl_str name; /* under which it is counted, whatever its length and its limits have been */
    int64_t length_ms;
    const sl_grant *limits;
} sl_window;

sl_tally sl_window_tally(sl_db *db, const sl_window *window, int64_t now_ms);

/* A refusal is SL_FAULT_REFUSED, and names the limit and the window. */
bool sl_window_allows(sl_error *error, sl_db *db, const sl_window *window, int64_t now_ms,
                      const sl_demand *demand);

/* What is negative gives back a part of what was added at that time. */
void sl_window_add(sl_db *db, const sl_window *window, int64_t at_ms, sl_tally used);

void sl_windows_expire(sl_db *db, int64_t now_ms);

#endif
