/* Follows version 4.4 of the notation, with its defaults: commas, and two spaces to a level. */
#include "value/toon.h"

#include "value/dict.h"
#include "value/json_output.h"
#include "value/json_scan.h"

enum {
    INDENT_SPACES = 2,
    STEPS_PER_SPACE = 3,
    BYTES_PER_STEP = 2 /* of a text that is examined to see if it needs quotes */
};

/* Where a value is: the indentation of the lines that it holds, and the containers around it. */
typedef struct place {
    unsigned level, depth;
} place;

static bool is_container(sl_value value) {
    return value.head & SL_TAG_CONTAINER;
}

/* ---- Keys and primitives. ---- */

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static bool is_bare_key(sl_str key) {
    for (size_t i = 0; i < key.length; i++) {
        char byte = key.bytes[i], lower = (char)(byte | 0x20);
        bool may_start = byte == '_' || (lower >= 'a' && lower <= 'z');
        if (!may_start && !(i > 0 && (byte == '.' || is_digit(byte))))
            return false;
    }
    return key.length > 0;
}

/* Moves past digits, and gives whether there were any. */
static bool skip_digits(const char **at, const char *end, bool may_have_sign) {
    const char *first = *at + (may_have_sign && *at < end && (**at == '+' || **at == '-'));
    uint64_t ignored = 0;
    *at = sl_json_scan_digits(first, end, &ignored);
    return *at > first;
}

static bool skip_byte(const char **at, const char *end, char one, char other) {
    bool present = *at < end && (**at == one || **at == other);
    *at += present;
    return present;
}

static bool looks_numeric(sl_str text) {
    const char *at = text.bytes, *end = at + text.length;
    return skip_digits(&at, end, true) &&
           (!skip_byte(&at, end, '.', '.') || skip_digits(&at, end, false)) &&
           (!skip_byte(&at, end, 'e', 'E') || skip_digits(&at, end, true)) && at == end;
}

static bool is_bare_string(sl_str text) {
    if (text.length == 0 || text.bytes[0] == '-' || text.bytes[0] == '#' || text.bytes[0] == ' ' ||
        text.bytes[text.length - 1] == ' ')
        return false;
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = text.bytes[i];
        if (byte < ' ' || byte == '\\' || sl_json_class_of(byte) & (SL_JSON_SIGN | SL_JSON_QUOTE))
            return false;
    }
    return !looks_numeric(text) && !sl_str_equal(text, SL_STR("true")) &&
           !sl_str_equal(text, SL_STR("false")) && !sl_str_equal(text, SL_STR("null"));
}

static bool write_text(sl_output *out, sl_str text, bool (*is_bare)(sl_str)) {
    if (!sl_output_charge(out, SL_STEPS_PER_VISIT + text.length / BYTES_PER_STEP, text.length))
        return false;
    if (!is_bare(text))
        return sl_output_string(out, text);
    sl_buf_add(out->buf, text);
    return true;
}

static bool write_key(sl_output *out, const sl_value *key) {
    return write_text(out, sl_string_of(key), is_bare_key);
}

static bool write_primitive(sl_output *out, const sl_value *value) {
    if (sl_is_string(*value))
        return write_text(out, sl_string_of(value), is_bare_string);
    return sl_output_charge(out, SL_STEPS_PER_VISIT, 0) && sl_output_scalar(out, *value);
}

static bool start_line(sl_output *out, unsigned level) {
    sl_buf *buf = out->buf;
    size_t spaces = (size_t)level * INDENT_SPACES;
    if (buf->length > out->start)
        sl_buf_add_char(buf, '\n');
    if (spaces > 0 && sl_buf_reserve(buf, spaces)) {
        memset(buf->bytes + buf->length, ' ', spaces);
        buf->length += spaces;
    }
    /* Indentation can dwarf the values, and fresh memory for it is the real cost. */
    return sl_output_charge(out, SL_STEPS_PER_VISIT + spaces * STEPS_PER_SPACE, 0);
}

/* Writes "[N" and then `closing`. */
static void write_length(sl_output *out, size_t count, const char *closing) {
    char room[SL_NUMBER_TEXT_SIZE];
    sl_buf_add_char(out->buf, '[');
    sl_buf_add(out->buf, sl_integer_text((int64_t)count, room));
    sl_buf_add_cstr(out->buf, closing);
}

/* ---- Tables: objects of the same keys, whose values are primitives or such objects again. ---- */

static bool have_one_shape(sl_value a, sl_value b) {
    return sl_tag_of(a) == SL_TAG_RECORD && sl_tag_of(b) == SL_TAG_RECORD &&
           a.as.record->shape == b.as.record->shape;
}

/* Clears *fits unless `row` can be a row under the header that `model` gives. */
static bool match_row(sl_output *out, sl_value model, sl_value row, unsigned depth, bool *fits) {
    *fits = sl_is_object(model) && sl_is_object(row) && sl_length(model) > 0 &&
            sl_object_count(model) == sl_object_count(row);
    if (!*fits)
        return true;
    bool ok = sl_output_enter(out, depth) &&
              sl_spend(out->cx, SL_STEPS_PER_VISIT + sl_length(model) + sl_length(row));
    const sl_value *key, *column;
    for (size_t cursor = 0; ok && *fits && (column = sl_object_next(model, &cursor, &key));) {
        const sl_value *cell;
        if (have_one_shape(model, row)) {
            cell = &row.as.record->values[cursor - 1];
        } else {
            cell = sl_object_find(row, *key);
            ok = sl_spend(out->cx, SL_STEPS_PER_VISIT + sl_string_of(key).length / BYTES_PER_STEP);
        }
        *fits = cell;
        if (ok && cell && (is_container(*column) || is_container(*cell)))
            ok = match_row(out, *column, *cell, depth + 1, fits);
    }
    return ok;
}

/* Sets *is_table for one or more rows. */
static bool match_rows(sl_output *out, const sl_value *rows, size_t count, unsigned depth,
                       bool *is_table) {
    *is_table = true;
    for (size_t i = count > 1; *is_table && i < count; i++)
        if (!match_row(out, rows[0], rows[i], depth, is_table))
            return false;
    return true;
}

static bool write_columns(sl_output *out, sl_value model) {
    sl_entries entries;
    if (!sl_entries_open(out->cx, model, &entries))
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < entries.count; i++) {
        sl_buf_add_char(out->buf, i == 0 ? '{' : ',');
        ok = write_key(out, &entries.keys[i]) &&
             (!is_container(entries.values[i]) || write_columns(out, entries.values[i]));
    }
    sl_buf_add_char(out->buf, '}');
    sl_entries_close(out->cx, &entries);
    return ok;
}

static bool write_row(sl_output *out, sl_value row);

/* Writes primitives and the leaves of objects, with commas between. */
static bool write_cells(sl_output *out, const sl_value *cells, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            sl_buf_add_char(out->buf, ',');
        if (!(is_container(cells[i]) ? write_row(out, cells[i]) : write_primitive(out, &cells[i])))
            return false;
    }
    return true;
}

static bool write_row(sl_output *out, sl_value row) {
    sl_entries entries;
    if (!sl_entries_open(out->cx, row, &entries))
        return false;
    bool ok = write_cells(out, entries.values, entries.count);
    sl_entries_close(out->cx, &entries);
    return ok;
}

/* The rows of a list have no `keys`. */
static bool write_table(sl_output *out, const sl_value *keys, const sl_value *rows, size_t count,
                        unsigned level) {
    write_length(out, count, keys ? ":]" : "]");
    bool ok = write_columns(out, rows[0]);
    sl_buf_add_char(out->buf, ':');
    for (size_t i = 0; ok && i < count; i++) {
        ok = start_line(out, level);
        if (ok && keys) {
            ok = write_key(out, &keys[i]);
            sl_buf_add(out->buf, SL_STR(": "));
        }
        ok = ok && write_row(out, rows[i]);
    }
    return ok;
}

/* ---- Lists and objects. ---- */

typedef enum position {
    AT_ROOT,
    AFTER_KEY,
    AFTER_HYPHEN /* where nothing can be a table */
} position;

static bool write_value(sl_output *out, const sl_value *value, position at, place inside);

static bool write_list(sl_output *out, sl_value list, position at, place inside) {
    const sl_value *items = sl_list_items(list);
    size_t count = sl_length(list), primitives = 0;
    if (count == 0) {
        static const char *const forms[] = {"[]", ": []", " [0]:"};
        sl_buf_add_cstr(out->buf, forms[at]);
        return true;
    }
    bool is_table = false;
    if (at == AFTER_HYPHEN)
        sl_buf_add_char(out->buf, ' ');
    else if (!match_rows(out, items, count, inside.depth, &is_table))
        return false;
    if (is_table)
        return write_table(out, NULL, items, count, inside.level);

    while (primitives < count && !is_container(items[primitives]))
        primitives++;
    write_length(out, count, primitives == count ? "]: " : "]:");
    if (primitives == count)
        return write_cells(out, items, count);
    for (size_t i = 0; i < count; i++) {
        if (!start_line(out, inside.level))
            return false;
        sl_buf_add_char(out->buf, '-');
        if (!write_value(out, &items[i], AFTER_HYPHEN, (place){inside.level + 1, inside.depth}))
            return false;
    }
    return true;
}

static bool write_fields(sl_output *out, const sl_entries *entries, position at, place inside) {
    bool is_table = false;
    if (at != AFTER_HYPHEN && entries->count > 1 &&
        !match_rows(out, entries->values, entries->count, inside.depth, &is_table))
        return false;
    if (is_table)
        return write_table(out, entries->keys, entries->values, entries->count, inside.level);

    unsigned level = at == AT_ROOT ? 0 : inside.level;
    if (at == AFTER_KEY)
        sl_buf_add_char(out->buf, ':');
    for (size_t i = 0; i < entries->count; i++) {
        if (i == 0 && at == AFTER_HYPHEN)
            sl_buf_add_char(out->buf, ' ');
        else if (!start_line(out, level))
            return false;
        if (!write_key(out, &entries->keys[i]) ||
            !write_value(out, &entries->values[i], AFTER_KEY, (place){level + 1, inside.depth}))
            return false;
    }
    return true;
}

static bool write_value(sl_output *out, const sl_value *value, position at, place inside) {
    if (!is_container(*value)) {
        static const char *const leads[] = {"", ": ", " "};
        sl_buf_add_cstr(out->buf, leads[at]);
        return write_primitive(out, value);
    }
    if (!sl_output_enter(out, inside.depth++))
        return false;
    if (sl_is_list(*value))
        return write_list(out, *value, at, inside);
    sl_entries entries;
    if (!sl_entries_open(out->cx, *value, &entries))
        return false;
    bool ok = write_fields(out, &entries, at, inside);
    sl_entries_close(out->cx, &entries);
    return ok;
}

bool sl_toon_write(sl_ctx *cx, sl_buf *out, sl_value value) {
    sl_output output = {cx, out, out->length, .for_toon = true};
    /* Left bare at the very start, this character would be read as a byte order mark. */
    if (sl_is_string(value) && sl_str_starts_with(sl_string_of(&value), SL_STR("\uFEFF")))
        return sl_output_finish(&output, sl_output_string(&output, sl_string_of(&value)));
    return sl_output_finish(&output, write_value(&output, &value, AT_ROOT, (place){1, 0}));
}
