#include "host/env_file.h"

#include "host/document.h"

static bool is_blank(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r';
}

static sl_str trimmed(const char *start, const char *end) {
    while (start < end && is_blank(*start))
        start++;
    while (end > start && is_blank(end[-1]))
        end--;
    return (sl_str){start, (size_t)(end - start)};
}

/* Takes off the quotes, or else a comment. False: the quote is never closed. */
static bool unwrap(sl_str *value) {
    const char *start = value->bytes;
    if (value->length > 0 && (*start == '"' || *start == '\'')) {
        const char *close = memchr(start + 1, *start, value->length - 1);
        if (close)
            *value = (sl_str){start + 1, (size_t)(close - start - 1)};
        return close;
    }
    const char *comment = memmem(start, value->length, " #", 2);
    if (comment)
        *value = trimmed(start, comment);
    return true;
}

static bool split(sl_str line, sl_str *name, sl_str *value) {
    const sl_str keyword = SL_STR("export ");
    const char *equals = memchr(line.bytes, '=', line.length);
    if (!equals)
        return false;
    *name = trimmed(line.bytes + (sl_str_starts_with(line, keyword) ? keyword.length : 0), equals);
    *value = trimmed(equals + 1, line.bytes + line.length);
    return name->length > 0 && unwrap(value);
}

bool sl_env_file_read(sl_error *error, sl_arena *arena, const char *path, sl_variable_setter *set,
                      void *data) {
    sl_file file = {0};
    bool ok = sl_text_file_read(error, path, &file);
    for (size_t at = 0, number = 1; ok && at < file.text.length; number++) {
        const char *start = file.text.bytes + at;
        const char *feed = memchr(start, '\n', file.text.length - at);
        size_t length = feed ? (size_t)(feed - start) : file.text.length - at;
        at += length + 1;
        sl_str line = trimmed(start, start + length), name, value;
        if (line.length == 0 || line.bytes[0] == '#')
            continue;
        if (split(line, &name, &value)) {
            const char *copy = sl_arena_copy(arena, value);
            ok = copy ? set(data, name, copy) : sl_error_no_memory(error);
        } else {
            ok =
                sl_error_set(error, SL_FAULT_USAGE, "%s: line %zu is not NAME=value", path, number);
        }
    }
    sl_file_free(&file);
    return ok;
}
