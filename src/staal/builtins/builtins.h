/* builtins.h: Staal's built-in functions, from the one table in builtins.def. */
#ifndef SL_STAAL_BUILTINS_BUILTINS_H
#define SL_STAAL_BUILTINS_BUILTINS_H

#include "staal/core/type.h"
#include "value/value.h"

typedef enum st_builtin {
#define ST_BUILTIN(id, name, mark, signature, summary) ST_BUILTIN_##id,
#include "staal/builtins/builtins.def"
#undef ST_BUILTIN
    ST_BUILTINS
} st_builtin;

/* All but the first may keep execution from going on. */
typedef enum st_builtin_mark {
    ST_MARK_TOTAL,
    ST_MARK_PARTIAL,
    ST_MARK_HIGHER, /* calls a function value */
    ST_MARK_IMPURE
} st_builtin_mark;

typedef struct st_builtin_row {
    const char *name;
    st_builtin_mark mark;
    const char *signature, *summary;
} st_builtin_row;

extern const st_builtin_row st_builtins[ST_BUILTINS];

/* ST_BUILTINS if there is none of that name. */
st_builtin st_builtin_find(sl_str name);

/* After the written arguments comes one more, whose as.pointer is the first argument's st_type;
 * `count` includes it. A failure is any catchable fault, such as SL_FAULT_OPERAND. */
typedef bool st_builtin_function(sl_ctx *cx, const sl_value *arguments, size_t count,
                                 sl_value *out);

/* NULL for those that the lowering spells out, or the runtime performs: the higher and impure ones,
 * len, rem, minor_units, append, concat, get, put, add, remove, and contains on a map or a set. */
st_builtin_function *st_builtin_code(st_builtin builtin);

/* Fails, naming the built-in, unless a Text may have that many bytes. */
bool st_text_fits(sl_ctx *cx, const char *builtin, size_t length);

#endif
