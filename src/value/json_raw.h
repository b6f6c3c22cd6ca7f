/* json_raw.h: JSON that stays text. Nothing here builds a value or needs padding. */
#ifndef SL_VALUE_JSON_RAW_H
#define SL_VALUE_JSON_RAW_H

#include "base/arena.h"
#include "value/json.h"

enum {
    SL_JSON_RAW_DEPTH = 2 * SL_JSON_WRITE_DEPTH /* any value that can be written, well wrapped */
};

/* Whether the text is one strict JSON value in UTF-8, nested at most SL_JSON_RAW_DEPTH deep. */
bool sl_json_is_valid(sl_str text);

/* Whether it is also an object. If so, found[i] is the raw value of its member keys[i], or
 * {NULL, 0}. Of repeated keys the last wins. Put the commonest keys first. */
bool sl_json_split(sl_str text, const sl_str *keys, size_t count, sl_str *found);

/* Appends valid JSON without the white space between its tokens. */
void sl_json_compact(sl_buf *out, sl_str json);

/* The text of a valid JSON string: a part of it, or in the arena if it has escapes. Fails only for
 * lack of memory. */
bool sl_json_unquote(sl_arena *arena, sl_str string, sl_str *out);

#endif
