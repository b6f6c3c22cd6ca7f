/* records.h: the answers that a run inherits from the runs that it has taken over: those of their
 * writes that add up, and those of the reads that came before a run's last write. Each serves one
 * equal call. A zeroed sl_records has none. */
#ifndef SL_HOST_STATE_RECORDS_H
#define SL_HOST_STATE_RECORDS_H

#include "base/table.h"
#include "effect/secrets.h"
#include "host/state/claims.h"

typedef struct sl_records {
    sl_arena arena;
    sl_table by_digest;
    SL_VEC(sl_journal *) journals;
    SL_VEC(struct sl_record_queue *) failed; /* for each failure of the journal being read */
} sl_records;

typedef struct sl_inheritance {
    sl_state *state; /* in a transaction */
    const sl_run_row *heir;
    const sl_history *own; /* what the heir has been served already is left out; may be NULL */
    const sl_secrets *secrets;
    sl_workspace *workspace;
} sl_inheritance;

/* With `repeats_writes`, a write that failed is left out, to be sent again. Free the records
 * whether or not this succeeds. */
bool sl_records_load(sl_error *error, const sl_inheritance *inheritance, sl_records *out);

/* The earliest that has not served yet; NULL if there is none. */
const sl_entry *sl_records_take(sl_records *records, const sl_call_digest *digest);

void sl_records_free(sl_records *records);

#endif
