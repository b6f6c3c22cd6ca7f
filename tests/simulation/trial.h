/* trial.h: takes one scenario through every mishap in turn, each time from a new world to the
 * run's end, with an operator who settles doubts from what the world shows. */
#ifndef SL_TESTS_TRIAL_H
#define SL_TESTS_TRIAL_H

#include "findings.h"
#include "scenario.h"

/* Adds to `found`. With an honest disk it stops at the first trial that has a breach, and adds that
 * trial's story and journal to the report. */
void try_scenario(const scenario *of, bool disk_lies, findings *found);

#endif
