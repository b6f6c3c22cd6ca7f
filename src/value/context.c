#include "value/context.h"

#include <inttypes.h>

#include "base/pages.h"
#include "value/json.h"
#include "value/regex.h"

/* Far from overflow, whatever is spent or freed. */
#define UNLIMITED (INT64_MAX / 2)

enum {
    LARGE_BYTES = 4 << 20
};

void sl_workspace_free(sl_workspace *workspace) {
    if (workspace->json_parser)
        sl_json_parser_free(workspace->json_parser);
    if (workspace->regexes)
        sl_regex_cache_free(workspace->regexes);
    *workspace = (sl_workspace){0};
}

void sl_ctx_init(sl_ctx *cx, sl_workspace *workspace) {
    memset(cx, 0, offsetof(sl_ctx, error.message) + 1);
    cx->steps_left = cx->max_steps = UNLIMITED;
    cx->bytes_left = cx->max_memory_bytes = UNLIMITED;
    cx->counted = SL_TAG_COUNTED;
    cx->workspace = workspace;
}

void sl_ctx_init_frozen(sl_ctx *cx, sl_workspace *workspace) {
    sl_ctx_init(cx, workspace);
    cx->counted = 0;
}

void sl_ctx_limit(sl_ctx *cx, int64_t max_steps, int64_t max_memory_bytes) {
    int64_t bytes_used = cx->max_memory_bytes - cx->bytes_left;
    cx->steps_left = cx->max_steps = max_steps < UNLIMITED ? max_steps : UNLIMITED;
    cx->max_memory_bytes = max_memory_bytes < UNLIMITED ? max_memory_bytes : UNLIMITED;
    cx->bytes_left = cx->max_memory_bytes > bytes_used ? cx->max_memory_bytes - bytes_used : 0;
}

void sl_ctx_destroy(sl_ctx *cx) {
    sl_assign(cx, &cx->cursor.text, (sl_value){0});
    sl_arena_free(&cx->arena);
}

bool sl_fail_steps(sl_ctx *cx) {
    return sl_fail(cx, SL_FAULT_LIMIT, "the run needs more than max_steps (%" PRId64 ") steps",
                   cx->max_steps);
}

bool sl_fail_memory(sl_ctx *cx) {
    return sl_fail(cx, SL_FAULT_LIMIT,
                   "the run needs more than max_memory_bytes (%" PRId64 ") of memory",
                   cx->max_memory_bytes);
}

static void *charged(sl_ctx *cx, void *memory, size_t size) {
    if (SL_LIKELY(memory))
        cx->bytes_left -= (int64_t)size;
    else
        sl_error_no_memory(&cx->error);
    return memory;
}

void *sl_alloc(sl_ctx *cx, size_t size) {
    if (!sl_can_hold(cx, size))
        return NULL;
    if (!cx->counted)
        return charged(cx, sl_arena_take(&cx->arena, size), size);
    return charged(cx, size < LARGE_BYTES ? malloc(size) : sl_pages_alloc(size), size);
}

void *sl_realloc(sl_ctx *cx, void *memory, size_t old_size, size_t size) {
    /* The old block is not counted twice: it is gone before the program does anything more. */
    cx->bytes_left += (int64_t)old_size;
    void *moved = sl_alloc(cx, size);
    cx->bytes_left -= (int64_t)old_size;
    if (moved && memory) {
        memcpy(moved, memory, old_size < size ? old_size : size);
        sl_free(cx, memory, old_size);
    }
    return moved;
}

void *sl_alloc_lasting(sl_ctx *cx, size_t size) {
    return sl_can_hold(cx, size) ? charged(cx, sl_arena_zeroed(&cx->arena, size), size) : NULL;
}

const sl_hash_key *sl_ctx_hash_key(sl_ctx *cx) {
    if (!cx->has_hash_key)
        cx->hash_key = sl_hash_key_random();
    cx->has_hash_key = true;
    return &cx->hash_key;
}
