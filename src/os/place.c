#include "os/place.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/file.h"

#define FAIL(...) sl_error_set(error, SL_FAULT_SYSTEM, __VA_ARGS__)

enum {
    FOLDER_FLAGS = O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC
};

static bool fail_with_errno(sl_error *error) {
    return FAIL("%s", strerror(errno));
}

/* `path` has `length` bytes up to and with the folder `name`. */
static int open_step(sl_error *error, int outer, const char *name, const char *path, int length) {
    int folder = openat(outer, name, O_PATH | FOLDER_FLAGS), cause = errno;
    struct stat status;
    if (folder >= 0)
        return folder;
    if (fstatat(outer, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(status.st_mode))
        FAIL("%.*s is a symbolic link, and none is followed", length, path);
    else
        FAIL("the folder %.*s cannot be opened: %s", length, path, strerror(cause));
    return -1;
}

bool sl_place_open(sl_error *error, const char *path, sl_place *out) {
    char name[PATH_MAX];
    if (strlen(path) >= sizeof name)
        return FAIL("%s", strerror(ENAMETOOLONG));
    const char *start = path, *last = strrchr(path, '/');
    struct open_how how = {O_PATH | FOLDER_FLAGS, .resolve = RESOLVE_NO_SYMLINKS};
    *(char *)mempcpy(name, path, (size_t)(last + 1 - path)) = '\0';
    *out = (sl_place){(int)syscall(SYS_openat2, AT_FDCWD, name, &how, sizeof how), last + 1};
    if (out->folder >= 0)
        return true;
    /* Walking tells which step is at fault. The first keeps its slash: the root can be no link. */
    int folder = AT_FDCWD;
    do {
        const char *end = last == path ? path + 1 : strchr(start + 1, '/');
        *(char *)mempcpy(name, start, (size_t)(end - start)) = '\0';
        int inner = open_step(error, folder, name, path, (int)(end - path));
        if (folder >= 0)
            (void)close(folder);
        folder = inner;
        start = end + 1;
    } while (folder >= 0 && start < last);
    *out = (sl_place){folder, last + 1};
    return folder >= 0;
}

void sl_place_close(const sl_place *place) {
    (void)close(place->folder);
}

static bool is_regular(sl_error *error, const char *name, const struct stat *status) {
    return S_ISREG(status->st_mode) ||
           FAIL("%s is %s", name,
                S_ISLNK(status->st_mode)   ? "a symbolic link, and none is followed"
                : S_ISDIR(status->st_mode) ? "a folder"
                                           : "not a regular file");
}

/* Another name could lie outside what was granted. */
static bool is_plain(sl_error *error, const char *name, const struct stat *status) {
    return is_regular(error, name, status) &&
           (status->st_nlink <= 1 || FAIL("%s has more than one hard link", name));
}

static bool look_at(sl_error *error, int folder, const char *name, struct stat *out) {
    *out = (struct stat){0};
    return fstatat(folder, name, out, AT_SYMLINK_NOFOLLOW) == 0 || errno == ENOENT ||
           fail_with_errno(error);
}

bool sl_place_examine(sl_error *error, const sl_place *place, const char *suffix,
                      struct stat *out) {
    char name[PATH_MAX + NAME_MAX];
    (void)stpcpy(stpcpy(name, place->name), suffix);
    return look_at(error, place->folder, name, out) &&
           (!out->st_mode || is_plain(error, name, out));
}

/* The size is only a guess: a file may grow, and those of /proc claim to be empty. */
static bool read_all(sl_error *error, int fd, size_t size, size_t max_bytes, sl_buf *out) {
    size_t start = out->length;
    for (ssize_t count = 1; count > 0; size = out->length - start) {
        if (size > max_bytes)
            return FAIL("it is larger than fs.max_read_bytes (%zu)", max_bytes);
        if (out->length == out->capacity && !sl_buf_reserve(out, size + 1))
            return sl_error_no_memory(error);
        count = TEMP_FAILURE_RETRY(read(fd, out->bytes + out->length, out->capacity - out->length));
        if (count < 0)
            return fail_with_errno(error);
        out->length += (size_t)count;
    }
    return true;
}

bool sl_place_read(sl_error *error, const sl_place *place, size_t max_bytes, sl_buf *out) {
    struct stat status = {.st_mode = S_IFLNK};
    int fd = openat(place->folder, place->name,
                    O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return errno == ELOOP ? is_regular(error, place->name, &status) : fail_with_errno(error);
    bool ok = (fstat(fd, &status) == 0 || fail_with_errno(error)) &&
              is_plain(error, place->name, &status) &&
              read_all(error, fd, (size_t)status.st_size, max_bytes, out);
    (void)close(fd);
    return ok;
}

/* Only root may give a file away. If even the group cannot be kept, another must not get its
 * rights. */
static bool take_after(int fd, const struct stat *old) {
    bool keeps_group =
        fchown(fd, old->st_uid, old->st_gid) == 0 || fchown(fd, (uid_t)-1, old->st_gid) == 0;
    return fchmod(fd, old->st_mode & (keeps_group ? ACCESSPERMS : S_IRWXU | S_IRWXO)) == 0;
}

static bool write_new(sl_error *error, int folder, const char *name, const struct stat *old,
                      sl_str contents) {
    int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    mode_t mode = old->st_mode ? S_IRUSR | S_IWUSR : DEFFILEMODE;
    int fd = openat(folder, name, flags, mode);
    if (fd < 0 && errno == EEXIST && unlinkat(folder, name, 0) == 0)
        fd = openat(folder, name, flags, mode);
    if (fd < 0)
        return fail_with_errno(error);
    bool ok =
        ((!old->st_mode || take_after(fd, old)) && sl_write_all(fd, contents) && fsync(fd) == 0) ||
        fail_with_errno(error);
    (void)close(fd);
    return ok;
}

bool sl_place_write(sl_error *error, const sl_place *place, const char *temporary, sl_str contents,
                    bool *has_renamed) {
    struct stat old;
    *has_renamed = false;
    if (!look_at(error, place->folder, place->name, &old) ||
        (old.st_mode && !is_regular(error, place->name, &old)))
        return false;
    /* A descriptor that is only a path cannot be flushed. */
    int folder = openat(place->folder, ".", O_RDONLY | FOLDER_FLAGS);
    if (folder < 0)
        return fail_with_errno(error);
    *has_renamed =
        write_new(error, folder, temporary, &old, contents) &&
        (renameat(folder, temporary, folder, place->name) == 0 || fail_with_errno(error));
    if (!*has_renamed)
        (void)unlinkat(folder, temporary, 0);
    bool ok = *has_renamed && (fsync(folder) == 0 || fail_with_errno(error));
    (void)close(folder);
    return ok;
}
