#include "wire/lines.h"

sl_line_kind sl_lines_next(sl_lines *lines, sl_str *input, bool is_last, sl_str *line) {
    if (input->length == 0 && !(is_last && lines->is_in_long_line))
        return SL_LINE_NONE;
    const char *feed = memchr(input->bytes + lines->scanned, '\n', input->length - lines->scanned);
    size_t length = feed ? (size_t)(feed - input->bytes) : input->length;
    size_t used = length + (feed != NULL);
    length -= length > 0 && input->bytes[length - 1] == '\r';

    bool ends = feed || is_last;
    bool is_long = lines->is_in_long_line || length > lines->limit;
    if (!ends && !is_long) {
        lines->scanned = input->length;
        return SL_LINE_NONE;
    }
    *line = (sl_str){input->bytes, length};
    *input = (sl_str){input->bytes + used, input->length - used};
    lines->scanned = 0;
    lines->is_in_long_line = !ends;
    if (!is_long)
        return SL_LINE_WHOLE;
    return ends ? SL_LINE_LAST_PIECE : SL_LINE_PIECE;
}
