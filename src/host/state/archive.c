#include "host/state/archive.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/printable.h"
#include "os/file.h"
#include "value/json_raw.h"

#define ANSWERS "answers"

enum {
    LOG_BYTES = 8 << 20,
    PROGRAM_BYTES = 16 << 10
};

void sl_run_answer_free(sl_run_answer *answer) {
    sl_buf_free(&answer->text);
    sl_buf_free(&answer->notes);
}

/* The runs go on without it, so the owner is told once. */
static void complain(sl_archive *archive, sl_error *error) {
    const sl_host_events *events = &archive->host->events;
    sl_error_set(error, error->fault, "runs are not being kept: %s", error->message);
    if (!archive->has_complained && events->on_note)
        events->on_note(events->data, sl_str_of(error->message));
    archive->has_complained = true;
}

/* ---- The log. ---- */

/* It is opened each time, since another process may have begun a new one. */
static bool append(sl_error *error, const sl_state *state, sl_str lines) {
    const int flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW;
    sl_file_name room, older;
    const char *path = sl_state_path(state, &room, SL_READS_LOG);
    int fd = open(path, flags, S_IRUSR | S_IWUSR);
    if (fd < 0 && !sl_state_make_folder(error, state, ""))
        return false;
    fd = fd < 0 ? open(path, flags, S_IRUSR | S_IWUSR) : fd;
    bool ok = (fd >= 0 && sl_write_all(fd, lines)) ||
              sl_error_set(error, SL_FAULT_JOURNAL, "cannot write %s: %s", path, strerror(errno));
    if (ok && lseek(fd, 0, SEEK_CUR) > LOG_BYTES)
        (void)rename(path, sl_state_path(state, &older, SL_OLDER_READS_LOG));
    if (fd >= 0)
        (void)close(fd);
    return ok;
}

static void flush(sl_job *job) {
    sl_archive *archive = SL_CONTAINER_OF(job, sl_archive, flush);
    sl_error error;
    sl_buf clean = {0};
    sl_secrets_remove_from_json(archive->secrets, sl_buf_str(&archive->lines), &clean);
    if (clean.length > 0 && !archive->lines.failed &&
        !append(&error, archive->state, sl_buf_str(&clean)))
        complain(archive, &error);
    sl_buf_free(&clean);
    sl_buf_free(&archive->lines);
}

void sl_archive_log(sl_archive *archive, const sl_run_row *run, sl_str calls, int64_t call_count) {
    sl_buf *out = &archive->lines;
    sl_buf_printf(out,
                  "{\"id\":\"%s\",\"status\":\"%s\",\"started\":%" PRId64 ",\"ended\":%" PRId64
                  ",\"call_count\":%" PRId64 ",\"program\":",
                  run->name.text, sl_stage_name(run->stage), run->started_ms, run->ended_ms,
                  call_count);
    sl_json_write_string(out, sl_str_clip(run->program, PROGRAM_BYTES));
    sl_buf_add(out, SL_STR(",\"calls\":["));
    sl_buf_add(out, calls);
    sl_buf_add(out, SL_STR("]}\n"));
    sl_job_post(archive->host->loop, &archive->flush);
}

/* ---- Answers. ---- */

static void expire(sl_archive *archive) {
    int64_t now_ms = sl_unix_time_ms();
    sl_file_name room;
    DIR *folder = !sl_expiry_is_due(&archive->next_expiry_ms, now_ms)
                      ? NULL
                      : opendir(sl_state_path(archive->state, &room, ANSWERS));
    if (!folder)
        return;
    struct stat status;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 &&
            status.st_mtime * INT64_C(1000) < now_ms - SL_FINISHED_KEPT_MS)
            (void)unlinkat(dirfd(folder), entry->d_name, 0);
    (void)closedir(folder);
}

static const char *answer_path(const sl_archive *archive, const sl_run_name *name,
                               sl_file_name *room) {
    return sl_state_path(archive->state, room, ANSWERS "/%s.json", name->text);
}

void sl_archive_store(sl_archive *archive, const sl_run_answer *answer) {
    sl_error error;
    sl_file_name room;
    sl_buf json = {0}, masked = {0};
    sl_buf_printf(&json,
                  "{\"status\":\"%s\",\"journaled\":%s,\"notes\":", sl_stage_name(answer->stage),
                  answer->has_journal ? "true" : "false");
    sl_write_json_text(&json, sl_buf_str(&answer->notes));
    sl_buf_add_cstr(&json, ",\"answer\":");
    (answer->stage == SL_STAGE_DONE ? sl_buf_add : sl_write_json_text)(&json,
                                                                       sl_buf_str(&answer->text));
    sl_buf_add_char(&json, '}');
    sl_secrets_mask(archive->secrets, sl_buf_str(&json), &masked);
    if (!((!json.failed && !masked.failed) || sl_error_no_memory(&error)) ||
        !sl_state_make_folder(&error, archive->state, ANSWERS) ||
        !sl_file_replace(&error, answer_path(archive, &answer->name, &room), sl_buf_str(&masked)))
        complain(archive, &error);
    sl_buf_free(&json);
    sl_buf_free(&masked);
    expire(archive);
}

void sl_archive_remember(sl_archive *archive, sl_run_answer *answer) {
    sl_run_answer *place = &archive->recent[archive->recent_count++ % SL_RECENT_ANSWERS];
    sl_run_answer_free(place);
    *place = *answer;
    *answer = (sl_run_answer){0};
}

static bool read_answer(sl_str json, sl_run_answer *out) {
    enum {
        STATUS,
        JOURNALED,
        NOTES,
        ANSWER,
        COUNT
    };
    const sl_str keys[COUNT] = {SL_STR("status"), SL_STR("journaled"), SL_STR("notes"),
                                SL_STR("answer")};
    sl_str found[COUNT];
    sl_arena arena = {0};
    bool ok = sl_json_split(json, keys, COUNT, found) && found[ANSWER].bytes;
    bool is_done = ok && sl_str_equal(found[STATUS], SL_STR("\"done\""));
    for (int i = 0; ok && i < COUNT; i++)
        if (sl_str_starts_with(found[i], SL_STR("\"")) && !(i == ANSWER && is_done))
            ok = sl_json_unquote(&arena, found[i], &found[i]);
    if (ok) {
        out->stage = sl_stage_named(found[STATUS]);
        out->has_journal = sl_str_equal(found[JOURNALED], SL_STR("true"));
        sl_buf_add(&out->notes, found[NOTES]);
        sl_buf_add(&out->text, found[ANSWER]);
    }
    sl_arena_free(&arena);
    return ok;
}

bool sl_archive_recall(sl_archive *archive, const sl_run_name *name, sl_run_answer *out) {
    *out = (sl_run_answer){*name};
    for (const sl_run_answer *each = archive->recent; each < archive->recent + SL_RECENT_ANSWERS;
         each++) {
        if (sl_run_name_equal(&each->name, name)) {
            out->stage = each->stage;
            out->has_journal = each->has_journal;
            sl_buf_add(&out->text, sl_buf_str(&each->text));
            sl_buf_add(&out->notes, sl_buf_str(&each->notes));
            return true;
        }
    }
    sl_error error;
    sl_file_name room;
    sl_file file = {0};
    sl_buf json = {0};
    if (sl_file_read(&error, answer_path(archive, name, &room), &file))
        sl_secrets_unmask(archive->secrets, file.text, &json);
    bool ok = read_answer(sl_buf_str(&json), out);
    sl_buf_free(&json);
    sl_file_free(&file);
    return ok;
}

void sl_archive_init(sl_archive *archive, sl_host *host, sl_state *state,
                     const sl_secrets *secrets) {
    *archive = (sl_archive){host, state, secrets, .flush.run = flush};
}

void sl_archive_close(sl_archive *archive) {
    sl_job_cancel(&archive->flush);
    flush(&archive->flush);
    for (size_t i = 0; i < SL_RECENT_ANSWERS; i++)
        sl_run_answer_free(&archive->recent[i]);
}
