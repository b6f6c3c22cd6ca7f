#include "staal/codes.h"

#define ST_CODE(code, title, explanation)                                                          \
    const sl_diag_kind code = {#code, SL_SEVERITY_ERROR, title, explanation};
#include "staal/codes.def"
#undef ST_CODE

const sl_diag_kind *const st_codes[] = {
#define ST_CODE(code, title, explanation) &(code),
#include "staal/codes.def"
#undef ST_CODE
};

const size_t st_code_count = SL_COUNT(st_codes);
