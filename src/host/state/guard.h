/* guard.h: the warden of one of the gateway's runs. It holds the run to the limits that count all
 * runs, to the owner's approvals, and to what other runs have written. */
#ifndef SL_HOST_STATE_GUARD_H
#define SL_HOST_STATE_GUARD_H

#include "host/host.h"
#include "host/state/records.h"

typedef struct sl_guard {
    sl_warden warden;
    sl_host *host;
    sl_state *state;
    const sl_secrets *secrets;
    const sl_run_row *run;
    bool has_journal; /* without one, a run may only read, and the state is never opened */
    bool is_reserving;
    sl_records records;
    sl_blocker blocker; /* has no name unless the run was refused for repeating its write */
    sl_buf reads;       /* without a journal: its first calls, as the items of a JSON list */
} sl_guard;

/* Borrows them all. */
void sl_guard_init(sl_guard *guard, sl_host *host, sl_state *state, const sl_secrets *secrets,
                   const sl_run_row *run);
void sl_guard_free(sl_guard *guard);

/* Whether a run that calls it must have a journal. */
bool sl_guard_watches(const sl_tool *tool);

#endif
