#include "value/json_tokens.h"

#include <unistr.h>

#include "base/source.h"

enum {
    STEPS_PER_TOKEN = 3,
    QUOTED_BYTES = 32 /* of an unexpected token */
};

const char sl_json_no_token[1] = "";

bool sl_json_fail_at(sl_json_tokens *tokens, const char *at, const char *format, ...) {
    sl_error *error = &tokens->cx->error;
    va_list arguments;
    va_start(arguments, format);
    sl_error_vset(error, SL_FAULT_JSON, format, arguments);
    va_end(arguments);
    sl_source source = {"", {tokens->start, (size_t)(tokens->end - tokens->start)}};
    sl_position position = sl_source_position(&source, (uint32_t)(at - tokens->start));
    tokens->failed = true;
    return sl_error_set(error, SL_FAULT_JSON, "invalid JSON at line %u, column %u: %s",
                        position.line, position.column, error->message);
}

static bool is_printable_ascii(char byte) {
    return byte >= ' ' && byte <= '~';
}

bool sl_json_fail_expected(sl_json_tokens *tokens, const char *at, const char *expected) {
    const char *end = tokens->end;
    if (tokens->failed)
        return false;
    if (at == sl_json_no_token)
        return sl_json_fail_at(tokens, end, "expected %s, but the text ends", expected);
    if (*at == '"')
        return sl_json_fail_at(tokens, at, "expected %s, found a string", expected);
    if (is_printable_ascii(*at)) {
        int length = 1;
        while (!sl_json_class_of(*at) && length < QUOTED_BYTES && at + length < end &&
               !sl_json_class_of(at[length]) && is_printable_ascii(at[length]))
            length++;
        return sl_json_fail_at(tokens, at, "expected %s, found `%.*s`", expected, length, at);
    }
    ucs4_t point;
    if (u8_mbtoucr(&point, (const uint8_t *)at, (size_t)(end - at)) < 0)
        return sl_json_fail_at(tokens, at, "the byte 0x%02X is not UTF-8", (unsigned char)*at);
    return sl_json_fail_at(tokens, at, "expected %s, found U+%04X", expected, point);
}

/* The length of a window that probably ends outside any string, which simdjson then confirms. */
static size_t guess_window(const char *window, size_t rest) {
    if (rest <= SL_JSON_WINDOW_BYTES)
        return rest;
    size_t length = SL_JSON_WINDOW_BYTES;
    for (const char *quote; (quote = memrchr(window, '"', length));) {
        length = (size_t)(quote - window);
        if (length == 0)
            return 0;
        /* After a sign or a blank it most likely opens a string, and otherwise closes one. */
        if (quote[-1] != '\\')
            return sl_json_class_of(quote[-1]) & (SL_JSON_SIGN | SL_JSON_BLANK) ? length
                                                                                : length + 1;
    }
    const char *comma = memrchr(window, ',', length);
    return comma ? (size_t)(comma - window) : 0;
}

/* The end of the string that opens at `at`, or else the place of a flaw and what that is. */
static const char *check_string(const char *at, const char *end, const char **flaw) {
    const char *stop = sl_json_find_string_stop(at + 1, end);
    const uint8_t *bad = u8_check((const uint8_t *)at, (size_t)(stop - at));
    if (bad) {
        *flaw = "the string is not UTF-8";
        return (const char *)bad;
    }
    if (stop == end) {
        *flaw = "the string is never closed";
        return at;
    }
    if (*stop == '"')
        return stop + 1;
    *flaw = *stop == '\n' || *stop == '\r' ? "the line ends inside a string; close it, or write \\n"
                                           : "a control character in a string must be escaped";
    return stop;
}

/* Indexes the window a token at a time, for what simdjson cannot do: it does not say where a flaw
 * is, and takes no token longer than its capacity. The window stops short of a flawed string, so
 * that a mistake in the tokens before it is reported first. */
static size_t index_slowly(sl_json_tokens *tokens, uint32_t *offsets) {
    const char *at = tokens->window, *end = tokens->end;
    size_t count = 0;
    while (at < end && at - tokens->window < SL_JSON_WINDOW_BYTES) {
        const char *after = at + 1, *flaw = NULL;
        if (*at == '"')
            after = check_string(at, end, &flaw);
        else if (!sl_json_class_of(*at))
            after = sl_json_skip_word(at, end);
        if (flaw) {
            if (count == 0)
                sl_json_fail_at(tokens, after, "%s", flaw);
            break;
        }
        offsets[count++] = (uint32_t)(at - tokens->window);
        at = sl_json_skip_blanks(after, end);
    }
    tokens->window_end = at;
    return count;
}

const char *sl_json_take_from_next_window(sl_json_tokens *tokens) {
    const char *previous_end = tokens->window_end;
    const char *window = sl_json_skip_blanks(previous_end, tokens->end);
    if (window == tokens->end || tokens->failed)
        return sl_json_no_token;
    uint32_t *offsets = sl_json_index_offsets(tokens->index);
    size_t length = guess_window(window, (size_t)(tokens->end - window));
    size_t count = length > 0 ? sl_json_index_fill(tokens->index, window, length) : 0;
    tokens->window = window;
    tokens->window_end = window + length;
    if (count == 0)
        count = index_slowly(tokens, offsets);
    size_t bytes = (size_t)(tokens->window_end - previous_end);
    if (tokens->failed ||
        !sl_spend(tokens->cx, count * STEPS_PER_TOKEN + bytes / SL_BYTES_PER_STEP)) {
        tokens->failed = true;
        return sl_json_no_token;
    }
    offsets[count] = (uint32_t)(tokens->window_end - window);
    sl_json_seek_backslash(tokens, window);
    tokens->next = offsets + 1;
    tokens->stop = offsets + count;
    return window;
}
