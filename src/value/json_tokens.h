/* json_tokens.h: where the tokens of a JSON text start, and the messages for a bad text.
 * The text is indexed a window at a time, so the index is small and stays in the cache.
 * 1. No token crosses the edge of a window.
 * 2. A string that is handed out is closed, is UTF-8 and has no raw control character. Its escapes,
 *    and every other token, are for the caller to check. */
#ifndef SL_VALUE_JSON_TOKENS_H
#define SL_VALUE_JSON_TOKENS_H

#include "value/context.h"
#include "value/json_index.h"
#include "value/json_scan.h"

enum {
    SL_JSON_WINDOW_BYTES = 32 << 10
};

typedef struct sl_json_tokens {
    const uint32_t *next, *stop; /* offsets into the window; *stop is its length */
    const char *window, *window_end;
    const char *backslash;   /* the window's first that has not been read, or else its end */
    const char *start, *end; /* of the whole text */
    sl_ctx *cx;
    sl_json_index *index;
    bool failed; /* the context has the error */
} sl_json_tokens;

/* Borrows the text and the index, whose capacity is SL_JSON_WINDOW_BYTES. */
static inline sl_json_tokens sl_json_tokens_of(sl_ctx *cx, sl_json_index *index, sl_str text) {
    return (sl_json_tokens){.window_end = text.bytes,
                            .start = text.bytes,
                            .end = text.bytes + text.length,
                            .cx = cx,
                            .index = index};
}

/* Stands for the next token at the end of the text, or after a failure. It reads as a NUL, which no
 * rule expects, so only sl_json_fail_expected needs to tell those cases apart. */
extern const char sl_json_no_token[1];

const char *sl_json_take_from_next_window(sl_json_tokens *tokens);

static inline const char *sl_json_take(sl_json_tokens *tokens) {
    if (SL_UNLIKELY(tokens->next == tokens->stop))
        return sl_json_take_from_next_window(tokens);
    return tokens->window + *tokens->next++;
}

/* The last byte of the token just taken. */
static inline const char *sl_json_last_byte(const sl_json_tokens *tokens) {
    const char *last = tokens->window + *tokens->next - 1;
    while (SL_UNLIKELY(*last != '"' && sl_json_class_of(*last) == SL_JSON_BLANK))
        last--;
    return last;
}

/* Call it with the end of each string that has escapes. The others then need no scan. */
static inline void sl_json_seek_backslash(sl_json_tokens *tokens, const char *from) {
    const char *found = memchr(from, '\\', (size_t)(tokens->window_end - from));
    tokens->backslash = found ? found : tokens->window_end;
}

/* These record SL_FAULT_JSON with the line and column of `at`, and return false. */
SL_PRINTF(3, 4)
bool sl_json_fail_at(sl_json_tokens *tokens, const char *at, const char *format, ...);
bool sl_json_fail_expected(sl_json_tokens *tokens, const char *at, const char *expected);

#endif
