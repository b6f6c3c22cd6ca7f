/* explain.h: the `explain` command, on one language's codes. */
#ifndef SL_CLI_EXPLAIN_H
#define SL_CLI_EXPLAIN_H

#include "base/diag.h"
#include "cli/options.h"

/* Explains the operand, or lists all the codes if there is none. Gives the exit code. */
int sl_explain(const sl_options *options, const sl_diag_kind *const *codes, size_t count,
               sl_console *console);

#endif
