/* object.c: Objects, whether they are stored as records or as dictionaries. */
#include "value/dict.h"
#include "value/shape.h"
#include "value/sort.h"
#include "value/storage.h"

enum {
    SCANNED_KEYS = 16,
    ROOM_TO_GROW = 4
};

static bool is_record(sl_value object) {
    return sl_tag_of(object) == SL_TAG_RECORD;
}

sl_value sl_empty_object(void) {
    static const sl_shape no_keys;
    static const sl_record nothing = {.shape = &no_keys};
    return sl_tagged(SL_TAG_RECORD | 1 << SL_HEIGHT_SHIFT, (uintptr_t)&nothing);
}

size_t sl_object_count(sl_value object) {
    return is_record(object) ? sl_length(object) : sl_dict_count(object);
}

static const sl_value *record_find(const sl_record *record, const sl_key *key) {
    const sl_value *keys = record->shape->keys;
    size_t low = 0, high = record->shape->count;
    while (high - low > SCANNED_KEYS) {
        size_t middle = (low + high) / 2;
        if (sl_str_compare(key->text, sl_string_of(&keys[middle])) < 0)
            high = middle;
        else
            low = middle;
    }
    for (; low < high; low++)
        if (sl_key_matches(key, &keys[low]))
            return &record->values[low];
    return NULL;
}

static const sl_value *find(sl_value object, const sl_key *key) {
    return is_record(object) ? record_find(object.as.record, key) : sl_dict_find(object, key);
}

const sl_value *sl_object_find(sl_value object, sl_value key) {
    if (!is_record(object) && sl_is_short(key))
        return sl_dict_find_short(object, key);
    return find(object, &(sl_key){key, sl_string_of(&key)});
}

const sl_value *sl_object_get(sl_value object, sl_str key) {
    sl_value stand_in = key.length <= SL_SHORT_MAX ? sl_short(key) : sl_tagged(SL_TAG_LONG, 0);
    return sl_is_object(object) ? find(object, &(sl_key){stand_in, key}) : NULL;
}

bool sl_record_take(sl_ctx *cx, const sl_shape *shape, const sl_value *values, sl_value *out) {
    size_t count = shape->count;
    sl_record *record = sl_alloc(cx, sl_record_size(count));
    if (!record) {
        sl_release_all(cx, values, count);
        return false;
    }
    *record = (sl_record){.count.refs = 1, .shape = shape};
    unsigned height = 1;
    for (size_t i = 0; i < count; i++) {
        record->values[i] = values[i];
        height = sl_height_with(height, values[i]);
    }
    *out = sl_container(cx, SL_TAG_RECORD, height, count, record);
    return true;
}

static bool become_dict(sl_ctx *cx, sl_value *object, size_t extra) {
    sl_value dict;
    if (!is_record(*object))
        return true;
    if (!sl_dict_from(cx, *object, extra + ROOM_TO_GROW, &dict))
        return false;
    sl_assign(cx, object, dict);
    return true;
}

bool sl_object_put(sl_ctx *cx, sl_value *object, sl_value key, sl_value value) {
    if (become_dict(cx, object, 0))
        return sl_dict_put(cx, object, key, value);
    sl_release(cx, value);
    return false;
}

bool sl_object_remove(sl_ctx *cx, sl_value *object, sl_value key) {
    return !sl_object_find(*object, key) || sl_object_put(cx, object, key, (sl_value){0});
}

/* Sorts the entries by insertion, which suits the few keys of a record. Gives how many differ;
 * `order` then holds, for each in key order, the place of the entry that wins. */
static size_t order_keys(const sl_value *keys, size_t count, sl_value *sorted, uint8_t *order) {
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        size_t at = distinct;
        int relation = 1;
        while (at > 0 && (relation = sl_string_compare(keys[i], sorted[at - 1])) < 0)
            at--;
        if (at > 0 && relation == 0) {
            order[at - 1] = (uint8_t)i;
            continue;
        }
        memmove(sorted + at + 1, sorted + at, (distinct - at) * sizeof *sorted);
        memmove(order + at + 1, order + at, distinct - at);
        sorted[at] = keys[i];
        order[at] = (uint8_t)i;
        distinct++;
    }
    return distinct;
}

static bool dict_take(sl_ctx *cx, const sl_value *keys, const sl_value *values, size_t count,
                      sl_value *out) {
    sl_value dict = {0};
    bool ok = sl_dict_from(cx, sl_empty_object(), count, &dict);
    for (size_t i = 0; i < count; i++) {
        if (ok)
            ok = sl_dict_put(cx, &dict, keys[i], values[i]);
        else
            sl_release(cx, values[i]);
    }
    if (ok)
        *out = dict;
    else
        sl_release(cx, dict);
    return ok;
}

bool sl_object_take(sl_ctx *cx, const sl_value *keys, const sl_value *values, size_t count,
                    sl_value *out) {
    if (count == 0) {
        *out = sl_empty_object();
        return true;
    }
    if (count > SL_RECORD_MAX)
        return dict_take(cx, keys, values, count, out);
    sl_value sorted[SL_RECORD_MAX];
    uint8_t order[SL_RECORD_MAX];
    size_t distinct = order_keys(keys, count, sorted, order);
    const sl_shape *shape = distinct == count ? sl_shape_of(cx, sorted, count) : NULL;
    if (!shape)
        return dict_take(cx, keys, values, count, out);
    for (size_t i = 0; i < count; i++)
        sorted[i] = values[order[i]];
    return sl_record_take(cx, shape, sorted, out);
}

static bool merge_records(sl_ctx *cx, const sl_shape *shape, sl_value *object, sl_value other) {
    const sl_record *left = object->as.record, *right = other.as.record;
    sl_value values[SL_RECORD_MAX], merged;
    size_t l = 0, r = 0;
    for (size_t i = 0; i < shape->count; i++) {
        bool in_right =
            r < right->shape->count && sl_string_equal(right->shape->keys[r], shape->keys[i]);
        bool in_left = !in_right || (l < left->shape->count &&
                                     sl_string_equal(left->shape->keys[l], shape->keys[i]));
        values[i] = sl_retain(in_right ? right->values[r] : left->values[l]);
        l += in_left;
        r += in_right;
    }
    cx->steps_left -= (int64_t)shape->count;
    if (!sl_record_take(cx, shape, values, &merged))
        return false;
    sl_assign(cx, object, merged);
    return true;
}

/* Puts the entries of `source` into *object; unless they `win`, only those that it lacks. */
static bool put_all(sl_ctx *cx, sl_value *object, sl_value source, bool win) {
    bool ok = sl_spend(cx, SL_STEPS_PER_VISIT * sl_length(source)) &&
              become_dict(cx, object, sl_length(source));
    const sl_value *key, *value;
    for (size_t cursor = 0; ok && (value = sl_object_next(source, &cursor, &key));) {
        ok = sl_spend_bytes(cx, sl_string_of(key).length);
        if (ok && (win || !sl_object_find(*object, *key)))
            ok = sl_dict_put(cx, object, *key, sl_retain(*value));
    }
    return ok;
}

bool sl_object_merge(sl_ctx *cx, sl_value *object, sl_value right) {
    if (sl_length(right) == 0)
        return true;
    if (is_record(*object) && is_record(right)) {
        const sl_shape *shape =
            sl_shape_union(cx, object->as.record->shape, right.as.record->shape);
        if (shape)
            return merge_records(cx, shape, object, right);
    }
    /* The smaller side goes into the larger, whichever side the program grows. The reference
     * taken here also keeps `right` whole if both sides are one object. */
    sl_value merged = sl_retain(right);
    bool into_right = sl_length(right) > sl_length(*object);
    bool ok = into_right ? put_all(cx, &merged, *object, false) : put_all(cx, object, right, true);
    if (ok && into_right)
        sl_assign(cx, object, merged);
    else
        sl_release(cx, merged);
    return ok;
}

bool sl_entries_open(sl_ctx *cx, sl_value object, sl_entries *out) {
    size_t count = sl_object_count(object);
    if (is_record(object)) {
        *out = (sl_entries){object.as.record->shape->keys, object.as.record->values, count, 0};
        return true;
    }
    *out = (sl_entries){0};
    if (count == 0)
        return true;
    size_t size = 2 * count * sizeof(sl_value);
    sl_value *keys = sl_spend(cx, SL_STEPS_PER_VISIT * count) ? sl_alloc(cx, size) : NULL;
    if (!keys)
        return false;
    sl_value *values = keys + count;
    const sl_value *key, *value;
    for (size_t i = 0, cursor = 0; (value = sl_object_next(object, &cursor, &key)); i++) {
        keys[i] = *key;
        values[i] = *value;
    }
    if (!sl_sort_pairs(cx, keys, values, count)) {
        sl_free(cx, keys, size);
        return false;
    }
    *out = (sl_entries){keys, values, count, size};
    return true;
}

void sl_entries_close(sl_ctx *cx, sl_entries *entries) {
    if (entries->allocated_bytes > 0)
        sl_free(cx, (void *)entries->keys, entries->allocated_bytes);
    *entries = (sl_entries){0};
}
