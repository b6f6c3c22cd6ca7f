/* sequence.c: the built-ins on lists, with those that take a text in place of one. */
#include <inttypes.h>
#include <unistr.h>

#include "staal/builtins/functions.h"
#include "value/sort.h"
#include "value/text.h"

/* ---- Searching. Both give SIZE_MAX for what is absent. ---- */

static bool find_item(sl_ctx *cx, sl_value list, sl_value wanted, size_t *out) {
    const sl_value *items = sl_list_items(list);
    size_t length = sl_length(list), at = 0;
    bool is_equal = false;
    if (sl_height(wanted) == 0 && (!sl_is_string(wanted) || sl_is_short(wanted))) {
        /* It is all in its two words, and has no other form. */
        while (at < length &&
               (items[at].as.bits != wanted.as.bits || items[at].head != wanted.head))
            at++;
    } else {
        for (; at < length; at++) {
            if (!sl_equal(cx, items[at], wanted, &is_equal))
                return false;
            if (is_equal)
                break;
        }
    }
    *out = at < length ? at : SIZE_MAX;
    return sl_spend(cx, at);
}

static bool find(sl_ctx *cx, const sl_value *arguments, size_t *out) {
    return sl_is_string(arguments[0]) ? sl_text_find(cx, arguments[0], arguments[1], out)
                                      : find_item(cx, arguments[0], arguments[1], out);
}

ST_DEFINE(CONTAINS) {
    size_t at = 0;
    return find(cx, arguments, &at) && st_give(sl_boolean(at != SIZE_MAX), out);
}

ST_DEFINE(INDEX_OF) {
    size_t at = 0;
    if (!find(cx, arguments, &at))
        return false;
    if (at == SIZE_MAX)
        return st_give(sl_null(), out);
    if (sl_is_string(arguments[0]) && !sl_string_is_ascii(arguments[0]))
        at = u8_mbsnlen((const uint8_t *)sl_string_of(&arguments[0]).bytes, at);
    return st_give(sl_integer((int64_t)at), out);
}

/* ---- Rearranging. ---- */

ST_DEFINE(SLICE) {
    bool is_text = sl_is_string(arguments[0]);
    size_t length = is_text ? sl_string_count(cx, arguments[0]) : sl_length(arguments[0]);
    int64_t start = arguments[1].as.integer, end = arguments[2].as.integer;
    if (start < 0 || start > end || end > (int64_t)length)
        return sl_fail(cx, SL_FAULT_OUT_OF_RANGE,
                       "slice from %" PRId64 " to %" PRId64 " is out of range for a %s of %zu: it "
                       "needs 0 <= from <= to <= %zu",
                       start, end, is_text ? "text" : "list", length, length);
    return is_text ? sl_text_slice(cx, arguments[0], (size_t)start, (size_t)end, out)
                   : sl_list_slice(cx, arguments[0], (size_t)start, (size_t)end, out);
}

ST_DEFINE(REVERSE) {
    const sl_value *items = sl_list_items(arguments[0]);
    size_t left = sl_length(arguments[0]);
    sl_value reversed = {0};
    bool ok = sl_spend(cx, left) && sl_list_new(cx, left, &reversed);
    while (ok && left > 0)
        ok = sl_list_push(cx, &reversed, sl_retain(items[--left]));
    return sl_deliver(cx, ok, reversed, out);
}

static bool sort_money(sl_ctx *cx, sl_value list, sl_value *out) {
    const sl_value *items = sl_list_items(list);
    sl_value keys = {0};
    bool ok = sl_list_new(cx, sl_length(list), &keys);
    for (size_t i = 0; ok && i < sl_length(list); i++)
        ok = sl_same_currency(cx, "sort", items[0], items[i]) &&
             sl_list_push(cx, &keys, sl_integer(items[i].as.integer));
    ok = ok && sl_sort(cx, list, sl_list_items(keys), false, out);
    sl_release(cx, keys);
    return ok;
}

ST_DEFINE(SORT) {
    if (st_first_type(arguments, count)->item->kind == ST_TYPE_MONEY)
        return sort_money(cx, arguments[0], out);
    return sl_sort(cx, arguments[0], sl_list_items(arguments[0]), false, out);
}

ST_DEFINE(SUM) {
    const sl_value *items = sl_list_items(arguments[0]);
    size_t length = sl_length(arguments[0]);
    int64_t total = 0, next;
    for (size_t i = 0; i < length; i++, total = next)
        if (__builtin_add_overflow(total, items[i].as.integer, &next))
            return sl_fail(cx, SL_FAULT_OVERFLOW,
                           "overflow: %" PRId64 " + %" PRId64 ", at item %zu of a sum", total,
                           items[i].as.integer, i);
    return sl_spend(cx, length) && st_give(sl_integer(total), out);
}
