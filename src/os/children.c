#include "os/children.h"

#include "os/system.h"

static void kill_group(uv_handle_t *handle, void *data) {
    (void)data;
    if (handle->type == UV_PROCESS && uv_is_active(handle))
        (void)kill(-((uv_process_t *)handle)->pid, SIGKILL);
}

void sl_children_kill(sl_loop *loop) {
    uv_walk(&loop->uv, kill_group, NULL);
}
