/* context.h: the owner of values, with its limits and its last error.
 * 1. A value is released to the context that made it, before that context is destroyed. It
 *    reaches another context only by sl_copy.
 * 2. The exception is a frozen context. Its values are not counted and live as long as it does,
 *    so any context on any thread may hold them. Constants and a config's inputs are frozen. */
#ifndef SL_VALUE_CONTEXT_H
#define SL_VALUE_CONTEXT_H

#include <stdlib.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/hash.h"
#include "value/repr.h"

/* What the contexts of one thread share, because it is costly to make. Starts zeroed. */
typedef struct sl_workspace {
    struct sl_json_parser *json_parser;
    struct sl_regex_cache *regexes;
} sl_workspace;

/* Likely mistakes that show only when a program runs. */
typedef enum sl_hint {
    SL_HINT_BREAK_NOT_REACHED,
    SL_HINT_SORT_PATH_ABSENT,
    SL_HINT_COUNT
} sl_hint;

/* A step is about a nanosecond or two of work. Bulk operations pay at these rates. */
enum {
    SL_BYTES_PER_STEP = 16, /* copying or scanning text */
    SL_STEPS_PER_VISIT = 16 /* printing, converting or descending into one value */
};

/* For typed code, whose limit is on statements. */
#define SL_STEPS_PER_OPERATION_MAX 2000000000

typedef struct sl_ctx {
    int64_t steps_left, bytes_left;
    uint64_t counted; /* SL_TAG_COUNTED, or 0 if frozen */
    int64_t max_steps, max_memory_bytes;
    sl_workspace *workspace;
    sl_arena arena; /* what lasts as long as the context: shapes, caches, frozen values */
    struct sl_shapes *shapes;
    struct sl_json_layouts *json_layouts;
    struct sl_text_cursor {
        sl_value text; /* the long non-ASCII text last measured, so that a scan of it is linear */
        size_t count, index, offset;
    } cursor;
    sl_hash_key hash_key;
    bool has_hash_key;
    void (*on_hint)(struct sl_ctx *cx, sl_hint hint, const char *message); /* may be NULL */
    sl_error error;
} sl_ctx;

void sl_workspace_free(sl_workspace *workspace);

/* A context starts with no limits, and borrows the workspace. */
void sl_ctx_init(sl_ctx *cx, sl_workspace *workspace);
void sl_ctx_init_frozen(sl_ctx *cx, sl_workspace *workspace);
void sl_ctx_limit(sl_ctx *cx, int64_t max_steps, int64_t max_memory_bytes);
void sl_ctx_destroy(sl_ctx *cx);

/* These record the error and return false. */
#define sl_fail(cx, ...) (sl_error_set(&(cx)->error, __VA_ARGS__), false)
bool sl_fail_steps(sl_ctx *cx);
bool sl_fail_memory(sl_ctx *cx);

static inline bool sl_spend(sl_ctx *cx, size_t steps) {
    cx->steps_left -= (int64_t)steps;
    return SL_LIKELY(cx->steps_left >= 0) || sl_fail_steps(cx);
}

static inline bool sl_spend_bytes(sl_ctx *cx, size_t bytes) {
    return sl_spend(cx, bytes / SL_BYTES_PER_STEP);
}

/* Whether `size` more bytes would stay within the limit; for memory that sl_alloc did not give. */
static inline bool sl_can_hold(sl_ctx *cx, size_t size) {
    return SL_LIKELY(size <= (size_t)cx->bytes_left) || sl_fail_memory(cx);
}

/* Memory charged to the context, not zeroed. These record the error and give NULL on failure. */
void *sl_alloc(sl_ctx *cx, size_t size);
void *sl_realloc(sl_ctx *cx, void *memory, size_t old_size, size_t size);
/* Zeroed, and freed only with the context. */
void *sl_alloc_lasting(sl_ctx *cx, size_t size);

static inline void sl_free(sl_ctx *cx, void *memory, size_t size) {
    if (cx->counted) {
        cx->bytes_left += (int64_t)size;
        free(memory);
    }
}

const sl_hash_key *sl_ctx_hash_key(sl_ctx *cx);

#endif
