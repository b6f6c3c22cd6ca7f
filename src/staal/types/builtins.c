/* The types that built-in functions take and give, in the notation of letters.c. */
#include "staal/types/checker.h"

enum {
    IS_RUN_TIME = 1, /* no constant may use it */
    LOOKS_INSIDE = 2 /* it compares or encodes the whole of its arguments */
};

/* Each form is its parameters' letters, and the first argument chooses among the forms. */
static const struct {
    const char *forms;
    char result;
    uint8_t traits;
} rows[ST_BUILTINS] = {
#define ROW(id, ...) [ST_BUILTIN_##id] = {__VA_ARGS__}
    ROW(LEN, "t L M S", 'i'),
    ROW(CONTAINS, "tt Le Mk Se", 'b', LOOKS_INSIDE),
    ROW(STARTS_WITH, "tt", 'b'),
    ROW(ENDS_WITH, "tt", 'b'),
    ROW(INDEX_OF, "tt Le", 'I', LOOKS_INSIDE),
    ROW(SLICE, "tii Lii", '='),
    ROW(UPPER, "t", 't'),
    ROW(LOWER, "t", 't'),
    ROW(TRIM, "t", 't'),
    ROW(REPLACE, "ttt", 't'),
    ROW(SPLIT, "ttn", 'n'),
    ROW(JOIN, "Tt", 't'),
    ROW(TO_TEXT, "w", 't'),
    ROW(TO_INT, "t", 'I'),
    ROW(JSON, "*", 't', LOOKS_INSIDE),
    ROW(URL_SEGMENT, "t", 't'),
    ROW(FORM, "r", 't'),
    ROW(ABS, "i", 'i'),
    ROW(MIN, "ii mm", '='),
    ROW(MAX, "ii mm", '='),
    ROW(REM, "ii", 'i'),
    ROW(MINOR_UNITS, "m", 'i'),
    ROW(CURRENCY, "m", 't'),
    ROW(APPEND, "Le", '=', IS_RUN_TIME),
    ROW(CONCAT, "Lc", 'c'),
    ROW(REVERSE, "L", '='),
    ROW(SORT, "O", '='),
    ROW(SUM, "I", 'i'),
    ROW(MAP, "Lf", 'f'),
    ROW(FILTER, "Lp", '='),
    ROW(ANY, "Lp", 'b'),
    ROW(ALL, "Lp", 'b'),
    ROW(COUNT, "Lp", 'i'),
    ROW(FOLD, "L*g", 'g'),
    ROW(GET, "Mk", 'e'),
    ROW(PUT, "Mke", '=', IS_RUN_TIME),
    ROW(ADD, "Se", '=', IS_RUN_TIME),
    ROW(REMOVE, "Mk Se", '='),
    ROW(KEYS, "M", 'k'),
    ROW(VALUES, "M", 'L'),
    ROW(ENTRIES, "M", 'M'),
    ROW(ITEMS, "S", 'L'),
    ROW(TO_SET, "K", 'S'),
    ROW(SHA256, "t", 't'),
    ROW(BASE64_ENCODE, "t", 't'),
    ROW(HEX_ENCODE, "t", 't'),
    ROW(BASE64_DECODE, "t", 'T'),
    ROW(HEX_DECODE, "t", 'T'),
    ROW(FORMAT_TIME, "i", 't'),
    ROW(PARSE_TIME, "t", 'I'),
    ROW(MAKE_TIME, "iiiiii", 'i'),
    ROW(DATE_PARTS, "i", '3'),
    ROW(TIME_PARTS, "i", '4'),
    ROW(WEEKDAY, "i", 'i'),
    ROW(HEADER, "tB", 'h', IS_RUN_TIME),
    ROW(FILL_SECRET, "ts", 's', IS_RUN_TIME),
    ROW(PRINT, "t", 'u', IS_RUN_TIME),
    ROW(NOW, "", 'i', IS_RUN_TIME),
    ROW(RANDOM_INT, "ii", 'i', IS_RUN_TIME),
    ROW(READ_LINE, "", 'T', IS_RUN_TIME),
#undef ROW
};

static bool are_validated(st_checker *checker, st_builtin builtin, st_exprs operands) {
    const char *use = "an argument of a built-in";
    for (uint32_t i = 0; i < operands.count; i++) {
        const st_expr *operand = operands.items[i];
        if (!(rows[builtin].traits & LOOKS_INSIDE)) {
            if (!st_is_validated(checker, operand->type, operand->span, use))
                return false;
        } else if (!st_is_wholly_validated(checker, operand->type, operand->span, use) ||
                   !st_may_hold(checker, builtin == ST_BUILTIN_JSON ? ST_IN_JSON : ST_IN_COMPARISON,
                                operand->type, operand->span)) {
            return false;
        }
    }
    return true;
}

/* The form whose first letter takes the first argument; NULL, reported, if there is none. */
static const char *choose_form(st_checker *checker, st_builtin builtin, st_exprs operands) {
    const char *forms = rows[builtin].forms;
    size_t length = strlen(forms), stride = operands.count + 1;
    if (operands.count == 0)
        return forms;
    for (size_t at = 0; at < length; at += stride)
        if (st_letter_accepts(checker, forms[at], operands.items, 0))
            return forms + at;
    sl_buf wanted = {0};
    for (size_t at = 0; at < length; at += stride) {
        if (at > 0)
            sl_buf_add_cstr(&wanted, at + stride < length ? ", " : " or ");
        sl_buf_add_cstr(&wanted, st_letter_wants(checker, forms[at], operands.items));
    }
    st_report_argument(checker, sl_str_of(st_builtins[builtin].name), operands.items, 0,
                       st_keep(checker, &wanted));
    return NULL;
}

static bool check_arguments(st_checker *checker, sl_span span, st_builtin builtin,
                            st_exprs operands) {
    st_name name = {sl_str_of(st_builtins[builtin].name), span};
    uint32_t count = (uint32_t)strcspn(rows[builtin].forms, " ");
    if (((rows[builtin].traits & IS_RUN_TIME) &&
         !st_is_at_run_time(checker, span, name.text.bytes)) ||
        !st_has_count(checker, name, st_builtins[builtin].signature, operands.count, count,
                      count) ||
        !st_are_typed(checker, operands) || !are_validated(checker, builtin, operands))
        return false;
    const char *form = choose_form(checker, builtin, operands);
    return form && st_match_letters(checker, name.text, form, operands.items, count);
}

st_expr *st_call_builtin(st_checker *checker, sl_span span, st_builtin builtin, st_exprs operands) {
    if (!check_arguments(checker, span, builtin, operands))
        return st_wrong(checker, span, operands);
    st_expr *expr = st_expr_new(
        checker, ST_EXPR_BUILTIN, span,
        st_letter_result(checker, rows[builtin].result, span, operands.items), operands);
    expr->as.builtin = builtin;
    return expr;
}
