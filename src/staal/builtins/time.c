/* time.c: the built-ins on times. */
#include <inttypes.h>

#include "staal/builtins/functions.h"
#include "value/calendar.h"

static bool check_time(sl_ctx *cx, const char *builtin, sl_value time) {
    if (!sl_time_is_in_range(time.as.integer))
        return sl_fail(cx, SL_FAULT_TIME,
                       "%s takes Unix milliseconds within the years 0000 to 9999, not %" PRId64,
                       builtin, time.as.integer);
    return sl_spend(cx, SL_STEPS_PER_TIME);
}

ST_DEFINE(FORMAT_TIME) {
    char room[SL_TIME_TEXT_SIZE];
    return check_time(cx, "format_time", arguments[0]) &&
           sl_string_new(cx, sl_time_text(arguments[0].as.integer, SL_TIME_STRICT, room), out);
}

ST_DEFINE(PARSE_TIME) {
    sl_str text = sl_string_of(&arguments[0]);
    int64_t ms = 0;
    return sl_spend(cx, SL_STEPS_PER_TIME + text.length) &&
           st_give(sl_time_read(text, SL_TIME_STRICT, &ms) ? sl_null() : sl_integer(ms), out);
}

ST_DEFINE(MAKE_TIME) {
    sl_moment at = {arguments[0].as.integer, arguments[1].as.integer, arguments[2].as.integer,
                    arguments[3].as.integer, arguments[4].as.integer, arguments[5].as.integer};
    int64_t ms = 0;
    if (!sl_time_of(&at, &ms))
        return sl_fail(cx, SL_FAULT_TIME,
                       "make_time: the years 0000 to 9999 have no moment %04" PRId64 "-%02" PRId64
                       "-%02" PRId64 " %02" PRId64 ":%02" PRId64 ":%02" PRId64,
                       at.year, at.month, at.day, at.hour, at.minute, at.second);
    return sl_spend(cx, SL_STEPS_PER_TIME) && st_give(sl_integer(ms), out);
}

ST_DEFINE(DATE_PARTS) {
    if (!check_time(cx, "date_parts", arguments[0]))
        return false;
    sl_moment at = sl_moment_of(arguments[0].as.integer);
    sl_value parts[] = {sl_integer(at.year), sl_integer(at.month), sl_integer(at.day)};
    return sl_list_take(cx, parts, SL_COUNT(parts), out);
}

ST_DEFINE(TIME_PARTS) {
    if (!check_time(cx, "time_parts", arguments[0]))
        return false;
    sl_moment at = sl_moment_of(arguments[0].as.integer);
    sl_value parts[] = {sl_integer(at.hour), sl_integer(at.minute), sl_integer(at.second),
                        sl_integer(at.millisecond)};
    return sl_list_take(cx, parts, SL_COUNT(parts), out);
}

ST_DEFINE(WEEKDAY) {
    return check_time(cx, "weekday", arguments[0]) &&
           st_give(sl_integer(sl_weekday_of(arguments[0].as.integer)), out);
}
