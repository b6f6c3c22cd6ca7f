/* needs.h: all that decides what a Runlet program does, besides its source and its tools' answers:
 * the limits, the inputs that it names and the tools that it calls. A resume needs the same. */
#ifndef SL_HOST_NEEDS_H
#define SL_HOST_NEEDS_H

#include "host/inputs.h"

/* Appends them as a JSON object, for a program that has been checked. Inputs, schemas and the
 * limits of tools appear as hashes. `cx` is frozen, and gets the error. */
bool sl_needs_write(sl_ctx *cx, const sl_execution *execution, const sl_bound_inputs *inputs,
                    sl_buf *out);

/* Refuses the first of those in `then` that `now` lacks or has otherwise, as SL_FAULT_USAGE. What
 * is only in `now` is passed over, so that a later version may need more. */
bool sl_needs_compare(const sl_reader *reader, const sl_host *host, sl_value then, sl_value now);

#endif
