/* store.h: where a journal's bytes are kept, by one owner at a time. This is the seam at which
 * tests put a disk that crashes. A failure names the store and the cause. */
#ifndef SL_OS_STORE_H
#define SL_OS_STORE_H

#include "base/error.h"

typedef struct sl_store sl_store;

struct sl_store {
    const char *name;
    /* All that it held when opened, followed by 64 readable bytes. It lasts until the store is
     * closed, though a part that has been truncated may then read as anything. */
    bool (*read)(sl_error *error, sl_store *store, sl_str *out);
    /* On failure, any part of the bytes may have been added. */
    bool (*append)(sl_error *error, sl_store *store, sl_str bytes);
    bool (*truncate)(sl_error *error, sl_store *store, size_t length);
    bool (*sync)(sl_error *error, sl_store *store);
    /* With `discard`, a store that this owner created is removed. */
    void (*close)(sl_store *store, bool discard);
};

/* A file that only its user can read, locked until it is closed or the process dies. With `create`
 * it must not exist, and is durable in its folder from its first sync; otherwise it must. */
bool sl_file_store_open(sl_error *error, const char *path, bool create, sl_store **out);

/* For reading such a file as it is now, whoever holds it. Truncating it and syncing it do nothing.
 */
bool sl_file_store_peek(sl_error *error, const char *path, sl_store **out);

/* Whether some owner has it. One that tries to take it at this very moment finds it locked. */
bool sl_file_store_is_held(const char *path);

#endif
