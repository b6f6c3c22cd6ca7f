/* The store that is a file. */
#include "os/store.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/file.h"

typedef struct file_store {
    sl_store store;
    int fd;
    bool was_created, is_in_folder; /* durably */
    sl_file contents;
    char path[];
} file_store;

static file_store *file_of(sl_store *store) {
    return SL_CONTAINER_OF(store, file_store, store);
}

static bool fail(sl_error *error, sl_fault fault, const char *doing, const char *path) {
    return sl_error_set(error, fault, "cannot %s the journal %s: %s", doing, path, strerror(errno));
}

static bool file_read(sl_error *error, sl_store *store, sl_str *out) {
    (void)error;
    *out = file_of(store)->contents.text;
    return true;
}

static bool file_append(sl_error *error, sl_store *store, sl_str bytes) {
    return sl_write_all(file_of(store)->fd, bytes) ||
           fail(error, SL_FAULT_JOURNAL, "write", store->name);
}

/* A mapped page beyond the file's end cannot be read, and the padding may lie in one. */
static bool blank_pages_after(const sl_file *contents, size_t length) {
    size_t page = (size_t)getpagesize(), kept = (length + page - 1) / page * page;
    return kept >= contents->mapped_bytes ||
           mmap(contents->memory + kept, contents->mapped_bytes - kept, PROT_READ,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

static bool file_truncate(sl_error *error, sl_store *store, size_t length) {
    file_store *file = file_of(store);
    return (blank_pages_after(&file->contents, length) &&
            TEMP_FAILURE_RETRY(ftruncate(file->fd, (off_t)length)) == 0) ||
           fail(error, SL_FAULT_JOURNAL, "truncate", store->name);
}

static bool sync_folder(sl_error *error, const char *path) {
    char *copy = strdup(path);
    int fd = copy ? open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    bool ok = (fd >= 0 && TEMP_FAILURE_RETRY(fsync(fd)) == 0) ||
              fail(error, SL_FAULT_JOURNAL, "sync the folder of", path);
    if (fd >= 0)
        (void)close(fd);
    free(copy);
    return ok;
}

static bool file_sync(sl_error *error, sl_store *store) {
    file_store *file = file_of(store);
    if (TEMP_FAILURE_RETRY(fdatasync(file->fd)) != 0)
        return fail(error, SL_FAULT_JOURNAL, "sync", store->name);
    return file->is_in_folder || (file->is_in_folder = sync_folder(error, file->path));
}

static void file_close(sl_store *store, bool discard) {
    file_store *file = file_of(store);
    if (discard && file->was_created)
        (void)unlink(file->path);
    /* Closing would not release the lock while a child that has yet to exec shares it. */
    (void)flock(file->fd, LOCK_UN);
    (void)close(file->fd);
    sl_file_free(&file->contents);
    free(file);
}

static bool map_contents(sl_error *error, file_store *file) {
    struct stat status;
    if (fstat(file->fd, &status) != 0)
        return fail(error, SL_FAULT_USAGE, "read", file->path);
    if (!S_ISREG(status.st_mode))
        return sl_error_set(error, SL_FAULT_USAGE, "the journal %s is not a regular file",
                            file->path);
    errno = sl_file_map(file->fd, (size_t)status.st_size, &file->contents);
    return errno == 0 || fail(error, SL_FAULT_USAGE, "read", file->path);
}

/* Unlike a record lock, flock also keeps out a second runtime in this process. */
static bool lock(sl_error *error, const file_store *file) {
    if (flock(file->fd, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno != EWOULDBLOCK)
        return fail(error, SL_FAULT_USAGE, "lock", file->path);
    return sl_error_set(error, SL_FAULT_USAGE,
                        "the journal %s is locked: another process is using it", file->path);
}

static bool fail_to_open(sl_error *error, const char *path, bool create) {
    if (errno != EEXIST)
        return fail(error, SL_FAULT_USAGE, create ? "create" : "open", path);
    return sl_error_set(error, SL_FAULT_USAGE,
                        "the journal %s already exists: resume its run, or name a new file", path);
}

static bool open_file(sl_error *error, const char *path, int flags, sl_store **out) {
    size_t path_size = strlen(path) + 1;
    bool create = flags & O_CREAT;
    file_store *file = malloc(sizeof *file + path_size);
    if (!file)
        return sl_error_no_memory(error);
    /* A device that is named by mistake must neither block nor become our terminal. */
    *file = (file_store){{file->path, file_read, file_append, file_truncate, file_sync, file_close},
                         .fd = open(path, flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0600),
                         .was_created = create};
    if (file->fd < 0) {
        fail_to_open(error, path, create);
        free(file);
        return false;
    }
    memcpy(file->path, path, path_size);
    if ((flags != O_RDONLY && !lock(error, file)) || !map_contents(error, file)) {
        file_close(&file->store, true);
        return false;
    }
    *out = &file->store;
    return true;
}

bool sl_file_store_open(sl_error *error, const char *path, bool create, sl_store **out) {
    return open_file(error, path, O_RDWR | O_APPEND | (create ? O_CREAT | O_EXCL : 0), out);
}

static bool keep_length(sl_error *error, sl_store *store, size_t length) {
    (void)error, (void)store, (void)length;
    return true;
}

static bool leave_unsynced(sl_error *error, sl_store *store) {
    return keep_length(error, store, 0);
}

bool sl_file_store_peek(sl_error *error, const char *path, sl_store **out) {
    if (!open_file(error, path, O_RDONLY, out))
        return false;
    (void)close(file_of(*out)->fd); /* its contents are mapped, and there may be many of these */
    file_of(*out)->fd = -1;
    (*out)->truncate = keep_length;
    (*out)->sync = leave_unsynced;
    return true;
}

bool sl_file_store_is_held(const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return false;
    bool is_held = flock(fd, LOCK_SH | LOCK_NB) != 0;
    (void)flock(fd, LOCK_UN);
    (void)close(fd);
    return is_held;
}
