/* work.h: runs a function that blocks on another thread, so that the loop goes on. */
#ifndef SL_OS_WORK_H
#define SL_OS_WORK_H

#include "os/loop.h"

/* Belongs to the caller, but must last until `finish` is called. Work cannot be called back, and
 * sl_loop_close waits for it. */
typedef struct sl_work {
    void (*perform)(struct sl_work *work); /* on another thread */
    void (*finish)(struct sl_work *work);  /* then from the loop; it may free the work */
    sl_link link;
} sl_work;

bool sl_work_start(sl_error *error, sl_loop *loop, sl_work *work);

#endif
