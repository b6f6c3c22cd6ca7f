/* broker.h: capabilities, and whether one allows an action.
 * A capability is a counted value of its run, so one that is no longer held costs nothing.
 * 1. An action must be within the limits of its capability and of every ancestor, and counts
 *    against them all. So narrowing can only take authority away.
 * 2. An amount is reserved before the action is sent, so actions in flight cannot overspend.
 * 3. A refusal changes nothing. */
#ifndef SL_EFFECT_BROKER_H
#define SL_EFFECT_BROKER_H

#include "effect/grant.h"
#include "value/money.h"

/* What an action asks for. Its amount and its target may be unknown. */
typedef struct sl_demand {
    sl_amount amount;
    bool has_target;
    sl_str target;
} sl_demand;

/* What has been used of some limits. The units are those of their `max`, and no more than it. */
typedef struct sl_tally {
    int64_t uses, units;
} sl_tally;

/* A refusal is SL_FAULT_REFUSED, and names the limit. */
bool sl_grant_allows(sl_error *error, const sl_grant *limits, sl_tally so_far,
                     const sl_demand *demand);

static inline bool sl_is_capability(sl_value value) {
    return sl_tag_of(value) == SL_TAG_CAPABILITY;
}

/* These borrow `limits` for as long as the capability lives. `subject` is the caller's value for
 * what it grants, which narrowing keeps. */
bool sl_capability_new(sl_ctx *cx, sl_value subject, const sl_grant *limits, sl_value *out);
bool sl_capability_narrow(sl_ctx *cx, sl_value parent, const sl_grant *limits, sl_value *out);

/* Borrowed. */
sl_value sl_capability_subject(sl_value capability);

/* Whether it or an ancestor has `uses` or `max`, so that the order of actions can matter. */
bool sl_capability_is_counted(sl_value capability);

/* Changes nothing. A refusal is SL_FAULT_REFUSED, and names the limit. */
bool sl_broker_allows(sl_error *error, sl_value capability, const sl_demand *demand);

/* Likewise, but then counts one use and reserves the amount. */
bool sl_broker_reserve(sl_error *error, sl_value capability, const sl_demand *demand);

/* Once at most for a reservation, when its action certainly spent nothing. The use stays counted.
 */
void sl_broker_give_back(sl_value capability, sl_amount amount);

/* As messages show it: `3.50 USD`, or a plain number. */
const char *sl_amount_text(sl_amount amount, char room[SL_MONEY_TEXT_SIZE]);

#endif
