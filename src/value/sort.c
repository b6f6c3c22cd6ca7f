/* sort.c: each key is read as a row of 64-bit digits that order as it does. Items are sorted by
 * their first digit, and each run of ties by the next, so keys are never compared as values. */
#include "value/sort.h"

#include "value/storage.h"

#define SIGN_BIT ((uint64_t)1 << 63)

enum {
    INSERTION_MAX = 24,
    BUCKET_BITS_MAX = 10,
    BYTES_PER_DIGIT = 7,
    STEPS_PER_DIGIT = 16,
    PREFETCH_DISTANCE = 16
};

typedef enum key_kind {
    INTEGER_KEYS,
    NUMERIC_KEYS,
    STRING_KEYS
} key_kind;

typedef struct entry {
    uint64_t digit;
    uint32_t index;
    uint32_t run; /* in the first entry of a run that is still to be sorted, its length; else 0 */
} entry;

typedef struct sorter {
    const sl_value *keys;
    size_t count;
    key_kind kind;
    uint64_t flip; /* all ones to descend */
    entry *entries, *scratch;
} sorter;

/* ---- Digits. ---- */

/* Seven bytes, and then how many were left, or 8 if there are more. */
static inline uint64_t string_digit(const sl_value *key, size_t level) {
    sl_str text = sl_string_of(key);
    const char *bytes = text.bytes + level * BYTES_PER_DIGIT;
    size_t left = text.length - level * BYTES_PER_DIGIT;
    if (left <= BYTES_PER_DIGIT)
        return __builtin_bswap64(sl_short((sl_str){bytes, left}).head >> 8) | left;
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return (__builtin_bswap64(word) & ~(uint64_t)0xFF) | (BYTES_PER_DIGIT + 1);
}

/* The nearest double, and then how far an Integer is from it. */
static uint64_t numeric_digit(sl_value key, size_t level) {
    double nearest = sl_to_double(key);
    if (level == 0) {
        uint64_t bits = sl_number(nearest).as.bits;
        return bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
    }
    if (!sl_is_integer(key))
        return SIGN_BIT;
    return (key.as.bits - (nearest < 0 ? (uint64_t)(int64_t)nearest : (uint64_t)nearest)) ^
           SIGN_BIT;
}

/* Looks beyond the end of a run, since the next short run will probably want the same level.
 * Unless it is inlined early, GCC finds that it has no effect and drops it. */
__attribute__((always_inline)) static inline void prefetch_keys(const sorter *by, size_t at,
                                                                size_t level) {
    if (at + 2 * PREFETCH_DISTANCE >= by->count)
        return;
    __builtin_prefetch(&by->keys[by->entries[at + 2 * PREFETCH_DISTANCE].index]);
    sl_value key = by->keys[by->entries[at + PREFETCH_DISTANCE].index];
    if (!sl_is_short(key))
        __builtin_prefetch(
            (const void *)(uintptr_t)(key.as.bits + sl_string_size(level * BYTES_PER_DIGIT)));
}

static void read_digits(const sorter *by, entry *entries, size_t count, size_t level) {
    for (size_t i = 0; i < count; i++) {
        const sl_value *key = &by->keys[entries[i].index];
        if (by->kind == STRING_KEYS)
            prefetch_keys(by, (size_t)(entries - by->entries) + i, level);
        uint64_t digit;
        if (by->kind == STRING_KEYS)
            digit = string_digit(key, level);
        else
            digit = by->kind == INTEGER_KEYS ? key->as.bits ^ SIGN_BIT : numeric_digit(*key, level);
        entries[i].digit = digit ^ by->flip;
    }
}

static bool has_next_digit(const sorter *by, uint64_t digit, size_t level) {
    if (by->kind == STRING_KEYS)
        return (uint8_t)(digit ^ by->flip) > BYTES_PER_DIGIT;
    return by->kind == NUMERIC_KEYS && level == 0;
}

/* ---- Sorting by one digit. ---- */

static void insertion_sort(entry *entries, size_t count) {
    for (size_t i = 1; i < count; i++) {
        entry moved = entries[i];
        size_t at = i;
        for (; at > 0 && entries[at - 1].digit > moved.digit; at--)
            entries[at] = entries[at - 1];
        entries[at] = moved;
    }
}

static unsigned bit_length(uint64_t number) {
    return 64 - (unsigned)__builtin_clzll(number);
}

/* Deals entries into buckets that divide the range of their digits evenly. Each level takes at
 * least five bits off that range, which bounds the recursion. */
static void radix_sort(entry *entries, entry *scratch, size_t count) {
    if (count <= INSERTION_MAX) {
        insertion_sort(entries, count);
        return;
    }
    uint64_t least = UINT64_MAX, greatest = 0;
    bool is_sorted = true;
    for (size_t i = 0; i < count; i++) {
        uint64_t digit = entries[i].digit;
        is_sorted &= digit >= greatest;
        least = digit < least ? digit : least;
        greatest = digit > greatest ? digit : greatest;
    }
    if (is_sorted)
        return;
    unsigned range_bits = bit_length(greatest - least), bits = bit_length(count);
    bits = bits < BUCKET_BITS_MAX ? bits : BUCKET_BITS_MAX;
    unsigned shift = range_bits > bits ? range_bits - bits : 0;
    size_t bucket_count = ((greatest - least) >> shift) + 1;

    uint32_t places[(1 << BUCKET_BITS_MAX) + 1];
    memset(places, 0, (bucket_count + 1) * sizeof *places);
    for (size_t i = 0; i < count; i++)
        places[((entries[i].digit - least) >> shift) + 1]++;
    for (size_t bucket = 1; bucket < bucket_count; bucket++)
        places[bucket] += places[bucket - 1];
    for (size_t i = 0; i < count; i++)
        scratch[places[(entries[i].digit - least) >> shift]++] = entries[i];
    memcpy(entries, scratch, count * sizeof *entries);
    for (size_t bucket = 0, start = 0; shift > 0 && bucket < bucket_count; start = places[bucket++])
        if (places[bucket] - start > 1)
            radix_sort(entries + start, scratch, places[bucket] - start);
}

/* ---- Sorting by all digits. ---- */

/* Notes each run of ties that a further digit may break. Its first entry's digit becomes the level
 * to read next, so that the runs to do need no stack. */
static void mark_ties(const sorter *by, entry *entries, size_t count, size_t level) {
    for (size_t start = 0, end; start < count; start = end) {
        uint64_t digit = entries[start].digit;
        for (end = start + 1; end < count && entries[end].digit == digit;)
            end++;
        if (end - start > 1 && has_next_digit(by, digit, level)) {
            entries[start].run = (uint32_t)(end - start);
            entries[start].digit = level + 1;
        }
    }
}

/* The first entry starts as a run of all of them, at level 0. */
static bool sort_runs(sl_ctx *cx, const sorter *by, size_t count) {
    for (entry *first = by->entries; first < by->entries + count;) {
        size_t length = first->run, level = first->digit;
        if (length == 0) {
            first++;
            continue;
        }
        if (!sl_spend(cx, STEPS_PER_DIGIT * length))
            return false;
        first->run = 0;
        read_digits(by, first, length, level);
        radix_sort(first, by->scratch, length);
        if (by->kind != INTEGER_KEYS)
            mark_ties(by, first, length, level);
    }
    return true;
}

/* Lists the items that have a key, and after them the rest. Gives how many have one. */
static size_t list_entries(sorter *by) {
    size_t count = by->count, keyed = 0;
    for (uint32_t i = 0; i < count; i++) {
        sl_value key = by->keys[i];
        if (sl_is_null(key))
            continue;
        by->entries[keyed++] = (entry){.index = i};
        if (!sl_is_integer(key))
            by->kind = sl_is_string(key) ? STRING_KEYS : NUMERIC_KEYS;
    }
    for (uint32_t i = 0, next = (uint32_t)keyed; next < count; i++)
        if (sl_is_null(by->keys[i]))
            by->entries[next++] = (entry){.index = i};
    by->entries[0].run = (uint32_t)keyed;
    return keyed;
}

static bool gather(sl_ctx *cx, sl_value list, const entry *entries, sl_value *out) {
    const sl_value *items = sl_list_items(list);
    size_t count = sl_length(list);
    if (!sl_list_new(cx, count, out))
        return false;
    sl_list *sorted = out->as.list;
    /* Counting in the old order visits the items' storage roughly as it lies in memory. */
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count && (items[i].head & SL_TAG_COUNTED))
            __builtin_prefetch(items[i + PREFETCH_DISTANCE].as.pointer);
        sl_retain(items[i]);
        sorted->items[i] = items[entries[i].index];
    }
    sorted->used = (uint32_t)count;
    *out = sl_container(cx, SL_TAG_LIST, sl_height(list), count, sorted);
    return true;
}

/* An entry for each key, in order; NULL on failure. The caller frees them. */
static entry *sort_keys(sl_ctx *cx, const sl_value *keys, size_t count, bool descending) {
    size_t size = count * sizeof(entry);
    sorter by = {keys, count, INTEGER_KEYS, descending ? UINT64_MAX : 0};
    by.entries = sl_spend(cx, 8 * count) ? sl_alloc(cx, size) : NULL;
    if (!by.entries)
        return NULL;
    by.scratch = sl_alloc(cx, size);
    bool ok = by.scratch && sort_runs(cx, &by, list_entries(&by));
    if (by.scratch)
        sl_free(cx, by.scratch, size);
    if (!ok)
        sl_free(cx, by.entries, size);
    return ok ? by.entries : NULL;
}

bool sl_sort(sl_ctx *cx, sl_value list, const sl_value *keys, bool descending, sl_value *out) {
    size_t count = sl_length(list);
    if (count <= 1) {
        *out = sl_retain(list);
        return true;
    }
    entry *entries = sort_keys(cx, keys, count, descending);
    if (!entries)
        return false;
    bool ok = gather(cx, list, entries, out);
    sl_free(cx, entries, count * sizeof(entry));
    return ok;
}

bool sl_sort_pairs(sl_ctx *cx, sl_value *keys, sl_value *values, size_t count) {
    if (count <= 1)
        return true;
    entry *entries = sort_keys(cx, keys, count, false);
    if (!entries)
        return false;
    /* Each cycle of the permutation is turned once. */
    for (size_t start = 0; start < count; start++) {
        sl_value key = keys[start], value = values[start];
        size_t at = start;
        for (size_t from; (from = entries[at].index) != start; at = from) {
            keys[at] = keys[from];
            values[at] = values[from];
            entries[at].index = (uint32_t)at;
        }
        keys[at] = key;
        values[at] = value;
        entries[at].index = (uint32_t)at;
    }
    sl_free(cx, entries, count * sizeof(entry));
    return true;
}
