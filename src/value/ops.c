/* ops.c: the operators on Strings, Lists and Objects. */
#include "value/ops.h"

#include <inttypes.h>

#include "value/describe.h"
#include "value/json.h"

enum {
    STEPS_PER_LOOKUP = 8,
    LEAST_GROWN_AT_FRONT = 64
};

/* An operation that grows its left operand borrows it from `out` if it lies there, and otherwise
 * takes a reference of its own. */
static sl_value begin_growing(const sl_value *out, const sl_value *left) {
    return out == left ? *left : sl_retain(*left);
}

static bool end_growing(sl_ctx *cx, sl_value *out, const sl_value *left, sl_value grown, bool ok) {
    if (out == left)
        *out = grown;
    else if (ok)
        sl_assign(cx, out, grown);
    else
        sl_release(cx, grown);
    return ok;
}

/* A String itself, or the JSON of anything else but null. */
static bool text_of(sl_ctx *cx, sl_value value, sl_value *out) {
    char room[SL_NUMBER_TEXT_SIZE];
    if (sl_is_string(value)) {
        *out = sl_retain(value);
        return true;
    }
    if (sl_is_integer(value))
        return sl_string_new(cx, sl_integer_text(value.as.integer, room), out);
    if (sl_is_null(value))
        return sl_fail(cx, SL_FAULT_NO_TEXT,
                       "null cannot be joined to a String; give it a text, as in "
                       "`(x if x != null else \"\")`");
    return sl_json_encode(cx, value, out);
}

/* Whether a sum is better made by growing its right side: that of a fold which prepends. */
static bool grows_at_front(size_t left_length, size_t right_length) {
    return right_length >= LEAST_GROWN_AT_FRONT && right_length > left_length;
}

static bool concatenate(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *b) {
    sl_value left = *a, right = *b, made = {0};
    if (!sl_is_string(left) && text_of(cx, left, &made))
        left = made;
    else if (sl_is_string(left) && !sl_is_string(right) && text_of(cx, right, &made))
        right = made;
    if (!sl_is_string(left) || !sl_is_string(right))
        return false;
    bool at_front = grows_at_front(sl_string_of(&left).length, sl_string_of(&right).length);
    sl_value grown = sl_retain(at_front ? right : left);
    bool ok = at_front ? sl_string_prepend(cx, &grown, left) : sl_string_append(cx, &grown, right);
    sl_release(cx, made);
    return end_growing(cx, out, NULL, grown, ok);
}

bool sl_add_any(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *b) {
    if (sl_is_string(*a) || sl_is_string(*b))
        return concatenate(cx, out, a, b);
    bool lists = sl_is_list(*a) && sl_is_list(*b);
    if (!lists && !(sl_is_object(*a) && sl_is_object(*b)))
        return sl_calculate(cx, SL_ADD, out, a, b);
    if (sl_length(*a) == 0)
        return sl_op_move(cx, out, b);
    sl_value right = sl_retain(*b);
    if (lists && grows_at_front(sl_length(*a), sl_length(right))) {
        bool ok = sl_list_prepend(cx, &right, sl_list_items(*a), sl_length(*a));
        return end_growing(cx, out, NULL, right, ok);
    }
    sl_value grown = begin_growing(out, a);
    bool ok = lists ? sl_list_extend(cx, &grown, sl_list_items(right), sl_length(right))
                    : sl_object_merge(cx, &grown, right);
    sl_release(cx, right);
    return end_growing(cx, out, a, grown, ok);
}

/* Takes `literal`. */
static bool add_literal(sl_ctx *cx, sl_value *out, const sl_value *a, sl_value literal) {
    bool ok = sl_add_any(cx, out, a, &literal);
    sl_release(cx, literal);
    return ok;
}

bool sl_op_append(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *item) {
    sl_value added = sl_retain(*item), grown;
    if (!sl_is_list(*a))
        return sl_list_take(cx, &added, 1, &grown) && add_literal(cx, out, a, grown);
    grown = begin_growing(out, a);
    bool ok = sl_list_push(cx, &grown, added);
    return end_growing(cx, out, a, grown, ok);
}

static bool spend_lookup(sl_ctx *cx, const sl_value *key) {
    return sl_spend(cx, STEPS_PER_LOOKUP + sl_string_of(key).length / 4);
}

bool sl_op_put(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *key,
               const sl_value *value) {
    if (!spend_lookup(cx, key))
        return false;
    sl_value added = sl_retain(*value), grown;
    if (!sl_is_object(*a))
        return sl_object_take(cx, key, &added, 1, &grown) && add_literal(cx, out, a, grown);
    grown = begin_growing(out, a);
    bool ok = sl_object_put(cx, &grown, *key, added);
    return end_growing(cx, out, a, grown, ok);
}

bool sl_key_of_any(sl_ctx *cx, sl_value *out, const sl_value *a) {
    sl_value key;
    if (!sl_is_string(*a) && !sl_is_numeric(*a) && !sl_is_boolean(*a))
        return sl_fail(cx, SL_FAULT_BAD_KEY,
                       "a key must be a String, numeric or Boolean, but got %s",
                       sl_describe(*a).text);
    return text_of(cx, *a, &key) && sl_give(cx, out, key);
}

static const char *index_advice(sl_value container, sl_value index) {
    if (sl_is_object(container))
        return "; an Object's keys are Strings, so write `\"\" + key`";
    if (sl_is_string(container) && sl_is_string(index))
        return "; if the String holds JSON, read it with json.parse first";
    if (sl_is_list(container) && sl_is_string(index))
        return "; a List has no fields, so loop over it, index it or use list.length";
    if (sl_is_numeric(index) && !sl_is_integer(index))
        return "; number.floor gives an Integer";
    return "";
}

static bool item_at(sl_ctx *cx, sl_value *out, const sl_value *a, int64_t index) {
    size_t length = sl_is_string(*a) ? sl_string_count(cx, *a) : sl_length(*a);
    size_t at = (size_t)index + (index < 0 ? length : 0);
    if (at >= length)
        return sl_fail(cx, SL_FAULT_OUT_OF_RANGE, "index %" PRId64 " is outside a %s of length %zu",
                       index, sl_kind_name(sl_kind_of(*a)), length);
    if (sl_is_list(*a))
        return sl_op_move(cx, out, &sl_list_items(*a)[at]);
    const char *bytes = sl_string_of(a).bytes;
    if (!sl_is_string(*a))
        return sl_give(cx, out, sl_integer((unsigned char)bytes[at]));
    size_t start = sl_string_offset(cx, *a, at), end = sl_string_offset(cx, *a, at + 1);
    return sl_give(cx, out, sl_short((sl_str){bytes + start, end - start}));
}

bool sl_op_index(sl_ctx *cx, sl_value *out, const sl_value *a, const sl_value *b) {
    if (sl_is_object(*a) && sl_is_string(*b)) {
        const sl_value *found = sl_object_find(*a, *b);
        return found ? spend_lookup(cx, b) && sl_op_move(cx, out, found)
                     : spend_lookup(cx, b) && sl_fail_no_key(cx, *a, *b);
    }
    if (sl_is_integer(*b) && (sl_is_list(*a) || sl_is_string(*a) || sl_kind_of(*a) == SL_BYTES))
        return item_at(cx, out, a, b->as.integer);
    if (sl_is_string(*b))
        return sl_fail(cx, SL_FAULT_NOT_INDEXABLE, "cannot read \"%.*s\" from %s%s",
                       SL_STR_ARG(sl_str_clip(sl_string_of(b), sizeof(sl_description))),
                       sl_describe(*a).text, index_advice(*a, *b));
    return sl_fail(cx, SL_FAULT_NOT_INDEXABLE, "cannot index %s by %s%s", sl_describe(*a).text,
                   sl_describe(*b).text, index_advice(*a, *b));
}

static bool list_has(sl_ctx *cx, sl_value list, const sl_value *wanted, bool *truth) {
    const sl_value *items = sl_list_items(list);
    size_t at = 0;
    bool found = false;
    while (!found && at < sl_length(list))
        if (!sl_test_equal(cx, &items[at++], wanted, &found))
            return false;
    *truth = found;
    return sl_spend(cx, at / 2);
}

bool sl_test_in(sl_ctx *cx, const sl_value *a, const sl_value *b, bool *truth) {
    if (sl_is_list(*b))
        return list_has(cx, *b, a, truth);
    if (sl_is_string(*a) && sl_is_object(*b)) {
        *truth = sl_object_find(*b, *a) != NULL;
        return spend_lookup(cx, a);
    }
    if (sl_is_string(*a) && sl_is_string(*b)) {
        sl_str part = sl_string_of(a), whole = sl_string_of(b);
        const char *found = memmem(whole.bytes, whole.length, part.bytes, part.length);
        *truth = found != NULL;
        return sl_spend(cx,
                        (found ? (size_t)(found - whole.bytes) + part.length : whole.length) / 4);
    }
    return sl_fail(
        cx, SL_FAULT_OPERAND,
        "`in` looks for a value in a List, or a String in an Object or a String, but got "
        "%s and %s%s",
        sl_describe(*a).text, sl_describe(*b).text, sl_is_object(*b) ? index_advice(*b, *a) : "");
}

static bool entries_as_list(sl_ctx *cx, const sl_entries *entries, sl_value *list) {
    const sl_value names[] = {sl_short(SL_STR("key")), sl_short(SL_STR("value"))};
    const sl_shape *shape = sl_shape_of(cx, names, SL_COUNT(names));
    bool ok =
        sl_spend(cx, entries->count * STEPS_PER_LOOKUP) && sl_list_new(cx, entries->count, list);
    for (size_t i = 0; ok && i < entries->count; i++) {
        sl_value parts[] = {sl_retain(entries->keys[i]), sl_retain(entries->values[i])}, entry;
        ok = (shape ? sl_record_take(cx, shape, parts, &entry)
                    : sl_object_take(cx, names, parts, SL_COUNT(parts), &entry)) &&
             sl_list_push(cx, list, entry);
    }
    return ok;
}

bool sl_op_elements(sl_ctx *cx, sl_value *out, const sl_value *a) {
    if (sl_is_list(*a)) {
        for (size_t i = 0; i < SL_PREFETCH_DISTANCE; i++)
            sl_list_prefetch(*a, i);
        return sl_op_move(cx, out, a);
    }
    if (!sl_is_object(*a))
        return sl_fail(cx, SL_FAULT_NOT_ITERABLE, "a loop needs a List or an Object, but got %s%s",
                       sl_describe(*a).text, sl_is_string(*a) ? index_advice(*a, *a) : "");
    sl_entries entries = {0};
    sl_value list = {0};
    bool ok = sl_entries_open(cx, *a, &entries) && entries_as_list(cx, &entries, &list);
    sl_entries_close(cx, &entries);
    return end_growing(cx, out, NULL, list, ok);
}
