/* placeholder.c: the plainest value of a type, as JSON for a person to fill in. */
#include "staal/builtins/data.h"
#include "staal/builtins/outline.h"

/* These give false, and write nothing, if the value would have to hold a type that it is in. */
static bool write_value(st_outline *outline, const st_type *type);

static bool take_back(st_outline *outline, size_t length) {
    outline->text.length = length;
    return false;
}

/* Of a record, a tuple, or this variant of an enum. */
static bool write_fields(st_outline *outline, const st_type *type, const st_variant *variant) {
    const st_fields *fields = variant ? &variant->fields : &type->fields;
    bool is_tuple = type->kind == ST_TYPE_TUPLE;
    size_t start = outline->text.length;
    st_outline_add(outline, is_tuple ? "[" : "{");
    if (variant) {
        st_outline_key(outline, 0, SL_STR("kind"));
        sl_json_write_string(&outline->text, variant->name);
    }
    for (size_t i = 0; i < fields->count; i++) {
        if (is_tuple)
            st_outline_add(outline, i > 0 ? "," : "");
        else
            st_outline_key(outline, i + (variant != NULL), fields->items[i].name);
        if (!write_value(outline, fields->items[i].type))
            return take_back(outline, start);
    }
    st_outline_add(outline, is_tuple ? "]" : "}");
    return true;
}

static const char *fixed_value(st_type_kind kind) {
    switch (kind) {
    case ST_TYPE_BOOL:
        return "false";
    case ST_TYPE_INT:
        return "0";
    case ST_TYPE_TEXT:
        return "\"\"";
    case ST_TYPE_MONEY:
        return "{\"amount\":\"0.00\",\"currency\":\"USD\"}";
    case ST_TYPE_MAP:
        return "{}";
    case ST_TYPE_SET:
        return "[]";
    default:
        return "null";
    }
}

static bool write_inside(st_outline *outline, const st_type *type) {
    switch (type->kind) {
    case ST_TYPE_RECORD:
    case ST_TYPE_TUPLE:
        return write_fields(outline, type, NULL);
    case ST_TYPE_ENUM:
        for (size_t i = 0; i < type->variants.count; i++)
            if (write_fields(outline, type, &type->variants.items[i]))
                return true;
        return false;
    case ST_TYPE_LIST:
        st_outline_add(outline, "[");
        if (type->bound > 0)
            write_value(outline, type->item);
        st_outline_add(outline, "]");
        return true;
    default:
        st_outline_add(outline, fixed_value(type->kind));
        return true;
    }
}

static bool write_value(st_outline *outline, const st_type *type) {
    bool is_declared = type->kind == ST_TYPE_RECORD || type->kind == ST_TYPE_ENUM;
    if ((is_declared && st_outline_is_inside(outline, type)) || !st_outline_enter(outline, type))
        return false;
    bool ok = write_inside(outline, type);
    st_outline_leave(outline);
    return ok;
}

bool st_placeholder(sl_ctx *cx, const st_type *type, sl_value *out) {
    st_outline outline = {0};
    if (!write_value(&outline, type))
        st_outline_add(&outline, "null");
    return st_outline_end(cx, &outline, "placeholder", out);
}
