/* actions.h: the capabilities that the runtime itself performs: net, fs and db. */
#ifndef SL_STAAL_CORE_ACTIONS_H
#define SL_STAAL_CORE_ACTIONS_H

#include "effect/target.h"

/* The types are in the letters of types/letters.c. */
typedef struct st_action_row {
    const char *path;
    sl_target_kind target;
    const char *parameters;
    uint32_t required; /* the parameters after these may be left out */
    char result;
    const char *usage;
} st_action_row;

extern const st_action_row st_actions[];
extern const size_t st_action_count;

/* NULL if the runtime has no such capability. */
const st_action_row *st_action_find(sl_str path);

/* Whether a dotted path is `family`, or lies under it. */
bool st_path_is_under(sl_str path, const char *family);

/* Whether it lies under net, fs or db, where only the table's paths exist. */
bool st_path_is_reserved(sl_str path);

#endif
