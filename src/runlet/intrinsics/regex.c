/* regex.c: the intrinsics that take a pattern. */
#include "value/regex.h"

#include "runlet/intrinsics/functions.h"

RL_DEFINE(regex_test) {
    return sl_regex_test(cx, arguments[0], arguments[1], out);
}

RL_DEFINE(regex_find_all) {
    return sl_regex_find_all(cx, arguments[0], arguments[1], out);
}

RL_DEFINE(regex_captures) {
    return sl_regex_captures(cx, arguments[0], arguments[1], out);
}

RL_DEFINE(regex_replace) {
    return sl_regex_replace(cx, arguments[0], arguments[1], arguments[2], out);
}

RL_DEFINE(regex_split) {
    return sl_regex_split(cx, arguments[0], arguments[1], out);
}
