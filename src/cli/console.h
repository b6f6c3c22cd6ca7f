/* console.h: what a command has to say. It is written when the command has ended and its servers
 * are gone, so a reader that is slow holds up nothing else. */
#ifndef SL_CLI_CONSOLE_H
#define SL_CLI_CONSOLE_H

#include "base/buf.h"
#include "base/error.h"

typedef struct sl_console {
    sl_buf out, err;
    const char *error_prefix;
    int output_problem; /* an errno, once any output has been lost */
    bool json;          /* the outcome is one JSON object on standard output, whatever it is */
} sl_console;

/* Reports a bad command line, file or config, and gives the exit code. */
int sl_console_refuse(sl_console *console, const sl_error *error);

/* Whether standard error is a terminal on which colour is welcome. */
bool sl_console_wants_colour(void);

/* Writes a line to standard error at once, or drops it if nothing reads there. */
void sl_console_log(sl_str text);

/* Writes what there is so far, for a command that has no servers and reports as it goes. */
void sl_console_flush(sl_console *console);

/* Writes and frees it all. Gives `exit_code`, or 1 in place of 0 if the output was lost. */
int sl_console_finish(sl_console *console, int exit_code);

#endif
