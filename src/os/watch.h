/* watch.h: waits for a descriptor to be ready. Borrows the loop and the descriptor. */
#ifndef SL_OS_WATCH_H
#define SL_OS_WATCH_H

#include "os/loop.h"

enum {
    SL_READABLE = 1,
    SL_WRITABLE = 2
};

typedef struct sl_watch sl_watch;

/* A descriptor with an error is ready in every way that is waited for. It may close the watch. */
typedef void sl_on_ready(void *data, int fd, unsigned ways);

/* It waits for nothing yet. */
bool sl_watch_open(sl_error *error, sl_loop *loop, int fd, sl_on_ready *on_ready, void *data,
                   sl_watch **out);

void sl_watch_for(sl_watch *watch, unsigned ways);

/* Comes before the descriptor is closed. `watch` may be NULL. */
void sl_watch_close(sl_watch *watch);

#endif
