/* functions.h: the built-ins that are written in C, and what their files share. */
#ifndef SL_STAAL_BUILTINS_FUNCTIONS_H
#define SL_STAAL_BUILTINS_FUNCTIONS_H

#include "staal/builtins/builtins.h"
#include "value/describe.h"
#include "value/json.h"
#include "value/money.h"

/* clang-format off */
#define ST_CODED_BUILTINS(X)                                                                       \
    X(CONTAINS) X(STARTS_WITH) X(ENDS_WITH) X(INDEX_OF) X(SLICE) X(UPPER) X(LOWER) X(TRIM)         \
    X(REPLACE) X(SPLIT) X(JOIN) X(TO_TEXT) X(TO_INT) X(JSON) X(URL_SEGMENT) X(FORM) X(ABS)         \
    X(CURRENCY) X(REVERSE) X(SORT) X(SUM) X(KEYS) X(VALUES) X(ENTRIES) X(ITEMS) X(TO_SET)          \
    X(SHA256) X(BASE64_ENCODE) X(HEX_ENCODE) X(BASE64_DECODE) X(HEX_DECODE) X(FORMAT_TIME)         \
    X(PARSE_TIME) X(MAKE_TIME) X(DATE_PARTS) X(TIME_PARTS) X(WEEKDAY) X(HEADER) X(FILL_SECRET)
/* clang-format on */

#define ST_DECLARE(id) st_builtin_function st_code_##id;
ST_CODED_BUILTINS(ST_DECLARE)
#undef ST_DECLARE

#define ST_DEFINE(id)                                                                              \
    bool st_code_##id(sl_ctx *cx __attribute__((unused)), const sl_value *arguments,               \
                      size_t count __attribute__((unused)), sl_value *out)

static inline const st_type *st_first_type(const sl_value *arguments, size_t count) {
    return arguments[count - 1].as.pointer;
}

static inline bool st_give(sl_value value, sl_value *out) {
    *out = value;
    return true;
}

/* Of a Text, an Int, a Bool or Money, as to_text gives it. It lies in *value or in `room`. */
sl_str st_scalar_text(const sl_value *value, char room[SL_NUMBER_TEXT_SIZE]);

/* Whether the text is what to_int reads, and if so which Int. */
bool st_read_int(sl_str text, int64_t *out);

/* Writes every byte outside A-Za-z0-9-._~ as %XX, and gives the length. `to` may be NULL. */
size_t st_percent_encode(char *to, sl_str text);

/* A List of a map's keys or a set's items, which have this type, in ascending order. */
bool st_sorted_keys(sl_ctx *cx, const st_type *key, sl_value map, sl_value *out);

#endif
