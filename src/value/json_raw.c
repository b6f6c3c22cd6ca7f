#include "value/json_raw.h"

#include <unistr.h>

#include "value/json_scan.h"

/* The members wanted of an object. */
typedef struct wanted {
    const sl_str *keys;
    size_t count;
    sl_str *found;
} wanted;

/* The first byte that is special or not ASCII, or `end`. */
static inline const char *skip_plain_ascii(const char *at, const char *end) {
    for (uint64_t bytes; end - at >= 8; at += 8) {
        memcpy(&bytes, at, 8);
        uint64_t marks = sl_json_special_bytes(bytes) | (bytes & 0x8080808080808080U);
        if (marks)
            return at + __builtin_ctzll(marks) / 8;
    }
    while (at < end && !sl_json_is_special(*at) && !(*at & 0x80))
        at++;
    return at;
}

static inline bool is_at(const char *at, const char *end, char byte) {
    return at < end && *at == byte;
}

/* These give the end of what starts at `at`, or NULL if it is not valid. */

static const char *pass_escape_or_character(const char *at, const char *end) {
    if (is_at(at, end, '\\')) {
        char decoded[4];
        sl_json_escape escape = sl_json_unescape(at, end, decoded);
        return escape.flaw ? NULL : at + escape.read;
    }
    int length = u8_mblen((const uint8_t *)at, (size_t)(end - at));
    return length > 1 ? at + length : NULL;
}

static inline const char *pass_string(const char *at, const char *end) {
    for (at++; at; at = pass_escape_or_character(at, end)) {
        at = skip_plain_ascii(at, end);
        if (SL_LIKELY(is_at(at, end, '"')))
            return at + 1;
    }
    return NULL;
}

static const char *pass_digits(const char *at, const char *end) {
    uint64_t sum = 0;
    const char *after = sl_json_scan_digits(at, end, &sum);
    return after > at ? after : NULL;
}

static const char *pass_number(const char *at, const char *end) {
    at += *at == '-';
    at = is_at(at, end, '0') ? at + 1 : pass_digits(at, end);
    if (at && is_at(at, end, '.'))
        at = pass_digits(at + 1, end);
    if (!at || !(is_at(at, end, 'e') || is_at(at, end, 'E')))
        return at;
    at++;
    return pass_digits(at + (is_at(at, end, '+') || is_at(at, end, '-')), end);
}

static const char *pass_word(const char *at, const char *end, sl_str word) {
    return sl_str_starts_with((sl_str){at, (size_t)(end - at)}, word) ? at + word.length : NULL;
}

static const char *pass_container(const char *at, const char *end, unsigned depth,
                                  const wanted *members);

static inline const char *pass_value(const char *at, const char *end, unsigned depth) {
    if (at == end)
        return NULL;
    switch (*at) {
    case '"':
        return pass_string(at, end);
    case '{':
    case '[':
        return depth < SL_JSON_RAW_DEPTH ? pass_container(at, end, depth + 1, NULL) : NULL;
    case 't':
        return pass_word(at, end, SL_STR("true"));
    case 'f':
        return pass_word(at, end, SL_STR("false"));
    case 'n':
        return pass_word(at, end, SL_STR("null"));
    default:
        return pass_number(at, end);
    }
}

/* The place for the value of a raw key; NULL if it is not wanted. */
static inline sl_str *place_of(const wanted *members, sl_str key) {
    sl_str inside = {key.bytes + 1, key.length - 2};
    for (size_t i = 0; i < members->count; i++)
        if (members->keys[i].bytes[0] == inside.bytes[0] && sl_str_equal(members->keys[i], inside))
            return &members->found[i];
    for (size_t i = 0; i < members->count; i++)
        if (sl_json_is_string(key, members->keys[i]))
            return &members->found[i];
    return NULL;
}

static inline const char *pass_member(const char *at, const char *end, unsigned depth,
                                      const wanted *members) {
    const char *key_end = is_at(at, end, '"') ? pass_string(at, end) : NULL;
    const char *colon = key_end ? sl_json_skip_blanks(key_end, end) : end;
    if (!is_at(colon, end, ':'))
        return NULL;
    const char *value = sl_json_skip_blanks(colon + 1, end), *after = pass_value(value, end, depth);
    sl_str *place =
        after && members ? place_of(members, (sl_str){at, (size_t)(key_end - at)}) : NULL;
    if (place)
        *place = (sl_str){value, (size_t)(after - value)};
    return after;
}

static const char *pass_container(const char *at, const char *end, unsigned depth,
                                  const wanted *members) {
    bool is_object = *at == '{';
    char closer = is_object ? '}' : ']';
    at = sl_json_skip_blanks(at + 1, end);
    if (is_at(at, end, closer))
        return at + 1;
    for (;; at = sl_json_skip_blanks(at + 1, end)) {
        at = is_object ? pass_member(at, end, depth, members) : pass_value(at, end, depth);
        if (!at)
            return NULL;
        at = sl_json_skip_blanks(at, end);
        if (!is_at(at, end, ','))
            return is_at(at, end, closer) ? at + 1 : NULL;
    }
}

bool sl_json_is_valid(sl_str text) {
    const char *end = text.bytes + text.length;
    const char *after = pass_value(sl_json_skip_blanks(text.bytes, end), end, 0);
    return after && sl_json_skip_blanks(after, end) == end;
}

bool sl_json_split(sl_str text, const sl_str *keys, size_t count, sl_str *found) {
    memset(found, 0, count * sizeof *found);
    const char *end = text.bytes + text.length, *at = sl_json_skip_blanks(text.bytes, end);
    at = is_at(at, end, '{') ? pass_container(at, end, 1, &(wanted){keys, count, found}) : NULL;
    return at && sl_json_skip_blanks(at, end) == end;
}

void sl_json_compact(sl_buf *out, sl_str json) {
    const char *at = json.bytes, *end = at + json.length;
    while ((at = sl_json_skip_blanks(at, end)) < end) {
        const char *after = *at == '"' ? sl_json_skip_string(at, end) : at + 1;
        sl_buf_add(out, (sl_str){at, (size_t)(after - at)});
        at = after;
    }
}

bool sl_json_unquote(sl_arena *arena, sl_str string, sl_str *out) {
    *out = (sl_str){string.bytes + 1, string.length - 2};
    if (!memchr(out->bytes, '\\', out->length))
        return true;
    char *start = sl_arena_take(arena, out->length), *to = start;
    if (!start)
        return false;
    for (const char *at = out->bytes, *end = at + out->length; at < end;) {
        sl_json_escape piece = {NULL, 1, 1};
        *to = *at;
        if (*at == '\\')
            piece = sl_json_unescape(at, end, to);
        at += piece.read;
        to += piece.written;
    }
    *out = (sl_str){start, (size_t)(to - start)};
    return true;
}
