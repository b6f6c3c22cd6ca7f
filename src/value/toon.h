/* toon.h: values as Token-Oriented Object Notation, which takes a model fewer tokens than JSON. */
#ifndef SL_VALUE_TOON_H
#define SL_VALUE_TOON_H

#include "base/buf.h"
#include "value/value.h"

/* Appends the value, with no final line feed. Limits and failures are those of sl_json_write. */
bool sl_toon_write(sl_ctx *cx, sl_buf *out, sl_value value);

#endif
