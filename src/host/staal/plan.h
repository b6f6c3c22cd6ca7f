/* plan.h: a run config, checked against its program: all that is known before a run starts.
 * A plan lives in the context of the sl_config that it was read with, and borrows the program.
 * A mistake is SL_FAULT_USAGE, and names the config's file and the path in it. */
#ifndef SL_HOST_STAAL_PLAN_H
#define SL_HOST_STAAL_PLAN_H

#include "host/config.h"
#include "host/staal/arguments.h"
#include "host/staal/settings.h"

typedef struct st_plan {
    st_program *program;
    const st_function *entry;
    st_arguments arguments;
    st_settings settings;
    sl_value document; /* the config as JSON; no value for a test */
} st_plan;

/* Each takes a config fresh from sl_config_init, and a program with no errors. Free the plan
 * whether or not they succeed. */

/* Reads the config's file, and puts its servers in `config`. */
bool st_plan_read(sl_error *error, st_program *program, sl_config *config, st_plan *out);

/* Likewise for a document that comes from a manifest, which is the config's file. Names of files
 * start from there, and a mistake does not name it. */
bool st_plan_of_tool(sl_error *error, st_program *program, sl_config *config, sl_value document,
                     bool has_inputs, st_plan *out);

/* The plan of a config that holds only an entry and inputs, each of which is NAME=VALUE. */
bool st_plan_from_words(sl_error *error, st_program *program, sl_config *config, const char *entry,
                        const char *const *inputs, size_t input_count, st_plan *out);

/* What all tests share: the config's file, if it has one, over a script with no replies and the
 * simulated adapter. */
bool st_test_settings_read(sl_error *error, sl_config *config, st_settings *out);

/* The plan of one test, which may prove not to have a test's signature. */
bool st_plan_test(sl_error *error, st_program *program, sl_config *config, const st_function *test,
                  const st_settings *settings, st_plan *out);

void st_plan_free(st_plan *plan);

#endif
