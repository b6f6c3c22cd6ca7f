#include "adapter/sqlite/database.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/arena.h"
#include "os/library.h"

/* clang-format off */
#define SQLITE_FUNCTIONS(X)                                                                        \
    X(sqlite3_open_v2) X(sqlite3_close) X(sqlite3_errmsg) X(sqlite3_busy_handler) X(sqlite3_exec)  \
    X(sqlite3_prepare_v2) X(sqlite3_finalize) X(sqlite3_reset) X(sqlite3_step)                     \
    X(sqlite3_bind_parameter_count) X(sqlite3_bind_text64) X(sqlite3_bind_int64)                   \
    X(sqlite3_column_int64) X(sqlite3_column_text) X(sqlite3_column_bytes) X(sqlite3_stmt_busy)
/* clang-format on */
SL_LIBRARY(lite, "libsqlite3.so.0", "libsqlite3-0", SQLITE_FUNCTIONS);

enum {
    PAUSE_US = 500,
    PAUSES_MAX = 40000 /* twenty seconds of them */
};

typedef struct prepared {
    const char *sql;
    sqlite3_stmt *statement;
} prepared;

struct sl_db {
    sqlite3 *connection;
    const char *path;
    sl_arena arena;
    SL_VEC(prepared) statements;
    unsigned depth;
    bool is_durable, is_doomed;
    sl_error failure;
};

static bool has_failed(const sl_db *db) {
    return db->failure.fault != SL_FAULT_NONE;
}

static bool check(sl_db *db, int code) {
    if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE && !has_failed(db))
        sl_error_set(&db->failure, SL_FAULT_JOURNAL, "cannot use %s: %s", db->path,
                     lite.sqlite3_errmsg(db->connection));
    return !has_failed(db);
}

static bool execute(sl_db *db, const char *sql) {
    return !has_failed(db) && check(db, lite.sqlite3_exec(db->connection, sql, NULL, NULL, NULL));
}

/* ---- Statements. ---- */

static sqlite3_stmt *statement_for(sl_db *db, const char *sql) {
    for (size_t i = 0; i < db->statements.count; i++)
        if (db->statements.items[i].sql == sql)
            return db->statements.items[i].statement;
    prepared made = {sql};
    if (check(db, lite.sqlite3_prepare_v2(db->connection, sql, -1, &made.statement, NULL)) &&
        (SL_PUSH(&db->arena, &db->statements, made) || sl_error_no_memory(&db->failure)))
        return made.statement;
    (void)lite.sqlite3_finalize(made.statement);
    return NULL;
}

sl_db_row *sl_db_run(sl_db *db, const char *sql, const sl_db_value *values) {
    sqlite3_stmt *statement = has_failed(db) ? NULL : statement_for(db, sql);
    if (!statement)
        return NULL;
    (void)lite.sqlite3_reset(statement);
    for (int i = 0; i < lite.sqlite3_bind_parameter_count(statement); i++)
        check(db,
              values[i].is_integer
                  ? lite.sqlite3_bind_int64(statement, i + 1, values[i].integer)
                  : lite.sqlite3_bind_text64(statement, i + 1, values[i].text.bytes,
                                             values[i].text.length, SQLITE_TRANSIENT, SQLITE_UTF8));
    return sl_db_next(db, statement);
}

sl_db_row *sl_db_next(sl_db *db, sl_db_row *row) {
    int code = has_failed(db) ? SQLITE_DONE : lite.sqlite3_step(row);
    return check(db, code) && code == SQLITE_ROW ? row : NULL;
}

int64_t sl_db_integer(sl_db_row *row, int column) {
    return lite.sqlite3_column_int64(row, column);
}

sl_str sl_db_text(sl_db_row *row, int column) {
    const char *bytes = (const char *)lite.sqlite3_column_text(row, column);
    return (sl_str){bytes, bytes ? (size_t)lite.sqlite3_column_bytes(row, column) : 0};
}

/* ---- Transactions. ---- */

void sl_db_begin(sl_db *db, bool is_durable) {
    if (db->depth++ > 0)
        return;
    db->failure.fault = SL_FAULT_NONE;
    db->is_doomed = false;
    if (is_durable != db->is_durable &&
        execute(db, is_durable ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL"))
        db->is_durable = is_durable;
    (void)sl_db_run(db, "BEGIN IMMEDIATE", NULL);
}

bool sl_db_end(sl_error *error, sl_db *db, bool keeps) {
    db->is_doomed |= !keeps;
    if (--db->depth == 0) {
        for (size_t i = 0; i < db->statements.count; i++)
            if (lite.sqlite3_stmt_busy(db->statements.items[i].statement))
                (void)lite.sqlite3_reset(db->statements.items[i].statement);
        if (!db->is_doomed)
            (void)sl_db_run(db, "COMMIT", NULL);
        if (db->is_doomed || has_failed(db))
            (void)lite.sqlite3_exec(db->connection, "ROLLBACK", NULL, NULL, NULL);
    }
    return !has_failed(db) || sl_error_set(error, SL_FAULT_JOURNAL, "%s", db->failure.message);
}

/* ---- Opening. ---- */

/* SQLite's own pauses grow to a tenth of a second, during which a busy writer takes every turn. */
static int pause_briefly(void *data, int pauses) {
    (void)data;
    return pauses < PAUSES_MAX && usleep(PAUSE_US) <= 0;
}

/* Of processes that do this at once, SQLite lets all but one fail without waiting. */
static bool use_log(sl_db *db) {
    int code, pauses = 0;
    do
        code = lite.sqlite3_exec(db->connection, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
    while (code == SQLITE_BUSY && pause_briefly(NULL, pauses++));
    return check(db, code);
}

static bool migrate(sl_error *error, sl_db *db, const char *const *migrations) {
    int64_t known = 0;
    while (migrations[known])
        known++;
    sl_db_begin(db, true);
    sl_db_row *row = sl_db_run(db, "PRAGMA user_version", NULL);
    int64_t version = row ? sl_db_integer(row, 0) : 0;
    if (version < 0 || version > known)
        sl_error_set(&db->failure, SL_FAULT_JOURNAL, "%s is of a later version of Sluice",
                     db->path);
    for (; !has_failed(db) && version < known; version++) {
        char mark[sizeof "PRAGMA user_version = 2147483647"];
        snprintf(mark, sizeof mark, "PRAGMA user_version = %d", (int)version + 1);
        (void)(execute(db, migrations[version]) && execute(db, mark));
    }
    return sl_db_end(error, db, true);
}

bool sl_db_open(sl_error *error, const char *path, const char *const *migrations, sl_db **out) {
    if (!sl_library_load(error, &lite_library))
        return sl_error_set(error, SL_FAULT_JOURNAL, "%s", error->message);
    sl_db *db = calloc(1, sizeof *db);
    if (!db || !(db->path = sl_arena_copy(&db->arena, sl_str_of(path)))) {
        free(db);
        return sl_error_no_memory(error);
    }
    /* SQLite would let everyone read a new file. */
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd >= 0)
        (void)close(fd);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    bool ok = (check(db, lite.sqlite3_open_v2(path, &db->connection, flags, NULL)) &&
               check(db, lite.sqlite3_busy_handler(db->connection, pause_briefly, NULL)) &&
               use_log(db)) ||
              sl_error_set(error, SL_FAULT_JOURNAL, "%s", db->failure.message);
    if (ok && migrate(error, db, migrations)) {
        *out = db;
        return true;
    }
    sl_db_close(db);
    return false;
}

void sl_db_close(sl_db *db) {
    if (!db)
        return;
    for (size_t i = 0; i < db->statements.count; i++)
        (void)lite.sqlite3_finalize(db->statements.items[i].statement);
    (void)lite.sqlite3_close(db->connection);
    sl_arena_free(&db->arena);
    free(db);
}
