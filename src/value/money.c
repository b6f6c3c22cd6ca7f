#include "value/money.h"

#include "value/json.h"

const sl_currency sl_currencies[SL_CURRENCY_COUNT] = {
    {"USD", 2}, {"EUR", 2}, {"GBP", 2}, {"NGN", 2}, {"GHS", 2},
    {"KES", 2}, {"ZAR", 2}, {"CAD", 2}, {"AUD", 2}, {"JPY", 0},
};

const sl_currency *sl_currency_find(sl_str code) {
    for (size_t i = 0; i < SL_CURRENCY_COUNT; i++)
        if (sl_str_equal(code, sl_str_of(sl_currencies[i].code)))
            return &sl_currencies[i];
    return NULL;
}

void sl_fail_currencies(sl_ctx *cx, const char *operation, sl_value a, sl_value b) {
    char left[SL_MONEY_TEXT_SIZE], right[SL_MONEY_TEXT_SIZE];
    sl_error_set(&cx->error, SL_FAULT_OPERAND, "%s cannot compare %s and %s: different currencies",
                 operation, sl_money_text(a, left).bytes, sl_money_text(b, right).bytes);
}

const char *sl_money_read(sl_str amount, const sl_currency *currency, sl_value *out) {
    static const char malformed[] = "an amount is digits with an optional fraction, such as 12.50";
    const char *point = amount.length ? memchr(amount.bytes, '.', amount.length) : NULL;
    size_t whole = point ? (size_t)(point - amount.bytes) : amount.length;
    size_t decimals = point ? amount.length - whole - 1 : 0;
    if (whole == 0 || (point && decimals == 0))
        return malformed;
    for (size_t i = 0; i < amount.length; i++)
        if (i != whole && (amount.bytes[i] < '0' || amount.bytes[i] > '9'))
            return malformed;
    if (decimals > currency->decimals)
        return currency->decimals ? "this currency has only 2 decimals"
                                  : "this currency has no decimals";
    int64_t units = 0;
    for (size_t i = 0; i <= whole + currency->decimals; i++)
        if (i != whole &&
            (__builtin_mul_overflow(units, 10, &units) ||
             __builtin_add_overflow(units, i < amount.length ? amount.bytes[i] - '0' : 0, &units)))
            return "the amount is too large to hold exactly";
    *out = sl_money(units, currency);
    return NULL;
}

sl_str sl_money_amount(sl_value money, char room[SL_MONEY_TEXT_SIZE]) {
    char digit_room[SL_NUMBER_TEXT_SIZE], *end = room;
    sl_str digits = sl_integer_text(money.as.integer, digit_room);
    size_t decimals = sl_currency_of(money)->decimals;
    for (size_t left = digits.length > decimals ? digits.length : decimals + 1; left > 0; left--) {
        if (left == decimals)
            *end++ = '.';
        *end++ = left > digits.length ? '0' : digits.bytes[digits.length - left];
    }
    return (sl_str){room, (size_t)(end - room)};
}

sl_str sl_money_text(sl_value money, char room[SL_MONEY_TEXT_SIZE]) {
    const sl_currency *currency = sl_currency_of(money);
    size_t length = sl_money_amount(money, room).length;
    room[length] = ' ';
    memcpy(room + length + 1, currency->code, sizeof currency->code);
    return (sl_str){room, length + sizeof currency->code};
}
