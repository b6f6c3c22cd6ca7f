#include "os/watch.h"

#include <assert.h>
#include <stdlib.h>

#include "os/system.h"

static_assert((int)SL_READABLE == UV_READABLE && (int)SL_WRITABLE == UV_WRITABLE, "as libuv's");

struct sl_watch {
    uv_poll_t poll;
    sl_loop *loop;
    int fd;
    unsigned ways;
    sl_on_ready *on_ready;
    void *data;
};

static void on_poll(uv_poll_t *poll, int status, int ways) {
    sl_watch *watch = SL_CONTAINER_OF(poll, sl_watch, poll);
    /* libuv has stopped the handle, but whether to go on is the owner's choice. */
    if (status < 0)
        (void)uv_poll_start(poll, (int)watch->ways, on_poll);
    sl_loop_update_now(watch->loop);
    watch->on_ready(watch->data, watch->fd, status < 0 ? watch->ways : (unsigned)ways);
}

bool sl_watch_open(sl_error *error, sl_loop *loop, int fd, sl_on_ready *on_ready, void *data,
                   sl_watch **out) {
    sl_watch *watch = malloc(sizeof *watch);
    if (!watch)
        return sl_error_no_memory(error);
    *watch = (sl_watch){.loop = loop, .fd = fd, .on_ready = on_ready, .data = data};
    int code = uv_poll_init(&loop->uv, &watch->poll, fd);
    if (code != 0) {
        free(watch);
        return sl_system_fail(error, "watch a connection", code);
    }
    *out = watch;
    return true;
}

void sl_watch_for(sl_watch *watch, unsigned ways) {
    if (ways != watch->ways)
        (void)uv_poll_start(&watch->poll, (int)ways, on_poll);
    watch->ways = ways;
}

static void on_closed(uv_handle_t *handle) {
    sl_watch *watch = SL_CONTAINER_OF(handle, sl_watch, poll);
    watch->loop->closing--;
    free(watch);
}

void sl_watch_close(sl_watch *watch) {
    if (!watch)
        return;
    watch->loop->closing++;
    uv_close((uv_handle_t *)&watch->poll, on_closed);
}
