#include "effect/transient.h"

enum {
    READ_BYTES = 2000
};

static bool is_alphanumeric(char byte) {
    return (byte >= '0' && byte <= '9') || ((byte | ' ') >= 'a' && (byte | ' ') <= 'z');
}

/* A space in `sign` stands for a space, a hyphen, an underscore or nothing. Gives the length. */
static size_t match(sl_str text, const char *sign) {
    sl_str rest = text;
    for (; *sign; sign++) {
        const char cases[] = {*sign, *sign >= 'a' ? (char)(*sign - 'a' + 'A') : '\0', '\0'};
        if (!sl_str_accept(&rest, *sign == ' ' ? " -_" : cases) && *sign != ' ')
            return 0;
    }
    return text.length - rest.length;
}

bool sl_sounds_transient(sl_str message) {
    static const char *const signs[] = {"408",        "429",      "502",       "503",        "504",
                                        "rate limit", "time out", "timed out", "unavailable"};
    message = sl_str_clip(message, READ_BYTES);
    for (size_t at = 0; at < message.length; at++) {
        for (size_t i = 0; i < SL_COUNT(signs); i++) {
            size_t end = at + match((sl_str){message.bytes + at, message.length - at}, signs[i]);
            /* A status is a number of its own, and not a part of some id. */
            bool is_inside = (at > 0 && is_alphanumeric(message.bytes[at - 1])) ||
                             (end < message.length && is_alphanumeric(message.bytes[end]));
            if (end > at && !(signs[i][0] <= '9' && is_inside))
                return true;
        }
    }
    return false;
}
