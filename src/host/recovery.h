/* recovery.h: tells the owner of a stopped run which commands to type. */
#ifndef SL_HOST_RECOVERY_H
#define SL_HOST_RECOVERY_H

#include "effect/resolve.h"

/* The commands are quoted for a shell. Both are empty for a run without a journal. */
typedef struct sl_recovery {
    sl_buf resolve; /* lacks the operation and the answer */
    sl_buf resume;
    bool reads_program; /* `resume` does, from standard input */
} sl_recovery;

/* Appends a line for each way to settle an operation, under a line that says when it suits. */
void sl_recovery_write_answers(sl_buf *out, const sl_recovery *recovery, sl_str operation,
                               sl_verdict success);

/* Appends how to go on, or that there is no way to. */
void sl_recovery_write_resume(sl_buf *out, const sl_recovery *recovery, bool has_doubts);

/* Likewise for Runlet, as the members "resolve" and "resume" of a JSON object, each after a comma.
 * They append nothing for a run without a journal. */
void sl_recovery_add_answers(sl_buf *out, const sl_recovery *recovery, sl_str operation);
void sl_recovery_add_resume(sl_buf *out, const sl_recovery *recovery);

void sl_recovery_free(sl_recovery *recovery);

#endif
