/* number.c: the intrinsics that round numbers and read them from text. */
#include <math.h>

#include "runlet/intrinsics/functions.h"
#include "value/json.h"
#include "value/text.h"

static bool to_integer(sl_ctx *cx, sl_value original, double whole, sl_value *out) {
    if (whole < -0x1p63 || whole >= 0x1p63)
        return sl_fail(cx, SL_FAULT_OVERFLOW,
                       "cannot round %s: an Integer lies between -2^63 and 2^63 - 1",
                       sl_describe(original).text);
    *out = sl_integer((int64_t)whole);
    return true;
}

RL_DEFINE(number_round) {
    return to_integer(cx, arguments[0], round(sl_to_double(arguments[0])), out);
}

RL_DEFINE(number_floor) {
    return to_integer(cx, arguments[0], floor(sl_to_double(arguments[0])), out);
}

RL_DEFINE(number_ceil) {
    return to_integer(cx, arguments[0], ceil(sl_to_double(arguments[0])), out);
}

/* `text` is digits after an optional sign. False if they do not fit. */
static bool read_integer(sl_str text, sl_value *out) {
    int64_t sign = text.bytes[0] == '-' ? -1 : 1, integer = 0;
    sl_str_accept(&text, "+-");
    for (size_t i = 0; i < text.length; i++)
        if (__builtin_mul_overflow(integer, 10, &integer) ||
            __builtin_add_overflow(integer, sign * (text.bytes[i] - '0'), &integer))
            return false;
    *out = sl_integer(integer);
    return true;
}

static bool is_decimal(sl_str rest, bool *only_digits) {
    sl_str_accept(&rest, "+-");
    size_t digits = sl_str_take_digits(&rest).length;
    *only_digits = rest.length == 0;
    if (sl_str_accept(&rest, "."))
        digits += sl_str_take_digits(&rest).length;
    if (sl_str_accept(&rest, "eE")) {
        sl_str_accept(&rest, "+-");
        if (sl_str_take_digits(&rest).length == 0)
            return false;
    }
    return digits > 0 && rest.length == 0;
}

RL_DEFINE(number_parse) {
    sl_str text = sl_string_of(&arguments[0]);
    if (!sl_spend(cx, SL_STEPS_PER_VISIT + text.length))
        return false;
    text = sl_text_trimmed(text);
    bool only_digits;
    if (!is_decimal(text, &only_digits))
        return sl_fail(cx, SL_FAULT_DECIMAL,
                       "number.parse cannot read %s: it takes a plain decimal such as 42, -1.5 or "
                       "1e3, with no units or separators",
                       sl_describe(arguments[0]).text);
    if (only_digits && read_integer(text, out))
        return true;
    double number = sl_number_from_text(text);
    if (!isfinite(number))
        return sl_fail(cx, SL_FAULT_DECIMAL,
                       "number.parse cannot read %s: a Number is at most about 1.8e308",
                       sl_describe(arguments[0]).text);
    *out = sl_number(number);
    return true;
}
