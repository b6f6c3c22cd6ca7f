/* state.h: a folder of journals, and the database in it of what several runs and processes share.
 * Nothing is created or opened until it is needed. Failure is SL_FAULT_JOURNAL. */
#ifndef SL_HOST_STATE_STATE_H
#define SL_HOST_STATE_STATE_H

#include <limits.h>

#include "adapter/sqlite/database.h"

#define SL_DAY_MS INT64_C(86400000)
#define SL_FINISHED_KEPT_MS (7 * SL_DAY_MS)
#define SL_UNFINISHED_KEPT_MS (30 * SL_DAY_MS)

/* Whether it is time to remove what has expired, which it is once an hour. *next_ms starts at 0. */
static inline bool sl_expiry_is_due(int64_t *next_ms, int64_t now_ms) {
    if (now_ms < *next_ms)
        return false;
    *next_ms = now_ms + SL_DAY_MS / 24;
    return true;
}

/* Starts zeroed but for `folder`, which is borrowed, and may be NULL if there is none. */
typedef struct sl_state {
    const char *folder;
    sl_db *db;
} sl_state;

typedef struct sl_file_name {
    char text[PATH_MAX];
} sl_file_name;

/* Of something in the folder. It is empty if there is no folder, or the name is too long. */
SL_PRINTF(3, 4)
const char *sl_state_path(const sl_state *state, sl_file_name *room, const char *format, ...);

/* Makes the folder, or with a name one inside it. */
bool sl_state_make_folder(sl_error *error, const sl_state *state, const char *name);

bool sl_state_has_database(const sl_state *state);

/* Afterwards state->db is open. */
bool sl_state_open(sl_error *error, sl_state *state);

/* Likewise, and begins a transaction. */
bool sl_state_begin(sl_error *error, sl_state *state, bool is_durable);

void sl_state_close(sl_state *state);

#endif
