#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "os/interrupt.h"
#include "os/loop.h"

enum {
    TIMER_COUNT = 2000
};

typedef struct world {
    sl_loop *loop;
    char trace[16];
    size_t count;
    int64_t last_due_us;
    bool done;
} world;

typedef struct probe {
    sl_job job;
    sl_timer timer;
    world *world;
    char name;
    int runs;
} probe;

static world open_world(void) {
    world opened = {0};
    sl_error error;
    assert_true(sl_loop_open(&error, &opened.loop));
    return opened;
}

static void trace_job(sl_job *job) {
    probe *self = SL_CONTAINER_OF(job, probe, job);
    self->world->trace[self->world->count++] = self->name;
}

static void trace_timer(sl_timer *timer) {
    trace_job(&SL_CONTAINER_OF(timer, probe, timer)->job);
}

static void jobs_run_once_and_in_order(void **state) {
    (void)state;
    world w = open_world();
    probe probes[3];
    for (int i = 0; i < 3; i++) {
        probes[i] = (probe){.job.run = trace_job, .world = &w, .name = (char)('a' + i)};
        sl_job_cancel(&probes[i].job);
        sl_job_post(w.loop, &probes[i].job);
    }
    sl_job_post(w.loop, &probes[0].job);
    sl_job_cancel(&probes[1].job);
    sl_loop_run(w.loop, &w.done);
    assert_string_equal(w.trace, "ac");
    sl_loop_close(w.loop);
}

static void timers_due_together_run_in_the_order_started(void **state) {
    (void)state;
    world w = open_world();
    probe probes[5];
    for (int i = 0; i < 5; i++) {
        probes[i] = (probe){.timer.run = trace_timer, .world = &w, .name = (char)('a' + i)};
        assert_true(sl_timer_start(w.loop, &probes[i].timer, 0));
    }
    sl_loop_run(w.loop, &w.done);
    assert_string_equal(w.trace, "abcde");
    sl_loop_close(w.loop);
}

static void check_timer(sl_timer *timer) {
    probe *self = SL_CONTAINER_OF(timer, probe, timer);
    assert_true(sl_loop_now_us(self->world->loop) >= timer->due_us);
    assert_true(timer->due_us >= self->world->last_due_us);
    assert_int_equal(timer->place, 0);
    self->world->last_due_us = timer->due_us;
    self->runs++;
}

static void timers_keep_their_order_when_moved_and_stopped(void **state) {
    (void)state;
    world w = open_world();
    probe *probes = test_calloc(TIMER_COUNT, sizeof *probes);
    uint32_t seed = 1;
    for (int i = 0; i < 2 * TIMER_COUNT; i++) {
        probe *each = &probes[i % TIMER_COUNT];
        each->world = &w;
        each->timer.run = check_timer;
        seed = seed * 1664525 + 1013904223;
        assert_true(sl_timer_start(w.loop, &each->timer, sl_loop_now_us(w.loop) + (seed >> 18)));
    }
    for (int i = 0; i < TIMER_COUNT; i += 3)
        sl_timer_stop(w.loop, &probes[i].timer);
    sl_loop_run(w.loop, &w.done);
    for (int i = 0; i < TIMER_COUNT; i++)
        assert_int_equal(probes[i].runs, i % 3 != 0);
    test_free(probes);
    sl_loop_close(w.loop);
}

static void repost(sl_job *job) {
    sl_job_post(SL_CONTAINER_OF(job, probe, job)->world->loop, job);
}

static void restart(sl_timer *timer) {
    assert_true(sl_timer_start(SL_CONTAINER_OF(timer, probe, timer)->world->loop, timer, 0));
}

static void on_signal(void *data, int number) {
    assert_int_equal(number, SIGTERM);
    ((world *)data)->done = true;
}

static void busy_jobs_and_timers_do_not_hide_a_signal(void **state) {
    (void)state;
    world w = open_world();
    probe busy = {.job.run = repost, .timer.run = restart, .world = &w};
    sl_error error;
    sl_interrupts *interrupts;
    assert_true(sl_interrupts_watch(&error, w.loop, on_signal, &w, &interrupts));
    sl_loop_run(w.loop, &w.done); /* returns: the watch alone is nothing to wait for */
    sl_job_post(w.loop, &busy.job);
    restart(&busy.timer);
    assert_int_equal(raise(SIGTERM), 0);
    sl_loop_run(w.loop, &w.done);
    assert_true(w.done);
    sl_job_cancel(&busy.job);
    sl_timer_stop(w.loop, &busy.timer);
    sl_interrupts_close(interrupts);
    sl_loop_close(w.loop);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jobs_run_once_and_in_order),
        cmocka_unit_test(timers_due_together_run_in_the_order_started),
        cmocka_unit_test(timers_keep_their_order_when_moved_and_stopped),
        cmocka_unit_test(busy_jobs_and_timers_do_not_hide_a_signal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
