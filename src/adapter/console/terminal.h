/* terminal.h: a program's console: printed lines, the clock, chance, and standard input.
 * Borrows the loop. Standard input is left alone until a line is asked for. */
#ifndef SL_ADAPTER_CONSOLE_TERMINAL_H
#define SL_ADAPTER_CONSOLE_TERMINAL_H

#include "effect/services.h"
#include "os/loop.h"

typedef struct sl_terminal sl_terminal;

/* Each printed line is written to the descriptor `output` before its call is answered, so it comes
 * ahead of whatever is written there afterwards. */
bool sl_terminal_open(sl_error *error, sl_loop *loop, int output, sl_terminal **out);
const sl_console_tools *sl_terminal_tools(const sl_terminal *terminal);

/* After the runs that use it are freed, and before the loop is closed. `terminal` may be NULL. */
void sl_terminal_close(sl_terminal *terminal);

#endif
