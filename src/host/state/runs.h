/* runs.h: the index of the gateway's runs that have a journal. Each function is a part of the
 * caller's transaction.
 * 1. A run belongs to whoever holds its journal, and that is taken and probed only inside a
 *    transaction. So a run that is found unheld stays so until the transaction ends.
 * 2. The journal is the truth. The index follows it when its holder lets go, or is found dead. */
#ifndef SL_HOST_STATE_RUNS_H
#define SL_HOST_STATE_RUNS_H

#include "effect/journal.h"
#include "host/state/state.h"

enum {
    SL_RUN_NAME_SIZE = 17
};

/* What a model and an owner know a run by. */
typedef struct sl_run_name {
    char text[SL_RUN_NAME_SIZE];
} sl_run_name;

#define SL_DB_RUN_NAME(name) SL_DB_NAME((name)->text)

sl_run_name sl_run_name_random(void);

#define SL_NO_RUN_NAME "must be a run's id, which is 16 of 0-9 and a-f"

/* False if the text cannot be one. */
bool sl_run_name_read(sl_str text, sl_run_name *out);

static inline bool sl_run_name_equal(const sl_run_name *a, const sl_run_name *b) {
    return strcmp(a->text, b->text) == 0;
}

typedef enum sl_stage {
    SL_STAGE_RUNNING,
    SL_STAGE_STOPPED,
    SL_STAGE_AWAITING, /* the owner has said nothing since it asked */
    SL_STAGE_DONE,     /* from here on, it has finished */
    SL_STAGE_FAILED,
    SL_STAGE_INVALID
} sl_stage;

const char *sl_stage_name(sl_stage stage);
sl_stage sl_stage_named(sl_str name);

typedef struct sl_run_row {
    sl_run_name name;
    sl_run_name head; /* the latest run that has taken it over; else its own name */
    sl_stage stage;
    int64_t started_ms, ended_ms; /* the second is 0 until it has finished or is taken over */
    bool repeats_writes;
    /* In the index, a JSON string with its secrets masked, which lasts until the next lookup. */
    sl_str program;
    int64_t now_ms; /* its input of that name */
} sl_run_row;

const char *sl_run_journal_path(const sl_state *state, const sl_run_name *name, sl_file_name *room);

/* For reading a run's journal, whoever holds it. Sets *out to NULL if nothing is recorded. */
bool sl_run_peek(sl_error *error, const sl_state *state, const sl_run_name *name, sl_journal **out);

/* False if there is none. */
bool sl_runs_find(sl_state *state, const sl_run_name *name, sl_run_row *out);

/* Likewise the run that stands for this one, which may be itself. Failure is SL_FAULT_USAGE. */
bool sl_runs_find_head(sl_error *error, sl_state *state, const sl_run_name *name, sl_run_row *out);

/* These are for the holder of the run's journal. A run is added as running. */
void sl_runs_add(sl_state *state, const sl_run_row *row);
void sl_runs_set_stage(sl_state *state, const sl_run_name *name, sl_stage stage);
/* `blocker` is empty unless it was refused for repeating that run's write. */
void sl_runs_finish(sl_state *state, const sl_run_name *name, sl_stage stage,
                    const sl_run_name *blocker);

/* Brings the index in line with a journal that nobody holds. */
void sl_runs_reconcile(sl_state *state, const sl_run_name *name);

/* Closes `earlier` for good, with the runs that it has taken over, and makes `heir` their head. So
 * it does with the runs that it has blocked or was blocked by, since each has a part of one job.
 * A refusal is SL_FAULT_USAGE. */
bool sl_runs_take_over(sl_error *error, sl_state *state, const sl_run_name *earlier,
                       const sl_run_name *heir);

/* Removes the runs whose time is up, unless a write of theirs is in doubt. */
void sl_runs_expire(sl_state *state, int64_t now_ms);

#endif
