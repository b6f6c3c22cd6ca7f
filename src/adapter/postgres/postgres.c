/* postgres.c: db.postgres.query and db.postgres.execute. Each grant keeps its own sessions. */
#include "adapter/postgres/transaction.h"

enum {
    SESSIONS_MAX = 16 /* in use for one grant, since a server takes only about 100 */
};

typedef struct grant {
    sl_pq_pool *pools;
    size_t pool_count;
    struct grant *next;
} grant;

typedef struct service {
    const sl_access *access;
    sl_arena arena;
    grant *grants;
} service;

/* The runtime has refused any name that the grant lacks. */
static void start(sl_call *call) {
    sl_pq_pool *pool = ((grant *)call->tool->owner)->pools;
    while (!sl_str_equal(pool->database->name, sl_asked_text(call, "target")))
        pool++;
    sl_pq_transact(call, pool);
}

static bool open_postgres(sl_error *error, const sl_access *access, void **out) {
    if (!sl_pq_load(error) || !sl_service_new(error, sizeof(service), out))
        return false;
    ((service *)*out)->access = access;
    return true;
}

static bool bind_postgres(sl_error *error, const sl_terms *terms, sl_tool *tool) {
    static const sl_adapter adapter = {.start = start, .abandon = sl_pq_abandon};
    service *owner = tool->owner;
    grant *made = SL_NEW(&owner->arena, grant);
    sl_pq_pool *pools = SL_NEW_ARRAY(&owner->arena, sl_pq_pool, terms->databases.count);
    if (owner->arena.failed)
        return sl_error_no_memory(error);
    *made = (grant){pools, terms->databases.count, owner->grants};
    owner->grants = made;
    for (size_t i = 0; i < made->pool_count; i++) {
        pools[i] = (sl_pq_pool){owner->access, &terms->databases.items[i], &owner->arena};
        sl_link_init(&pools[i].sessions);
    }
    tool->adapter = &adapter;
    tool->owner = made;
    tool->concurrency = SESSIONS_MAX;
    return true;
}

static void close_postgres(void *data) {
    service *owner = data;
    for (grant *each = owner->grants; each; each = each->next)
        for (size_t i = 0; i < each->pool_count; i++)
            sl_pq_pool_drain(&each->pools[i]);
    sl_arena_free(&owner->arena);
    free(owner);
}

const sl_service sl_postgres_service = {open_postgres, bind_postgres, close_postgres};
