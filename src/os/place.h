/* place.h: files that are reached with no symbolic link followed. These block.
 * A path is absolute and has no `.`, `..` or empty step. Failure is SL_FAULT_SYSTEM, and says the
 * cause without repeating the path. */
#ifndef SL_OS_PLACE_H
#define SL_OS_PLACE_H

#include <sys/stat.h>

#include "base/buf.h"
#include "base/error.h"

/* A name in an open folder, which no later renaming of folders can move. */
typedef struct sl_place {
    int folder;
    const char *name; /* the end of the path */
} sl_place;

/* Borrows the path. Close the place only if this succeeds. */
bool sl_place_open(sl_error *error, const char *path, sl_place *out);
void sl_place_close(const sl_place *place);

/* Refuses what is there under the name and this suffix, unless it is a regular file with one name.
 * If nothing is, *out is zeroed. */
bool sl_place_examine(sl_error *error, const sl_place *place, const char *suffix, struct stat *out);

/* Appends the contents of such a file, if they are at most `max_bytes`. */
bool sl_place_read(sl_error *error, const sl_place *place, size_t max_bytes, sl_buf *out);

/* Puts a whole, flushed file there by one rename, with the permissions of the one that it replaces.
 * A file named `temporary` is used meanwhile, and replaced if an earlier try left it. *has_renamed
 * tells whether a failure came too late to leave the old contents. */
bool sl_place_write(sl_error *error, const sl_place *place, const char *temporary, sl_str contents,
                    bool *has_renamed);

#endif
