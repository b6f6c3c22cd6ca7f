/* codes.h: Staal's error codes, from the one table in codes.def. */
#ifndef SL_STAAL_CODES_H
#define SL_STAAL_CODES_H

#include "base/diag.h"

/* Each row is a constant named by its code, such as E101. */
#define ST_CODE(code, title, explanation) extern const sl_diag_kind code;
#include "staal/codes.def"
#undef ST_CODE

extern const sl_diag_kind *const st_codes[];
extern const size_t st_code_count;

#endif
