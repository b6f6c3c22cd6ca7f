/* value.h: immutable values: making, reading and releasing them.
 * Arguments are borrowed and results owned, unless a comment says otherwise. On failure, a result
 * is not written. Text that is read from a value may lie inside the sl_value itself, so those
 * functions take a pointer, which must outlive the text. */
#ifndef SL_VALUE_VALUE_H
#define SL_VALUE_VALUE_H

#include "value/context.h"

typedef enum sl_kind {
    SL_NULL,
    SL_BOOLEAN,
    SL_INTEGER,
    SL_NUMBER,
    SL_STRING,
    SL_BYTES,
    SL_LIST,
    SL_OBJECT,
    SL_KIND_COUNT
} sl_kind;

static inline unsigned sl_tag_of(sl_value value) {
    return value.head & (SL_TAG_COUNTED - 1);
}

static inline sl_kind sl_kind_of(sl_value value) {
    unsigned tag = sl_tag_of(value);
    if (tag & SL_TAG_STRING)
        return SL_STRING;
    if (tag & SL_TAG_CONTAINER)
        return tag == SL_TAG_LIST ? SL_LIST : SL_OBJECT;
    if (tag >= SL_TAG_WIDE)
        return tag == SL_TAG_WIDE ? SL_NUMBER : SL_BYTES;
    return (sl_kind)(tag - SL_TAG_NULL);
}

/* "Integer", "List" and so on. */
const char *sl_kind_name(sl_kind kind);

static inline bool sl_is_null(sl_value value) {
    return value.head == SL_TAG_NULL;
}

static inline bool sl_is_boolean(sl_value value) {
    return value.head == SL_TAG_BOOLEAN;
}

static inline bool sl_is_integer(sl_value value) {
    return value.head == SL_TAG_INTEGER;
}

static inline bool sl_is_numeric(sl_value value) {
    return sl_tag_of(value) >= SL_TAG_INTEGER && sl_tag_of(value) <= SL_TAG_WIDE;
}

static inline bool sl_is_string(sl_value value) {
    return value.head & SL_TAG_STRING;
}

static inline bool sl_is_list(sl_value value) {
    return sl_tag_of(value) == SL_TAG_LIST;
}

static inline bool sl_is_object(sl_value value) {
    return sl_tag_of(value) == SL_TAG_RECORD || sl_tag_of(value) == SL_TAG_DICT;
}

/* ---- Counts. A zeroed sl_value is no value, and may be released. ---- */

static inline sl_value sl_retain(sl_value value) {
    if (value.head & SL_TAG_COUNTED)
        ++*value.as.refs;
    return value;
}

void sl_free_storage(sl_ctx *cx, sl_value value);

static inline void sl_release(sl_ctx *cx, sl_value value) {
    if ((value.head & SL_TAG_COUNTED) && --*value.as.refs == 0)
        sl_free_storage(cx, value);
}

/* Takes `value`, and releases what the place held. */
static inline void sl_assign(sl_ctx *cx, sl_value *place, sl_value value) {
    sl_value old = *place;
    *place = value;
    sl_release(cx, old);
}

/* A value of `cx` equal to one of any context. Nesting beyond 256 is SL_FAULT_NO_TEXT. */
bool sl_copy(sl_ctx *cx, sl_value value, sl_value *out);
/* Likewise, but its frozen parts are shared, so their contexts must outlive the copy. */
bool sl_copy_counted(sl_ctx *cx, sl_value value, sl_value *out);

/* ---- Scalars. Read them as value.as.integer, and a Boolean as value.as.bits. ---- */

static inline sl_value sl_tagged(uint64_t head, uint64_t bits) {
    sl_value value = {head, {bits}};
    return value;
}

static inline sl_value sl_null(void) {
    return sl_tagged(SL_TAG_NULL, 0);
}

static inline sl_value sl_boolean(bool truth) {
    return sl_tagged(SL_TAG_BOOLEAN, truth);
}

static inline sl_value sl_integer(int64_t integer) {
    return sl_tagged(SL_TAG_INTEGER, (uint64_t)integer);
}

/* `number` is finite. */
static inline sl_value sl_number(double number) {
    sl_value value = {SL_TAG_NUMBER, {0}};
    value.as.number = number + 0.0; /* -0 becomes 0 */
    return value;
}

/* `digits` is an integer beyond 64 bits as JSON writes it, and `number` its nearest double. */
bool sl_wide_new(sl_ctx *cx, sl_str digits, double number, sl_value *out);

/* Of any numeric; an Integer is rounded. */
static inline double sl_to_double(sl_value value) {
    if (value.head == SL_TAG_NUMBER)
        return value.as.number;
    return sl_is_integer(value) ? (double)value.as.integer : value.as.wide->number;
}

/* Of any numeric; an Integer that a double cannot hold is SL_FAULT_CONVERSION. */
bool sl_widen(sl_ctx *cx, sl_value value, double *out);

/* ---- What views share. ---- */

/* The items of a list, or the bytes of Bytes or a long string. */
static inline size_t sl_length(sl_value value) {
    return value.head >> SL_LENGTH_SHIFT;
}

static inline unsigned sl_height(sl_value value) {
    return value.head & SL_TAG_CONTAINER ? (uint16_t)(value.head >> SL_HEIGHT_SHIFT) : 0;
}

/* ---- Strings, which are always valid UTF-8. ---- */

/* Of a String or Bytes. */
static inline sl_str sl_string_of(const sl_value *value) {
    sl_str text = {(const char *)value + 1, value->head & SL_SHORT_MAX};
    if ((value->head & (SL_TAG_LONG | SL_TAG_COUNTED)) != SL_TAG_SHORT) {
        text.bytes = value->as.string->bytes;
        text.length = sl_length(*value);
        if (SL_UNLIKELY(value->head & SL_FLAG_BACKWARD))
            text.bytes += value->as.string->capacity - text.length;
    }
    return text;
}

static inline bool sl_is_short(sl_value value) {
    return (value.head & SL_TAG_LONG) == SL_TAG_SHORT;
}

/* `text` has at most SL_SHORT_MAX bytes. Built in registers, from loads that may overlap. */
static inline sl_value sl_short(sl_str text) {
    const unsigned char *bytes = (const unsigned char *)text.bytes;
    size_t length = text.length;
    uint64_t low = 0, high = 0;
    if (length >= 8) {
        memcpy(&low, bytes, 8);
        memcpy(&high, bytes + length - 8, 8);
        high >>= 8 * (SL_SHORT_MAX - length);
    } else if (length >= 4) {
        uint32_t first, last;
        memcpy(&first, bytes, 4);
        memcpy(&last, bytes + length - 4, 4);
        low = first | (uint64_t)last << 8 * (length - 4);
    } else if (length > 0) {
        low = bytes[0] | (uint64_t)bytes[length / 2] << 8 * (length / 2) |
              (uint64_t)bytes[length - 1] << 8 * (length - 1);
    }
    return sl_tagged(low << 8 | SL_TAG_SHORT | length, high);
}

bool sl_long_string_new(sl_ctx *cx, sl_str text, sl_value *out);

static inline bool sl_string_new(sl_ctx *cx, sl_str text, sl_value *out) {
    if (text.length > SL_SHORT_MAX)
        return sl_long_string_new(cx, text, out);
    *out = sl_short(text);
    return true;
}

/* For writing a string in place: sl_string_open gives room for `capacity` bytes (or NULL), and
 * sl_string_close makes *out a value of the first `length`. Release *out to give up between. */
char *sl_string_open(sl_ctx *cx, size_t capacity, sl_value *out);
void sl_string_close(sl_ctx *cx, sl_value *out, size_t length);

bool sl_bytes_new(sl_ctx *cx, sl_str bytes, sl_value *out);

/* Replaces *string by a longer one. *string stays valid on failure. */
bool sl_string_append(sl_ctx *cx, sl_value *string, sl_value suffix);
/* Likewise, for a *string that is not short. */
bool sl_string_prepend(sl_ctx *cx, sl_value *string, sl_value prefix);

static inline bool sl_string_is_ascii(sl_value string) {
    if (sl_is_short(string))
        return ((string.head | string.as.bits) & 0x8080808080808080U) == 0;
    return string.head & SL_FLAG_ASCII;
}

/* Word for word, which is equality for scalars and short strings. */
static inline bool sl_is_same(sl_value a, sl_value b) {
    return a.head == b.head && a.as.bits == b.as.bits;
}

static inline bool sl_string_equal(sl_value a, sl_value b) {
    if (sl_is_short(a) || sl_is_short(b))
        return sl_is_same(a, b);
    return sl_str_equal(sl_string_of(&a), sl_string_of(&b));
}

static inline int sl_string_compare(sl_value a, sl_value b) {
    if (sl_is_short(a) && sl_is_short(b)) {
        /* Padding sorts first, and between equal bytes the tag, which holds the length, decides. */
        uint64_t left = __builtin_bswap64(a.head >> 8), right = __builtin_bswap64(b.head >> 8);
        if (left == right) {
            left = a.as.bits == b.as.bits ? a.head : __builtin_bswap64(a.as.bits);
            right = a.as.bits == b.as.bits ? b.head : __builtin_bswap64(b.as.bits);
        }
        return (left > right) - (left < right);
    }
    return sl_str_compare(sl_string_of(&a), sl_string_of(&b));
}

/* The number of code points, and the byte offset of one (`index` is at most that number).
 * Walking through one string with these is linear. They count their steps, and cannot fail. */
size_t sl_string_count(sl_ctx *cx, sl_value string);
size_t sl_string_offset(sl_ctx *cx, sl_value string, size_t index);

/* ---- Lists. ---- */

sl_value sl_empty_list(void);

static inline const sl_value *sl_list_items(sl_value list) {
    if (SL_UNLIKELY(list.head & SL_FLAG_BACKWARD))
        return list.as.list->items + list.as.list->capacity - sl_length(list);
    return list.as.list->items;
}

/* Asks for the storage of the item at `index`, if there is one, ahead of a loop's need for it. */
static inline __attribute__((always_inline)) void sl_list_prefetch(sl_value list, size_t index) {
    if (index < sl_length(list) && (sl_list_items(list)[index].head & SL_TAG_CONTAINER)) {
        const char *storage = sl_list_items(list)[index].as.pointer;
        __builtin_prefetch(storage);
        __builtin_prefetch(storage + 64);
        __builtin_prefetch(storage + 128);
    }
}

/* An empty list with room for `capacity` pushes. */
bool sl_list_new(sl_ctx *cx, size_t capacity, sl_value *out);

/* A list of exactly these items. Takes them, even on failure. */
bool sl_list_take(sl_ctx *cx, const sl_value *items, size_t count, sl_value *out);

/* Replaces *list by a longer one, which stays valid on failure. Takes `item`, even then. */
bool sl_list_push(sl_ctx *cx, sl_value *list, sl_value item);

/* Likewise for many items, which are borrowed, and which the caller keeps alive by a reference
 * other than *list. */
bool sl_list_extend(sl_ctx *cx, sl_value *list, const sl_value *items, size_t count);
bool sl_list_prepend(sl_ctx *cx, sl_value *list, const sl_value *items, size_t count);

/* The items from `start` to before `end`: start <= end <= its length. Taking items off the end and
 * pushing others, as on a stack, is amortised O(1). */
bool sl_list_slice(sl_ctx *cx, sl_value list, size_t start, size_t end, sl_value *out);

/* ---- Objects: records, whose keys are in a shape, and dictionaries. Keys are Strings. ---- */

sl_value sl_empty_object(void);

/* Borrowed, valid until the object is next changed or released; NULL if absent. */
const sl_value *sl_object_find(sl_value object, sl_value key);
/* Likewise by text; also NULL if `object` is of another kind. */
const sl_value *sl_object_get(sl_value object, sl_str key);

/* Replaces *object by one in which `key` has `value`; it stays valid on failure. Borrows the key
 * and takes the value, even on failure. */
bool sl_object_put(sl_ctx *cx, sl_value *object, sl_value key, sl_value value);

/* Likewise, by one without `key`. */
bool sl_object_remove(sl_ctx *cx, sl_value *object, sl_value key);

/* Replaces *object by its merge with `right`, whose keys win. */
bool sl_object_merge(sl_ctx *cx, sl_value *object, sl_value right);

/* An object of these entries, in any order; of equal keys the last wins. Borrows the keys and takes
 * the values, even on failure. */
bool sl_object_take(sl_ctx *cx, const sl_value *keys, const sl_value *values, size_t count,
                    sl_value *out);

/* The context's shape for these keys, which are distinct and in byte order. Gives NULL, and no
 * error, for more than SL_RECORD_MAX keys or when the context can hold no more shapes. */
const sl_shape *sl_shape_of(sl_ctx *cx, const sl_value *keys, size_t count);

/* Takes the values, which are in the shape's order, even on failure. */
bool sl_record_take(sl_ctx *cx, const sl_shape *shape, const sl_value *values, sl_value *out);

/* An object's entries in key order, borrowed from it. A dictionary is sorted to make them. */
typedef struct sl_entries {
    const sl_value *keys, *values;
    size_t count;
    size_t allocated_bytes;
} sl_entries;

bool sl_entries_open(sl_ctx *cx, sl_value object, sl_entries *out);
void sl_entries_close(sl_ctx *cx, sl_entries *entries);

size_t sl_object_count(sl_value object);

/* ---- Comparison. ---- */

/* Structural; an Integer equals a Number of the same value. Fails only at a limit. */
bool sl_equal(sl_ctx *cx, sl_value a, sl_value b, bool *out);

/* Exact, for any two numerics: negative, 0 or positive. */
int sl_numeric_compare(sl_value a, sl_value b);

#endif
