/* text.c: the intrinsics on Strings. */
#include "value/text.h"

#include "runlet/intrinsics/functions.h"

RL_DEFINE(text_length) {
    *out = sl_integer((int64_t)sl_string_count(cx, arguments[0]));
    return true;
}

RL_DEFINE(text_lower) {
    return sl_text_lower(cx, arguments[0], out);
}

RL_DEFINE(text_upper) {
    return sl_text_upper(cx, arguments[0], out);
}

RL_DEFINE(text_trim) {
    return sl_text_trim(cx, arguments[0], out);
}

RL_DEFINE(text_starts_with) {
    return sl_text_starts_with(cx, arguments[0], arguments[1], out);
}

RL_DEFINE(text_ends_with) {
    return sl_text_ends_with(cx, arguments[0], arguments[1], out);
}

RL_DEFINE(text_slice) {
    rl_bounds bounds = rl_slice_bounds(arguments, count, sl_string_count(cx, arguments[0]));
    return sl_text_slice(cx, arguments[0], bounds.start, bounds.end, out);
}

RL_DEFINE(text_split) {
    if (sl_string_of(&arguments[1]).length == 0)
        return sl_fail(cx, SL_FAULT_OPERAND,
                       "text.split needs a separator that is not empty; for single characters "
                       "write regex.find_all(s, \"(?s).\")");
    return sl_text_split(cx, arguments[0], arguments[1], out);
}

RL_DEFINE(text_join) {
    return sl_text_join(cx, arguments[0], arguments[1], out);
}

RL_DEFINE(text_replace) {
    if (sl_string_of(&arguments[1]).length == 0)
        return sl_fail(cx, SL_FAULT_OPERAND,
                       "text.replace needs a text to find, but its second argument is \"\"");
    return sl_text_replace(cx, arguments[0], arguments[1], arguments[2], out);
}
