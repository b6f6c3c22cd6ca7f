/* table.h: a hash table from names to pointers, in an arena. A zeroed sl_table is empty.
 * Names may be untrusted: the hash is keyed at random. Their bytes are borrowed. */
#ifndef SL_BASE_TABLE_H
#define SL_BASE_TABLE_H

#include "base/arena.h"
#include "base/hash.h"

typedef struct sl_table {
    struct sl_table_entry *entries;
    uint32_t count, capacity;
    sl_hash_key key;
} sl_table;

/* NULL if absent. */
void *sl_table_get(const sl_table *table, sl_str name);

/* The place of the name's pointer, NULL when first asked for, and valid until the next call.
 * Gives NULL itself when out of memory. */
void **sl_table_slot(sl_arena *arena, sl_table *table, sl_str name);

#endif
