/* storage.h: what strings, lists and objects share in managing their storage. See repr.h. */
#ifndef SL_VALUE_STORAGE_H
#define SL_VALUE_STORAGE_H

#include "value/value.h"

static inline size_t sl_string_size(size_t capacity) {
    return sizeof(sl_string) + capacity;
}

static inline size_t sl_list_size(size_t capacity) {
    return sizeof(sl_list) + capacity * sizeof(sl_value);
}

static inline size_t sl_record_size(size_t count) {
    return sizeof(sl_record) + count * sizeof(sl_value);
}

/* Whether the value's storage was made by a context like this one, so that its end may be used. */
static inline bool sl_is_writable(const sl_ctx *cx, sl_value value) {
    return (value.head & (SL_TAG_COUNTED | SL_FLAG_BACKWARD)) == cx->counted;
}

/* Likewise for its front. */
static inline bool sl_is_writable_backward(const sl_ctx *cx, sl_value value) {
    return (value.head & (SL_TAG_COUNTED | SL_FLAG_BACKWARD)) == (cx->counted | SL_FLAG_BACKWARD);
}

static inline bool sl_is_unique(sl_value value) {
    return (value.head & SL_TAG_COUNTED) && *value.as.refs == 1;
}

/* The least height of a container that is now `height` high and gets this item. */
static inline unsigned sl_height_with(unsigned height, sl_value item) {
    unsigned above = sl_height(item) + 1;
    return above > height ? above : height;
}

/* Whether a container may grow to `height` in place without storage coming to reach itself.
 * Frozen storage is never counted, so there it does not matter. */
static inline bool sl_may_reach_height(const sl_ctx *cx, sl_value container, unsigned height) {
    return height <= sl_height(container) || sl_is_unique(container) || !cx->counted;
}

static inline sl_value sl_container(const sl_ctx *cx, sl_tag tag, unsigned height, size_t length,
                                    void *storage) {
    uint64_t capped = height < SL_HEIGHT_MAX ? height : SL_HEIGHT_MAX;
    return sl_tagged(tag | cx->counted | capped << SL_HEIGHT_SHIFT |
                         (uint64_t)length << SL_LENGTH_SHIFT,
                     (uintptr_t)storage);
}

/* The capacity for a view that is being appended to, and now needs `needed` items. */
static inline size_t sl_capacity_for(const sl_ctx *cx, size_t needed, size_t item_size) {
    size_t spare = needed < 1024 ? needed : needed / 2;
    size_t affordable = (size_t)cx->bytes_left / item_size / 8;
    size_t capacity = needed + (spare < affordable ? spare : affordable);
    return capacity < SL_LENGTH_MAX ? capacity : SL_LENGTH_MAX;
}

bool sl_fail_length(sl_ctx *cx);

static inline bool sl_length_fits(sl_ctx *cx, size_t length) {
    return SL_LIKELY(length <= SL_LENGTH_MAX) || sl_fail_length(cx);
}

static inline void sl_release_all(sl_ctx *cx, const sl_value *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        sl_release(cx, values[i]);
}

#endif
