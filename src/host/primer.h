/* primer.h: Runlet, taught to a model that has never seen it. */
#ifndef SL_HOST_PRIMER_H
#define SL_HOST_PRIMER_H

#include "base/buf.h"

/* One commented example and the rules that it cannot show: enough to write a first program. Some
 * clients cut a description at 2,048 characters, and this stays well below that. */
extern const char sl_first_lesson[];

/* The whole language, with the signatures of its intrinsics. */
void sl_write_primer(sl_buf *out);

#endif
