/* json_output.h: what the JSON and TOON writers share: limits, scalars and quoted strings. */
#ifndef SL_VALUE_JSON_OUTPUT_H
#define SL_VALUE_JSON_OUTPUT_H

#include "value/json.h"

/* A text being appended to `buf`, which is charged to `cx` as it grows. */
typedef struct sl_output {
    sl_ctx *cx;
    sl_buf *buf;
    size_t start;
    bool for_toon; /* which has no \b or \f */
    bool is_exact; /* a whole Number keeps a fraction */
} sl_output;

/* Pays these steps, and checks that the text would fit in memory with `extra` more bytes. */
static inline bool sl_output_charge(sl_output *out, size_t steps, size_t extra) {
    return sl_spend(out->cx, steps) && sl_can_hold(out->cx, out->buf->length - out->start + extra);
}

/* Checks that a container may lie inside `depth` others. */
bool sl_output_enter(sl_output *out, unsigned depth);

bool sl_output_string(sl_output *out, sl_str text);

/* Of anything but a container or a String. */
bool sl_output_scalar(sl_output *out, sl_value value);

/* As JSON, of any value that lies inside `depth` containers. */
bool sl_output_value(sl_output *out, const sl_value *value, unsigned depth);

/* Gives whether the text is whole. If not, the buffer has its old length. */
bool sl_output_finish(sl_output *out, bool ok);

#endif
