#include "host/staal/executable.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/staal/identity.h"
#include "os/file.h"
#include "staal/syntax/modules.h"

#define OWN_FILE "/proc/self/exe"
#define REFUSE(error, ...) sl_error_set(error, SL_FAULT_USAGE, __VA_ARGS__)

typedef struct mark {
    char sign[48];
    uint64_t offset, size; /* of what is carried */
    char sha256[SL_SHA256_HEX_SIZE];
} mark;

/* Only the copy has more than the sign, so `staalc` itself starts without a look at its file. */
static volatile mark own_mark = {"\1Sluice " SLUICE_VERSION " carries a program\1"};

/* What is carried is a row of parts, each after its length. The files' names and texts follow. */
enum {
    FINGERPRINT,
    KEY,
    OBJECT,
    FIXED_PARTS
};

/* ---- Writing. ---- */

static void add_part(sl_buf *out, sl_str part) {
    uint64_t length = part.length;
    sl_buf_add(out, (sl_str){(const char *)&length, sizeof length});
    sl_buf_add(out, part);
}

/* The files are named from the first one's folder, which says nothing of where it was built. */
static void add_parts(sl_buf *out, const st_program *program, const st_native *native) {
    const st_modules *modules = program->modules;
    const char *first = modules->list.items[0]->source.name, *slash = strrchr(first, '/');
    char fingerprint[SL_SHA256_HEX_SIZE];
    out->failed |= !st_fingerprint(program, fingerprint);
    add_part(out, sl_str_of(fingerprint));
    add_part(out, sl_str_of(native->key));
    add_part(out, sl_buf_str(&native->object));
    for (size_t i = 0; i < modules->list.count; i++) {
        const sl_source *source = &modules->list.items[i]->source;
        add_part(out, sl_str_of(source->name + (slash ? slash + 1 - first : 0)));
        add_part(out, source->text);
    }
}

static bool is_source(const st_program *program, const char *path) {
    for (size_t i = 0; i < program->modules->list.count; i++)
        if (sl_is_same_file(path, program->modules->list.items[i]->source.name))
            return true;
    return false;
}

static bool save(sl_error *error, const char *path, sl_str contents) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return REFUSE(error, "cannot write %s: it is not a regular file", path);
    mode_t mask = umask(0);
    (void)umask(mask);
    return sl_file_replace(error, path, contents) &&
           (chmod(path, ACCESSPERMS & ~mask) == 0 ||
            REFUSE(error, "cannot make %s executable: %s", path, strerror(errno)));
}

bool st_executable_write(sl_error *error, const char *runtime, const st_program *program,
                         const st_native *native, const char *path) {
    mark filled = own_mark;
    sl_file file = {0};
    sl_buf out = {0};
    runtime = runtime ? runtime : OWN_FILE;
    bool ok =
        (!(is_source(program, path) || sl_is_same_file(path, runtime)) ||
         REFUSE(error, "%s is a file that the executable is made from; name another", path)) &&
        sl_file_read(error, runtime, &file);
    const char *place =
        ok ? memmem(file.text.bytes, file.text.length, &filled, offsetof(mark, sha256)) : NULL;
    ok = ok && (place || REFUSE(error, "%s is not staalc " SLUICE_VERSION, runtime));
    if (ok) {
        sl_buf_add(&out, file.text);
        add_parts(&out, program, native);
        ok = !out.failed || sl_error_no_memory(error);
    }
    if (ok) {
        filled.offset = file.text.length;
        filled.size = out.length - filled.offset;
        sl_sha256_in_hex((sl_str){out.bytes + filled.offset, filled.size}, filled.sha256);
        memcpy(out.bytes + (place - file.text.bytes), &filled, sizeof filled);
        ok = save(error, path, sl_buf_str(&out));
    }
    sl_buf_free(&out);
    sl_file_free(&file);
    return ok;
}

/* ---- Starting. ---- */

bool st_is_executable(void) {
    return own_mark.size > 0;
}

static bool read_carried(sl_arena *arena, sl_str *out) {
    mark own = own_mark;
    char *bytes = sl_arena_take(arena, own.size), hash[SL_SHA256_HEX_SIZE];
    int fd = open(OWN_FILE, O_RDONLY | O_CLOEXEC);
    bool ok =
        bytes && fd >= 0 && pread(fd, bytes, own.size, (off_t)own.offset) == (ssize_t)own.size;
    if (fd >= 0)
        (void)close(fd);
    *out = (sl_str){bytes, ok ? own.size : 0};
    sl_sha256_in_hex(*out, hash);
    return ok && memcmp(hash, own.sha256, sizeof hash) == 0;
}

static sl_str take_part(sl_str *rest) {
    uint64_t length = 0;
    size_t head = rest->length < sizeof length ? rest->length : sizeof length;
    memcpy(&length, rest->bytes, head);
    sl_str part = {rest->bytes + head, length < rest->length - head ? length : rest->length - head};
    *rest = (sl_str){part.bytes + part.length, rest->length - head - part.length};
    return part;
}

static bool load_carried(sl_error *error, sl_arena *arena, st_program **program,
                         st_native *native) {
    sl_str rest, parts[FIXED_PARTS];
    st_sources files = {0};
    char fingerprint[SL_SHA256_HEX_SIZE];
    if (!read_carried(arena, &rest))
        return REFUSE(error, "the program that it carries is damaged or has been stripped off");
    for (size_t i = 0; i < FIXED_PARTS; i++)
        parts[i] = take_part(&rest);
    do {
        sl_source file = {.name = sl_arena_copy(arena, take_part(&rest))};
        file.text = take_part(&rest);
        if (!file.name || !SL_PUSH(arena, &files, file))
            return sl_error_no_memory(error);
    } while (rest.length > 0);
    if (!st_program_load_from(error, files.items[0].name, &files, program))
        return false;
    if ((*program)->diags.error_count > 0 || !st_fingerprint(*program, fingerprint) ||
        !sl_str_equal(parts[FINGERPRINT], sl_str_of(fingerprint)))
        return REFUSE(error, "its program is not the one that it was built from");
    if (!st_native_emit(error, *program, native))
        return false;
    if (!sl_str_equal(parts[KEY], sl_str_of(native->key)))
        return REFUSE(error, "its native code is not its program's");
    return native->emission.function_count == 0 || st_native_load(error, parts[OBJECT], native);
}

bool st_executable_load(sl_error *error, st_program **program, st_native *native) {
    sl_arena arena = {0};
    bool ok = load_carried(error, &arena, program, native) ||
              REFUSE(error, "this executable cannot run: %s", error->message);
    sl_arena_free(&arena);
    return ok;
}
