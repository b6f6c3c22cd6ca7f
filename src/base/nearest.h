/* nearest.h: "did you mean": the names closest to a misspelt one, by edit distance.
 * Start from {.wanted = name}, offer every candidate, then read `names`. Borrows them all. */
#ifndef SL_BASE_NEAREST_H
#define SL_BASE_NEAREST_H

#include "base/str.h"

enum {
    SL_NEAREST_COUNT = 5
};

typedef struct sl_nearest {
    sl_str wanted;
    sl_str names[SL_NEAREST_COUNT]; /* nearest first, without repeats */
    uint32_t distances[SL_NEAREST_COUNT];
    uint32_t count;
} sl_nearest;

void sl_nearest_offer(sl_nearest *nearest, sl_str name);

/* Whether the first name is close enough to be a slip of the hand. */
bool sl_nearest_is_likely(const sl_nearest *nearest);

#endif
