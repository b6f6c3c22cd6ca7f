/* time.c: the intrinsics between Unix milliseconds and RFC 3339 text. */
#include "runlet/intrinsics/functions.h"
#include "value/calendar.h"
#include "value/text.h"

RL_DEFINE(time_parse) {
    sl_str text = sl_string_of(&arguments[0]);
    if (!sl_spend(cx, SL_STEPS_PER_TIME + text.length))
        return false;
    int64_t ms = 0;
    const char *problem = sl_time_read(sl_text_trimmed(text), SL_TIME_LOOSE, &ms);
    if (problem)
        return sl_fail(cx, SL_FAULT_TIME,
                       "time.parse cannot read %s: %s; it takes 2025-03-14, 2025-03-14T09:30:00Z "
                       "or 2025-03-14T09:30:00.250+02:00",
                       sl_describe(arguments[0]).text, problem);
    *out = sl_integer(ms);
    return true;
}

RL_DEFINE(time_format) {
    if (!sl_time_is_in_range(arguments[0].as.integer))
        return sl_fail(cx, SL_FAULT_TIME,
                       "time.format takes Unix milliseconds within the years 0000 to 9999, not %s",
                       sl_describe(arguments[0]).text);
    char room[SL_TIME_TEXT_SIZE];
    return sl_spend(cx, SL_STEPS_PER_TIME) &&
           sl_string_new(cx, sl_time_text(arguments[0].as.integer, SL_TIME_LOOSE, room), out);
}
