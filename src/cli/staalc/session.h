/* session.h: what the commands of `staalc` share: loading a program, and carrying out plans. */
#ifndef SL_CLI_STAALC_SESSION_H
#define SL_CLI_STAALC_SESSION_H

#include "adapter/console/terminal.h"
#include "cli/runtime.h"
#include "host/staal/execution.h"
#include "host/staal/native.h"

typedef int st_program_user(const void *data, st_program *program, sl_console *console);

/* Gives the exit code of `use`, which is called only if the program is valid. Otherwise reports
 * why it is not, and gives the code for that. */
int st_with_program(const char *path, sl_console *console, st_program_user *use, const void *data);

/* That of --entry, or else the usual one. */
const char *st_entry_name(const sl_options *options);

enum {
    ST_INTERPRETER = 1,
    ST_NATIVE = 2,
    ST_BOTH_ENGINES = ST_INTERPRETER | ST_NATIVE
};

/* `may_be_both` is for a command that can compare the engines, and by default does if it can. */
bool st_read_engines(sl_error *error, const sl_options *options, bool may_be_both, unsigned *out);

/* Compiles it if need be, and loads it. Free `native` either way. */
bool st_make_native(sl_error *error, const st_program *program, st_native *native);

/* `staalc run` or `resume`, from here on. `native` may be NULL. Gives the exit code. */
int st_run_program(const sl_options *options, st_program *program, st_native *native,
                   sl_console *console);

/* It is never moved. */
typedef struct st_session {
    sl_runtime runtime;
    sl_terminal *terminal;
    st_execution execution;
} st_session;

/* Leaves runtime.config ready to be read into. */
void st_session_init(const sl_options *options, st_session *session);

/* Printed lines go to the descriptor `output`. */
bool st_session_start(sl_error *error, const sl_options *options, sl_console *console, int output,
                      st_session *session);

/* Returns when `execution` has ended. The caller frees that. `native` may be NULL, and so may the
 * options' console, for the session's own. */
void st_session_execute(st_session *session, st_native *native, st_execution_options options);

/* Whether or not it started. Returns when the servers are gone. */
void st_session_close(st_session *session);

#endif
