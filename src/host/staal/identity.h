/* identity.h: what a Staal run's journal is of: the hashes of its program and its config. */
#ifndef SL_HOST_STAAL_IDENTITY_H
#define SL_HOST_STAAL_IDENTITY_H

#include "host/staal/plan.h"

/* Neither file names, nor the config's layout, nor the environment count. The plan is no test's. */
bool st_identity_of(sl_error *error, const st_plan *plan, sl_identity *out);

/* Its hash of the program. False: out of memory. */
bool st_fingerprint(const st_program *program, char out[SL_SHA256_HEX_SIZE]);

#endif
