/* What a journal writes, what it reads back, and what it refuses. */
#include <stdio.h>

#include "journal_support.h"

#define ACTION(n) INTENT("", n, "action", "{}")
#define NONE SL_STR("")

static sl_journal *open_journal(crash_store *disk, sl_language language) {
    sl_error error;
    sl_journal *journal = NULL;
    if (!sl_journal_open(&error, &disk->store, language, NULL, NULL, &journal))
        fail_msg("%s", error.message);
    return journal;
}

static sl_journal *reopen(crash_store *disk, sl_journal *journal, sl_language language) {
    sl_error error;
    assert_true(sl_journal_sync(&error, journal));
    sl_journal_close(journal);
    crash_store_restart(disk, CRASH_DROPPED);
    return open_journal(disk, language);
}

static void finish(crash_store *disk, sl_journal *journal) {
    sl_journal_close(journal);
    crash_store_free(disk);
}

static void expect_refusal(sl_language language, const char *written, const char *cause) {
    crash_store disk;
    sl_error error = {0};
    sl_journal *journal;
    load(&disk, written);
    if (sl_journal_open(&error, &disk.store, language, NULL, NULL, &journal))
        fail_msg("opened in spite of: %s", cause);
    assert_refused(&disk, written, &error, cause);
}

static void damage_is_refused_with_its_line_and_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "simulated: it is empty"},
        {"{'j':'sta", "line 1: it is not a whole start record"},
        {"~~~~\n", "line 1: it is not a whole start record"},
        {"some notes\n", "line 1: it is not a JSON object"},
        {ACTION(1), "line 1: a journal begins with a start record"},
        {START_WITH(",'version':3"), "line 1: \"version\" should be 1 or 2, not 3"},
        {START_WITH(",'version':0"), "should be 1 or 2, not 0"},
        {START_WITH(",'run_id':'" HEX_16 "'"), "\"run_id\" should be 32 lowercase hex digits"},
        {START_WITH(",'run_id':'" HEX_16 "0123456789ABCDEF'"), "32 lowercase hex digits"},
        {START_WITH(",'config_sha256':1"), "\"config_sha256\" should be a string, not 1"},
        {START_WITH(",'language':'lua'"), "\"language\" should be \"runlet\" or absent"},
        {RUNLET_START, "line 1: it is the journal of a Runlet run: use `runlet`"},
        {START START,
         "line 2: \"j\" should be intent, result, retry, attempt or end, not \"start\""},
        {START "{}\n", "line 2: \"j\" is missing"},
        {START "\n", "line 2: it is not a JSON object"},
        {START "[1]\n{'torn", "line 2: it is not a JSON object"},
        {START "{'j':'intent','n':1,'op':'act\n", "line 2: it is not a JSON object"},
        {START INTENT("", 1, "action", "[1,,2]"), "line 2: it is not a JSON object"},
        {START INTENT("", 1, "action", "'\xff'"), "line 2: it is not a JSON object"},
        {START "~~\n{'synced':9999}\n", "line 2: it has NUL bytes in place of data"},
        {START "{'j~~{'synced':9999}\n", "line 2: it has NUL bytes in place of data"},
        {START INTENT("", 1, "read", "{}"), "line 2: \"op\" should be action, count, model"},
        {START "{'j':'intent','n':1,'op':'clock','body':{}}\n", "line 2: \"key\" is missing"},
        {START "{'j':'intent','n':1,'op':'clock','key':'k'}\n", "line 2: \"body\" is missing"},
        {START INTENT(IN(""), 1, "clock", "{}"), "line 2: \"t\" is empty"},
        {START INTENT("'t':1,", 1, "clock", "{}"), "line 2: \"t\" should be a string, not 1"},
        {START ACTION(0), "line 2: \"n\" should be a whole number from 1, not 0"},
        {START ACTION(1.5), "from 1, not 1.5"},
        {START ACTION(2), "line 2: an intent for operation 2, where number 1 comes next"},
        {START ACTION(1) RESULT("", 1) ACTION(1),
         "line 4: an intent for operation 1, where number 2"},
        {START ACTION(1) ACTION(2), "line 3: an intent while operation 1 has no result"},
        {START RESULT("", 1), "line 2: a result for operation 1, which has no intent"},
        {START ACTION(1) RESULT("", 2), "line 3: a result for operation 2, which has no intent"},
        {START ACTION(1) RESULT(IN("1.0"), 1), "operation 1.0:1, which has no intent"},
        {START ACTION(1) RESULT("", 1) RESULT("", 1),
         "line 4: a result for operation 1, which already"},
        {START ACTION(1) "{'j':'result','n':1}\n", "line 3: a result needs exactly one of"},
        {START ACTION(1) RESULT("'err':'e',", 1), "line 3: a result needs exactly one of"},
        {START ACTION(1) "{'j':'result','n':1,'err':2}\n", "\"err\" should be a string, not 2"},
        {START ACTION(1) RETRY(1) RETRY(1), "line 4: a retry of operation 1, whose last retry"},
        {START ACTION(1) ATTEMPT(1), "line 3: an attempt at operation 1, which no retry allows"},
        {START ACTION(1) RETRY(1) ATTEMPT(1) ATTEMPT(1), "line 5: an attempt at operation 1"},
        {START ACTION(1) RETRY(1) RESULT("", 1), "line 4: a result for operation 1, whose retry"},
        {START ACTION(1) RESULT("", 1) RETRY(1), "line 4: a retry of operation 1, which already"},
        {START INTENT("", 1, "model", "{}") RETRY(1), "operation 1, which is not an action"},
        {START INTENT("", 1, "model", "{}") ATTEMPT(1), "operation 1, which is not an action"},
        {START END ACTION(1), "line 3: a record follows the end"},
        {START ACTION(1) END, "line 3: the run ends while operation 1 has no result"},
        {START "{'j':'end','ok':1}\n", "\"ok\" should be true or false, not 1"},
        {START "{'j':'end','ok':true}\n", "\"result\" is missing"},
        {START "{'j':'end','ok':false,'failure':'value'}\n", "\"message\" is missing"}};
    for (size_t i = 0; i < SL_COUNT(cases); i++)
        expect_refusal(SL_STAAL, cases[i][0], cases[i][1]);
    expect_refusal(SL_RUNLET, START, "it is the journal of a Staal run: use `staalc`");
    expect_refusal(SL_RUNLET, RUNLET_START ACTION(1), "line 2: \"t\" is missing");
    expect_refusal(SL_RUNLET, RUNLET_START INTENT(IN(HEX_60), 1, "read", "{}"), "or wait-NUMBER");
    expect_refusal(SL_RUNLET, RUNLET_START INTENT(IN("wait-"), 1, "wait", "{}"), "or wait-NUMBER");
    expect_refusal(SL_RUNLET, RUNLET_START INTENT(IN(HASH), 1, "model", "{}"),
                   "action, read or wait");
}

static bool refuse(sl_error *error, const sl_history *history, void *data) {
    (void)data;
    return sl_error_set(error, SL_FAULT_USAGE, "not %s", history->identity.program_sha256);
}

static void a_callers_refusal_keeps_the_torn_tail(void **state) {
    (void)state;
    crash_store disk;
    sl_error error;
    sl_journal *journal;
    load(&disk, START "{'j");
    assert_false(sl_journal_open(&error, &disk.store, SL_STAAL, refuse, NULL, &journal));
    assert_refused(&disk, START "{'j", &error, "not " HASH);
}

static void a_torn_tail_is_cut_and_the_rest_synced(void **state) {
    (void)state;
    char synced_up_to_the_hole[512];
    snprintf(synced_up_to_the_hole, sizeof synced_up_to_the_hole, START "~~\n{'synced':%zu}\n",
             strlen(START));
    const char *const cases[] = {START,
                                 START "{'j':'int",
                                 START "{'j':'end','ok':true,'result':4}",
                                 START "~~~",
                                 START "{'j':'~~~\nnonsense\n" ACTION(7),
                                 synced_up_to_the_hole};
    for (size_t i = 0; i < SL_COUNT(cases); i++) {
        crash_store disk;
        load(&disk, cases[i]);
        sl_journal *journal = open_journal(&disk, SL_STAAL);
        assert_text(sl_buf_str(&disk.bytes), START);
        assert_int_equal(disk.syncs, 1);
        finish(&disk, journal);
    }
}

static void an_edited_journal_of_version_1_opens(void **state) {
    (void)state;
    crash_store disk;
    load(&disk, "\xEF\xBB\xBF" START_WITH(
                    ",'version':1") "{ 'j': 'intent', '\\u006e': 1, 'op': 'action', 'key': "
                                    "'a\\tb', 'body': {'a': 1} }\r\n" RETRY(1) ATTEMPT(1) RETRY(1)
                                        INTENT(IN("1\\/2") "'new':[],", 1, "clock", "{}"));
    sl_journal *journal = open_journal(&disk, SL_STAAL);
    const sl_entry *entry = sl_journal_find(journal, NONE, 1);
    assert_int_equal(entry->state, SL_ENTRY_RETRY);
    assert_text(entry->key, "a\tb");
    assert_text(entry->body, "{'a': 1}");
    assert_null(sl_journal_find(journal, NONE, 0));
    assert_null(sl_journal_find(journal, NONE, 2));
    assert_null(sl_journal_find(journal, SL_STR("1"), 1));
    sl_journal_ok(journal, SL_STR("1/2"), 1, SL_STR("5"), NONE);
    journal = reopen(&disk, journal, SL_STAAL);
    assert_text(sl_journal_find(journal, SL_STR("1/2"), 1)->answer, "5");
    finish(&disk, journal);
}

static void records_are_compact_and_sorted(void **state) {
    (void)state;
    crash_store disk;
    sl_error error;
    sl_journal *journal;
    sl_identity identity = {SL_RUNLET, HASH, HASH, SL_STR("{\n\"a\": \"b c\"}")};
    crash_store_init(&disk, 1, NONE);
    assert_true(sl_journal_create(&error, &disk.store, &identity, &journal));
    size_t start = disk.durable_bytes;
    sl_str id = SL_STR(HASH), wait = SL_STR("wait-0");
    sl_journal_intent(journal, id, 1, "action", SL_STR("k"), SL_STR("{}"));
    sl_journal_intent(journal, wait, 1, "wait", NONE, SL_STR("[]"));
    sl_journal_retry(journal, id, 1);
    sl_journal_attempt(journal, id, 1);
    sl_journal_ok(journal, wait, 1, SL_STR("1.50"), SL_STR("2"));
    sl_journal_err(journal, id, 1, SL_STR("no\n\xff"), SL_STR("3"));
    sl_journal_end_failed(journal, SL_STR("value"), SL_STR("\"é\""));
    assert_int_equal(disk.bytes.length, start);
    assert_true(sl_journal_write(&error, journal));
    assert_int_equal(disk.durable_bytes, start);
    assert_true(sl_journal_sync(&error, journal) && sl_journal_sync(&error, journal));
    assert_true(disk.appends == 2 && disk.syncs == 2);

    sl_buf expected = {0};
    sl_buf_printf(
        &expected,
        "{'config_sha256':'" HASH "','j':'start','language':'runlet','program_sha256':'" HASH
        "','run_id':'%1$s','setup':{'a':'b c'},'synced':0,'version':2}\n"
        "{'body':{},'j':'intent','key':'k','n':1,'op':'action','synced':%2$zu,'t':'" HASH "'}\n"
        "{'body':[],'j':'intent','key':'','n':1,'op':'wait','synced':%2$zu,'t':'wait-0'}\n"
        "{'j':'retry','n':1,'synced':%2$zu,'t':'" HASH "'}\n"
        "{'j':'attempt','n':1,'synced':%2$zu,'t':'" HASH "'}\n"
        "{'about':2,'j':'result','n':1,'ok':1.50,'synced':%2$zu,'t':'wait-0'}\n"
        "{'about':3,'err':'no\\n?','j':'result','n':1,'synced':%2$zu,'t':'" HASH "'}\n"
        "{'failure':'value','j':'end','message':'\\'é\\'','ok':false,'synced':%2$zu}\n",
        sl_journal_history(journal)->run_id, start);
    assert_text(sl_buf_str(&disk.bytes), sl_buf_cstr(&expected));
    sl_buf_free(&expected);

    journal = reopen(&disk, journal, SL_RUNLET);
    const sl_history *history = sl_journal_history(journal);
    assert_text(history->identity.setup, "{'a':'b c'}");
    assert_true(history->answered.count == 2 && history->open.count == 0);
    assert_text(history->answered.items[0]->stream, "wait-0");
    assert_int_equal(history->answered.items[1]->state, SL_ENTRY_ERR);
    assert_text(history->answered.items[1]->answer, "'no\\n?'");
    assert_text(history->answered.items[1]->about, "3");
    assert_true(history->has_end && !history->end_is_ok);
    assert_text(history->end_message, "'é'");
    finish(&disk, journal);
}

static void deep_and_large_values_come_back(void **state) {
    (void)state;
    sl_buf value = {0};
    sl_buf_printf(&value, "%300s\"%*s\"%300s", "", 4 << 20, "", "");
    memset(value.bytes, '[', 300);
    memset(value.bytes + value.length - 300, ']', 300);
    crash_store disk;
    load(&disk, START);
    sl_journal *journal = open_journal(&disk, SL_STAAL);
    sl_journal_end_ok(journal, sl_buf_str(&value));
    journal = reopen(&disk, journal, SL_STAAL);
    assert_true(sl_str_equal(sl_journal_history(journal)->end_result, sl_buf_str(&value)));
    sl_buf_free(&value);
    finish(&disk, journal);
}

static void a_journal_that_cannot_start_is_discarded(void **state) {
    (void)state;
    crash_store disk;
    sl_error error;
    sl_journal *journal;
    crash_store_init(&disk, 1, NONE);
    disk.plan.fail_append_at = 1;
    assert_false(
        sl_journal_create(&error, &disk.store, &(sl_identity){SL_STAAL, HASH, HASH}, &journal));
    assert_true(disk.is_discarded && error.fault == SL_FAULT_USAGE);
    crash_store_free(&disk);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(damage_is_refused_with_its_line_and_cause),
                                       cmocka_unit_test(a_callers_refusal_keeps_the_torn_tail),
                                       cmocka_unit_test(a_torn_tail_is_cut_and_the_rest_synced),
                                       cmocka_unit_test(an_edited_journal_of_version_1_opens),
                                       cmocka_unit_test(records_are_compact_and_sorted),
                                       cmocka_unit_test(deep_and_large_values_come_back),
                                       cmocka_unit_test(a_journal_that_cannot_start_is_discarded)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
