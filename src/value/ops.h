/* ops.h: the operators, on values of any kind. Each has its usual case inline.
 * `out` already holds a value (or none), which is released on success and kept on failure. It may
 * be one of the operands; if it is the left one, that may be changed in place. */
#ifndef SL_VALUE_OPS_H
#define SL_VALUE_OPS_H

#include "value/value.h"

typedef enum sl_arithmetic {
    SL_ADD,
    SL_SUBTRACT,
    SL_MULTIPLY,
    SL_DIVIDE,
    SL_REMAINDER
} sl_arithmetic;

bool sl_calculate(sl_ctx *cx, sl_arithmetic op, sl_value *out, const sl_value *a,
                  const sl_value *b);
bool sl_add_any(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *b);
bool sl_order_any(sl_ctx *cx, const sl_value *a, const sl_value *b, int *order);
bool sl_key_of_any(sl_ctx *cx, sl_value *out, const sl_value *a);
bool sl_fail_not_boolean(sl_ctx *cx, sl_value value);

static inline bool sl_both_integers(const sl_value *a, const sl_value *b) {
    return SL_LIKELY(sl_is_integer(*a) && sl_is_integer(*b));
}

static inline bool sl_give(sl_ctx *cx, sl_value *out, sl_value value) {
    sl_assign(cx, out, value);
    return true;
}

static inline bool sl_op_add(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *b) {
    int64_t sum;
    if (sl_both_integers(a, b) && !__builtin_add_overflow(a->as.integer, b->as.integer, &sum))
        return sl_give(cx, out, sl_integer(sum));
    return sl_add_any(cx, out, a, b);
}

static inline bool sl_op_subtract(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *b) {
    int64_t rest;
    if (sl_both_integers(a, b) && !__builtin_sub_overflow(a->as.integer, b->as.integer, &rest))
        return sl_give(cx, out, sl_integer(rest));
    return sl_calculate(cx, SL_SUBTRACT, out, a, b);
}

static inline bool sl_op_multiply(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *b) {
    int64_t product;
    if (sl_both_integers(a, b) && !__builtin_mul_overflow(a->as.integer, b->as.integer, &product))
        return sl_give(cx, out, sl_integer(product));
    return sl_calculate(cx, SL_MULTIPLY, out, a, b);
}

static inline bool sl_op_divide(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *b) {
    return sl_calculate(cx, SL_DIVIDE, out, a, b);
}

static inline bool sl_op_remainder(sl_ctx *cx, sl_value *out, const sl_value *a,
                                   const sl_value *b) {
    if (sl_both_integers(a, b) && b->as.integer > 0)
        return sl_give(cx, out, sl_integer(a->as.integer % b->as.integer));
    return sl_calculate(cx, SL_REMAINDER, out, a, b);
}

bool sl_op_negate(sl_ctx *cx, sl_value *out, const sl_value *a);

static inline bool sl_op_not(sl_ctx *cx, sl_value *out, const sl_value *a) {
    return sl_is_boolean(*a) ? sl_give(cx, out, sl_boolean(!a->as.bits))
                             : sl_fail_not_boolean(cx, *a);
}

static inline bool sl_op_move(sl_ctx *cx, sl_value *out, const sl_value *a) {
    return sl_give(cx, out, sl_retain(*a));
}

/* The String that a computed key stands for. */
static inline bool sl_op_key(sl_ctx *cx, sl_value *out, const sl_value *a) {
    return sl_is_string(*a) ? sl_op_move(cx, out, a) : sl_key_of_any(cx, out, a);
}

/* a[b], and a.b */
bool sl_op_index(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *b);

/* a + [item], and a + { [key]: value } where `key` is a String, without making the right side. */
bool sl_op_append(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *item);
bool sl_op_put(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *key,
               const sl_value *value);

enum {
    SL_PREFETCH_DISTANCE = 6 /* how many elements a loop looks ahead */
};

/* The List that a loop visits: a List itself, or an Object's { key, value } in key order. */
bool sl_op_elements(sl_ctx *cx, sl_value *out, const sl_value *a);

/* ---- Tests, which give a C truth value so that a branch can use it at once. ---- */

static inline bool sl_test_equal(sl_ctx *cx, const sl_value *a, const sl_value *b, bool *truth) {
    /* These have one form only, and equal nothing of another form. */
    if (sl_is_short(*b) || sl_is_null(*b) || sl_both_integers(a, b)) {
        *truth = a->head == b->head && a->as.bits == b->as.bits;
        return true;
    }
    return sl_equal(cx, *a, *b, truth);
}

static inline bool sl_test_not_equal(sl_ctx *cx, const sl_value *a, const sl_value *b,
                                     bool *truth) {
    bool equal = false, ok = sl_test_equal(cx, a, b, &equal);
    *truth = !equal;
    return ok;
}

#define SL_ORDER_TEST(name, relation)                                                              \
    static inline bool name(sl_ctx *cx, const sl_value *a, const sl_value *b, bool *truth) {       \
        int order = 0;                                                                             \
        bool plain = sl_both_integers(a, b), ok = plain || sl_order_any(cx, a, b, &order);         \
        *truth = plain ? a->as.integer relation b->as.integer : order relation 0;                  \
        return ok;                                                                                 \
    }
SL_ORDER_TEST(sl_test_less, <)
SL_ORDER_TEST(sl_test_less_equal, <=)
SL_ORDER_TEST(sl_test_greater, >)
SL_ORDER_TEST(sl_test_greater_equal, >=)
#undef SL_ORDER_TEST

bool sl_test_in(sl_ctx *cx, const sl_value *a, const sl_value *b, bool *truth);

#endif
