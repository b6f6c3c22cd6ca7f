/* schema_write.c: a schema as the compact type that catalogs and messages show. One that is too
 * long loses its inner levels first, since the outer names are what a reader needs most. */
#include <ctype.h>

#include "value/json.h"
#include "value/schema.h"

enum {
    MAX_DEPTH = 16,
    SHALLOW_DEPTH = 4, /* the first that is tried when all does not fit */
    CHOICE_BYTES = 64
};

typedef struct writer {
    sl_buf *out;
    size_t start, limit;
    bool described;
    unsigned depth, max_depth;
    const sl_schema *open_objects[MAX_DEPTH];
} writer;

static void write_schema(writer *w, const sl_schema *schema, unsigned containers);

static bool is_full(const writer *w) {
    return w->out->length - w->start > w->limit || w->out->failed;
}

/* Starts the next member of a series; false if there is no room, and the series must end. */
static bool next_member(writer *w, size_t index, const char *separator) {
    sl_buf_add_cstr(w->out, index > 0 ? separator : "");
    if (index == 0 || !is_full(w))
        return true;
    sl_buf_add_cstr(w->out, "…");
    return false;
}

static void write_key(writer *w, sl_str name) {
    bool is_plain = name.length > 0 && !isdigit((unsigned char)name.bytes[0]);
    for (size_t i = 0; i < name.length && is_plain; i++)
        is_plain = name.bytes[i] == '_' || (isascii(name.bytes[i]) && isalnum(name.bytes[i]));
    sl_str shown = sl_str_clip(name, w->limit > CHOICE_BYTES ? w->limit : CHOICE_BYTES);
    if (is_plain)
        sl_buf_add(w->out, shown);
    else
        sl_json_write_string(w->out, shown);
}

static void write_description(writer *w, sl_str text) {
    sl_str shown = sl_str_clip(text, w->limit / 2);
    sl_buf_add_cstr(w->out, " /*");
    bool owes_space = true;
    for (size_t i = 0; i < shown.length; i++) {
        bool is_blank = (unsigned char)shown.bytes[i] <= ' ';
        if (!is_blank && owes_space)
            sl_buf_add_char(w->out, ' ');
        if (!is_blank)
            sl_buf_add_char(w->out, shown.bytes[i]);
        owes_space = is_blank;
    }
    sl_buf_add_cstr(w->out, shown.length < text.length ? "… */" : " */");
}

static void write_properties(writer *w, const sl_schema *object) {
    sl_buf_add_cstr(w->out, "{ ");
    for (uint32_t i = 0; i < object->count && next_member(w, i, ", "); i++) {
        const sl_property *property = &object->properties[i];
        write_key(w, property->name);
        sl_buf_add_cstr(w->out, property->is_required ? ": " : "?: ");
        write_schema(w, property->schema, 0);
        if (w->described && property->description)
            write_description(w, sl_string_of(property->description));
    }
    sl_buf_add_cstr(w->out, object->openness == SL_OPEN ? ", ... }" : " }");
}

/* One that contains itself is `Name { kids: List<Name> }`. */
static void write_object(writer *w, const sl_schema *object) {
    bool is_elided = w->depth == w->max_depth || is_full(w);
    for (unsigned i = 0; i < w->depth; i++)
        is_elided |= sl_schema_equal(w->open_objects[i], object);
    sl_buf_add(w->out, sl_str_clip(object->name, CHOICE_BYTES));
    if (object->count == 0) {
        sl_buf_add_cstr(w->out, object->openness == SL_OPEN ? "{ ... }" : "{}");
    } else if (is_elided) {
        sl_buf_add_cstr(w->out, object->name.length > 0 ? "" : "{…}");
    } else {
        sl_buf_add_cstr(w->out, object->name.length > 0 ? " " : "");
        w->open_objects[w->depth++] = object;
        write_properties(w, object);
        w->depth--;
    }
}

static bool is_exactly(sl_value bound, int64_t integer) {
    return sl_is_integer(bound) && bound.as.integer == integer;
}

static void write_bounds(writer *w, const sl_schema *schema) {
    const sl_constraints *bounds = schema->constraints;
    if (!bounds ||
        (is_exactly(bounds->minimum, INT64_MIN) && is_exactly(bounds->maximum, INT64_MAX)))
        return;
    bool is_numeric = schema->kind == SL_SCHEMA_INTEGER || schema->kind == SL_SCHEMA_NUMBER;
    sl_buf_add_cstr(w->out, is_numeric ? "(" : "(length ");
    if (bounds->minimum.head)
        sl_json_preview(w->out, bounds->minimum, CHOICE_BYTES);
    sl_buf_add_cstr(w->out, "..");
    if (bounds->maximum.head)
        sl_json_preview(w->out, bounds->maximum, CHOICE_BYTES);
    sl_buf_add_char(w->out, ')');
}

static void write_choices(writer *w, const sl_schema *schema) {
    for (size_t i = 0, shown = 0; i < schema->constraints->choice_count; i++) {
        sl_value choice = schema->constraints->choices[i];
        bool is_of_kind = sl_schema_of_kind(sl_kind_of(choice))->kind == schema->kind ||
                          (sl_is_numeric(choice) &&
                           (schema->kind == SL_SCHEMA_INTEGER || schema->kind == SL_SCHEMA_NUMBER));
        if (!is_of_kind)
            continue;
        if (!next_member(w, shown++, "|"))
            return;
        sl_json_preview(w->out, choice, CHOICE_BYTES);
    }
}

/* Integer|Number reads as Number, which is how JSON Schema says it. */
static void write_union(writer *w, const sl_schema *schema, unsigned containers) {
    const sl_schema *number = sl_schema_find_variant(schema, SL_SCHEMA_NUMBER);
    for (uint32_t i = 0, shown = 0; i < schema->count; i++) {
        const sl_schema *variant = schema->variants[i];
        if (variant->kind == SL_SCHEMA_INTEGER && number &&
            !variant->constraints == !number->constraints)
            continue;
        if (!next_member(w, shown++, "|"))
            return;
        write_schema(w, variant, containers);
    }
}

/* `containers` counts the Lists and Maps since the last Object. */
static void write_schema(writer *w, const sl_schema *schema, unsigned containers) {
    static const char *const words[] = {
        [SL_SCHEMA_ANY] = "Any",         [SL_SCHEMA_NEVER] = "Never",
        [SL_SCHEMA_NULL] = "Null",       [SL_SCHEMA_BOOLEAN] = "Boolean",
        [SL_SCHEMA_INTEGER] = "Integer", [SL_SCHEMA_NUMBER] = "Number",
        [SL_SCHEMA_STRING] = "String",   [SL_SCHEMA_BYTES] = "Bytes",
        [SL_SCHEMA_LIST] = "List",       [SL_SCHEMA_MAP] = "Map",
    };
    if (schema->kind == SL_SCHEMA_OBJECT) {
        write_object(w, schema);
    } else if (schema->kind == SL_SCHEMA_UNION) {
        write_union(w, schema, containers);
    } else if (schema->constraints && schema->constraints->choice_count > 0) {
        write_choices(w, schema);
    } else {
        sl_buf_add_cstr(w->out, words[schema->kind]);
        if (schema->item && containers >= SHALLOW_DEPTH) {
            sl_buf_add_cstr(w->out, "<…>");
        } else if (schema->item) {
            sl_buf_add_char(w->out, '<');
            write_schema(w, schema->item, containers + 1);
            sl_buf_add_char(w->out, '>');
        }
        write_bounds(w, schema);
    }
}

void sl_schema_write(sl_buf *out, const sl_schema *schema, size_t limit, bool described) {
    writer w = {out, out->length, limit, described, .max_depth = MAX_DEPTH};
    write_schema(&w, schema, 0);
    for (w.max_depth = SHALLOW_DEPTH; w.max_depth > 0 && is_full(&w); w.max_depth--) {
        out->length = w.start;
        write_schema(&w, schema, 0);
    }
}
