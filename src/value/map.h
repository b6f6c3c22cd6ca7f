/* map.h: an Object as a map or set whose keys are all Strings or all Integers. */
#ifndef SL_VALUE_MAP_H
#define SL_VALUE_MAP_H

#include "value/value.h"

#define SL_MAP_SIGN ((uint64_t)1 << 63)

/* The Object key for a map key. An Integer becomes 8 bytes that sort as it does, and are not UTF-8,
 * so such an Object must not be printed. */
static inline sl_value sl_map_key(sl_value key) {
    if (!sl_is_integer(key))
        return key;
    uint64_t bytes = __builtin_bswap64(key.as.bits ^ SL_MAP_SIGN);
    return sl_tagged(bytes << 8 | SL_TAG_SHORT | sizeof bytes, bytes >> 56);
}

static inline sl_value sl_map_integer(sl_value object_key) {
    uint64_t bytes = object_key.head >> 8 | object_key.as.bits << 56;
    return sl_integer((int64_t)(__builtin_bswap64(bytes) ^ SL_MAP_SIGN));
}

#endif
