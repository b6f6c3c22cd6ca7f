/* scenario.h: a program and its settings, made from a seed.
 * Each call of a tool carries an `id`, which stands for its place and its iterations, and an `n`,
 * computed from earlier answers. No run can make two writes with one id. */
#ifndef SL_TESTS_SCENARIO_H
#define SL_TESTS_SCENARIO_H

#include "effect/run.h"

enum {
    PLACES_MAX = 1000 /* an id is its place, plus a multiple of this */
};

typedef struct scenario {
    sl_language language;
    uint64_t seed;
    sl_buf source;
    /* Every run has the same end, whatever its timing. Otherwise calls race, and what is read
     * changes with each restart. */
    bool is_race_free;
    sl_limits limits;
    sl_retry retry;
    int64_t pay_uses, pay_max; /* the limits of the tool `pay` */
} scenario;

/* The caller frees the source. */
scenario runlet_scenario(uint64_t seed);
scenario staal_scenario(uint64_t seed);

#endif
