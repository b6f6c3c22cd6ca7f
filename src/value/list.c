/* list.c: making and growing Lists. */
#include "value/storage.h"

sl_value sl_empty_list(void) {
    static const sl_list nothing;
    return sl_tagged(SL_TAG_LIST | 1 << SL_HEIGHT_SHIFT, (uintptr_t)&nothing);
}

static sl_list *storage_new(sl_ctx *cx, size_t capacity) {
    sl_list *storage = sl_length_fits(cx, capacity) ? sl_alloc(cx, sl_list_size(capacity)) : NULL;
    if (storage)
        *storage = (sl_list){.count.refs = 1, .capacity = (uint32_t)capacity};
    return storage;
}

bool sl_list_new(sl_ctx *cx, size_t capacity, sl_value *out) {
    if (capacity == 0) {
        *out = sl_empty_list();
        return true;
    }
    sl_list *storage = storage_new(cx, capacity);
    if (storage)
        *out = sl_container(cx, SL_TAG_LIST, 1, 0, storage);
    return storage;
}

bool sl_list_take(sl_ctx *cx, const sl_value *items, size_t count, sl_value *out) {
    if (count == 0)
        return sl_list_new(cx, 0, out);
    sl_list *storage = storage_new(cx, count);
    if (!storage) {
        sl_release_all(cx, items, count);
        return false;
    }
    unsigned height = 1;
    for (size_t i = 0; i < count; i++) {
        storage->items[i] = items[i];
        height = sl_height_with(height, items[i]);
    }
    storage->used = (uint32_t)count;
    *out = sl_container(cx, SL_TAG_LIST, height, count, storage);
    return true;
}

static void retain_into(sl_value *places, const sl_value *items, size_t count) {
    for (size_t i = 0; i < count; i++)
        places[i] = sl_retain(items[i]);
}

static unsigned height_with_all(sl_value list, const sl_value *items, size_t count) {
    unsigned height = sl_height(list);
    for (size_t i = 0; i < count; i++)
        height = sl_height_with(height, items[i]);
    return height;
}

/* Gives *list storage of its own with room for `extra` more items. */
static bool move_to_larger(sl_ctx *cx, sl_value *list, size_t extra) {
    enum {
        LEAST_CAPACITY = 3
    };
    sl_list *old = list->as.list;
    size_t length = sl_length(*list), capacity = length + extra;
    if (sl_is_unique(*list) && sl_is_writable(cx, *list) && old->used > length) {
        /* No view of the items beyond this one's end is left. */
        sl_release_all(cx, old->items + length, old->used - length);
        old->used = (uint32_t)length;
        if (capacity <= old->capacity)
            return true;
    }
    if (!sl_length_fits(cx, capacity) || !sl_spend(cx, length))
        return false;
    bool is_longest = sl_is_writable(cx, *list) && old->used == length;
    if (is_longest)
        capacity = sl_capacity_for(cx, capacity, sizeof(sl_value));
    if (capacity < LEAST_CAPACITY)
        capacity = LEAST_CAPACITY;

    sl_list *storage;
    if (is_longest && sl_is_unique(*list)) {
        storage = sl_realloc(cx, old, sl_list_size(old->capacity), sl_list_size(capacity));
        if (!storage)
            return false;
        storage->capacity = (uint32_t)capacity;
    } else {
        storage = storage_new(cx, capacity);
        if (!storage)
            return false;
        retain_into(storage->items, sl_list_items(*list), length);
        storage->used = (uint32_t)length;
        sl_release(cx, *list);
    }
    *list = sl_container(cx, SL_TAG_LIST, sl_height(*list), length, storage);
    return true;
}

/* Lengthens *list by `extra` items that make it `height` high, and gives their places. */
static inline sl_value *lengthen(sl_ctx *cx, sl_value *list, size_t extra, unsigned height) {
    size_t length = sl_length(*list);
    bool in_place = sl_is_writable(cx, *list) && list->as.list->used == length &&
                    length + extra <= list->as.list->capacity &&
                    sl_may_reach_height(cx, *list, height);
    if (!in_place && !move_to_larger(cx, list, extra))
        return NULL;
    sl_list *storage = list->as.list;
    storage->used = (uint32_t)(length + extra);
    *list = sl_container(cx, SL_TAG_LIST, height, length + extra, storage);
    return storage->items + length;
}

bool sl_list_push(sl_ctx *cx, sl_value *list, sl_value item) {
    sl_value *place = lengthen(cx, list, 1, sl_height_with(sl_height(*list), item));
    if (place)
        *place = item;
    else
        sl_release(cx, item);
    return place;
}

bool sl_list_extend(sl_ctx *cx, sl_value *list, const sl_value *items, size_t count) {
    if (count == 0)
        return true;
    if (!sl_spend(cx, count))
        return false;
    sl_value *places = lengthen(cx, list, count, height_with_all(*list, items, count));
    if (places)
        retain_into(places, items, count);
    return places;
}

bool sl_list_prepend(sl_ctx *cx, sl_value *list, const sl_value *items, size_t count) {
    if (!sl_spend(cx, count))
        return false;
    sl_list *storage = list->as.list;
    size_t length = sl_length(*list), total = length + count;
    unsigned height = height_with_all(*list, items, count);
    bool is_longest = sl_is_writable_backward(cx, *list) && storage->used == length;
    if (!is_longest || total > storage->capacity || !sl_may_reach_height(cx, *list, height)) {
        if (!sl_length_fits(cx, total) || !sl_spend(cx, length))
            return false;
        storage = storage_new(cx, is_longest ? sl_capacity_for(cx, total, sizeof *items) : total);
        if (!storage)
            return false;
        retain_into(storage->items + storage->capacity - length, sl_list_items(*list), length);
        sl_release(cx, *list);
    }
    retain_into(storage->items + storage->capacity - total, items, count);
    storage->used = (uint32_t)total;
    *list = sl_container(cx, SL_TAG_LIST, height, total, storage);
    list->head |= SL_FLAG_BACKWARD;
    return true;
}

bool sl_list_slice(sl_ctx *cx, sl_value list, size_t start, size_t end, sl_value *out) {
    /* A start of the list shares its storage, unless that would keep more alive than it uses. */
    bool is_view = start == 0 && (end == sl_length(list) ||
                                  (sl_is_writable(cx, list) && 2 * end > list.as.list->used));
    if (is_view) {
        *out = sl_retain(list);
        out->head -= (uint64_t)(sl_length(list) - end) << SL_LENGTH_SHIFT;
        return true;
    }
    sl_value part;
    if (!sl_list_new(cx, end - start, &part))
        return false;
    bool ok = sl_list_extend(cx, &part, sl_list_items(list) + start, end - start);
    if (ok)
        *out = part;
    else
        sl_release(cx, part);
    return ok;
}
