/* lines.h: cuts a stream's input into lines, looking at each byte once. It holds no bytes itself.
 * An sl_lines starts zeroed but for its limit. */
#ifndef SL_WIRE_LINES_H
#define SL_WIRE_LINES_H

#include "base/str.h"

typedef struct sl_lines {
    size_t limit;   /* the most bytes in a whole line */
    size_t scanned; /* how much of the unused input has no line feed */
    bool is_in_long_line;
} sl_lines;

typedef enum sl_line_kind {
    SL_LINE_NONE, /* what is left of the input must come again, with more after it */
    SL_LINE_WHOLE,
    SL_LINE_PIECE, /* a line over the limit comes in pieces, so that nobody need hold it */
    SL_LINE_LAST_PIECE
} sl_line_kind;

/* Takes the next line, without its LF or CRLF, off the front of *input. With `is_last`, the end of
 * the input ends a line too. */
sl_line_kind sl_lines_next(sl_lines *lines, sl_str *input, bool is_last, sl_str *line);

#endif
