/* log.h: what a run did, as one JSON object a line, numbered by "seq" and free of secrets. */
#ifndef SL_EFFECT_LOG_H
#define SL_EFFECT_LOG_H

#include "effect/secrets.h"

typedef struct sl_log sl_log;

/* Replaces the file by one that only its owner can read, and writes each event as it happens. With
 * no `path`, the log is kept in memory. A file that cannot be made is SL_FAULT_USAGE. */
bool sl_log_open(sl_error *error, const char *path, sl_log **out);

/* The lines so far, of a log in memory. */
sl_str sl_log_text(const sl_log *log);

/* Frees the log, which may be NULL. False if some event could not be written. */
bool sl_log_close(sl_error *error, sl_log *log);

#endif
