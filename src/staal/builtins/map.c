/* map.c: the built-ins between lists and maps or sets. */
#include "value/map.h"

#include "staal/builtins/functions.h"
#include "value/dict.h"
#include "value/sort.h"
#include "value/text.h"

typedef enum column {
    KEYS,
    VALUES,
    ENTRIES
} column;

static bool push_cell(sl_ctx *cx, sl_value *cells, column wanted, sl_value key, sl_value value) {
    sl_value cell = sl_retain(value);
    return (wanted == VALUES || sl_list_take(cx, (sl_value[]){sl_retain(key), cell}, 2, &cell)) &&
           sl_list_push(cx, cells, cell);
}

/* Int keys are sorted as the Integers that they stand for, which is quicker than by their bytes. */
static bool sorted_column(sl_ctx *cx, const st_type *key_type, sl_value map, column wanted,
                          sl_value *out) {
    size_t count = sl_object_count(map);
    sl_value keys = {0}, cells = {0};
    bool ok = sl_spend(cx, SL_STEPS_PER_VISIT * count) && sl_list_new(cx, count, &keys) &&
              (wanted == KEYS || sl_list_new(cx, count, &cells));
    const sl_value *stored, *value;
    for (size_t cursor = 0; ok && (value = sl_object_next(map, &cursor, &stored));) {
        sl_value key = key_type->kind == ST_TYPE_INT ? sl_map_integer(*stored) : *stored;
        ok = sl_list_push(cx, &keys, sl_retain(key)) &&
             (wanted == KEYS || push_cell(cx, &cells, wanted, key, *value));
    }
    ok = ok && sl_sort(cx, wanted == KEYS ? keys : cells, sl_list_items(keys), false, out);
    sl_release(cx, cells);
    sl_release(cx, keys);
    return ok;
}

bool st_sorted_keys(sl_ctx *cx, const st_type *key, sl_value map, sl_value *out) {
    return sorted_column(cx, key, map, KEYS, out);
}

ST_DEFINE(KEYS) {
    return st_sorted_keys(cx, st_first_type(arguments, count)->key, arguments[0], out);
}

ST_DEFINE(VALUES) {
    return sorted_column(cx, st_first_type(arguments, count)->key, arguments[0], VALUES, out);
}

ST_DEFINE(ENTRIES) {
    return sorted_column(cx, st_first_type(arguments, count)->key, arguments[0], ENTRIES, out);
}

ST_DEFINE(ITEMS) {
    return st_sorted_keys(cx, st_first_type(arguments, count)->item, arguments[0], out);
}

ST_DEFINE(TO_SET) {
    const sl_value *items = sl_list_items(arguments[0]);
    sl_value set = sl_empty_object();
    bool ok = sl_spend(cx, SL_STEPS_PER_VISIT * sl_length(arguments[0]));
    for (size_t i = 0; ok && i < sl_length(arguments[0]); i++)
        ok = sl_object_put(cx, &set, sl_map_key(items[i]), sl_boolean(true));
    return sl_deliver(cx, ok, set, out);
}
