/* set.h: a set of code points, held as the test that the pattern spelt and never as a table.
 * So `\w` costs no more to compile than `a`. */
#ifndef SL_VALUE_REGEX_SET_H
#define SL_VALUE_REGEX_SET_H

#include <unictype.h>

#include "base/str.h"

enum {
    SL_RE_LAST_CODE_POINT = 0x10FFFF,
    SL_RE_CASES_MAX = 8
};

typedef enum sl_re_set_kind {
    SL_RE_RANGE,
    SL_RE_TEST,
    SL_RE_ASCII_TEST,
    SL_RE_CATEGORY,
    SL_RE_SCRIPT,
    SL_RE_UNION
} sl_re_set_kind;

typedef struct sl_re_set {
    sl_re_set_kind kind;
    bool ignores_case, negated; /* applied in this order */
    union {
        struct {
            ucs4_t first, last;
        } range;
        bool (*test)(ucs4_t);
        uint32_t categories;
        const uc_script_t *script;
        struct sl_re_set *members;
    } as;
    struct sl_re_set *next; /* in a union */
} sl_re_set;

/* A code point, first, and those that equal it under simple case folding. */
typedef struct sl_re_cases {
    ucs4_t points[SL_RE_CASES_MAX];
    size_t count;
} sl_re_cases;

sl_re_cases sl_re_cases_of(ucs4_t point);
bool sl_re_set_has(const sl_re_set *set, const sl_re_cases *cases);
bool sl_re_is_word(ucs4_t point);

/* These fill in the kind and contents, or give false for an unknown name. */
bool sl_re_set_of_letter(sl_re_set *set, ucs4_t letter); /* d, s or w */
bool sl_re_set_of_posix_name(sl_re_set *set, sl_str name);
bool sl_re_set_of_property(sl_re_set *set, sl_str name); /* Lu, Greek, sc=Greek, Alphabetic */

#endif
