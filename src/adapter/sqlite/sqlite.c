/* sqlite.c: db.sqlite.query and db.sqlite.execute, and the connections kept between them. */
#include "adapter/sqlite/connection.h"

enum {
    KEPT_MAX = 16
};

typedef struct service {
    const sl_access *access;
    sl_lane lane; /* a write goes alone, which is quicker than meeting at SQLite's locks */
    sl_sqlite_connection *kept[KEPT_MAX]; /* the latest is last */
    size_t kept_count;
} service;

typedef struct request {
    sl_sqlite_errand job;
    service *owner; /* may be gone once the errand is abandoned */
} request;

static sl_sqlite_connection *take_kept(service *owner, size_t at) {
    sl_sqlite_connection *taken = owner->kept[at];
    memmove(owner->kept + at, owner->kept + at + 1, (--owner->kept_count - at) * sizeof taken);
    return taken;
}

static void keep_connection(sl_errand *errand) {
    request *done = SL_CONTAINER_OF(errand, request, job.errand);
    if (errand->is_abandoned || !done->job.connection) {
        sl_sqlite_close(done->job.connection);
        return;
    }
    if (done->owner->kept_count == KEPT_MAX)
        sl_sqlite_close(take_kept(done->owner, 0));
    done->owner->kept[done->owner->kept_count++] = done->job.connection;
}

static void start(sl_call *call) {
    static const sl_errand_kind querying = {sizeof(request), sl_sqlite_perform, sl_errand_give_text,
                                            keep_connection},
                                executing = {sizeof(request), sl_sqlite_perform,
                                             sl_errand_give_receipt, keep_connection};
    request *made =
        sl_errand_new(call->tool->effect == SL_EFFECT_PURE ? &querying : &executing, call);
    if (!made)
        return;
    service *owner = made->owner = call->tool->owner;
    sl_sqlite_errand *job = &made->job;
    job->path = sl_errand_copy(&job->errand, sl_asked_text(call, "target")).bytes;
    job->statement = sl_statement_of(call, &job->errand.arena);
    job->max_bytes = (size_t)owner->access->max_read_bytes;
    job->timeout_ms = owner->access->net.timeout_ms;
    for (size_t i = owner->kept_count; job->path && !job->connection && i-- > 0;)
        if (sl_sqlite_serves(owner->kept[i], job))
            job->connection = take_kept(owner, i);
    sl_errand_start(&job->errand, owner->access->loop);
}

static bool open_sqlite(sl_error *error, const sl_access *access, void **out) {
    if (!sl_sqlite_load(error) || !sl_service_new(error, sizeof(service), out))
        return false;
    service *made = *out;
    made->access = access;
    sl_lane_init(&made->lane);
    return true;
}

static bool bind_sqlite(sl_error *error, const sl_terms *terms, sl_tool *tool) {
    static const sl_adapter adapter = {.start = start, .abandon = sl_errand_abandon};
    (void)error, (void)terms;
    tool->adapter = &adapter;
    tool->lane = &((service *)tool->owner)->lane;
    tool->goes_alone = tool->effect != SL_EFFECT_PURE;
    return true;
}

static void close_sqlite(void *data) {
    service *owner = data;
    while (owner->kept_count > 0)
        sl_sqlite_close(owner->kept[--owner->kept_count]);
    free(owner);
}

const sl_service sl_sqlite_service = {open_sqlite, bind_sqlite, close_sqlite};
