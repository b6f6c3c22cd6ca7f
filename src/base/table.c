#include "base/table.h"

/* A table this small is searched in order, and needs no key. */
enum {
    UNHASHED_CAPACITY = 8
};

typedef struct sl_table_entry {
    sl_str name; /* no bytes: a free entry */
    void *value;
    uint64_t hash;
} sl_table_entry;

static uint64_t hash_of(const sl_table *table, sl_str name) {
    return table->capacity > UNHASHED_CAPACITY ? sl_hash(&table->key, name) : 0;
}

static sl_table_entry *probe(const sl_table *table, sl_str name, uint64_t hash) {
    for (uint64_t at = hash;; at++) {
        sl_table_entry *entry = &table->entries[at & (table->capacity - 1)];
        if (!entry->name.bytes || (entry->hash == hash && sl_str_equal(entry->name, name)))
            return entry;
    }
}

static bool grow(sl_arena *arena, sl_table *table) {
    sl_table larger = *table;
    larger.capacity = table->capacity ? table->capacity * 4 : UNHASHED_CAPACITY;
    larger.entries = SL_NEW_ARRAY(arena, sl_table_entry, larger.capacity);
    if (!larger.entries)
        return false;
    bool starts_hashing = table->capacity == UNHASHED_CAPACITY;
    if (starts_hashing)
        larger.key = sl_hash_key_random();
    for (uint32_t i = 0; i < table->capacity; i++) {
        sl_table_entry entry = table->entries[i];
        if (!entry.name.bytes)
            continue;
        if (starts_hashing)
            entry.hash = hash_of(&larger, entry.name);
        *probe(&larger, entry.name, entry.hash) = entry;
    }
    *table = larger;
    return true;
}

void *sl_table_get(const sl_table *table, sl_str name) {
    return table->count ? probe(table, name, hash_of(table, name))->value : NULL;
}

void **sl_table_slot(sl_arena *arena, sl_table *table, sl_str name) {
    if (table->count >= table->capacity / 4 * 3 && !grow(arena, table))
        return NULL;
    uint64_t hash = hash_of(table, name);
    sl_table_entry *entry = probe(table, name, hash);
    if (!entry->name.bytes) {
        *entry = (sl_table_entry){{name.bytes ? name.bytes : "", name.length}, NULL, hash};
        table->count++;
    }
    return &entry->value;
}
