/* stream.c: follows the tasks of `parallel`, each with its id, its log and its meters. */
#include <inttypes.h>
#include <stdio.h>

#include "staal/runtime/state.h"
#include "value/json.h"

/* The key starts `<run>-` or `<run>-<task>-`, and the task's id is kept there. */
static st_stream *stream_new(sl_error *error, st_run *run, sl_str outer, const char *own) {
    size_t id_length = outer.length + (outer.length > 0) + strlen(own);
    size_t room = ST_RUN_ID_LENGTH + id_length + sizeof "--" + SL_NUMBER_TEXT_SIZE;
    st_stream *stream = calloc(1, sizeof *stream + room);
    if (!stream) {
        sl_error_no_memory(error);
        return NULL;
    }
    stream->key_start_length =
        (size_t)snprintf(stream->key, room, "%s-%.*s%s%s%s", run->id, SL_STR_ARG(outer),
                         outer.length > 0 ? "/" : "", own, id_length > 0 ? "-" : "");
    stream->task = (sl_str){stream->key + ST_RUN_ID_LENGTH + 1, id_length};
    sl_link_insert(&run->streams, &stream->link);
    return stream;
}

static void stream_free(st_stream *stream) {
    sl_log_finish(stream->log);
    sl_link_remove(&stream->link);
    free(stream->meters);
    free(stream);
}

bool st_streams_open(sl_error *error, st_run *run) {
    run->main = stream_new(error, run, SL_STR(""), "");
    if (run->main)
        run->main->log = sl_log_begin(run->options.log, run->options.secrets);
    return run->main;
}

void st_streams_end_tasks(st_run *run) {
    for (sl_link *link = run->main->link.next, *next; link != &run->streams; link = next) {
        next = link->next;
        stream_free(SL_CONTAINER_OF(link, st_stream, link));
    }
}

void st_streams_close(st_run *run) {
    if (!run->main)
        return;
    st_streams_end_tasks(run);
    stream_free(run->main);
    run->main = NULL;
}

/* ---- The watcher. ---- */

static bool begin_task(sl_machine *machine, sl_task *parent, sl_task *child, uint32_t index) {
    st_stream *outer = st_task_stream(machine, parent);
    char own[2 * SL_NUMBER_TEXT_SIZE];
    snprintf(own, sizeof own, "%" PRIu64 ".%" PRIu32, outer->parallels + 1, index);
    st_stream *stream = stream_new(&machine->cx.error, machine->data, outer->task, own);
    if (!stream)
        return false;
    /* An id and the meters grow with the depth of calls, and so count as the run's memory. */
    stream->charged_bytes = stream->key_start_length + outer->meter_count * sizeof(st_meter);
    if (!sl_can_hold(&machine->cx, stream->charged_bytes) ||
        !st_meters_copy(&machine->cx.error, stream, outer)) {
        stream_free(stream);
        return false;
    }
    machine->cx.bytes_left -= (int64_t)stream->charged_bytes;
    stream->log = sl_log_fork(outer->log, stream->task);
    child->data = stream;
    return true;
}

/* The parent's meters stay as they are until the join, so that every task starts with the same. */
static void end_task(sl_machine *machine, sl_task *parent, sl_task *child) {
    st_stream *outer = st_task_stream(machine, parent), *stream = child->data;
    if (!stream)
        return;
    outer->used_by_tasks = st_usage_sum(outer->used_by_tasks, stream->used);
    outer->requests.was_answered |= stream->requests.was_answered;
    outer->requests.may_have_changed |= stream->requests.may_have_changed;
    machine->cx.bytes_left += (int64_t)stream->charged_bytes;
    stream_free(stream);
    child->data = NULL;
}

static void join_tasks(sl_machine *machine, sl_task *parent) {
    st_stream *stream = st_task_stream(machine, parent);
    st_meters_charge(stream, stream->used_by_tasks);
    stream->used_by_tasks = (st_usage){0};
    stream->parallels++;
}

const sl_task_watcher st_stream_watcher = {begin_task, end_task, join_tasks};
