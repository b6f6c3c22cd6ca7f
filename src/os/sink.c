#include "os/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    OWNER_ONLY = S_IRUSR | S_IWUSR
};

/* A device or a pipe is written as it is. */
static bool empty_and_close_to_others(int fd) {
    struct stat status;
    return fstat(fd, &status) == 0 &&
           (!S_ISREG(status.st_mode) || (fchmod(fd, OWNER_ONLY) == 0 && ftruncate(fd, 0) == 0));
}

bool sl_sink_open(sl_error *error, const char *path, sl_sink_mode mode, int *fd) {
    int opened = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, OWNER_ONLY);
    if (opened >= 0 && (mode == SL_SINK_APPEND || empty_and_close_to_others(opened))) {
        *fd = opened;
        return true;
    }
    sl_error_set(error, SL_FAULT_USAGE, "cannot write %s: %s", path, strerror(errno));
    sl_sink_close(opened);
    return false;
}

void sl_sink_close(int fd) {
    if (fd >= 0)
        (void)close(fd);
}

/* The descriptor may have been left non-blocking by another of its users. */
int sl_sink_write(int fd, sl_str text) {
    while (text.length > 0) {
        ssize_t written = write(fd, text.bytes, text.length);
        if (written >= 0)
            text = (sl_str){text.bytes + written, text.length - (size_t)written};
        else if (errno == EAGAIN)
            (void)poll(&(struct pollfd){fd, POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

int sl_sink_sync(int fd) {
    return fdatasync(fd) == 0 || errno == EINVAL ? 0 : errno;
}
