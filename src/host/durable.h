/* durable.h: the part of a Runlet execution that only one with a journal has. The journal's start
 * keeps its "setup": whether it is healed, the inputs that it was given, and its needs.
 * A failure is left in the execution's `error`. */
#ifndef SL_HOST_DURABLE_H
#define SL_HOST_DURABLE_H

#include "host/inputs.h"

typedef struct sl_durable {
    sl_journal *journal;
    sl_secrets secrets;
    sl_identity identity;
    sl_buf source;
    sl_ctx cx;      /* frozen */
    sl_value needs; /* of a resumed run: those that it began with */
} sl_durable;

/* Before parsing: sets the execution's `durable`, and amends its options. For a resume, it opens
 * the journal. */
bool sl_durable_begin(sl_execution *execution);

/* After checking: one for a new run, and one for a resume, which it refuses if a need has changed.
 */
bool sl_durable_create(sl_execution *execution, const sl_bound_inputs *inputs);
bool sl_durable_compare(sl_execution *execution, const sl_bound_inputs *inputs);

/* Accepts NULL. */
void sl_durable_free(sl_durable *durable);

#endif
