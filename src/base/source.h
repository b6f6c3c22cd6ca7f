/* source.h: a text that people or models wrote, and places in it. */
#ifndef SL_BASE_SOURCE_H
#define SL_BASE_SOURCE_H

#include "base/str.h"

/* A half-open range of bytes. */
typedef struct sl_span {
    uint32_t start, end;
} sl_span;

/* Borrows both. The text is as submitted, so it may not be UTF-8, and may start with a byte order
 * mark, which takes no column. */
typedef struct sl_source {
    const char *name;
    sl_str text;
} sl_source;

/* Both count from 1; a column counts code points, and each byte that is not UTF-8 as one. */
typedef struct sl_position {
    uint32_t line, column;
} sl_position;

/* The place last asked for, so that asking in source order reads the text once. Starts zeroed. */
typedef struct sl_source_cursor {
    uint32_t offset;
    sl_position position;
} sl_source_cursor;

/* An offset past the end stands for the end. */
sl_position sl_source_position(const sl_source *source, uint32_t offset);
sl_position sl_source_seek(const sl_source *source, sl_source_cursor *cursor, uint32_t offset);

/* The offset of the first character: past the byte order mark, if there is one. */
static inline uint32_t sl_source_start(const sl_source *source) {
    return sl_str_starts_with(source->text, SL_STR("\xEF\xBB\xBF")) ? 3 : 0;
}

static inline sl_str sl_source_slice(const sl_source *source, sl_span span) {
    sl_str text = {source->text.bytes + span.start, span.end - span.start};
    return text;
}

enum {
    SL_NOT_UTF8 = 0x110000 /* no code point */
};

/* Reads the character at an offset before the end, and gives its size in bytes. A byte that starts
 * no character is read alone, as SL_NOT_UTF8. */
uint32_t sl_source_read(const sl_source *source, uint32_t offset, uint32_t *character);

#endif
