/* loop.h: the event loop and its clock. A runtime is one loop on one thread.
 * Jobs and timers belong to the caller, start zeroed but for `run`, and may be freed whenever they
 * are not waiting, their own callback included. */
#ifndef SL_OS_LOOP_H
#define SL_OS_LOOP_H

#include "base/error.h"
#include "base/link.h"

typedef struct sl_loop sl_loop;

bool sl_loop_open(sl_error *error, sl_loop **out);
/* Waits for what is being closed, such as child processes, then frees the loop. */
void sl_loop_close(sl_loop *loop);

/* Runs callbacks until *done is true, or nothing is left to wait for. */
void sl_loop_run(sl_loop *loop, const bool *done);

/* Monotonic. Read once for each turn of the loop, and again by sl_loop_update_now. */
int64_t sl_loop_now_us(const sl_loop *loop);
int64_t sl_loop_update_now(sl_loop *loop);

/* The wall clock. */
int64_t sl_unix_time_ms(void);

/* The loops' clock, for any thread. */
int64_t sl_monotonic_us(void);

typedef struct sl_job {
    void (*run)(struct sl_job *job);
    sl_link link;
} sl_job;

/* Runs the job once, before the loop next sleeps; nothing happens if it is already waiting.
 * Jobs run in the order posted. One posted by a job runs only after input and output have had a
 * turn, so a job that posts itself starves nothing. */
void sl_job_post(sl_loop *loop, sl_job *job);
void sl_job_cancel(sl_job *job);

typedef struct sl_timer {
    void (*run)(struct sl_timer *timer);
    int64_t due_us;
    size_t place; /* the loop's; 0 when not waiting */
} sl_timer;

/* Runs the timer once, no earlier than due_us; a waiting timer is moved. False: out of memory. */
bool sl_timer_start(sl_loop *loop, sl_timer *timer, int64_t due_us);
void sl_timer_stop(sl_loop *loop, sl_timer *timer);

#endif
