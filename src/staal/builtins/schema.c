/* schema.c: JSON Schemas of types. A model's spells every type out in place, with only the keywords
 * that providers take. A public one is exact, and defines each declared type once. */
#include <inttypes.h>

#include "base/table.h"
#include "staal/builtins/data.h"
#include "staal/builtins/functions.h"
#include "staal/builtins/outline.h"

#define STRING "{\"type\":\"string\"}"
#define CLOSED_OBJECT "{\"type\":\"object\",\"additionalProperties\":false,"
#define MONEY_OPENING CLOSED_OBJECT "\"required\":[\"amount\",\"currency\"],\"properties\":{"

typedef struct definition {
    const st_type *type;
    sl_str name;
    uint32_t namesakes;      /* how many later types have this one's name */
    struct definition *next; /* in the order met */
} definition;

typedef struct writer {
    st_outline outline;
    bool is_public;
    sl_arena arena;
    sl_table by_address, by_name;
    definition *first, *last;
} writer;

static void add(writer *w, const char *text) {
    st_outline_add(&w->outline, text);
}

static void write_schema(writer *w, const st_type *type);

/* ---- Definitions. ---- */

/* Types of different modules may share a name. The second Item is Item-2, which no type can be. */
static bool give_name(writer *w, definition *made) {
    made->name = made->type->name;
    void **slot = sl_table_slot(&w->arena, &w->by_name, made->name);
    if (!slot)
        return false;
    definition *namesake = *slot;
    if (!namesake) {
        *slot = made;
        return true;
    }
    const char *name = sl_arena_printf(&w->arena, "%.*s-%" PRIu32, SL_STR_ARG(made->name),
                                       ++namesake->namesakes + 1);
    made->name = sl_str_of(name ? name : "");
    return name;
}

/* NULL when out of memory. */
static const definition *define(writer *w, const st_type *type) {
    definition *made = sl_table_get(&w->by_address, (sl_str){(const char *)&type, sizeof type});
    if (made || !(made = SL_NEW(&w->arena, definition)))
        return made;
    made->type = type;
    void **slot =
        sl_table_slot(&w->arena, &w->by_address, (sl_str){(const char *)&made->type, sizeof type});
    if (!slot || !give_name(w, made))
        return NULL;
    *slot = made;
    *(w->last ? &w->last->next : &w->first) = made;
    w->last = made;
    return made;
}

static void write_reference(writer *w, const st_type *type) {
    sl_buf *text = &w->outline.text;
    const definition *target = define(w, type);
    add(w, "{\"$ref\":\"#/$defs/");
    if (target && sl_buf_reserve(text, st_percent_encode(NULL, target->name)))
        text->length += st_percent_encode(text->bytes + text->length, target->name);
    else
        text->failed = true;
    add(w, "\"}");
}

/* ---- Each kind of type. ---- */

/* `variant` may be NULL. */
static void write_object(writer *w, const st_field *fields, size_t count, size_t required_count,
                         const st_variant *variant) {
    size_t before = variant != NULL;
    add(w, CLOSED_OBJECT "\"required\":[");
    add(w, variant ? "\"kind\"" : "");
    for (size_t i = 0; i < required_count; i++) {
        add(w, before + i > 0 ? "," : "");
        sl_json_write_string(&w->outline.text, fields[i].name);
    }
    add(w, "],\"properties\":{");
    if (variant) {
        add(w, "\"kind\":{\"type\":\"string\",\"const\":");
        sl_json_write_string(&w->outline.text, variant->name);
        add(w, "}");
    }
    for (size_t i = 0; i < count; i++) {
        st_outline_key(&w->outline, before + i, fields[i].name);
        write_schema(w, fields[i].type);
    }
    add(w, "}}");
}

static void write_declared(writer *w, const st_type *type) {
    if (type->kind == ST_TYPE_RECORD) {
        write_object(w, type->fields.items, type->fields.count, type->fields.count, NULL);
        return;
    }
    add(w, "{\"anyOf\":[");
    for (size_t i = 0; i < type->variants.count && !w->outline.is_too_large; i++) {
        const st_variant *variant = &type->variants.items[i];
        add(w, i > 0 ? "," : "");
        write_object(w, variant->fields.items, variant->fields.count, variant->fields.count,
                     variant);
    }
    add(w, "]}");
}

/* The codes of the currencies that have so many decimals, or of all for -1. */
static void write_codes(writer *w, int decimals, const char *quote) {
    const char *separator = "";
    for (const sl_currency *each = sl_currencies; each < sl_currencies + SL_CURRENCY_COUNT;
         each++) {
        if (decimals < 0 || each->decimals == decimals) {
            sl_buf_printf(&w->outline.text, "%s%s%s%s", separator, quote, each->code, quote);
            separator = ", ";
        }
    }
}

static void write_model_money(writer *w) {
    add(w, MONEY_OPENING "\"amount\":{\"type\":\"string\",\"description\":\"Digits, with at most "
                         "as many decimals as the currency has, such as 12.50\"},"
                         "\"currency\":{\"type\":\"string\",\"description\":\"One of ");
    write_codes(w, -1, "");
    add(w, "\"}}}");
}

static void write_public_money(writer *w) {
    unsigned written = 0; /* a bit for each number of decimals */
    add(w, "{\"anyOf\":[");
    for (size_t i = 0; i < SL_CURRENCY_COUNT; i++) {
        int decimals = sl_currencies[i].decimals;
        if (written & 1U << decimals)
            continue;
        add(w, written ? "," : "");
        written |= 1U << decimals;
        add(w, MONEY_OPENING "\"amount\":{\"type\":\"string\",\"pattern\":\"^[0-9]+");
        if (decimals > 0)
            sl_buf_printf(&w->outline.text, "(\\\\.[0-9]{1,%d})?", decimals);
        add(w, "$\"},\"currency\":{\"type\":\"string\",\"enum\":[");
        write_codes(w, decimals, "\"");
        add(w, "]}}}");
    }
    add(w, "]}");
}

static void write_tuple(writer *w, const st_fields *fields) {
    sl_buf_printf(&w->outline.text,
                  "{\"type\":\"array\",\"minItems\":%" PRIu32 ",\"maxItems\":%" PRIu32
                  ",\"prefixItems\":[",
                  fields->count, fields->count);
    for (size_t i = 0; i < fields->count; i++) {
        add(w, i > 0 ? "," : "");
        write_schema(w, fields->items[i].type);
    }
    add(w, "]}");
}

static void write_collection(writer *w, const st_type *type) {
    bool is_map = type->kind == ST_TYPE_MAP;
    add(w,
        is_map ? "{\"type\":\"object\",\"maxProperties\":" : "{\"type\":\"array\",\"maxItems\":");
    sl_buf_printf(&w->outline.text, "%" PRIu64, type->bound);
    if (type->kind == ST_TYPE_SET)
        add(w, ",\"uniqueItems\":true");
    if (is_map && type->key->kind == ST_TYPE_INT)
        add(w, ",\"propertyNames\":{\"pattern\":\"^(0|-?[1-9][0-9]{0,18})$\"}");
    add(w, is_map ? ",\"additionalProperties\":" : ",\"items\":");
    write_schema(w, type->item);
    add(w, "}");
}

static const char *fixed_schema(st_type_kind kind, bool is_public) {
    switch (kind) {
    case ST_TYPE_UNIT:
    case ST_TYPE_HOLE:
        return "{\"type\":\"null\"}";
    case ST_TYPE_BOOL:
        return "{\"type\":\"boolean\"}";
    case ST_TYPE_INT:
        return is_public ? "{\"type\":\"integer\",\"minimum\":-9223372036854775808,"
                           "\"maximum\":9223372036854775807}"
                         : "{\"type\":\"integer\"}";
    case ST_TYPE_TEXT:
        return STRING;
    case ST_TYPE_PROPOSED:
        return "{}";
    case ST_TYPE_RECEIPT:
        return CLOSED_OBJECT "\"required\":[\"capability\",\"method\",\"receipt\"],\"properties\":{"
                             "\"capability\":" STRING ",\"method\":" STRING ",\"receipt\":" STRING
                             "}}";
    case ST_TYPE_OUTCOME:
        return CLOSED_OBJECT "\"required\":[\"error\",\"ok\"],\"properties\":{"
                             "\"error\":" STRING ",\"ok\":{\"type\":\"boolean\"}}}";
    case ST_TYPE_DONE:
        return CLOSED_OBJECT "\"required\":[\"done\"],\"properties\":{\"done\":{"
                             "\"type\":\"array\",\"minItems\":1,\"items\":{\"type\":\"object\"}}}}";
    default:
        return "{\"not\":{}}"; /* no JSON is ever of this type */
    }
}

static void write_inside(writer *w, const st_type *type) {
    switch (type->kind) {
    case ST_TYPE_MONEY:
        (w->is_public ? write_public_money : write_model_money)(w);
        break;
    case ST_TYPE_RECORD:
    case ST_TYPE_ENUM:
        (w->is_public && !type->is_built_in ? write_reference : write_declared)(w, type);
        break;
    case ST_TYPE_TUPLE:
        write_tuple(w, &type->fields);
        break;
    case ST_TYPE_OPTIONAL:
        add(w, "{\"anyOf\":[");
        write_schema(w, type->item);
        add(w, ",{\"type\":\"null\"}]}");
        break;
    case ST_TYPE_LIST:
    case ST_TYPE_SET:
    case ST_TYPE_MAP:
        write_collection(w, type);
        break;
    default:
        add(w, fixed_schema(type->kind, w->is_public));
    }
}

static void write_schema(writer *w, const st_type *type) {
    /* A model is told what will be checked later, though anything is accepted now. */
    while (!w->is_public && type->kind == ST_TYPE_PROPOSED)
        type = type->item;
    bool is_declared = type->kind == ST_TYPE_RECORD || type->kind == ST_TYPE_ENUM;
    if (is_declared && st_outline_is_inside(&w->outline, type)) {
        add(w, "{}");
    } else if (st_outline_enter(&w->outline, type)) {
        write_inside(w, type);
        st_outline_leave(&w->outline);
    }
}

/* ---- Whole documents. ---- */

bool st_model_schema(sl_ctx *cx, const st_type *type, sl_value *out) {
    writer w = {0};
    write_schema(&w, type);
    return st_outline_end(cx, &w.outline, "schema", out);
}

/* Opens the schema just written again, to add its dialect and its definitions. */
static bool end_public(sl_ctx *cx, writer *w, sl_value *out) {
    sl_buf *text = &w->outline.text;
    text->length -= text->length > 0;
    add(w, text->length > 1 ? "," : "");
    add(w, "\"$schema\":\"https://json-schema.org/draft/2020-12/schema\"");
    /* Writing one definition may add more to the list. */
    for (const definition *each = w->first; each; each = each->next) {
        add(w, each == w->first ? ",\"$defs\":{" : "");
        st_outline_key(&w->outline, each != w->first, each->name);
        write_declared(w, each->type);
    }
    add(w, w->first ? "}}" : "}");
    sl_arena_free(&w->arena);
    return st_outline_end(cx, &w->outline, "schema", out);
}

bool st_public_schema(sl_ctx *cx, const st_type *type, sl_value *out) {
    writer w = {.is_public = true};
    write_schema(&w, type);
    return end_public(cx, &w, out);
}

bool st_inputs_schema(sl_ctx *cx, const st_field *inputs, size_t count, size_t required_count,
                      sl_value *out) {
    writer w = {.is_public = true};
    write_object(&w, inputs, count, required_count, NULL);
    return end_public(cx, &w, out);
}
