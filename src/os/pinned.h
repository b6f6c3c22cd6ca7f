/* pinned.h: a shared library that is loaded from the very file that was read and approved.
 * Failure is SL_FAULT_USAGE, and says the cause without repeating the path. */
#ifndef SL_OS_PINNED_H
#define SL_OS_PINNED_H

#include "base/error.h"

/* Gives the SHA-256 in hex that the contents have, or NULL, with an error, to refuse them. */
typedef const char *sl_approver(sl_error *error, sl_str contents, const void *data);

/* Refuses what is not a regular file, or is writable by everyone. Loading runs the library's
 * initialisers, and it is never unloaded. */
bool sl_pinned_load(sl_error *error, const char *path, sl_approver *approve, const void *data,
                    void **library);

/* Of the file itself, not of a library that it depends on. */
bool sl_pinned_find(sl_error *error, void *library, const char *name, void **function);

#endif
