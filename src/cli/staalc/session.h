/* session.h: what the commands of `staalc` share: loading a program, and carrying out plans. */
#ifndef SL_CLI_STAALC_SESSION_H
#define SL_CLI_STAALC_SESSION_H

#include "adapter/console/terminal.h"
#include "cli/runtime.h"
#include "host/staal/execution.h"

typedef int st_program_user(const void *data, st_program *program, sl_console *console);

/* Gives the exit code of `use`, which is called only if the program is valid. Otherwise reports
 * why it is not, and gives the code for that. */
int st_with_program(const char *path, sl_console *console, st_program_user *use, const void *data);

/* That of --entry, or else the usual one. */
const char *st_entry_name(const sl_options *options);

/* `may_be_both` is for a command that can compare the engines. */
bool st_check_engine(sl_error *error, const sl_options *options, bool may_be_both);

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

/* Returns when `execution` has ended. The caller frees that. `log_path` may be NULL. */
void st_session_execute(st_session *session, st_plan *plan, const char *log_path,
                        sl_journaling journaling);

/* Whether or not it started. Returns when the servers are gone. */
void st_session_close(st_session *session);

#endif
