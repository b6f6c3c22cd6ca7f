/* arithmetic.c: the operators on numerics, and ordering. */
#include <inttypes.h>
#include <math.h>

#include "value/describe.h"
#include "value/ops.h"

static const struct {
    char sign;
    const char *takes;
} operators[] = {
    [SL_ADD] = {'+', "two numerics, two Lists, two Objects, or a String and a value"},
    [SL_SUBTRACT] = {'-', "two numerics"},
    [SL_MULTIPLY] = {'*', "two numerics"},
    [SL_DIVIDE] = {'/', "two numerics"},
    [SL_REMAINDER] = {'%', "two Integers"},
};

static bool on_integers(sl_ctx *cx, sl_arithmetic op, int64_t a, int64_t b, sl_value *out) {
    int64_t result = 0;
    bool overflows;
    switch (op) {
    case SL_ADD:
        overflows = __builtin_add_overflow(a, b, &result);
        break;
    case SL_SUBTRACT:
        overflows = __builtin_sub_overflow(a, b, &result);
        break;
    case SL_MULTIPLY:
        overflows = __builtin_mul_overflow(a, b, &result);
        break;
    case SL_DIVIDE:
        return sl_give(cx, out, sl_number((double)a / (double)b));
    default:
        overflows = a == INT64_MIN && b == -1;
        if (!overflows)
            result = a % b;
    }
    if (overflows)
        return sl_fail(cx, SL_FAULT_OVERFLOW,
                       "%" PRId64 " %c %" PRId64 " does not fit in a 64-bit Integer", a,
                       operators[op].sign, b);
    return sl_give(cx, out, sl_integer(result));
}

static bool on_numbers(sl_ctx *cx, sl_arithmetic op, double a, double b, sl_value *out) {
    double result = op == SL_ADD        ? a + b
                    : op == SL_SUBTRACT ? a - b
                    : op == SL_MULTIPLY ? a * b
                                        : a / b;
    if (!isfinite(result))
        return sl_fail(cx, SL_FAULT_NOT_FINITE, "%g %c %g is too large for a Number", a,
                       operators[op].sign, b);
    return sl_give(cx, out, sl_number(result));
}

static const char *numeric_advice(sl_value a, sl_value b) {
    return sl_is_string(a) || sl_is_string(b) ? "; number.parse reads a number from a String" : "";
}

bool sl_calculate(sl_ctx *cx, sl_arithmetic op, sl_value *out, const sl_value *a,
                  const sl_value *b) {
    bool integers = sl_is_integer(*a) && sl_is_integer(*b);
    if (!integers && (op == SL_REMAINDER || !sl_is_numeric(*a) || !sl_is_numeric(*b)))
        return sl_fail(cx, SL_FAULT_OPERAND, "`%c` takes %s, but got %s and %s%s",
                       operators[op].sign, operators[op].takes, sl_describe(*a).text,
                       sl_describe(*b).text, numeric_advice(*a, *b));
    if ((op == SL_DIVIDE || op == SL_REMAINDER) && sl_to_double(*b) == 0)
        return sl_fail(cx, SL_FAULT_ZERO_DIVISOR, "cannot divide %s by zero", sl_describe(*a).text);
    if (integers)
        return on_integers(cx, op, a->as.integer, b->as.integer, out);
    double left, right;
    return sl_widen(cx, *a, &left) && sl_widen(cx, *b, &right) &&
           on_numbers(cx, op, left, right, out);
}

bool sl_op_negate(sl_ctx *cx, sl_value *out, const sl_value *a) {
    if (sl_is_integer(*a))
        return on_integers(cx, SL_SUBTRACT, 0, a->as.integer, out);
    if (sl_is_numeric(*a))
        return sl_give(cx, out, sl_number(-sl_to_double(*a)));
    return sl_fail(cx, SL_FAULT_OPERAND, "`-` takes a numeric, but got %s%s", sl_describe(*a).text,
                   numeric_advice(*a, *a));
}

bool sl_order_any(sl_ctx *cx, const sl_value *a, const sl_value *b, int *order) {
    if (sl_is_string(*a) && sl_is_string(*b)) {
        sl_str left = sl_string_of(a), right = sl_string_of(b);
        *order = sl_string_compare(*a, *b);
        return sl_spend_bytes(cx, left.length < right.length ? left.length : right.length);
    }
    if (!sl_is_numeric(*a) || !sl_is_numeric(*b))
        return sl_fail(cx, SL_FAULT_OPERAND,
                       "only two numerics or two Strings can be ordered, but got %s and %s%s",
                       sl_describe(*a).text, sl_describe(*b).text, numeric_advice(*a, *b));
    *order = sl_numeric_compare(*a, *b);
    return true;
}

bool sl_fail_not_boolean(sl_ctx *cx, sl_value value) {
    return sl_fail(cx, SL_FAULT_NOT_BOOLEAN,
                   "a condition must be a Boolean, but got %s; compare it, as in `x != null`",
                   sl_describe(value).text);
}
