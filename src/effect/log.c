#include "effect/log.h"

#include <inttypes.h>

#include "base/link.h"
#include "os/sink.h"
#include "value/json.h"

enum {
    MEMORY_MAX = 1 << 30, /* of one event, and of all that are kept or wait */
    /* Stands for an event's number until its place is known. JSON never holds this byte. */
    SEQ_MARK = '\0'
};

struct sl_log_block {
    sl_link link;
    sl_log *log;
    sl_str task;
    sl_buf waiting;
    bool is_finished;
};

struct sl_log {
    int fd; /* -1 for a log in memory */
    sl_link blocks;
    const sl_secrets *secrets;
    uint64_t seq;
    size_t waiting_bytes;
    sl_buf lines; /* numbered; those that are yet to be written, if there is a file */
    sl_buf json;
    sl_ctx cx; /* so that the run pays nothing; its error is the log's */
};

bool sl_log_open(sl_error *error, const char *path, sl_log **out) {
    sl_log *log = calloc(1, sizeof *log);
    if (!log)
        return sl_error_no_memory(error);
    log->fd = -1;
    if (path && !sl_sink_open(error, path, SL_SINK_REPLACE, &log->fd)) {
        free(log);
        return false;
    }
    sl_link_init(&log->blocks);
    sl_ctx_init(&log->cx, NULL);
    sl_ctx_limit(&log->cx, INT64_MAX, MEMORY_MAX);
    *out = log;
    return true;
}

sl_str sl_log_text(const sl_log *log) {
    return sl_buf_str(&log->lines);
}

static bool has_failed(const sl_log *log) {
    return log->cx.error.fault != SL_FAULT_NONE;
}

bool sl_log_close(sl_error *error, sl_log *log) {
    if (!log)
        return true;
    bool ok = !has_failed(log) || sl_error_set(error, SL_FAULT_SYSTEM, "the log is incomplete: %s",
                                               log->cx.error.message);
    sl_sink_close(log->fd);
    sl_buf_free(&log->lines);
    sl_buf_free(&log->json);
    sl_ctx_destroy(&log->cx);
    free(log);
    return ok;
}

/* ---- Blocks. ---- */

static void number_events(sl_log *log, sl_str events) {
    for (const char *mark; (mark = memchr(events.bytes, SEQ_MARK, events.length));) {
        size_t before = (size_t)(mark - events.bytes);
        sl_buf_add(&log->lines, (sl_str){events.bytes, before});
        sl_buf_printf(&log->lines, "%" PRIu64, ++log->seq);
        events = (sl_str){mark + 1, events.length - before - 1};
    }
    sl_buf_add(&log->lines, events);
}

static void write_lines(sl_log *log) {
    if (log->lines.failed) {
        sl_error_no_memory(&log->cx.error);
    } else if (log->fd >= 0) {
        int code = sl_sink_write(log->fd, sl_buf_str(&log->lines));
        log->lines.length = 0;
        if (code != 0)
            sl_error_set(&log->cx.error, SL_FAULT_SYSTEM, "%s", strerror(code));
    }
}

static void free_block(sl_log_block *block) {
    sl_link_remove(&block->link);
    sl_buf_free(&block->waiting);
    free(block);
}

/* Writes all that need not wait. */
static void drain(sl_log *log) {
    while (!sl_link_alone(&log->blocks)) {
        sl_log_block *first = SL_CONTAINER_OF(log->blocks.next, sl_log_block, link);
        if (!has_failed(log)) {
            number_events(log, sl_buf_str(&first->waiting));
            write_lines(log);
            log->waiting_bytes -= first->waiting.length;
        }
        first->waiting.length = 0;
        if (!first->is_finished)
            return;
        free_block(first);
    }
}

static sl_log_block *block_before(sl_log *log, sl_link *place, sl_str task) {
    sl_log_block *block = malloc(sizeof *block);
    if (!block) {
        sl_error_no_memory(&log->cx.error);
        return NULL;
    }
    *block = (sl_log_block){.log = log, .task = task};
    sl_link_insert(place, &block->link);
    return block;
}

sl_log_block *sl_log_begin(sl_log *log, const sl_secrets *secrets) {
    if (!log)
        return NULL;
    log->secrets = secrets;
    return block_before(log, &log->blocks, (sl_str){0});
}

sl_log_block *sl_log_fork(sl_log_block *parent, sl_str task) {
    sl_log_block *block = parent ? block_before(parent->log, &parent->link, task) : NULL;
    if (block) {
        block->waiting = parent->waiting;
        parent->waiting = (sl_buf){0};
    }
    return block;
}

void sl_log_finish(sl_log_block *block) {
    if (!block)
        return;
    sl_log *log = block->log;
    block->is_finished = true;
    if (block->waiting.length == 0)
        free_block(block);
    drain(log);
}

/* ---- Events. ---- */

static int by_key(const void *a, const void *b) {
    return strcmp(((const sl_member *)a)->key, ((const sl_member *)b)->key);
}

static void add_content(sl_log *log, const sl_member *member, sl_buf *out) {
    log->json.length = 0;
    if (member->value.head != SL_TAG_UNSET)
        (void)sl_json_write(&log->cx, &log->json, member->value);
    else
        sl_json_write_string(&log->json, member->text);
    if (log->json.failed)
        sl_error_no_memory(&log->cx.error);
    else
        sl_secrets_remove_from_json(log->secrets, sl_buf_str(&log->json), out);
}

static void add_object(sl_log *log, const sl_member *members, size_t count, sl_buf *out) {
    for (size_t i = 0; i < count; i++) {
        sl_buf_printf(out, "%c\"%s\":", i == 0 ? '{' : ',', members[i].key);
        if (strcmp(members[i].key, "seq") == 0)
            sl_buf_add_char(out, SEQ_MARK);
        else
            add_content(log, &members[i], out);
    }
    sl_buf_add(out, SL_STR("}\n"));
}

void sl_log_add(sl_log_block *block, const char *event, const sl_member *members) {
    sl_log *log = block->log;
    if (has_failed(log))
        return;
    sl_member all[SL_MEMBERS_MAX + 3] = {{"event", .text = sl_str_of(event)}, {"seq"}};
    size_t count = 2;
    if (block->task.length > 0)
        all[count++] = (sl_member){"task", .text = block->task};
    for (; members->key; members++)
        if (sl_member_is_given(members))
            all[count++] = *members;
    qsort(all, count, sizeof *all, by_key);

    size_t before = block->waiting.length;
    add_object(log, all, count, &block->waiting);
    log->waiting_bytes += block->waiting.length - before;
    if (block->waiting.failed)
        sl_error_no_memory(&log->cx.error);
    else if (log->waiting_bytes + log->lines.length > MEMORY_MAX)
        sl_error_set(&log->cx.error, SL_FAULT_LIMIT, "it would hold more than 1 GiB in memory");
    drain(log);
}
