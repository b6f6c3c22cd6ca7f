/* database.h: an SQLite file of our own, which several processes change in short transactions.
 * All of it blocks. After a failure the rest of a transaction does nothing, and its end reports it,
 * so no statement needs a check of its own. */
#ifndef SL_ADAPTER_SQLITE_DATABASE_H
#define SL_ADAPTER_SQLITE_DATABASE_H

#include "base/error.h"

typedef struct sl_db sl_db;
typedef struct sqlite3_stmt sl_db_row;

/* A parameter. One that is a text with no bytes is NULL. */
typedef struct sl_db_value {
    sl_str text;
    bool is_integer;
    int64_t integer;
} sl_db_value;

#define SL_DB_TEXT(value) ((sl_db_value){.text = (value)})
#define SL_DB_NAME(terminated) SL_DB_TEXT(sl_str_of(terminated))
#define SL_DB_INT(value) ((sl_db_value){.is_integer = true, .integer = (value)})

/* Creates the file if need be. migrations[n] takes its format from version n to the next, and the
 * list ends in NULL. Failure is SL_FAULT_JOURNAL, here and below. */
bool sl_db_open(sl_error *error, const char *path, const char *const *migrations, sl_db **out);
/* `db` may be NULL. */
void sl_db_close(sl_db *db);

/* Waits for the other writers. Transactions nest, and the outermost decides what is durable. */
void sl_db_begin(sl_db *db, bool is_durable);

/* With `keeps` false, the outermost undoes all that was done. */
bool sl_db_end(sl_error *error, sl_db *db, bool keeps);

/* Runs a statement, whose text is a constant, and gives its first row or NULL. The values are
 * copied. A row lasts until the statement is run again, or the outermost transaction ends. */
#define SL_DB_RUN(db, sql, ...) sl_db_run(db, sql, (const sl_db_value[]){__VA_ARGS__})
sl_db_row *sl_db_run(sl_db *db, const char *sql, const sl_db_value *values);
sl_db_row *sl_db_next(sl_db *db, sl_db_row *row);

/* NULL is 0, and a text with no bytes. A text ends in NUL. */
int64_t sl_db_integer(sl_db_row *row, int column);
sl_str sl_db_text(sl_db_row *row, int column);

#endif
