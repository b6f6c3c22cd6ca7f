#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include "os/system.h"

enum {
    US_PER_SECOND = 1000000,
    NS_PER_US = 1000,
    FIRST_TIMER_CAPACITY = 64
};

bool sl_system_fail(sl_error *error, const char *doing, int code) {
    return sl_error_set(error, SL_FAULT_SYSTEM, "cannot %s: %s", doing, uv_strerror(code));
}

int64_t sl_loop_now_us(const sl_loop *loop) {
    return loop->now_us;
}

int64_t sl_monotonic_us(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * US_PER_SECOND + now.tv_nsec / NS_PER_US;
}

int64_t sl_loop_update_now(sl_loop *loop) {
    loop->now_us = sl_monotonic_us();
    return loop->now_us;
}

int64_t sl_unix_time_ms(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* ---- Jobs. ---- */

static bool is_waiting(const sl_job *job) {
    return job->link.next && !sl_link_alone(&job->link);
}

void sl_job_post(sl_loop *loop, sl_job *job) {
    if (!is_waiting(job))
        sl_link_insert(&loop->jobs, &job->link);
}

void sl_job_post_flush(sl_loop *loop, sl_job *job) {
    if (!is_waiting(job))
        sl_link_insert(&loop->flushes, &job->link);
}

void sl_job_cancel(sl_job *job) {
    if (is_waiting(job))
        sl_link_remove(&job->link);
}

/* Runs those that are waiting now, and not the ones that they post. */
static void run_jobs(sl_link *jobs) {
    sl_link batch;
    sl_link_insert(jobs, &batch);
    sl_link_remove(jobs);
    while (!sl_link_alone(&batch)) {
        sl_job *job = SL_CONTAINER_OF(batch.next, sl_job, link);
        sl_link_remove(&job->link);
        job->run(job);
    }
}

/* ---- Timers. ---- */

static bool is_earlier(const sl_timer_entry *a, const sl_timer_entry *b) {
    return a->due_us != b->due_us ? a->due_us < b->due_us : a->order < b->order;
}

static void put_timer(sl_loop *loop, size_t place, sl_timer_entry entry) {
    loop->timers[place] = entry;
    entry.timer->place = place;
}

/* Fills the hole at `place` with `entry`, moving the hole to where the entry belongs. */
static void settle_timer(sl_loop *loop, size_t place, sl_timer_entry entry) {
    const sl_timer_entry *heap = loop->timers;
    for (; place > 1 && is_earlier(&entry, &heap[place / 2]); place /= 2)
        put_timer(loop, place, heap[place / 2]);
    for (size_t child = place * 2; child <= loop->timer_count; place = child, child *= 2) {
        child += child < loop->timer_count && is_earlier(&heap[child + 1], &heap[child]);
        if (!is_earlier(&heap[child], &entry))
            break;
        put_timer(loop, place, heap[child]);
    }
    put_timer(loop, place, entry);
}

static bool grow_timers(sl_loop *loop) {
    size_t capacity = loop->timer_capacity ? loop->timer_capacity * 2 : FIRST_TIMER_CAPACITY;
    sl_timer_entry *timers = realloc(loop->timers, (capacity + 1) * sizeof *timers);
    if (!timers)
        return false;
    loop->timers = timers;
    loop->timer_capacity = capacity;
    return true;
}

bool sl_timer_start(sl_loop *loop, sl_timer *timer, int64_t due_us) {
    if (timer->place == 0) {
        if (loop->timer_count == loop->timer_capacity && !grow_timers(loop))
            return false;
        timer->place = ++loop->timer_count;
    }
    timer->due_us = due_us;
    settle_timer(loop, timer->place, (sl_timer_entry){due_us, loop->timers_started++, timer});
    return true;
}

void sl_timer_stop(sl_loop *loop, sl_timer *timer) {
    if (timer->place == 0)
        return;
    sl_timer_entry last = loop->timers[loop->timer_count--];
    if (last.timer != timer)
        settle_timer(loop, timer->place, last);
    timer->place = 0;
}

static bool a_timer_is_due(const sl_loop *loop) {
    return loop->timer_count > 0 && loop->timers[1].due_us <= loop->now_us;
}

/* A timer that these start waits for the next turn, even if it is already due. */
static void run_timers(sl_loop *loop) {
    uint64_t started = loop->timers_started;
    while (a_timer_is_due(loop) && loop->timers[1].order < started) {
        sl_timer *timer = loop->timers[1].timer;
        sl_timer_stop(loop, timer);
        timer->run(timer);
    }
}

static void on_alarm(uv_poll_t *alarm, int status, int events) {
    (void)status, (void)events;
    sl_loop *loop = SL_CONTAINER_OF(alarm, sl_loop, alarm);
    uint64_t expiries;
    if (read(loop->alarm_fd, &expiries, sizeof expiries) > 0)
        loop->alarm_due_us = INT64_MAX;
}

/* The alarm is only ever moved forward. Most timers are time-outs that get stopped, and one early
 * wake costs less than a system call for each of them. */
static void set_alarm(sl_loop *loop) {
    if (loop->timer_count == 0 || loop->timers[1].due_us >= loop->alarm_due_us)
        return;
    int64_t due_us = loop->alarm_due_us = loop->timers[1].due_us;
    struct itimerspec when = {
        .it_value = {due_us / US_PER_SECOND, due_us % US_PER_SECOND * NS_PER_US}};
    (void)timerfd_settime(loop->alarm_fd, TFD_TIMER_ABSTIME, &when, NULL);
}

/* ---- The loop. ---- */

static void run_callbacks(sl_loop *loop) {
    sl_loop_update_now(loop);
    if (loop->pool)
        sl_pool_finish_works(loop->pool);
    run_timers(loop);
    run_jobs(&loop->jobs);
    run_jobs(&loop->flushes);
}

/* False if there is nothing to wait for. */
static bool poll_once(sl_loop *loop) {
    if (loop->timer_count > 0)
        uv_ref((uv_handle_t *)&loop->alarm);
    else
        uv_unref((uv_handle_t *)&loop->alarm);
    if (!sl_link_alone(&loop->jobs) || !sl_link_alone(&loop->flushes) || a_timer_is_due(loop)) {
        /* libuv polls only while a handle is referenced, and a busy job must still see signals. */
        uv_ref((uv_handle_t *)&loop->alarm);
        (void)uv_run(&loop->uv, UV_RUN_NOWAIT);
        return true;
    }
    if (!uv_loop_alive(&loop->uv))
        return false;
    if (loop->pool && !sl_pool_may_sleep(loop->pool))
        return true;
    set_alarm(loop);
    (void)uv_run(&loop->uv, UV_RUN_ONCE);
    return true;
}

void sl_loop_run(sl_loop *loop, const bool *done) {
    while (!*done) {
        run_callbacks(loop);
        if (*done || !poll_once(loop))
            break;
    }
}

/* A closed standard descriptor would be given to the next file opened, which libuv aborts on.
 * What takes its place still refuses writes, so that lost output is noticed. */
static void fill_standard_descriptors(void) {
    struct pollfd standard[] = {{STDIN_FILENO}, {STDOUT_FILENO}, {STDERR_FILENO}};
    (void)poll(standard, SL_COUNT(standard), 0);
    for (size_t i = 0; i < SL_COUNT(standard); i++)
        if (standard[i].revents & POLLNVAL)
            (void)open("/dev/null", O_RDONLY);
}

static int open_alarm(sl_loop *loop) {
    loop->alarm_due_us = INT64_MAX;
    loop->alarm_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    if (loop->alarm_fd < 0)
        return -errno;
    int code = uv_poll_init(&loop->uv, &loop->alarm, loop->alarm_fd);
    if (code == 0)
        return uv_poll_start(&loop->alarm, UV_READABLE, on_alarm);
    (void)close(loop->alarm_fd);
    return code;
}

bool sl_loop_open(sl_error *error, sl_loop **out) {
    sl_loop *loop = calloc(1, sizeof *loop);
    if (!loop)
        return sl_error_no_memory(error);
    fill_standard_descriptors();
    int code = uv_loop_init(&loop->uv);
    if (code == 0) {
        code = open_alarm(loop);
        if (code != 0)
            (void)uv_loop_close(&loop->uv);
    }
    if (code != 0) {
        free(loop);
        return sl_system_fail(error, "open an event loop", code);
    }
    sl_link_init(&loop->jobs);
    sl_link_init(&loop->flushes);
    sl_loop_update_now(loop);
    *out = loop;
    return true;
}

void sl_loop_close(sl_loop *loop) {
    while (loop->closing > 0 && poll_once(loop))
        run_callbacks(loop);
    if (loop->pool)
        sl_pool_close(loop->pool);
    uv_close((uv_handle_t *)&loop->alarm, NULL);
    (void)uv_run(&loop->uv, UV_RUN_NOWAIT);
    (void)uv_loop_close(&loop->uv);
    (void)close(loop->alarm_fd);
    free(loop->timers);
    free(loop);
}
