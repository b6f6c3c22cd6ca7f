/* header.c: the built-ins that make HTTP headers and put secrets into templates. A Secret holds
 * only its variable's name and a template, so no secret can reach a message from here. */
#include "staal/builtins/header.h"

#include <ctype.h>
#include <strings.h>

#include "staal/builtins/functions.h"
#include "value/text.h"

static bool is_token(sl_str name) {
    for (size_t i = 0; i < name.length; i++) {
        unsigned char byte = (unsigned char)name.bytes[i];
        if (!(isascii(byte) && isalnum(byte)) && !(byte && strchr("!#$%&'*+-.^_`|~", byte)))
            return false;
    }
    return name.length > 0;
}

static bool is_the_runtimes(sl_str name) {
    /* One that ends in a hyphen stands for all that start so. */
    static const char *const owned[] = {
        "Host", "Content-Length", "Transfer-Encoding", "Connection", "Upgrade",
        "TE",   "Trailer",        "Idempotency-Key",   "Keep-Alive", "Proxy-"};
    for (size_t i = 0; i < SL_COUNT(owned); i++) {
        size_t length = strlen(owned[i]);
        if ((owned[i][length - 1] == '-' ? name.length >= length : name.length == length) &&
            strncasecmp(name.bytes, owned[i], length) == 0)
            return true;
    }
    return false;
}

/* The first of U+0000 to U+001F and U+007F to U+009F, or -1. */
static int first_control(sl_str text) {
    const unsigned char *bytes = (const unsigned char *)text.bytes;
    for (size_t i = 0; i < text.length; i++) {
        if (bytes[i] < ' ' || bytes[i] == 0x7F)
            return bytes[i];
        if (bytes[i] == 0xC2 && bytes[i + 1] < 0xA0)
            return bytes[i + 1];
    }
    return -1;
}

bool st_header_check(sl_ctx *cx, const sl_value header[2]) {
    const sl_value *value =
        sl_is_string(header[1]) ? &header[1] : &sl_list_items(header[1])[ST_SECRET_TEMPLATE];
    sl_str name = sl_string_of(&header[0]), text = sl_string_of(value);
    if (!sl_spend(cx, name.length + text.length))
        return false;
    if (!is_token(name))
        return sl_fail(cx, SL_FAULT_OPERAND,
                       "%s is not a header name, which is ASCII letters, digits and any of "
                       "!#$%%&'*+-.^_`|~",
                       sl_show(header[0]).text);
    if (is_the_runtimes(name))
        return sl_fail(cx, SL_FAULT_OPERAND, "the header %s is the runtime's to set",
                       sl_show(header[0]).text);
    int control = first_control(text);
    if (control >= 0)
        return sl_fail(cx, SL_FAULT_OPERAND,
                       "the value %s of the header %s has the control character U+%04X",
                       sl_show(*value).text, sl_show(header[0]).text, control);
    return true;
}

ST_DEFINE(HEADER) {
    return st_header_check(cx, arguments) &&
           sl_list_take(cx, (sl_value[]){sl_retain(arguments[0]), sl_retain(arguments[1])}, 2, out);
}

static bool has_one_marker(sl_ctx *cx, sl_value template, sl_value marker) {
    size_t markers = 0;
    return sl_text_count_matches(cx, template, marker, &markers) &&
           (markers == 1 ||
            sl_fail(cx, SL_FAULT_OPERAND, "fill_secret needs {secret} exactly once, but %s has %zu",
                    sl_show(template).text, markers));
}

/* The secret's own template goes in place of the marker, and the two may meet in a second one. */
ST_DEFINE(FILL_SECRET) {
    const sl_value *secret = sl_list_items(arguments[1]);
    sl_value marker = sl_short(ST_SECRET_MARKER), filled = {0};
    size_t length = sl_string_of(&arguments[0]).length +
                    sl_string_of(&secret[ST_SECRET_TEMPLATE]).length - sl_string_of(&marker).length;
    if (has_one_marker(cx, arguments[0], marker) && st_text_fits(cx, "fill_secret", length) &&
        sl_text_replace(cx, arguments[0], marker, secret[ST_SECRET_TEMPLATE], &filled) &&
        has_one_marker(cx, filled, marker))
        return sl_list_take(cx, (sl_value[]){sl_retain(secret[ST_SECRET_VARIABLE]), filled}, 2,
                            out);
    sl_release(cx, filled);
    return false;
}

bool st_secret_fill(sl_ctx *cx, sl_value secret, sl_str text, sl_value *out) {
    sl_value value = {0};
    bool ok = sl_string_new(cx, text, &value) &&
              sl_text_replace(cx, sl_list_items(secret)[ST_SECRET_TEMPLATE],
                              sl_short(ST_SECRET_MARKER), value, out);
    sl_release(cx, value);
    return ok;
}
