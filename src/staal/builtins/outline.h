/* outline.h: JSON text that is written from a type alone, such as its schema, and then read.
 * A type may hold itself, and a few lines can declare one that doubles at each of many levels. So
 * an outline knows the types that it is inside, and gives up at a depth and at a number of them. */
#ifndef SL_STAAL_BUILTINS_OUTLINE_H
#define SL_STAAL_BUILTINS_OUTLINE_H

#include "staal/core/type.h"
#include "value/json.h"

/* Starts zeroed. */
typedef struct st_outline {
    sl_buf text;
    const st_type *open[SL_JSON_READ_DEPTH];
    size_t depth, visits;
    bool is_too_large;
} st_outline;

static inline void st_outline_add(st_outline *outline, const char *text) {
    sl_buf_add_cstr(&outline->text, text);
}

/* Starts the member at this index of an object. */
void st_outline_key(st_outline *outline, size_t index, sl_str name);

bool st_outline_is_inside(const st_outline *outline, const st_type *type);

/* If this gives true, write the type and then leave it. */
bool st_outline_enter(st_outline *outline, const st_type *type);

static inline void st_outline_leave(st_outline *outline) {
    outline->depth--;
}

/* Gives the value, and frees the outline. `what` it is goes into a failure's message. */
bool st_outline_end(sl_ctx *cx, st_outline *outline, const char *what, sl_value *out);

#endif
