/* typed.h: operations whose operands' kinds a checker has proved. `out` is as in ops.h. */
#ifndef SL_VALUE_TYPED_H
#define SL_VALUE_TYPED_H

#include "value/dict.h"
#include "value/map.h"
#include "value/money.h"
#include "value/ops.h"
#include "value/storage.h"

enum {
    SL_TEXT_MAX = 16 << 20 /* bytes */
};

#define SL_COLD __attribute__((cold))

/* For a scalar result, whose place holds nothing to release. */
static inline bool sl_give_scalar(sl_ctx *cx __attribute__((unused)), sl_value *out,
                                  sl_value value) {
    *out = value;
    return true;
}

static inline bool sl_op_copy(sl_ctx *cx, sl_value *out, const sl_value *a) {
    return sl_give_scalar(cx, out, sl_tagged(a->head, a->as.bits));
}

/* ---- Integers. ---- */

SL_COLD void sl_fail_integers(sl_ctx *cx, int64_t a, const char *sign, int64_t b);

#define SL_CHECKED(name, overflows, sign)                                                          \
    static inline bool name(sl_ctx *cx, int64_t a, int64_t b, int64_t *out) {                      \
        return SL_LIKELY(!overflows(a, b, out)) || (sl_fail_integers(cx, a, sign, b), false);      \
    }
SL_CHECKED(sl_int_add, __builtin_add_overflow, "+")
SL_CHECKED(sl_int_subtract, __builtin_sub_overflow, "-")
SL_CHECKED(sl_int_multiply, __builtin_mul_overflow, "*")
#undef SL_CHECKED

static inline bool sl_int_divide(sl_ctx *cx, int64_t a, int64_t b, int64_t *out) {
    if (SL_UNLIKELY(b <= 0) && (b == 0 || (b == -1 && a == INT64_MIN))) {
        sl_fail_integers(cx, a, "/", b);
        return false;
    }
    *out = a / b;
    return true;
}

static inline bool sl_int_remainder(sl_ctx *cx, int64_t a, int64_t b, int64_t *out) {
    if (SL_UNLIKELY(b == 0)) {
        sl_fail_integers(cx, a, "rem", b);
        return false;
    }
    *out = SL_UNLIKELY(b == -1) ? 0 : a % b;
    return true;
}

/* ---- Money. ---- */

SL_COLD void sl_fail_money(sl_ctx *cx, sl_value a, const char *sign, sl_value b);

static inline bool sl_give_money(sl_ctx *cx, sl_value *out, bool ok, int64_t units,
                                 const sl_value *a, const char *sign, const sl_value *b) {
    if (SL_UNLIKELY(!ok || units < 0)) {
        sl_fail_money(cx, *a, sign, *b);
        return false;
    }
    *out = sl_tagged(a->head, (uint64_t)units);
    return true;
}

static inline bool sl_op_money_add(sl_ctx *cx, sl_value *out, const sl_value *a,
                                   const sl_value *b) {
    /* Neither is negative, so an overflow shows as a negative sum. */
    return sl_give_money(cx, out, a->head == b->head, (int64_t)(a->as.bits + b->as.bits), a, "+",
                         b);
}

static inline bool sl_op_money_subtract(sl_ctx *cx, sl_value *out, const sl_value *a,
                                        const sl_value *b) {
    return sl_give_money(cx, out, a->head == b->head, a->as.integer - b->as.integer, a, "-", b);
}

/* Money, and then an Integer. */
static inline bool sl_op_money_multiply(sl_ctx *cx, sl_value *out, const sl_value *a,
                                        const sl_value *b) {
    int64_t units;
    bool fits = !__builtin_mul_overflow(a->as.integer, b->as.integer, &units);
    return sl_give_money(cx, out, fits, units, a, "*", b);
}

/* An Integer with the sign of a - b. */
static inline bool sl_op_money_order(sl_ctx *cx, sl_value *out, const sl_value *a,
                                     const sl_value *b) {
    if (SL_UNLIKELY(a->head != b->head)) {
        sl_fail_money(cx, *a, "<", *b);
        return false;
    }
    *out = sl_integer(a->as.integer - b->as.integer);
    return true;
}

/* Of two Integers, or two amounts. */
static inline bool sl_op_least(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *b) {
    int64_t least = b->as.integer < a->as.integer ? b->as.integer : a->as.integer;
    return sl_same_currency(cx, "min", *a, *b) &&
           sl_give_scalar(cx, out, sl_tagged(a->head, (uint64_t)least));
}

static inline bool sl_op_greatest(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *b) {
    int64_t greatest = b->as.integer > a->as.integer ? b->as.integer : a->as.integer;
    return sl_same_currency(cx, "max", *a, *b) &&
           sl_give_scalar(cx, out, sl_tagged(a->head, (uint64_t)greatest));
}

static inline bool sl_op_minor_units(sl_ctx *cx, sl_value *out, const sl_value *a) {
    return sl_give_scalar(cx, out, sl_integer(a->as.integer));
}

/* ---- Texts and lists. ---- */

SL_COLD void sl_fail_long_text(sl_ctx *cx);
SL_COLD void sl_fail_index(sl_ctx *cx, int64_t index, size_t length);
SL_COLD void sl_fail_full(sl_ctx *cx, const char *what, uint64_t bound);

/* One side is a String; the other may be an Integer or a Boolean. */
static inline bool sl_op_text_join(sl_ctx *cx, sl_value *out, const sl_value *a,
                                   const sl_value *b) {
    bool in_place = out == a && sl_is_string(*a) && sl_is_string(*b) && !(b->head & SL_TAG_COUNTED);
    if (!(in_place ? sl_string_append(cx, out, *b) : sl_add_any(cx, out, a, b)))
        return false;
    return sl_string_of(out).length <= SL_TEXT_MAX || (sl_fail_long_text(cx), false);
}

static inline bool sl_op_text_length(sl_ctx *cx, sl_value *out, const sl_value *a) {
    size_t count = sl_string_is_ascii(*a) ? sl_string_of(a).length : sl_string_count(cx, *a);
    return sl_give_scalar(cx, out, sl_integer((int64_t)count));
}

static inline bool sl_op_list_length(sl_ctx *cx, sl_value *out, const sl_value *a) {
    return sl_give_scalar(cx, out, sl_integer((int64_t)sl_length(*a)));
}

static inline bool sl_has_index(sl_ctx *cx, const sl_value *list, const sl_value *index) {
    return SL_LIKELY(index->as.bits < sl_length(*list)) ||
           (sl_fail_index(cx, index->as.integer, sl_length(*list)), false);
}

static inline bool sl_op_list_at(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *b) {
    return sl_has_index(cx, a, b) && sl_op_move(cx, out, &sl_list_items(*a)[b->as.bits]);
}

static inline bool sl_op_list_at_scalar(sl_ctx *cx, sl_value *out, const sl_value *a,
                                        const sl_value *b) {
    return sl_has_index(cx, a, b) && sl_op_copy(cx, out, &sl_list_items(*a)[b->as.bits]);
}

static inline bool sl_op_list_push(sl_ctx *cx, sl_value *out, const sl_value *a,
                                   const sl_value *item, uint64_t bound) {
    size_t length = sl_length(*a);
    if (SL_UNLIKELY(length >= bound)) {
        sl_fail_full(cx, "list", bound);
        return false;
    }
    sl_list *storage = a->as.list;
    if (out != a || !sl_is_writable(cx, *a) || storage->used != length ||
        length == storage->capacity || sl_height(*item) >= sl_height(*a))
        return sl_op_append(cx, out, a, item);
    storage->items[storage->used++] = sl_retain(*item);
    out->head += (uint64_t)1 << SL_LENGTH_SHIFT;
    return true;
}

/* Storage for exactly `count` items, all of which the caller writes; NULL on failure. If it may,
 * this takes that of *old, so `set r = R { … }` in a loop needs no allocation. */
static inline sl_list *sl_list_to_fill(sl_ctx *cx, sl_value *old, uint32_t count, bool may_reuse) {
    sl_list *storage = old->as.list;
    if (may_reuse && (uint16_t)old->head == (SL_TAG_LIST | SL_TAG_COUNTED) &&
        storage->count.refs == 1 && storage->used == count) {
        old->head = SL_TAG_UNSET;
        sl_release_all(cx, storage->items, count);
        return storage;
    }
    storage = sl_alloc(cx, sl_list_size(count));
    if (storage)
        *storage = (sl_list){.count.refs = 1, .used = count, .capacity = count};
    return storage;
}

/* *height starts at 1, and ends as the list's. */
static inline void sl_list_fill(sl_list *storage, uint32_t index, sl_value item, unsigned *height) {
    storage->items[index] = sl_retain(item);
    *height = sl_height_with(*height, item);
}

/* An Integer itself, or a built list's first item: an enum's variant, or a function's entry. */
static inline int64_t sl_first_integer(sl_value value) {
    return sl_is_integer(value) ? value.as.integer : value.as.list->items[0].as.integer;
}

static inline bool sl_op_variant(sl_ctx *cx, sl_value *out, const sl_value *a) {
    return sl_give_scalar(cx, out, sl_integer(sl_first_integer(*a)));
}

/* ---- Maps and sets. ---- */

static inline bool sl_op_map_length(sl_ctx *cx, sl_value *out, const sl_value *a) {
    return sl_give_scalar(cx, out, sl_integer((int64_t)sl_object_count(*a)));
}

static inline const sl_value *sl_map_find(const sl_value *map, const sl_value *key) {
    sl_value object_key = sl_map_key(*key);
    return SL_LIKELY(sl_tag_of(*map) == SL_TAG_DICT && sl_is_short(object_key))
               ? sl_dict_find_short(*map, object_key)
               : sl_object_find(*map, object_key);
}

/* Null if absent. */
static inline bool sl_op_map_get(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *b) {
    const sl_value *found = sl_map_find(a, b);
    return sl_give(cx, out, found ? sl_retain(*found) : sl_null());
}

static inline bool sl_op_map_has(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *b) {
    return sl_give_scalar(cx, out, sl_boolean(sl_map_find(a, b) != NULL));
}

bool sl_map_put_any(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *key,
                    const sl_value *value, uint64_t bound);

static inline bool sl_op_map_put(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *key,
                                 const sl_value *value, uint64_t bound) {
    sl_value object_key = sl_map_key(*key);
    sl_value *place = out == a && sl_tag_of(*a) == SL_TAG_DICT && sl_is_short(object_key) &&
                              sl_height(*value) < sl_height(*a)
                          ? sl_dict_last_place(*a, object_key)
                          : NULL;
    return place ? sl_op_move(cx, place, value) : sl_map_put_any(cx, out, a, key, value, bound);
}

bool sl_op_map_remove(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *b);

#endif
