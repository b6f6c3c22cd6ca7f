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

const sl_diag_kind *rl_code_find(sl_str code) {
    for (size_t i = 0; i < rl_code_count; i++)
        if (sl_str_equal(code, sl_str_of(rl_codes[i]->code)))
            return rl_codes[i];
    return NULL;
}
