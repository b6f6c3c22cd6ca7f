/* tool_limits.h: the limits that a config puts on a tool's calls, held through the broker.
 * 1. A call counts against every limit of its tool, or against none.
 * 2. Tools that share a limit share its counters, which belong to one run.
 * 3. Amounts are added as the decimals that the tool is sent, never as binary fractions. */
#ifndef SL_EFFECT_TOOL_LIMITS_H
#define SL_EFFECT_TOOL_LIMITS_H

#include "effect/broker.h"
#include "effect/tool.h"

/* What one entry of the config allows. */
typedef struct sl_tool_limit {
    sl_str name; /* the entry's key, which no other limit has */
    /* Dotted paths into a call's first argument: `amount` is set with `each` or `max`, and `target`
     * with `only`. Otherwise they are empty. */
    sl_str amount, target;
    sl_grant grant; /* `each` and `max` are plain numbers, with the same `decimals` */
    int64_t
        window_ms; /* over which a host of many runs counts `uses` and `max`; 0 if it does not */
} sl_tool_limit;

typedef struct sl_tool_limits {
    SL_VEC(const sl_tool_limit *) entries;
} sl_tool_limits;

/* Counts the call against every limit of its tool, which has some, or against none: a refusal is
 * SL_FAULT_REFUSED. *counters is the run's, starts as no value, and is released by the run. With
 * `leaves_windows`, a limit that has a window is checked as if nothing had been used, and not
 * counted. */
bool sl_tool_limits_reserve(const sl_call *call, bool leaves_windows, sl_value *counters);

bool sl_tool_has_window(const sl_tool *tool);

/* What the call asks of one of its tool's limits. A refusal is SL_FAULT_REFUSED. */
bool sl_tool_limit_demand(const sl_call *call, const sl_tool_limit *limit, sl_demand *out);

/* Says in the error whose refusal it is. Gives false. */
bool sl_tool_limit_blame(sl_error *error, const sl_tool_limit *limit);

/* A numeric that is not negative, in units of 10^-decimals and rounded up; unset if there are too
 * many. *is_exact says whether it is set and was not rounded. */
sl_amount sl_amount_of_number(sl_value number, uint8_t decimals, bool *is_exact);

/* Takes the first key off a dotted path, with its dot. */
sl_str sl_take_key(sl_str *path);

#endif
