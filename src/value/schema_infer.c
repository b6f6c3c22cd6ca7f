/* schema_infer.c: the schema of a value, in one pass. Records of one shape whose fields have the
 * same schemas share a schema, as do lists, so regular data of any size allocates almost nothing.
 */
#include "value/dict.h"
#include "value/schema.h"

enum {
    MAX_DEPTH = 64,
    RECENT_BITS = 9
};

typedef struct recent {
    uint64_t key;
    const sl_schema *schema;
} recent;

typedef struct inference {
    sl_arena *arena;
    recent recents[1 << RECENT_BITS];
} inference;

static const sl_schema *of_container(inference *in, sl_value value, unsigned depth);

static inline const sl_schema *infer(inference *in, sl_value value, unsigned depth) {
    if (sl_is_string(value))
        return &sl_schema_string;
    if (sl_is_integer(value))
        return &sl_schema_integer;
    if (value.head & SL_TAG_CONTAINER)
        return depth < MAX_DEPTH ? of_container(in, value, depth + 1) : &sl_schema_any;
    /* A wide Number was an integer in its JSON, and a tool that wants one takes it. */
    if (sl_tag_of(value) == SL_TAG_WIDE)
        return &sl_schema_numeric;
    return sl_schema_of_kind(sl_kind_of(value));
}

static uint64_t extend_key(uint64_t key, uint64_t part) {
    return (key ^ key >> 32 ^ part) * UINT64_C(0x9E3779B97F4A7C15);
}

/* The key's place, whose schema is NULL if it has to be made. */
static recent *recall(inference *in, uint64_t key) {
    recent *place = &in->recents[key >> (64 - RECENT_BITS)];
    if (place->key != key)
        *place = (recent){key, NULL};
    return place;
}

static const sl_schema *of_list(inference *in, sl_value list, unsigned depth) {
    sl_variants variants = {0};
    const sl_schema *previous = NULL;
    uint64_t key = 0;
    for (size_t i = 0; i < sl_length(list) && !variants.is_any; i++) {
        const sl_schema *item = infer(in, sl_list_items(list)[i], depth);
        if (item != previous)
            sl_variants_add(&variants, item);
        previous = item;
    }
    if (variants.is_any || variants.count == 0)
        return &sl_schema_any_list;
    for (uint32_t i = 0; i < variants.count; i++)
        key = extend_key(key, variants.items[i]->fingerprint);
    recent *place = recall(in, key);
    if (!place->schema)
        place->schema = sl_schema_list(in->arena, sl_schema_union(in->arena, &variants));
    return place->schema;
}

/* `fields` has the schemas of the values, in the order that they are met, or is NULL. */
static const sl_schema *make_object(inference *in, sl_value object, const sl_schema *const *fields,
                                    unsigned depth) {
    size_t count = sl_object_count(object);
    sl_property *properties = SL_NEW_ARRAY(in->arena, sl_property, count);
    if (!properties)
        return &sl_schema_any;
    const sl_value *key, *value;
    for (size_t i = 0, cursor = 0; (value = sl_object_next(object, &cursor, &key)); i++) {
        const sl_schema *schema = fields ? fields[i] : infer(in, *value, depth);
        properties[i] = (sl_property){sl_string_of(key), schema, .is_required = true};
    }
    return sl_schema_object(in->arena, properties, count);
}

static const sl_schema *of_record(inference *in, sl_value record, unsigned depth) {
    const sl_schema *fields[SL_RECORD_MAX];
    uint64_t key = extend_key(0, (uintptr_t)record.as.record->shape);
    for (size_t i = 0; i < sl_length(record); i++) {
        fields[i] = infer(in, record.as.record->values[i], depth);
        key = extend_key(key, fields[i]->fingerprint);
    }
    recent *place = recall(in, key);
    if (!place->schema)
        place->schema = make_object(in, record, fields, depth);
    return place->schema;
}

static const sl_schema *of_container(inference *in, sl_value value, unsigned depth) {
    if (sl_is_list(value))
        return of_list(in, value, depth);
    if (sl_tag_of(value) == SL_TAG_RECORD)
        return of_record(in, value, depth);
    return make_object(in, value, NULL, depth);
}

const sl_schema *sl_schema_of_value(sl_arena *arena, sl_value value) {
    inference in = {arena};
    return infer(&in, value, 0);
}
