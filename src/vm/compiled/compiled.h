/* compiled.h: functions of typed code that run as machine code, made from emitted C.
 * They count statements and depth, and fail, exactly as the interpreter does. They never wait, and
 * do not return to the loop, so nothing else runs meanwhile. */
#ifndef SL_VM_COMPILED_COMPILED_H
#define SL_VM_COMPILED_COMPILED_H

#include "vm/compiled/call.h"
#include "vm/machine.h"

/* The one symbol that the emitted C defines. It takes the imports, and gives the entries, of which
 * the last has no function. */
#define SL_COMPILED_SYMBOL "sluice_bind"
typedef const sl_compiled_entry *sl_compiled_binder(void (*const *imports)(void));

typedef struct sl_compiled {
    const sl_compiled_entry *entries;
    /* Asked every few million steps. With true, the run is cancelled. May be NULL. */
    bool (*is_interrupted)(void *data);
    void *data;
} sl_compiled;

const sl_compiled_entry *sl_compiled_bind(sl_compiled_binder *binder);

/* Has the code enter those functions in place of its own, from which they were emitted. It borrows
 * `compiled`, and has not begun to run. */
void sl_compiled_attach(sl_code *code, const sl_compiled *compiled);

/* For the interpreter, in the frame of a function that starts with this COMPILED. Gives the result.
 * With none, machine->at has failed with *failure, or if that is none with the context's fault. */
sl_value sl_do_compiled(sl_machine *machine, sl_task *task, const sl_instruction *at,
                        sl_value *failure);

#endif
