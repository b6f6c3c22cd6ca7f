/* indent.h: JSON laid out for people. */
#ifndef SL_HOST_INDENT_H
#define SL_HOST_INDENT_H

#include "base/buf.h"

/* Appends valid JSON that has no white space, with each member and item on a line of its own. */
void sl_write_indented(sl_buf *out, sl_str json);

#endif
