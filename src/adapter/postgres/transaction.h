/* transaction.h: one action on a PostgreSQL database, as one transaction.
 * 1. COMMIT is sent only once the statement has succeeded, so any earlier failure changed nothing.
 * 2. A key is claimed before the statement runs. The claim waits for an earlier try that is still
 *    committing, so two tries never both run.
 * 3. A session is kept only after DISCARD ALL has succeeded on it. */
#ifndef SL_ADAPTER_POSTGRES_TRANSACTION_H
#define SL_ADAPTER_POSTGRES_TRANSACTION_H

#include "adapter/postgres/cells.h"

/* One database of one grant. */
typedef struct sl_pq_pool {
    const sl_access *access;
    const sl_database *database;
    sl_arena *arena;
    sl_link sessions; /* idle; the latest is last */
    sl_pq_types enums;
} sl_pq_pool;

/* An adapter's `start` and `abandon`. */
void sl_pq_transact(sl_call *call, sl_pq_pool *pool);
void sl_pq_abandon(sl_call *call, bool notify);

void sl_pq_pool_drain(sl_pq_pool *pool);

#endif
