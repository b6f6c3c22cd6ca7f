#include "staal/runtime/demand.h"

#include "value/money.h"

static bool is_complete(const st_demand *demand) {
    return !sl_is_null(demand->amount) && !sl_is_null(demand->target);
}

static bool search_items(sl_ctx *cx, st_demand *demand, const st_type *type, const sl_value *items,
                         size_t count) {
    for (size_t i = 0; i < count && !is_complete(demand); i++)
        if (!st_demand_search(cx, demand, type, items[i]))
            return false;
    return true;
}

static bool search_fields(sl_ctx *cx, st_demand *demand, const st_fields *fields,
                          const sl_value *values) {
    for (uint32_t i = 0; i < fields->count && !is_complete(demand); i++)
        if (!st_demand_search(cx, demand, fields->items[i].type, values[i]))
            return false;
    return true;
}

static bool search_entries(sl_ctx *cx, st_demand *demand, const st_type *type, sl_value object) {
    sl_entries entries;
    if (!sl_entries_open(cx, object, &entries))
        return false;
    bool ok =
        search_items(cx, demand, type->item,
                     type->kind == ST_TYPE_SET ? entries.keys : entries.values, entries.count);
    sl_entries_close(cx, &entries);
    return ok;
}

static bool search_variant(sl_ctx *cx, st_demand *demand, const st_type *type, sl_value value) {
    const sl_value *parts = sl_list_items(value);
    return search_fields(cx, demand, &type->variants.items[parts[0].as.integer].fields, parts + 1);
}

bool st_demand_search(sl_ctx *cx, st_demand *demand, const st_type *type, sl_value value) {
    switch (type->kind) {
    case ST_TYPE_MONEY:
        if (sl_is_null(demand->amount) && sl_is_money(value))
            demand->amount = value;
        return true;
    case ST_TYPE_TEXT:
        if (sl_is_null(demand->target) && sl_is_string(value))
            demand->target = value;
        return true;
    case ST_TYPE_RECORD:
    case ST_TYPE_TUPLE:
        return search_fields(cx, demand, &type->fields, sl_list_items(value));
    case ST_TYPE_ENUM:
        return sl_is_integer(value) || search_variant(cx, demand, type, value);
    case ST_TYPE_OPTIONAL:
        if (type->item->kind == ST_TYPE_OPTIONAL && !sl_is_null(value))
            value = sl_list_items(value)[0];
        return sl_is_null(value) || st_demand_search(cx, demand, type->item, value);
    case ST_TYPE_LIST:
        return search_items(cx, demand, type->item, sl_list_items(value), sl_length(value));
    case ST_TYPE_SET:
    case ST_TYPE_MAP:
        return search_entries(cx, demand, type, value);
    default:
        return true;
    }
}
