#include "host/indent.h"

static void start_line(sl_buf *out, int depth) {
    sl_buf_printf(out, "\n%*s", 2 * depth, "");
}

static bool opens(char byte) {
    return byte == '{' || byte == '[';
}

static bool closes(char byte) {
    return byte == '}' || byte == ']';
}

/* Copies the string that starts at `at`, and gives the place of its closing quote. */
static const char *copy_string(sl_buf *out, const char *at) {
    const char *end = at + 1;
    while (*end != '"')
        end += *end == '\\' ? 2 : 1;
    sl_buf_add(out, (sl_str){at, (size_t)(end - at) + 1});
    return end;
}

void sl_write_indented(sl_buf *out, sl_str json) {
    int depth = 0;
    for (const char *at = json.bytes; at < json.bytes + json.length; at++) {
        if (closes(*at) && !opens(at[-1]))
            start_line(out, --depth);
        if (*at == '"')
            at = copy_string(out, at);
        else
            sl_buf_add_char(out, *at);
        if (*at == ':')
            sl_buf_add_char(out, ' ');
        else if (*at == ',')
            start_line(out, depth);
        else if (opens(*at) && !closes(at[1]))
            start_line(out, ++depth);
    }
}
