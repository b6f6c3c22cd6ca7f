/* prelude.h: the start of all emitted C. The build joins it and what it includes into one text.
 * A register is a local variable. An operation gets copies of its operands, so that no register's
 * address is taken and each can live in the processor's. `at` is an instruction's number. */
#ifndef SL_VM_COMPILED_PRELUDE_H
#define SL_VM_COMPILED_PRELUDE_H

#include "vm/compiled/call.h"

#define NONE sl_tagged(SL_TAG_UNSET, 0)
#define CONSTANT(head, index) sl_tagged(head, call->constants[index].as.bits)

#define BEGIN                                                                                      \
    sl_ctx *const cx = call->cx;                                                                   \
    int64_t fuel = call->fuel

/* A function has the labels `failed`, for its own failures, and `unwind`. */
#define FAIL(at)                                                                                   \
    do {                                                                                           \
        call->failed_at = (at);                                                                    \
        goto failed;                                                                               \
    } while (0)
#define REQUIRE(at, succeeds)                                                                      \
    if (SL_UNLIKELY(!(succeeds)))                                                                  \
    FAIL(at)
#define PAY(at, statements)                                                                        \
    REQUIRE(at, SL_LIKELY((fuel -= (statements)) >= 0) ||                                          \
                    (fuel = sl_compiled_refuel(call, fuel)) >= 0)
#define NEST(at, calls)                                                                            \
    REQUIRE(at, SL_LIKELY((calls) <= room) || (sl_compiled_too_deep(call), false))

#define BREATHE(at)                                                                                \
    REQUIRE(at, SL_LIKELY(cx->steps_left >= SL_BREATHE_BELOW) || sl_compiled_breathe(call))

/* Both take the value. */
#define SET_SCALAR(place, value) (place) = (value)
#define SET_COUNTED(place, value) sl_assign(cx, &(place), value)

/* `old` is what `place` holds, or none if that need not be released. The operands are `&out` where
 * they are `place` itself, since an operation may then work in place. */
#define OPERATE(at, operation, place, old, ...)                                                    \
    do {                                                                                           \
        sl_value out = (old);                                                                      \
        bool ok = operation(cx, &out, __VA_ARGS__);                                                \
        (place) = out;                                                                             \
        REQUIRE(at, ok);                                                                           \
    } while (0)
#define COPY_OF(value) ((const sl_value[]){value})

#define INTEGER(at, operation, place, left, right)                                                 \
    do {                                                                                           \
        int64_t result;                                                                            \
        REQUIRE(at, operation(cx, left, right, &result));                                          \
        (place) = sl_integer(result);                                                              \
    } while (0)

#define TEST(at, test, place, left, right)                                                         \
    do {                                                                                           \
        bool truth;                                                                                \
        REQUIRE(at, test(cx, COPY_OF(left), COPY_OF(right), &truth));                              \
        (place) = sl_boolean(truth);                                                               \
    } while (0)

/* `making` sets `made`. */
#define MAKE(at, SET, place, making)                                                               \
    do {                                                                                           \
        sl_value made;                                                                             \
        REQUIRE(at, making);                                                                       \
        SET(place, made);                                                                          \
    } while (0)

#define BUILTIN(function, count, ...)                                                              \
    ((bool (*)(sl_ctx *, const sl_value *, size_t, sl_value *))(function).as.pointer)(             \
        cx, (const sl_value[]){__VA_ARGS__}, count, &made)

/* After a call, whose result is `given`. */
#define RESUME()                                                                                   \
    if (SL_UNLIKELY(given.head == SL_TAG_UNSET))                                                   \
        goto unwind;                                                                               \
    fuel = call->fuel

#endif
