/* schema.c: the fixed schemas, and how others are put together. */
#include "value/schema.h"

/* Fingerprints are macros, so that a fixed schema equals one of its shape made in an arena.
 * That of a Union is the sum of its variants', since their order does not matter. */
#define SCRAMBLE(bits) (((bits) ^ (bits) >> 31) * UINT64_C(0x9E3779B97F4A7C15))
#define OF_KIND(kind) SCRAMBLE(((kind) + 1) * UINT64_C(0xD6E8FEB86659FD93))
#define WITH(fingerprint, part) SCRAMBLE(SCRAMBLE(fingerprint) + (part))

// clang-format off
#define SIMPLE(kind, plain) {kind, plain, .fingerprint = OF_KIND(kind)}
#define CONTAINER(kind, plain, element, of_element) \
    {kind, plain, .item = &(element), .fingerprint = WITH(OF_KIND(kind), of_element)}
#define PAIR(plain, a, b, sum) \
    {SL_SCHEMA_UNION, plain, .count = 2, .variants = (const sl_schema *const[]){&(a), &(b)}, \
     .fingerprint = (sum)}
#define REQUIRED(name, schema) {{name, sizeof(name) - 1}, &(schema), .is_required = true}
// clang-format on

const sl_schema sl_schema_any = SIMPLE(SL_SCHEMA_ANY, UINT8_MAX);
const sl_schema sl_schema_never = SIMPLE(SL_SCHEMA_NEVER, 0);
const sl_schema sl_schema_null = SIMPLE(SL_SCHEMA_NULL, 1U << SL_NULL);
const sl_schema sl_schema_boolean = SIMPLE(SL_SCHEMA_BOOLEAN, 1U << SL_BOOLEAN);
const sl_schema sl_schema_integer = SIMPLE(SL_SCHEMA_INTEGER, 1U << SL_INTEGER);
const sl_schema sl_schema_number = SIMPLE(SL_SCHEMA_NUMBER, 1U << SL_NUMBER);
const sl_schema sl_schema_string = SIMPLE(SL_SCHEMA_STRING, 1U << SL_STRING);
const sl_schema sl_schema_bytes = SIMPLE(SL_SCHEMA_BYTES, 1U << SL_BYTES);

const sl_schema sl_schema_any_list =
    CONTAINER(SL_SCHEMA_LIST, 1U << SL_LIST, sl_schema_any, OF_KIND(SL_SCHEMA_ANY));
const sl_schema sl_schema_string_list =
    CONTAINER(SL_SCHEMA_LIST, 0, sl_schema_string, OF_KIND(SL_SCHEMA_STRING));
const sl_schema sl_schema_integer_list =
    CONTAINER(SL_SCHEMA_LIST, 0, sl_schema_integer, OF_KIND(SL_SCHEMA_INTEGER));
static const sl_schema any_map =
    CONTAINER(SL_SCHEMA_MAP, 1U << SL_OBJECT, sl_schema_any, OF_KIND(SL_SCHEMA_ANY));

const sl_schema sl_schema_numeric =
    PAIR(1U << SL_INTEGER | 1U << SL_NUMBER, sl_schema_integer, sl_schema_number,
         OF_KIND(SL_SCHEMA_INTEGER) + OF_KIND(SL_SCHEMA_NUMBER));

#define OF_GROUP (OF_KIND(SL_SCHEMA_STRING) + OF_KIND(SL_SCHEMA_NULL))
#define OF_GROUPS WITH(OF_KIND(SL_SCHEMA_LIST), OF_GROUP)
#define OF_NAMES WITH(OF_KIND(SL_SCHEMA_MAP), OF_GROUP)
#define OF_MATCH WITH(OF_KIND(SL_SCHEMA_OBJECT), OF_GROUP) /* any that is its own would do */

static const sl_schema group =
    PAIR(1U << SL_STRING | 1U << SL_NULL, sl_schema_string, sl_schema_null, OF_GROUP);
static const sl_schema groups = CONTAINER(SL_SCHEMA_LIST, 0, group, OF_GROUP);
static const sl_schema names = CONTAINER(SL_SCHEMA_MAP, 0, group, OF_GROUP);
static const sl_schema match_value = {
    SL_SCHEMA_UNION, 1U << SL_STRING, .count = 3,
    .variants = (const sl_schema *const[]){&sl_schema_string, &groups, &names},
    .fingerprint = OF_KIND(SL_SCHEMA_STRING) + OF_GROUPS + OF_NAMES};
static const sl_property match_properties[] = {
    REQUIRED("full", sl_schema_string), REQUIRED("groups", groups), REQUIRED("names", names)};
static const sl_schema match = {
    .kind = SL_SCHEMA_OBJECT,
    .is_declared = true,
    .count = SL_COUNT(match_properties),
    .required_count = SL_COUNT(match_properties),
    .properties = match_properties,
    .item = &match_value,
    .fingerprint = OF_MATCH,
};
const sl_schema sl_schema_regex_match =
    PAIR(1U << SL_NULL, match, sl_schema_null, OF_MATCH + OF_KIND(SL_SCHEMA_NULL));

const sl_schema *sl_schema_of_kind(sl_kind kind) {
    static const sl_schema *const schemas[SL_KIND_COUNT] = {
        [SL_NULL] = &sl_schema_null,       [SL_BOOLEAN] = &sl_schema_boolean,
        [SL_INTEGER] = &sl_schema_integer, [SL_NUMBER] = &sl_schema_number,
        [SL_STRING] = &sl_schema_string,   [SL_BYTES] = &sl_schema_bytes,
        [SL_LIST] = &sl_schema_any_list,   [SL_OBJECT] = &any_map,
    };
    return schemas[kind];
}

const sl_schema *sl_schema_find_variant(const sl_schema *schema, sl_schema_kind kind) {
    for (uint32_t i = 0; i < sl_schema_variant_count(schema); i++)
        if (sl_schema_variant(schema, i)->kind == kind)
            return sl_schema_variant(schema, i);
    return NULL;
}

static int compare_properties(const void *a, const void *b) {
    return sl_str_compare(((const sl_property *)a)->name, ((const sl_property *)b)->name);
}

const sl_property *sl_schema_property(const sl_schema *schema, sl_str name) {
    if (schema->kind != SL_SCHEMA_OBJECT || schema->count == 0)
        return NULL;
    sl_property wanted = {name};
    return bsearch(&wanted, schema->properties, schema->count, sizeof wanted, compare_properties);
}

bool sl_schema_requires_nothing(const sl_schema *schema) {
    for (uint32_t i = 0; i < sl_schema_variant_count(schema); i++) {
        const sl_schema *variant = sl_schema_variant(schema, i);
        if (variant->kind == SL_SCHEMA_ANY || variant->kind == SL_SCHEMA_MAP ||
            (variant->kind == SL_SCHEMA_OBJECT && variant->required_count == 0))
            return true;
    }
    return false;
}

/* ---- Unions. ---- */

void sl_variants_add(sl_variants *variants, const sl_schema *schema) {
    while (schema->kind == SL_SCHEMA_REFERENCE && schema->item)
        schema = schema->item;
    if (variants->is_any || schema->kind == SL_SCHEMA_NEVER)
        return;
    if (schema->kind == SL_SCHEMA_UNION) {
        for (uint32_t i = 0; i < schema->count; i++)
            sl_variants_add(variants, schema->variants[i]);
        return;
    }
    for (uint32_t i = 0; i < variants->count; i++)
        if (sl_schema_equal(variants->items[i], schema))
            return;
    if (schema->kind == SL_SCHEMA_ANY || variants->count == SL_VARIANTS_MAX)
        variants->is_any = true;
    else
        variants->items[variants->count++] = schema;
}

const sl_schema *sl_schema_union(sl_arena *arena, const sl_variants *variants) {
    if (variants->is_any || variants->count == 0)
        return &sl_schema_any;
    if (variants->count == 1)
        return variants->items[0];
    sl_schema *schema = SL_NEW(arena, sl_schema);
    const sl_schema **items = SL_NEW_ARRAY(arena, const sl_schema *, variants->count);
    if (!schema || !items)
        return &sl_schema_any;
    *schema = (sl_schema){SL_SCHEMA_UNION, .count = variants->count, .variants = items};
    for (uint32_t i = 0; i < variants->count; i++) {
        items[i] = variants->items[i];
        schema->plain_kinds |= items[i]->plain_kinds;
        schema->fingerprint += items[i]->fingerprint;
    }
    return schema;
}

const sl_schema *sl_schema_either(sl_arena *arena, const sl_schema *a, const sl_schema *b) {
    sl_variants variants = {0};
    sl_variants_add(&variants, a);
    sl_variants_add(&variants, b);
    return sl_schema_union(arena, &variants);
}

/* ---- Everything else. ---- */

static uint64_t with(uint64_t fingerprint, uint64_t part) {
    return WITH(fingerprint, part);
}

static uint64_t with_text(uint64_t fingerprint, sl_str text) {
    for (; text.length > SL_SHORT_MAX; text.bytes += 8, text.length -= 8) {
        uint64_t word;
        memcpy(&word, text.bytes, sizeof word);
        fingerprint = with(fingerprint, word);
    }
    sl_value rest = sl_short(text);
    return with(with(fingerprint, rest.head), rest.as.bits);
}

static uint64_t with_value(uint64_t fingerprint, sl_value value) {
    return with(with(fingerprint, value.head), value.as.bits);
}

static void sum_up_properties(sl_arena *arena, sl_schema *object) {
    sl_variants values = {.is_any = object->openness == SL_OPEN};
    object->required_count = 0;
    for (uint32_t i = 0; i < object->count; i++) {
        const sl_property *property = &object->properties[i];
        sl_variants_add(&values, property->schema);
        object->required_count += property->is_required;
        object->fingerprint = with(with_text(object->fingerprint, property->name),
                                   property->schema->fingerprint + property->is_required);
    }
    bool has_none = values.count == 0 && !values.is_any;
    object->item = has_none ? &sl_schema_never : sl_schema_union(arena, &values);
}

static uint8_t plain_kinds_of(const sl_schema *schema) {
    if (schema->constraints || (schema->item && schema->item->kind != SL_SCHEMA_ANY))
        return 0;
    for (sl_kind kind = SL_NULL; kind < SL_KIND_COUNT; kind++)
        if (sl_schema_of_kind(kind)->kind == schema->kind)
            return 1U << kind;
    return schema->kind == SL_SCHEMA_ANY ? UINT8_MAX : 0;
}

const sl_schema *sl_schema_make(sl_arena *arena, const sl_schema *draft) {
    sl_schema *schema = sl_arena_take(arena, sizeof *schema);
    if (!schema)
        return &sl_schema_any;
    *schema = *draft;
    schema->fingerprint = OF_KIND(schema->kind);
    if (schema->kind == SL_SCHEMA_OBJECT)
        sum_up_properties(arena, schema);
    else if (schema->kind == SL_SCHEMA_REFERENCE) /* its shape is not known yet */
        schema->fingerprint = with(schema->fingerprint, (uintptr_t)schema);
    else if (schema->item)
        schema->fingerprint = with(schema->fingerprint, schema->item->fingerprint);
    if (schema->openness != SL_CLOSED || schema->is_presumed)
        schema->fingerprint = with(schema->fingerprint, schema->openness * 2 + schema->is_presumed);
    if (schema->constraints) {
        schema->fingerprint = with_value(schema->fingerprint, schema->constraints->minimum);
        schema->fingerprint = with_value(schema->fingerprint, schema->constraints->maximum);
        schema->fingerprint = with(schema->fingerprint, (uintptr_t)schema->constraints->choices);
    }
    schema->plain_kinds = plain_kinds_of(schema);
    return schema;
}

const sl_schema *sl_schema_list(sl_arena *arena, const sl_schema *item) {
    return sl_schema_make(arena, &(sl_schema){SL_SCHEMA_LIST, .item = item});
}

const sl_schema *sl_schema_map(sl_arena *arena, const sl_schema *item) {
    return sl_schema_make(arena, &(sl_schema){SL_SCHEMA_MAP, .item = item});
}

const sl_schema *sl_schema_object(sl_arena *arena, sl_property *properties, size_t count) {
    if (count > 1)
        qsort(properties, count, sizeof *properties, compare_properties);
    sl_schema draft = {SL_SCHEMA_OBJECT, .count = (uint32_t)count, .properties = properties};
    return sl_schema_make(arena, &draft);
}

const sl_schema *sl_schema_merge(sl_arena *arena, const sl_schema *left, const sl_schema *right,
                                 sl_combiner *combine, void *data) {
    sl_property *merged = SL_NEW_ARRAY(arena, sl_property, (size_t)left->count + right->count);
    if (!merged)
        return &sl_schema_any;
    sl_schema draft = {
        .kind = SL_SCHEMA_OBJECT,
        .is_declared = left->is_declared && right->is_declared,
        .is_presumed = left->is_presumed && right->is_presumed,
        .openness = left->openness > right->openness ? left->openness : right->openness,
        .properties = merged,
    };
    for (uint32_t i = 0, j = 0; i < left->count || j < right->count; draft.count++) {
        int order = i < left->count ? -1 : 1;
        if (i < left->count && j < right->count)
            order = compare_properties(&left->properties[i], &right->properties[j]);
        merged[draft.count] = order <= 0 ? left->properties[i++] : right->properties[j++];
        if (order == 0)
            combine(data, &merged[draft.count], &right->properties[j++]);
    }
    return sl_schema_make(arena, &draft);
}
