/* passes.h: the safety rules, each of which adds its errors to the facts' diagnostics.
 * One that runs out of memory gives up, and leaves the facts' arena `failed`. */
#ifndef SL_STAAL_RULES_PASSES_H
#define SL_STAAL_RULES_PASSES_H

#include "staal/codes.h"
#include "staal/rules/spread.h"

/* E004 and E005, over the whole program. */
void st_check_budgets(st_facts *facts);

/* E008. */
void st_check_evidence(st_facts *facts, const st_function *function);

/* E101: the lambdas and named functions that this function makes into values are pure. */
void st_check_purity(const st_facts *facts, const st_function *function);

/* E006, in the function and its lambdas. */
void st_check_trust(st_flow *flow);

/* E007, and E101 for a `blind_to` entry that names no part of a parameter. `blinds` has each
 * function's st_blinds_of. */
void st_check_blinding(st_flow *flow, st_part **const *blinds);

/* E101: what an action or a `canonical` may reach, and what an action must pass on. */
void st_check_library(st_flow *flow);

#endif
