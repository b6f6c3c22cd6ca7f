#include "base/buf.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    FIRST_CAPACITY = 256
};

void sl_buf_free(sl_buf *buf) {
    free(buf->bytes);
    *buf = (sl_buf){0};
}

bool sl_buf_grow(sl_buf *buf, size_t extra) {
    size_t capacity = buf->capacity ? buf->capacity * 2 : FIRST_CAPACITY;
    if (capacity - buf->length < extra)
        capacity = buf->length + extra;
    char *bytes = buf->failed || extra > SIZE_MAX / 4 ? NULL : realloc(buf->bytes, capacity);
    if (!bytes) {
        buf->failed = true;
        return false;
    }
    buf->bytes = bytes;
    buf->capacity = capacity;
    return true;
}

void sl_buf_vprintf(sl_buf *buf, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    size_t length = (size_t)vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (sl_buf_reserve(buf, length + 1)) {
        (void)vsnprintf(buf->bytes + buf->length, length + 1, format, arguments);
        buf->length += length;
    }
}

void sl_buf_printf(sl_buf *buf, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    sl_buf_vprintf(buf, format, arguments);
    va_end(arguments);
}

const char *sl_buf_cstr(sl_buf *buf) {
    if (!sl_buf_reserve(buf, 1))
        return "";
    buf->bytes[buf->length] = '\0';
    return buf->bytes;
}
