/* Turns JSON with comments and trailing commas into strict JSON. */
#include "value/json.h"
#include "value/json_scan.h"

/* The length of the comment at `at`: 0 if there is none, or if it is never closed. */
static size_t comment_length(const char *at, const char *end) {
    if (end - at < 2 || at[0] != '/' || (at[1] != '/' && at[1] != '*'))
        return 0;
    size_t rest = (size_t)(end - at) - 2;
    if (at[1] == '/') {
        const char *feed = memchr(at + 2, '\n', rest);
        return (size_t)((feed ? feed : end) - at);
    }
    const char *close = memmem(at + 2, rest, "*/", 2);
    return close ? (size_t)(close + 2 - at) : 0;
}

bool sl_json_blank_extensions(char *text, size_t length) {
    const char *end = text + length;
    bool changed = false, after_value = false;
    char *comma = NULL; /* the last token, if that is a comma which follows a value */
    for (size_t i = 0; i < length;) {
        char *at = text + i;
        size_t comment = comment_length(at, end);
        if (comment > 0) {
            for (size_t stop = i + comment; i < stop; i++)
                text[i] = text[i] == '\n' ? '\n' : ' ';
            changed = true;
            continue;
        }
        const char *after = *at == '"' ? sl_json_skip_string(at, end) : at + 1;
        if (!after || *at == '/')
            break; /* the reader refuses it here */
        i = (size_t)(after - text);
        if (sl_json_class_of(*at) == SL_JSON_BLANK)
            continue;
        bool closes = *at == ']' || *at == '}';
        if (closes && comma) {
            *comma = ' ';
            changed = true;
        }
        comma = *at == ',' && after_value ? at : NULL;
        after_value = closes || sl_json_class_of(*at) != SL_JSON_SIGN;
    }
    return changed;
}
