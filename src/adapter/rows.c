#include "adapter/rows.h"

#include <math.h>

#include "adapter/service.h"
#include "value/json.h"

#define FAIL(rows, ...) sl_error_set((rows)->error, SL_FAULT_ACTION, __VA_ARGS__)

enum {
    ROWS_MAX = 10000
};

bool sl_rows_refuse(const sl_rows *rows, size_t column, const char *flaw) {
    return FAIL(rows, "the column %.*s %s", SL_STR_ARG(rows->keys.items[column]), flaw);
}

/* The text is still empty, and serves as scratch. */
bool sl_rows_add_column(sl_rows *rows, sl_str name) {
    if (!sl_is_utf8(name))
        return FAIL(rows, "a column's name is not UTF-8");
    sl_json_write_string(rows->json, name);
    sl_str key = {sl_arena_copy(rows->arena, sl_buf_str(rows->json)), rows->json->length};
    rows->json->length = 0;
    if (!key.bytes || !SL_PUSH(rows->arena, &rows->keys, key))
        return sl_error_no_memory(rows->error);
    for (size_t i = 0; i + 1 < rows->keys.count; i++)
        if (sl_str_equal(rows->keys.items[i], key))
            return sl_rows_refuse(rows, i, "comes twice; rename one with AS");
    return true;
}

static bool has_room(const sl_rows *rows, size_t more) {
    if (rows->json->failed)
        return sl_error_no_memory(rows->error);
    return rows->json->length + more <= rows->max_bytes ||
           FAIL(rows, "the rows are more than fs.max_read_bytes (%zu) of JSON", rows->max_bytes);
}

bool sl_rows_begin_row(sl_rows *rows) {
    sl_buf_add(rows->json, rows->row_count == 0 ? SL_STR("[{") : SL_STR("},{"));
    rows->column = 0;
    return ++rows->row_count <= ROWS_MAX ||
           FAIL(rows, "there are more than %d rows; fetch them in pages, with LIMIT", ROWS_MAX);
}

static void add_key(sl_rows *rows) {
    if (rows->column > 0)
        sl_buf_add_char(rows->json, ',');
    sl_buf_add(rows->json, rows->keys.items[rows->column++]);
    sl_buf_add_char(rows->json, ':');
}

bool sl_rows_add_json(sl_rows *rows, sl_str json) {
    add_key(rows);
    sl_buf_add(rows->json, json);
    return has_room(rows, 0);
}

bool sl_rows_add_text(sl_rows *rows, sl_str text) {
    if (!has_room(rows, text.length))
        return false;
    if (!sl_is_utf8(text))
        return sl_rows_refuse(rows, rows->column, "holds text that is not UTF-8");
    add_key(rows);
    sl_json_write_string(rows->json, text);
    return true;
}

bool sl_rows_add_real(sl_rows *rows, double real) {
    if (!isfinite(real))
        return sl_rows_refuse(rows, rows->column, "holds a number that is not finite");
    char room[SL_NUMBER_TEXT_SIZE];
    sl_str digits = sl_number_text(real, room), rest = digits;
    (void)sl_str_accept(&rest, "-");
    (void)sl_str_take_digits(&rest);
    add_key(rows);
    sl_buf_add_char(rows->json, '"');
    sl_buf_add(rows->json, digits);
    sl_buf_add(rows->json, rest.length == 0 ? SL_STR(".0\"") : SL_STR("\""));
    return has_room(rows, 0);
}

bool sl_rows_end(sl_rows *rows) {
    sl_buf_add(rows->json, rows->row_count == 0 ? SL_STR("[]") : SL_STR("}]"));
    return has_room(rows, 0);
}
