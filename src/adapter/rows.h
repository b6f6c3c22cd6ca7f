/* rows.h: a query's result as JSON text: a list with an object for each row.
 * Name the columns, then give the cells in order. Each failure fills the error, with the column. */
#ifndef SL_ADAPTER_ROWS_H
#define SL_ADAPTER_ROWS_H

#include "base/arena.h"
#include "base/buf.h"
#include "base/error.h"

/* Starts zeroed but for the first four, which it borrows. */
typedef struct sl_rows {
    sl_error *error;
    sl_arena *arena;
    sl_buf *json;
    size_t max_bytes;
    SL_VEC(sl_str) keys; /* each column's name as JSON */
    size_t row_count, column;
} sl_rows;

bool sl_rows_add_column(sl_rows *rows, sl_str name);

bool sl_rows_begin_row(sl_rows *rows);

/* The first takes what is JSON already. The last gives a string, so that no digit is lost. */
bool sl_rows_add_json(sl_rows *rows, sl_str json);
bool sl_rows_add_text(sl_rows *rows, sl_str text);
bool sl_rows_add_real(sl_rows *rows, double real);

/* Says what is wrong with that column. Gives false. */
bool sl_rows_refuse(const sl_rows *rows, size_t column, const char *flaw);

bool sl_rows_end(sl_rows *rows);

#endif
