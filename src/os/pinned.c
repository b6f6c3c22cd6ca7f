#include "os/pinned.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buf.h"
#include "os/file.h"

#define FAIL(...) sl_error_set(error, SL_FAULT_USAGE, __VA_ARGS__)

enum {
    SPELT_DIGITS = 24
};

/* The loader knows a library by its path for good, and a descriptor's number is soon given to
 * another file. So the path also spells the hash, in steps that lead nowhere. */
static bool load_descriptor(sl_error *error, int fd, const char *hash, void **library) {
    sl_buf path = {0};
    sl_buf_add_cstr(&path, "/proc/self/fd/");
    for (size_t i = 0; i < SPELT_DIGITS; i++) {
        int digit = hash[i] <= '9' ? hash[i] - '0' : hash[i] - 'a' + 10;
        sl_buf_printf(&path, ".%.*s", digit + 1, "////////////////");
    }
    sl_buf_printf(&path, "%d", fd);
    const char *spelt = sl_buf_cstr(&path);
    *library = path.failed ? NULL : dlopen(spelt, RTLD_NOW | RTLD_NODELETE);
    if (!*library) {
        const char *why = path.failed ? "the system is out of memory" : dlerror();
        bool repeats_path = sl_str_starts_with(sl_str_of(why), sl_buf_str(&path));
        FAIL("it cannot be loaded%s%s", repeats_path ? "" : ": ", why + repeats_path * path.length);
    }
    sl_buf_free(&path);
    return *library;
}

static bool read_whole(sl_error *error, int fd, sl_file *out) {
    struct stat status;
    if (fstat(fd, &status) != 0)
        return FAIL("%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return FAIL("it is not a regular file");
    if (status.st_mode & S_IWOTH)
        return FAIL("any user may write to it, so its hash would prove nothing");
    int code = sl_file_map(fd, (size_t)status.st_size, out);
    return code == 0 || FAIL("%s", strerror(code));
}

bool sl_pinned_load(sl_error *error, const char *path, sl_approver *approve, const void *data,
                    void **library) {
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return FAIL("%s", strerror(errno));
    sl_file file = {0};
    const char *hash = read_whole(error, fd, &file) ? approve(error, file.text, data) : NULL;
    sl_file_free(&file);
    bool ok = hash && load_descriptor(error, fd, hash, library);
    (void)close(fd);
    return ok;
}

bool sl_pinned_find(sl_error *error, void *library, const char *name, void **function) {
    void *own = NULL, *home = NULL;
    Dl_info found;
    *function = dlsym(library, name);
    return (*function && dlinfo(library, RTLD_DI_LINKMAP, &own) == 0 &&
            dladdr1(*function, &found, &home, RTLD_DL_LINKMAP) && home == own) ||
           FAIL("it has no function %s", name);
}
