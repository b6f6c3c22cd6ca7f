/* data.h: Staal's values from and to plain JSON values, by their types. */
#ifndef SL_STAAL_BUILTINS_DATA_H
#define SL_STAAL_BUILTINS_DATA_H

#include "staal/core/type.h"
#include "value/value.h"

enum {
    ST_DATA_DEPTH_MAX = 64 /* of the arrays and objects in outside data */
};

/* Gives what sl_json_write can print. Nesting beyond SL_JSON_WRITE_DEPTH is SL_FAULT_NO_TEXT. A
 * capability, a function, a Secret or a Header is SL_FAULT_INTERNAL, as the checker lets none get
 * here. */
bool st_to_json(sl_ctx *cx, const st_type *type, sl_value value, sl_value *out);

/* The same JSON as a Text, with no value made in between. It fails once that is too long. */
bool st_to_json_text(sl_ctx *cx, const st_type *type, sl_value value, sl_value *out);

/* Checks outside data. A misfit is SL_FAULT_INVALID, whose message starts with `root` and the path
 * within it. With `lenient`, unknown fields of records and variants are dropped. `cx` may be
 * frozen. The result shares parts of `json`, which therefore is of `cx` or of a frozen context. */
bool st_from_json(sl_ctx *cx, const st_type *type, sl_value json, const char *root, bool lenient,
                  sl_value *out);

/* In the rest, a type too large or too deep to spell out is SL_FAULT_NO_TEXT. */

/* The JSON Schema that a model is given for its reply. */
bool st_model_schema(sl_ctx *cx, const st_type *type, sl_value *out);

/* The JSON Schema, with $schema and any $defs, of a value as a run reads or writes it. */
bool st_public_schema(sl_ctx *cx, const st_type *type, sl_value *out);

/* Likewise of an object of named inputs, of which the first `required_count` must be present. */
bool st_inputs_schema(sl_ctx *cx, const st_field *inputs, size_t count, size_t required_count,
                      sl_value *out);

/* A JSON value of the type for a person to fill in; null if the type has no finite value. */
bool st_placeholder(sl_ctx *cx, const st_type *type, sl_value *out);

#endif
