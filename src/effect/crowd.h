/* crowd.h: a cap on the memory that many runs hold together. While they are over it, no run begins,
 * and those that have begun compute one at a time, so that they end and free it in turn. */
#ifndef SL_EFFECT_CROWD_H
#define SL_EFFECT_CROWD_H

#include "os/loop.h"

typedef struct sl_crowd {
    sl_loop *loop;
    int64_t cap_bytes, held_bytes;
    const struct sl_seat *busy; /* the one that computes while they are over the cap */
    sl_link waiting;
} sl_crowd;

/* A run's place. It starts zeroed but for `job`. */
typedef struct sl_seat {
    sl_job *job;
    sl_link link;
    int64_t held_bytes;
    bool has_begun;
} sl_seat;

void sl_crowd_init(sl_crowd *crowd, sl_loop *loop, int64_t cap_bytes);

/* Whether the run may compute now. If not, its job is posted when it should ask again. */
bool sl_crowd_admits(sl_crowd *crowd, sl_seat *seat);

/* After it has computed, and with 0 when it has ended. `is_busy` says that it has more to do. */
void sl_crowd_update(sl_crowd *crowd, sl_seat *seat, int64_t held_bytes, bool is_busy);

#endif
