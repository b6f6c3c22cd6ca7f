/* calendar.c: worked out here because timegm and gmtime_r take a lock and read the system's time
 * zone files. */
#include "value/calendar.h"

enum {
    MS_PER_SECOND = 1000,
    MS_PER_MINUTE = 60 * MS_PER_SECOND,
    MS_PER_HOUR = 60 * MS_PER_MINUTE,
    MS_PER_DAY = 24 * MS_PER_HOUR,
    DAYS_PER_400_YEARS = 146097,
    EPOCH_YEAR = 1970,
    LAST_YEAR = 9999,
    FIRST_WEEKDAY = 6 /* year 0 starts on a Saturday */
};

/* ---- Arithmetic. ---- */

/* Days from the start of year 0, a leap year, to the start of this one. */
static int days_before_year(int year) {
    return year * 365 + (year + 3) / 4 - (year + 99) / 100 + (year + 399) / 400;
}

/* Days of the year before the start of a month from 1 to 13. */
static int days_before_month(int year, int month) {
    static const int days[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return days[month - 1] + (is_leap && month > 2);
}

static int64_t year_start_ms(int year) {
    return (int64_t)(days_before_year(year) - days_before_year(EPOCH_YEAR)) * MS_PER_DAY;
}

static bool is_within(int64_t number, int64_t least, int64_t most) {
    return number >= least && number <= most;
}

bool sl_time_is_in_range(int64_t ms) {
    return is_within(ms, year_start_ms(0), year_start_ms(LAST_YEAR + 1) - 1);
}

bool sl_time_of(const sl_moment *moment, int64_t *ms) {
    if (!is_within(moment->year, 0, LAST_YEAR) || !is_within(moment->month, 1, 12) ||
        !is_within(moment->hour, 0, 23) || !is_within(moment->minute, 0, 59) ||
        !is_within(moment->second, 0, 59) || !is_within(moment->millisecond, 0, 999))
        return false;
    int year = (int)moment->year, month = (int)moment->month;
    int days = days_before_month(year, month);
    if (!is_within(moment->day, 1, days_before_month(year, month + 1) - days))
        return false;
    *ms = year_start_ms(year) + (days + moment->day - 1) * MS_PER_DAY + moment->hour * MS_PER_HOUR +
          moment->minute * MS_PER_MINUTE + moment->second * MS_PER_SECOND + moment->millisecond;
    return true;
}

sl_moment sl_moment_of(int64_t ms) {
    ms -= year_start_ms(0);
    int days = (int)(ms / MS_PER_DAY), clock = (int)(ms % MS_PER_DAY);
    int year = (int)((int64_t)days * 400 / DAYS_PER_400_YEARS) + 1;
    while (days_before_year(year) > days)
        year--;
    days -= days_before_year(year);
    int month = days / 31 + 1;
    month += days >= days_before_month(year, month + 1);
    return (sl_moment){.year = year,
                       .month = month,
                       .day = days - days_before_month(year, month) + 1,
                       .hour = clock / MS_PER_HOUR,
                       .minute = clock / MS_PER_MINUTE % 60,
                       .second = clock / MS_PER_SECOND % 60,
                       .millisecond = clock % MS_PER_SECOND};
}

int sl_weekday_of(int64_t ms) {
    return (int)(((ms - year_start_ms(0)) / MS_PER_DAY + FIRST_WEEKDAY - 1) % 7) + 1;
}

/* ---- Writing. ---- */

static char *write_field(char *to, int64_t field, size_t width, char follower) {
    unsigned value = (unsigned)field;
    for (size_t i = width; i > 0; i--, value /= 10)
        to[i - 1] = (char)('0' + value % 10);
    to[width] = follower;
    return to + width + 1;
}

sl_str sl_time_text(int64_t ms, sl_time_style style, char room[SL_TIME_TEXT_SIZE]) {
    sl_moment moment = sl_moment_of(ms);
    bool has_decimals = style == SL_TIME_STRICT || moment.millisecond > 0;
    char *end = write_field(room, moment.year, 4, '-');
    end = write_field(end, moment.month, 2, '-');
    end = write_field(end, moment.day, 2, 'T');
    end = write_field(end, moment.hour, 2, ':');
    end = write_field(end, moment.minute, 2, ':');
    end = write_field(end, moment.second, 2, has_decimals ? '.' : 'Z');
    if (has_decimals)
        end = write_field(end, moment.millisecond, 3, 'Z');
    return (sl_str){room, (size_t)(end - room)};
}

/* ---- Reading. ---- */

/* The first `width` digits as a number, with zeros for those that are lacking. */
static int64_t value_of(sl_str digits, size_t width) {
    int64_t value = 0;
    for (size_t i = 0; i < width; i++)
        value = value * 10 + (i < digits.length ? digits.bytes[i] - '0' : 0);
    return value;
}

static bool read_field(sl_str *rest, size_t width, int most, int64_t *out) {
    sl_str digits = sl_str_take_digits(rest);
    *out = value_of(digits, width);
    return digits.length == width && *out <= most;
}

static bool read_hours_and_minutes(sl_str *rest, int64_t *ms) {
    int64_t hour, minute;
    if (!read_field(rest, 2, 23, &hour) || !sl_str_accept(rest, ":") ||
        !read_field(rest, 2, 59, &minute))
        return false;
    *ms = hour * MS_PER_HOUR + minute * MS_PER_MINUTE;
    return true;
}

static const char *read_date(sl_str *rest, int64_t *ms) {
    sl_moment date = {0};
    if (!read_field(rest, 4, LAST_YEAR, &date.year) || !sl_str_accept(rest, "-") ||
        !read_field(rest, 2, 99, &date.month) || !sl_str_accept(rest, "-") ||
        !read_field(rest, 2, 99, &date.day))
        return "it does not start with YYYY-MM-DD";
    return sl_time_of(&date, ms) ? NULL : "the calendar has no such date";
}

/* Adds to *ms. */
static const char *read_time_of_day(sl_str *rest, bool is_loose, int64_t *ms) {
    int64_t clock, second, offset = 0;
    if (!sl_str_accept(rest, is_loose ? "Tt " : "T") || !read_hours_and_minutes(rest, &clock) ||
        !sl_str_accept(rest, ":") || !read_field(rest, 2, is_loose ? 60 : 59, &second))
        return "the date is not followed by T and hh:mm:ss from 00:00:00 to 23:59:59";
    clock += (second < 60 ? second : 59) * MS_PER_SECOND;
    if (sl_str_accept(rest, ".")) {
        sl_str fraction = sl_str_take_digits(rest);
        if (fraction.length == 0)
            return "no digit follows the point";
        if (fraction.length > 3 && !is_loose)
            return "more than three digits follow the point";
        clock += value_of(fraction, 3);
    }
    bool is_behind = sl_str_starts_with(*rest, SL_STR("-"));
    bool has_zone = sl_str_accept(rest, is_loose ? "Zz" : "Z") ||
                    (sl_str_accept(rest, "+-") && read_hours_and_minutes(rest, &offset));
    if (!has_zone || rest->length > 0)
        return "the time does not end in Z, +hh:mm or -hh:mm";
    *ms += is_behind ? clock + offset : clock - offset;
    return is_loose || sl_time_is_in_range(*ms) ? NULL : "it lies outside the years 0000 to 9999";
}

const char *sl_time_read(sl_str text, sl_time_style style, int64_t *ms) {
    bool is_loose = style == SL_TIME_LOOSE;
    const char *problem = read_date(&text, ms);
    return problem || (is_loose && text.length == 0) ? problem
                                                     : read_time_of_day(&text, is_loose, ms);
}
