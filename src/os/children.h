/* children.h: the end of every child process at once, for a process that cannot wait for them. */
#ifndef SL_OS_CHILDREN_H
#define SL_OS_CHILDREN_H

#include "os/loop.h"

/* Sends SIGKILL to the group of each running child of the loop. */
void sl_children_kill(sl_loop *loop);

#endif
