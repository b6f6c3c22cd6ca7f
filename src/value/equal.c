/* equal.c: structural equality, on a stack of its own so that depth is no danger. */
#include "value/dict.h"

enum {
    NEAR_DEPTH = 16
};

/* Two containers of one kind and size, compared up to `cursor`. */
typedef struct pair {
    sl_value a, b;
    size_t cursor;
} pair;

typedef struct pairs {
    pair *items;
    size_t count, capacity;
    pair near[NEAR_DEPTH];
} pairs;

typedef enum verdict {
    DIFFERENT,
    SAME,
    LOOK_INSIDE
} verdict;

static verdict compare_outsides(sl_ctx *cx, sl_value a, sl_value b) {
    if (a.head == b.head && a.as.bits == b.as.bits)
        return SAME;
    if (sl_is_numeric(a) && sl_is_numeric(b))
        return sl_numeric_compare(a, b) == 0 ? SAME : DIFFERENT;
    sl_kind kind = sl_kind_of(a);
    if (kind != sl_kind_of(b) || sl_tag_of(a) == SL_TAG_MONEY)
        return DIFFERENT;
    if (kind == SL_STRING || kind == SL_BYTES) {
        sl_str left = sl_string_of(&a), right = sl_string_of(&b);
        if (left.length == right.length)
            cx->steps_left -= (int64_t)(left.length / SL_BYTES_PER_STEP);
        return sl_str_equal(left, right) ? SAME : DIFFERENT;
    }
    if (kind == SL_LIST)
        return sl_length(a) == sl_length(b) ? LOOK_INSIDE : DIFFERENT;
    return kind == SL_OBJECT && sl_object_count(a) == sl_object_count(b) ? LOOK_INSIDE : DIFFERENT;
}

static void close_stack(sl_ctx *cx, pairs *stack) {
    if (stack->items != stack->near)
        sl_free(cx, stack->items, stack->capacity * sizeof(pair));
}

static bool push(sl_ctx *cx, pairs *stack, sl_value a, sl_value b) {
    if (stack->count == stack->capacity) {
        pair *items = sl_alloc(cx, 2 * stack->capacity * sizeof(pair));
        if (!items)
            return false;
        memcpy(items, stack->items, stack->count * sizeof(pair));
        close_stack(cx, stack);
        stack->items = items;
        stack->capacity *= 2;
    }
    stack->items[stack->count++] = (pair){a, b, 0};
    return sl_spend(cx, SL_STEPS_PER_VISIT);
}

/* Gives the pair's next item from `a`, or NULL at the end; *other is NULL if `b` lacks it. */
static const sl_value *next_items(sl_ctx *cx, pair *top, const sl_value **other) {
    if (sl_is_list(top->a)) {
        if (top->cursor == sl_length(top->a))
            return NULL;
        *other = &sl_list_items(top->b)[top->cursor];
        return &sl_list_items(top->a)[top->cursor++];
    }
    const sl_value *key, *value = sl_object_next(top->a, &top->cursor, &key);
    if (!value)
        return NULL;
    if (sl_tag_of(top->a) == SL_TAG_RECORD && sl_tag_of(top->b) == SL_TAG_RECORD) {
        const sl_record *record = top->b.as.record;
        size_t at = top->cursor - 1;
        *other = sl_string_equal(*key, record->shape->keys[at]) ? &record->values[at] : NULL;
    } else {
        cx->steps_left -= (int64_t)(SL_STEPS_PER_VISIT + sl_string_of(key).length / 4);
        *other = sl_object_find(top->b, *key);
    }
    return value;
}

bool sl_equal(sl_ctx *cx, sl_value a, sl_value b, bool *out) {
    pairs stack;
    stack.items = stack.near;
    stack.count = 0;
    stack.capacity = NEAR_DEPTH;

    verdict found = compare_outsides(cx, a, b);
    bool ok = found == LOOK_INSIDE ? push(cx, &stack, a, b) : sl_spend(cx, 1);
    while (ok && found != DIFFERENT && stack.count > 0) {
        const sl_value *right, *left = next_items(cx, &stack.items[stack.count - 1], &right);
        if (!left) {
            stack.count--;
            continue;
        }
        found = right ? compare_outsides(cx, *left, *right) : DIFFERENT;
        ok = found == LOOK_INSIDE ? push(cx, &stack, *left, *right) : sl_spend(cx, 1);
    }
    close_stack(cx, &stack);
    if (ok)
        *out = found != DIFFERENT;
    return ok;
}
