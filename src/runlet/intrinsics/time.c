/* time.c: the intrinsics between Unix milliseconds and RFC 3339 text. The calendar is worked out
 * here because timegm and gmtime_r take a lock and read the system's time zone files. */
#include "runlet/intrinsics/functions.h"
#include "value/text.h"

enum {
    MS_PER_SECOND = 1000,
    MS_PER_MINUTE = 60 * MS_PER_SECOND,
    MS_PER_HOUR = 60 * MS_PER_MINUTE,
    MS_PER_DAY = 24 * MS_PER_HOUR,
    DAYS_PER_400_YEARS = 146097,
    EPOCH_YEAR = 1970,
    LAST_YEAR = 9999,
    STEPS_PER_TIME = 32
};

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

/* The first `width` digits as a number, with zeros for those that are lacking. */
static int value_of(sl_str digits, size_t width) {
    int value = 0;
    for (size_t i = 0; i < width; i++)
        value = value * 10 + (i < digits.length ? digits.bytes[i] - '0' : 0);
    return value;
}

static bool read_field(sl_str *rest, size_t width, int least, int most, int *out) {
    sl_str digits = rl_take_digits(rest);
    *out = value_of(digits, width);
    return digits.length == width && *out >= least && *out <= most;
}

static bool read_hours_and_minutes(sl_str *rest, int *ms) {
    int hour, minute;
    if (!read_field(rest, 2, 0, 23, &hour) || !rl_accept(rest, ":") ||
        !read_field(rest, 2, 0, 59, &minute))
        return false;
    *ms = hour * MS_PER_HOUR + minute * MS_PER_MINUTE;
    return true;
}

/* The readers add to *ms, and give what is wrong or else NULL. */
static const char *read_date(sl_str *rest, int64_t *ms) {
    int year, month, day;
    if (!read_field(rest, 4, 0, LAST_YEAR, &year) || !rl_accept(rest, "-") ||
        !read_field(rest, 2, 0, 99, &month) || !rl_accept(rest, "-") ||
        !read_field(rest, 2, 0, 99, &day))
        return "it does not start with YYYY-MM-DD";
    if (month < 1 || month > 12 || day < 1 ||
        days_before_month(year, month) + day > days_before_month(year, month + 1))
        return "the calendar has no such date";
    *ms += year_start_ms(year) + (int64_t)(days_before_month(year, month) + day - 1) * MS_PER_DAY;
    return NULL;
}

static const char *read_time_of_day(sl_str *rest, int64_t *ms) {
    int clock, second, offset = 0;
    if (!rl_accept(rest, "Tt ") || !read_hours_and_minutes(rest, &clock) || !rl_accept(rest, ":") ||
        !read_field(rest, 2, 0, 60, &second))
        return "the date is not followed by T and hh:mm:ss from 00:00:00 to 23:59:59";
    clock += (second < 60 ? second : 59) * MS_PER_SECOND;
    if (rl_accept(rest, ".")) {
        sl_str fraction = rl_take_digits(rest);
        if (fraction.length == 0)
            return "no digit follows the point";
        clock += value_of(fraction, 3);
    }
    bool is_behind = sl_str_starts_with(*rest, SL_STR("-"));
    bool has_zone =
        rl_accept(rest, "Zz") || (rl_accept(rest, "+-") && read_hours_and_minutes(rest, &offset));
    if (!has_zone || rest->length > 0)
        return "the time does not end in Z, +hh:mm or -hh:mm";
    *ms += is_behind ? clock + offset : clock - offset;
    return NULL;
}

RL_DEFINE(time_parse) {
    sl_str rest = sl_string_of(&arguments[0]);
    if (!sl_spend(cx, STEPS_PER_TIME + rest.length))
        return false;
    rest = sl_text_trimmed(rest);
    int64_t ms = 0;
    const char *problem = read_date(&rest, &ms);
    if (!problem && rest.length > 0)
        problem = read_time_of_day(&rest, &ms);
    if (problem)
        return sl_fail(cx, SL_FAULT_TIME,
                       "time.parse cannot read %s: %s; it takes 2025-03-14, 2025-03-14T09:30:00Z "
                       "or 2025-03-14T09:30:00.250+02:00",
                       sl_describe(arguments[0]).text, problem);
    *out = sl_integer(ms);
    return true;
}

static char *write_field(char *to, int value, size_t width, char follower) {
    for (size_t i = width; i > 0; i--, value /= 10)
        to[i - 1] = (char)('0' + value % 10);
    to[width] = follower;
    return to + width + 1;
}

/* `days` counts from the start of year 0. */
static char *write_date(char *to, int days) {
    int year = (int)((int64_t)days * 400 / DAYS_PER_400_YEARS) + 1;
    while (days_before_year(year) > days)
        year--;
    days -= days_before_year(year);
    int month = days / 31 + 1;
    month += days >= days_before_month(year, month + 1);
    to = write_field(to, year, 4, '-');
    to = write_field(to, month, 2, '-');
    return write_field(to, days - days_before_month(year, month) + 1, 2, 'T');
}

RL_DEFINE(time_format) {
    int64_t ms = arguments[0].as.integer;
    if (ms < year_start_ms(0) || ms >= year_start_ms(LAST_YEAR + 1))
        return sl_fail(cx, SL_FAULT_TIME,
                       "time.format takes Unix milliseconds within the years 0000 to 9999, not %s",
                       sl_describe(arguments[0]).text);
    ms -= year_start_ms(0);
    int clock = (int)(ms % MS_PER_DAY), fraction = clock % MS_PER_SECOND;
    char text[sizeof "YYYY-MM-DDThh:mm:ss.mmmZ"];
    char *end = write_date(text, (int)(ms / MS_PER_DAY));
    end = write_field(end, clock / MS_PER_HOUR, 2, ':');
    end = write_field(end, clock / MS_PER_MINUTE % 60, 2, ':');
    end = write_field(end, clock / MS_PER_SECOND % 60, 2, fraction ? '.' : 'Z');
    if (fraction)
        end = write_field(end, fraction, 3, 'Z');
    return sl_spend(cx, STEPS_PER_TIME) &&
           sl_string_new(cx, (sl_str){text, (size_t)(end - text)}, out);
}
