/* findings.h: the promises that the simulation holds a run to, and what it saw. */
#ifndef SL_TESTS_FINDINGS_H
#define SL_TESTS_FINDINGS_H

#include "base/buf.h"

typedef enum breach {
    BREACH_REPEATED,      /* an unsafe call was sent twice without an operator's word */
    BREACH_CHANGED,       /* a write came again with another key or other arguments */
    BREACH_EARLY,         /* a write was sent before its intent was durable */
    BREACH_AFTER_FAILURE, /* a call was sent, or the disk was used, after the disk had failed */
    BREACH_ASKED_AGAIN,   /* for a recorded result, or by a run that had ended */
    BREACH_LIMIT,
    BREACH_CANCELLED,  /* an unsafe call, once sent */
    BREACH_UNREADABLE, /* the journal was refused */
    BREACH_DIVERGED,   /* a replay differed from the journal */
    BREACH_STUCK,
    BREACH_WRONG_END,
    BREACH_COUNT
} breach;

typedef struct findings {
    size_t breaches[BREACH_COUNT];
    sl_buf report; /* a line for each breach */
    size_t programs, trials, crashes, crashes_in_recovery, disk_failures, cancellations;
    size_t doubts, doubts_that_happened, retries, writes;
} findings;

SL_PRINTF(3, 4)
static inline void report_breach(findings *found, breach kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    found->breaches[kind]++;
    sl_buf_vprintf(&found->report, format, arguments);
    sl_buf_add_char(&found->report, '\n');
    va_end(arguments);
}

#endif
