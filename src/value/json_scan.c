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

static const char escaped_bytes[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                        ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};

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

sl_json_escape sl_json_unescape(const char *at, const char *end, char *out) {
    unsigned char letter = end - at > 1 ? at[1] : 0;
    if (letter != 'u') {
        *out = escaped_bytes[letter];
        const char *flaw = "unknown escape; a backslash is written \\\\";
        return (sl_json_escape){*out ? NULL : flaw, 2, 1};
    }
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
