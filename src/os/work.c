/* Waking a thread and being woken by it takes about 40 us, ten times what reading a small file
 * does. So before either side sleeps, it watches for a moment whether the other has something for
 * it, for as long as that pays. libuv's pool cannot, and four slow calls would stall it. */
#include "os/work.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "os/system.h"

enum {
    THREADS_MAX = 64,
    WATCH_NS = 100000,
    SKIPS_MAX = 255
};

/* Watching in vain doubles the number of times that it is left out. */
typedef struct patience {
    unsigned skips, skips_left;
} patience;

typedef struct queue {
    sl_link works;
    atomic_bool has_any; /* may be read without the lock */
} queue;

struct sl_pool {
    sl_loop *loop;
    uv_async_t bell;
    size_t in_flight;
    patience for_results;
    atomic_bool loop_is_asleep;

    pthread_mutex_t lock; /* of all that follows */
    pthread_cond_t wanted;
    queue waiting, done;
    size_t thread_count, sleeping_count;
    size_t awake_count; /* of the threads that will look for work before they next sleep */
    size_t calls;       /* for sleeping ones, which count as awake from then on */
    bool is_closing;
    pthread_t threads[THREADS_MAX];
};

static void watch(const queue *watched, patience *own) {
    if (own->skips_left > 0) {
        own->skips_left--;
        return;
    }
    uint64_t until = uv_hrtime() + WATCH_NS;
    bool is_in_time = true;
    /* Yielding lets the other side run where both share a processor. */
    while (!watched->has_any && is_in_time) {
        (void)sched_yield();
        is_in_time = uv_hrtime() < until;
    }
    own->skips = is_in_time ? own->skips / 2 : (own->skips * 2 + 1) & SKIPS_MAX;
    own->skips_left = is_in_time ? 0 : own->skips;
}

/* ---- With the lock held. ---- */

static void put(queue *to, sl_work *work) {
    sl_link_insert(&to->works, &work->link);
    to->has_any = true;
}

static sl_work *take(queue *from) {
    if (!from->has_any)
        return NULL;
    sl_work *work = SL_CONTAINER_OF(from->works.next, sl_work, link);
    sl_link_remove(&work->link);
    from->has_any = !sl_link_alone(&from->works);
    return work;
}

static void *serve(void *data);

/* While work waits, one thread is on its way to it, so that none waits behind a slow one. */
static void call_thread(sl_pool *pool) {
    if (pool->awake_count > 0)
        return;
    if (pool->sleeping_count > 0) {
        pool->sleeping_count--;
        pool->calls++;
        pool->awake_count++;
        (void)pthread_cond_signal(&pool->wanted);
    } else if (pool->thread_count < THREADS_MAX &&
               pthread_create(&pool->threads[pool->thread_count], NULL, serve, pool) == 0) {
        pool->thread_count++;
        pool->awake_count++;
    }
}

static void sleep_until_called(sl_pool *pool) {
    pool->awake_count--;
    pool->sleeping_count++;
    while (pool->calls == 0 && !pool->is_closing)
        (void)pthread_cond_wait(&pool->wanted, &pool->lock);
    pool->calls -= pool->calls > 0;
}

static void perform(sl_pool *pool, sl_work *work) {
    pool->awake_count--;
    if (pool->waiting.has_any)
        call_thread(pool);
    (void)pthread_mutex_unlock(&pool->lock);
    work->perform(work);
    (void)pthread_mutex_lock(&pool->lock);
    pool->awake_count++;
    put(&pool->done, work);
}

/* ---- A thread of the pool. ---- */

static void *serve(void *data) {
    sl_pool *pool = data;
    patience for_work = {0};
    (void)pthread_mutex_lock(&pool->lock);
    while (!pool->is_closing) {
        sl_work *work = take(&pool->waiting);
        if (!work) {
            sleep_until_called(pool);
            continue;
        }
        perform(pool, work);
        bool is_lookout = pool->awake_count == 1;
        (void)pthread_mutex_unlock(&pool->lock);
        if (pool->loop_is_asleep)
            (void)uv_async_send(&pool->bell);
        if (is_lookout)
            watch(&pool->waiting, &for_work);
        (void)pthread_mutex_lock(&pool->lock);
    }
    (void)pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* ---- The loop's thread. ---- */

static sl_pool *open_pool(sl_loop *loop) {
    sl_pool *pool = malloc(sizeof *pool);
    if (!pool)
        return NULL;
    *pool =
        (sl_pool){loop, .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, PTHREAD_COND_INITIALIZER};
    sl_link_init(&pool->waiting.works);
    sl_link_init(&pool->done.works);
    (void)uv_async_init(&loop->uv, &pool->bell, NULL); /* the loop has its descriptor already */
    uv_unref((uv_handle_t *)&pool->bell);
    return loop->pool = pool;
}

bool sl_work_start(sl_error *error, sl_loop *loop, sl_work *work) {
    sl_pool *pool = loop->pool ? loop->pool : open_pool(loop);
    if (!pool)
        return sl_error_no_memory(error);
    (void)pthread_mutex_lock(&pool->lock);
    call_thread(pool);
    bool has_thread = pool->thread_count > 0;
    if (has_thread)
        put(&pool->waiting, work);
    (void)pthread_mutex_unlock(&pool->lock);
    if (!has_thread)
        return sl_system_fail(error, "start a thread", UV_EAGAIN);
    pool->in_flight++;
    loop->closing++;
    uv_ref((uv_handle_t *)&pool->bell);
    return true;
}

bool sl_pool_may_sleep(sl_pool *pool) {
    if (pool->in_flight > 0)
        watch(&pool->done, &pool->for_results);
    /* In this order, either the loop sees a result or the thread that puts it sees the loop asleep.
     */
    pool->loop_is_asleep = true;
    return !pool->done.has_any;
}

void sl_pool_finish_works(sl_pool *pool) {
    pool->loop_is_asleep = false;
    /* Those that these start wait for the next turn. */
    for (size_t left = pool->in_flight; left > 0 && pool->done.has_any; left--) {
        (void)pthread_mutex_lock(&pool->lock);
        sl_work *work = take(&pool->done);
        (void)pthread_mutex_unlock(&pool->lock);
        pool->loop->closing--;
        if (--pool->in_flight == 0)
            uv_unref((uv_handle_t *)&pool->bell);
        work->finish(work);
    }
}

static void free_pool(uv_handle_t *bell) {
    free(SL_CONTAINER_OF(bell, sl_pool, bell));
}

void sl_pool_close(sl_pool *pool) {
    (void)pthread_mutex_lock(&pool->lock);
    pool->is_closing = true;
    (void)pthread_cond_broadcast(&pool->wanted);
    (void)pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->thread_count; i++)
        (void)pthread_join(pool->threads[i], NULL);
    uv_close((uv_handle_t *)&pool->bell, free_pool);
}
