#include "value/typed.h"

#include <inttypes.h>

#include "value/json.h"
#include "value/money.h"

void sl_fail_integers(sl_ctx *cx, int64_t a, const char *sign, int64_t b) {
    sl_error_set(&cx->error, b == 0 ? SL_FAULT_ZERO_DIVISOR : SL_FAULT_OVERFLOW,
                 "%s: %" PRId64 " %s %" PRId64, b == 0 ? "division by zero" : "overflow", a, sign,
                 b);
}

void sl_fail_money(sl_ctx *cx, sl_value a, const char *sign, sl_value b) {
    char left[SL_MONEY_TEXT_SIZE], room[SL_MONEY_TEXT_SIZE];
    sl_money_text(a, left);
    sl_str right = sl_is_money(b) ? sl_money_text(b, room) : sl_integer_text(b.as.integer, room);
    if (sl_is_money(b) && a.head != b.head)
        sl_error_set(&cx->error, SL_FAULT_OPERAND, "cannot %s %s and %.*s: different currencies",
                     *sign == '<' ? "compare" : "combine", left, SL_STR_ARG(right));
    else
        sl_error_set(&cx->error, SL_FAULT_OVERFLOW, "%s: %s %s %.*s",
                     *sign == '-' || b.as.integer < 0 ? "money cannot be negative" : "overflow",
                     left, sign, SL_STR_ARG(right));
}

void sl_fail_long_text(sl_ctx *cx) {
    sl_error_set(&cx->error, SL_FAULT_OPERAND, "a text cannot be longer than %d bytes",
                 SL_TEXT_MAX);
}

void sl_fail_index(sl_ctx *cx, int64_t index, size_t length) {
    sl_error_set(&cx->error, SL_FAULT_OUT_OF_RANGE,
                 "index %" PRId64 " is out of range for a list of %zu", index, length);
}

void sl_fail_full(sl_ctx *cx, const char *what, uint64_t bound) {
    sl_error_set(&cx->error, SL_FAULT_OUT_OF_RANGE,
                 "the %s is full: its type allows at most %" PRIu64, what, bound);
}

bool sl_map_put_any(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *key,
                    const sl_value *value, uint64_t bound) {
    sl_value object_key = sl_map_key(*key);
    bool is_direct = out == a && sl_tag_of(*a) == SL_TAG_DICT && sl_is_short(object_key);
    if (!(SL_LIKELY(is_direct) ? sl_dict_put(cx, out, object_key, sl_retain(*value))
                               : sl_op_put(cx, out, a, &object_key, value)))
        return false;
    /* A view is at least as long as its count, and its length is at hand. */
    if (sl_length(*out) <= bound || sl_object_count(*out) <= bound)
        return true;
    sl_fail_full(cx, "map or set", bound);
    return false;
}

bool sl_op_map_remove(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *b) {
    return (out == a || sl_op_move(cx, out, a)) && sl_object_remove(cx, out, sl_map_key(*b));
}
