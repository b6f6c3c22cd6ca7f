/* header.h: Headers and Secrets, for the runtime that sends them. */
#ifndef SL_STAAL_BUILTINS_HEADER_H
#define SL_STAAL_BUILTINS_HEADER_H

#include "value/value.h"

/* A Secret is a List of these. The template has the marker exactly once. */
enum {
    ST_SECRET_VARIABLE,
    ST_SECRET_TEMPLATE
};

#define ST_SECRET_MARKER SL_STR("{secret}")

/* Whether a program may send this name, with the Text or Secret that follows it. */
bool st_header_check(sl_ctx *cx, const sl_value header[2]);

/* The Secret's template, with `text` in place of the marker. */
bool st_secret_fill(sl_ctx *cx, sl_value secret, sl_str text, sl_value *out);

#endif
