#include "host/printable.h"

#include <unistr.h>

#include "value/json.h"

enum {
    REPLACEMENT = 0xFFFD
};

/* C0 and C1 controls, and those that reorder the text around them. */
static bool is_control(ucs4_t character) {
    return (character < ' ' && character != '\n' && character != '\t') ||
           (character >= 0x7F && character <= 0x9F) ||
           (character >= 0x202A && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

void sl_write_printable(sl_buf *out, sl_str text) {
    for (size_t at = 0, size; at < text.length; at += size) {
        ucs4_t character;
        size = (size_t)u8_mbtouc(&character, (const uint8_t *)text.bytes + at, text.length - at);
        if (is_control(character))
            sl_buf_printf(out, "\\u%04x", (unsigned)character);
        else if (character == REPLACEMENT)
            sl_buf_add(out, SL_STR("\xEF\xBF\xBD"));
        else
            sl_buf_add(out, (sl_str){text.bytes + at, size});
    }
}

static bool is_space(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\n' || byte == '\r';
}

void sl_write_summary(sl_buf *out, sl_str text, size_t limit) {
    sl_str shown = sl_str_clip(text, limit);
    size_t start = out->length;
    for (size_t at = 0, end; at < shown.length; at = end + 1) {
        for (end = at; end < shown.length && !is_space(shown.bytes[end]);)
            end++;
        if (end > at && out->length > start)
            sl_buf_add_char(out, ' ');
        sl_write_printable(out, (sl_str){shown.bytes + at, end - at});
    }
    if (shown.length < text.length)
        sl_buf_add(out, SL_STR("…"));
}

static bool needs_no_quotes(sl_str word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:@_";
    for (size_t at = 0; at < word.length; at++)
        if (!strchr(plain, word.bytes[at]))
            return false;
    return word.length > 0;
}

void sl_write_shell_word(sl_buf *out, sl_str word) {
    if (needs_no_quotes(word)) {
        sl_buf_add(out, word);
        return;
    }
    sl_buf_add_char(out, '\'');
    for (size_t at = 0, size; at < word.length; at += size) {
        ucs4_t character;
        size = (size_t)u8_mbtouc(&character, (const uint8_t *)word.bytes + at, word.length - at);
        if (character == '\'') {
            sl_buf_add_cstr(out, "'\\''");
        } else if (is_control(character) || character == '\t' || character == REPLACEMENT) {
            /* A terminal would act on these, and not every shell has $'…'. */
            sl_buf_add_cstr(out, "'\"$(printf '");
            for (size_t i = 0; i < size; i++)
                sl_buf_printf(out, "\\%03o", (unsigned char)word.bytes[at + i]);
            sl_buf_add_cstr(out, "')\"'");
        } else {
            sl_buf_add(out, (sl_str){word.bytes + at, size});
        }
    }
    sl_buf_add_char(out, '\'');
}

void sl_write_json_text(sl_buf *out, sl_str text) {
    if (!u8_check((const uint8_t *)text.bytes, text.length)) {
        sl_json_write_string(out, text);
        return;
    }
    sl_buf valid = {0};
    sl_write_printable(&valid, text);
    sl_json_write_string(out, sl_buf_str(&valid));
    out->failed |= valid.failed;
    sl_buf_free(&valid);
}
