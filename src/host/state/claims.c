#include "host/state/claims.h"

#include <stdio.h>

#include "os/loop.h"
#include "value/json.h"

#define OF_LINEAGE "run IN (SELECT ?1 UNION ALL SELECT id FROM runs WHERE head = ?1)"

enum {
    REMEMBERED_MS = 3600000 /* after its run has ended */
};

/* The column `blocks`. A row has a digest unless its call may be repeated, or surely never left. */
enum {
    NOTHING,
    AS_SENT,
    AS_OPEN, /* in flight while its run is running, and otherwise in doubt */
    AS_LOST
};

bool sl_call_digest_of(sl_workspace *workspace, sl_str tool, const sl_value *arguments,
                       size_t count, sl_call_digest *out) {
    sl_ctx cx;
    sl_buf text = {0};
    sl_ctx_init(&cx, workspace);
    sl_buf_add(&text, tool);
    sl_buf_add_cstr(&text, count == 0 ? " {}" : "");
    for (size_t i = 0; i < count; i++) {
        sl_buf_add_char(&text, ' ');
        /* One that has no JSON is never sent. */
        text.failed |=
            !sl_json_write(&cx, &text, arguments[i]) && !sl_fault_is_catchable(cx.error.fault);
    }
    sl_sha256_in_hex(sl_buf_str(&text), out->text);
    bool ok = !text.failed;
    sl_buf_free(&text);
    sl_ctx_destroy(&cx);
    return ok;
}

/* ---- One call. ---- */

/* The first run by name, from `from` on, with an equal call at that level. It takes one step in the
 * index, however many such calls a run has. */
static bool find_claimant(sl_db *db, const sl_claim *claim, int level, const char *from,
                          sl_run_name *out) {
    sl_db_row *row = SL_DB_RUN(db,
                               "SELECT run FROM calls WHERE digest = ?1 AND blocks > 0 AND "
                               "blocks = ?2 AND run >= ?3 ORDER BY run LIMIT 1",
                               SL_DB_NAME(claim->digest->text), SL_DB_INT(level), SL_DB_NAME(from));
    return row && sl_run_name_read(sl_db_text(row, 0), out);
}

static bool blocks(sl_state *state, const sl_claim *claim, bool repeats_writes, int level,
                   const sl_run_name *other, sl_blocker *out) {
    sl_run_row run, head;
    sl_run_name still;
    /* Finding a run whose holder has died settles its calls, so they are looked at again. */
    if (!sl_runs_find(state, other, &run) || !sl_runs_find(state, &run.head, &head) ||
        !find_claimant(state->db, claim, level, other->text, &still) ||
        !sl_run_name_equal(&still, other))
        return false;
    if (level == AS_LOST || (level == AS_OPEN && run.stage != SL_STAGE_RUNNING)) {
        *out = (sl_blocker){run.name, run.stage, .is_in_doubt = true};
        return true;
    }
    *out = (sl_blocker){head.name, head.stage};
    return !repeats_writes && !sl_run_name_equal(&head.name, claim->run) &&
           (head.ended_ms == 0 || head.ended_ms > sl_unix_time_ms() - REMEMBERED_MS);
}

bool sl_claim_is_blocked(sl_state *state, const sl_claim *claim, bool repeats_writes,
                         sl_blocker *out) {
    for (int level = AS_LOST; level >= (repeats_writes ? AS_OPEN : AS_SENT); level--) {
        char beyond[SL_RUN_NAME_SIZE + 1] = "";
        for (sl_run_name other; find_claimant(state->db, claim, level, beyond, &other);
             snprintf(beyond, sizeof beyond, "%s+", other.text))
            if (!sl_run_name_equal(&other, claim->run) &&
                blocks(state, claim, repeats_writes, level, &other, out))
                return true;
    }
    return false;
}

int64_t sl_claim_time(sl_db *db, const sl_claim *claim, bool *is_standing) {
    sl_db_row *row = SL_DB_RUN(db, "SELECT at, blocks FROM calls WHERE run = ?1 AND operation = ?2",
                               SL_DB_RUN_NAME(claim->run), SL_DB_NAME(claim->operation));
    if (is_standing)
        *is_standing = row && sl_db_integer(row, 1) != NOTHING;
    return row ? sl_db_integer(row, 0) : 0;
}

void sl_claim_add(sl_db *db, const sl_claim *claim, int64_t now_ms) {
    SL_DB_RUN(db,
              "INSERT INTO calls VALUES (?1, ?2, ?3, nullif(?4, ''), ?5) "
              "ON CONFLICT DO UPDATE SET digest = excluded.digest, blocks = ?5",
              SL_DB_RUN_NAME(claim->run), SL_DB_NAME(claim->operation), SL_DB_INT(now_ms),
              SL_DB_NAME(claim->digest ? claim->digest->text : ""),
              SL_DB_INT(claim->digest ? AS_OPEN : NOTHING));
}

void sl_claim_doubt(sl_db *db, const sl_claim *claim) {
    SL_DB_RUN(db, "UPDATE calls SET blocks = ?3 WHERE run = ?1 AND operation = ?2",
              SL_DB_RUN_NAME(claim->run), SL_DB_NAME(claim->operation), SL_DB_INT(AS_LOST));
}

bool sl_claim_digest(sl_db *db, const sl_run_name *run, sl_str operation, sl_call_digest *out) {
    sl_db_row *row = SL_DB_RUN(
        db, "SELECT digest FROM calls WHERE run = ?1 AND operation = ?2 AND digest IS NOT NULL",
        SL_DB_RUN_NAME(run), SL_DB_TEXT(operation));
    return row && snprintf(out->text, sizeof out->text, "%s", sl_db_text(row, 0).bytes) > 0;
}

void sl_claim_remove(sl_db *db, const sl_claim *claim) {
    SL_DB_RUN(db, "DELETE FROM calls WHERE run = ?1 AND operation = ?2", SL_DB_RUN_NAME(claim->run),
              SL_DB_NAME(claim->operation));
}

/* ---- A run's calls. ---- */

static int64_t level_recorded(const sl_journal *journal, sl_str operation) {
    int64_t level = NOTHING;
    const sl_entry *entry;
    for (uint64_t n = 1; (entry = sl_journal_find(journal, operation, n)); n++)
        if (entry->state == SL_ENTRY_OPEN)
            level = AS_OPEN;
        else if (entry->state != SL_ENTRY_RETRY && sl_entry_passage(entry) == SL_PASSAGE_SENT)
            level = AS_SENT;
    return level;
}

void sl_claims_settle(sl_db *db, const sl_run_name *run, const sl_journal *journal) {
    if (!journal) {
        SL_DB_RUN(db, "UPDATE calls SET blocks = ?2 WHERE run = ?1 AND blocks >= ?3",
                  SL_DB_RUN_NAME(run), SL_DB_INT(AS_SENT), SL_DB_INT(AS_OPEN));
        return;
    }
    for (sl_db_row *row =
             SL_DB_RUN(db, "SELECT operation FROM calls WHERE run = ?1 AND blocks >= ?2",
                       SL_DB_RUN_NAME(run), SL_DB_INT(AS_OPEN));
         row; row = sl_db_next(db, row))
        SL_DB_RUN(db,
                  "UPDATE calls SET blocks = ?3, digest = iif(?3, digest, NULL) "
                  "WHERE run = ?1 AND operation = ?2",
                  SL_DB_RUN_NAME(run), SL_DB_TEXT(sl_db_text(row, 0)),
                  SL_DB_INT(level_recorded(journal, sl_db_text(row, 0))));
}

void sl_claims_set_delivered(sl_db *db, const sl_run_name *run, bool is_delivered) {
    SL_DB_RUN(
        db, "UPDATE calls SET blocks = ?2 WHERE blocks < ?3 AND digest IS NOT NULL AND " OF_LINEAGE,
        SL_DB_RUN_NAME(run), SL_DB_INT(is_delivered ? NOTHING : AS_SENT), SL_DB_INT(AS_OPEN));
}

bool sl_claims_are_open(sl_db *db, const sl_run_name *run) {
    return SL_DB_RUN(db, "SELECT 1 FROM calls WHERE blocks >= ?2 AND " OF_LINEAGE,
                     SL_DB_RUN_NAME(run), SL_DB_INT(AS_OPEN));
}
