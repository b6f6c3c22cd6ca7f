/* intrinsics.h: Runlet's pure library: text, regex, list, json, number and time. */
#ifndef SL_RUNLET_INTRINSICS_INTRINSICS_H
#define SL_RUNLET_INTRINSICS_INTRINSICS_H

#include "vm/native.h"

extern const sl_native rl_intrinsics[];
extern const size_t rl_intrinsic_count;

/* By dotted name; NULL if there is none. */
const sl_native *rl_intrinsic_find(sl_str name);

#endif
