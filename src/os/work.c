#include "os/work.h"

#include <stdlib.h>

#include "os/system.h"

typedef struct request {
    uv_work_t uv;
    sl_loop *loop;
    sl_work *work;
} request;

static void perform(uv_work_t *uv) {
    sl_work *work = SL_CONTAINER_OF(uv, request, uv)->work;
    work->perform(work);
}

static void finish(uv_work_t *uv, int status) {
    (void)status;
    request *done = SL_CONTAINER_OF(uv, request, uv);
    done->loop->closing--;
    sl_loop_update_now(done->loop);
    done->work->finish(done->work);
    free(done);
}

bool sl_work_start(sl_error *error, sl_loop *loop, sl_work *work) {
    request *queued = malloc(sizeof *queued);
    if (!queued)
        return sl_error_no_memory(error);
    *queued = (request){.loop = loop, .work = work};
    loop->closing++;
    (void)uv_queue_work(&loop->uv, &queued->uv, perform, finish);
    return true;
}
