/* data.h: Staal's values from and to plain JSON values, by their types. */
#ifndef SL_STAAL_BUILTINS_DATA_H
#define SL_STAAL_BUILTINS_DATA_H

#include "staal/core/type.h"
#include "value/value.h"

/* Gives what sl_json_write can print. A capability, a function, a Secret or a Header is
 * SL_FAULT_INTERNAL, as the checker lets none get here. */
bool st_to_json(sl_ctx *cx, const st_type *type, sl_value value, sl_value *out);

/* Checks outside data. A misfit is SL_FAULT_INVALID, whose message starts with `root` and the path
 * within it. With `lenient`, unknown fields of records and variants are dropped. `cx` may be
 * frozen. */
bool st_from_json(sl_ctx *cx, const st_type *type, sl_value json, const char *root, bool lenient,
                  sl_value *out);

/* The JSON Schema that a model is given for its reply. */
bool st_model_schema(sl_ctx *cx, const st_type *type, sl_value *out);

/* The JSON Schema, with $schema and any $defs, of a value as a run reads or writes it. */
bool st_public_schema(sl_ctx *cx, const st_type *type, sl_value *out);

/* A JSON value of the type for a person to fill in. */
bool st_placeholder(sl_ctx *cx, const st_type *type, sl_value *out);

#endif
