/* tool_limits.h: the limits that a config puts on a tool's calls, held through the broker. */
#ifndef SL_EFFECT_TOOL_LIMITS_H
#define SL_EFFECT_TOOL_LIMITS_H

#include "effect/tool.h"

typedef struct sl_tool_limits sl_tool_limits;

/* Counts the call against every limit of its tool, which has some, or against none: a refusal is
 * SL_FAULT_REFUSED. *counters is the run's, starts as no value, and is released by the run. */
bool sl_tool_limits_reserve(const sl_call *call, sl_value *counters);

#endif
