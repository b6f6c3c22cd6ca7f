#include "base/error.h"

#include <stdio.h>

bool sl_error_vset(sl_error *error, sl_fault fault, const char *format, va_list arguments) {
    /* Two spare bytes show whether the cut falls inside a character. */
    char text[SL_ERROR_MESSAGE_SIZE + 2];
    (void)vsnprintf(text, sizeof text, format, arguments);
    sl_str message = sl_str_clip(sl_str_of(text), SL_ERROR_MESSAGE_SIZE - 1);
    memcpy(error->message, message.bytes, message.length);
    error->message[message.length] = '\0';
    error->fault = fault;
    return false;
}

bool sl_error_set(sl_error *error, sl_fault fault, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    sl_error_vset(error, fault, format, arguments);
    va_end(arguments);
    return false;
}

bool sl_error_no_memory(sl_error *error) {
    return sl_error_set(error, SL_FAULT_LIMIT, "the system is out of memory");
}
