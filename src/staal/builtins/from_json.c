/* from_json.c: checks outside data against a type, and makes the value. Nothing is coerced. */
#include <inttypes.h>

#include "base/nearest.h"
#include "staal/builtins/data.h"
#include "staal/builtins/functions.h"
#include "value/dict.h"
#include "value/map.h"
#include "value/text.h"

enum {
    SHOWN_KEY_BYTES = 40,
    SHOWN_PATH_BYTES = 400,
    NAMES_LISTED = 12
};

typedef struct reader {
    sl_ctx *cx;
    const char *root;
    bool lenient;
} reader;

/* The way to a value, from the inside out. The whole document's has no parent. */
typedef struct place {
    const struct place *parent;
    unsigned depth;
    enum {
        AT_FIELD,
        AT_KEY,
        AT_INDEX
    } step;
    sl_str name;
    size_t index;
} place;

static place at_name(const place *parent, sl_str name, bool is_field) {
    return (place){parent, parent->depth + 1, is_field ? AT_FIELD : AT_KEY, name};
}

static place at_index(const place *parent, size_t index) {
    return (place){parent, parent->depth + 1, AT_INDEX, .index = index};
}

/* ---- Refusals. ---- */

static void write_path(sl_buf *out, const place *at) {
    if (!at->parent)
        return;
    write_path(out, at->parent);
    if (at->step == AT_FIELD) {
        sl_buf_printf(out, "%s%.*s", out->length > 0 ? "." : "", SL_STR_ARG(at->name));
    } else if (at->step == AT_INDEX) {
        sl_buf_printf(out, "[%zu]", at->index);
    } else {
        sl_buf_add_char(out, '[');
        sl_json_write_string(out, sl_str_clip(at->name, SHOWN_KEY_BYTES));
        sl_buf_add_char(out, ']');
    }
}

SL_PRINTF(3, 4) static bool refuse(const reader *r, const place *at, const char *format, ...) {
    sl_buf message = {0};
    sl_buf_add_cstr(&message, r->root);
    write_path(&message, at);
    if (message.length > SHOWN_PATH_BYTES) {
        message.length = sl_str_clip(sl_buf_str(&message), SHOWN_PATH_BYTES).length;
        sl_buf_add_cstr(&message, "…");
    }
    sl_buf_add_cstr(&message, message.length > 0 ? ": " : "");
    va_list arguments;
    va_start(arguments, format);
    sl_buf_vprintf(&message, format, arguments);
    va_end(arguments);
    sl_error_set(&r->cx->error, SL_FAULT_INVALID, "%s", sl_buf_cstr(&message));
    sl_buf_free(&message);
    return false;
}

static const char *form_of(const st_type *type) {
    switch (type->kind) {
    case ST_TYPE_BOOL:
        return "true or false";
    case ST_TYPE_INT:
        return "an integer within 64 bits, with no point or exponent";
    case ST_TYPE_TEXT:
        return "a string";
    case ST_TYPE_MONEY:
        return "such as {\"amount\": \"12.50\", \"currency\": \"USD\"}";
    case ST_TYPE_ENUM:
        return "an object whose \"kind\" names a variant";
    case ST_TYPE_RECORD:
    case ST_TYPE_MAP:
        return type->is_built_in ? "which only a run can make" : "an object";
    case ST_TYPE_TUPLE:
    case ST_TYPE_LIST:
    case ST_TYPE_SET:
        return "an array";
    default:
        return "which only a run can make";
    }
}

static bool refuse_as(const reader *r, const place *at, const st_type *type, const char *found) {
    sl_buf name = {0};
    st_type_write(&name, type);
    refuse(r, at, "expected %s (%s), found %s", sl_buf_cstr(&name), form_of(type), found);
    sl_buf_free(&name);
    return false;
}

static bool refuse_kind(const reader *r, const place *at, const st_type *type, sl_value json) {
    sl_description found = sl_show(json);
    /* 7.0 was read as a Number, and would be shown as 7. */
    if (json.head == SL_TAG_NUMBER && !strpbrk(found.text, ".e"))
        memcpy(strchr(found.text, '\0'), ".0", sizeof ".0");
    return refuse_as(r, at, type, found.text);
}

static bool check_count(const reader *r, const place *at, const st_type *type, size_t count) {
    bool is_tuple = type->kind == ST_TYPE_TUPLE;
    if (is_tuple ? count == type->fields.count : count <= type->bound)
        return true;
    return refuse(r, at, "expected %s %" PRIu64 " item(s), found %zu",
                  is_tuple ? "exactly" : "at most", is_tuple ? type->fields.count : type->bound,
                  count);
}

/* The names that may stand where a wrong one was found. */
typedef struct choices {
    sl_nearest nearest;
    sl_buf listed;
    size_t count;
} choices;

static void offer(choices *known, sl_str name) {
    sl_nearest_offer(&known->nearest, name);
    if (known->count < NAMES_LISTED)
        sl_buf_printf(&known->listed, "%s%.*s", known->count ? ", " : "", SL_STR_ARG(name));
    else if (known->count == NAMES_LISTED)
        sl_buf_add_cstr(&known->listed, ", …");
    known->count++;
}

/* Frees the choices. */
static bool refuse_name(const reader *r, const place *at, const char *what, sl_value name,
                        choices *known) {
    if (sl_nearest_is_likely(&known->nearest))
        refuse(r, at, "unknown %s %s; did you mean \"%.*s\"?", what, sl_show(name).text,
               SL_STR_ARG(known->nearest.names[0]));
    else
        refuse(r, at, "unknown %s %s; expected %s%s", what, sl_show(name).text,
               known->count > 1 ? "one of " : "",
               known->count > 0 ? sl_buf_cstr(&known->listed) : "none");
    sl_buf_free(&known->listed);
    return false;
}

/* ---- Records, variants and money. ---- */

static bool read_value(const reader *r, const place *at, const st_type *type, sl_value json,
                       sl_value *out);

static bool is_declared(const st_fields *fields, sl_str name) {
    for (size_t i = 0; i < fields->count; i++)
        if (sl_str_equal(fields->items[i].name, name))
            return true;
    return false;
}

static bool check_no_other_keys(const reader *r, const place *at, const st_fields *fields,
                                bool has_kind, sl_value object) {
    const sl_value *key;
    for (size_t cursor = 0; sl_object_next(object, &cursor, &key);) {
        sl_str name = sl_string_of(key);
        if (!sl_spend(r->cx, fields->count))
            return false;
        if (is_declared(fields, name) || (has_kind && sl_str_equal(name, SL_STR("kind"))))
            continue;
        choices known = {{name}};
        for (size_t i = 0; i < fields->count; i++)
            offer(&known, fields->items[i].name);
        return refuse_name(r, at, "field", *key, &known);
    }
    return true;
}

/* Gives a List of the fields, after the variant's `index` if that is not NULL. */
static bool read_fields(const reader *r, const place *at, const st_fields *fields,
                        const sl_value *index, sl_value object, sl_value *out) {
    size_t count = fields->count + (index != NULL);
    sl_value list = {0};
    /* If as many keys as there are fields are all found, there is no other. */
    bool ok = (r->lenient || sl_object_count(object) == count ||
               check_no_other_keys(r, at, fields, index, object)) &&
              sl_list_new(r->cx, count, &list) && (!index || sl_list_push(r->cx, &list, *index));
    for (size_t i = 0; ok && i < fields->count; i++) {
        const st_field *field = &fields->items[i];
        const sl_value *json = sl_object_get(object, field->name);
        place inside = at_name(at, field->name, true);
        sl_value value = {0};
        if (json)
            ok = read_value(r, &inside, field->type, *json, &value) &&
                 sl_list_push(r->cx, &list, value);
        else if (!r->lenient && !check_no_other_keys(r, at, fields, index, object))
            ok = false;
        else if (field->type->kind == ST_TYPE_OPTIONAL)
            ok = refuse(r, &inside, "this field is missing; write null for none");
        else
            ok = refuse_as(r, &inside, field->type, "no such field");
    }
    return sl_deliver(r->cx, ok, list, out);
}

static bool read_variant(const reader *r, const place *at, const st_type *type, sl_value object,
                         sl_value *out) {
    const sl_value *kind = sl_object_get(object, SL_STR("kind"));
    if (!kind || !sl_is_string(*kind))
        return refuse_kind(r, at, type, object);
    const st_variant *variants = type->variants.items;
    for (uint32_t i = 0; i < type->variants.count; i++) {
        if (!sl_str_equal(variants[i].name, sl_string_of(kind)))
            continue;
        sl_value index = sl_integer(i);
        if (!sl_spend(r->cx, i))
            return false;
        if (variants[i].fields.count > 0)
            return read_fields(r, at, &variants[i].fields, &index, object, out);
        return (r->lenient || check_no_other_keys(r, at, &variants[i].fields, true, object)) &&
               st_give(index, out);
    }
    choices known = {{sl_string_of(kind)}};
    for (uint32_t i = 0; i < type->variants.count; i++)
        offer(&known, variants[i].name);
    place inside = at_name(at, SL_STR("kind"), true);
    return refuse_name(r, &inside, "variant", *kind, &known);
}

static bool read_money(const reader *r, const place *at, const st_type *type, sl_value object,
                       sl_value *out) {
    const sl_value *amount = sl_object_get(object, SL_STR("amount"));
    const sl_value *code = sl_object_get(object, SL_STR("currency"));
    if (!amount || !code || !sl_is_string(*amount) || !sl_is_string(*code) ||
        sl_object_count(object) != 2)
        return refuse_kind(r, at, type, object);
    const sl_currency *currency = sl_currency_find(sl_string_of(code));
    place inside = at_name(at, currency ? SL_STR("amount") : SL_STR("currency"), true);
    if (!currency) {
        /* Nothing is near: a code that is one letter away is another currency. */
        choices known = {0};
        for (size_t i = 0; i < SL_CURRENCY_COUNT; i++)
            offer(&known, sl_str_of(sl_currencies[i].code));
        known.nearest.count = 0;
        return refuse_name(r, &inside, "currency", *code, &known);
    }
    if (!sl_spend(r->cx, sl_string_of(amount).length))
        return false;
    const char *problem = sl_money_read(sl_string_of(amount), currency, out);
    return !problem || refuse(r, &inside, "%s is not an amount of %s: %s", sl_show(*amount).text,
                              currency->code, problem);
}

/* ---- Collections. ---- */

/* Takes the item. */
static bool add_to_set(const reader *r, const place *at, sl_value *set, sl_value item) {
    bool ok = sl_object_find(*set, sl_map_key(item))
                  ? refuse(r, at, "%s is in the set twice", sl_show(item).text)
                  : sl_object_put(r->cx, set, sl_map_key(item), sl_boolean(true));
    sl_release(r->cx, item);
    return ok;
}

/* Of a list, a tuple or a set. */
static bool read_items(const reader *r, const place *at, const st_type *type, sl_value array,
                       sl_value *out) {
    size_t count = sl_length(array);
    bool is_set = type->kind == ST_TYPE_SET;
    sl_value result = sl_empty_object();
    bool ok = check_count(r, at, type, count) && (is_set || sl_list_new(r->cx, count, &result));
    for (size_t i = 0; ok && i < count; i++) {
        const st_type *wanted =
            type->kind == ST_TYPE_TUPLE ? type->fields.items[i].type : type->item;
        place inside = at_index(at, i);
        sl_value item = {0};
        ok = read_value(r, &inside, wanted, sl_list_items(array)[i], &item) &&
             (is_set ? add_to_set(r, &inside, &result, item) : sl_list_push(r->cx, &result, item));
    }
    return sl_deliver(r->cx, ok, result, out);
}

static bool check_length(const reader *r, const place *at, sl_value string) {
    size_t length = sl_string_of(&string).length;
    return length <= ST_TEXT_MAX ||
           refuse(r, at, "a Text holds at most %d bytes (16 MiB), found %zu", ST_TEXT_MAX, length);
}

/* Gives the Object's key, which is borrowed. */
static bool read_key(const reader *r, const place *at, const st_type *type, sl_value key,
                     sl_value *out) {
    if (type->kind == ST_TYPE_TEXT)
        return check_length(r, at, key) && st_give(key, out);
    char room[SL_NUMBER_TEXT_SIZE];
    int64_t number = 0;
    if (!st_read_int(sl_string_of(&key), &number) ||
        !sl_str_equal(sl_integer_text(number, room), sl_string_of(&key)))
        return refuse(r, at,
                      "expected keys that are Ints in plain decimal, such as \"-4\", found %s",
                      sl_show(key).text);
    return st_give(sl_map_key(sl_integer(number)), out);
}

static bool read_map(const reader *r, const place *at, const st_type *type, sl_value object,
                     sl_value *out) {
    sl_value map = sl_empty_object();
    bool ok = check_count(r, at, type, sl_object_count(object));
    const sl_value *written, *json;
    for (size_t cursor = 0; ok && (json = sl_object_next(object, &cursor, &written));) {
        place inside = at_name(at, sl_string_of(written), false);
        sl_value key = {0}, value = {0};
        ok = read_key(r, at, type->key, *written, &key) &&
             read_value(r, &inside, type->item, *json, &value) &&
             sl_object_put(r->cx, &map, key, value);
    }
    return sl_deliver(r->cx, ok, map, out);
}

/* ---- Any value. ---- */

static bool has_the_kind_for(const st_type *type, sl_value json) {
    switch (type->kind) {
    case ST_TYPE_BOOL:
        return sl_is_boolean(json);
    case ST_TYPE_INT:
        return sl_is_integer(json);
    case ST_TYPE_TEXT:
        return sl_is_string(json);
    case ST_TYPE_MONEY:
    case ST_TYPE_ENUM:
    case ST_TYPE_RECORD:
    case ST_TYPE_MAP:
        return sl_is_object(json) && !type->is_built_in;
    case ST_TYPE_TUPLE:
    case ST_TYPE_LIST:
    case ST_TYPE_SET:
        return sl_is_list(json);
    default:
        return false;
    }
}

static bool read_optional(const reader *r, const place *at, const st_type *item, sl_value json,
                          sl_value *out) {
    if (sl_is_null(json))
        return st_give(json, out);
    sl_value value = {0};
    if (!read_value(r, at, item, json, &value))
        return false;
    return item->kind == ST_TYPE_OPTIONAL ? sl_list_take(r->cx, &value, 1, out)
                                          : st_give(value, out);
}

static bool read_value(const reader *r, const place *at, const st_type *type, sl_value json,
                       sl_value *out) {
    if (!sl_spend(r->cx, SL_STEPS_PER_VISIT))
        return false;
    if (type->kind == ST_TYPE_PROPOSED)
        return sl_list_take(r->cx, (sl_value[]){sl_retain(json), sl_boolean(r->lenient)}, 2, out);
    if (type->kind == ST_TYPE_OPTIONAL)
        return read_optional(r, at, type->item, json, out);
    if (!has_the_kind_for(type, json))
        return refuse_kind(r, at, type, json);
    if (sl_height(json) > 0 && at->depth == ST_DATA_DEPTH_MAX)
        return refuse(r, at, "nested more than %d deep", ST_DATA_DEPTH_MAX);
    switch (type->kind) {
    case ST_TYPE_BOOL:
    case ST_TYPE_INT:
        return st_give(json, out);
    case ST_TYPE_TEXT:
        return check_length(r, at, json) && st_give(sl_retain(json), out);
    case ST_TYPE_MONEY:
        return read_money(r, at, type, json, out);
    case ST_TYPE_RECORD:
        return read_fields(r, at, &type->fields, NULL, json, out);
    case ST_TYPE_ENUM:
        return read_variant(r, at, type, json, out);
    case ST_TYPE_MAP:
        return read_map(r, at, type, json, out);
    default:
        return read_items(r, at, type, json, out);
    }
}

bool st_from_json(sl_ctx *cx, const st_type *type, sl_value json, const char *root, bool lenient,
                  sl_value *out) {
    return read_value(&(reader){cx, root, lenient}, &(place){0}, type, json, out);
}
