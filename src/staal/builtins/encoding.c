/* encoding.c: the built-ins that encode, decode and hash the bytes of a text. */
#include <nettle/base16.h>
#include <nettle/base64.h>
#include <nettle/sha2.h>
#include <unistr.h>

#include "staal/builtins/data.h"
#include "staal/builtins/functions.h"

static const uint8_t *bytes_of(sl_str text) {
    return (const uint8_t *)text.bytes;
}

/* As sl_string_open, for a result of exactly `length` bytes. */
static char *open_text(sl_ctx *cx, const char *builtin, size_t length, sl_value *out) {
    return st_text_fits(cx, builtin, length) && sl_spend(cx, length)
               ? sl_string_open(cx, length, out)
               : NULL;
}

/* ---- Base64 and hex. ---- */

typedef void encoder(char *to, size_t length, const uint8_t *bytes);

static bool encode(sl_ctx *cx, const char *builtin, encoder *write, sl_str text, size_t length,
                   sl_value *out) {
    char *to = open_text(cx, builtin, length, out);
    if (!to)
        return false;
    write(to, text.length, bytes_of(text));
    sl_string_close(cx, out, length);
    return true;
}

ST_DEFINE(BASE64_ENCODE) {
    sl_str text = sl_string_of(&arguments[0]);
    return encode(cx, "base64_encode", base64_encode_raw, text,
                  BASE64_ENCODE_RAW_LENGTH(text.length), out);
}

ST_DEFINE(HEX_ENCODE) {
    sl_str text = sl_string_of(&arguments[0]);
    return encode(cx, "hex_encode", base16_encode_update, text, BASE16_ENCODE_LENGTH(text.length),
                  out);
}

ST_DEFINE(SHA256) {
    sl_str text = sl_string_of(&arguments[0]);
    if (!sl_spend(cx, text.length / 2))
        return false;
    struct sha256_ctx hash;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&hash);
    sha256_update(&hash, text.length, bytes_of(text));
    sha256_digest(&hash, sizeof digest, digest);
    return encode(cx, "sha256", base16_encode_update, (sl_str){(const char *)digest, sizeof digest},
                  BASE16_ENCODE_LENGTH(sizeof digest), out);
}

/* Whether the text is well formed. Nettle passes over white space and takes too much padding; both
 * show in the lengths. */
typedef bool decoder(sl_str text, uint8_t *to, size_t *length);

static bool decode_base64(sl_str text, uint8_t *to, size_t *length) {
    struct base64_decode_ctx state;
    base64_decode_init(&state);
    return base64_decode_update(&state, length, to, text.length, text.bytes) &&
           base64_decode_final(&state) && BASE64_ENCODE_RAW_LENGTH(*length) == text.length;
}

static bool decode_hex(sl_str text, uint8_t *to, size_t *length) {
    struct base16_decode_ctx state;
    base16_decode_init(&state);
    return base16_decode_update(&state, length, to, text.length, text.bytes) &&
           BASE16_ENCODE_LENGTH(*length) == text.length;
}

static bool decode(sl_ctx *cx, decoder *read, sl_str text, size_t capacity, sl_value *out) {
    uint8_t *to = sl_spend(cx, text.length) ? (uint8_t *)sl_string_open(cx, capacity, out) : NULL;
    if (!to)
        return false;
    size_t length = 0;
    if (read(text, to, &length) && !u8_check(to, length))
        sl_string_close(cx, out, length);
    else
        sl_assign(cx, out, sl_null());
    return true;
}

ST_DEFINE(BASE64_DECODE) {
    sl_str text = sl_string_of(&arguments[0]);
    return decode(cx, decode_base64, text, BASE64_DECODE_LENGTH(text.length), out);
}

ST_DEFINE(HEX_DECODE) {
    sl_str text = sl_string_of(&arguments[0]);
    return decode(cx, decode_hex, text, BASE16_DECODE_LENGTH(text.length), out);
}

/* ---- URLs and forms. ---- */

static bool is_unreserved(unsigned byte) {
    return (byte | 0x20) - 'a' < 26 || byte - '0' < 10 || byte == '-' || byte == '.' ||
           byte == '_' || byte == '~';
}

size_t st_percent_encode(char *to, sl_str text) {
    static const char digits[] = "0123456789ABCDEF";
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        unsigned byte = bytes_of(text)[i];
        bool is_kept = is_unreserved(byte);
        if (to && is_kept)
            to[length] = (char)byte;
        else if (to)
            memcpy(to + length, (char[]){'%', digits[byte / 16], digits[byte % 16]}, 3);
        length += is_kept ? 1 : 3;
    }
    return length;
}

static void write_segment(char *to, size_t length, const uint8_t *bytes) {
    st_percent_encode(to, (sl_str){(const char *)bytes, length});
}

ST_DEFINE(URL_SEGMENT) {
    sl_str text = sl_string_of(&arguments[0]);
    if (sl_str_starts_with(SL_STR(".."), text))
        return sl_fail(cx, SL_FAULT_OPERAND,
                       "url_segment cannot encode %s, which a URL reads as no segment or as a step "
                       "up",
                       sl_show(arguments[0]).text);
    return encode(cx, "url_segment", write_segment, text, st_percent_encode(NULL, text), out);
}

/* Gives the length, or just some that is too long for a Text. `to` may be NULL. */
static size_t write_form(char *to, const st_fields *fields, const sl_value *values) {
    size_t length = 0;
    for (size_t i = 0; i < 2 * fields->count && length <= ST_TEXT_MAX; i++) {
        char room[SL_NUMBER_TEXT_SIZE];
        sl_str part = i % 2 ? st_scalar_text(&values[i / 2], room) : fields->items[i / 2].name;
        if (to && i > 0)
            to[length] = i % 2 ? '=' : '&';
        length += i > 0;
        length += st_percent_encode(to ? to + length : NULL, part);
    }
    return length;
}

ST_DEFINE(FORM) {
    const st_fields *fields = &st_first_type(arguments, count)->fields;
    size_t length = write_form(NULL, fields, sl_list_items(arguments[0]));
    char *to = open_text(cx, "form", length, out);
    if (!to)
        return false;
    sl_string_close(cx, out, write_form(to, fields, sl_list_items(arguments[0])));
    return true;
}

ST_DEFINE(JSON) {
    return st_to_json_text(cx, st_first_type(arguments, count), arguments[0], out);
}
