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
    SL_SCHEMA_REFERENCE /* exists only during an import, which ties each into a cycle */
} sl_schema_kind;

typedef struct sl_schema sl_schema;

/* Whether an Object may have keys that it does not list. */
typedef enum sl_openness {
    SL_CLOSED,
    SL_CLOSED_TO_CHECKER, /* a program may not write or read others, but they pass at run time */
    SL_OPEN
} sl_openness;

typedef struct sl_property {
    sl_str name;
    const sl_schema *schema;
    const sl_value *description; /* a String, or NULL */
    bool is_required;
} sl_property;

/* What only a run checks. A zeroed member asks for nothing. */
typedef struct sl_constraints {
    sl_value minimum, maximum; /* of a numeric, or of the length of a String or List */
    const sl_value *choices;   /* the values allowed; those of other kinds do not matter */
    size_t choice_count;
} sl_constraints;

/* Schemas share parts, and an imported one may contain itself: a walk needs its own bounds.
 * A copy of a schema is as good as the original, so test `kind`, never the address. */
struct sl_schema {
    sl_schema_kind kind;
    uint8_t plain_kinds; /* a bit for each sl_kind of which every value fits as it is */
    bool is_declared;    /* by a JSON Schema, whose integers may be of any size */
    bool is_presumed;    /* during an import: has an object's keywords, but no `type` */
    sl_openness openness;
    uint32_t count, required_count;
    union {
        const sl_property *properties;    /* of an Object, in byte order */
        const sl_schema *const *variants; /* of a Union: distinct, and none of them loose */
    };
    /* The element of a List or Map, the union of an Object's values, or a reference's target. */
    const sl_schema *item;
    const sl_constraints *constraints; /* may be NULL */
    sl_str name;                       /* of a schema that contains itself */
    uint64_t fingerprint;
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

/* By a hash of the shape, so that it costs the same however large the schemas are. A collision
 * can change what the checker reports, never what a run does with a value. Two imports of one
 * recursive schema are not equal, though each converts to the other. */
static inline bool sl_schema_equal(const sl_schema *a, const sl_schema *b) {
    return a->fingerprint == b->fingerprint;
}

/* Whether the kind of its values is left open. */
static inline bool sl_schema_is_loose(const sl_schema *schema) {
    return schema->kind <= SL_SCHEMA_NEVER || schema->kind == SL_SCHEMA_UNION;
}

/* These treat what is no Union as a Union of one. */
static inline uint32_t sl_schema_variant_count(const sl_schema *schema) {
    return schema->kind == SL_SCHEMA_UNION ? schema->count : 1;
}

static inline const sl_schema *sl_schema_variant(const sl_schema *schema, uint32_t index) {
    return schema->kind == SL_SCHEMA_UNION ? schema->variants[index] : schema;
}

/* The first variant of that kind, or NULL. */
const sl_schema *sl_schema_find_variant(const sl_schema *schema, sl_schema_kind kind);

/* NULL unless `schema` is an Object that lists it. */
const sl_property *sl_schema_property(const sl_schema *schema, sl_str name);

/* ---- Making schemas. ---- */

/* The widest schema of a kind of value. */
const sl_schema *sl_schema_of_kind(sl_kind kind);

/* A copy of `draft`, which is no Union, with plain_kinds, required_count, the fingerprint and an
 * Object's `item` worked out. */
const sl_schema *sl_schema_make(sl_arena *arena, const sl_schema *draft);

const sl_schema *sl_schema_list(sl_arena *arena, const sl_schema *item);
const sl_schema *sl_schema_map(sl_arena *arena, const sl_schema *item);

/* A closed Object. Sorts and keeps the properties, whose names are distinct. */
const sl_schema *sl_schema_object(sl_arena *arena, sl_property *properties, size_t count);

/* An Object with the properties of both, as open as the more open one. Where both have a property,
 * `combine` turns a copy of the left one into the result. */
typedef void sl_combiner(void *data, sl_property *left, const sl_property *right);
const sl_schema *sl_schema_merge(sl_arena *arena, const sl_schema *left, const sl_schema *right,
                                 sl_combiner *combine, void *data);

enum {
    SL_VARIANTS_MAX = 8
};

/* A union in the making. A zeroed one is empty. */
typedef struct sl_variants {
    const sl_schema *items[SL_VARIANTS_MAX];
    uint32_t count;
    bool is_any;
} sl_variants;

/* Flattens a Union, and drops Never and repeats. */
void sl_variants_add(sl_variants *variants, const sl_schema *schema);

/* Any if there is no variant, Any among them, or more than SL_VARIANTS_MAX. */
const sl_schema *sl_schema_union(sl_arena *arena, const sl_variants *variants);
const sl_schema *sl_schema_either(sl_arena *arena, const sl_schema *a, const sl_schema *b);

/* ---- Schemas and values. ---- */

/* Converts an argument to its parameter's schema. SL_FAULT_CONVERSION gives the path within the
 * value, what was there and what was expected. */
bool sl_schema_convert(sl_ctx *cx, const sl_schema *schema, sl_value value, sl_value *out);

/* Checks a tool's output without converting it. SL_FAULT_BAD_OUTPUT says the same things. */
bool sl_schema_validate(sl_ctx *cx, const sl_schema *schema, sl_value value);

/* The schema that a literal of this value would have; what lies more than 64 levels deep is Any.
 * It borrows from the value. */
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
