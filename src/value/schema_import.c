/* schema_import.c: JSON Schema, draft-07 to 2020-12, as a schema that takes at least what the
 * original takes. A `$ref` to a definition that is still being read is a placeholder, which is
 * overwritten at the end with what it stands for: the result has cycles, and no references. */
#include <ctype.h>

#include "base/table.h"
#include "value/dict.h"
#include "value/schema.h"

enum {
    MAX_DEPTH = 96,
    MAX_WORK = 500000, /* nodes read and properties merged */
    MAX_POINTER_BYTES = 1024
};

/* A node that some `$ref` names. */
typedef struct definition {
    uint64_t identity;
    sl_str name;
    const sl_schema *schema; /* NULL while it is being read */
    sl_schema *placeholder;  /* NULL unless it refers to itself */
} definition;

typedef struct importer {
    sl_arena *arena;
    sl_value document;
    sl_table definitions;
    SL_VEC(sl_schema *) unsettled; /* placeholders, and unions of them */
    unsigned depth;
    int64_t work_left;
} importer;

static const sl_schema *import_node(importer *im, sl_value node);

/* The keyword's value if it is of that kind, else NULL. */
static const sl_value *keyword(sl_value node, const char *name, sl_kind kind) {
    const sl_value *value = sl_object_get(node, sl_str_of(name));
    return value && sl_kind_of(*value) == kind ? value : NULL;
}

static bool has(sl_value node, const char *name) {
    return sl_object_get(node, sl_str_of(name));
}

static bool says(sl_value node, const char *name, bool truth) {
    const sl_value *value = keyword(node, name, SL_BOOLEAN);
    return value && value->as.bits == truth;
}

static const sl_schema *settle_later(importer *im, const sl_schema *schema) {
    if (sl_schema_find_variant(schema, SL_SCHEMA_REFERENCE) &&
        !SL_PUSH(im->arena, &im->unsettled, (sl_schema *)schema))
        return &sl_schema_any;
    return schema;
}

static const sl_schema *declare(importer *im, sl_schema draft) {
    draft.is_declared = true;
    const sl_schema *schema = sl_schema_make(im->arena, &draft);
    if (schema->kind == SL_SCHEMA_OBJECT)
        settle_later(im, schema->item);
    return schema;
}

static const sl_schema *union_of(importer *im, const sl_variants *variants) {
    return settle_later(im, sl_schema_union(im->arena, variants));
}

/* Without a `type`, an object's keywords say nothing of other values, which the server may take.
 * They count only once they have been combined with a part that does say "object". */
static const sl_schema *without_presumption(const sl_schema *schema) {
    for (uint32_t i = 0; i < sl_schema_variant_count(schema); i++)
        if (sl_schema_variant(schema, i)->is_presumed)
            return &sl_schema_any;
    return schema;
}

static const sl_schema *import_part(importer *im, const sl_value *node) {
    return node ? without_presumption(import_node(im, *node)) : &sl_schema_any;
}

/* ---- References. ---- */

/* Undoes the escapes of a URI fragment, and then those of a JSON Pointer, in place. */
static sl_str unescape(char *token, size_t length) {
    size_t used = 0;
    for (size_t i = 0; i < length; i++) {
        char byte = token[i];
        if (byte == '%' && i + 2 < length && isxdigit((unsigned char)token[i + 1]) &&
            isxdigit((unsigned char)token[i + 2])) {
            byte = (char)strtol((char[]){token[i + 1], token[i + 2], '\0'}, NULL, 16);
            i += 2;
        } else if (byte == '~' && i + 1 < length) {
            byte = token[++i] == '1' ? '/' : '~';
        }
        token[used++] = byte;
    }
    return (sl_str){token, used};
}

static const sl_value *child_of(sl_value parent, sl_str token) {
    if (!sl_is_list(parent))
        return sl_object_get(parent, token);
    size_t index = 0;
    for (size_t i = 0; i < token.length; i++) {
        if (!isdigit((unsigned char)token.bytes[i]) || index > sl_length(parent))
            return NULL;
        index = index * 10 + (size_t)(token.bytes[i] - '0');
    }
    return token.length > 0 && index < sl_length(parent) ? &sl_list_items(parent)[index] : NULL;
}

/* The node that a local pointer names, or NULL. */
static const sl_value *follow(const importer *im, sl_str pointer) {
    char text[MAX_POINTER_BYTES];
    if (pointer.length >= sizeof text ||
        !(sl_str_equal(pointer, SL_STR("#")) || sl_str_starts_with(pointer, SL_STR("#/"))))
        return NULL;
    memcpy(text, pointer.bytes, pointer.length);
    const sl_value *node = &im->document;
    for (size_t start = 2, end; node && start <= pointer.length; start = end + 1) {
        const char *slash = memchr(text + start, '/', pointer.length - start);
        end = slash ? (size_t)(slash - text) : pointer.length;
        node = child_of(*node, unescape(text + start, end - start));
    }
    return node;
}

static const sl_schema *finish_definition(importer *im, definition *d, const sl_schema *schema) {
    if (d->placeholder) {
        /* One that is among its own variants never comes to say anything. */
        for (uint32_t i = 0; i < sl_schema_variant_count(schema); i++)
            if (sl_schema_variant(schema, i) == d->placeholder)
                schema = &sl_schema_any;
        if (schema->kind == SL_SCHEMA_OBJECT) {
            sl_schema named = *schema;
            named.name = d->name;
            schema = declare(im, named);
        }
        d->placeholder->item = schema;
    }
    d->schema = schema;
    return schema;
}

static const sl_schema *placeholder_for(importer *im, definition *d) {
    if (!d->placeholder) {
        const sl_schema *made = settle_later(im, declare(im, (sl_schema){SL_SCHEMA_REFERENCE}));
        if (made->kind != SL_SCHEMA_REFERENCE)
            return made;
        d->placeholder = (sl_schema *)made;
    }
    return d->placeholder;
}

static const sl_schema *import_definition(importer *im, sl_value node, sl_str name) {
    if (!sl_is_object(node))
        return &sl_schema_any;
    sl_str key = {(const char *)&node.as.bits, sizeof node.as.bits};
    definition *d = sl_table_get(&im->definitions, key);
    if (d)
        return d->schema ? d->schema : placeholder_for(im, d);
    d = SL_NEW(im->arena, definition);
    if (!d)
        return &sl_schema_any;
    *d = (definition){node.as.bits, name};
    key.bytes = (const char *)&d->identity;
    void **slot = sl_table_slot(im->arena, &im->definitions, key);
    if (!slot)
        return &sl_schema_any;
    *slot = d;
    return finish_definition(im, d, import_node(im, node));
}

static const sl_schema *import_reference(importer *im, sl_str pointer) {
    const sl_value *target = follow(im, pointer);
    if (!target)
        return &sl_schema_any;
    const char *slash = memrchr(pointer.bytes, '/', pointer.length);
    size_t skipped = slash ? (size_t)(slash - pointer.bytes) + 1 : 0;
    return import_definition(im, *target,
                             (sl_str){pointer.bytes + skipped, pointer.length - skipped});
}

/* ---- Objects. ---- */

static const sl_value *description_of(const importer *im, sl_value node) {
    const sl_value *description = keyword(node, "description", SL_STRING);
    const sl_value *pointer = keyword(node, "$ref", SL_STRING);
    const sl_value *target = !description && pointer ? follow(im, sl_string_of(pointer)) : NULL;
    if (target)
        description = keyword(*target, "description", SL_STRING);
    return description && sl_string_of(description).length > 0 ? description : NULL;
}

/* Whether it allows keys in ways that `properties` does not show. */
static bool allows_other_keys(sl_value node) {
    static const char *const openers[] = {
        "additionalProperties", "unevaluatedProperties", "patternProperties", "then", "else",
        "dependentSchemas",     "dependencies",
    };
    for (size_t i = 0; i < SL_COUNT(openers); i++)
        if (has(node, openers[i]) && !says(node, openers[i], false))
            return true;
    return false;
}

static sl_openness openness_of(sl_value node) {
    if (says(node, "additionalProperties", false) && !has(node, "patternProperties"))
        return SL_CLOSED;
    return allows_other_keys(node) ? SL_OPEN : SL_CLOSED_TO_CHECKER;
}

/* A key that is required but not described is a property that takes anything. */
static const sl_schema *import_properties(importer *im, sl_value node, sl_value described) {
    const sl_value *required = keyword(node, "required", SL_LIST);
    size_t required_count = required ? sl_length(*required) : 0, count = 0;
    im->work_left -= (int64_t)(sl_object_count(described) + required_count);
    sl_property *properties =
        SL_NEW_ARRAY(im->arena, sl_property, sl_object_count(described) + required_count);
    if (!properties)
        return &sl_schema_any;
    sl_table required_names = {0};
    for (size_t i = 0; i < required_count; i++) {
        const sl_value *name = &sl_list_items(*required)[i];
        void **slot = sl_is_string(*name)
                          ? sl_table_slot(im->arena, &required_names, sl_string_of(name))
                          : NULL;
        if (slot && !*slot && !sl_object_find(described, *name))
            properties[count++] = (sl_property){sl_string_of(name), &sl_schema_any, NULL, true};
        if (slot)
            *slot = (void *)name;
    }
    const sl_value *key, *value;
    for (size_t cursor = 0; (value = sl_object_next(described, &cursor, &key));) {
        sl_str name = sl_string_of(key);
        properties[count++] =
            (sl_property){name, import_part(im, value), description_of(im, *value),
                          sl_table_get(&required_names, name) != NULL};
    }
    return sl_schema_object(im->arena, properties, count);
}

static const sl_schema *import_object(importer *im, sl_value node, bool is_presumed) {
    const sl_value *described = keyword(node, "properties", SL_OBJECT);
    sl_openness openness = openness_of(node);
    sl_schema draft = {SL_SCHEMA_MAP, .item = &sl_schema_any};
    if (described || openness == SL_CLOSED)
        draft = *import_properties(im, node, described ? *described : sl_empty_object());
    else if (!has(node, "patternProperties"))
        draft.item = import_part(im, keyword(node, "additionalProperties", SL_OBJECT));
    /* A Map is marked open only to open the Objects that it is combined with. */
    draft.openness = draft.kind == SL_SCHEMA_OBJECT || openness == SL_OPEN ? openness : SL_CLOSED;
    draft.is_presumed = is_presumed;
    return draft.kind == SL_SCHEMA_ANY ? &sl_schema_any : declare(im, draft);
}

/* ---- The kinds that `type`, `enum` and `const` allow. ---- */

enum {
    NUMERIC_KINDS = 1U << SL_INTEGER | 1U << SL_NUMBER
};

static const struct {
    const char *type, *minimum, *maximum;
} keywords_of[SL_KIND_COUNT] = {
    [SL_NULL] = {"null"},
    [SL_BOOLEAN] = {"boolean"},
    [SL_INTEGER] = {"integer", "minimum", "maximum"},
    [SL_NUMBER] = {"number", "minimum", "maximum"},
    [SL_STRING] = {"string", "minLength", "maxLength"},
    [SL_LIST] = {"array", "minItems", "maxItems"},
    [SL_OBJECT] = {"object"},
};

/* The items of a List, or any other value as the only one. */
static size_t listed(const sl_value **values) {
    if (!*values || !sl_is_list(**values))
        return *values != NULL;
    size_t count = sl_length(**values);
    *values = sl_list_items(**values);
    return count;
}

/* A bit for each sl_kind; none if any name is unknown. */
static unsigned named_kinds(const sl_value *types) {
    unsigned kinds = 0;
    for (size_t i = 0, count = listed(&types); i < count; i++) {
        sl_kind kind = SL_NULL;
        while (kind < SL_KIND_COUNT &&
               !(keywords_of[kind].type && sl_is_string(types[i]) &&
                 sl_str_equal(sl_string_of(&types[i]), sl_str_of(keywords_of[kind].type))))
            kind++;
        if (kind == SL_KIND_COUNT)
            return 0;
        kinds |= kind == SL_NUMBER ? NUMERIC_KINDS : 1U << kind;
    }
    return kinds;
}

/* Reads `const` or `enum` into `constraints`, and gives the kinds of the values. */
static unsigned read_choices(sl_value node, sl_constraints *constraints) {
    constraints->choices = sl_object_get(node, SL_STR("const"));
    constraints->choice_count = constraints->choices != NULL;
    if (!constraints->choices) {
        constraints->choices = keyword(node, "enum", SL_LIST);
        constraints->choice_count = listed(&constraints->choices);
    }
    unsigned kinds = 0;
    for (size_t i = 0; i < constraints->choice_count; i++) {
        sl_value choice = constraints->choices[i];
        kinds |= sl_is_numeric(choice) ? NUMERIC_KINDS : 1U << sl_kind_of(choice);
    }
    return kinds;
}

static sl_value bound(sl_value node, const char *name) {
    const sl_value *value = name ? sl_object_get(node, sl_str_of(name)) : NULL;
    return value && sl_is_numeric(*value) ? *value : (sl_value){0};
}

/* `constraints` has the choices, if there are any of this kind. */
static const sl_schema *import_kind(importer *im, sl_value node, sl_kind kind,
                                    sl_constraints constraints) {
    if (kind == SL_OBJECT)
        return import_object(im, node, false);
    sl_schema draft = *sl_schema_of_kind(kind);
    if (kind == SL_LIST && !has(node, "prefixItems"))
        draft.item = import_part(im, keyword(node, "items", SL_OBJECT));
    constraints.minimum = bound(node, keywords_of[kind].minimum);
    constraints.maximum = bound(node, keywords_of[kind].maximum);
    if (constraints.choice_count > 0 || constraints.minimum.head || constraints.maximum.head) {
        sl_constraints *kept = SL_NEW(im->arena, sl_constraints);
        if (kept)
            *kept = constraints;
        draft.constraints = kept;
    }
    return declare(im, draft);
}

/* What the node says without its `$ref` and its combinators. */
static const sl_schema *import_own(importer *im, sl_value node) {
    static const sl_kind shown_order[] = {SL_BOOLEAN, SL_INTEGER, SL_NUMBER, SL_STRING,
                                          SL_LIST,    SL_OBJECT,  SL_NULL};
    sl_constraints choices = {0};
    unsigned chosen_kinds = read_choices(node, &choices);
    im->work_left -= (int64_t)choices.choice_count;
    unsigned kinds = named_kinds(sl_object_get(node, SL_STR("type")));
    if (!kinds)
        kinds = chosen_kinds;
    if (!kinds && (has(node, "properties") || has(node, "required") || allows_other_keys(node)))
        return import_object(im, node, true);
    chosen_kinds &= ~(1U << SL_NULL | 1U << SL_LIST);
    sl_variants variants = {0};
    for (size_t i = 0; i < SL_COUNT(shown_order); i++) {
        sl_kind kind = shown_order[i];
        bool is_chosen = chosen_kinds >> kind & 1;
        if (kinds >> kind & 1)
            sl_variants_add(&variants,
                            import_kind(im, node, kind, is_chosen ? choices : (sl_constraints){0}));
    }
    return union_of(im, &variants);
}

/* ---- allOf, and combinators beside other keywords. ---- */

static const sl_schema *intersect(importer *im, const sl_schema *a, const sl_schema *b);

static void intersect_property(void *data, sl_property *left, const sl_property *right) {
    left->schema = intersect(data, left->schema, right->schema);
    left->is_required |= right->is_required;
    if (right->description)
        left->description = right->description;
}

static bool is_keyed(const sl_schema *schema) {
    return schema->kind == SL_SCHEMA_OBJECT || schema->kind == SL_SCHEMA_MAP;
}

static const sl_schema *intersect_keyed(importer *im, const sl_schema *a, const sl_schema *b) {
    im->work_left -= (int64_t)a->count + b->count;
    if (a->kind == SL_SCHEMA_OBJECT && b->kind == SL_SCHEMA_OBJECT)
        return declare(im, *sl_schema_merge(im->arena, a, b, intersect_property, im));
    sl_schema draft = a->kind == SL_SCHEMA_OBJECT ? *a : *b;
    draft.is_presumed = a->is_presumed && b->is_presumed;
    if (a->openness == SL_OPEN || b->openness == SL_OPEN)
        draft.openness = SL_OPEN;
    if (draft.kind == SL_SCHEMA_MAP)
        draft.item = intersect(im, a->item, b->item);
    return declare(im, draft);
}

/* Where both cannot be said at once, either one is safe: it takes all that both take. */
static const sl_schema *intersect_variants(importer *im, const sl_schema *a, const sl_schema *b) {
    if (a->kind == SL_SCHEMA_REFERENCE || b->kind == SL_SCHEMA_REFERENCE)
        return &sl_schema_any;
    if (is_keyed(a) && is_keyed(b))
        return intersect_keyed(im, a, b);
    if (a->is_presumed || b->is_presumed)
        return a->is_presumed ? b : a;
    if (a->kind != b->kind)
        return &sl_schema_never;
    sl_schema draft = b->constraints ? *b : *a;
    if (draft.kind == SL_SCHEMA_LIST)
        draft.item = intersect(im, a->item, b->item);
    return declare(im, draft);
}

static const sl_schema *intersect(importer *im, const sl_schema *a, const sl_schema *b) {
    if (a->kind == SL_SCHEMA_ANY || sl_schema_equal(a, b))
        return b;
    if (b->kind == SL_SCHEMA_ANY)
        return a;
    if (im->depth == MAX_DEPTH || im->work_left < 0)
        return &sl_schema_any;
    im->depth++;
    sl_variants variants = {0};
    for (uint32_t i = 0; i < sl_schema_variant_count(a) && !variants.is_any; i++) {
        for (uint32_t j = 0; j < sl_schema_variant_count(b) && !variants.is_any; j++) {
            im->work_left--;
            sl_variants_add(&variants, intersect_variants(im, sl_schema_variant(a, i),
                                                          sl_schema_variant(b, j)));
        }
    }
    im->depth--;
    return union_of(im, &variants);
}

/* The parts of one node that must all hold. */
typedef struct conjunction {
    const sl_schema *schema;
    bool has_unknown_part; /* which may bring properties of its own */
} conjunction;

static void conjoin(importer *im, conjunction *all, const sl_schema *part) {
    bool was_known = all->schema->kind != SL_SCHEMA_ANY;
    all->schema = intersect(im, all->schema, part);
    all->has_unknown_part |=
        part->kind == SL_SCHEMA_ANY || (was_known && all->schema->kind == SL_SCHEMA_ANY);
}

static const sl_schema *import_alternatives(importer *im, sl_value nodes) {
    sl_variants variants = {0};
    for (size_t i = 0; i < sl_length(nodes) && !variants.is_any; i++)
        sl_variants_add(&variants, import_node(im, sl_list_items(nodes)[i]));
    return union_of(im, &variants);
}

static const sl_schema *import_combined(importer *im, sl_value node) {
    static const sl_schema other_keys = {SL_SCHEMA_MAP, .is_presumed = true, .openness = SL_OPEN,
                                         .item = &sl_schema_any};
    static const char *const choosers[] = {"anyOf", "oneOf"};
    /* Draft-07 ignores what stands beside a `$ref`, and later drafts add it. */
    const sl_value *pointer = keyword(node, "$ref", SL_STRING);
    if (pointer && !has(node, "properties"))
        return import_reference(im, sl_string_of(pointer));
    conjunction all = {import_own(im, node)};
    if (pointer)
        conjoin(im, &all, import_reference(im, sl_string_of(pointer)));
    const sl_value *parts = keyword(node, "allOf", SL_LIST);
    for (size_t i = 0, count = listed(&parts); i < count; i++)
        conjoin(im, &all, import_node(im, parts[i]));
    for (size_t i = 0; i < SL_COUNT(choosers); i++) {
        const sl_value *alternatives = keyword(node, choosers[i], SL_LIST);
        if (alternatives)
            conjoin(im, &all, import_alternatives(im, *alternatives));
    }
    if (all.has_unknown_part && all.schema->kind != SL_SCHEMA_ANY)
        return intersect(im, all.schema, &other_keys);
    return all.schema;
}

static const sl_schema *import_node(importer *im, sl_value node) {
    if (!sl_is_object(node) || im->depth == MAX_DEPTH || --im->work_left < 0)
        return &sl_schema_any;
    im->depth++;
    const sl_schema *schema = import_combined(im, node);
    im->depth--;
    if (says(node, "nullable", true))
        return settle_later(im, sl_schema_either(im->arena, schema, &sl_schema_null));
    return schema;
}

const sl_schema *sl_schema_import(sl_arena *arena, sl_value document) {
    importer im = {arena, document, .work_left = MAX_WORK};
    /* The root may stay presumed: the arguments of a tool are always an object. */
    const sl_schema *root = import_definition(&im, document, SL_STR("Self"));
    for (uint32_t i = 0; i < im.unsettled.count; i++) {
        sl_variants variants = {0};
        sl_variants_add(&variants, im.unsettled.items[i]);
        *im.unsettled.items[i] = *without_presumption(sl_schema_union(arena, &variants));
    }
    return arena->failed ? &sl_schema_any : root;
}
