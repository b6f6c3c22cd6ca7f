/* pending.h: the requests that await a reply, by id. A zeroed sl_pending_table is empty.
 * An id is never used twice, and its low bits are its slot: ids whose slot is taken are passed
 * over, so a look-up is one comparison. */
#ifndef SL_WIRE_PENDING_H
#define SL_WIRE_PENDING_H

#include "wire/rpc.h"

typedef struct sl_pending {
    int64_t id; /* 0 in a free slot */
    sl_rpc_on_reply *on_reply;
    void *data;
    uint64_t complete_at; /* how much of the stream the other side needs to act on the request */
} sl_pending;

typedef struct sl_pending_table {
    sl_pending *slots;
    size_t count, capacity;
    int64_t last_id;
} sl_pending_table;

void sl_pending_free(sl_pending_table *table);

/* A slot with a new id, valid until the next is added. NULL when out of memory. */
sl_pending *sl_pending_add(sl_pending_table *table);

/* Moves the entry out of the table, if it is there. */
bool sl_pending_take(sl_pending_table *table, int64_t id, sl_pending *out);

#endif
