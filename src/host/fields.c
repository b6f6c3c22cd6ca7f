#include "host/fields.h"

#include <inttypes.h>
#include <math.h>

#include "base/nearest.h"
#include "value/json.h"

enum {
    KEY_SHOWN_BYTES = 120
};

static bool is_plain_key(sl_str key) {
    for (size_t i = 0; i < key.length; i++) {
        unsigned char byte = key.bytes[i];
        if (byte <= ' ' || strchr(".*@\"[]", byte))
            return false;
    }
    return key.length > 0;
}

void sl_path_write(sl_buf *out, const sl_path *path) {
    if (!path)
        return;
    sl_path_write(out, path->parent);
    if (!path->key.bytes) {
        sl_buf_printf(out, "[%zu]", path->index);
        return;
    }
    sl_str key = sl_str_clip(path->key, KEY_SHOWN_BYTES);
    if (path->parent)
        sl_buf_add_char(out, '.');
    if (is_plain_key(key))
        sl_buf_add(out, key);
    else
        sl_json_write_string(out, key);
}

bool sl_refuse_at(const sl_reader *reader, const sl_path *path, const char *format, ...) {
    sl_buf message = {0};
    sl_path_write(&message, path);
    if (path)
        sl_buf_add_cstr(&message, ": ");
    va_list arguments;
    va_start(arguments, format);
    sl_buf_vprintf(&message, format, arguments);
    va_end(arguments);
    sl_error_set(reader->error, SL_FAULT_USAGE, "%s", sl_buf_cstr(&message));
    sl_buf_free(&message);
    return false;
}

bool sl_refuse_kind(const sl_reader *reader, const sl_path *path, const char *expected,
                    sl_value found) {
    static const char *const kinds[SL_KIND_COUNT] = {
        [SL_NULL] = "null",       [SL_BOOLEAN] = "a Boolean", [SL_INTEGER] = "a number",
        [SL_NUMBER] = "a number", [SL_STRING] = "a string",   [SL_BYTES] = "bytes",
        [SL_LIST] = "a list",     [SL_OBJECT] = "an object"};
    return sl_refuse_at(reader, path, "must be %s, not %s", expected, kinds[sl_kind_of(found)]);
}

bool sl_read_entries(const sl_reader *reader, const sl_path *path, sl_value object,
                     sl_entry_reader *read, void *data) {
    sl_entries entries;
    if (!sl_entries_open(reader->cx, object, &entries))
        return sl_error_no_memory(reader->error);
    bool ok = true;
    for (size_t i = 0; ok && i < entries.count; i++) {
        sl_path place = {path, sl_string_of(&entries.keys[i])};
        ok = read(data, &place, &entries.values[i]);
    }
    sl_entries_close(reader->cx, &entries);
    return ok;
}

bool sl_read_items(const sl_path *path, sl_value list, sl_entry_reader *read, void *data) {
    for (size_t i = 0; i < sl_length(list); i++)
        if (!read(data, &(sl_path){path, .index = i}, &sl_list_items(list)[i]))
            return false;
    return true;
}

bool sl_read_name(const sl_reader *reader, const sl_path *path, sl_str name, const char **out) {
    if (name.length == 0 || sl_str_has_nul(name))
        return sl_refuse_at(reader, path, "must not be empty, or hold a NUL");
    *out = sl_arena_copy(&reader->cx->arena, name);
    return *out || sl_error_no_memory(reader->error);
}

bool sl_read_file_name(const sl_reader *reader, const sl_path *path, sl_str name,
                       const char **out) {
    const char *slash = reader->file ? strrchr(reader->file, '/') : NULL;
    if (!sl_read_name(reader, path, name, out))
        return false;
    if (slash && **out != '/')
        *out = sl_arena_printf(&reader->cx->arena, "%.*s/%s", (int)(slash - reader->file),
                               reader->file, *out);
    return *out || sl_error_no_memory(reader->error);
}

/* ---- Keys that no row has. ---- */

typedef struct key_check {
    const sl_reader *reader;
    const sl_field *fields;
} key_check;

static bool check_key(void *data, const sl_path *path, const sl_value *value) {
    (void)value;
    const key_check *check = data;
    for (const sl_field *field = check->fields; field->key; field++)
        if (sl_str_equal(path->key, sl_str_of(field->key)))
            return true;
    sl_nearest nearest = {.wanted = sl_str_clip(path->key, KEY_SHOWN_BYTES)};
    sl_buf known = {0};
    for (const sl_field *field = check->fields; field->key; field++) {
        sl_nearest_offer(&nearest, sl_str_of(field->key));
        sl_buf_printf(&known, "%s%s", known.length > 0 ? ", " : "", field->key);
    }
    if (sl_nearest_is_likely(&nearest))
        sl_refuse_at(check->reader, path, "unknown key; did you mean \"%.*s\"?",
                     SL_STR_ARG(nearest.names[0]));
    else
        sl_refuse_at(check->reader, path, "unknown key; the keys here are %s", sl_buf_cstr(&known));
    sl_buf_free(&known);
    return false;
}

/* ---- One field. ---- */

/* A whole Number counts too, so that 1e9 may be written. */
static bool to_integer(sl_value value, int64_t *out) {
    if (sl_is_integer(value)) {
        *out = value.as.integer;
        return true;
    }
    double number = sl_to_double(value);
    if (number != floor(number) || fabs(number) >= 0x1p63)
        return false;
    *out = (int64_t)number;
    return true;
}

static bool read_numeric(const sl_reader *reader, const sl_path *path, const sl_field *field,
                         sl_value value, void *place) {
    const char *expected = field->kind == SL_FIELD_INTEGER ? "a whole number" : "a number";
    if (!sl_is_numeric(value))
        return sl_refuse_kind(reader, path, expected, value);
    double number = sl_to_double(value);
    int64_t integer;
    if (field->kind == SL_FIELD_NUMBER) {
        if (number >= (double)field->min && number <= (double)field->max) {
            *(double *)place = number;
            return true;
        }
    } else if (to_integer(value, &integer) && integer >= field->min && integer <= field->max) {
        *(int64_t *)place = integer;
        return true;
    }
    char room[SL_NUMBER_TEXT_SIZE];
    sl_str found = sl_is_integer(value) ? sl_integer_text(value.as.integer, room)
                                        : sl_number_text(number, room);
    return sl_refuse_at(reader, path, "must be %s from %" PRId64 " to %" PRId64 ", not %.*s",
                        expected, field->min, field->max, SL_STR_ARG(found));
}

static bool read_choice(const sl_reader *reader, const sl_path *path, const sl_field *field,
                        const sl_value *value, int *place) {
    for (int i = 0; sl_is_string(*value) && field->choices[i]; i++) {
        if (sl_str_equal(sl_string_of(value), sl_str_of(field->choices[i]))) {
            *place = i;
            return true;
        }
    }
    sl_buf choices = {0};
    for (const char *const *choice = field->choices; *choice; choice++) {
        if (choice != field->choices)
            sl_buf_add_cstr(&choices, choice[1] ? ", " : " or ");
        sl_buf_printf(&choices, "\"%s\"", *choice);
    }
    sl_refuse_at(reader, path, "must be %s", sl_buf_cstr(&choices));
    sl_buf_free(&choices);
    return false;
}

static bool read_field(const sl_reader *reader, const sl_path *path, const sl_field *field,
                       const sl_value *value, void *place) {
    switch (field->kind) {
    case SL_FIELD_BOOLEAN:
        if (!sl_is_boolean(*value))
            return sl_refuse_kind(reader, path, "true or false", *value);
        *(bool *)place = value->as.bits;
        return true;
    case SL_FIELD_INTEGER:
    case SL_FIELD_NUMBER:
        return read_numeric(reader, path, field, *value, place);
    case SL_FIELD_STRING:
        if (!sl_is_string(*value))
            return sl_refuse_kind(reader, path, "a string", *value);
        *(sl_str *)place = sl_string_of(value);
        return true;
    case SL_FIELD_CHOICE:
        return read_choice(reader, path, field, value, place);
    case SL_FIELD_LIST:
        if (!sl_is_list(*value))
            return sl_refuse_kind(reader, path, "a list", *value);
        break;
    case SL_FIELD_OBJECT:
        if (!sl_is_object(*value))
            return sl_refuse_kind(reader, path, "an object", *value);
        break;
    case SL_FIELD_ANY:
        break;
    case SL_FIELD_GROUP:
        return sl_read_fields(reader, path, *value, field->fields, place);
    }
    *(sl_value *)place = *value;
    return true;
}

bool sl_read_fields(const sl_reader *reader, const sl_path *path, sl_value object,
                    const sl_field *fields, void *target) {
    if (!sl_is_object(object))
        return sl_refuse_kind(reader, path, "an object", object);
    key_check check = {reader, fields};
    if (!reader->is_lenient && !sl_read_entries(reader, path, object, check_key, &check))
        return false;
    for (const sl_field *field = fields; field->key; field++) {
        sl_path place = {path, sl_str_of(field->key)};
        const sl_value *value = sl_object_get(object, place.key);
        if (!value && field->is_required)
            return sl_refuse_at(reader, &place, "is required");
        if (!value || (sl_is_null(*value) && (field->is_nullable || reader->is_lenient)))
            continue;
        if (!read_field(reader, &place, field, value, (char *)target + field->offset))
            return false;
    }
    return true;
}
