/* sort.h: stable sorting of a list by keys that are all numerics or all Strings. */
#ifndef SL_VALUE_SORT_H
#define SL_VALUE_SORT_H

#include "value/value.h"

/* Orders the items of `list` by `keys`, which has one for each. Items whose key is null go last in
 * either direction. Numerics are ordered exactly by value, and Strings by code point. */
bool sl_sort(sl_ctx *cx, sl_value list, const sl_value *keys, bool descending, sl_value *out);

/* Orders both arrays in place, by ascending key. */
bool sl_sort_pairs(sl_ctx *cx, sl_value *keys, sl_value *values, size_t count);

#endif
