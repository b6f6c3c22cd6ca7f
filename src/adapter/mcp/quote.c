#include "adapter/mcp/quote.h"

#include <unictype.h>
#include <unistr.h>

#include "value/json.h"
#include "wire/lines.h"
#include "wire/skim.h"

enum {
    SHORTEST_SECRET = 4,
    SHORTEST_SECRET_INSIDE_A_WORD = 8,
    QUOTE_BYTES = 200,
    PREVIEW_BYTES = 1000,
    TAIL_KEPT_BYTES = 8192,
    TAIL_SHOWN_BYTES = 700,
    ESCAPE = 0x1B
};

static bool is_word_byte(sl_str text, size_t at) {
    return at < text.length && uc_is_alnum((unsigned char)text.bytes[at]);
}

/* How many bytes at the start of `text` spell `value` as a JSON string would; 0 if none do. */
static size_t escaped_length(sl_str text, const char *value) {
    static const char plain[] = "\"\\/\n\r\t", letters[] = "\"\\/nrt";
    size_t at = 0;
    for (; *value; value++, at++) {
        const char *special = strchr(plain, *value);
        if (special && at + 1 < text.length && text.bytes[at] == '\\' &&
            text.bytes[at + 1] == letters[special - plain])
            at++;
        else if (at == text.length || text.bytes[at] != *value)
            return 0;
    }
    return at;
}

static size_t secret_count(const sl_mcp_settings *settings) {
    return settings->variable_count + settings->reference_count;
}

static const sl_mcp_variable *secret_of(const sl_mcp_settings *settings, size_t index) {
    return index < settings->variable_count
               ? &settings->variables[index]
               : &settings->references[index - settings->variable_count];
}

typedef struct sighting {
    const char *name; /* NULL if there is no secret here */
    size_t length;
} sighting;

/* The longest secret that lies at this place in the text. */
static sighting secret_at(const sl_mcp_settings *settings, sl_str text, size_t at) {
    sighting found = {NULL, SHORTEST_SECRET - 1};
    sl_str rest = {text.bytes + at, text.length - at};
    for (size_t i = 0; i < secret_count(settings); i++) {
        const sl_mcp_variable *secret = secret_of(settings, i);
        if (!secret->value || (secret->value[0] != rest.bytes[0] && rest.bytes[0] != '\\'))
            continue;
        sl_str value = sl_str_of(secret->value);
        size_t length =
            sl_str_starts_with(rest, value) ? value.length : escaped_length(rest, secret->value);
        bool is_word = (at == 0 || !is_word_byte(text, at - 1)) && !is_word_byte(rest, length);
        bool is_reference = i >= settings->variable_count;
        if (length > found.length &&
            (is_word || is_reference || length >= SHORTEST_SECRET_INSIDE_A_WORD))
            found = (sighting){secret->name, length};
    }
    return found;
}

/* The most bytes that a secret can take in a text. */
static size_t longest_secret(const sl_mcp_settings *settings) {
    size_t longest = 0;
    for (size_t i = 0; i < secret_count(settings); i++) {
        const char *value = secret_of(settings, i)->value;
        if (value && strlen(value) > longest)
            longest = strlen(value);
    }
    return 2 * longest;
}

/* Appends the bytes from `from` up to `to`. A secret that crosses either is still recognised. */
static void redact_part(sl_buf *out, const sl_mcp_settings *settings, sl_str text, size_t from,
                        size_t to) {
    for (size_t at = 0; at < to;) {
        sighting secret = secret_at(settings, text, at);
        if (at >= from && secret.name)
            sl_buf_printf(out, "${%s}", secret.name);
        else if (at >= from)
            sl_buf_add_char(out, text.bytes[at]);
        at += secret.name ? secret.length : 1;
    }
}

void sl_mcp_redact(sl_buf *out, const sl_mcp_settings *settings, sl_str text) {
    redact_part(out, settings, text, 0, text.length);
}

/* The length of a terminal's colour or cursor sequence at the start of `bytes`, or 0. */
static size_t control_sequence_length(sl_str bytes) {
    if (bytes.length < 2 || bytes.bytes[0] != ESCAPE || bytes.bytes[1] != '[')
        return 0;
    size_t length = 2;
    while (length < bytes.length && bytes.bytes[length] >= ' ' && bytes.bytes[length] < '@')
        length++;
    return length + (length < bytes.length);
}

static void add_printable(sl_buf *out, sl_str bytes) {
    for (size_t at = 0, width; at < bytes.length; at += width) {
        sl_str rest = {bytes.bytes + at, bytes.length - at};
        width = control_sequence_length(rest);
        if (width > 0)
            continue;
        ucs4_t character; /* U+FFFD for a bad byte */
        width = (size_t)u8_mbtouc(&character, (const uint8_t *)rest.bytes, rest.length);
        uint8_t encoded[4];
        int length = u8_uctomb(encoded, uc_is_cntrl(character) ? ' ' : character, sizeof encoded);
        sl_buf_add(out, (sl_str){(const char *)encoded, (size_t)length});
    }
}

void sl_mcp_quote(sl_buf *out, const sl_mcp_settings *settings, sl_str bytes) {
    sl_buf redacted = {0};
    size_t shown = sl_str_clip(bytes, QUOTE_BYTES).length;
    redact_part(&redacted, settings, bytes, 0, shown);
    add_printable(out, sl_buf_str(&redacted));
    if (shown < bytes.length)
        sl_buf_add(out, SL_STR("…"));
    sl_buf_free(&redacted);
}

void sl_mcp_preview(sl_buf *out, const sl_mcp_settings *settings, sl_value value) {
    sl_buf json = {0};
    sl_json_preview(&json, value, PREVIEW_BYTES + longest_secret(settings));
    size_t shown = sl_str_clip(sl_buf_str(&json), PREVIEW_BYTES).length;
    redact_part(out, settings, sl_buf_str(&json), 0, shown);
    if (shown < json.length)
        sl_buf_add(out, SL_STR("…"));
    sl_buf_free(&json);
}

void sl_mcp_tail_add(sl_mcp_tail *tail, const sl_mcp_settings *settings, sl_str bytes) {
    sl_buf *buf = &tail->bytes;
    size_t kept = TAIL_KEPT_BYTES + longest_secret(settings);
    sl_buf_add(buf, bytes);
    if (buf->length > 2 * kept) {
        memmove(buf->bytes, buf->bytes + buf->length - kept, kept);
        buf->length = kept;
        tail->is_cut = true;
    }
}

/* Leaves out stack frames, which would push the cause of a crash out of view. */
static void add_lines(sl_buf *out, sl_str text) {
    sl_lines lines = {.limit = SIZE_MAX};
    sl_str line;
    while (sl_lines_next(&lines, &text, true, &line)) {
        sl_str words = sl_skim_trim(line);
        bool is_frame = words.bytes > line.bytes && sl_str_starts_with(words, SL_STR("at "));
        if (words.length > 0 && !is_frame) {
            sl_buf_add(out, SL_STR("\n  "));
            add_printable(out, line);
        }
    }
}

void sl_mcp_tail_quote(sl_buf *out, const sl_mcp_settings *settings, const sl_mcp_tail *tail) {
    sl_buf redacted = {0}, lines = {0};
    sl_str bytes = sl_buf_str(&tail->bytes);
    /* The start of a cut tail may be the end of a secret. */
    redact_part(&redacted, settings, bytes, tail->is_cut ? longest_secret(settings) : 0,
                bytes.length);
    add_lines(&lines, sl_buf_str(&redacted));
    sl_str text = sl_buf_str(&lines);
    if (text.length > TAIL_SHOWN_BYTES) {
        size_t hidden = sl_str_clip(text, text.length - TAIL_SHOWN_BYTES).length;
        text = (sl_str){text.bytes + hidden, text.length - hidden};
        sl_buf_add(out, SL_STR("\n  …"));
    }
    sl_buf_add(out, text);
    sl_buf_free(&redacted);
    sl_buf_free(&lines);
}
