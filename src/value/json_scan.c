#include "value/json_scan.h"

#include <unistr.h>

enum {
    UNIT_BYTES = 6, /* of \uXXXX */
    HIGH_SURROGATE = 0xD800,
    LOW_SURROGATE = 0xDC00,
    SURROGATE_BITS = 10
};

const uint8_t sl_json_classes[256] = {
    [' '] = SL_JSON_BLANK, ['\t'] = SL_JSON_BLANK, ['\n'] = SL_JSON_BLANK, ['\r'] = SL_JSON_BLANK,
    ['['] = SL_JSON_SIGN,  [']'] = SL_JSON_SIGN,   ['{'] = SL_JSON_SIGN,   ['}'] = SL_JSON_SIGN,
    [','] = SL_JSON_SIGN,  [':'] = SL_JSON_SIGN,   ['"'] = SL_JSON_QUOTE};

const char sl_json_escaped_bytes[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                         ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};

typedef unsigned char block __attribute__((vector_size(16)));

static block block_at(const char *at) {
    block bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* The offset in a block of its first control character, or quote that does not follow exactly one
 * backslash; else the block's size. Text that holds JSON is full of the other quotes. */
static size_t first_candidate(const char *at) {
    block bytes = block_at(at);
    block escaped = (block)((block_at(at - 1) == '\\') & (block_at(at - 2) != '\\'));
    block marks = (block)(bytes < ' ') | ((block)(bytes == '"') & ~escaped);
    uint64_t halves[2];
    memcpy(halves, &marks, sizeof halves);
    if (!(halves[0] | halves[1]))
        return sizeof(block);
    return halves[0] ? __builtin_ctzll(halves[0]) / 8 : 8 + __builtin_ctzll(halves[1]) / 8;
}

static bool stops_string(const char *at) {
    if (*at != '"')
        return (unsigned char)*at < ' ';
    const char *run = at;
    while (run[-1] == '\\')
        run--;
    return (at - run) % 2 == 0;
}

/* Looking back is safe: the opening quote comes before the backslash. */
const char *sl_json_find_stop_after_escape(const char *backslash, const char *end) {
    const char *at = backslash + 1;
    while (at < end) {
        if ((size_t)(end - at) >= sizeof(block)) {
            size_t passed = first_candidate(at);
            at += passed;
            if (passed == sizeof(block))
                continue;
        }
        if (stops_string(at))
            break;
        at++;
    }
    return at;
}

/* The UTF-16 code unit of a \uXXXX, or -1 if there is none at `at`. */
static int32_t read_unit(const char *at, const char *end) {
    if (end - at < UNIT_BYTES || at[0] != '\\' || at[1] != 'u')
        return -1;
    int32_t unit = 0;
    for (size_t i = 2; i < UNIT_BYTES; i++) {
        unsigned digit = (unsigned char)at[i] - '0', letter = ((unsigned char)at[i] | 0x20) - 'a';
        if (digit > 9 && letter > 5)
            return -1;
        unit = unit * 16 + (int32_t)(digit <= 9 ? digit : letter + 10);
    }
    return unit;
}

static bool is_surrogate(int32_t unit, int32_t half) {
    return unit >= half && unit < half + (1 << SURROGATE_BITS);
}

sl_json_escape sl_json_unescape_unit(const char *at, const char *end, char *out) {
    if (end - at < 2 || at[1] != 'u')
        return (sl_json_escape){"unknown escape; a backslash is written \\\\"};
    int32_t point = read_unit(at, end);
    uint8_t read = UNIT_BYTES;
    if (point < 0)
        return (sl_json_escape){"\\u needs four hexadecimal digits"};
    if (is_surrogate(point, HIGH_SURROGATE)) {
        int32_t low = read_unit(at + read, end);
        if (is_surrogate(low, LOW_SURROGATE)) {
            point = 0x10000 + ((point - HIGH_SURROGATE) << SURROGATE_BITS) + (low - LOW_SURROGATE);
            read += UNIT_BYTES;
        }
    }
    int written = u8_uctomb((uint8_t *)out, (ucs4_t)point, 4);
    return (sl_json_escape){written < 0 ? "lone surrogate" : NULL, read, (uint8_t)written};
}
