/* workload.h: what the workloads in C share. Any failure ends the process. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline long size_from(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s SIZE\n", argv[0]);
        exit(2);
    }
    return strtol(argv[1], NULL, 10);
}

static inline long next_random(long seed) {
    return seed * 48271 % 2147483647;
}

static inline void *allocated(void *memory) {
    if (!memory)
        abort();
    return memory;
}

/* Gives an array with room for `needed` items. */
static inline void *reserve(void *items, size_t *capacity, size_t needed, size_t item_size) {
    if (needed <= *capacity)
        return items;
    *capacity = 2 * needed;
    return allocated(realloc(items, *capacity * item_size));
}

typedef struct text {
    char *bytes;
    size_t length, capacity;
} text;

/* Keeps a NUL after the bytes. */
static inline void text_add(text *to, const char *part) {
    size_t length = strlen(part);
    to->bytes = reserve(to->bytes, &to->capacity, to->length + length + 1, 1);
    memcpy(to->bytes + to->length, part, length + 1);
    to->length += length;
}

/* A hash table with open addressing, whose keys are positive numbers or borrowed strings. */
typedef struct slot {
    unsigned long key; /* or the hash of the name; 0 in a free slot */
    const char *name;
    long value;
} slot;

typedef struct table {
    slot *slots;
    size_t count, capacity;
} table;

static inline slot *table_probe(const table *in, unsigned long key, const char *name) {
    for (size_t at = key * 0x9E3779B97F4A7C15U >> 32;; at++) {
        slot *found = &in->slots[at & (in->capacity - 1)];
        if (found->key == 0 || (found->key == key && (!name || strcmp(found->name, name) == 0)))
            return found;
    }
}

static inline void table_grow(table *old) {
    table grown = {NULL, old->count, old->capacity ? 2 * old->capacity : 16};
    grown.slots = allocated(calloc(grown.capacity, sizeof(slot)));
    for (size_t i = 0; i < old->capacity; i++)
        if (old->slots[i].key)
            *table_probe(&grown, old->slots[i].key, old->slots[i].name) = old->slots[i];
    free(old->slots);
    *old = grown;
}

/* The key's value, which is 0 if the key is new. */
static inline long *table_at(table *in, unsigned long key, const char *name) {
    if (2 * in->count >= in->capacity)
        table_grow(in);
    slot *found = table_probe(in, key, name);
    if (found->key == 0) {
        *found = (slot){key, name, 0};
        in->count++;
    }
    return &found->value;
}

#endif
