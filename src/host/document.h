/* document.h: a settings file, as people and editors save it: JSON, with comments, trailing commas
 * and a byte order mark allowed. */
#ifndef SL_HOST_DOCUMENT_H
#define SL_HOST_DOCUMENT_H

#include "os/file.h"
#include "value/json.h"

/* Reads a file that must be UTF-8; "-" is standard input. One that was saved as UTF-16 is refused
 * by that name. Failure is SL_FAULT_USAGE. */
bool sl_text_file_read(sl_error *error, const char *path, sl_file *out);

/* `flags` are those of sl_json_read. Failure is SL_FAULT_USAGE, and starts with the path. */
bool sl_document_read(sl_error *error, sl_ctx *cx, const char *path, unsigned flags, sl_value *out);

#endif
