/* str.h: a borrowed run of bytes, which may hold NUL and does not end in one. */
#ifndef SL_BASE_STR_H
#define SL_BASE_STR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define SL_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define SL_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define SL_CONTAINER_OF(pointer, type, member)                                                     \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

typedef struct sl_str {
    const char *bytes;
    size_t length;
} sl_str;

#define SL_STR(literal) ((sl_str){"" literal, sizeof(literal) - 1})
/* The two arguments of a "%.*s". */
#define SL_STR_ARG(text) (int)(text).length, (text).bytes

static inline sl_str sl_str_of(const char *terminated) {
    sl_str text = {terminated, strlen(terminated)};
    return text;
}

static inline bool sl_str_equal(sl_str a, sl_str b) {
    return a.length == b.length && (a.length == 0 || memcmp(a.bytes, b.bytes, a.length) == 0);
}

/* Byte order, which for UTF-8 is code point order. */
static inline int sl_str_compare(sl_str a, sl_str b) {
    size_t shared = a.length < b.length ? a.length : b.length;
    int order = shared == 0 ? 0 : memcmp(a.bytes, b.bytes, shared);
    return order != 0 ? order : (a.length > b.length) - (a.length < b.length);
}

static inline bool sl_str_starts_with(sl_str text, sl_str prefix) {
    sl_str start = {text.bytes, prefix.length};
    return text.length >= prefix.length && sl_str_equal(start, prefix);
}

static inline bool sl_str_ends_with(sl_str text, sl_str suffix) {
    return text.length >= suffix.length &&
           sl_str_equal((sl_str){text.bytes + text.length - suffix.length, suffix.length}, suffix);
}

static inline bool sl_str_has_nul(sl_str text) {
    return text.length > 0 && memchr(text.bytes, '\0', text.length);
}

/* Takes the first byte off `rest`, if it is one of `choices`. */
static inline bool sl_str_accept(sl_str *rest, const char *choices) {
    for (; rest->length > 0 && *choices; choices++) {
        if (rest->bytes[0] == *choices) {
            *rest = (sl_str){rest->bytes + 1, rest->length - 1};
            return true;
        }
    }
    return false;
}

/* Takes the ASCII digits off the start of `rest`. */
static inline sl_str sl_str_take_digits(sl_str *rest) {
    sl_str digits = {rest->bytes, 0};
    while (digits.length < rest->length && digits.bytes[digits.length] >= '0' &&
           digits.bytes[digits.length] <= '9')
        digits.length++;
    *rest = (sl_str){rest->bytes + digits.length, rest->length - digits.length};
    return digits;
}

/* At most `limit` bytes from the start of UTF-8 text, cut between characters. */
static inline sl_str sl_str_clip(sl_str text, size_t limit) {
    if (text.length > limit) {
        text.length = limit;
        while (text.length > 0 && (text.bytes[text.length] & 0xC0) == 0x80)
            text.length--;
    }
    return text;
}

#endif
