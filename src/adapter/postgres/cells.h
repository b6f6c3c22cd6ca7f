/* cells.h: PostgreSQL's rows as JSON. They come in binary, which no setting of the server changes.
 */
#ifndef SL_ADAPTER_POSTGRES_CELLS_H
#define SL_ADAPTER_POSTGRES_CELLS_H

#include "adapter/postgres/pq.h"
#include "adapter/rows.h"

/* Starts zeroed but for `rows`. */
typedef struct sl_pq_cells {
    sl_rows rows;
    SL_VEC(struct sl_pq_column) columns;
    /* Some column has a type that the database defines. It is taken for an enum, which is text,
     * and must be checked with sl_pq_cells_check_enums. */
    bool has_own_types;
} sl_pq_cells;

typedef SL_VEC(Oid) sl_pq_types;

/* Adds the rows of one result of a statement. */
bool sl_pq_cells_add(sl_pq_cells *cells, const PGresult *result);

bool sl_pq_cells_check_enums(const sl_pq_cells *cells, const sl_pq_types *enums);

/* A cell of two, four or eight bytes, as a signed number. */
int64_t sl_pq_integer(sl_str cell);

static inline sl_str sl_pq_cell(const PGresult *result, int row, int column) {
    return (sl_str){sl_pq.PQgetvalue(result, row, column),
                    (size_t)sl_pq.PQgetlength(result, row, column)};
}

#endif
