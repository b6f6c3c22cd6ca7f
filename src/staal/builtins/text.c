/* text.c: the built-ins that take texts apart, change them and put them together. */
#include "value/text.h"

#include <inttypes.h>

#include "staal/builtins/functions.h"

/* A text of at most this many bytes is cheaper to split than to count the parts of first. */
enum {
    SPLIT_AT_ONCE_BYTES = 4096
};

ST_DEFINE(STARTS_WITH) {
    return sl_text_starts_with(cx, arguments[0], arguments[1], out);
}

ST_DEFINE(ENDS_WITH) {
    return sl_text_ends_with(cx, arguments[0], arguments[1], out);
}

/* A change of case at most triples a text, so the result may as well be measured afterwards. */
static bool give_if_it_fits(sl_ctx *cx, const char *builtin, sl_value text, sl_value *out) {
    return sl_deliver(cx, st_text_fits(cx, builtin, sl_string_of(&text).length), text, out);
}

ST_DEFINE(UPPER) {
    sl_value text;
    return sl_text_upper(cx, arguments[0], &text) && give_if_it_fits(cx, "upper", text, out);
}

ST_DEFINE(LOWER) {
    sl_value text;
    return sl_text_lower(cx, arguments[0], &text) && give_if_it_fits(cx, "lower", text, out);
}

ST_DEFINE(TRIM) {
    return sl_text_trim(cx, arguments[0], out);
}

ST_DEFINE(REPLACE) {
    size_t length = sl_string_of(&arguments[0]).length, from = sl_string_of(&arguments[1]).length;
    size_t to = sl_string_of(&arguments[2]).length, matches = 0;
    if (from == 0)
        return sl_fail(cx, SL_FAULT_OPERAND,
                       "replace needs a text to find in %s, but its second argument is \"\"",
                       sl_show(arguments[0]).text);
    bool may_not_fit = to > from && length + length * (to - from) > ST_TEXT_MAX;
    if (may_not_fit && !(sl_text_count_matches(cx, arguments[0], arguments[1], &matches) &&
                         st_text_fits(cx, "replace", length + matches * (to - from))))
        return false;
    return sl_text_replace(cx, arguments[0], arguments[1], arguments[2], out);
}

static bool parts_fit(sl_ctx *cx, const sl_value *arguments, size_t parts) {
    return SL_LIKELY(parts <= arguments[2].as.bits) ||
           sl_fail(cx, SL_FAULT_OUT_OF_RANGE,
                   "split of %s at %s gives %zu parts, more than its bound of %" PRIu64,
                   sl_show(arguments[0]).text, sl_show(arguments[1]).text, parts,
                   arguments[2].as.bits);
}

ST_DEFINE(SPLIT) {
    if (sl_string_of(&arguments[1]).length == 0)
        return sl_fail(cx, SL_FAULT_OPERAND,
                       "split of %s needs a separator that is not empty; slice gives a single "
                       "character",
                       sl_show(arguments[0]).text);
    size_t length = sl_string_of(&arguments[0]).length, matches = 0;
    if (length > SPLIT_AT_ONCE_BYTES && length >= arguments[2].as.bits &&
        !(sl_text_count_matches(cx, arguments[0], arguments[1], &matches) &&
          parts_fit(cx, arguments, matches + 1)))
        return false;
    sl_value parts;
    return sl_text_split(cx, arguments[0], arguments[1], &parts) &&
           sl_deliver(cx, parts_fit(cx, arguments, sl_length(parts)), parts, out);
}

ST_DEFINE(JOIN) {
    const sl_value *parts = sl_list_items(arguments[0]);
    size_t between = sl_string_of(&arguments[1]).length, length = 0;
    for (size_t i = 0; i < sl_length(arguments[0]); i++)
        length += sl_string_of(&parts[i]).length + (i > 0 ? between : 0);
    return st_text_fits(cx, "join", length) && sl_text_join(cx, arguments[0], arguments[1], out);
}
