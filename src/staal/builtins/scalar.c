/* scalar.c: the built-ins on Ints and Money, and between those and Text. */
#include <inttypes.h>

#include "staal/builtins/functions.h"

_Static_assert((int)SL_MONEY_TEXT_SIZE <= (int)SL_NUMBER_TEXT_SIZE, "one room serves both");

sl_str st_scalar_text(const sl_value *value, char room[SL_NUMBER_TEXT_SIZE]) {
    if (sl_is_integer(*value))
        return sl_integer_text(value->as.integer, room);
    if (sl_is_string(*value))
        return sl_string_of(value);
    if (sl_is_money(*value))
        return sl_money_text(*value, room);
    return value->as.bits ? SL_STR("true") : SL_STR("false");
}

ST_DEFINE(TO_TEXT) {
    char room[SL_NUMBER_TEXT_SIZE];
    return sl_is_string(arguments[0]) ? st_give(sl_retain(arguments[0]), out)
                                      : sl_string_new(cx, st_scalar_text(&arguments[0], room), out);
}

bool st_read_int(sl_str text, int64_t *out) {
    bool is_negative = sl_str_accept(&text, "-");
    /* Summed below zero, where there is room for one more. */
    int64_t sum = 0;
    for (size_t i = 0; i < text.length; i++) {
        int digit = text.bytes[i] - '0';
        if (digit < 0 || digit > 9 || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_sub_overflow(sum, digit, &sum))
            return false;
    }
    return text.length > 0 && !__builtin_mul_overflow(sum, is_negative ? 1 : -1, out);
}

ST_DEFINE(TO_INT) {
    sl_str text = sl_string_of(&arguments[0]);
    int64_t number = 0;
    return sl_spend(cx, text.length) &&
           st_give(st_read_int(text, &number) ? sl_integer(number) : sl_null(), out);
}

ST_DEFINE(ABS) {
    int64_t number = arguments[0].as.integer;
    if (number == INT64_MIN)
        return sl_fail(cx, SL_FAULT_OVERFLOW, "overflow: abs(%" PRId64 ")", number);
    return st_give(sl_integer(number < 0 ? -number : number), out);
}

ST_DEFINE(CURRENCY) {
    const sl_currency *currency = sl_currency_of(arguments[0]);
    return st_give(sl_short((sl_str){currency->code, sizeof currency->code - 1}), out);
}
