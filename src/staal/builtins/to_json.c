/* to_json.c: the JSON form of each type's values. The sink bounds the depth of the recursion. */
#include "staal/builtins/data.h"
#include "staal/builtins/functions.h"
#include "staal/builtins/json_sink.h"
#include "value/dict.h"
#include "value/map.h"

enum {
    FEW_MEMBERS = 16
};

static bool emit(st_sink *sink, const st_type *type, const sl_value *value);

static bool emit_member(st_sink *sink, sl_str name, const sl_value *json) {
    return st_sink_name(sink, name) && st_sink_value(sink, json);
}

static bool emit_money(st_sink *sink, sl_value money) {
    char room[SL_MONEY_TEXT_SIZE];
    return st_sink_open(sink, '{') && st_sink_name(sink, SL_STR("amount")) &&
           st_sink_string(sink, sl_money_amount(money, room)) &&
           st_sink_name(sink, SL_STR("currency")) &&
           st_sink_string(sink, sl_str_of(sl_currency_of(money)->code)) &&
           st_sink_close(sink, '}', 2);
}

/* ---- Records and variants. ---- */

static int compare_names(const void *a, const void *b) {
    sl_str left = (*(const st_field *const *)a)->name, right = (*(const st_field *const *)b)->name;
    int order = (unsigned char)left.bytes[0] - (unsigned char)right.bytes[0];
    return order != 0 ? order : sl_str_compare(left, right);
}

static void sort_by_name(const st_field **order, size_t count) {
    if (count > FEW_MEMBERS) {
        qsort(order, count, sizeof *order, compare_names);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        const st_field *moved = order[i];
        size_t at = i;
        for (; at > 0 && compare_names(&order[at - 1], &moved) > 0; at--)
            order[at] = order[at - 1];
        order[at] = moved;
    }
}

/* `variant` is NULL for a record. */
static bool emit_fields(st_sink *sink, const st_fields *fields, const sl_value *values,
                        const st_variant *variant) {
    static const st_field kind = {{"kind", sizeof "kind" - 1}};
    size_t count = fields->count + (variant != NULL);
    const st_field *few[FEW_MEMBERS];
    const st_field **order = count > FEW_MEMBERS ? sl_alloc(sink->cx, count * sizeof *few) : few;
    if (!order)
        return false;
    for (size_t i = 0; i < count; i++)
        order[i] = i < fields->count ? &fields->items[i] : &kind;
    sort_by_name(order, count);
    bool ok = st_sink_open(sink, '{');
    for (size_t i = 0; ok && i < count; i++)
        ok = st_sink_name(sink, order[i]->name) &&
             (order[i] == &kind ? st_sink_string(sink, variant->name)
                                : emit(sink, order[i]->type, &values[order[i] - fields->items]));
    if (order != few)
        sl_free(sink->cx, order, count * sizeof *few);
    return ok && st_sink_close(sink, '}', count);
}

static bool emit_variant(st_sink *sink, const st_type *type, const sl_value *value) {
    const sl_value *parts = sl_is_integer(*value) ? value : sl_list_items(*value);
    const st_variant *variant = &type->variants.items[parts[0].as.integer];
    return emit_fields(sink, &variant->fields, parts + 1, variant);
}

/* ---- Collections. ---- */

static bool is_its_own_json(const st_type *type) {
    return type->kind == ST_TYPE_TEXT || type->kind == ST_TYPE_INT || type->kind == ST_TYPE_BOOL;
}

/* Of a list, a tuple, or the List of a set's items. */
static bool emit_items(st_sink *sink, const st_type *type, const sl_value *list) {
    bool is_tuple = type->kind == ST_TYPE_TUPLE;
    if (!sink->makes_text && !is_tuple && is_its_own_json(type->item))
        return sl_output_enter(&sink->output, sink->depth) && st_sink_value(sink, list);
    bool ok = st_sink_open(sink, '[');
    for (size_t i = 0; ok && i < sl_length(*list); i++)
        ok = emit(sink, is_tuple ? type->fields.items[i].type : type->item,
                  &sl_list_items(*list)[i]);
    return ok && st_sink_close(sink, ']', sl_length(*list));
}

static bool emit_set(st_sink *sink, const st_type *type, sl_value set) {
    sl_value items = {0};
    bool ok = st_sorted_keys(sink->cx, type->item, set, &items) && emit_items(sink, type, &items);
    sl_release(sink->cx, items);
    return ok;
}

static bool emit_entries(st_sink *sink, const st_type *item, sl_value object) {
    sl_entries entries = {0};
    bool ok = sl_entries_open(sink->cx, object, &entries) && st_sink_open(sink, '{');
    for (size_t i = 0; ok && i < entries.count; i++)
        ok = st_sink_key(sink, &entries.keys[i]) && emit(sink, item, &entries.values[i]);
    ok = ok && st_sink_close(sink, '}', entries.count);
    sl_entries_close(sink->cx, &entries);
    return ok;
}

/* Its keys are sorted as the decimal texts that they become. */
static bool emit_map_of_ints(st_sink *sink, const st_type *item, sl_value map) {
    sl_ctx *cx = sink->cx;
    sl_value by_text = sl_empty_object();
    bool ok = true;
    const sl_value *key, *value;
    for (size_t cursor = 0; ok && (value = sl_object_next(map, &cursor, &key));) {
        char room[SL_NUMBER_TEXT_SIZE];
        sl_value text = {0};
        ok = sl_string_new(cx, sl_integer_text(sl_map_integer(*key).as.integer, room), &text) &&
             sl_object_put(cx, &by_text, text, sl_retain(*value));
        sl_release(cx, text);
    }
    ok = ok && emit_entries(sink, item, by_text);
    sl_release(cx, by_text);
    return ok;
}

/* ---- Proof. ---- */

static bool emit_proof(st_sink *sink, st_type_kind kind, sl_value proof);

static bool emit_evidence(st_sink *sink, sl_value evidence) {
    bool ok = st_sink_name(sink, SL_STR("done")) && st_sink_open(sink, '[');
    for (size_t i = 0; ok && i < sl_length(evidence); i++) {
        const sl_value *item = sl_list_items(sl_list_items(evidence)[i]);
        ok = emit_proof(sink, (st_type_kind)item[0].as.integer, item[1]);
    }
    return ok && st_sink_close(sink, ']', sl_length(evidence));
}

static bool emit_proof(st_sink *sink, st_type_kind kind, sl_value proof) {
    enum {
        RECEIPT_ID,
        RECEIPT_CAPABILITY,
        RECEIPT_METHOD
    };
    const sl_value *parts = sl_list_items(proof);
    if (!st_sink_open(sink, '{'))
        return false;
    if (kind == ST_TYPE_DONE)
        return emit_evidence(sink, proof) && st_sink_close(sink, '}', 1);
    if (kind == ST_TYPE_OUTCOME)
        return emit_member(sink, SL_STR("error"), &parts[ST_OUTCOME_ERROR]) &&
               emit_member(sink, SL_STR("ok"), &parts[ST_OUTCOME_OK]) &&
               st_sink_close(sink, '}', 2);
    return emit_member(sink, SL_STR("capability"), &parts[RECEIPT_CAPABILITY]) &&
           emit_member(sink, SL_STR("method"), &parts[RECEIPT_METHOD]) &&
           emit_member(sink, SL_STR("receipt"), &parts[RECEIPT_ID]) && st_sink_close(sink, '}', 3);
}

/* ---- Any value. ---- */

static bool emit(st_sink *sink, const st_type *type, const sl_value *value) {
    for (; type->kind == ST_TYPE_OPTIONAL && !sl_is_null(*value); type = type->item)
        if (type->item->kind == ST_TYPE_OPTIONAL)
            value = sl_list_items(*value);
    switch (type->kind) {
    case ST_TYPE_UNIT:
    case ST_TYPE_OPTIONAL:
        return st_sink_value(sink, (sl_value[]){sl_null()});
    case ST_TYPE_BOOL:
    case ST_TYPE_INT:
    case ST_TYPE_TEXT:
        return st_sink_value(sink, value);
    case ST_TYPE_PROPOSED:
        return st_sink_value(sink, sl_list_items(*value));
    case ST_TYPE_MONEY:
        return emit_money(sink, *value);
    case ST_TYPE_RECORD:
        return emit_fields(sink, &type->fields, sl_list_items(*value), NULL);
    case ST_TYPE_ENUM:
        return emit_variant(sink, type, value);
    case ST_TYPE_TUPLE:
    case ST_TYPE_LIST:
        return emit_items(sink, type, value);
    case ST_TYPE_SET:
        return emit_set(sink, type, *value);
    case ST_TYPE_MAP:
        return type->key->kind == ST_TYPE_INT ? emit_map_of_ints(sink, type->item, *value)
                                              : emit_entries(sink, type->item, *value);
    case ST_TYPE_RECEIPT:
    case ST_TYPE_OUTCOME:
    case ST_TYPE_DONE:
        return emit_proof(sink, type->kind, *value);
    default:
        return sl_fail(sink->cx, SL_FAULT_INTERNAL,
                       "a capability, a function or a secret was about to be written as JSON");
    }
}

static bool convert(sl_ctx *cx, const st_type *type, sl_value value, bool makes_text,
                    sl_value *out) {
    st_sink sink;
    st_sink_begin(&sink, cx, makes_text);
    return st_sink_end(&sink, emit(&sink, type, &value), out);
}

bool st_to_json(sl_ctx *cx, const st_type *type, sl_value value, sl_value *out) {
    return convert(cx, type, value, false, out);
}

bool st_to_json_text(sl_ctx *cx, const st_type *type, sl_value value, sl_value *out) {
    return convert(cx, type, value, true, out);
}
