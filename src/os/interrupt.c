#include "os/interrupt.h"

#include <poll.h>
#include <stdlib.h>

#include "os/system.h"

static const int watched[] = {SIGINT, SIGTERM, SIGHUP};

struct sl_interrupts {
    sl_loop *loop;
    uv_signal_t handles[SL_COUNT(watched)];
    size_t open_handles;
    void (*on_signal)(void *data, int number);
    void *data;
};

static void on_caught(uv_signal_t *handle, int number) {
    sl_interrupts *interrupts = handle->data;
    sl_loop_update_now(interrupts->loop);
    interrupts->on_signal(interrupts->data, number);
}

static void on_closed(uv_handle_t *handle) {
    sl_interrupts *interrupts = handle->data;
    interrupts->loop->closing--;
    if (--interrupts->open_handles == 0)
        free(interrupts);
}

/* Whoever started us with a signal ignored, as nohup does, meant it to stay so. */
static bool is_ignored(int number) {
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

bool sl_interrupts_watch(sl_error *error, sl_loop *loop, void (*on_signal)(void *data, int number),
                         void *data, sl_interrupts **out) {
    sl_interrupts *interrupts = malloc(sizeof *interrupts);
    if (!interrupts)
        return sl_error_no_memory(error);
    *interrupts = (sl_interrupts){
        .loop = loop, .open_handles = SL_COUNT(watched), .on_signal = on_signal, .data = data};
    /* These fail only for a signal that cannot be caught: the loop already has its signal pipe. */
    for (size_t i = 0; i < SL_COUNT(watched); i++) {
        uv_signal_t *handle = &interrupts->handles[i];
        (void)uv_signal_init(&loop->uv, handle);
        handle->data = interrupts;
        uv_unref((uv_handle_t *)handle);
        if (watched[i] != SIGHUP || !is_ignored(SIGHUP))
            (void)uv_signal_start(handle, on_caught, watched[i]);
    }
    *out = interrupts;
    return true;
}

bool sl_interrupts_are_pending(void *interrupts) {
    struct pollfd signals = {((sl_interrupts *)interrupts)->loop->uv.signal_pipefd[0], POLLIN};
    return poll(&signals, 1, 0) > 0;
}

void sl_interrupts_close(sl_interrupts *interrupts) {
    interrupts->loop->closing += SL_COUNT(watched);
    for (size_t i = 0; i < SL_COUNT(watched); i++)
        uv_close((uv_handle_t *)&interrupts->handles[i], on_closed);
}
