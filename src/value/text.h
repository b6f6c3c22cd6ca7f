/* text.h: operations on Strings. Each charges steps by size, and gives back its argument when
 * there is nothing to change. */
#ifndef SL_VALUE_TEXT_H
#define SL_VALUE_TEXT_H

#include "value/value.h"

/* Hands over a result that was being built: to *out if `ok`, or else it is released. */
static inline bool sl_deliver(sl_ctx *cx, bool ok, sl_value result, sl_value *out) {
    if (ok)
        *out = result;
    else
        sl_release(cx, result);
    return ok;
}

/* The part between two byte offsets, which lie between characters. */
static inline bool sl_text_part(sl_ctx *cx, const sl_value *string, size_t start, size_t end,
                                sl_value *out) {
    sl_str text = sl_string_of(string);
    if (end - start < text.length)
        return sl_string_new(cx, (sl_str){text.bytes + start, end - start}, out);
    *out = sl_retain(*string);
    return true;
}

/* Pushes such a part on to *list, which stays valid on failure. */
bool sl_text_push_part(sl_ctx *cx, sl_value *list, const sl_value *string, size_t start,
                       size_t end);

/* The part between two code point positions: start <= end <= sl_string_count. */
bool sl_text_slice(sl_ctx *cx, sl_value string, size_t start, size_t end, sl_value *out);

/* Full Unicode mappings, with no locale. */
bool sl_text_lower(sl_ctx *cx, sl_value string, sl_value *out);
bool sl_text_upper(sl_ctx *cx, sl_value string, sl_value *out);

/* Without Unicode White_Space at either end. */
sl_str sl_text_trimmed(sl_str text);
bool sl_text_trim(sl_ctx *cx, sl_value string, sl_value *out);

/* Each gives a Boolean. */
bool sl_text_starts_with(sl_ctx *cx, sl_value string, sl_value prefix, sl_value *out);
bool sl_text_ends_with(sl_ctx *cx, sl_value string, sl_value suffix, sl_value *out);

/* The byte offset of the first `part`, or SIZE_MAX if there is none. */
bool sl_text_find(sl_ctx *cx, sl_value string, sl_value part, size_t *out);

/* `part`, `separator` and `from` are not empty. Matches do not overlap. */
bool sl_text_count_matches(sl_ctx *cx, sl_value string, sl_value part, size_t *out);
bool sl_text_split(sl_ctx *cx, sl_value string, sl_value separator, sl_value *out);
bool sl_text_replace(sl_ctx *cx, sl_value string, sl_value from, sl_value to, sl_value *out);

/* `parts` is a list of Strings. */
bool sl_text_join(sl_ctx *cx, sl_value parts, sl_value separator, sl_value *out);

/* Builds a String whose length is not known beforehand, within the context's limits. */
typedef struct sl_text_builder {
    sl_ctx *cx;
    char *bytes;
    size_t length, capacity;
    char room[256];
} sl_text_builder;

static inline void sl_text_begin(sl_text_builder *builder, sl_ctx *cx) {
    builder->cx = cx;
    builder->bytes = builder->room;
    builder->length = 0;
    builder->capacity = sizeof builder->room;
}

bool sl_text_grow(sl_text_builder *builder, size_t extra);

/* Like memcpy, but a few bytes need no call. Gives the end of the copy. */
static inline char *sl_text_copy(char *to, sl_str text) {
    size_t length = text.length;
    if (length > 16) {
        memcpy(to, text.bytes, length);
    } else if (length >= 8) {
        memcpy(to, text.bytes, 8);
        memcpy(to + length - 8, text.bytes + length - 8, 8);
    } else if (length >= 4) {
        memcpy(to, text.bytes, 4);
        memcpy(to + length - 4, text.bytes + length - 4, 4);
    } else if (length > 0) {
        to[0] = text.bytes[0];
        to[length / 2] = text.bytes[length / 2];
        to[length - 1] = text.bytes[length - 1];
    }
    return to + length;
}

static inline bool sl_text_add(sl_text_builder *builder, sl_str text) {
    if (text.length > builder->capacity - builder->length && !sl_text_grow(builder, text.length))
        return false;
    sl_text_copy(builder->bytes + builder->length, text);
    builder->length += text.length;
    return true;
}

/* Frees the builder, after making its String if `ok`. */
bool sl_text_end(sl_text_builder *builder, bool ok, sl_value *out);

#endif
