#include "value/shape.h"

#include "base/table.h"
#include "value/storage.h"

enum {
    /* Shapes last as long as their context, so objects keyed by data must not pile them up. */
    SHAPES_MAX_BYTES = 4 << 20,
    SPELLING_MAX_BYTES = 4096,
    KEY_MAX_BYTES = UINT8_MAX,
    UNION_CACHE_SIZE = 16
};

typedef struct sl_shapes {
    sl_table by_spelling;
    size_t bytes;
    struct known_union {
        const sl_shape *left, *right, *both;
    } unions[UNION_CACHE_SIZE];
} sl_shapes;

/* Gives NULL, and no error, where sl_alloc_lasting would fail. */
static void *try_lasting(sl_ctx *cx, size_t size) {
    return size <= (size_t)cx->bytes_left ? sl_alloc_lasting(cx, size) : NULL;
}

static sl_shapes *shapes_of(sl_ctx *cx) {
    if (!cx->shapes)
        cx->shapes = try_lasting(cx, sizeof *cx->shapes);
    return cx->shapes;
}

static void *take(sl_ctx *cx, size_t size) {
    cx->shapes->bytes += size;
    return try_lasting(cx, size);
}

static bool freeze_key(sl_ctx *cx, sl_value key, sl_value *out) {
    *out = key;
    if (sl_is_short(key))
        return true;
    uint32_t length = (uint32_t)sl_length(key);
    sl_string *copy = take(cx, sl_string_size(length));
    if (!copy)
        return false;
    *copy = (sl_string){1, length, length};
    memcpy(copy->bytes, sl_string_of(&key).bytes, length);
    *out = sl_tagged(key.head & ~(uint64_t)(SL_TAG_COUNTED | SL_FLAG_BACKWARD), (uintptr_t)copy);
    return true;
}

static const sl_shape *add_shape(sl_ctx *cx, sl_str spelling, const sl_value *keys, size_t count) {
    if (cx->shapes->bytes > SHAPES_MAX_BYTES)
        return NULL;
    sl_shape *shape = take(cx, sizeof *shape + count * sizeof *keys + spelling.length);
    if (!shape)
        return NULL;
    sl_value *frozen = (sl_value *)(void *)(shape + 1);
    for (size_t i = 0; i < count; i++)
        if (!freeze_key(cx, keys[i], &frozen[i]))
            return NULL;
    *shape = (sl_shape){count, frozen};
    spelling.bytes = memcpy(frozen + count, spelling.bytes, spelling.length);
    void **slot = sl_table_slot(&cx->arena, &cx->shapes->by_spelling, spelling);
    if (slot)
        *slot = shape;
    return shape;
}

const sl_shape *sl_shape_of(sl_ctx *cx, const sl_value *keys, size_t count) {
    if (count == 0)
        return sl_empty_object().as.record->shape;
    if (count > SL_RECORD_MAX || !shapes_of(cx))
        return NULL;
    char room[SPELLING_MAX_BYTES];
    sl_str spelling = {room, 0};
    for (size_t i = 0; i < count; i++) {
        sl_str key = sl_string_of(&keys[i]);
        if (key.length > KEY_MAX_BYTES || spelling.length + key.length >= sizeof room)
            return NULL;
        room[spelling.length++] = (char)key.length;
        memcpy(room + spelling.length, key.bytes, key.length);
        spelling.length += key.length;
    }
    const sl_shape *known = sl_table_get(&cx->shapes->by_spelling, spelling);
    return known ? known : add_shape(cx, spelling, keys, count);
}

static const sl_shape *make_union(sl_ctx *cx, const sl_shape *left, const sl_shape *right) {
    sl_value keys[2 * SL_RECORD_MAX];
    size_t count = 0, l = 0, r = 0;
    while (l < left->count || r < right->count) {
        int order = l == left->count    ? 1
                    : r == right->count ? -1
                                        : sl_string_compare(left->keys[l], right->keys[r]);
        keys[count++] = order < 0 ? left->keys[l] : right->keys[r];
        l += order <= 0;
        r += order >= 0;
    }
    if (count == left->count)
        return left;
    return count == right->count ? right : sl_shape_of(cx, keys, count);
}

const sl_shape *sl_shape_union(sl_ctx *cx, const sl_shape *left, const sl_shape *right) {
    if (!shapes_of(cx))
        return NULL;
    size_t place = ((uintptr_t)left * 3 + (uintptr_t)right) * 0x9E3779B97F4A7C15U >> 32;
    struct known_union *known = &cx->shapes->unions[place % UNION_CACHE_SIZE];
    if (known->left != left || known->right != right)
        *known = (struct known_union){left, right, make_union(cx, left, right)};
    return known->both;
}
