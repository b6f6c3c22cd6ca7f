/* grant.h: the limits on a capability, as a type or an operator states them. Each may be absent. */
#ifndef SL_EFFECT_GRANT_H
#define SL_EFFECT_GRANT_H

#include "base/str.h"

/* A count of minor units. */
typedef struct sl_amount {
    bool is_set;
    int64_t units;
    const struct sl_currency *currency; /* NULL for a plain number */
    uint8_t decimals;                   /* of a plain number: its unit is 10^-decimals */
} sl_amount;

enum {
    SL_AMOUNT_MAX_DECIMALS = 18
};

typedef struct sl_grant {
    sl_amount max, each;
    bool has_uses, has_only;
    uint64_t uses;
    const sl_str *only; /* patterns: a text in which one `*` may stand for any run of characters */
    size_t only_count;
} sl_grant;

static inline bool sl_grant_has_limits(const sl_grant *grant) {
    return grant->max.is_set || grant->each.is_set || grant->has_uses || grant->has_only;
}

/* Not empty, and with at most one `*`. */
bool sl_pattern_is_valid(sl_str pattern);
bool sl_pattern_matches(sl_str pattern, sl_str target);
/* Whether `outer` matches everything that `inner` does. */
bool sl_pattern_contains(sl_str outer, sl_str inner);

#endif
