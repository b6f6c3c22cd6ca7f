/* files.c: fs.read and fs.write. */
#include <stdio.h>

#include "adapter/errand.h"
#include "os/file.h"
#include "os/place.h"
#include "value/digest.h"

enum {
    HASH_DIGITS = 16
};

typedef struct file_errand {
    sl_errand errand;
    const char *path;
    size_t max_bytes;
    sl_str contents;
    char temporary[sizeof ".sluice-.tmp" + HASH_DIGITS];
} file_errand;

static bool read_file(sl_errand *errand) {
    const file_errand *file = SL_CONTAINER_OF(errand, file_errand, errand);
    sl_place place;
    if (!sl_place_open(&errand->error, file->path, &place))
        return false;
    bool ok = sl_place_read(&errand->error, &place, file->max_bytes, &errand->text);
    sl_place_close(&place);
    return ok && (sl_is_utf8(sl_buf_str(&errand->text)) ||
                  sl_error_set(&errand->error, SL_FAULT_ACTION, "it is not UTF-8 text"));
}

static void give_contents(sl_errand *errand) {
    sl_str text = sl_without_byte_order_mark(sl_buf_str(&errand->text));
    sl_answer(errand->call, SL_MEMBERS({"text", .text = text}));
}

static bool write_file(sl_errand *errand) {
    const file_errand *file = SL_CONTAINER_OF(errand, file_errand, errand);
    sl_place place;
    if (!sl_place_open(&errand->error, file->path, &place))
        return false;
    bool has_renamed,
        ok = sl_place_write(&errand->error, &place, file->temporary, file->contents, &has_renamed);
    sl_place_close(&place);
    errand->mishap = has_renamed ? SL_MISHAP_UNKNOWN : SL_MISHAP_FAILED;
    return ok;
}

/* The temporary file is named after the operation, so a resume replaces what a crash left. */
static void prepare_write(file_errand *file, const sl_call *call) {
    char hash[SL_SHA256_HEX_SIZE];
    sl_sha256_in_hex(call->key, hash);
    snprintf(file->temporary, sizeof file->temporary, ".sluice-%.*s.tmp", HASH_DIGITS, hash);
    file->contents = sl_errand_copy(&file->errand, sl_asked_text(call, "data"));
    sl_buf_printf(&file->errand.text, "write:%.*s", HASH_DIGITS,
                  sl_asked_text(call, "sha256").bytes);
}

static void start(sl_call *call) {
    static const sl_errand_kind reading = {sizeof(file_errand), read_file, give_contents},
                                writing = {sizeof(file_errand), write_file, sl_errand_give_receipt};
    const sl_access *access = call->tool->owner;
    bool writes = call->tool->effect != SL_EFFECT_PURE;
    file_errand *file = sl_errand_new(writes ? &writing : &reading, call);
    if (!file)
        return;
    file->path = sl_errand_copy(&file->errand, sl_asked_text(call, "target")).bytes;
    file->max_bytes = (size_t)access->max_read_bytes;
    if (writes)
        prepare_write(file, call);
    sl_errand_start(&file->errand, access->loop);
}

static bool open_files(sl_error *error, const sl_access *access, void **out) {
    return sl_service_new(error, sizeof *access, out) && memcpy(*out, access, sizeof *access);
}

static bool bind_files(sl_error *error, const sl_terms *terms, sl_tool *tool) {
    static const sl_adapter adapter = {.start = start, .abandon = sl_errand_abandon};
    (void)error, (void)terms;
    tool->adapter = &adapter;
    return true;
}

const sl_service sl_file_service = {open_files, bind_files, free};
