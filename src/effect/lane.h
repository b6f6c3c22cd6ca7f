/* lane.h: calls taking turns, first come first served. A call passes its tool's lane, its
 * server's and its run's, in that order, and holds each until it has been answered. */
#ifndef SL_EFFECT_LANE_H
#define SL_EFFECT_LANE_H

#include "base/link.h"

typedef struct sl_lane {
    sl_link waiting;
    size_t in_flight;
    bool held_alone;
} sl_lane;

/* One call's wish to enter a lane. */
typedef struct sl_turn {
    sl_link link;
    size_t limit; /* it enters only while fewer than this are in flight */
    bool alone;   /* and then, if set, keeps all others out */
} sl_turn;

void sl_lane_init(sl_lane *lane);

/* True if the turn has entered; otherwise it waits. */
bool sl_lane_enter(sl_lane *lane, sl_turn *turn);
void sl_lane_leave(sl_lane *lane);

/* The first waiting turn, if it can enter now, which it then has; else NULL. Call it until then
 * whenever a turn has left the lane or stopped waiting. */
sl_turn *sl_lane_admit(sl_lane *lane);

#endif
