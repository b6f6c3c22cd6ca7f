/* virtual_loop.h: os/loop.h on virtual time, linked in place of the real loop.
 * Waiting costs nothing, and nothing but the caller decides what happens next. */
#ifndef SL_TESTS_VIRTUAL_LOOP_H
#define SL_TESTS_VIRTUAL_LOOP_H

#include "os/loop.h"

/* Runs the timers that are due and then the jobs, first moving the clock to the next timer if no
 * job waits. False if there is nothing to wait for. */
bool virtual_loop_turn(sl_loop *loop);

#endif
