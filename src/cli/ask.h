/* ask.h: asks the owner, on the terminal that is standard input. All of it blocks. */
#ifndef SL_CLI_ASK_H
#define SL_CLI_ASK_H

#include "base/buf.h"

bool sl_can_ask(void);

/* Shows a numbered list of `count` items, and asks for which of them to do what `verb` says. Sets
 * chosen[i] for each. False if input ends, or a signal comes, before an answer. */
bool sl_ask_which(sl_str list, size_t count, const char *verb, bool *chosen);

#endif
