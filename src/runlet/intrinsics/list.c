/* list.c: the intrinsics on Lists. */
#include "runlet/intrinsics/functions.h"
#include "value/json.h"
#include "value/sort.h"
#include "value/text.h"

enum {
    STEPS_PER_LOOKUP = 8,
    PREFETCH_DISTANCE = 16,
    CACHE_LINE_BYTES = 64,
    SHOWN_KEYS = 20,
    SHOWN_KEY_BYTES = 60
};

RL_DEFINE(list_length) {
    *out = sl_integer((int64_t)sl_length(arguments[0]));
    return true;
}

RL_DEFINE(list_slice) {
    rl_bounds bounds = rl_slice_bounds(arguments, count, sl_length(arguments[0]));
    return sl_list_slice(cx, arguments[0], bounds.start, bounds.end, out);
}

RL_DEFINE(list_range) {
    /* Unsigned, since the distance between two Integers need not be one. */
    uint64_t start = arguments[0].as.bits, end = arguments[1].as.bits;
    uint64_t step = count > 2 ? arguments[2].as.bits : 1, length = 0;
    if (step == 0)
        return sl_fail(cx, SL_FAULT_ZERO_STEP,
                       "list.range cannot step by 0; give a positive step to count up, or a "
                       "negative one to count down");
    if ((int64_t)step > 0 && (int64_t)start < (int64_t)end)
        length = (end - start - 1) / step + 1;
    else if ((int64_t)step < 0 && (int64_t)start > (int64_t)end)
        length = (start - end - 1) / -step + 1;
    if (length > (uint64_t)cx->bytes_left / sizeof(sl_value))
        return sl_fail_memory(cx);

    sl_value range;
    if (!sl_list_new(cx, length, &range))
        return false;
    bool ok = sl_spend(cx, 2 * length);
    for (uint64_t i = 0; ok && i < length; i++)
        ok = sl_list_push(cx, &range, sl_integer((int64_t)(start + i * step)));
    return sl_deliver(cx, ok, range, out);
}

/* ---- Sorting. ---- */

/* The index of the first key that cannot be ordered with those before it, or else `count`. */
static size_t first_misfit(const sl_value *keys, size_t count, bool allows_null) {
    bool seen_string = false, seen_numeric = false;
    for (size_t i = 0; i < count; i++) {
        if (sl_is_string(keys[i]) && !seen_numeric)
            seen_string = true;
        else if (sl_is_numeric(keys[i]) && !seen_string)
            seen_numeric = true;
        else if (!allows_null || !sl_is_null(keys[i]))
            return i;
    }
    return count;
}

static bool check_keys(sl_ctx *cx, const sl_value *keys, size_t count, bool by_path) {
    size_t misfit = first_misfit(keys, count, by_path);
    if (misfit == count)
        return true;
    sl_value key = keys[misfit];
    const char *detail = "";
    if (sl_is_string(key))
        detail = ", and earlier ones are numbers";
    else if (sl_is_numeric(key))
        detail = ", and earlier ones are Strings";
    else if (sl_is_object(key))
        detail =
            by_path ? "; extend the path to one of its keys" : "; use list.sort_by(xs, \"key\")";
    return sl_spend(cx, misfit) &&
           sl_fail(cx, SL_FAULT_OPERAND, "%s all numbers or all Strings, but %selement %zu is %s%s",
                   by_path ? "list.sort_by needs keys that are" : "list.sort needs",
                   by_path ? "the key of " : "", misfit, sl_describe(key).text, detail);
}

RL_DEFINE(list_sort) {
    const sl_value *items = sl_list_items(arguments[0]);
    return check_keys(cx, items, sl_length(arguments[0]), false) &&
           sl_sort(cx, arguments[0], items, false, out);
}

static void list_keys(sl_ctx *cx, sl_buf *message, sl_value object) {
    sl_entries entries;
    if (!sl_entries_open(cx, object, &entries))
        return;
    for (size_t i = 0; i < entries.count && i < SHOWN_KEYS; i++) {
        sl_buf_add_cstr(message, i == 0 ? "; the keys present are " : ", ");
        sl_json_preview(message, entries.keys[i], SHOWN_KEY_BYTES);
    }
    if (entries.count > SHOWN_KEYS)
        sl_buf_printf(message, " and %zu more", entries.count - SHOWN_KEYS);
    sl_entries_close(cx, &entries);
}

/* `dead_end` is a value that the path reached, and which lacks its next key. */
static void hint_absent_path(sl_ctx *cx, sl_value path, sl_value dead_end) {
    sl_buf message = {0};
    sl_buf_add_cstr(&message,
                    "list.sort_by left the list as it was, since no element has the path ");
    sl_json_preview(&message, path, SHOWN_KEY_BYTES);
    if (sl_is_object(dead_end))
        list_keys(cx, &message, dead_end);
    else
        sl_buf_printf(&message, "; it leads into %s, which has no keys",
                      sl_describe(dead_end).text);
    cx->on_hint(cx, SL_HINT_SORT_PATH_ABSENT, sl_buf_cstr(&message));
    sl_buf_free(&message);
}

/* Reading one field of each of many records otherwise waits mostly for memory. */
__attribute__((always_inline)) static inline void prefetch_fields(sl_value object) {
    for (size_t line = 0; line < 3; line++)
        __builtin_prefetch((const void *)(uintptr_t)(object.as.bits + line * CACHE_LINE_BYTES));
}

/* Sets each of `keys` to what the same place in `from` has under `name`, or to null. If none has
 * it, this changes nothing and gives false. */
static bool follow(sl_value *keys, const sl_value *from, size_t count, sl_value name) {
    size_t first = 0;
    while (first < count && !(sl_is_object(from[first]) && sl_object_find(from[first], name)))
        first++;
    for (size_t i = 0; first < count && i < count; i++) {
        if (i + PREFETCH_DISTANCE < count)
            prefetch_fields(from[i + PREFETCH_DISTANCE]);
        const sl_value *found = sl_is_object(from[i]) ? sl_object_find(from[i], name) : NULL;
        keys[i] = found ? *found : sl_null();
    }
    return first < count;
}

static sl_value first_object_or_first(const sl_value *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (sl_is_object(values[i]))
            return values[i];
    return values[0];
}

/* `names` is the path, split. `keys` has room for a borrowed key for each item. */
static bool sort_by_names(sl_ctx *cx, const sl_value *arguments, sl_value names, sl_value *keys,
                          bool descending, sl_value *out) {
    sl_value list = arguments[0];
    size_t count = sl_length(list);
    const sl_value *reached = sl_list_items(list);
    for (size_t i = 0; i < sl_length(names); i++, reached = keys) {
        const sl_value *name = &sl_list_items(names)[i];
        if (!sl_spend(cx, count * (STEPS_PER_LOOKUP + sl_string_of(name).length / 2)))
            return false;
        if (!follow(keys, reached, count, *name)) {
            if (cx->on_hint)
                hint_absent_path(cx, arguments[1], first_object_or_first(reached, count));
            *out = sl_retain(list);
            return true;
        }
    }
    return check_keys(cx, keys, count, true) && sl_sort(cx, list, keys, descending, out);
}

RL_DEFINE(list_sort_by) {
    sl_str direction = count > 2 ? sl_string_of(&arguments[2]) : SL_STR("asc");
    bool descending = sl_str_equal(direction, SL_STR("desc"));
    if (!descending && !sl_str_equal(direction, SL_STR("asc")))
        return sl_fail(cx, SL_FAULT_OPERAND,
                       "list.sort_by takes the direction \"asc\" or \"desc\", not %s",
                       sl_describe(arguments[2]).text);
    size_t size = sl_length(arguments[0]) * sizeof(sl_value);
    if (size == 0) {
        *out = sl_empty_list();
        return true;
    }
    sl_value names;
    if (!sl_text_split(cx, arguments[1], sl_short(SL_STR(".")), &names))
        return false;
    sl_value *keys = sl_alloc(cx, size);
    bool ok = keys && sort_by_names(cx, arguments, names, keys, descending, out);
    if (keys)
        sl_free(cx, keys, size);
    sl_release(cx, names);
    return ok;
}
