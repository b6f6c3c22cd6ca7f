#include "adapter/postgres/cells.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "value/json.h"

#define NEEDS_CAST "has a type that is not read; cast it, as in x::text"

enum {
    FIRST_OWN_TYPE = 16384,
    DAY_S = 86400,
    SECOND_US = 1000000,
    EPOCH_S = 946684800, /* 2000-01-01, from which PostgreSQL counts */
    TEXT_SIZE = 80
};

typedef bool cell_reader(sl_rows *rows, sl_str cell);

typedef struct sl_pq_column {
    Oid type;
    cell_reader *read;
    size_t size; /* of each cell; 0 if it varies */
} column;

static bool refuse(const sl_rows *rows, const char *flaw) {
    return sl_rows_refuse(rows, rows->column, flaw);
}

/* ---- Numbers. ---- */

int64_t sl_pq_integer(sl_str cell) {
    uint64_t bits = cell.length > 0 && (cell.bytes[0] & 0x80) ? UINT64_MAX : 0;
    for (size_t i = 0; i < cell.length; i++)
        bits = bits << 8 | (unsigned char)cell.bytes[i];
    return (int64_t)bits;
}

static bool add_integer(sl_rows *rows, int64_t integer) {
    char room[SL_NUMBER_TEXT_SIZE];
    return sl_rows_add_json(rows, sl_integer_text(integer, room));
}

static bool read_integer(sl_rows *rows, sl_str cell) {
    return add_integer(rows, sl_pq_integer(cell));
}

static bool read_oid(sl_rows *rows, sl_str cell) {
    return add_integer(rows, (Oid)sl_pq_integer(cell));
}

static bool read_boolean(sl_rows *rows, sl_str cell) {
    return sl_rows_add_json(rows, cell.bytes[0] ? SL_STR("true") : SL_STR("false"));
}

static bool read_double(sl_rows *rows, sl_str cell) {
    union {
        int64_t bits;
        double real;
    } number = {sl_pq_integer(cell)};
    return sl_rows_add_real(rows, number.real);
}

/* The fewest digits that give the same float, so 0.1 is not 0.10000000149011612. */
static bool read_float(sl_rows *rows, sl_str cell) {
    union {
        int32_t bits;
        float real;
    } number = {(int32_t)sl_pq_integer(cell)};
    char text[TEXT_SIZE];
    for (int digits = 1; digits <= FLT_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number.real);
        if (strtof(text, NULL) == number.real)
            break;
    }
    return sl_rows_add_real(rows, strtod(text, NULL));
}

static int word_at(sl_str cell, ptrdiff_t index) {
    bool is_inside = index >= 0 && (size_t)index < cell.length / 2;
    return is_inside ? (int16_t)sl_pq_integer((sl_str){cell.bytes + 2 * index, 2}) : 0;
}

/* Four words, then digits in base 10,000. The first of those is worth 10,000 ^ WEIGHT. */
static bool read_numeric(sl_rows *rows, sl_str cell) {
    enum {
        COUNT,
        WEIGHT,
        SIGN,
        SCALE,
        HEADER_WORDS,
        NEGATIVE = 0x4000
    };
    if (cell.length < 2 * (size_t)HEADER_WORDS || (word_at(cell, SIGN) & ~NEGATIVE) ||
        word_at(cell, SCALE) < 0)
        return refuse(rows, "holds a number that is not finite");
    sl_str digits = {cell.bytes + 2 * (size_t)HEADER_WORDS, cell.length - 2 * (size_t)HEADER_WORDS};
    int weight = word_at(cell, WEIGHT), scale = word_at(cell, SCALE);
    sl_buf text = {0};
    sl_buf_printf(&text, "%s%d", word_at(cell, SIGN) ? "-" : "",
                  weight < 0 ? 0 : word_at(digits, 0));
    for (int i = 1; i <= weight; i++)
        sl_buf_printf(&text, "%04d", word_at(digits, i));
    size_t length = text.length + (scale > 0 ? 1 + (size_t)scale : 0);
    sl_buf_add_char(&text, '.');
    for (int i = weight + 1; text.length < length && !text.failed; i++)
        sl_buf_printf(&text, "%04d", word_at(digits, i));
    bool ok = text.failed ? sl_error_no_memory(rows->error)
                          : sl_rows_add_text(rows, (sl_str){text.bytes, length});
    sl_buf_free(&text);
    return ok;
}

/* ---- Times. ---- */

/* `zone` is NULL for a date alone. */
static bool add_time(sl_rows *rows, int64_t seconds, int microseconds, const char *zone) {
    time_t moment = seconds + EPOCH_S;
    struct tm parts;
    if (!gmtime_r(&moment, &parts) || parts.tm_year < 1 - 1900 || parts.tm_year > 9999 - 1900)
        return refuse(rows, "holds a time outside the years 1 to 9999; cast it, as in x::text");
    char text[TEXT_SIZE];
    int length = snprintf(text, sizeof text, "%04d-%02d-%02dT%02d:%02d:%02d.%06d",
                          parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday, parts.tm_hour,
                          parts.tm_min, parts.tm_sec, microseconds);
    while (text[length - 1] == '0')
        length--;
    length -= text[length - 1] == '.';
    snprintf(text + length, sizeof text - (size_t)length, "%s", zone ? zone : "");
    return sl_rows_add_text(rows, zone ? sl_str_of(text) : (sl_str){text, strcspn(text, "T")});
}

static bool add_timestamp(sl_rows *rows, sl_str cell, const char *zone) {
    int64_t count = sl_pq_integer(cell), rest = count % SECOND_US;
    return add_time(rows, count / SECOND_US - (rest < 0), (int)(rest < 0 ? rest + SECOND_US : rest),
                    zone);
}

static bool read_date(sl_rows *rows, sl_str cell) {
    return add_time(rows, sl_pq_integer(cell) * DAY_S, 0, NULL);
}

static bool read_local_time(sl_rows *rows, sl_str cell) {
    return add_timestamp(rows, cell, "");
}

static bool read_utc_time(sl_rows *rows, sl_str cell) {
    return add_timestamp(rows, cell, "Z");
}

/* ---- Texts. ---- */

static bool read_uuid(sl_rows *rows, sl_str cell) {
    char text[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx", *at = text;
    for (size_t i = 0; i < 2 * cell.length; i++, at++) {
        at += *at == '-';
        *at = "0123456789abcdef"[(unsigned char)cell.bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    }
    return sl_rows_add_text(rows, sl_str_of(text));
}

static bool read_jsonb(sl_rows *rows, sl_str cell) {
    return sl_str_accept(&cell, "\1") /* the format's version */ ? sl_rows_add_text(rows, cell)
                                                                 : refuse(rows, NEEDS_CAST);
}

static bool read_label(sl_rows *rows, sl_str cell) {
    return sl_is_utf8(cell) ? sl_rows_add_text(rows, cell) : refuse(rows, NEEDS_CAST);
}

/* ---- Columns. ---- */

static const column types[] = {
    {16, read_boolean, 1},      {18, sl_rows_add_text},   /* boolean, "char" */
    {19, sl_rows_add_text},     {20, read_integer, 8},    /* name, bigint */
    {21, read_integer, 2},      {23, read_integer, 4},    /* smallint, integer */
    {25, sl_rows_add_text},     {26, read_oid, 4},        /* text, oid */
    {114, sl_rows_add_text},    {700, read_float, 4},     /* json, real */
    {701, read_double, 8},      {1042, sl_rows_add_text}, /* double precision, char */
    {1043, sl_rows_add_text},   {1082, read_date, 4},     /* varchar, date */
    {1114, read_local_time, 8}, {1184, read_utc_time, 8}, /* timestamp, timestamptz */
    {1700, read_numeric},       {2950, read_uuid, 16},    /* numeric, uuid */
    {3802, read_jsonb}};

static bool add_column(sl_pq_cells *cells, const PGresult *result, int index) {
    column found = {sl_pq.PQftype(result, index)};
    for (size_t i = 0; i < SL_COUNT(types); i++)
        if (types[i].type == found.type)
            found = types[i];
    if (found.type >= FIRST_OWN_TYPE) {
        found.read = read_label;
        cells->has_own_types = true;
    }
    return sl_rows_add_column(&cells->rows, sl_str_of(sl_pq.PQfname(result, index))) &&
           (found.read || sl_rows_refuse(&cells->rows, (size_t)index, NEEDS_CAST)) &&
           (SL_PUSH(cells->rows.arena, &cells->columns, found) ||
            sl_error_no_memory(cells->rows.error));
}

static bool add_cell(sl_pq_cells *cells, const PGresult *result, int row, int index) {
    const column *kind = &cells->columns.items[index];
    sl_str cell = sl_pq_cell(result, row, index);
    if (cell.length == 0 && sl_pq.PQgetisnull(result, row, index))
        return sl_rows_add_json(&cells->rows, SL_STR("null"));
    return kind->size == 0 || kind->size == cell.length ? kind->read(&cells->rows, cell)
                                                        : refuse(&cells->rows, "is damaged");
}

bool sl_pq_cells_add(sl_pq_cells *cells, const PGresult *result) {
    int column_count = sl_pq.PQnfields(result), row_count = sl_pq.PQntuples(result);
    bool ok = true;
    for (int i = (int)cells->columns.count; ok && cells->rows.row_count == 0 && i < column_count;
         i++)
        ok = add_column(cells, result, i);
    for (int row = 0; ok && row < row_count; row++) {
        ok = sl_rows_begin_row(&cells->rows);
        for (int i = 0; ok && i < (int)cells->columns.count; i++)
            ok = add_cell(cells, result, row, i);
    }
    return ok;
}

bool sl_pq_cells_check_enums(const sl_pq_cells *cells, const sl_pq_types *enums) {
    for (size_t i = 0; i < cells->columns.count; i++) {
        bool is_known = cells->columns.items[i].type < FIRST_OWN_TYPE;
        for (size_t j = 0; !is_known && j < enums->count; j++)
            is_known = enums->items[j] == cells->columns.items[i].type;
        if (!is_known)
            return sl_rows_refuse(&cells->rows, i, NEEDS_CAST);
    }
    return true;
}
