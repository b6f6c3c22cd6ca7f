#include "value/storage.h"

#include "value/dict.h"

/* A dead container's address is a multiple of 8, which leaves room for its sort. */
enum {
    DEAD_LIST = 1,
    DEAD_RECORD = 2,
    DEAD_DICT = 3,
    DEAD_BACKWARD_LIST = 4,
    DEAD_SORT = 7
};

bool sl_fail_length(sl_ctx *cx) {
    if (cx->max_memory_bytes <= (int64_t)SL_LENGTH_MAX)
        return sl_fail_memory(cx);
    return sl_fail(cx, SL_FAULT_LIMIT, "one value cannot hold more than %zu bytes or items",
                   SL_LENGTH_MAX);
}

/* Frees storage that holds no values. A container goes on the `dead` chain instead, so that
 * freeing takes no stack however deep the value is. */
static inline void bury(sl_ctx *cx, sl_value value, uintptr_t *dead) {
    unsigned tag = sl_tag_of(value);
    if (tag == SL_TAG_LONG || tag == SL_TAG_BYTES) {
        sl_free(cx, value.as.string, sl_string_size(value.as.string->capacity));
    } else if (tag == SL_TAG_WIDE) {
        sl_free(cx, value.as.wide, sizeof(sl_wide) + value.as.wide->length);
    } else {
        uintptr_t sort = tag == SL_TAG_RECORD            ? DEAD_RECORD
                         : tag == SL_TAG_DICT            ? DEAD_DICT
                         : value.head & SL_FLAG_BACKWARD ? DEAD_BACKWARD_LIST
                                                         : DEAD_LIST;
        ((sl_container_count *)value.as.pointer)->next_dead = *dead;
        *dead = value.as.bits | sort;
    }
}

static inline void drop(sl_ctx *cx, const sl_value *values, size_t count, uintptr_t *dead) {
    for (size_t i = 0; i < count; i++)
        if ((values[i].head & SL_TAG_COUNTED) && --*values[i].as.refs == 0)
            bury(cx, values[i], dead);
}

void sl_free_storage(sl_ctx *cx, sl_value value) {
    uintptr_t dead = 0;
    bury(cx, value, &dead);
    while (dead) {
        uintptr_t sort = dead & DEAD_SORT;
        value.as.bits = dead - sort;
        dead = ((sl_container_count *)value.as.pointer)->next_dead;
        size_t size;
        if (sort == DEAD_LIST || sort == DEAD_BACKWARD_LIST) {
            const sl_list *list = value.as.list;
            size_t first = sort == DEAD_LIST ? 0 : list->capacity - list->used;
            drop(cx, list->items + first, list->used, &dead);
            size = sl_list_size(list->capacity);
        } else if (sort == DEAD_RECORD) {
            drop(cx, value.as.record->values, value.as.record->shape->count, &dead);
            size = sl_record_size(value.as.record->shape->count);
        } else {
            for (sl_dict_entry *entry = value.as.dict->entries, *end = entry + value.as.dict->used;
                 entry < end; entry++) {
                drop(cx, &entry->key, 1, &dead);
                drop(cx, &entry->value, 1, &dead);
            }
            size = sl_dict_size(value.as.dict->capacity);
        }
        sl_free(cx, value.as.pointer, size);
    }
}
