/* printable.h: text that others wrote, made fit to show. */
#ifndef SL_HOST_PRINTABLE_H
#define SL_HOST_PRINTABLE_H

#include "base/buf.h"

/* Appends the text as valid UTF-8 that no terminal acts on. Line feeds and tabs stay; other control
 * characters become \uXXXX, so JSON stays JSON of the same value. */
void sl_write_printable(sl_buf *out, sl_str text);

/* Likewise on one line, with runs of white space as one space, and "…" after `limit` bytes. */
void sl_write_summary(sl_buf *out, sl_str text, size_t limit);

/* Appends what a POSIX shell reads as one word with exactly these bytes, none of which is NUL. */
void sl_write_shell_word(sl_buf *out, sl_str word);

/* Appends a JSON string of text that may not be UTF-8, such as a path. */
void sl_write_json_text(sl_buf *out, sl_str text);

#endif
