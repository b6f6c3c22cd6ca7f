/* json_sink.h: takes JSON piece by piece, and makes either its text or its value.
 * So one walk over Staal's values serves both, and neither pays for the other. */
#ifndef SL_STAAL_BUILTINS_JSON_SINK_H
#define SL_STAAL_BUILTINS_JSON_SINK_H

#include "value/json_output.h"

typedef struct st_sink {
    sl_ctx *cx;
    bool makes_text;
    unsigned depth;
    sl_output output; /* of `text` */
    sl_buf text;
    sl_buf keys, values; /* the sl_values of the arrays and objects that are open */
} st_sink;

void st_sink_begin(st_sink *sink, sl_ctx *cx, bool makes_text);

/* Frees the sink, after making its result if `ok`. */
bool st_sink_end(st_sink *sink, bool ok, sl_value *out);

/* A whole JSON value, which is borrowed. */
bool st_sink_value(st_sink *sink, const sl_value *json);
bool st_sink_string(st_sink *sink, sl_str text);

/* `bracket` is one of []{}. An object's keys come in byte order, each before its value. */
bool st_sink_open(st_sink *sink, char bracket);
bool st_sink_key(st_sink *sink, const sl_value *key);
bool st_sink_name(st_sink *sink, sl_str identifier); /* a key that needs no escapes */
bool st_sink_close(st_sink *sink, char bracket, size_t count);

#endif
