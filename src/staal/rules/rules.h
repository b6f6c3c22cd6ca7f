/* rules.h: the safety rules that follow values and calls through a whole program. */
#ifndef SL_STAAL_RULES_RULES_H
#define SL_STAAL_RULES_RULES_H

#include "base/diag.h"
#include "staal/core/core.h"

/* Reports E004 to E008, and the E101s that depend on what a function can reach or reveal. Fills in
 * the rules' fields of each function. The core may have errors already. */
void st_check_rules(st_core *core, sl_diags *diags);

#endif
