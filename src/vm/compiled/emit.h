/* emit.h: C from typed code. It holds only numbers and our own names, and no text of the program.
 */
#ifndef SL_VM_COMPILED_EMIT_H
#define SL_VM_COMPILED_EMIT_H

#include "base/buf.h"
#include "vm/code.h"

typedef struct sl_emission {
    sl_buf text; /* to follow the prelude */
    uint32_t function_count;
    uint32_t largest_frame; /* of those, in the VM's bytes */
} sl_emission;

/* Fills a zeroed one. A lack of memory shows in its text. */
void sl_emit_c(const sl_code *code, sl_emission *out);

/* Appends what comes before that text. It needs only the compiler's own headers. */
void sl_emit_prelude(sl_buf *out);

/* Changes whenever the prelude does. */
extern const char sl_prelude_sha256[];

#endif
