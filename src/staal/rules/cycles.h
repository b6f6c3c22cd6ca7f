/* cycles.h: orders functions so that callees come first, and finds those that call themselves. */
#ifndef SL_STAAL_RULES_CYCLES_H
#define SL_STAAL_RULES_CYCLES_H

#include "staal/rules/facts.h"

typedef struct st_call_order {
    st_summary **functions; /* all of them, each after its callees outside its own cycle */
    /* By a function's index: a call in its body that can lead back to it, or NULL. */
    const st_expr **recursion;
} st_call_order;

typedef bool st_use_filter(const st_use *use);

/* Follows only the uses that pass. The result is in the facts' arena; false when out of memory. */
bool st_order_calls(st_facts *facts, st_use_filter *follows, st_call_order *out);

#endif
