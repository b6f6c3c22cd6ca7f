#include "effect/tool_limits.h"

#include <stdlib.h>

#include "value/describe.h"
#include "value/json.h"

/* ---- Amounts. ---- */

/* digits × 10^exponent */
typedef struct decimal {
    int64_t digits;
    long exponent;
} decimal;

/* As JSON writes it, which takes at most 17 digits that count. */
static decimal decimal_of(double number) {
    char text[SL_NUMBER_TEXT_SIZE + 1] = {0}, room[SL_NUMBER_TEXT_SIZE];
    sl_str written = sl_number_text(number, room);
    memcpy(text, written.bytes, written.length);
    const char *point = strchr(text, '.'), *at = text;
    decimal out = {0};
    for (; *at && *at != 'e'; at++) {
        if (at == point)
            continue;
        out.exponent -= point && at > point;
        if (out.digits > (INT64_MAX - 9) / 10)
            out.exponent++; /* one of the zeros that end a long whole number */
        else
            out.digits = 10 * out.digits + (*at - '0');
    }
    if (*at)
        out.exponent += strtol(at + 1, NULL, 10);
    return out;
}

sl_amount sl_amount_of_number(sl_value number, uint8_t decimals, bool *is_exact) {
    decimal value =
        sl_is_integer(number) ? (decimal){number.as.integer} : decimal_of(sl_to_double(number));
    sl_amount amount = {true, value.digits, .decimals = decimals};
    bool has_rest = false;
    long shift = value.exponent + decimals;
    for (; shift > 0 && amount.is_set; shift--)
        amount.is_set = !__builtin_mul_overflow(amount.units, 10, &amount.units);
    for (; shift < 0; shift++) {
        has_rest |= amount.units % 10 != 0;
        amount.units /= 10;
    }
    amount.units += has_rest;
    *is_exact = amount.is_set && !has_rest;
    return amount;
}

/* ---- What a call asks of one limit. ---- */

sl_str sl_take_key(sl_str *path) {
    const char *dot = memchr(path->bytes, '.', path->length);
    sl_str key = {path->bytes, dot ? (size_t)(dot - path->bytes) : path->length};
    size_t taken = key.length + (dot != NULL);
    *path = (sl_str){path->bytes + taken, path->length - taken};
    return key;
}

static const sl_value *find(const sl_call *call, sl_str path) {
    const sl_value *found = call->argument_count > 0 ? call->arguments : NULL;
    while (found && path.length > 0)
        found = sl_object_get(*found, sl_take_key(&path));
    return found;
}

static bool refuse_value(const sl_call *call, sl_str path, const char *expected,
                         const sl_value *found) {
    return sl_fail(call->cx, SL_FAULT_REFUSED, "the argument's `%.*s` must be %s, and is %s",
                   SL_STR_ARG(path), expected, found ? sl_describe(*found).text : "missing");
}

static bool find_amount(const sl_call *call, const sl_tool_limit *limit, sl_amount *out) {
    const sl_value *found = find(call, limit->amount);
    if (!found || !sl_is_numeric(*found) || sl_to_double(*found) < 0)
        return refuse_value(call, limit->amount, "a number of 0 or more", found);
    bool has_each = limit->grant.each.is_set, is_exact;
    sl_amount bound = has_each ? limit->grant.each : limit->grant.max;
    *out = sl_amount_of_number(*found, bound.decimals, &is_exact);
    char room[SL_MONEY_TEXT_SIZE];
    return out->is_set ||
           sl_fail(call->cx, SL_FAULT_REFUSED, "%s is more than `%s: %s`", sl_show(*found).text,
                   has_each ? "each" : "max", sl_amount_text(bound, room));
}

static bool find_target(const sl_call *call, const sl_tool_limit *limit, sl_str *out) {
    const sl_value *found = find(call, limit->target);
    if (!found || !sl_is_string(*found))
        return refuse_value(call, limit->target, "a String", found);
    *out = sl_string_of(found);
    return true;
}

bool sl_tool_limit_demand(const sl_call *call, const sl_tool_limit *limit, sl_demand *out) {
    *out = (sl_demand){.has_target = limit->target.length > 0};
    return (limit->amount.length == 0 || find_amount(call, limit, &out->amount)) &&
           (!out->has_target || find_target(call, limit, &out->target));
}

/* ---- Counting. ---- */

/* The counters are an Object with a capability for each limit that a call has met. */
static bool find_capability(sl_ctx *cx, const sl_tool_limit *limit, sl_value *counters,
                            sl_value *borrowed) {
    const sl_value *known = sl_object_get(*counters, limit->name);
    if (known) {
        *borrowed = *known;
        return true;
    }
    sl_value name;
    if (!sl_string_new(cx, limit->name, &name))
        return false;
    bool ok = sl_capability_new(cx, sl_null(), &limit->grant, borrowed) &&
              sl_object_put(cx, counters, name, *borrowed);
    sl_release(cx, name);
    return ok;
}

typedef bool broker_step(sl_error *error, sl_value capability, const sl_demand *demand);

bool sl_tool_limit_blame(sl_error *error, const sl_tool_limit *limit) {
    return sl_error_set(error, SL_FAULT_REFUSED, "refused by the config's entry \"%.*s\": %s",
                        SL_STR_ARG(limit->name), error->message);
}

static bool for_each_limit(const sl_call *call, bool skips_windows, sl_value *counters,
                           broker_step *step) {
    sl_error *error = &call->cx->error;
    const sl_tool_limits *limits = call->tool->limits;
    for (uint32_t i = 0; i < limits->entries.count; i++) {
        const sl_tool_limit *limit = limits->entries.items[i];
        sl_value capability;
        sl_demand demand;
        if (skips_windows && limit->window_ms > 0)
            continue;
        if (!find_capability(call->cx, limit, counters, &capability))
            return false;
        if (!sl_tool_limit_demand(call, limit, &demand) || !step(error, capability, &demand))
            return sl_tool_limit_blame(error, limit);
    }
    return true;
}

bool sl_tool_limits_reserve(const sl_call *call, bool leaves_windows, sl_value *counters) {
    if (!sl_is_object(*counters))
        *counters = sl_empty_object();
    return for_each_limit(call, false, counters, sl_broker_allows) &&
           for_each_limit(call, leaves_windows, counters, sl_broker_reserve);
}

bool sl_tool_has_window(const sl_tool *tool) {
    for (uint32_t i = 0; tool->limits && i < tool->limits->entries.count; i++)
        if (tool->limits->entries.items[i]->window_ms > 0)
            return true;
    return false;
}
