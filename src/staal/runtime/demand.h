/* demand.h: the amount and the target of an adapter's action. */
#ifndef SL_STAAL_RUNTIME_DEMAND_H
#define SL_STAAL_RUNTIME_DEMAND_H

#include "staal/core/type.h"
#include "value/value.h"

/* Borrowed from the arguments. Each is null until one is found. */
typedef struct st_demand {
    sl_value amount, target;
} st_demand;

/* Looks through one more argument for the first Money and the first Text. The argument has JSON,
 * which bounds its depth and its size. */
bool st_demand_search(sl_ctx *cx, st_demand *demand, const st_type *type, sl_value value);

#endif
