/* system.h: what the files of src/os share, libuv included. Nothing outside src/os includes it. */
#ifndef SL_OS_SYSTEM_H
#define SL_OS_SYSTEM_H

#include <uv.h>

#include "os/stream.h"

typedef struct sl_timer_entry {
    int64_t due_us;
    uint64_t order; /* of starting, which breaks ties */
    sl_timer *timer;
} sl_timer_entry;

typedef struct sl_pool sl_pool;

struct sl_loop {
    uv_loop_t uv;
    int64_t now_us;
    sl_link jobs;
    sl_link flushes; /* jobs that run last before each poll */

    /* libuv counts whole milliseconds, so timers are a heap of our own behind one timerfd. */
    sl_timer_entry *timers; /* from index 1 */
    size_t timer_count, timer_capacity;
    uint64_t timers_started;
    uv_poll_t alarm;
    int alarm_fd;
    int64_t alarm_due_us; /* INT64_MAX when it is not set */

    sl_pool *pool;  /* NULL until the first work */
    size_t closing; /* streams, processes and works that sl_loop_close must wait for */
};

/* Like sl_job_post, but the job runs in this very turn if the loop has not polled yet. */
void sl_job_post_flush(sl_loop *loop, sl_job *job);

/* The loop calls the first before it sleeps, and does not if that is false; the second in each
 * turn; and the third once no work is left. */
bool sl_pool_may_sleep(sl_pool *pool);
void sl_pool_finish_works(sl_pool *pool);
void sl_pool_close(sl_pool *pool);

/* Records a libuv error code, which is a negated errno, and returns false. */
bool sl_system_fail(sl_error *error, const char *doing, int code);

/* Takes the descriptors, even on failure. `output_fd` is -1 for a stream that only reads. */
bool sl_stream_open(sl_error *error, sl_loop *loop, int input_fd, int output_fd, sl_stream **out);

/* Writes what can be written at once, discards the rest, and closes the output. */
void sl_stream_end_output(sl_stream *stream);

/* Hands the reader what has already arrived, and then the end of input. */
void sl_stream_end_input(sl_stream *stream);

#endif
