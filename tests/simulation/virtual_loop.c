#include "virtual_loop.h"

#include <stdlib.h>

enum {
    TIMERS_MAX = 1024,
    US_PER_TURN = 50
};

struct sl_loop {
    int64_t now_us;
    sl_link jobs;
    sl_timer *timers[TIMERS_MAX]; /* in the order in which they will run */
    size_t timer_count;
};

bool sl_loop_open(sl_error *error, sl_loop **out) {
    sl_loop *loop = *out = malloc(sizeof *loop);
    if (!loop)
        return sl_error_no_memory(error);
    loop->now_us = 0;
    loop->timer_count = 0;
    sl_link_init(&loop->jobs);
    return true;
}

/* Whatever still waits belongs to a run that has been freed. */
void sl_loop_close(sl_loop *loop) {
    if (loop->timer_count > 0 || !sl_link_alone(&loop->jobs))
        abort();
    free(loop);
}

int64_t sl_loop_now_us(const sl_loop *loop) {
    return loop->now_us;
}

int64_t sl_loop_update_now(sl_loop *loop) {
    return loop->now_us;
}

int64_t sl_unix_time_ms(void) {
    return 1700000000000;
}

void sl_job_post(sl_loop *loop, sl_job *job) {
    if (!job->link.next || sl_link_alone(&job->link))
        sl_link_insert(&loop->jobs, &job->link);
}

void sl_job_cancel(sl_job *job) {
    if (job->link.next)
        sl_link_remove(&job->link);
}

bool sl_timer_start(sl_loop *loop, sl_timer *timer, int64_t due_us) {
    sl_timer_stop(loop, timer);
    if (loop->timer_count == TIMERS_MAX)
        return false;
    size_t at = loop->timer_count++;
    for (; at > 0 && loop->timers[at - 1]->due_us > due_us; at--)
        loop->timers[at] = loop->timers[at - 1];
    loop->timers[at] = timer;
    timer->due_us = due_us;
    timer->place = 1;
    return true;
}

void sl_timer_stop(sl_loop *loop, sl_timer *timer) {
    if (timer->place == 0)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < loop->timer_count; i++)
        if (loop->timers[i] != timer)
            loop->timers[kept++] = loop->timers[i];
    loop->timer_count = kept;
    timer->place = 0;
}

bool virtual_loop_turn(sl_loop *loop) {
    if (sl_link_alone(&loop->jobs)) {
        if (loop->timer_count == 0)
            return false;
        if (loop->now_us < loop->timers[0]->due_us)
            loop->now_us = loop->timers[0]->due_us;
    }
    while (loop->timer_count > 0 && loop->timers[0]->due_us <= loop->now_us) {
        sl_timer *timer = loop->timers[0];
        sl_timer_stop(loop, timer);
        timer->run(timer);
    }
    /* The jobs that these post come after the mark, and wait for the next turn. */
    sl_link mark;
    sl_link_insert(&loop->jobs, &mark);
    while (loop->jobs.next != &mark) {
        sl_job *job = SL_CONTAINER_OF(loop->jobs.next, sl_job, link);
        sl_job_cancel(job);
        job->run(job);
    }
    sl_link_remove(&mark);
    loop->now_us += US_PER_TURN;
    return true;
}
