/* json_scan.h: the lexical rules of JSON. Nothing here reads at or beyond the `end` it is given. */
#ifndef SL_VALUE_JSON_SCAN_H
#define SL_VALUE_JSON_SCAN_H

#include "base/str.h"

enum {
    SL_JSON_BLANK = 1,
    SL_JSON_SIGN = 2, /* a bracket, brace, comma or colon */
    SL_JSON_QUOTE = 4
};

/* One of those for each byte, or 0 for a byte of a word: a number, a literal or a mistake. */
extern const uint8_t sl_json_classes[256];

static inline unsigned sl_json_class_of(char byte) {
    return sl_json_classes[(unsigned char)byte];
}

static inline const char *sl_json_skip_blanks(const char *at, const char *end) {
    while (at < end && sl_json_class_of(*at) == SL_JSON_BLANK)
        at++;
    return at;
}

static inline const char *sl_json_skip_word(const char *at, const char *end) {
    while (at < end && !sl_json_class_of(*at))
        at++;
    return at;
}

/* Of eight bytes, marks the top bit of the first that a string cannot hold as it is: a quote, a
 * backslash or a control character. Later bytes may be marked falsely. */
static inline uint64_t sl_json_special_bytes(uint64_t bytes) {
    const uint64_t each = 0x0101010101010101U;
    /* Flipping bit 1 turns the quote into 0x20, and control characters into each other. */
    uint64_t low = (bytes ^ each * 2) - each * 0x21;
    uint64_t backslashes = (bytes ^ each * '\\') - each;
    return (low | backslashes) & ~bytes & each * 0x80;
}

static inline bool sl_json_is_special(char byte) {
    return (unsigned char)byte < ' ' || byte == '"' || byte == '\\';
}

/* The first such byte, or `end`. */
static inline const char *sl_json_find_special(const char *at, const char *end) {
    for (uint64_t bytes; end - at >= 8; at += 8) {
        memcpy(&bytes, at, 8);
        uint64_t marks = sl_json_special_bytes(bytes);
        if (marks)
            return at + __builtin_ctzll(marks) / 8;
    }
    while (at < end && !sl_json_is_special(*at))
        at++;
    return at;
}

/* Copies the bytes before that one, and gives their number. `to` has room for all up to `end`. */
static inline size_t sl_json_copy_plain(char *to, const char *at, const char *end) {
    size_t length = (size_t)(end - at), copied = 0;
    for (uint64_t bytes; length - copied >= 8; copied += 8) {
        memcpy(&bytes, at + copied, 8);
        memcpy(to + copied, &bytes, 8);
        uint64_t marks = sl_json_special_bytes(bytes);
        if (marks)
            return copied + __builtin_ctzll(marks) / 8;
    }
    for (; copied < length && !sl_json_is_special(at[copied]); copied++)
        to[copied] = at[copied];
    return copied;
}

const char *sl_json_find_stop_after_escape(const char *backslash, const char *end);

/* From inside a string: its closing quote, a raw control character before that, or `end`. */
static inline const char *sl_json_find_string_stop(const char *at, const char *end) {
    at = sl_json_find_special(at, end);
    return at < end && *at == '\\' ? sl_json_find_stop_after_escape(at, end) : at;
}

/* From an opening quote: just past the closing one, whatever lies between. NULL if there is none.
 */
static inline const char *sl_json_skip_string(const char *at, const char *end) {
    do
        at = sl_json_find_string_stop(at + 1, end);
    while (at < end && *at != '"');
    return at < end ? at + 1 : NULL;
}

typedef struct sl_json_escape {
    const char *flaw; /* what is wrong with it, or NULL */
    uint8_t read, written;
} sl_json_escape;

/* For each letter that is an escape by itself, the byte that it stands for; otherwise 0. */
extern const char sl_json_escaped_bytes[256];

sl_json_escape sl_json_unescape_unit(const char *at, const char *end, char *out);

/* Decodes the escape whose backslash is at `at` into at most 4 bytes, and fewer than it reads. */
static inline sl_json_escape sl_json_unescape(const char *at, const char *end, char *out) {
    char byte = sl_json_escaped_bytes[end - at > 1 ? (unsigned char)at[1] : 0];
    *out = byte;
    return byte ? (sl_json_escape){NULL, 2, 1} : sl_json_unescape_unit(at, end, out);
}

/* Adds the digits at `at` to *value, which wraps, and gives their end. */
static inline const char *sl_json_scan_digits(const char *at, const char *end, uint64_t *value) {
    uint64_t sum = *value;
    for (unsigned digit; at < end && (digit = (unsigned char)*at - '0') <= 9; at++)
        sum = sum * 10 + digit;
    *value = sum;
    return at;
}

enum {
    SL_JSON_EXACT_DIGITS = 19 /* so many cannot wrap */
};

/* Whether so many digits, with that sum and sign, make an Integer, and if so which. */
static inline bool sl_json_integer_of(uint64_t sum, size_t digits, bool negative, int64_t *out) {
    if (digits > SL_JSON_EXACT_DIGITS || sum > (uint64_t)INT64_MAX + negative)
        return false;
    *out = (int64_t)(negative ? 0 - sum : sum);
    return true;
}

#endif
