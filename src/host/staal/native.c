#include "host/staal/native.h"

#include <sys/resource.h>
#include <sys/utsname.h>

#include "host/config.h"
#include "os/file.h"
#include "staal/lower/lower.h"

enum {
    SEAL_BYTES = SL_SHA256_HEX_SIZE - 1,
    /* A compiler's frames are smaller than the VM's, but it may merge those of several functions.
     */
    STACK_PER_FRAME_BYTE = 16,
    STACK_PER_CALL = 1024,
    STACK_SPARE = 1 << 20,
    STACK_MAX = 96 << 20 /* the kernel leaves 128 MiB free below the stack, whatever its limit */
};

bool st_native_emit(sl_error *error, const st_program *program, st_native *native) {
    sl_code *code;
    if (!st_lower_all(error, &program->core, NULL, &code))
        return false;
    sl_emit_c(code, &native->emission);
    sl_code_free(code);
    struct utsname system = {0};
    sl_digest digest;
    (void)uname(&system);
    sl_digest_begin(&digest);
    sl_digest_text(&digest, sl_str_of(system.machine));
    sl_digest_text(&digest, sl_str_of(sl_prelude_sha256));
    sl_digest_text(&digest, sl_buf_str(&native->emission.text));
    sl_digest_end_in_hex(&digest, native->key);
    return !native->emission.text.failed || sl_error_no_memory(error);
}

/* ---- The cache. An entry is the object, and then a hash of it and its key. ---- */

static void seal(const st_native *native, sl_str object, char out[SL_SHA256_HEX_SIZE]) {
    sl_digest digest;
    sl_digest_begin(&digest);
    sl_digest_text(&digest, sl_str_of(native->key));
    sl_digest_text(&digest, object);
    sl_digest_end_in_hex(&digest, out);
}

static bool recall(const char *folder, st_native *native) {
    sl_buf *object = &native->object;
    char expected[SL_SHA256_HEX_SIZE];
    if (sl_read_private(folder, native->key, object) && object->length > SEAL_BYTES) {
        object->length -= SEAL_BYTES;
        seal(native, sl_buf_str(object), expected);
        if (memcmp(object->bytes + object->length, expected, SEAL_BYTES) == 0)
            return true;
    }
    sl_buf_free(object);
    return false;
}

/* Without a cache, the next run only compiles again. */
static void keep(sl_arena *arena, const char *folder, st_native *native) {
    sl_buf *object = &native->object;
    size_t length = object->length;
    const char *path = sl_arena_printf(arena, "%s/%s", folder, native->key);
    char hash[SL_SHA256_HEX_SIZE];
    sl_error error;
    seal(native, sl_buf_str(object), hash);
    sl_buf_add_cstr(object, hash);
    (void)(path && !object->failed && sl_make_folder(&error, folder) &&
           sl_file_replace(&error, path, sl_buf_str(object)));
    object->length = length;
}

static bool compile(sl_error *error, st_native *native) {
    sl_buf source = {0};
    sl_emit_prelude(&source);
    sl_buf_add(&source, sl_buf_str(&native->emission.text));
    bool ok = source.failed ? sl_error_no_memory(error)
                            : sl_compile(error, sl_buf_str(&source), &native->object);
    sl_buf_free(&source);
    return ok;
}

bool st_native_obtain(sl_error *error, st_native *native) {
    sl_arena arena = {0};
    const char *folder = sl_default_cache_path(&arena);
    bool ok = folder && recall(folder, native);
    if (!ok && (ok = compile(error, native)) && folder)
        keep(&arena, folder, native);
    sl_arena_free(&arena);
    return ok;
}

/* ---- Running. ---- */

bool st_native_load(sl_error *error, sl_str object, st_native *native) {
    void *binder = NULL;
    if (!sl_load_object(error, object, SL_COMPILED_SYMBOL, &native->loaded, &binder))
        return false;
    native->compiled.entries = sl_compiled_bind((sl_compiled_binder *)binder);
    return true;
}

const sl_compiled *st_native_for_depth(const st_native *native, int64_t max_depth) {
    rlim_t per_call =
        STACK_PER_CALL + (rlim_t)STACK_PER_FRAME_BYTE * native->emission.largest_frame;
    rlim_t needed = STACK_SPARE + (rlim_t)max_depth * per_call;
    struct rlimit stack;
    bool fits = native->compiled.entries && getrlimit(RLIMIT_STACK, &stack) == 0 &&
                (needed <= stack.rlim_cur ||
                 (needed <= STACK_MAX &&
                  setrlimit(RLIMIT_STACK, &(struct rlimit){needed, stack.rlim_max}) == 0));
    return fits ? &native->compiled : NULL;
}

void st_native_free(st_native *native) {
    sl_unload_object(&native->loaded);
    sl_buf_free(&native->emission.text);
    sl_buf_free(&native->object);
}
