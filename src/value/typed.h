/* typed.h: operations whose operands' kinds a checker has proved. `out` is as in ops.h. */
#ifndef SL_VALUE_TYPED_H
#define SL_VALUE_TYPED_H

#include "value/map.h"
#include "value/ops.h"
#include "value/storage.h"

enum {
    SL_TEXT_MAX = 16 << 20, /* bytes */
    SL_BUILD_MAX = 32
};

#define SL_COLD __attribute__((cold))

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

static inline bool sl_op_minor_units(sl_ctx *cx, sl_value *out, const sl_value *a) {
    return sl_give(cx, out, sl_integer(a->as.integer));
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
    return sl_give(cx, out, sl_integer((int64_t)count));
}

static inline bool sl_op_list_length(sl_ctx *cx, sl_value *out, const sl_value *a) {
    return sl_give(cx, out, sl_integer((int64_t)sl_length(*a)));
}

static inline bool sl_op_list_at(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *b) {
    if (SL_LIKELY(b->as.bits < sl_length(*a)))
        return sl_op_move(cx, out, &sl_list_items(*a)[b->as.bits]);
    sl_fail_index(cx, b->as.integer, sl_length(*a));
    return false;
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

/* A list of these parts, which it takes. `set r = R { … }` in a loop needs no allocation, since
 * the old value's storage is reused if nothing else holds it. */
static inline bool sl_op_build(sl_ctx *cx, sl_value *out, const sl_value *parts, size_t count) {
    sl_value made;
    if ((uint16_t)out->head != (SL_TAG_LIST | SL_TAG_COUNTED) || out->as.list->count.refs != 1 ||
        out->as.list->used != count)
        return sl_list_take(cx, parts, count, &made) && sl_give(cx, out, made);
    sl_list *storage = out->as.list;
    unsigned height = 1;
    for (size_t i = 0; i < count; i++) {
        height = sl_height_with(height, parts[i]);
        sl_assign(cx, &storage->items[i], parts[i]);
    }
    *out = sl_container(cx, SL_TAG_LIST, height, count, storage);
    return true;
}

/* An Integer itself, or a built list's first item: an enum's variant, or a function's entry. */
static inline int64_t sl_first_integer(sl_value value) {
    return sl_is_integer(value) ? value.as.integer : value.as.list->items[0].as.integer;
}

static inline bool sl_op_variant(sl_ctx *cx, sl_value *out, const sl_value *a) {
    return sl_give(cx, out, sl_integer(sl_first_integer(*a)));
}

/* ---- Maps and sets. ---- */

static inline bool sl_op_map_length(sl_ctx *cx, sl_value *out, const sl_value *a) {
    return sl_give(cx, out, sl_integer((int64_t)sl_object_count(*a)));
}

/* Null if absent. */
static inline bool sl_op_map_get(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *b) {
    const sl_value *found = sl_object_find(*a, sl_map_key(*b));
    return sl_give(cx, out, found ? sl_retain(*found) : sl_null());
}

static inline bool sl_op_map_has(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *b) {
    return sl_give(cx, out, sl_boolean(sl_object_find(*a, sl_map_key(*b)) != NULL));
}

bool sl_op_map_put(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *key,
                   const sl_value *value, uint64_t bound);
bool sl_op_map_remove(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *b);

#endif
