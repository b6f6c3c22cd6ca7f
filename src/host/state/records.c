#include "host/state/records.h"

#include "value/json.h"
#include "value/members.h"

typedef struct sl_record_queue {
    sl_entry_list entries;
    size_t taken, earlier_failures; /* the second, of the runs before the one being read */
} queue;

static bool is_read(const sl_entry *entry) {
    return sl_str_equal(entry->op, SL_STR("read"));
}

static bool digest_of(sl_error *error, const sl_inheritance *from, const sl_entry *entry,
                      sl_call_digest *out) {
    sl_ctx cx;
    sl_buf json = {0};
    sl_value body = {0};
    sl_ctx_init_frozen(&cx, from->workspace);
    sl_secrets_unmask(from->secrets, entry->body, &json);
    bool ok = sl_json_read(&cx, sl_buf_str(&json), 0, &body);
    sl_value arguments = sl_member_value(body, "arguments");
    ok = ok && sl_is_list(arguments) &&
         sl_call_digest_of(from->workspace, sl_member_text(body, "tool"), sl_list_items(arguments),
                           sl_length(arguments), out);
    sl_buf_free(&json);
    sl_ctx_destroy(&cx);
    return ok || sl_error_set(error, SL_FAULT_JOURNAL, "the recorded call %.*s cannot be read",
                              SL_STR_ARG(entry->stream));
}

/* One of the runs that are taken over. */
typedef struct forerunner {
    sl_run_name name;
    bool repeats_writes;
    const sl_history *history;
} forerunner;

static void drop_first_failure(sl_entry_list *entries) {
    for (uint32_t i = 0; i < entries->count; i++) {
        if (entries->items[i]->state == SL_ENTRY_ERR) {
            memmove(entries->items + i, entries->items + i + 1,
                    (--entries->count - i) * sizeof(sl_entry *));
            return;
        }
    }
}

/* A write has the digest that it was claimed under, whatever its secrets stand for today. */
static bool add(sl_error *error, const sl_inheritance *from, const forerunner *run, sl_entry *entry,
                sl_records *records) {
    sl_arena *arena = &records->arena;
    sl_call_digest *digest = SL_NEW(arena, sl_call_digest);
    if (digest && !sl_claim_digest(from->state->db, &run->name, entry->stream, digest) &&
        !digest_of(error, from, entry, digest))
        return false;
    void **slot =
        digest ? sl_table_slot(arena, &records->by_digest, sl_str_of(digest->text)) : NULL;
    if (!slot || (!*slot && !(*slot = SL_NEW(arena, queue))))
        return sl_error_no_memory(error);
    queue *equal = *slot;
    /* That run sent an earlier one's failed write again, and this is what came of it. */
    if (run->repeats_writes && equal->earlier_failures > 0) {
        drop_first_failure(&equal->entries);
        equal->earlier_failures--;
    }
    if (entry->state == SL_ENTRY_ERR && !SL_PUSH(arena, &records->failed, equal))
        return sl_error_no_memory(error);
    return SL_PUSH(arena, &equal->entries, entry) || sl_error_no_memory(error);
}

/* A copy of an earlier run's record is passed over, since that run's journal is read too. */
static bool add_journal(sl_error *error, const sl_inheritance *from, const forerunner *run,
                        sl_records *records) {
    const sl_history *history = run->history;
    sl_entry *const *entries = history->answered.items;
    size_t reads_end = history->answered.count;
    while (reads_end > 0 && !(sl_entry_is_action(entries[reads_end - 1]) &&
                              entries[reads_end - 1]->state == SL_ENTRY_OK))
        reads_end--;
    for (size_t i = 0; i < history->answered.count; i++) {
        sl_entry *entry = entries[i];
        bool is_ok = entry->state == SL_ENTRY_OK;
        bool serves = is_read(entry) ? is_ok && i < reads_end
                                     : sl_entry_is_action(entry) &&
                                           !sl_entry_has_effect(entry, SL_STR("idempotent")) &&
                                           (is_ok || !from->heir->repeats_writes);
        if (serves && sl_entry_passage(entry) == SL_PASSAGE_SENT &&
            !sl_entry_cut_short_by(entry).bytes && !add(error, from, run, entry, records))
            return false;
    }
    while (records->failed.count > 0)
        records->failed.items[--records->failed.count]->earlier_failures++;
    return true;
}

/* Only the run that began such a call has its key, under which it can be finished. */
static bool check_open_calls(sl_error *error, const sl_history *history, const sl_run_name *run) {
    for (size_t i = 0; i < history->open.count; i++)
        if (history->open.items[i]->state == SL_ENTRY_OPEN &&
            sl_entry_has_effect(history->open.items[i], SL_STR("recoverable")))
            return sl_error_set(error, SL_FAULT_USAGE,
                                "the run %s has a call under way; finish it with get_run first",
                                run->text);
    return true;
}

static bool drop_served(sl_error *error, const sl_inheritance *from, sl_records *records) {
    sl_call_digest digest;
    for (size_t i = 0; from->own && i < from->own->answered.count; i++) {
        const sl_entry *entry = from->own->answered.items[i];
        if (sl_entry_passage(entry) != SL_PASSAGE_SERVED)
            continue;
        if (!digest_of(error, from, entry, &digest))
            return false;
        (void)sl_records_take(records, &digest);
    }
    return true;
}

bool sl_records_load(sl_error *error, const sl_inheritance *inheritance, sl_records *out) {
    sl_db *db = inheritance->state->db;
    sl_run_name name;
    for (sl_db_row *row =
             SL_DB_RUN(db, "SELECT id, repeats FROM runs WHERE head = ?1 ORDER BY rowid",
                       SL_DB_NAME(inheritance->heir->name.text));
         row && sl_run_name_read(sl_db_text(row, 0), &name); row = sl_db_next(db, row)) {
        sl_journal *journal;
        if (!sl_run_peek(error, inheritance->state, &name, &journal))
            return false;
        if (!journal)
            continue;
        if (!SL_PUSH(&out->arena, &out->journals, journal)) {
            sl_journal_close(journal);
            return sl_error_no_memory(error);
        }
        const sl_history *history = sl_journal_history(journal);
        if (!check_open_calls(error, history, &name) ||
            !add_journal(error, inheritance, &(forerunner){name, sl_db_integer(row, 1), history},
                         out))
            return false;
    }
    return drop_served(error, inheritance, out);
}

const sl_entry *sl_records_take(sl_records *records, const sl_call_digest *digest) {
    queue *equal = sl_table_get(&records->by_digest, sl_str_of(digest->text));
    return equal && equal->taken < equal->entries.count ? equal->entries.items[equal->taken++]
                                                        : NULL;
}

void sl_records_free(sl_records *records) {
    for (size_t i = 0; i < records->journals.count; i++)
        sl_journal_close(records->journals.items[i]);
    sl_arena_free(&records->arena);
}
