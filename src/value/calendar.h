/* calendar.h: times, which are milliseconds since 1970 in UTC, as dates and as RFC 3339 text.
 * The calendar is Gregorian throughout, and has no leap seconds. */
#ifndef SL_VALUE_CALENDAR_H
#define SL_VALUE_CALENDAR_H

#include "base/str.h"

enum {
    SL_TIME_TEXT_SIZE = sizeof "YYYY-MM-DDThh:mm:ss.mmmZ",
    SL_STEPS_PER_TIME = 32
};

typedef struct sl_moment {
    int64_t year, month, day, hour, minute, second, millisecond;
} sl_moment;

/* Whether the time lies within the years 0000 to 9999. */
bool sl_time_is_in_range(int64_t ms);

/* False if those years have no such moment. */
bool sl_time_of(const sl_moment *moment, int64_t *ms);

/* These take a time that is in range. Monday is 1 and Sunday 7. */
sl_moment sl_moment_of(int64_t ms);
int sl_weekday_of(int64_t ms);

typedef enum sl_time_style {
    /* Capital letters and seconds up to 59. Written with three decimals; read with at most three,
     * and only if in range. */
    SL_TIME_STRICT,
    /* Written without decimals that are all 0. A date alone, small letters, a space for the T,
     * second 60 and any number of decimals are read too. */
    SL_TIME_LOOSE
} sl_time_style;

/* Writes a time that is in range into `room`, and gives the part used. */
sl_str sl_time_text(int64_t ms, sl_time_style style, char room[SL_TIME_TEXT_SIZE]);

/* Gives what is wrong with the text, or NULL. */
const char *sl_time_read(sl_str text, sl_time_style style, int64_t *ms);

#endif
