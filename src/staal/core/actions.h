/* actions.h: the capabilities that the runtime itself performs: net, fs, db and ffi. */
#ifndef SL_STAAL_CORE_ACTIONS_H
#define SL_STAAL_CORE_ACTIONS_H

#include "effect/target.h"
#include "effect/tool.h"

/* What an action is made of, and answered with. */
typedef enum st_own_form {
    ST_OWN_HTTP,
    ST_OWN_EXCHANGE,
    ST_OWN_ACCEPT,
    ST_OWN_REPLY,
    ST_OWN_READ,
    ST_OWN_WRITE,
    ST_OWN_QUERY,
    ST_OWN_EXECUTE,
    ST_OWN_C_CALL
} st_own_form;

/* The types are in the letters of types/letters.c. */
typedef struct st_action_row {
    const char *path;
    sl_target_kind target;
    const char *parameters;
    uint32_t required; /* the parameters after these may be left out */
    char result;
    const char *usage;
    st_own_form form;
    sl_effect_class effect; /* a grant can make an unsafe one idempotent, but for an exchange */
    bool may_spend;         /* a library's action that fails after it is still charged */
} st_action_row;

extern const st_action_row st_actions[];
extern const size_t st_action_count;

/* Stands for every C function. */
extern const st_action_row st_c_call;

/* NULL if the runtime has no such capability. */
const st_action_row *st_action_find(sl_str path);

/* Whether a dotted path is `family`, or lies under it. */
bool st_path_is_under(sl_str path, const char *family);

/* Whether it lies under net, fs or db, where only the table's paths exist. */
bool st_path_is_reserved(sl_str path);

#endif
