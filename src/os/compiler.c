#include "os/compiler.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/file.h"

#define REFUSE(error, ...) sl_error_set(error, SL_FAULT_USAGE, __VA_ARGS__)

enum {
    CHUNK_BYTES = 1 << 16
};

static bool read_rest(int fd, sl_buf *out) {
    ssize_t got = 0;
    while (sl_buf_reserve(out, CHUNK_BYTES) &&
           (got = TEMP_FAILURE_RETRY(read(fd, out->bytes + out->length, CHUNK_BYTES))) > 0)
        out->length += (size_t)got;
    return got == 0 && !out->failed;
}

/* ---- Compiling. ---- */

/* Gives 0 or an errno. `output` is both standard output and standard error. */
static int run_cc(char *const *words, int input, int output, int *status) {
    posix_spawn_file_actions_t actions;
    pid_t child;
    int problem = posix_spawn_file_actions_init(&actions);
    if (problem != 0)
        return problem;
    const int sources[] = {input, output, output};
    for (int fd = 0; problem == 0 && fd < (int)SL_COUNT(sources); fd++)
        problem = posix_spawn_file_actions_adddup2(&actions, sources[fd], fd);
    posix_spawnattr_t attributes;
    sigset_t none;
    (void)sigemptyset(&none);
    (void)posix_spawnattr_init(&attributes);
    (void)posix_spawnattr_setsigmask(&attributes, &none);
    (void)posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    if (problem == 0)
        problem = posix_spawnp(&child, words[0], &actions, &attributes, words, environ);
    (void)posix_spawnattr_destroy(&attributes);
    (void)posix_spawn_file_actions_destroy(&actions);
    return problem == 0 && TEMP_FAILURE_RETRY(waitpid(child, status, 0)) < 0 ? errno : problem;
}

bool sl_has_compiler(void) {
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC), status = 1;
    (void)run_cc((char *const[]){"cc", "--version", NULL}, nothing, nothing, &status);
    (void)close(nothing);
    return status == 0;
}

static bool compile_to(sl_error *error, sl_str source, char *path, sl_buf *out) {
    /* A value is written as two words; reading it back as one vector would stall the processor. */
    char *const words[] = {"cc",
                           "-O2",
                           "-std=gnu11",
                           "-w",
                           "-pipe",
                           "-fPIC",
                           "-shared",
                           "-s",
                           "-nostdlib",
                           "-ffreestanding",
                           "-fbuiltin",
                           "-fvisibility=hidden",
                           "-fno-stack-protector",
                           "-fno-tree-slp-vectorize",
                           "-o",
                           path,
                           "-x",
                           "c",
                           "-",
                           NULL};
    char source_path[SL_MEMORY_PATH_SIZE], said_path[SL_MEMORY_PATH_SIZE];
    int input = sl_file_in_memory(source, source_path),
        said = sl_file_in_memory(SL_STR(""), said_path);
    int status = 0, object = -1;
    int problem = input < 0 || said < 0 || lseek(input, 0, SEEK_SET) != 0
                      ? errno
                      : run_cc(words, input, said, &status);
    bool ok = false;
    if (problem == ENOENT) {
        REFUSE(error, "native code needs a C compiler, and there is no `cc` in PATH; install the "
                      "package gcc");
    } else if (problem != 0) {
        REFUSE(error, "cannot run `cc`: %s", strerror(problem));
    } else if (status != 0) {
        sl_buf words_said = {0};
        (void)(lseek(said, 0, SEEK_SET) == 0 && read_rest(said, &words_said));
        REFUSE(error, "`cc` failed: %s", sl_buf_cstr(&words_said));
        sl_buf_free(&words_said);
    } else {
        ok = ((object = open(path, O_RDONLY | O_CLOEXEC)) >= 0 && read_rest(object, out)) ||
             REFUSE(error, "cannot read what `cc` made: %s", strerror(errno));
    }
    const int opened[] = {input, said, object};
    for (size_t i = 0; i < SL_COUNT(opened); i++)
        if (opened[i] >= 0)
            (void)close(opened[i]);
    return ok;
}

static bool compile_in_folder(sl_error *error, sl_str source, sl_buf *out) {
    const char *temporary = getenv("TMPDIR");
    char folder[PATH_MAX], path[PATH_MAX + sizeof "/code.so"];
    snprintf(folder, sizeof folder, "%s/sluice-XXXXXX",
             temporary && *temporary == '/' ? temporary : "/tmp");
    if (!mkdtemp(folder))
        return REFUSE(error, "cannot create %s: %s", folder, strerror(errno));
    snprintf(path, sizeof path, "%s/code.so", folder);
    bool ok = compile_to(error, source, path, out);
    (void)unlink(path);
    (void)rmdir(folder);
    return ok;
}

/* A signal takes effect only when the folder is gone. */
bool sl_compile(sl_error *error, sl_str source, sl_buf *out) {
    sigset_t all, before;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_BLOCK, &all, &before);
    bool ok = compile_in_folder(error, source, out);
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    return ok;
}

/* ---- Loading. ---- */

static bool is_private(int fd) {
    struct stat status;
    return fd >= 0 && fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

bool sl_read_private(const char *folder, const char *name, sl_buf *out) {
    int outer = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int fd = is_private(outer) ? openat(outer, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)
                               : -1;
    bool ok = is_private(fd) && read_rest(fd, out);
    if (fd >= 0)
        (void)close(fd);
    if (outer >= 0)
        (void)close(outer);
    return ok;
}

bool sl_load_object(sl_error *error, sl_str object, const char *symbol, sl_loaded *loaded,
                    void **out) {
    char path[SL_MEMORY_PATH_SIZE];
    if ((loaded->fd = sl_file_in_memory(object, path)) < 0)
        return REFUSE(error, "cannot load native code: %s", strerror(errno));
    if (!(loaded->handle = dlopen(path, RTLD_NOW | RTLD_LOCAL)))
        (void)close(loaded->fd);
    return (loaded->handle && (*out = dlsym(loaded->handle, symbol))) ||
           REFUSE(error, "cannot load native code: %s", dlerror());
}

void sl_unload_object(sl_loaded *loaded) {
    if (!loaded->handle)
        return;
    (void)dlclose(loaded->handle);
    (void)close(loaded->fd);
    loaded->handle = NULL;
}
