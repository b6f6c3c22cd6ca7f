#include "adapter/sqlite/connection.h"

#include <inttypes.h>
#include <sqlite3.h>
#include <strings.h>

#include "adapter/rows.h"
#include "os/library.h"
#include "os/place.h"
#include "value/json.h"

/* clang-format off */
#define SQLITE_FUNCTIONS(X)                                                                        \
    X(sqlite3_open_v2) X(sqlite3_close) X(sqlite3_errmsg) X(sqlite3_errcode) X(sqlite3_limit)      \
    X(sqlite3_db_config) X(sqlite3_busy_timeout) X(sqlite3_set_authorizer)                         \
    X(sqlite3_progress_handler) X(sqlite3_exec) X(sqlite3_prepare_v2) X(sqlite3_finalize)          \
    X(sqlite3_stmt_readonly) X(sqlite3_bind_parameter_count) X(sqlite3_bind_text)                  \
    X(sqlite3_bind_int64) X(sqlite3_step) X(sqlite3_column_count) X(sqlite3_column_name)           \
    X(sqlite3_column_type) X(sqlite3_column_int64) X(sqlite3_column_double)                        \
    X(sqlite3_column_text) X(sqlite3_column_bytes) X(sqlite3_changes64)                            \
    X(sqlite3_total_changes64) X(sqlite3_get_autocommit) X(sqlite3_sql) X(sqlite3_reset)   \
    X(sqlite3_extended_errcode) X(sqlite3_bind_parameter_name)
/* clang-format on */
SL_LIBRARY(lite, "libsqlite3.so.0", "libsqlite3-0", SQLITE_FUNCTIONS);

#define FAIL(job, ...) sl_error_set(&(job)->errand.error, SL_FAULT_ACTION, __VA_ARGS__)

enum {
    LOCK_WAIT_MS = 5000,
    STEPS_BETWEEN_LOOKS = 10000 /* at whether the answer is still wanted */
};

struct sl_sqlite_connection {
    sqlite3 *db;
    sl_sqlite_errand *job;
    dev_t device;
    ino_t inode;
    bool only_reads, is_used;
    bool is_guarded;  /* the SQL at hand is the program's */
    bool holds_state; /* it has read or changed the connection itself */
    bool met_crash;   /* a write that was cut short, which only a writer can undo */
    const char *refusal;
    int64_t due_us;          /* of the program's statement */
    sqlite3_stmt *statement; /* the last that succeeded, since a loop will ask for it again */
    char path[];
};

bool sl_sqlite_load(sl_error *error) {
    return sl_library_load(error, &lite_library);
}

bool sl_sqlite_serves(const sl_sqlite_connection *connection, const sl_sqlite_errand *errand) {
    return connection->only_reads == errand->statement.only_reads &&
           strcmp(connection->path, errand->path) == 0;
}

void sl_sqlite_close(sl_sqlite_connection *connection) {
    if (!connection)
        return;
    (void)lite.sqlite3_finalize(connection->statement);
    (void)lite.sqlite3_close(connection->db);
    free(connection);
}

static void disconnect(sl_sqlite_errand *job) {
    sl_sqlite_close(job->connection);
    job->connection = NULL;
}

static bool fail_as_sqlite_says(sl_sqlite_errand *job) {
    sl_sqlite_connection *connection = job->connection;
    connection->met_crash =
        lite.sqlite3_extended_errcode(connection->db) == SQLITE_READONLY_ROLLBACK;
    return connection->refusal ? FAIL(job, "%s", connection->refusal)
                               : FAIL(job, "%s", lite.sqlite3_errmsg(connection->db));
}

static bool run_own(sl_sqlite_errand *job, const char *sql) {
    return lite.sqlite3_exec(job->connection->db, sql, NULL, NULL, NULL) == SQLITE_OK ||
           fail_as_sqlite_says(job);
}

/* ---- What a program's SQL may do. ---- */

static bool is_one_of(const char *name, const char *const *names) {
    while (*names && strcasecmp(name, *names) != 0)
        names++;
    return *names;
}

static int authorize(void *data, int action, const char *first, const char *second,
                     const char *schema, const char *trigger) {
    static const char *const of_the_process[] = {"hard_heap_limit", "soft_heap_limit",
                                                 "temp_store_directory", NULL};
    static const char *const of_the_past[] = {"last_insert_rowid", "changes", "total_changes",
                                              NULL};
    sl_sqlite_connection *connection = data;
    (void)trigger;
    if (!connection->is_guarded)
        return SQLITE_OK;
    connection->holds_state |= action == SQLITE_PRAGMA || (schema && strcmp(schema, "temp") == 0) ||
                               (action == SQLITE_FUNCTION && is_one_of(second, of_the_past));
    if (action == SQLITE_ATTACH || action == SQLITE_DETACH)
        connection->refusal = "no other database can be attached";
    else if (action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT)
        connection->refusal = "each action is a transaction of its own, which SQL cannot control";
    else if (action == SQLITE_PRAGMA && is_one_of(first, of_the_process))
        connection->refusal = "that PRAGMA would change more than this database";
    return connection->refusal ? SQLITE_DENY : SQLITE_OK;
}

static int is_unwanted(void *data) {
    sl_sqlite_connection *connection = data;
    if (connection->is_guarded && sl_monotonic_us() > connection->due_us)
        connection->refusal = "the statement took longer than net.timeout_ms";
    return connection->is_guarded && (connection->refusal || connection->job->errand.is_abandoned);
}

/* ---- Connecting. ---- */

/* By names alone, since closing a descriptor of the file would drop SQLite's locks on it. */
static bool examine(sl_sqlite_errand *job, struct stat *status) {
    static const char *const suffixes[] = {"-journal", "-wal", "-shm", ""};
    sl_place place;
    if (!sl_place_open(&job->errand.error, job->path, &place))
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < SL_COUNT(suffixes); i++)
        ok = sl_place_examine(&job->errand.error, &place, suffixes[i], status);
    sl_place_close(&place);
    return ok && (status->st_mode || !job->statement.only_reads ||
                  FAIL(job, "there is no such file, and a query creates none"));
}

static bool connect_anew(sl_sqlite_errand *job, const struct stat *status) {
    size_t path_size = strlen(job->path) + 1;
    bool only_reads = job->statement.only_reads;
    disconnect(job);
    sl_sqlite_connection *connection = job->connection = malloc(sizeof *connection + path_size);
    if (!connection)
        return sl_error_no_memory(&job->errand.error);
    *connection = (sl_sqlite_connection){NULL, job, status->st_dev, status->st_ino, only_reads};
    memcpy(connection->path, job->path, path_size);
    int flags = only_reads ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    connection->holds_state = true; /* until it is whole */
    if (lite.sqlite3_open_v2(job->path, &connection->db,
                             flags | SQLITE_OPEN_NOFOLLOW | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        return fail_as_sqlite_says(job);
    sqlite3 *db = connection->db;
    (void)lite.sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
    (void)lite.sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    (void)lite.sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    (void)lite.sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    (void)lite.sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    (void)lite.sqlite3_busy_timeout(db, LOCK_WAIT_MS);
    (void)lite.sqlite3_set_authorizer(db, authorize, connection);
    lite.sqlite3_progress_handler(db, STEPS_BETWEEN_LOOKS, is_unwanted, connection);
    /* EXTRA is FULL, and also flushes the removal of the rollback journal, which is the commit. */
    connection->holds_state = !only_reads && !run_own(job, "PRAGMA synchronous = EXTRA");
    return !connection->holds_state;
}

static bool connect_to(sl_sqlite_errand *job, const struct stat *status) {
    sl_sqlite_connection *kept = job->connection;
    if (!kept || !kept->inode || kept->inode != status->st_ino || kept->device != status->st_dev)
        return connect_anew(job, status);
    kept->job = job;
    kept->refusal = NULL;
    kept->is_used = true;
    return true;
}

/* ---- The program's statement. ---- */

static bool prepare(sl_sqlite_errand *job, sqlite3_stmt **out) {
    sl_sqlite_connection *connection = job->connection;
    const sl_statement *asked = &job->statement;
    const char *rest;
    sqlite3_stmt *second = NULL;
    if (sl_str_has_nul(asked->sql))
        return FAIL(job, "the SQL has a NUL");
    if (*out && strcmp(lite.sqlite3_sql(*out), asked->sql.bytes) == 0)
        return true;
    (void)lite.sqlite3_finalize(*out);
    if (lite.sqlite3_prepare_v2(connection->db, asked->sql.bytes, -1, out, &rest) != SQLITE_OK)
        return fail_as_sqlite_says(job);
    bool has_more =
        *rest &&
        (lite.sqlite3_prepare_v2(connection->db, rest, -1, &second, NULL) != SQLITE_OK || second);
    (void)lite.sqlite3_finalize(second);
    if (!*out || has_more)
        return FAIL(job, "the SQL must be exactly one statement");
    bool writes = !lite.sqlite3_stmt_readonly(*out);
    if (asked->only_reads)
        return !writes || FAIL(job, "the statement writes, which takes db.sqlite.execute");
    /* DROP TRIGGER IF EXISTS neither writes nor reads when it has nothing to do. */
    return writes || (lite.sqlite3_column_count(*out) == 0 && !connection->holds_state) ||
           FAIL(job, "the statement only reads, which takes db.sqlite.query");
}

/* To SQLite `$2` is a name, which it numbers by where it first stands. */
static size_t param_for(sqlite3_stmt *statement, size_t place) {
    const char *name = lite.sqlite3_bind_parameter_name(statement, (int)place + 1);
    bool is_number = name && *name == '$' && !name[1 + strspn(name + 1, "0123456789")];
    return is_number ? strtoul(name + 1, NULL, 10) - 1 : place;
}

static bool bind_params(sl_sqlite_errand *job, sqlite3_stmt *statement) {
    const sl_statement *asked = &job->statement;
    size_t wanted = (size_t)lite.sqlite3_bind_parameter_count(statement);
    if (wanted != asked->param_count)
        return FAIL(job, "the statement takes %zu params, and has %zu", wanted, asked->param_count);
    for (size_t place = 0; place < wanted; place++) {
        size_t at = param_for(statement, place);
        if (at >= wanted)
            return FAIL(job, "the statement names $%zu, and has %zu params", at + 1, wanted);
        if (lite.sqlite3_bind_text(statement, (int)place + 1, asked->params[at],
                                   (int)asked->param_lengths[at], SQLITE_STATIC) != SQLITE_OK)
            return fail_as_sqlite_says(job);
    }
    return true;
}

static bool add_cell(sl_rows *rows, sqlite3_stmt *statement, int column) {
    char room[SL_NUMBER_TEXT_SIZE];
    switch (lite.sqlite3_column_type(statement, column)) {
    case SQLITE_NULL:
        return sl_rows_add_json(rows, SL_STR("null"));
    case SQLITE_INTEGER:
        return sl_rows_add_json(
            rows, sl_integer_text(lite.sqlite3_column_int64(statement, column), room));
    case SQLITE_FLOAT:
        return sl_rows_add_real(rows, lite.sqlite3_column_double(statement, column));
    case SQLITE_BLOB:
        return sl_rows_refuse(rows, (size_t)column, "holds a BLOB; select its hex() instead");
    default: {
        const char *text = (const char *)lite.sqlite3_column_text(statement, column);
        size_t length = (size_t)lite.sqlite3_column_bytes(statement, column);
        return text ? sl_rows_add_text(rows, (sl_str){text, length})
                    : sl_error_no_memory(rows->error);
    }
    }
}

static bool read_rows(sl_sqlite_errand *job, sqlite3_stmt *statement) {
    sl_rows rows = {&job->errand.error, &job->errand.arena, &job->errand.text, job->max_bytes};
    /* The first step may find that the schema has changed, and with it the columns. */
    int code = lite.sqlite3_step(statement), count = lite.sqlite3_column_count(statement);
    bool ok = code == SQLITE_ROW || code == SQLITE_DONE || fail_as_sqlite_says(job);
    for (int i = 0; ok && i < count; i++) {
        const char *name = lite.sqlite3_column_name(statement, i);
        ok = name ? sl_rows_add_column(&rows, sl_str_of(name)) : sl_error_no_memory(rows.error);
    }
    for (; ok && code == SQLITE_ROW; code = lite.sqlite3_step(statement)) {
        ok = sl_rows_begin_row(&rows);
        for (int i = 0; ok && i < count; i++)
            ok = add_cell(&rows, statement, i);
    }
    return ok && (code == SQLITE_DONE ? sl_rows_end(&rows) : fail_as_sqlite_says(job));
}

static bool change_rows(sl_sqlite_errand *job, sqlite3_stmt *statement, int64_t *changes) {
    sqlite3 *db = job->connection->db;
    int64_t before = lite.sqlite3_total_changes64(db);
    int code;
    while ((code = lite.sqlite3_step(statement)) == SQLITE_ROW)
        continue;
    /* A statement that changes only the schema leaves the count of an earlier one. */
    *changes = lite.sqlite3_total_changes64(db) == before ? 0 : lite.sqlite3_changes64(db);
    return code == SQLITE_DONE || fail_as_sqlite_says(job);
}

static bool needs_new_connection(const sl_sqlite_connection *connection) {
    return connection && connection->holds_state && connection->is_used;
}

/* `changes` is NULL for a query. */
static bool run_statement(sl_sqlite_errand *job, int64_t *changes) {
    sqlite3_stmt **statement = &job->connection->statement;
    job->connection->is_guarded = true;
    job->connection->due_us = sl_monotonic_us() + job->timeout_ms * 1000;
    bool ok = prepare(job, statement) && bind_params(job, *statement) &&
              !needs_new_connection(job->connection) &&
              (changes ? change_rows(job, *statement, changes) : read_rows(job, *statement));
    (void)(ok ? lite.sqlite3_reset : lite.sqlite3_finalize)(*statement);
    *statement = ok ? *statement : NULL;
    job->connection->is_guarded = false;
    return ok;
}

/* ---- Transactions. ---- */

/* The SQL takes the key, and perhaps *changes, which it may also give. */
static bool run_on_keys(sl_sqlite_errand *job, const char *sql, int64_t *changes) {
    sqlite3_stmt *statement = NULL;
    int code = lite.sqlite3_prepare_v2(job->connection->db, sql, -1, &statement, NULL);
    if (code == SQLITE_OK) {
        (void)lite.sqlite3_bind_text(statement, 1, job->statement.key, -1, SQLITE_STATIC);
        (void)lite.sqlite3_bind_int64(statement, 2, *changes);
        code = lite.sqlite3_step(statement);
    }
    if (code == SQLITE_ROW)
        *changes = lite.sqlite3_column_int64(statement, 0);
    bool ok = code == SQLITE_ROW || code == SQLITE_DONE || fail_as_sqlite_says(job);
    (void)lite.sqlite3_finalize(statement);
    return ok;
}

/* *changes stays negative unless an earlier try has committed. */
static bool look_up_key(sl_sqlite_errand *job, int64_t *changes) {
    return run_own(job, "CREATE TABLE IF NOT EXISTS main._staal_keys "
                        "(key TEXT PRIMARY KEY, changes INTEGER NOT NULL)") &&
           run_on_keys(job, "SELECT changes FROM main._staal_keys WHERE key = ?1", changes);
}

static bool commit(sl_sqlite_errand *job) {
    if (run_own(job, "COMMIT"))
        return true;
    int code = lite.sqlite3_errcode(job->connection->db);
    if (code != SQLITE_BUSY && code != SQLITE_CONSTRAINT)
        job->errand.mishap = SL_MISHAP_UNKNOWN;
    return false;
}

static bool execute(sl_sqlite_errand *job) {
    int64_t changes = -1;
    if (!run_own(job, "BEGIN IMMEDIATE") || (job->statement.key && !look_up_key(job, &changes)))
        return false;
    job->errand.mishap = SL_MISHAP_FAILED;
    bool ok = changes >= 0 ||
              (run_statement(job, &changes) &&
               (!job->statement.key ||
                run_on_keys(job, "INSERT INTO main._staal_keys VALUES (?1, ?2)", &changes)) &&
               commit(job));
    if (ok)
        sl_buf_printf(&job->errand.text, "sqlite:%" PRId64, changes);
    return ok;
}

static bool attempt(sl_sqlite_errand *job) {
    struct stat status;
    bool only_reads = job->statement.only_reads;
    job->errand.mishap = only_reads ? SL_MISHAP_FAILED : SL_MISHAP_UNSENT;
    job->errand.text.length = 0;
    return examine(job, &status) && connect_to(job, &status) &&
           (only_reads ? run_statement(job, NULL) : execute(job));
}

/* The first read on a connection that may write does it. */
static void undo_crashed_write(const char *path) {
    sqlite3 *db = NULL;
    if (lite.sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOFOLLOW, NULL) ==
        SQLITE_OK) {
        (void)lite.sqlite3_busy_timeout(db, LOCK_WAIT_MS);
        (void)lite.sqlite3_exec(db, "PRAGMA schema_version", NULL, NULL, NULL);
    }
    (void)lite.sqlite3_close(db);
}

bool sl_sqlite_perform(sl_errand *errand) {
    sl_sqlite_errand *job = SL_CONTAINER_OF(errand, sl_sqlite_errand, errand);
    bool ok = attempt(job);
    bool met_crash = job->connection && job->connection->met_crash;
    if (!ok && errand->mishap != SL_MISHAP_UNKNOWN &&
        (met_crash || needs_new_connection(job->connection))) {
        disconnect(job);
        if (met_crash)
            undo_crashed_write(job->path);
        ok = attempt(job);
    }
    /* Closing also rolls back. */
    if (job->connection &&
        (job->connection->holds_state || !lite.sqlite3_get_autocommit(job->connection->db)))
        disconnect(job);
    return ok;
}
