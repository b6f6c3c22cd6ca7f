/* audit.h: compares what a run does to the world with what its journal and its limits allow. */
#ifndef SL_TESTS_AUDIT_H
#define SL_TESTS_AUDIT_H

#include "world.h"

/* As a call is handed to its adapter. */
void audit_call(world *w, sl_call *call, int64_t id, bool is_write);
/* As a write reaches its tool, which notes it in `write`. */
void audit_write(world *w, const sl_call *call, operation *write, int64_t n);

/* These are for a run that has ended. */
void audit_limits(world *w);
void audit_history(world *w, const sl_history *history);

#endif
