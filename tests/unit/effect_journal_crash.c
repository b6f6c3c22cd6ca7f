/* A writer that crashes again and again never loses what it synced, and can always go on. */
#include "journal_support.h"

enum {
    SEEDS = 2000,
    LIVES = 5,
    RECORDS_PER_LIFE = 30,
    STREAMS = 3
};

static const char *const stream_names[STREAMS] = {"", "1.0", "1.1/1.0"};

/* The number of records in each stream. They alternate between intent and result. */
typedef struct progress {
    uint64_t records[STREAMS];
} progress;

static progress progress_of(const sl_journal *journal) {
    progress found = {0};
    for (size_t i = 0; i < STREAMS; i++) {
        const sl_entry *entry;
        for (uint64_t n = 1; (entry = sl_journal_find(journal, sl_str_of(stream_names[i]), n));
             n++) {
            assert_text(entry->body, "{'to':'é'}");
            assert_text(entry->answer, sl_entry_is_open(entry) ? "" : "[true]");
            found.records[i] += sl_entry_is_open(entry) ? 1 : 2;
        }
    }
    return found;
}

static void add_record(sl_journal *journal, size_t stream, progress *added) {
    uint64_t before = added->records[stream]++, n = before / 2 + 1;
    sl_str name = sl_str_of(stream_names[stream]);
    if (before % 2 == 0)
        sl_journal_intent(journal, name, n, "action", SL_STR("k"), SL_STR("{\"to\":\"é\"}"));
    else
        sl_journal_ok(journal, name, n, SL_STR("[true]"), SL_STR(""));
}

static void write_until_failure(crash_store *disk, sl_journal *journal, progress *synced) {
    progress added = *synced;
    sl_error error, again;
    bool ok = true;
    for (size_t i = 0; ok && i < RECORDS_PER_LIFE; i++) {
        add_record(journal, chance_below(&disk->seed, STREAMS), &added);
        size_t choice = chance_below(&disk->seed, 4);
        if (choice == 0 && (ok = sl_journal_sync(&error, journal)))
            *synced = added;
        else if (choice == 1)
            ok = sl_journal_write(&error, journal);
    }
    if (ok)
        return;
    add_record(journal, 0, &added);
    assert_false(sl_journal_write(&again, journal) || sl_journal_sync(&again, journal));
    assert_int_equal(again.fault, SL_FAULT_JOURNAL);
    assert_string_equal(again.message, error.message);
}

/* Whether the journal opened with all that had been synced, or else met the planned failure. */
static bool live_once(crash_store *disk, progress *synced) {
    sl_error error;
    sl_journal *journal;
    if (!sl_journal_open(&error, &disk->store, SL_STAAL, NULL, NULL, &journal))
        return disk->has_failed;
    progress found = progress_of(journal);
    bool is_whole = true;
    for (size_t i = 0; i < STREAMS; i++)
        is_whole &= found.records[i] >= synced->records[i];
    *synced = found;
    write_until_failure(disk, journal, synced);
    sl_journal_close(journal);
    return is_whole;
}

static bool survives(uint64_t seed, bool lies) {
    crash_store disk;
    load(&disk, START);
    disk.seed = seed;
    progress synced = {0};
    bool ok = true;
    for (size_t life = 1; ok && life <= LIVES; life++) {
        size_t *failures[] = {&disk.plan.crash_at, &disk.plan.fail_append_at,
                              &disk.plan.fail_sync_at};
        if (life < LIVES)
            *failures[chance_below(&disk.seed, 3)] = chance_between(&disk.seed, 1, 12);
        disk.plan.lies_about_syncs = lies;
        ok = live_once(&disk, &synced);
        assert_int_equal(disk.calls_after_failure, 0);
        crash_store_restart(&disk, chance_below(&disk.seed, CRASH_FATE_COUNT));
    }
    crash_store_free(&disk);
    return ok;
}

static void what_was_synced_survives(void **state) {
    (void)state;
    for (unsigned seed = 0; seed < SEEDS; seed++)
        if (!survives(seed, false))
            fail_msg("seed %u", seed);
}

static void a_disk_that_lies_is_noticed(void **state) {
    (void)state;
    unsigned noticed = 0;
    for (unsigned seed = 0; seed < 100; seed++)
        noticed += !survives(seed, true);
    assert_in_range(noticed, 50, 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_was_synced_survives),
                                       cmocka_unit_test(a_disk_that_lies_is_noticed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
