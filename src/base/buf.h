/* buf.h: a growing byte buffer. A zeroed sl_buf is empty and ready.
 * Running out of memory sets `failed` for good, so a writer checks once, at the end. */
#ifndef SL_BASE_BUF_H
#define SL_BASE_BUF_H

#include <stdarg.h>

#include "base/str.h"

typedef struct sl_buf {
    char *bytes;
    size_t length, capacity;
    bool failed;
} sl_buf;

void sl_buf_free(sl_buf *buf);
bool sl_buf_grow(sl_buf *buf, size_t extra);

/* Makes room for `extra` bytes after `length`. */
static inline bool sl_buf_reserve(sl_buf *buf, size_t extra) {
    return SL_LIKELY(extra <= buf->capacity - buf->length) || sl_buf_grow(buf, extra);
}

static inline void sl_buf_add(sl_buf *buf, sl_str text) {
    if (text.length > 0 && sl_buf_reserve(buf, text.length)) {
        memcpy(buf->bytes + buf->length, text.bytes, text.length);
        buf->length += text.length;
    }
}

static inline void sl_buf_add_char(sl_buf *buf, char byte) {
    if (sl_buf_reserve(buf, 1))
        buf->bytes[buf->length++] = byte;
}

static inline void sl_buf_add_cstr(sl_buf *buf, const char *terminated) {
    sl_buf_add(buf, sl_str_of(terminated));
}

SL_PRINTF(2, 3) void sl_buf_printf(sl_buf *buf, const char *format, ...);
SL_PRINTF(2, 0) void sl_buf_vprintf(sl_buf *buf, const char *format, va_list arguments);

/* The contents, valid until the next change. */
static inline sl_str sl_buf_str(const sl_buf *buf) {
    sl_str text = {buf->bytes ? buf->bytes : "", buf->length};
    return text;
}

/* Likewise, with a NUL after them; "" if that cannot be added. */
const char *sl_buf_cstr(sl_buf *buf);

#endif
