/* failure.h: a failure as a value, so that a register or a cell can hold one. Programs never see
 * one: a boundary turns it into an error object. A skip travels the same way. */
#ifndef SL_VM_FAILURE_H
#define SL_VM_FAILURE_H

#include "base/source.h"
#include "value/value.h"

/* Only typed code has failures that nothing catches: they end a task and leave the others running.
 */
typedef enum sl_gravity {
    SL_CATCHABLE,
    SL_ENDS_TASK,
    SL_OUTRANKS_ALL
} sl_gravity;

/* Borrows its values. */
typedef struct sl_failure {
    sl_value code, message; /* Strings */
    sl_value details;       /* what the program attached, or none */
    sl_span span;
    bool retryable, uncertain;
    int64_t retry_after_ms;
    uint32_t node_id;
    sl_gravity gravity;
} sl_failure;

static inline bool sl_is_failure(sl_value value) {
    return sl_tag_of(value) == SL_TAG_FAILURE;
}

/* A skip is a failure with no storage: only the number of its loop. */
static inline sl_value sl_skip(uint32_t loop) {
    return sl_tagged(SL_TAG_FAILURE, loop);
}

static inline bool sl_is_skip(sl_value value) {
    return (uint8_t)value.head == SL_TAG_FAILURE;
}

bool sl_failure_new(sl_ctx *cx, const sl_failure *failure, sl_value *out);

/* Likewise, with a code and a message that are UTF-8 text. */
bool sl_failure_from_text(sl_ctx *cx, sl_failure failure, sl_str code, sl_str message,
                          sl_value *out);

/* Of a failure that is not a skip. */
sl_failure sl_failure_of(sl_value failure);

/* The `err` of a catch block. */
bool sl_failure_object(sl_ctx *cx, sl_value failure, int64_t attempt, sl_value *out);

#endif
