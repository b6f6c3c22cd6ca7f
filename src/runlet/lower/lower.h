/* lower.h: a checked tree to VM code. */
#ifndef SL_RUNLET_LOWER_LOWER_H
#define SL_RUNLET_LOWER_LOWER_H

#include "runlet/syntax/tree.h"
#include "vm/code.h"

/* With `observed`, the code reports its graph. Uses the lowering's fields of the tree, and fails
 * only when out of memory. The code borrows the tools that it calls. */
bool rl_lower(sl_error *error, rl_tree *tree, bool observed, sl_code **out);

#endif
