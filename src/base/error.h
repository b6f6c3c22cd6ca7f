/* error.h: why something failed.
 * What can fail returns bool, and on false has filled the sl_error that it was given. */
#ifndef SL_BASE_ERROR_H
#define SL_BASE_ERROR_H

#include <stdarg.h>

#include "base/str.h"

/* Each language gives these its own codes. */
typedef enum sl_fault {
    SL_FAULT_NONE,
    /* A program can catch these. */
    SL_FAULT_SELF_REFERENCE,
    SL_FAULT_OVERFLOW,
    SL_FAULT_ZERO_DIVISOR,
    SL_FAULT_NOT_FINITE,
    SL_FAULT_OPERAND,
    SL_FAULT_NOT_BOOLEAN,
    SL_FAULT_NOT_INDEXABLE,
    SL_FAULT_NOT_ITERABLE,
    SL_FAULT_OUT_OF_RANGE,
    SL_FAULT_NO_KEY,
    SL_FAULT_NO_TEXT,
    SL_FAULT_CONVERSION,
    SL_FAULT_BAD_KEY,
    SL_FAULT_PATTERN,
    SL_FAULT_JSON,
    SL_FAULT_DECIMAL,
    SL_FAULT_TIME,
    SL_FAULT_ZERO_STEP,
    SL_FAULT_BAD_OUTPUT,
    SL_FAULT_INVALID, /* outside data does not have its declared type */
    SL_FAULT_REFUSED, /* by the broker */
    SL_FAULT_ACTION,
    SL_FAULT_BUDGET,
    SL_FAULT_PROVIDER,
    /* These end a run. */
    SL_FAULT_LIMIT, /* also when the system has no more memory */
    SL_FAULT_STATEMENT_LIMIT,
    SL_FAULT_DEPTH_LIMIT,
    SL_FAULT_DEADLINE,
    SL_FAULT_CANCELLED,
    SL_FAULT_INTERNAL, /* a state that the checker should have ruled out */
    SL_FAULT_IN_DOUBT,
    SL_FAULT_REPEATED, /* another run has sent this write */
    SL_FAULT_AWAITING, /* for the owner's approval */
    SL_FAULT_JOURNAL,  /* it cannot be written, or a replay differs from it */
    /* These happen outside a run. */
    SL_FAULT_USAGE, /* a bad command line, file or config */
    SL_FAULT_SYSTEM,
    SL_FAULT_COUNT
} sl_fault;

enum {
    SL_ERROR_MESSAGE_SIZE = 1024
};

typedef struct sl_error {
    sl_fault fault;
    char message[SL_ERROR_MESSAGE_SIZE]; /* cut between characters if too long */
} sl_error;

/* These return false. An argument may point into the error's own message, to add context. */
SL_PRINTF(3, 4) bool sl_error_set(sl_error *error, sl_fault fault, const char *format, ...);
SL_PRINTF(3, 0)
bool sl_error_vset(sl_error *error, sl_fault fault, const char *format, va_list arguments);
bool sl_error_no_memory(sl_error *error);

static inline bool sl_fault_is_catchable(sl_fault fault) {
    return fault < SL_FAULT_LIMIT;
}

#endif
