/* lower.h: core functions to VM code. */
#ifndef SL_STAAL_LOWER_LOWER_H
#define SL_STAAL_LOWER_LOWER_H

#include "staal/core/core.h"
#include "vm/code.h"

/* Code that calls `entry`, and holds what that can reach. It borrows the core, which has no errors.
 * The entry's arguments come from st_begin (see runtime/routines.h), and the run's result is the
 * entry's. Fails only when out of memory. */
bool st_lower(sl_error *error, const st_core *core, const st_function *entry, sl_code **out);

/* Likewise, but it holds what any entry can reach, and each function is the same whichever `entry`
 * is. So one compiled form suits them all. With NULL for `entry`, it is not to be run. */
bool st_lower_all(sl_error *error, const st_core *core, const st_function *entry, sl_code **out);

/* Computes a constant's or a default's expression, which has no errors, reads no variable and calls
 * no function. The value belongs to `frozen`, which also gets the error. */
bool st_evaluate(sl_ctx *frozen, const st_expr *expr, sl_value *out);

#endif
