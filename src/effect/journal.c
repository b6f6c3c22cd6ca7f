/* Creates, opens and closes journals. */
#include <nettle/base16.h>
#include <stdlib.h>

#include "effect/journal_parts.h"
#include "value/json_raw.h"

enum {
    FIRST_BUFFER_BYTES = 32 << 10
};

static bool start(sl_error *error, sl_journal *journal, const sl_identity *identity) {
    sl_history *history = &journal->history;
    uint8_t chance[SL_RUN_ID_SIZE / 2];
    arc4random_buf(chance, sizeof chance);
    base16_encode_update(history->run_id, sizeof chance, chance);
    if (identity->run_id)
        memcpy(history->run_id, identity->run_id, SL_RUN_ID_SIZE - 1);
    history->identity = *identity;
    history->identity.setup.bytes = sl_arena_copy(&journal->arena, identity->setup);
    if (journal->arena.failed)
        return sl_error_no_memory(error);
    sl_journal_start(journal);
    return sl_journal_write(error, journal);
}

/* Whoever wrote the store may have died before syncing it, so it is synced even when whole. */
static bool make_durable(sl_error *error, sl_journal *journal, size_t held, size_t whole) {
    journal->written_bytes = whole;
    return (whole == held || journal->store->truncate(error, journal->store, whole)) &&
           sl_journal_sync(error, journal);
}

static sl_journal *new_journal(sl_error *error, sl_store *store) {
    sl_journal *journal = calloc(1, sizeof *journal);
    if (!journal || !sl_buf_reserve(&journal->unwritten, FIRST_BUFFER_BYTES)) {
        free(journal);
        sl_error_no_memory(error);
        return NULL;
    }
    journal->store = store;
    return journal;
}

static void free_journal(sl_journal *journal) {
    if (!journal)
        return;
    sl_buf_free(&journal->unwritten);
    sl_arena_free(&journal->arena);
    free(journal);
}

static bool give_up(sl_error *error, sl_journal *journal, sl_store *store, bool discard) {
    free_journal(journal);
    store->close(store, discard);
    error->fault = SL_FAULT_USAGE;
    return false;
}

bool sl_journal_begin(sl_error *error, sl_store *store, const sl_identity *identity,
                      sl_journal **out) {
    sl_journal *journal = new_journal(error, store);
    if (!journal || !start(error, journal, identity) || !sl_journal_write(error, journal))
        return give_up(error, journal, store, true);
    *out = journal;
    return true;
}

bool sl_journal_create(sl_error *error, sl_store *store, const sl_identity *identity,
                       sl_journal **out) {
    sl_journal *journal;
    if (!sl_journal_begin(error, store, identity, &journal))
        return false;
    if (!sl_journal_sync(error, journal))
        return give_up(error, journal, store, true);
    *out = journal;
    return true;
}

bool sl_journal_open(sl_error *error, sl_store *store, sl_language language,
                     bool (*accept)(sl_error *error, const sl_history *history, void *data),
                     void *data, sl_journal **out) {
    sl_journal *journal = new_journal(error, store);
    sl_str contents;
    size_t whole_bytes;
    if (!journal || !store->read(error, store, &contents) ||
        !sl_journal_read(error, journal, language, contents, &whole_bytes) ||
        (accept && !accept(error, &journal->history, data)) ||
        !make_durable(error, journal, contents.length, whole_bytes))
        return give_up(error, journal, store, false);
    *out = journal;
    return true;
}

void sl_journal_close(sl_journal *journal) {
    if (journal)
        journal->store->close(journal->store, false);
    free_journal(journal);
}

const sl_history *sl_journal_history(const sl_journal *journal) {
    return &journal->history;
}

sl_entry *sl_journal_find(const sl_journal *journal, sl_str stream, uint64_t n) {
    const sl_entry_list *entries = sl_table_get(&journal->streams, stream);
    return entries && n >= 1 && n <= entries->count ? entries->items[n - 1] : NULL;
}

static sl_str about(const sl_entry *entry, sl_str key) {
    sl_str found = {0};
    if (entry->about.length > 0)
        sl_json_split(entry->about, &key, 1, &found);
    return found;
}

sl_str sl_entry_cut_short_by(const sl_entry *entry) {
    sl_str code = about(entry, SL_STR("cut_short_by"));
    return code.length > 2 ? (sl_str){code.bytes + 1, code.length - 2} : (sl_str){0};
}

sl_str sl_passage_json(sl_passage passage) {
    static const char *const names[] = {[SL_PASSAGE_UNSENT] = "\"unsent\"",
                                        [SL_PASSAGE_REFUSED] = "\"refused\"",
                                        [SL_PASSAGE_SERVED] = "\"served\""};
    return names[passage] ? sl_str_of(names[passage]) : (sl_str){0};
}

bool sl_entry_has_effect(const sl_entry *entry, sl_str effect) {
    static const sl_json_member member = SL_JSON_MEMBER(SL_JSON_TOP, "effect");
    sl_str found;
    return sl_json_locate(entry->body, &member, 1, &found) && found.bytes &&
           sl_json_is_string(found, effect);
}

sl_passage sl_entry_passage(const sl_entry *entry) {
    sl_str found = about(entry, SL_STR("passage"));
    sl_passage passage = SL_PASSAGE_SERVED;
    while (passage != SL_PASSAGE_SENT && !sl_str_equal(found, sl_passage_json(passage)))
        passage--;
    return passage;
}
