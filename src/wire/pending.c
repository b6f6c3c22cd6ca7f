#include "wire/pending.h"

enum {
    FIRST_CAPACITY = 32
};

static sl_pending *slot_of(const sl_pending_table *table, int64_t id) {
    return &table->slots[(size_t)id & (table->capacity - 1)];
}

void sl_pending_free(sl_pending_table *table) {
    free(table->slots);
    *table = (sl_pending_table){0};
}

/* Ids that differ in their low bits still do with one more, so nothing collides. */
static bool grow(sl_pending_table *table) {
    sl_pending_table old = *table;
    size_t capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    sl_pending *slots = calloc(capacity, sizeof *slots);
    if (!slots)
        return false;
    table->slots = slots;
    table->capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].id != 0)
            *slot_of(table, old.slots[i].id) = old.slots[i];
    free(old.slots);
    return true;
}

sl_pending *sl_pending_add(sl_pending_table *table) {
    if (table->count >= table->capacity / 2 && !grow(table))
        return NULL;
    sl_pending *slot = slot_of(table, ++table->last_id);
    while (slot->id != 0)
        slot = slot_of(table, ++table->last_id);
    slot->id = table->last_id;
    table->count++;
    return slot;
}

bool sl_pending_take(sl_pending_table *table, int64_t id, sl_pending *out) {
    if (id <= 0 || table->count == 0 || slot_of(table, id)->id != id)
        return false;
    *out = *slot_of(table, id);
    slot_of(table, id)->id = 0;
    table->count--;
    return true;
}
