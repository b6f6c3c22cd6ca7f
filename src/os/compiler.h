/* compiler.h: has the system's `cc` make a shared object, and loads one.
 * All of it blocks. Failure is SL_FAULT_USAGE. */
#ifndef SL_OS_COMPILER_H
#define SL_OS_COMPILER_H

#include "base/buf.h"
#include "base/error.h"

bool sl_has_compiler(void);

/* Appends the object. It is for any processor of this family, and is linked to no library. */
bool sl_compile(sl_error *error, sl_str source, sl_buf *out);

/* Appends the file, if it and its folder are this user's and nobody else can write to either. */
bool sl_read_private(const char *folder, const char *name, sl_buf *out);

typedef struct sl_loaded {
    void *handle;
    int fd; /* while it is open, no other object can get this one's name */
} sl_loaded;

/* Gives the address of a symbol, which lasts until the object is unloaded. */
bool sl_load_object(sl_error *error, sl_str object, const char *symbol, sl_loaded *loaded,
                    void **out);

/* Accepts a zeroed one. */
void sl_unload_object(sl_loaded *loaded);

#endif
