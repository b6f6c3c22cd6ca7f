#include "runlet/codes.h"

#define RL_CODE(code, severity, title, explanation)                                                \
    const sl_diag_kind code = {#code, SL_SEVERITY_##severity, title, explanation};
#include "runlet/codes.def"
#undef RL_CODE

const sl_diag_kind *const rl_codes[] = {
#define RL_CODE(code, severity, title, explanation) &(code),
#include "runlet/codes.def"
#undef RL_CODE
};

const size_t rl_code_count = SL_COUNT(rl_codes);
