/* allowance.h: reads the limits that the broker holds calls to, as a config spells them.
 * What is read lives in the reader's context. */
#ifndef SL_HOST_ALLOWANCE_H
#define SL_HOST_ALLOWANCE_H

#include "effect/tool_limits.h"
#include "host/fields.h"

/* About thirty years, which leaves room to count it in microseconds. */
#define SL_DURATION_MAX_MS INT64_C(1000000000000)

/* Of a text such as "90s", "15m", "24h" or "7d"; 0 for any other. The second spells one. */
int64_t sl_duration_ms(sl_str text);
void sl_write_duration(sl_buf *out, int64_t ms);

/* The members of an entry of `tools`, as its fields were read. Each starts zeroed, which is absent,
 * except `uses`, which starts at -1. */
typedef struct sl_allowance {
    int64_t uses;
    sl_value each, max, only;
    sl_str amount, target, per;
} sl_allowance;

/* Checks them against each other, and fills all of the limit but its name. */
bool sl_allowance_read(const sl_reader *reader, const sl_path *entry, const sl_allowance *found,
                       sl_tool_limit *limit);

/* Fails if the tool's input schema leaves no call a usable value at one of the limit's paths. */
bool sl_allowance_fits(const sl_reader *reader, const sl_path *entry, const sl_tool_limit *limit,
                       sl_tool *tool);

/* Sets the grant's `only` from the List that is that member of `entry`, unless it is no value. */
bool sl_read_only(const sl_reader *reader, const sl_path *entry, sl_value list, sl_grant *grant);

#endif
