#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buf.h"

enum {
    /* Mapping 22 MB of cached file takes 2.6 ms. Reading it takes 7 with huge pages, 22 without. */
    MAP_FROM_BYTES = 1 << 20,
    CHUNK_BYTES = 4096,
    SIZE_LIMIT = INT32_MAX /* so that an endless device ends in an error */
};

/* These give 0 or an errno. */

int sl_file_map(int fd, size_t size, sl_file *out) {
    /* The file is laid over a longer blank region, which supplies the padding. */
    int access = PROT_READ | PROT_WRITE;
    size_t mapped_bytes = size + SL_READ_PADDING;
    char *memory = mmap(NULL, mapped_bytes, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return errno;
    *out = (sl_file){{memory, size}, memory, mapped_bytes};
    if (size == 0)
        return 0;
    return mmap(memory, size, access, MAP_PRIVATE | MAP_FIXED, fd, 0) == MAP_FAILED ? errno : 0;
}

static int read_to_end(int fd, size_t expected, sl_buf *buf) {
    for (size_t wanted = expected + 1; buf->length <= SIZE_LIMIT; wanted = 1) {
        if (!sl_buf_reserve(buf, wanted + SL_READ_PADDING))
            return ENOMEM;
        size_t room = buf->capacity - buf->length - SL_READ_PADDING;
        ssize_t count = read(fd, buf->bytes + buf->length, room);
        if (count == 0)
            return 0;
        if (count > 0)
            buf->length += (size_t)count;
        else if (errno != EINTR)
            return errno;
    }
    return EFBIG;
}

static int load(int fd, sl_file *out) {
    struct stat status;
    if (fstat(fd, &status) != 0)
        return errno;
    size_t size = S_ISREG(status.st_mode) ? (size_t)status.st_size : CHUNK_BYTES;
    if (size > SIZE_LIMIT)
        return EFBIG;
    if (size >= MAP_FROM_BYTES && lseek(fd, 0, SEEK_CUR) == 0)
        return sl_file_map(fd, size, out);
    sl_buf buf = {0};
    int code = read_to_end(fd, size, &buf);
    *out = (sl_file){sl_buf_str(&buf), buf.bytes};
    return code;
}

static bool finish(sl_error *error, const char *name, int code, sl_file *file) {
    if (code != 0) {
        sl_file_free(file);
        return sl_error_set(error, SL_FAULT_USAGE, "cannot read %s: %s", name, strerror(code));
    }
    file->text = sl_without_byte_order_mark(file->text);
    return true;
}

bool sl_file_read(sl_error *error, const char *path, sl_file *out) {
    *out = (sl_file){0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return finish(error, path, errno, out);
    int code = load(fd, out);
    (void)close(fd);
    return finish(error, path, code, out);
}

bool sl_file_read_standard_input(sl_error *error, sl_file *out) {
    *out = (sl_file){0};
    return finish(error, "standard input", load(STDIN_FILENO, out), out);
}

void sl_file_free(sl_file *file) {
    if (file->mapped_bytes > 0)
        (void)munmap(file->memory, file->mapped_bytes);
    else
        free(file->memory);
    *file = (sl_file){0};
}

bool sl_write_all(int fd, sl_str bytes) {
    while (bytes.length > 0) {
        ssize_t count = TEMP_FAILURE_RETRY(write(fd, bytes.bytes, bytes.length));
        if (count < 0)
            return false;
        bytes = (sl_str){bytes.bytes + count, bytes.length - (size_t)count};
    }
    return true;
}

int sl_file_in_memory(sl_str contents, char path[SL_MEMORY_PATH_SIZE]) {
    int fd = memfd_create("sluice", MFD_CLOEXEC);
    if (fd >= 0 && !sl_write_all(fd, contents)) {
        (void)close(fd);
        return -1;
    }
    snprintf(path, SL_MEMORY_PATH_SIZE, "/proc/self/fd/%d", fd);
    return fd;
}

bool sl_make_folder(sl_error *error, const char *path) {
    char part[PATH_MAX];
    size_t length = strlen(path);
    errno = ENAMETOOLONG;
    bool ok = length < sizeof part;
    for (size_t end = 1; ok && end <= length; end++) {
        if (end < length && path[end] != '/')
            continue;
        *(char *)mempcpy(part, path, end) = '\0';
        ok = mkdir(part, S_IRWXU) == 0 || errno == EEXIST;
    }
    return ok || sl_error_set(error, SL_FAULT_USAGE, "cannot make the folder %s: %s", path,
                              strerror(errno));
}

bool sl_file_replace(sl_error *error, const char *path, sl_str contents) {
    char temporary[PATH_MAX];
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    int fd = mkostemp(temporary, O_CLOEXEC);
    bool ok = (fd >= 0 && sl_write_all(fd, contents) && rename(temporary, path) == 0) ||
              sl_error_set(error, SL_FAULT_USAGE, "cannot write %s: %s", path, strerror(errno));
    if (fd >= 0 && (close(fd) != 0 || !ok))
        (void)unlink(temporary);
    return ok;
}

bool sl_is_same_file(const char *path, const char *other_path) {
    struct stat one, other;
    return stat(path, &one) == 0 && stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}
