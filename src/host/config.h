/* config.h: what the owner has set: servers, inputs, rules for tools, and limits.
 * A config owns all that it points to, is never moved, and does not change once it is read. */
#ifndef SL_HOST_CONFIG_H
#define SL_HOST_CONFIG_H

#include "effect/run.h"
#include "host/launch.h"
#include "host/rules.h"

typedef enum sl_format {
    SL_FORMAT_JSON,
    SL_FORMAT_TOON
} sl_format;

/* By sl_format, and then NULL. */
extern const char *const sl_format_names[];

typedef struct sl_settings {
    sl_limits limits;
    sl_retry retry;
    int result_format; /* an sl_format */
    bool written_order;
    int64_t reply_within_ms; /* the gateway's */
} sl_settings;

/* Those of a single run; the gateway has its own. */
extern const sl_settings sl_default_settings;

/* The keys of `limits` and of `retry`. */
extern const sl_field sl_limit_fields[], sl_retry_fields[];

typedef struct sl_input {
    sl_str name;
    sl_value value; /* frozen */
} sl_input;

typedef SL_VEC(sl_input) sl_inputs;

/* Adds an Object's entries in key order. `cx` is the frozen context that holds it, and them. */
bool sl_inputs_add(sl_error *error, sl_ctx *cx, sl_value object, sl_inputs *inputs);

typedef struct sl_config {
    sl_settings settings;
    sl_inputs inputs; /* in order of name */
    sl_launches servers;
    sl_rules rules;
    const char *journals; /* the gateway's folder; NULL if there is no home to put it in */
    const char *path;     /* NULL if there is no file */
    sl_ctx cx;            /* frozen */
    sl_workspace workspace;
} sl_config;

typedef struct sl_setup {
    const char *config_path;         /* NULL for the user's own config, which need not exist */
    const char *const *server_paths; /* other clients' files; the first entry of a name wins */
    size_t server_path_count;
    bool leaves_out_servers; /* so the variables that they name need not be set */
} sl_setup;

/* The user's own, whether or not they exist. NULL if there is no home, or no memory. */
const char *sl_default_config_path(sl_arena *arena);
const char *sl_default_journals_path(sl_arena *arena);
const char *sl_default_cache_path(sl_arena *arena); /* for native code */

/* Makes one that holds nothing yet, for another reader to fill. */
void sl_config_init(sl_config *config, const char *path, const sl_settings *defaults);

/* Starts the error's message with the config's file, if there is one. Gives false. */
bool sl_config_blame(sl_error *error, const sl_config *config);

/* Free the config whether or not this succeeds. A mistake is SL_FAULT_USAGE. */
bool sl_config_read(sl_error *error, const sl_setup *setup, const sl_settings *defaults,
                    sl_config *config);
void sl_config_free(sl_config *config);

#endif
