#include "host/state/state.h"

#include <stdio.h>
#include <unistd.h>

#include "os/file.h"

#define DATABASE "state.db"

/* Times are Unix milliseconds. A released migration is never changed: add another. */
static const char *const migrations[] = {
    (/* The gateway's runs that have a journal. `head` is the latest run that has taken this one
      * over, and `blocker` the run whose write this one was refused for repeating. */
     "CREATE TABLE runs (id TEXT PRIMARY KEY, status TEXT NOT NULL, started INTEGER NOT NULL,"
     " ended INTEGER, expires INTEGER NOT NULL, head TEXT, blocker TEXT,"
     " repeats INTEGER NOT NULL, program TEXT NOT NULL, now INTEGER NOT NULL);"
     "CREATE INDEX runs_by_head ON runs (head) WHERE head IS NOT NULL;"
     "CREATE INDEX runs_by_blocker ON runs (blocker) WHERE blocker IS NOT NULL;"
     /* Their calls that are reserved. See claims.c. */
     "CREATE TABLE calls (run TEXT, operation TEXT, at INTEGER NOT NULL, digest TEXT,"
     " blocks INTEGER NOT NULL, PRIMARY KEY (run, operation)) WITHOUT ROWID;"
     "CREATE INDEX calls_that_block ON calls (digest, blocks) WHERE blocks > 0;"
     "CREATE TABLE approvals (run TEXT, operation TEXT, call TEXT NOT NULL, is_approved INTEGER,"
     " UNIQUE (run, operation));"
     /* See windows.c. */
     "CREATE TABLE spends (name TEXT, at INTEGER, expires INTEGER NOT NULL, uses INTEGER NOT NULL,"
     " whole INTEGER NOT NULL, nano INTEGER NOT NULL, atto INTEGER NOT NULL,"
     " PRIMARY KEY (name, at)) WITHOUT ROWID;"
     /* The runs of a manifest's Staal tools. `outcome` is NULL until one has finished. */
     "CREATE TABLE tool_runs (id TEXT PRIMARY KEY, tool TEXT NOT NULL, is_inner INTEGER NOT NULL,"
     " started INTEGER NOT NULL, expires INTEGER, once TEXT, reserved INTEGER NOT NULL,"
     " inputs TEXT NOT NULL, is_done INTEGER, outcome TEXT);"
     "CREATE INDEX tool_runs_once ON tool_runs (once) WHERE once IS NOT NULL;"),
    NULL};

const char *sl_state_path(const sl_state *state, sl_file_name *room, const char *format, ...) {
    size_t size = sizeof room->text;
    size_t length = state->folder ? (size_t)snprintf(room->text, size, "%s/", state->folder) : size;
    va_list arguments;
    va_start(arguments, format);
    if (length < size)
        length += (size_t)vsnprintf(room->text + length, size - length, format, arguments);
    va_end(arguments);
    return length < size ? room->text : "";
}

bool sl_state_make_folder(sl_error *error, const sl_state *state, const char *name) {
    sl_file_name room;
    const char *path = sl_state_path(state, &room, "%s", name);
    if (!*path)
        return sl_error_set(
            error, SL_FAULT_JOURNAL,
            "there is no folder to keep runs in; name one as the config's \"journals\"");
    return sl_make_folder(error, path) ||
           sl_error_set(error, SL_FAULT_JOURNAL, "%s", error->message);
}

bool sl_state_has_database(const sl_state *state) {
    sl_file_name room;
    return state->db || access(sl_state_path(state, &room, DATABASE), F_OK) == 0;
}

bool sl_state_open(sl_error *error, sl_state *state) {
    sl_file_name room;
    return state->db ||
           (sl_state_make_folder(error, state, "") &&
            sl_db_open(error, sl_state_path(state, &room, DATABASE), migrations, &state->db));
}

bool sl_state_begin(sl_error *error, sl_state *state, bool is_durable) {
    if (!sl_state_open(error, state))
        return false;
    sl_db_begin(state->db, is_durable);
    return true;
}

void sl_state_close(sl_state *state) {
    sl_db_close(state->db);
    state->db = NULL;
}
