#include "host/state/runs.h"

#include <nettle/base16.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/state/claims.h"
#include "os/loop.h"

/* ---- Names. ---- */

sl_run_name sl_run_name_random(void) {
    uint8_t chance[SL_RUN_NAME_SIZE / 2];
    sl_run_name name = {0};
    arc4random_buf(chance, sizeof chance);
    base16_encode_update(name.text, sizeof chance, chance);
    return name;
}

bool sl_run_name_read(sl_str text, sl_run_name *out) {
    *out = (sl_run_name){0};
    if (text.length == SL_RUN_NAME_SIZE - 1)
        memcpy(out->text, text.bytes, text.length);
    return strspn(out->text, "0123456789abcdef") == SL_RUN_NAME_SIZE - 1;
}

static const char *const stage_names[] = {[SL_STAGE_RUNNING] = "running",
                                          [SL_STAGE_STOPPED] = "stopped",
                                          [SL_STAGE_AWAITING] = "awaiting_approval",
                                          [SL_STAGE_DONE] = "done",
                                          [SL_STAGE_FAILED] = "failed",
                                          [SL_STAGE_INVALID] = "invalid"};

const char *sl_stage_name(sl_stage stage) {
    return stage_names[stage];
}

sl_stage sl_stage_named(sl_str name) {
    for (sl_stage stage = 0; stage < SL_COUNT(stage_names); stage++)
        if (sl_str_equal(name, sl_str_of(stage_names[stage])))
            return stage;
    return SL_STAGE_FAILED;
}

/* ---- Journals. ---- */

const char *sl_run_journal_path(const sl_state *state, const sl_run_name *name,
                                sl_file_name *room) {
    return sl_state_path(state, room, "%s.journal", name->text);
}

bool sl_run_peek(sl_error *error, const sl_state *state, const sl_run_name *name,
                 sl_journal **out) {
    sl_file_name room;
    const char *path = sl_run_journal_path(state, name, &room);
    struct stat status;
    sl_store *store;
    *out = NULL;
    return stat(path, &status) != 0 || status.st_size == 0 ||
           (sl_file_store_peek(error, path, &store) &&
            sl_journal_open(error, store, SL_RUNLET, NULL, NULL, out));
}

static bool is_held(const sl_state *state, const sl_run_name *name) {
    sl_file_name room;
    return sl_file_store_is_held(sl_run_journal_path(state, name, &room));
}

/* ---- One run. ---- */

static bool read_row(sl_state *state, const sl_run_name *name, sl_run_row *out) {
    sl_db_row *row =
        SL_DB_RUN(state->db,
                  "SELECT coalesce(head, id), status, started, ended, repeats, program, now "
                  "FROM runs WHERE id = ?1",
                  SL_DB_RUN_NAME(name));
    if (!row)
        return false;
    *out = (sl_run_row){*name,
                        .stage = sl_stage_named(sl_db_text(row, 1)),
                        sl_db_integer(row, 2),
                        sl_db_integer(row, 3),
                        sl_db_integer(row, 4),
                        sl_db_text(row, 5),
                        sl_db_integer(row, 6)};
    return sl_run_name_read(sl_db_text(row, 0), &out->head);
}

bool sl_runs_find(sl_state *state, const sl_run_name *name, sl_run_row *out) {
    sl_run_name wanted = *name;
    if (!read_row(state, &wanted, out))
        return false;
    if (out->stage != SL_STAGE_RUNNING || is_held(state, &wanted))
        return true;
    sl_runs_reconcile(state, &wanted);
    return read_row(state, &wanted, out);
}

bool sl_runs_find_head(sl_error *error, sl_state *state, const sl_run_name *name, sl_run_row *out) {
    return (sl_runs_find(state, name, out) && sl_runs_find(state, &out->head, out)) ||
           sl_error_set(error, SL_FAULT_USAGE,
                        "there is no record of the run %s: it made no write, or has expired",
                        name->text);
}

void sl_runs_add(sl_state *state, const sl_run_row *row) {
    SL_DB_RUN(state->db,
              "INSERT INTO runs (id, status, started, expires, repeats, program, now) "
              "VALUES (?1, 'running', ?2, ?3, ?4, ?5, ?6)",
              SL_DB_RUN_NAME(&row->name), SL_DB_INT(row->started_ms),
              SL_DB_INT(row->started_ms + SL_UNFINISHED_KEPT_MS), SL_DB_INT(row->repeats_writes),
              SL_DB_TEXT(row->program), SL_DB_INT(row->now_ms));
}

void sl_runs_set_stage(sl_state *state, const sl_run_name *name, sl_stage stage) {
    SL_DB_RUN(state->db, "UPDATE runs SET status = ?2 WHERE id = ?1", SL_DB_RUN_NAME(name),
              SL_DB_NAME(sl_stage_name(stage)));
}

static void mark_finished(sl_state *state, const sl_run_name *name, sl_stage stage,
                          const char *blocker) {
    SL_DB_RUN(state->db,
              "UPDATE runs SET status = ?2, ended = coalesce(ended, ?3), "
              "expires = coalesce(ended, ?3) + ?4, blocker = coalesce(nullif(?5, ''), blocker) "
              "WHERE id = ?1",
              SL_DB_RUN_NAME(name), SL_DB_NAME(sl_stage_name(stage)), SL_DB_INT(sl_unix_time_ms()),
              SL_DB_INT(SL_FINISHED_KEPT_MS), SL_DB_NAME(blocker));
}

void sl_runs_finish(sl_state *state, const sl_run_name *name, sl_stage stage,
                    const sl_run_name *blocker) {
    mark_finished(state, name, stage, blocker->text);
    sl_claims_settle(state->db, name, NULL);
}

/* While a journal cannot be read, what was in flight stays in doubt. */
void sl_runs_reconcile(sl_state *state, const sl_run_name *name) {
    sl_error error;
    sl_journal *journal = NULL;
    bool is_read = sl_run_peek(&error, state, name, &journal);
    const sl_history *history = journal ? sl_journal_history(journal) : NULL;
    if (is_read)
        sl_claims_settle(state->db, name, journal);
    if (history ? history->has_end : is_read)
        mark_finished(state, name, history && history->end_is_ok ? SL_STAGE_DONE : SL_STAGE_FAILED,
                      "");
    else
        sl_runs_set_stage(state, name, SL_STAGE_STOPPED);
    sl_journal_close(journal);
}

/* ---- Taking over. ---- */

static void close_for(sl_state *state, const sl_run_name *head, const sl_run_name *heir) {
    SL_DB_RUN(state->db,
              "UPDATE runs SET head = ?2, ended = coalesce(ended, ?3) WHERE id = ?1 OR head = ?1",
              SL_DB_RUN_NAME(head), SL_DB_RUN_NAME(heir), SL_DB_INT(sl_unix_time_ms()));
    SL_DB_RUN(state->db, "DELETE FROM approvals WHERE run = ?1", SL_DB_RUN_NAME(head));
}

/* Gives whether it has closed any, which may be related to yet others. */
static bool take_related(sl_state *state, const sl_run_name *heir) {
    sl_run_row related;
    bool has_closed = false;
    for (sl_db_row *row = SL_DB_RUN(
             state->db,
             "SELECT coalesce(o.head, o.id) FROM runs r JOIN runs o ON o.id = r.blocker "
             "WHERE r.head = ?1 UNION SELECT coalesce(o.head, o.id) FROM runs r JOIN runs o "
             "ON o.blocker = r.id WHERE r.head = ?1 EXCEPT SELECT ?1",
             SL_DB_RUN_NAME(heir));
         row; row = sl_db_next(state->db, row)) {
        if (sl_run_name_read(sl_db_text(row, 0), &related.name) &&
            sl_runs_find(state, &related.name, &related) && related.stage != SL_STAGE_RUNNING) {
            close_for(state, &related.name, heir);
            has_closed = true;
        }
    }
    return has_closed;
}

bool sl_runs_take_over(sl_error *error, sl_state *state, const sl_run_name *earlier,
                       const sl_run_name *heir) {
    sl_run_row head;
    if (!sl_runs_find_head(error, state, earlier, &head))
        return false;
    if (head.stage == SL_STAGE_RUNNING)
        return sl_error_set(error, SL_FAULT_USAGE,
                            "the run %s is still running; wait for it with get_run",
                            head.name.text);
    close_for(state, &head.name, heir);
    while (take_related(state, heir))
        continue;
    return true;
}

/* ---- Expiry. ---- */

static void remove_with_forerunners(sl_state *state, const sl_run_name *head) {
    sl_file_name room;
    sl_run_name name;
    for (sl_db_row *row =
             SL_DB_RUN(state->db, "DELETE FROM runs WHERE id = ?1 OR head = ?1 RETURNING id",
                       SL_DB_RUN_NAME(head));
         row && sl_run_name_read(sl_db_text(row, 0), &name); row = sl_db_next(state->db, row)) {
        SL_DB_RUN(state->db, "DELETE FROM calls WHERE run = ?1", SL_DB_RUN_NAME(&name));
        SL_DB_RUN(state->db, "DELETE FROM approvals WHERE run = ?1", SL_DB_RUN_NAME(&name));
        (void)unlink(sl_run_journal_path(state, &name, &room));
    }
}

void sl_runs_expire(sl_state *state, int64_t now_ms) {
    sl_run_row run = {0};
    for (sl_db_row *row;
         (row = SL_DB_RUN(state->db,
                          "SELECT id FROM runs WHERE id > ?1 AND expires < ?2 AND head IS NULL "
                          "ORDER BY id LIMIT 1",
                          SL_DB_RUN_NAME(&run.name), SL_DB_INT(now_ms))) &&
         sl_run_name_read(sl_db_text(row, 0), &run.name);)
        if (sl_runs_find(state, &run.name, &run) && run.stage != SL_STAGE_RUNNING &&
            !sl_claims_are_open(state->db, &run.name))
            remove_with_forerunners(state, &run.name);
}
