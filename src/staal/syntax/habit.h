/* habit.h: spellings from other languages, and how Staal says the same. */
#ifndef SL_STAAL_SYNTAX_HABIT_H
#define SL_STAAL_SYNTAX_HABIT_H

#include "base/str.h"

/* There are spaces between the spellings. A table of these ends with a zeroed row. */
typedef struct st_habit {
    const char *spellings, *advice;
} st_habit;

/* The advice for the first spelling of at least `least` bytes that `text` starts with, or NULL.
 * `text` is then cut to that spelling. */
const char *st_habit_advice(const st_habit *habits, sl_str *text, size_t least);

#endif
