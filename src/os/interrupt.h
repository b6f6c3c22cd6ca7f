/* interrupt.h: requests from outside that this process end: SIGINT, SIGTERM and SIGHUP.
 * While they are watched they do not end it. A watch does not keep the loop running. */
#ifndef SL_OS_INTERRUPT_H
#define SL_OS_INTERRUPT_H

#include "os/loop.h"

typedef struct sl_interrupts sl_interrupts;

/* `on_signal` is called from the loop for each one, and may close the watch. */
bool sl_interrupts_watch(sl_error *error, sl_loop *loop, void (*on_signal)(void *data, int number),
                         void *data, sl_interrupts **out);

/* Before the loop is closed. The signals get their default effect back. */
/* Whether a signal waits for the loop, which is being held up. `interrupts` is an sl_interrupts. */
bool sl_interrupts_are_pending(void *interrupts);

void sl_interrupts_close(sl_interrupts *interrupts);

#endif
