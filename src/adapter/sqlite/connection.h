/* connection.h: one statement after another on an SQLite file. All but loading blocks.
 * A connection that is kept behaves as a new one would: a statement that could see or leave
 * anything in it gets one of its own. */
#ifndef SL_ADAPTER_SQLITE_CONNECTION_H
#define SL_ADAPTER_SQLITE_CONNECTION_H

#include "adapter/errand.h"
#include "adapter/statement.h"

typedef struct sl_sqlite_connection sl_sqlite_connection;

typedef struct sl_sqlite_errand {
    sl_errand errand;
    const char *path;
    sl_statement statement;
    size_t max_bytes;
    int64_t timeout_ms;
    sl_sqlite_connection *connection; /* to use if it suits, and then to keep; may be NULL */
} sl_sqlite_errand;

bool sl_sqlite_load(sl_error *error);

/* The errand's `perform`. Its text is then the rows, or the receipt. */
bool sl_sqlite_perform(sl_errand *errand);

/* Whether it was opened on this path, and in this way. */
bool sl_sqlite_serves(const sl_sqlite_connection *connection, const sl_sqlite_errand *errand);

/* `connection` may be NULL. */
void sl_sqlite_close(sl_sqlite_connection *connection);

#endif
