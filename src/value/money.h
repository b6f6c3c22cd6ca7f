/* money.h: exact amounts: a count of minor units, never negative, and a currency. */
#ifndef SL_VALUE_MONEY_H
#define SL_VALUE_MONEY_H

#include "value/value.h"

typedef struct sl_currency {
    char code[4];
    uint8_t decimals;
} sl_currency;

enum {
    SL_CURRENCY_COUNT = 10,
    SL_MONEY_TEXT_SIZE = 32
};

extern const sl_currency sl_currencies[SL_CURRENCY_COUNT];

/* NULL if there is no such currency. */
const sl_currency *sl_currency_find(sl_str code);

static inline sl_value sl_money(int64_t minor_units, const sl_currency *currency) {
    return sl_tagged(SL_TAG_MONEY | (uint64_t)(currency - sl_currencies) << 8,
                     (uint64_t)minor_units);
}

static inline bool sl_is_money(sl_value value) {
    return sl_tag_of(value) == SL_TAG_MONEY;
}

/* Its minor units are money.as.integer. */
static inline const sl_currency *sl_currency_of(sl_value money) {
    return &sl_currencies[money.head >> 8];
}

void sl_fail_currencies(sl_ctx *cx, const char *operation, sl_value a, sl_value b);

/* Fails, naming the operation, unless both amounts have one currency. Two Integers pass. */
static inline bool sl_same_currency(sl_ctx *cx, const char *purpose, sl_value a, sl_value b) {
    return SL_LIKELY(a.head == b.head) || (sl_fail_currencies(cx, purpose, a, b), false);
}

/* Reads digits with an optional fraction. Gives what is wrong with them, or NULL. */
const char *sl_money_read(sl_str amount, const sl_currency *currency, sl_value *out);

/* `3.50 USD`, which ends in NUL; and `3.50`. */
sl_str sl_money_text(sl_value money, char room[SL_MONEY_TEXT_SIZE]);
sl_str sl_money_amount(sl_value money, char room[SL_MONEY_TEXT_SIZE]);

#endif
