/* crash_store.h: a simulated sl_store, which fails and loses data as a seed decides.
 * It outlives being closed: restart it, and it can be opened again. */
#ifndef SL_TESTS_CRASH_STORE_H
#define SL_TESTS_CRASH_STORE_H

#include "base/buf.h"
#include "chance.h"
#include "os/file.h"
#include "os/store.h"

/* What becomes of the bytes that were not synced. */
typedef enum crash_fate {
    CRASH_KEPT, /* only the process died, so they are still not durable */
    CRASH_DROPPED,
    CRASH_TORN,  /* cut at any byte */
    CRASH_HOLED, /* with runs of NUL bytes, and perhaps cut too */
    CRASH_FATE_COUNT
} crash_fate;

/* Counts are from 1, and 0 is never. */
typedef struct crash_plan {
    size_t crash_at;       /* this append or sync is left half done, and every later call fails */
    size_t fail_append_at; /* the disk is full partway through this append */
    size_t fail_sync_at;
    bool lies_about_syncs; /* a sync succeeds, and makes nothing durable */
} crash_plan;

typedef struct crash_store {
    sl_store store;
    uint64_t seed;
    sl_buf bytes; /* as a reader would see them now */
    size_t durable_bytes;
    sl_buf lent; /* what `read` gave */

    /* A restart clears the rest. */
    crash_plan plan;
    size_t appends, syncs;
    size_t calls_after_failure; /* which a journal must keep at 0 */
    bool has_crashed, has_failed, is_closed, is_discarded;
} crash_store;

static inline crash_store *crash_store_enter(sl_store *store) {
    crash_store *disk = SL_CONTAINER_OF(store, crash_store, store);
    disk->calls_after_failure += disk->has_failed;
    return disk;
}

static inline bool crash_store_fail(sl_error *error, crash_store *disk, const char *cause) {
    disk->has_failed = true;
    return sl_error_set(error, SL_FAULT_JOURNAL, "%s: %s", disk->store.name,
                        disk->has_crashed ? "the machine crashed" : cause);
}

static inline bool crash_store_is_up(sl_error *error, crash_store *disk) {
    return !disk->has_crashed || crash_store_fail(error, disk, "");
}

/* Counts an append or a sync, and gives whether the plan lets it through. */
static inline bool crash_store_passes(crash_store *disk, size_t *count, size_t fail_at) {
    ++*count;
    disk->has_crashed = disk->appends + disk->syncs == disk->plan.crash_at;
    return !disk->has_crashed && *count != fail_at;
}

static inline bool crash_store_read(sl_error *error, sl_store *store, sl_str *out) {
    static const char padding[SL_READ_PADDING];
    crash_store *disk = crash_store_enter(store);
    if (disk->lent.length == 0) {
        sl_buf_add(&disk->lent, sl_buf_str(&disk->bytes));
        sl_buf_add(&disk->lent, (sl_str){padding, sizeof padding});
    }
    *out = (sl_str){disk->lent.bytes, disk->lent.length - sizeof padding};
    return crash_store_is_up(error, disk);
}

static inline bool crash_store_append(sl_error *error, sl_store *store, sl_str bytes) {
    crash_store *disk = crash_store_enter(store);
    if (!crash_store_is_up(error, disk))
        return false;
    bool passes = crash_store_passes(disk, &disk->appends, disk->plan.fail_append_at);
    if (!passes)
        bytes.length = chance_between(&disk->seed, 0, bytes.length);
    sl_buf_add(&disk->bytes, bytes);
    return passes || crash_store_fail(error, disk, "the disk is full");
}

static inline bool crash_store_truncate(sl_error *error, sl_store *store, size_t length) {
    crash_store *disk = crash_store_enter(store);
    if (!crash_store_is_up(error, disk))
        return false;
    disk->bytes.length = length;
    if (disk->durable_bytes > length)
        disk->durable_bytes = length;
    return true;
}

static inline bool crash_store_sync(sl_error *error, sl_store *store) {
    crash_store *disk = crash_store_enter(store);
    if (!crash_store_is_up(error, disk))
        return false;
    if (!crash_store_passes(disk, &disk->syncs, disk->plan.fail_sync_at))
        return crash_store_fail(error, disk, "the sync failed");
    if (!disk->plan.lies_about_syncs)
        disk->durable_bytes = disk->bytes.length;
    return true;
}

static inline void crash_store_close(sl_store *store, bool discard) {
    crash_store *disk = SL_CONTAINER_OF(store, crash_store, store);
    sl_buf_free(&disk->lent);
    disk->is_closed = true;
    disk->is_discarded = discard && !disk->has_crashed;
}

/* It starts with `contents`, all durable. */
static inline void crash_store_init(crash_store *disk, uint64_t seed, sl_str contents) {
    *disk = (crash_store){{"simulated", crash_store_read, crash_store_append, crash_store_truncate,
                           crash_store_sync, crash_store_close},
                          seed,
                          .durable_bytes = contents.length};
    sl_buf_add(&disk->bytes, contents);
}

static inline void crash_store_free(crash_store *disk) {
    sl_buf_free(&disk->bytes);
    sl_buf_free(&disk->lent);
}

static inline void crash_store_make_holes(crash_store *disk) {
    size_t end = disk->bytes.length;
    for (size_t holes = chance_between(&disk->seed, 1, 3); holes > 0; holes--) {
        size_t from = chance_between(&disk->seed, disk->durable_bytes, end - 1);
        memset(disk->bytes.bytes + from, 0, chance_between(&disk->seed, 1, end - from));
    }
}

/* Once it is closed: leaves only what survives, and gives that, valid until the next append. */
static inline sl_str crash_store_restart(crash_store *disk, crash_fate fate) {
    sl_buf *bytes = &disk->bytes;
    if (fate == CRASH_DROPPED)
        bytes->length = disk->durable_bytes;
    if (fate == CRASH_TORN || (fate == CRASH_HOLED && chance_below(&disk->seed, 2)))
        bytes->length = chance_between(&disk->seed, disk->durable_bytes, bytes->length);
    if (fate == CRASH_HOLED && bytes->length > disk->durable_bytes)
        crash_store_make_holes(disk);
    *disk = (crash_store){disk->store, disk->seed, *bytes,
                          fate == CRASH_KEPT ? disk->durable_bytes : bytes->length, disk->lent};
    return sl_buf_str(bytes);
}

#endif
