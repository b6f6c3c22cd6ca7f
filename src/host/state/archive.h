/* archive.h: what is kept of the gateway's runs beside their journals, with no sync and no
 * database: a log of the runs that have no journal, and answers that may be asked for again.
 * It borrows the state and the secrets, and is never moved. */
#ifndef SL_HOST_STATE_ARCHIVE_H
#define SL_HOST_STATE_ARCHIVE_H

#include "effect/secrets.h"
#include "host/host.h"
#include "host/state/runs.h"

/* A line of JSON for each run. When the first is full, it becomes the second. */
#define SL_READS_LOG "reads.jsonl"
#define SL_OLDER_READS_LOG "reads.older.jsonl"

/* How a run ended, or why it has not. */
typedef struct sl_run_answer {
    sl_run_name name;
    sl_stage stage;
    sl_buf text;  /* if it is done, the result's JSON */
    sl_buf notes; /* only then */
    bool has_journal;
} sl_run_answer;

void sl_run_answer_free(sl_run_answer *answer);

enum {
    SL_RECENT_ANSWERS = 16
};

typedef struct sl_archive {
    sl_host *host;
    sl_state *state;
    const sl_secrets *secrets;
    sl_buf lines;
    sl_job flush;
    bool has_complained;
    sl_run_answer recent[SL_RECENT_ANSWERS];
    size_t recent_count;
    int64_t next_expiry_ms;
} sl_archive;

void sl_archive_init(sl_archive *archive, sl_host *host, sl_state *state,
                     const sl_secrets *secrets);
void sl_archive_close(sl_archive *archive);

/* `calls` are the items of a JSON list, and may be only the first of `call_count`. The line is
 * written before the loop next sleeps. */
void sl_archive_log(sl_archive *archive, const sl_run_row *run, sl_str calls, int64_t call_count);

/* Keeps it in a file, for as long as finished runs are kept. */
void sl_archive_store(sl_archive *archive, const sl_run_answer *answer);

/* Takes it, and keeps it in memory until a few more have come. */
void sl_archive_remember(sl_archive *archive, sl_run_answer *answer);

/* Gives a copy, which the caller frees, or false. */
bool sl_archive_recall(sl_archive *archive, const sl_run_name *name, sl_run_answer *out);

#endif
