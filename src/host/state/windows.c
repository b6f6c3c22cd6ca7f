/* What is used at about one time shares a row, so a tally costs the same however much has been. The
 * row has the latest such time, so a use counts a little too long, and never too briefly. Amounts
 * are in three parts, of which SQLite can add any number exactly. */
#include "host/state/windows.h"

#include "host/allowance.h"

#define BILLION INT64_C(1000000000)

enum {
    ROWS_PER_WINDOW = 256
};

__extension__ typedef __int128 wide;

/* How many of the smallest part are in one unit of the limit. */
static wide attos_per_unit(const sl_window *window) {
    wide attos = 1;
    for (int i = window->limits->max.decimals; i < SL_AMOUNT_MAX_DECIMALS; i++)
        attos *= 10;
    return attos;
}

sl_tally sl_window_tally(sl_db *db, const sl_window *window, int64_t now_ms) {
    sl_db_row *row = SL_DB_RUN(db,
                               "SELECT sum(uses), sum(whole), sum(nano), sum(atto) FROM spends "
                               "WHERE name = ?1 AND at > ?2",
                               SL_DB_TEXT(window->name), SL_DB_INT(now_ms - window->length_ms));
    if (!row)
        return (sl_tally){0};
    wide attos = ((wide)sl_db_integer(row, 1) * BILLION + sl_db_integer(row, 2)) * BILLION +
                 sl_db_integer(row, 3);
    wide per_unit = attos_per_unit(window), units = (attos + per_unit - 1) / per_unit;
    int64_t most = window->limits->max.units, uses = sl_db_integer(row, 0);
    return (sl_tally){uses < 0 ? 0 : uses, units < 0 ? 0 : units > most ? most : (int64_t)units};
}

bool sl_window_allows(sl_error *error, sl_db *db, const sl_window *window, int64_t now_ms,
                      const sl_demand *demand) {
    if (sl_grant_allows(error, window->limits, sl_window_tally(db, window, now_ms), demand))
        return true;
    sl_buf length = {0};
    sl_write_duration(&length, window->length_ms);
    sl_error_set(error, SL_FAULT_REFUSED, "%s, which counts all runs of the last %s",
                 error->message, sl_buf_cstr(&length));
    sl_buf_free(&length);
    return false;
}

void sl_window_add(sl_db *db, const sl_window *window, int64_t at_ms, sl_tally used) {
    int64_t step_ms = window->length_ms / ROWS_PER_WINDOW + 1, at = (at_ms / step_ms + 1) * step_ms;
    wide attos = window->limits->max.is_set ? used.units * attos_per_unit(window) : 0;
    /* It is kept for longer than it counts, in case the owner lengthens the window. */
    SL_DB_RUN(db,
              "INSERT INTO spends VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE SET "
              "expires = max(expires, ?3), uses = uses + ?4, whole = whole + ?5, nano = nano + ?6, "
              "atto = atto + ?7",
              SL_DB_TEXT(window->name), SL_DB_INT(at),
              SL_DB_INT(at + window->length_ms + SL_FINISHED_KEPT_MS), SL_DB_INT(used.uses),
              SL_DB_INT((int64_t)(attos / BILLION / BILLION)),
              SL_DB_INT((int64_t)(attos / BILLION % BILLION)),
              SL_DB_INT((int64_t)(attos % BILLION)));
}

void sl_windows_expire(sl_db *db, int64_t now_ms) {
    SL_DB_RUN(db, "DELETE FROM spends WHERE expires < ?1", SL_DB_INT(now_ms));
}
