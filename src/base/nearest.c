#include "base/nearest.h"

/* Only so many bytes of two names are aligned, which bounds the work for each candidate. */
enum {
    ALIGNED_BYTES = 64
};

static uint32_t least(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static uint32_t length_of(sl_str text) {
    return text.length < UINT32_MAX / 2 ? (uint32_t)text.length : UINT32_MAX / 2;
}

static int folded(char byte) {
    return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
}

static bool same(char a, char b) {
    return folded(a) == folded(b);
}

/* Edits from `a` to `b`, ignoring case, a swap of neighbours counting as one. Gives `limit` as soon
 * as it is clear that there are no fewer. */
static uint32_t align(const char *a, uint32_t a_length, const char *b, uint32_t b_length,
                      uint32_t limit) {
    uint32_t rows[3][ALIGNED_BYTES + 1];
    for (uint32_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (uint32_t i = 1; i <= a_length; i++) {
        uint32_t *row = rows[i % 3];
        const uint32_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        uint32_t row_least = row[0] = i;
        for (uint32_t j = 1; j <= b_length; j++) {
            row[j] =
                least(least(above[j], row[j - 1]) + 1, above[j - 1] + !same(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
                row[j] = least(row[j], two_above[j - 2] + 1);
            row_least = least(row_least, row[j]);
        }
        if (row_least >= limit)
            return limit;
    }
    return rows[a_length % 3][b_length];
}

/* Exact below `limit`, unless the names differ over more than ALIGNED_BYTES: the rest then counts
 * as all different. Names that differ only in case are one edit apart. */
static uint32_t distance(sl_str a, sl_str b, uint32_t limit) {
    uint32_t a_end = length_of(a), b_end = length_of(b), start = 0;
    if ((a_end > b_end ? a_end - b_end : b_end - a_end) >= limit)
        return limit;
    while (start < a_end && start < b_end && same(a.bytes[start], b.bytes[start]))
        start++;
    while (start < a_end && start < b_end && same(a.bytes[a_end - 1], b.bytes[b_end - 1])) {
        a_end--;
        b_end--;
    }
    uint32_t longer = (a_end > b_end ? a_end : b_end) - start;
    if (longer == 0)
        return !sl_str_equal(a, b);
    return longer - least(longer, ALIGNED_BYTES) +
           align(a.bytes + start, least(a_end - start, ALIGNED_BYTES), b.bytes + start,
                 least(b_end - start, ALIGNED_BYTES), limit);
}

void sl_nearest_offer(sl_nearest *nearest, sl_str name) {
    bool is_full = nearest->count == SL_NEAREST_COUNT;
    uint32_t limit = is_full ? nearest->distances[SL_NEAREST_COUNT - 1] : UINT32_MAX;
    uint32_t edits = distance(nearest->wanted, name, limit);
    if (edits >= limit)
        return;
    for (uint32_t i = 0; i < nearest->count; i++)
        if (sl_str_equal(nearest->names[i], name))
            return;
    nearest->count += !is_full;
    uint32_t at = nearest->count - 1;
    for (; at > 0 && nearest->distances[at - 1] > edits; at--) {
        nearest->names[at] = nearest->names[at - 1];
        nearest->distances[at] = nearest->distances[at - 1];
    }
    nearest->names[at] = name;
    nearest->distances[at] = edits;
}

bool sl_nearest_is_likely(const sl_nearest *nearest) {
    /* About one edit for three characters, and never the whole of a name. */
    uint32_t length = length_of(nearest->wanted);
    return nearest->count > 0 && nearest->distances[0] <= least((length + 1) / 3, 3);
}
