/* codes.h: Runlet's error, warning and failure codes, from the one table in codes.def. */
#ifndef SL_RUNLET_CODES_H
#define SL_RUNLET_CODES_H

#include "base/diag.h"

/* Each row is a constant named by its code, such as RL2101. */
#define RL_CODE(code, severity, title, explanation) extern const sl_diag_kind code;
#include "runlet/codes.def"
#undef RL_CODE

extern const sl_diag_kind *const rl_codes[];
extern const size_t rl_code_count;

#endif
