/* log.h: what a run did, as one JSON object a line, numbered by "seq" and free of secrets.
 * 1. A log is a row of blocks, one for each task, so its order does not depend on the tasks' speed.
 *    The first block's events are written as they happen. The others' wait for those before them.
 * 2. A log never changes what a run does. After its first failure it takes no more events, and
 *    sl_log_close tells of that. */
#ifndef SL_EFFECT_LOG_H
#define SL_EFFECT_LOG_H

#include "effect/secrets.h"
#include "value/members.h"

typedef struct sl_log sl_log;

/* Replaces the file by one that only its owner can read. With no `path`, the log is kept in memory.
 * A file that cannot be made is SL_FAULT_USAGE. */
bool sl_log_open(sl_error *error, const char *path, sl_log **out);

/* The lines so far, of a log in memory. */
sl_str sl_log_text(const sl_log *log);

/* Frees the log, which may be NULL, and whose blocks are finished. False if an event was lost. */
bool sl_log_close(sl_error *error, sl_log *log);

/* ---- For the run. A NULL log gives a NULL block, which all but sl_log_add accept. ---- */

typedef struct sl_log_block sl_log_block;

/* The block of the run itself. It borrows `secrets`, which may be NULL. */
sl_log_block *sl_log_begin(sl_log *log, const sl_secrets *secrets);

/* The block of a task, which comes after what `parent` has had so far and before what it has next.
 * It borrows `task`, the name in its events. */
sl_log_block *sl_log_fork(sl_log_block *parent, sl_str task);

/* The block gets no more events, and must not be used again. */
void sl_log_finish(sl_log_block *block);

void sl_log_add(sl_log_block *block, const char *event, const sl_member *members);

/* The members are not evaluated when there is no log. */
#define SL_LOG(block, event, ...)                                                                  \
    ((block) ? sl_log_add(block, event, SL_MEMBERS(__VA_ARGS__)) : (void)0)

#endif
