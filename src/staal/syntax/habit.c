#include "staal/syntax/habit.h"

const char *st_habit_advice(const st_habit *habits, sl_str *text, size_t least) {
    for (; habits->spellings; habits++) {
        for (const char *at = habits->spellings; *at; at += *at == ' ') {
            sl_str spelling = {at, strcspn(at, " ")};
            at += spelling.length;
            if (spelling.length >= least && sl_str_starts_with(*text, spelling)) {
                text->length = spelling.length;
                return habits->advice;
            }
        }
    }
    return NULL;
}
