/* schema.h: what is known of a value before it exists. Schemas are immutable, and are static or
 * live in an arena. A function that makes one gives Any when out of memory, which the arena's
 * `failed` then shows. */
#ifndef SL_VALUE_SCHEMA_H
#define SL_VALUE_SCHEMA_H

#include "base/buf.h"
#include "value/value.h"

typedef enum sl_schema_kind {
    SL_SCHEMA_ANY,
    SL_SCHEMA_NEVER,
    SL_SCHEMA_NULL,
    SL_SCHEMA_BOOLEAN,
    SL_SCHEMA_INTEGER,
    SL_SCHEMA_NUMBER,
    SL_SCHEMA_STRING,
    SL_SCHEMA_BYTES,
    SL_SCHEMA_LIST,
    SL_SCHEMA_OBJECT,
    SL_SCHEMA_MAP,
    SL_SCHEMA_UNION,
    SL_SCHEMA_REFERENCE
} sl_schema_kind;

typedef struct sl_schema sl_schema;

struct sl_schema {
    sl_schema_kind kind;
    uint8_t plain_kinds; /* a bit for each sl_kind of which every value fits as it is */
};

extern const sl_schema sl_schema_any, sl_schema_never, sl_schema_null, sl_schema_boolean,
    sl_schema_integer, sl_schema_number, sl_schema_string, sl_schema_bytes;
extern const sl_schema sl_schema_any_list, sl_schema_string_list, sl_schema_integer_list;
extern const sl_schema sl_schema_numeric; /* Integer|Number */
/* { full: String, groups: List<String|Null>, names: Map<String|Null> }|Null */
extern const sl_schema sl_schema_regex_match;

static inline bool sl_schema_plainly_fits(const sl_schema *schema, sl_value value) {
    return schema->plain_kinds >> sl_kind_of(value) & 1;
}

/* Converts an argument to its parameter's schema. SL_FAULT_CONVERSION gives the path within the
 * value, what was there and what was expected. */
bool sl_schema_convert(sl_ctx *cx, const sl_schema *schema, sl_value value, sl_value *out);

/* Checks a tool's output without converting it. SL_FAULT_BAD_OUTPUT says the same things. */
bool sl_schema_validate(sl_ctx *cx, const sl_schema *schema, sl_value value);

/* The schema that a literal of this value would have. It borrows from the value. */
const sl_schema *sl_schema_of_value(sl_arena *arena, sl_value value);

/* Imports a JSON Schema, never refusing what it allows: what cannot be used becomes Any.
 * The result borrows from `document`, which is frozen. */
const sl_schema *sl_schema_import(sl_arena *arena, sl_value document);

/* Whether `{}` can be converted to it. */
bool sl_schema_requires_nothing(const sl_schema *schema);

/* Appends a compact type such as `{ id: Integer, tags?: List<String> }`, of about `limit` bytes at
 * most. With `described`, each property that has a description is followed by it. */
void sl_schema_write(sl_buf *out, const sl_schema *schema, size_t limit, bool described);

#endif
