/* functions.h: the function behind each row of intrinsics.def, and what they share. */
#ifndef SL_RUNLET_INTRINSICS_FUNCTIONS_H
#define SL_RUNLET_INTRINSICS_FUNCTIONS_H

#include "value/describe.h"
#include "vm/native.h"

#define RL_INTRINSIC(space, name, ...) sl_native_function rl_##space##_##name;
#include "runlet/intrinsics/intrinsics.def"
#undef RL_INTRINSIC

/* Defines one of them. Only those with an optional parameter need `count`. */
#define RL_DEFINE(name)                                                                            \
    bool rl_##name(sl_ctx *cx __attribute__((unused)), const sl_value *arguments,                  \
                   size_t count __attribute__((unused)), sl_value *out)

typedef struct rl_bounds {
    size_t start, end;
} rl_bounds;

static inline size_t rl_position(sl_value position, size_t length) {
    int64_t at =
        position.as.integer < 0 ? position.as.integer + (int64_t)length : position.as.integer;
    if (at < 0)
        return 0;
    return (size_t)at < length ? (size_t)at : length;
}

/* What the arguments of a slice select from `length` elements: start <= end <= length. */
static inline rl_bounds rl_slice_bounds(const sl_value *arguments, size_t count, size_t length) {
    size_t start = rl_position(arguments[1], length);
    size_t end = count > 2 ? rl_position(arguments[2], length) : length;
    return (rl_bounds){start, end > start ? end : start};
}

#endif
