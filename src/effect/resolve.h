/* resolve.h: records an operator's word on an action that may or may not have happened. */
#ifndef SL_EFFECT_RESOLVE_H
#define SL_EFFECT_RESOLVE_H

#include "effect/journal.h"

/* Each is named after its option. */
typedef enum sl_verdict {
    SL_VERDICT_RESULT,    /* the text is a Runlet tool's result, as JSON */
    SL_VERDICT_PERFORMED, /* the text is a receipt */
    SL_VERDICT_STATUS,    /* the text is an HTTP status, and `body` the response */
    SL_VERDICT_REPLY,     /* the text is what a TCP or TLS peer answered */
    SL_VERDICT_FAILED,    /* the text says why */
    SL_VERDICT_RETRY,
    SL_VERDICT_COUNT
} sl_verdict;

/* What says that an action of net, fs, db or ffi happened. It is failure if nothing can, and retry
 * if a resume repeats the action unasked. */
sl_verdict sl_verdict_for_own(sl_str capability);

/* The texts are as the operator typed them, and are checked here. */
typedef struct sl_resolution {
    sl_language language;
    /* For Staal `4` or `1.2:1`; for Runlet an id or its start. No bytes: the only one in doubt. */
    sl_str operation;
    sl_verdict verdict;
    sl_str text, body;
} sl_resolution;

/* Adds one durable record to the store, closes it, and appends a summary: one line, without its
 * newline. A refusal is SL_FAULT_USAGE, and leaves the store as it was. */
bool sl_resolve(sl_error *error, sl_store *store, const sl_resolution *resolution, sl_buf *summary);

#endif
