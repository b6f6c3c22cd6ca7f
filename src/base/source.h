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

/* Both count from 1; a column counts code points. */
typedef struct sl_position {
    uint32_t line, column;
} sl_position;

sl_position sl_source_position(const sl_source *source, uint32_t offset);

#endif
