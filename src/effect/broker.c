#include "effect/broker.h"

#include <inttypes.h>
#include <stdio.h>

#include "value/json.h"

/* A capability is stored as a list of these, which frees a chain of any length in a loop. Its two
 * counters change in place: that every holder sees them is their purpose. */
enum {
    LIMITS,
    SUBJECT,
    SPENT, /* or reserved; never more than `max`, and 0 without one */
    USED,  /* likewise, for `uses` */
    PARENT,
    FIELD_COUNT
};

enum {
    SHOWN_BYTES = 200, /* of a target or a pattern */
    SHOWN_PATTERNS = 4
};

/* NULL for a root's parent. */
static sl_value *fields_of(sl_value capability) {
    return sl_is_capability(capability) ? capability.as.list->items : NULL;
}

static const sl_grant *limits_of(const sl_value *fields) {
    return fields[LIMITS].as.pointer;
}

static bool make(sl_ctx *cx, sl_value subject, const sl_grant *limits, sl_value parent,
                 sl_value *out) {
    sl_value list, fields[FIELD_COUNT] = {
                       [LIMITS] = sl_tagged(SL_TAG_INTEGER, (uintptr_t)limits),
                       [SUBJECT] = sl_retain(subject),
                       [SPENT] = sl_integer(0),
                       [USED] = sl_integer(0),
                       [PARENT] = sl_retain(parent),
                   };
    if (!sl_list_take(cx, fields, FIELD_COUNT, &list))
        return false;
    *out = sl_tagged(SL_TAG_CAPABILITY | cx->counted, list.as.bits);
    return true;
}

bool sl_capability_new(sl_ctx *cx, sl_value subject, const sl_grant *limits, sl_value *out) {
    return make(cx, subject, limits, sl_null(), out);
}

bool sl_capability_narrow(sl_ctx *cx, sl_value parent, const sl_grant *limits, sl_value *out) {
    return make(cx, sl_capability_subject(parent), limits, parent, out);
}

sl_value sl_capability_subject(sl_value capability) {
    return capability.as.list->items[SUBJECT];
}

bool sl_capability_is_counted(sl_value capability) {
    for (const sl_value *at = fields_of(capability); at; at = fields_of(at[PARENT]))
        if (limits_of(at)->has_uses || limits_of(at)->max.is_set)
            return true;
    return false;
}

const char *sl_amount_text(sl_amount amount, char room[SL_MONEY_TEXT_SIZE]) {
    if (amount.currency)
        return sl_money_text(sl_money(amount.units, amount.currency), room).bytes;
    int decimals = amount.decimals;
    for (; decimals > 0 && amount.units % 10 == 0; decimals--)
        amount.units /= 10;
    int length = snprintf(room, SL_MONEY_TEXT_SIZE, "%0*" PRId64, decimals + 1, amount.units);
    if (decimals > 0) {
        char *point = room + length - decimals;
        memmove(point + 1, point, (size_t)decimals + 1);
        *point = '.';
    }
    return room;
}

/* ---- Each limit. ---- */

static bool allows_amount(sl_error *error, const char *name, sl_amount limit, int64_t spent,
                          sl_amount amount) {
    sl_amount left = {true, limit.units - spent, limit.currency, limit.decimals};
    bool is_known = amount.is_set && amount.units >= 0;
    if (!limit.is_set ||
        (is_known && amount.currency == limit.currency && amount.units <= left.units))
        return true;
    char rooms[3][SL_MONEY_TEXT_SIZE];
    const char *whole = sl_amount_text(limit, rooms[0]);
    if (!is_known)
        return sl_error_set(error, SL_FAULT_REFUSED,
                            "the action has no amount to hold against `%s: %s`", name, whole);
    const char *asked = sl_amount_text(amount, rooms[1]);
    if (amount.currency != limit.currency)
        return sl_error_set(error, SL_FAULT_REFUSED, "%s is not in the currency of `%s: %s`", asked,
                            name, whole);
    if (spent == 0)
        return sl_error_set(error, SL_FAULT_REFUSED, "%s is more than `%s: %s`", asked, name,
                            whole);
    return sl_error_set(error, SL_FAULT_REFUSED, "%s is more than the %s left of `%s: %s`", asked,
                        sl_amount_text(left, rooms[2]), name, whole);
}

static void add_quoted(sl_buf *out, sl_str text) {
    sl_json_write_string(out, sl_str_clip(text, SHOWN_BYTES));
    if (text.length > SHOWN_BYTES)
        sl_buf_add(out, SL_STR("…"));
}

static bool refuse_target(sl_error *error, const sl_grant *limits, const sl_demand *demand) {
    sl_buf why = {0};
    if (demand->has_target)
        add_quoted(&why, demand->target);
    sl_buf_add_cstr(&why, demand->has_target ? " matches nothing in `only: ["
                                             : "the action has no target to hold against `only: [");
    for (size_t i = 0; i < limits->only_count && i < SHOWN_PATTERNS; i++) {
        sl_buf_add_cstr(&why, i > 0 ? ", " : "");
        add_quoted(&why, limits->only[i]);
    }
    sl_error_set(error, SL_FAULT_REFUSED, "%s%s]`", sl_buf_cstr(&why),
                 limits->only_count > SHOWN_PATTERNS ? ", …" : "");
    sl_buf_free(&why);
    return false;
}

static bool allows_target(sl_error *error, const sl_grant *limits, const sl_demand *demand) {
    for (size_t i = 0; demand->has_target && i < limits->only_count; i++)
        if (sl_pattern_matches(limits->only[i], demand->target))
            return true;
    return !limits->has_only || refuse_target(error, limits, demand);
}

static bool allows_use(sl_error *error, const sl_grant *limits, uint64_t used) {
    return !limits->has_uses || used < limits->uses ||
           sl_error_set(error, SL_FAULT_REFUSED, "no use is left of `uses: %" PRIu64 "`",
                        limits->uses);
}

bool sl_grant_allows(sl_error *error, const sl_grant *limits, sl_tally so_far,
                     const sl_demand *demand) {
    return allows_amount(error, "each", limits->each, 0, demand->amount) &&
           allows_amount(error, "max", limits->max, so_far.units, demand->amount) &&
           allows_use(error, limits, (uint64_t)so_far.uses) && allows_target(error, limits, demand);
}

/* ---- The chain. ---- */

bool sl_broker_allows(sl_error *error, sl_value capability, const sl_demand *demand) {
    for (const sl_value *at = fields_of(capability); at; at = fields_of(at[PARENT]))
        if (!sl_grant_allows(error, limits_of(at),
                             (sl_tally){at[USED].as.integer, at[SPENT].as.integer}, demand))
            return false;
    return true;
}

bool sl_broker_reserve(sl_error *error, sl_value capability, const sl_demand *demand) {
    if (!sl_broker_allows(error, capability, demand))
        return false;
    for (sl_value *at = fields_of(capability); at; at = fields_of(at[PARENT])) {
        at[USED].as.bits += limits_of(at)->has_uses;
        if (limits_of(at)->max.is_set)
            at[SPENT].as.integer += demand->amount.units;
    }
    return true;
}

void sl_broker_give_back(sl_value capability, sl_amount amount) {
    for (sl_value *at = fields_of(capability); at; at = fields_of(at[PARENT]))
        if (limits_of(at)->max.is_set)
            at[SPENT].as.integer -= amount.units;
}
