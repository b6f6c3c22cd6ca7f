/* copy.c: carrying a value from one context to another. */
#include "value/json.h"
#include "value/storage.h"

typedef struct walk {
    unsigned depth;
    bool keeps_frozen;
} walk;

static bool copy_at(sl_ctx *cx, sl_value value, walk at, sl_value *out);

/* Gives a List of copies, which is how both lists and objects get theirs. */
static bool copy_all(sl_ctx *cx, const sl_value *values, size_t count, walk at, sl_value *out) {
    sl_value list = {0}, item;
    bool ok = sl_list_new(cx, count, &list);
    for (size_t i = 0; ok && i < count; i++)
        ok = copy_at(cx, values[i], at, &item) && sl_list_push(cx, &list, item);
    if (ok)
        *out = list;
    else
        sl_release(cx, list);
    return ok;
}

static bool copy_object(sl_ctx *cx, sl_value object, walk at, sl_value *out) {
    sl_entries entries = {0};
    sl_value keys = {0}, values = {0};
    bool ok = sl_entries_open(cx, object, &entries) &&
              copy_all(cx, entries.keys, entries.count, at, &keys) &&
              copy_all(cx, entries.values, entries.count, at, &values);
    for (size_t i = 0; ok && i < entries.count; i++)
        sl_retain(sl_list_items(values)[i]);
    ok = ok && sl_object_take(cx, sl_list_items(keys), sl_list_items(values), entries.count, out);
    sl_release(cx, values);
    sl_release(cx, keys);
    sl_entries_close(cx, &entries);
    return ok;
}

static bool copy_at(sl_ctx *cx, sl_value value, walk at, sl_value *out) {
    if (!sl_spend(cx, SL_STEPS_PER_VISIT))
        return false;
    if (at.keeps_frozen && !(value.head & SL_TAG_COUNTED)) {
        *out = value;
        return true;
    }
    walk inside = {at.depth + 1, at.keeps_frozen};
    if (sl_height(value) > 0 && at.depth == SL_JSON_WRITE_DEPTH)
        return sl_fail(cx, SL_FAULT_NO_TEXT, "the value is nested more than %d deep",
                       SL_JSON_WRITE_DEPTH);
    switch (sl_tag_of(value)) {
    case SL_TAG_LONG:
        return sl_string_new(cx, sl_string_of(&value), out);
    case SL_TAG_BYTES:
        return sl_bytes_new(cx, sl_string_of(&value), out);
    case SL_TAG_WIDE:
        return sl_wide_new(cx, (sl_str){value.as.wide->digits, value.as.wide->length},
                           value.as.wide->number, out);
    case SL_TAG_LIST:
        return copy_all(cx, sl_list_items(value), sl_length(value), inside, out);
    case SL_TAG_RECORD:
    case SL_TAG_DICT:
        return copy_object(cx, value, inside, out);
    default:
        *out = value;
        return true;
    }
}

bool sl_copy(sl_ctx *cx, sl_value value, sl_value *out) {
    return copy_at(cx, value, (walk){0, false}, out);
}

bool sl_copy_counted(sl_ctx *cx, sl_value value, sl_value *out) {
    return copy_at(cx, value, (walk){0, true}, out);
}
