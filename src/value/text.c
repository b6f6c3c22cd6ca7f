#include "value/text.h"

#include <unicase.h>
#include <unictype.h>
#include <unistr.h>

#include "value/storage.h"

#define EACH_BYTE 0x0101010101010101U

enum {
    STEPS_PER_PART = 8,
    STEPS_PER_MAPPED_BYTE = 4
};

/* ---- Building. ---- */

bool sl_text_grow(sl_text_builder *builder, size_t extra) {
    sl_ctx *cx = builder->cx;
    if (!sl_length_fits(cx, builder->length + extra) ||
        !sl_spend_bytes(cx, builder->length + extra))
        return false;
    size_t capacity = sl_capacity_for(cx, builder->length + extra, 1);
    bool is_first = builder->bytes == builder->room;
    char *bytes = is_first ? sl_alloc(cx, capacity)
                           : sl_realloc(cx, builder->bytes, builder->capacity, capacity);
    if (!bytes)
        return false;
    if (is_first)
        memcpy(bytes, builder->room, builder->length);
    builder->bytes = bytes;
    builder->capacity = capacity;
    return true;
}

bool sl_text_end(sl_text_builder *builder, bool ok, sl_value *out) {
    ok = ok && sl_string_new(builder->cx, (sl_str){builder->bytes, builder->length}, out);
    if (builder->bytes != builder->room)
        sl_free(builder->cx, builder->bytes, builder->capacity);
    return ok;
}

/* ---- Parts. ---- */

bool sl_text_push_part(sl_ctx *cx, sl_value *list, const sl_value *string, size_t start,
                       size_t end) {
    sl_value part;
    return sl_spend(cx, STEPS_PER_PART) && sl_text_part(cx, string, start, end, &part) &&
           sl_list_push(cx, list, part);
}

bool sl_text_slice(sl_ctx *cx, sl_value string, size_t start, size_t end, sl_value *out) {
    if (!sl_string_is_ascii(string)) {
        start = sl_string_offset(cx, string, start);
        end = sl_string_offset(cx, string, end);
    }
    return sl_text_part(cx, &string, start, end, out);
}

/* The length of the white space character that `bytes` starts with, or 0. */
static inline size_t space_at(const uint8_t *bytes, size_t length) {
    if (bytes[0] < 0x80)
        return bytes[0] == ' ' || (bytes[0] >= '\t' && bytes[0] <= '\r');
    ucs4_t point;
    size_t width = (size_t)u8_mbtouc_unsafe(&point, bytes, length);
    return uc_is_property_white_space(point) ? width : 0;
}

sl_str sl_text_trimmed(sl_str text) {
    const uint8_t *bytes = (const uint8_t *)text.bytes;
    size_t start = 0, end = text.length, width;
    while (start < end && (width = space_at(bytes + start, end - start)) > 0)
        start += width;
    while (start < end) {
        size_t last = end - 1;
        while ((bytes[last] & 0xC0) == 0x80)
            last--;
        if (space_at(bytes + last, end - last) == 0)
            break;
        end = last;
    }
    return (sl_str){text.bytes + start, end - start};
}

bool sl_text_trim(sl_ctx *cx, sl_value string, sl_value *out) {
    sl_str text = sl_string_of(&string), kept = sl_text_trimmed(text);
    size_t start = (size_t)(kept.bytes - text.bytes);
    return sl_spend(cx, text.length - kept.length) &&
           sl_text_part(cx, &string, start, start + kept.length, out);
}

/* ---- Case. ---- */

/* The case bit of each ASCII byte that is one of the 26 letters from `first` on. */
static uint64_t case_bits(uint64_t word, unsigned first) {
    uint64_t from_first = word + EACH_BYTE * (0x80 - first);
    uint64_t past_last = word + EACH_BYTE * (0x80 - first - 26);
    return (from_first & ~past_last & EACH_BYTE * 0x80) >> 2;
}

/* Flips the letters from `first` on, in at least 8 bytes; or with no `to`, finds if there are any.
 */
static inline bool flip_case(char *to, sl_str text, unsigned first) {
    uint64_t flipped = 0;
    for (size_t next = 0; next < text.length; next += 8) {
        size_t at = next + 8 <= text.length ? next : text.length - 8;
        uint64_t word;
        memcpy(&word, text.bytes + at, sizeof word);
        uint64_t bits = case_bits(word, first);
        word ^= bits;
        flipped |= bits;
        if (to)
            memcpy(to + at, &word, sizeof word);
    }
    return flipped != 0;
}

static bool map_ascii(sl_ctx *cx, sl_value string, unsigned first, sl_value *out) {
    if (sl_is_short(string)) {
        *out = sl_tagged(string.head ^ case_bits(string.head >> 8, first) << 8,
                         string.as.bits ^ case_bits(string.as.bits, first));
        return true;
    }
    sl_str text = sl_string_of(&string);
    if (!sl_spend(cx, text.length / 4))
        return false;
    if (!flip_case(NULL, text, first)) {
        *out = sl_retain(string);
        return true;
    }
    char *bytes = sl_string_open(cx, text.length, out);
    if (!bytes)
        return false;
    flip_case(bytes, text, first);
    sl_string_close(cx, out, text.length);
    return true;
}

/* Whether the nearest character towards `limit` that case does not ignore has case. */
static bool is_cased_nearby(const uint8_t *at, const uint8_t *limit) {
    bool backwards = limit < at;
    while (at != limit) {
        ucs4_t point;
        if (backwards)
            at = u8_prev(&point, at, limit);
        else
            at += u8_mbtouc_unsafe(&point, at, (size_t)(limit - at));
        if (!uc_is_property_case_ignorable(point))
            return uc_is_property_cased(point);
    }
    return false;
}

/* Whether the character is one of those, or lies among those, that map to more than one. */
static bool may_expand(ucs4_t point) {
    return point == 0xDF || point == 0x130 || point == 0x149 || point == 0x1F0 || point == 0x390 ||
           point == 0x3B0 || point == 0x587 || (point >= 0x1E96 && point <= 0x1E9A) ||
           (point >= 0x1F50 && point <= 0x1FFC) || (point >= 0xFB00 && point <= 0xFB17);
}

/* One character at a time, which is several times faster than libunistring on whole texts. */
static bool map_unicode(sl_ctx *cx, sl_str text, bool to_lower, sl_value *out) {
    enum {
        CAPITAL_SIGMA = 0x3A3,
        FINAL_SIGMA = 0x3C2,
        MAPPED_MAX_BYTES = 32
    };
    const uint8_t *start = (const uint8_t *)text.bytes, *end = start + text.length;
    sl_text_builder result;
    sl_text_begin(&result, cx);
    bool ok = sl_spend(cx, text.length * STEPS_PER_MAPPED_BYTE);
    for (const uint8_t *at = start, *next; ok && at < end; at = next) {
        ucs4_t point;
        next = at + u8_mbtouc_unsafe(&point, at, (size_t)(end - at));
        uint8_t room[MAPPED_MAX_BYTES];
        size_t length = sizeof room;
        if (point < 0x80) {
            room[0] = (uint8_t)(point ^ case_bits(point, to_lower ? 'A' : 'a'));
            length = 1;
        } else if (may_expand(point)) {
            (to_lower ? u8_tolower : u8_toupper)(at, (size_t)(next - at), NULL, NULL, room,
                                                 &length);
        } else {
            if (to_lower && point == CAPITAL_SIGMA && is_cased_nearby(at, start) &&
                !is_cased_nearby(next, end))
                point = FINAL_SIGMA;
            length = (size_t)u8_uctomb(room, to_lower ? uc_tolower(point) : uc_toupper(point),
                                       sizeof room);
        }
        ok = sl_text_add(&result, (sl_str){(const char *)room, length});
    }
    return sl_text_end(&result, ok, out);
}

bool sl_text_lower(sl_ctx *cx, sl_value string, sl_value *out) {
    return sl_string_is_ascii(string) ? map_ascii(cx, string, 'A', out)
                                      : map_unicode(cx, sl_string_of(&string), true, out);
}

bool sl_text_upper(sl_ctx *cx, sl_value string, sl_value *out) {
    return sl_string_is_ascii(string) ? map_ascii(cx, string, 'a', out)
                                      : map_unicode(cx, sl_string_of(&string), false, out);
}

/* ---- Searching. ---- */

/* The offset of `needle` at or after `from`, or else the length of the text. */
static size_t find(sl_str text, size_t from, sl_str needle) {
    const char *rest = text.bytes + from;
    size_t length = text.length - from;
    const char *found = needle.length == 1 ? memchr(rest, needle.bytes[0], length)
                                           : memmem(rest, length, needle.bytes, needle.length);
    return found ? (size_t)(found - text.bytes) : text.length;
}

static bool pay_for_search(sl_ctx *cx, sl_str text, sl_str needle) {
    return needle.length == 1 ? sl_spend_bytes(cx, text.length) : sl_spend(cx, text.length);
}

bool sl_text_starts_with(sl_ctx *cx, sl_value string, sl_value prefix, sl_value *out) {
    if (!sl_spend_bytes(cx, sl_string_of(&prefix).length))
        return false;
    *out = sl_boolean(sl_str_starts_with(sl_string_of(&string), sl_string_of(&prefix)));
    return true;
}

bool sl_text_ends_with(sl_ctx *cx, sl_value string, sl_value suffix, sl_value *out) {
    if (!sl_spend_bytes(cx, sl_string_of(&suffix).length))
        return false;
    *out = sl_boolean(sl_str_ends_with(sl_string_of(&string), sl_string_of(&suffix)));
    return true;
}

bool sl_text_find(sl_ctx *cx, sl_value string, sl_value part, size_t *out) {
    sl_str text = sl_string_of(&string), needle = sl_string_of(&part);
    size_t at = find(text, 0, needle);
    *out = at < text.length || needle.length == 0 ? at : SIZE_MAX;
    return pay_for_search(cx, (sl_str){text.bytes, at}, needle);
}

bool sl_text_count_matches(sl_ctx *cx, sl_value string, sl_value part, size_t *out) {
    sl_str text = sl_string_of(&string), needle = sl_string_of(&part);
    size_t count = 0;
    for (size_t at = 0; (at = find(text, at, needle)) < text.length; at += needle.length)
        count++;
    *out = count;
    return pay_for_search(cx, text, needle) && sl_spend(cx, STEPS_PER_PART * count);
}

bool sl_text_split(sl_ctx *cx, sl_value string, sl_value separator, sl_value *out) {
    sl_str text = sl_string_of(&string), needle = sl_string_of(&separator);
    sl_value parts = sl_empty_list();
    bool ok = pay_for_search(cx, text, needle);
    for (size_t start = 0, end; ok && start <= text.length; start = end + needle.length) {
        end = find(text, start, needle);
        ok = sl_text_push_part(cx, &parts, &string, start, end);
    }
    return sl_deliver(cx, ok, parts, out);
}

bool sl_text_replace(sl_ctx *cx, sl_value string, sl_value from, sl_value to, sl_value *out) {
    sl_str text = sl_string_of(&string), needle = sl_string_of(&from), with = sl_string_of(&to);
    if (!pay_for_search(cx, text, needle))
        return false;
    size_t start = 0, end = find(text, 0, needle);
    if (end == text.length) {
        *out = sl_retain(string);
        return true;
    }
    sl_text_builder result;
    sl_text_begin(&result, cx);
    bool ok = true;
    while (ok && end < text.length) {
        ok = sl_spend(cx, STEPS_PER_PART) &&
             sl_text_add(&result, (sl_str){text.bytes + start, end - start}) &&
             sl_text_add(&result, with);
        start = end + needle.length;
        end = find(text, start, needle);
    }
    ok = ok && sl_text_add(&result, (sl_str){text.bytes + start, end - start});
    return sl_text_end(&result, ok, out);
}

bool sl_text_join(sl_ctx *cx, sl_value parts, sl_value separator, sl_value *out) {
    const sl_value *items = sl_list_items(parts);
    size_t count = sl_length(parts);
    if (count <= 1) {
        *out = count == 1 ? sl_retain(items[0]) : sl_short(SL_STR(""));
        return true;
    }
    /* Counts and lengths are below 2^31, so the sum cannot overflow. */
    sl_str between = sl_string_of(&separator);
    size_t length = between.length * (count - 1);
    for (size_t i = 0; i < count; i++)
        length += sl_string_of(&items[i]).length;
    if (!sl_length_fits(cx, length) || !sl_spend(cx, 4 * count + length / SL_BYTES_PER_STEP))
        return false;
    char *at = sl_string_open(cx, length, out);
    if (!at)
        return false;
    at = sl_text_copy(at, sl_string_of(&items[0]));
    for (size_t i = 1; i < count; i++)
        at = sl_text_copy(sl_text_copy(at, between), sl_string_of(&items[i]));
    sl_string_close(cx, out, length);
    return true;
}
