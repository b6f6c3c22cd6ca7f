/* native.h: a program's native code, for runs of any of its entries. It starts zeroed.
 * Failure is SL_FAULT_USAGE. */
#ifndef SL_HOST_STAAL_NATIVE_H
#define SL_HOST_STAAL_NATIVE_H

#include "os/compiler.h"
#include "staal/program.h"
#include "value/digest.h"
#include "vm/compiled/compiled.h"
#include "vm/compiled/emit.h"

typedef struct st_native {
    sl_emission emission;
    char key[SL_SHA256_HEX_SIZE]; /* of all that the object is made from */
    sl_buf object;
    sl_loaded loaded;
    sl_compiled compiled;
} st_native;

/* Sets the emission and the key. */
bool st_native_emit(sl_error *error, const st_program *program, st_native *native);

/* Then the object: from the user's cache, or else from `cc`. */
bool st_native_obtain(sl_error *error, st_native *native);

/* Of an object that was made for that key. Whoever runs it may then set `is_interrupted`. */
bool st_native_load(sl_error *error, sl_str object, st_native *native);

/* For a run on the main thread, whose stack this enlarges if need be. NULL if the stack could still
 * be too small, so that the interpreter must do it all. */
const sl_compiled *st_native_for_depth(const st_native *native, int64_t max_depth);

void st_native_free(st_native *native);

#endif
