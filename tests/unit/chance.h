/* chance.h: numbers that follow from a seed. */
#ifndef SL_TESTS_CHANCE_H
#define SL_TESTS_CHANCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* SplitMix64. */
static inline uint64_t chance_next(uint64_t *seed) {
    uint64_t mixed = *seed += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBU;
    return mixed ^ mixed >> 31;
}

/* A seed of its own for each `part`. */
static inline uint64_t chance_fork(uint64_t seed, uint64_t part) {
    seed = chance_next(&seed) ^ part;
    return chance_next(&seed);
}

static inline size_t chance_below(uint64_t *seed, size_t bound) {
    return chance_next(seed) % bound;
}

/* From `least` to `most`, both included. */
static inline size_t chance_between(uint64_t *seed, size_t least, size_t most) {
    return least + chance_below(seed, most - least + 1);
}

static inline bool chance_one_in(uint64_t *seed, size_t count) {
    return chance_below(seed, count) == 0;
}

#endif
