/* builtins.c: the table, and the failures that many built-ins share. */
#include "staal/builtins/functions.h"

const st_builtin_row st_builtins[ST_BUILTINS] = {
#define ST_BUILTIN(id, name, mark, signature, summary) {name, ST_MARK_##mark, signature, summary},
#include "staal/builtins/builtins.def"
#undef ST_BUILTIN
};

st_builtin st_builtin_find(sl_str name) {
    static const uint8_t lengths[ST_BUILTINS] = {
#define ST_BUILTIN(id, name, ...) sizeof(name) - 1,
#include "staal/builtins/builtins.def"
#undef ST_BUILTIN
    };
    st_builtin builtin = 0;
    while (builtin < ST_BUILTINS &&
           !sl_str_equal(name, (sl_str){st_builtins[builtin].name, lengths[builtin]}))
        builtin++;
    return builtin;
}

st_builtin_function *st_builtin_code(st_builtin builtin) {
#define ST_ROW(id) [ST_BUILTIN_##id] = st_code_##id,
    static st_builtin_function *const code[ST_BUILTINS] = {ST_CODED_BUILTINS(ST_ROW)};
#undef ST_ROW
    return code[builtin];
}

bool st_text_fits(sl_ctx *cx, const char *builtin, size_t length) {
    return SL_LIKELY(length <= ST_TEXT_MAX) ||
           sl_fail(cx, SL_FAULT_OVERFLOW,
                   "%s would give at least %zu bytes, and a Text holds at most %d (16 MiB)",
                   builtin, length, ST_TEXT_MAX);
}
