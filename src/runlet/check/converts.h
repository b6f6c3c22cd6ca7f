/* converts.h: whether some value of one schema could be converted to another. */
#ifndef SL_RUNLET_CHECK_CONVERTS_H
#define SL_RUNLET_CHECK_CONVERTS_H

#include "runlet/check/checker.h"

enum {
    RL_COMPARED_DEPTH = 32 /* anything may convert below this */
};

typedef enum rl_conversions {
    RL_NO_CONVERSION,
    RL_ALL_BUT_TEXT,
    RL_ALL_CONVERSIONS
} rl_conversions;

/* The innermost part that cannot convert. */
typedef struct rl_mismatch {
    enum {
        RL_WRONG_KIND,
        RL_UNKNOWN_KEY,
        RL_MISSING_KEY
    } reason;
    const sl_schema *given, *wanted;
    sl_str key;
    sl_str path[RL_COMPARED_DEPTH]; /* outermost first; no bytes stands for any element */
    uint32_t path_length;
} rl_mismatch;

/* False only if the schemas prove that none can; then *why, unless NULL, says where. */
bool rl_may_convert(rl_checker *c, const sl_schema *given, const sl_schema *wanted,
                    rl_conversions allowed, rl_mismatch *why);

#endif
