/* scalar.c: kinds and numerics. */
#include <inttypes.h>

#include "value/storage.h"

#define TWO_TO_THE_63 9223372036854775808.0

const char *sl_kind_name(sl_kind kind) {
    static const char *const names[SL_KIND_COUNT] = {"Null",   "Boolean", "Integer", "Number",
                                                     "String", "Bytes",   "List",    "Object"};
    return names[kind];
}

bool sl_wide_new(sl_ctx *cx, sl_str digits, double number, sl_value *out) {
    sl_wide *wide = sl_alloc(cx, sizeof *wide + digits.length);
    if (!wide)
        return false;
    *wide = (sl_wide){.refs = 1, .length = (uint32_t)digits.length, .number = number};
    memcpy(wide->digits, digits.bytes, digits.length);
    *out = sl_tagged(SL_TAG_WIDE | cx->counted, (uintptr_t)wide);
    return true;
}

static int compare_integer_to_double(int64_t integer, double number) {
    if (number >= TWO_TO_THE_63)
        return -1;
    if (number < -TWO_TO_THE_63)
        return 1;
    int64_t whole = (int64_t)number;
    if (integer != whole)
        return integer < whole ? -1 : 1;
    return ((double)whole > number) - ((double)whole < number);
}

bool sl_widen(sl_ctx *cx, sl_value value, double *out) {
    double number = sl_to_double(value);
    if (sl_is_integer(value) && compare_integer_to_double(value.as.integer, number) != 0)
        return sl_fail(cx, SL_FAULT_CONVERSION,
                       "the Integer %" PRId64 " is too large to become a Number exactly",
                       value.as.integer);
    *out = number;
    return true;
}

/* By their digits: two long ids must not be equal because they round to one double. */
static int compare_wides(const sl_wide *a, const sl_wide *b) {
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    int magnitude = a->length == b->length ? memcmp(a->digits, b->digits, a->length)
                                           : (int)a->length - (int)b->length;
    return a->number < 0 ? -magnitude : magnitude;
}

static int compare_integer_to(int64_t integer, sl_value other) {
    if (sl_is_integer(other))
        return (integer > other.as.integer) - (integer < other.as.integer);
    if (sl_tag_of(other) == SL_TAG_WIDE)
        return other.as.wide->number > 0 ? -1 : 1;
    return compare_integer_to_double(integer, other.as.number);
}

int sl_numeric_compare(sl_value a, sl_value b) {
    if (sl_is_integer(a))
        return compare_integer_to(a.as.integer, b);
    if (sl_is_integer(b))
        return -compare_integer_to(b.as.integer, a);
    if (sl_tag_of(a) == SL_TAG_WIDE && sl_tag_of(b) == SL_TAG_WIDE)
        return compare_wides(a.as.wide, b.as.wide);
    return (sl_to_double(a) > sl_to_double(b)) - (sl_to_double(a) < sl_to_double(b));
}
