/* Writes values as JSON. */
#include "value/dict.h"
#include "value/json_output.h"
#include "value/json_scan.h"

enum {
    ESCAPE_MAX_BYTES = 6,
    PIECE_BYTES = 4096, /* of a string, for which room is made at once */
    STEPS_PER_NUMBER = 4 * SL_STEPS_PER_VISIT
};

/* ---- Strings and scalars. ---- */

static char *write_escape(char *to, unsigned char byte, bool for_toon) {
    static const char letters['\\' + 1] = {['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
                                           ['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't'};
    *to++ = '\\';
    if (letters[byte] && !(for_toon && (byte == '\b' || byte == '\f'))) {
        *to++ = letters[byte];
        return to;
    }
    to = mempcpy(to, "u00", 3);
    *to++ = (char)('0' + byte / 16);
    *to++ = "0123456789abcdef"[byte % 16];
    return to;
}

/* Appends at most PIECE_BYTES of a string. */
static void add_piece(sl_buf *buf, sl_str piece, bool for_toon) {
    if (!sl_buf_reserve(buf, piece.length * ESCAPE_MAX_BYTES))
        return;
    char *to = buf->bytes + buf->length;
    for (const char *at = piece.bytes, *end = at + piece.length;;) {
        size_t plain = sl_json_copy_plain(to, at, end);
        to += plain;
        at += plain;
        if (at == end)
            break;
        to = write_escape(to, (unsigned char)*at++, for_toon);
    }
    buf->length = (size_t)(to - buf->bytes);
}

static sl_str piece_at(sl_str text, size_t offset) {
    size_t rest = text.length - offset;
    return (sl_str){text.bytes + offset, rest < PIECE_BYTES ? rest : PIECE_BYTES};
}

static void add_escaped(sl_buf *buf, sl_str text) {
    for (size_t offset = 0; offset < text.length; offset += PIECE_BYTES)
        add_piece(buf, piece_at(text, offset), false);
}

void sl_json_write_string(sl_buf *out, sl_str text) {
    sl_buf_add_char(out, '"');
    add_escaped(out, text);
    sl_buf_add_char(out, '"');
}

bool sl_output_string(sl_output *out, sl_str text) {
    sl_buf *buf = out->buf;
    sl_buf_add_char(buf, '"');
    for (size_t offset = 0; offset < text.length; offset += PIECE_BYTES) {
        size_t before = buf->length;
        sl_str piece = piece_at(text, offset);
        add_piece(buf, piece, out->for_toon);
        /* An escape costs about a step for each byte that it adds. */
        size_t added = buf->failed ? 0 : buf->length - before - piece.length;
        if (!sl_output_charge(out, piece.length / SL_BYTES_PER_STEP + 2 * added, 0))
            return false;
    }
    sl_buf_add_char(buf, '"');
    return true;
}

static sl_str scalar_text(sl_value value, char room[SL_NUMBER_TEXT_SIZE]) {
    switch (sl_tag_of(value)) {
    case SL_TAG_INTEGER:
        return sl_integer_text(value.as.integer, room);
    case SL_TAG_NUMBER:
        return sl_number_text(value.as.number, room);
    case SL_TAG_WIDE:
        return (sl_str){value.as.wide->digits, value.as.wide->length};
    case SL_TAG_BOOLEAN:
        return value.as.bits ? SL_STR("true") : SL_STR("false");
    default:
        return SL_STR("null");
    }
}

bool sl_output_scalar(sl_output *out, sl_value value) {
    if (sl_tag_of(value) == SL_TAG_BYTES)
        return sl_fail(out->cx, SL_FAULT_NO_TEXT, "Bytes have no text or JSON");
    if (sl_tag_of(value) == SL_TAG_CAPABILITY)
        return sl_fail(out->cx, SL_FAULT_INTERNAL, "a capability was about to leave the run");
    char room[SL_NUMBER_TEXT_SIZE];
    sl_str text = scalar_text(value, room);
    sl_buf_add(out->buf, text);
    if (out->is_exact && value.head == SL_TAG_NUMBER && !memchr(text.bytes, '.', text.length) &&
        !memchr(text.bytes, 'e', text.length))
        sl_buf_add(out->buf, SL_STR(".0"));
    return sl_spend(out->cx, value.head == SL_TAG_NUMBER ? STEPS_PER_NUMBER
                                                         : text.length / SL_BYTES_PER_STEP);
}

bool sl_output_enter(sl_output *out, unsigned depth) {
    if (depth >= SL_JSON_WRITE_DEPTH)
        return sl_fail(out->cx, SL_FAULT_NO_TEXT,
                       "a value that is nested more than %d deep has no text or JSON",
                       SL_JSON_WRITE_DEPTH);
    return !out->buf->failed || sl_error_no_memory(&out->cx->error);
}

bool sl_output_finish(sl_output *out, bool ok) {
    ok = ok && (!out->buf->failed || sl_error_no_memory(&out->cx->error)) &&
         sl_output_charge(out, 0, 0);
    if (!ok)
        out->buf->length = out->start;
    return ok;
}

/* ---- Values. ---- */

/* A short string with nothing to escape is copied as the two words that it is. */
static inline bool write_string(sl_output *out, const sl_value *string) {
    sl_buf *buf = out->buf;
    if (sl_is_short(*string) && buf->capacity - buf->length > sizeof *string) {
        size_t length = string->head & SL_SHORT_MAX;
        /* The zeros that pad it are special too, so the first special byte should be its end. */
        uint64_t low = sl_json_special_bytes(string->head),
                 high = sl_json_special_bytes(string->as.bits);
        size_t bit = low ? __builtin_ctzll(low) : 64 + (high ? __builtin_ctzll(high) : 64);
        if (bit / 8 == length + 1) {
            char *to = memcpy(buf->bytes + buf->length, string, sizeof *string);
            to[0] = to[length + 1] = '"';
            buf->length += length + 2;
            return true;
        }
    }
    return sl_output_string(out, sl_string_of(string));
}

static bool write_list(sl_output *out, sl_value list, unsigned depth);
static bool write_object(sl_output *out, sl_value object, unsigned depth);

static inline bool write_value(sl_output *out, const sl_value *value, unsigned depth) {
    if (!sl_output_charge(out, SL_STEPS_PER_VISIT, 0))
        return false;
    if (sl_is_string(*value))
        return write_string(out, value);
    if (!(value->head & SL_TAG_CONTAINER))
        return sl_output_scalar(out, *value);
    return sl_output_enter(out, depth) &&
           (sl_is_list(*value) ? write_list(out, *value, depth + 1)
                               : write_object(out, *value, depth + 1));
}

static bool write_list(sl_output *out, sl_value list, unsigned depth) {
    sl_buf_add_char(out->buf, '[');
    for (size_t i = 0; i < sl_length(list); i++) {
        if (i > 0)
            sl_buf_add_char(out->buf, ',');
        if (!write_value(out, &sl_list_items(list)[i], depth))
            return false;
    }
    sl_buf_add_char(out->buf, ']');
    return true;
}

static bool write_object(sl_output *out, sl_value object, unsigned depth) {
    sl_entries entries;
    if (!sl_entries_open(out->cx, object, &entries))
        return false;
    bool ok = true;
    sl_buf_add_char(out->buf, '{');
    for (size_t i = 0; ok && i < entries.count; i++) {
        if (i > 0)
            sl_buf_add_char(out->buf, ',');
        ok = write_string(out, &entries.keys[i]);
        sl_buf_add_char(out->buf, ':');
        ok = ok && write_value(out, &entries.values[i], depth);
    }
    sl_buf_add_char(out->buf, '}');
    sl_entries_close(out->cx, &entries);
    return ok;
}

bool sl_output_value(sl_output *out, const sl_value *value, unsigned depth) {
    return write_value(out, value, depth);
}

bool sl_json_write(sl_ctx *cx, sl_buf *out, sl_value value) {
    sl_output output = {cx, out, out->length};
    return sl_output_finish(&output, write_value(&output, &value, 0));
}

bool sl_json_write_exact(sl_ctx *cx, sl_buf *out, sl_value value) {
    sl_output output = {cx, out, out->length, .is_exact = true};
    return sl_output_finish(&output, write_value(&output, &value, 0));
}

bool sl_json_encode(sl_ctx *cx, sl_value value, sl_value *out) {
    sl_buf text = {0};
    bool ok = sl_json_write(cx, &text, value) && sl_string_new(cx, sl_buf_str(&text), out);
    sl_buf_free(&text);
    return ok;
}

/* ---- Previews. These stop, giving false, once the buffer's length would pass `stop`. ---- */

static bool preview_value(sl_buf *out, const sl_value *value, size_t stop, unsigned depth);

static size_t room_before(const sl_buf *out, size_t stop) {
    return out->length < stop && !out->failed ? stop - out->length : 0;
}

static bool preview_string(sl_buf *out, sl_str text, size_t stop) {
    sl_str shown = sl_str_clip(text, room_before(out, stop));
    sl_buf_add_char(out, '"');
    add_escaped(out, shown);
    if (shown.length == text.length)
        sl_buf_add_char(out, '"');
    return shown.length == text.length;
}

/* Only the digits of a very long integer are ever cut. */
static bool preview_scalar(sl_buf *out, sl_value value, size_t stop) {
    char room[SL_NUMBER_TEXT_SIZE];
    sl_str text = scalar_text(value, room);
    sl_str shown = text.length > sizeof room ? sl_str_clip(text, room_before(out, stop)) : text;
    sl_buf_add(out, shown);
    return shown.length == text.length;
}

static bool preview_list(sl_buf *out, sl_value list, size_t stop, unsigned depth) {
    sl_buf_add_char(out, '[');
    for (size_t i = 0; i < sl_length(list); i++) {
        if (i > 0)
            sl_buf_add_char(out, ',');
        if (!preview_value(out, &sl_list_items(list)[i], stop, depth))
            return false;
    }
    sl_buf_add_char(out, ']');
    return true;
}

/* Compares no more of two keys than could be shown. */
static bool comes_before(const sl_value *a, const sl_value *b, size_t room) {
    sl_str left = sl_string_of(a), right = sl_string_of(b);
    left.length = left.length < room ? left.length : room;
    right.length = right.length < room ? right.length : room;
    return sl_str_compare(left, right) < 0;
}

/* Sorting a large dictionary would take time by its size, so it shows a sample of its keys. */
static bool preview_object(sl_buf *out, sl_value object, size_t stop, unsigned depth) {
    enum {
        SAMPLE_MAX = SL_RECORD_MAX
    };
    struct entry {
        const sl_value *key, *value;
    } sample[SAMPLE_MAX], entry;
    size_t count = 0, cursor = 0, room = room_before(out, stop);
    while (count < SAMPLE_MAX && (entry.value = sl_object_next(object, &cursor, &entry.key))) {
        size_t at = count++;
        for (; at > 0 && comes_before(entry.key, sample[at - 1].key, room); at--)
            sample[at] = sample[at - 1];
        sample[at] = entry;
    }
    sl_buf_add_char(out, '{');
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            sl_buf_add_char(out, ',');
        if (!preview_value(out, sample[i].key, stop, depth))
            return false;
        sl_buf_add_char(out, ':');
        if (!preview_value(out, sample[i].value, stop, depth))
            return false;
    }
    bool whole = !sl_object_next(object, &cursor, &entry.key);
    sl_buf_add_char(out, whole ? '}' : ',');
    return whole;
}

static bool preview_value(sl_buf *out, const sl_value *value, size_t stop, unsigned depth) {
    enum {
        DEPTH_MAX = 32
    };
    if (room_before(out, stop) == 0 || depth > DEPTH_MAX)
        return false;
    switch (sl_kind_of(*value)) {
    case SL_STRING:
        return preview_string(out, sl_string_of(value), stop);
    case SL_LIST:
        return preview_list(out, *value, stop, depth + 1);
    case SL_OBJECT:
        return preview_object(out, *value, stop, depth + 1);
    case SL_BYTES:
        sl_buf_printf(out, "<%zu bytes>", sl_length(*value));
        return true;
    default:
        return preview_scalar(out, *value, stop);
    }
}

void sl_json_preview(sl_buf *out, sl_value value, size_t limit) {
    size_t stop = limit < SIZE_MAX - out->length ? out->length + limit : SIZE_MAX;
    if (!preview_value(out, &value, stop, 0))
        sl_buf_add(out, SL_STR("…"));
}
