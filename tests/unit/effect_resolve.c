/* Settling an open action. */
#include "effect/resolve.h"
#include "journal_support.h"

#define OWN(t, capability) INTENT(t, 1, "action", "{'capability':'" capability "'}")
#define ADAPTER INTENT("", 1, "action", "{'args':[],'capability':'fs.archive'}")
#define TASKS OWN(IN("1.0"), "net.http.post") OWN(IN("1.2"), "net.http.put")
#define CALL(id, effect) INTENT(IN(id HEX_60), 1, "action", "{'effect':'" effect "','tool':'a.b'}")
#define UNSAFE CALL("aa00", "unsafe")
#define CALLS UNSAFE CALL("aa11", "unsafe") CALL("bb00", "idempotent")

typedef struct trial {
    const char *journal, *operation;
    sl_verdict verdict;
    const char *text, *expected, *body;
} trial;

static sl_language language_of(const trial *t) {
    return strstr(t->journal, "runlet") ? SL_RUNLET : SL_STAAL;
}

static sl_str text_or_none(const char *text) {
    return text ? sl_str_of(text) : (sl_str){0};
}

static bool resolve(sl_error *error, crash_store *disk, const trial *t, sl_buf *summary) {
    sl_resolution resolution = {language_of(t), text_or_none(t->operation), t->verdict,
                                text_or_none(t->text), text_or_none(t->body)};
    return sl_resolve(error, &disk->store, &resolution, summary);
}

static void each_answer_adds_its_record(void **state) {
    (void)state;
    static const trial trials[] = {
        {START ADAPTER, NULL, SL_VERDICT_PERFORMED, "r-1",
         "{'j':'result','n':1,'ok':{'receipt':'r-1'}"},
        {START OWN("", "db.sqlite.execute"), "1", SL_VERDICT_PERFORMED, "r",
         "{'j':'result','n':1,'ok':{'receipt':'r'}"},
        {START OWN("", "net.tls.exchange"), NULL, SL_VERDICT_REPLY, "",
         "{'j':'result','n':1,'ok':{'text':''}"},
        {START TASKS, "1.2:1", SL_VERDICT_STATUS, "599",
         "{'j':'result','n':1,'ok':{'body':'b','complete':true,'status':599}", "b"},
        {START TASKS, "1.0:1", SL_VERDICT_STATUS, "100",
         "{'j':'result','n':1,'ok':{'body':'','complete':true,'status':100}"},
        {START OWN("", "ffi.m.cos"), NULL, SL_VERDICT_FAILED, "no",
         "{'err':'resolved as failed: no','j':'result','n':1"},
        {START ADAPTER RETRY(1) ATTEMPT(1), NULL, SL_VERDICT_RETRY, NULL, "{'j':'retry','n':1"},
        {RUNLET_START CALL("bb00", "recoverable") UNSAFE, NULL, SL_VERDICT_RESULT,
         " {\"a b\": [1.50, 1E3]}\n", "{'j':'result','n':1,'ok':{'a b':[1.50,1E3]}"},
        {RUNLET_START CALLS, "aa1", SL_VERDICT_FAILED, "no",
         "{'about':{'code':'TOOL_ERROR','passage':'unsent'},'err':'resolved as failed: "
         "no','j':'result','n':1"},
        {RUNLET_START CALLS, "aa00" HEX_60, SL_VERDICT_RETRY, NULL, "{'j':'retry','n':1"}};
    for (const trial *t = trials; t < trials + SL_COUNT(trials); t++) {
        crash_store disk;
        sl_error error;
        sl_buf summary = {0};
        load(&disk, t->journal);
        if (!resolve(&error, &disk, t, &summary))
            fail_msg("%s", error.message);
        assert_true(disk.is_closed);
        assert_non_null(strstr(sl_buf_cstr(&summary), t->operation ? t->operation : "operation "));
        const char *added = crash_store_restart(&disk, CRASH_DROPPED).bytes + strlen(t->journal);
        assert_text((sl_str){added, strlen(t->expected)}, t->expected);
        assert_false(resolve(&error, &disk, t, &summary));
        assert_true(strstr(error.message, "already has") || strstr(error.message, "nothing in"));
        sl_buf_free(&summary);
        crash_store_free(&disk);
    }
}

static void refusals_leave_even_a_torn_tail(void **state) {
    (void)state;
    static const trial trials[] = {
        {START END, NULL, SL_VERDICT_RETRY, NULL, "has finished"},
        {START ADAPTER RESULT("", 1), NULL, SL_VERDICT_RETRY, NULL,
         "nothing in simulated is in doubt"},
        {START INTENT("", 1, "model", "{}"), NULL, SL_VERDICT_RETRY, NULL,
         "1 (model) needs no answer"},
        {START OWN("", "fs.write"), NULL, SL_VERDICT_FAILED, "x", "1 (fs.write) needs no answer"},
        {START OWN("", "db.sqlite.query"), NULL, SL_VERDICT_RETRY, NULL, "needs no answer"},
        {START OWN("", "net.tcp.accept"), NULL, SL_VERDICT_REPLY, "x", "needs no answer"},
        {START OWN("", "net.tcp.reply"), NULL, SL_VERDICT_RETRY, NULL, "needs no answer"},
        {START ADAPTER RETRY(1), NULL, SL_VERDICT_PERFORMED, "r", "already has a retry"},
        {START ADAPTER, NULL, SL_VERDICT_STATUS, "200",
         "--status does not suit operation 1 (fs.archive): use --performed, --failed or --retry"},
        {START OWN("", "ffi.m.cos"), NULL, SL_VERDICT_PERFORMED, "r", ": use --failed or --retry"},
        {START ADAPTER, NULL, SL_VERDICT_PERFORMED, "", "a receipt that is not empty"},
        {START ADAPTER, NULL, SL_VERDICT_PERFORMED, "\xff", "--performed is not UTF-8"},
        {START TASKS, "1.0:1", SL_VERDICT_STATUS, "99", "from 100 to 599, not `99`"},
        {START TASKS, "1.0:1", SL_VERDICT_STATUS, "600", "from 100 to 599, not `600`"},
        {START TASKS, "1.0:1", SL_VERDICT_STATUS, "200", "--body is not UTF-8", "\xff"},
        {START TASKS, NULL, SL_VERDICT_RETRY, NULL,
         "--operation; open: 1.0:1 (net.http.post), 1.2:1 (net.http.put)"},
        {START TASKS, "1", SL_VERDICT_RETRY, NULL, "has no operation `1`; open: 1.0:1"},
        {START TASKS RESULT(IN("1.0"), 1), "1.0:1", SL_VERDICT_RETRY, NULL,
         "already has a result; open: 1.2:1"},
        {RUNLET_START CALL("bb00", "idempotent"), NULL, SL_VERDICT_RETRY, NULL, "nothing in"},
        {RUNLET_START CALLS, NULL, SL_VERDICT_RETRY, NULL, "open: aa00" HEX_60 " (a.b), aa11"},
        {RUNLET_START CALLS CALL("0000", "unsafe") CALL("1111", "unsafe") CALL("2222", "unsafe")
             CALL("3333", "unsafe") CALL("4444", "unsafe"),
         NULL, SL_VERDICT_RETRY, NULL, "(a.b) and 1 more"},
        {RUNLET_START CALLS, "aa", SL_VERDICT_RETRY, NULL, "several operations start with `aa`"},
        {RUNLET_START CALLS RESULT(IN("aa00" HEX_60), 1), "aa", SL_VERDICT_RETRY, NULL,
         "several operations start"},
        {RUNLET_START CALLS, "b", SL_VERDICT_RETRY, NULL, "needs no answer"},
        {RUNLET_START UNSAFE, "", SL_VERDICT_RETRY, NULL, "has no operation ``"},
        {RUNLET_START UNSAFE, NULL, SL_VERDICT_PERFORMED, "r", "use --result, --failed or --retry"},
        {RUNLET_START UNSAFE, NULL, SL_VERDICT_RESULT, "{a:1}",
         "--result: invalid JSON at line 1, column 2"},
        {RUNLET_START UNSAFE, NULL, SL_VERDICT_RESULT, "", "--result: invalid JSON"},
        {RUNLET_START UNSAFE, NULL, SL_VERDICT_RESULT, "1e999", "too large"}};
    for (const trial *t = trials; t < trials + SL_COUNT(trials); t++) {
        crash_store disk;
        sl_error error = {0};
        sl_buf written = {0}, summary = {0};
        sl_buf_printf(&written, "%s{'j':", t->journal);
        load(&disk, sl_buf_cstr(&written));
        assert_false(resolve(&error, &disk, t, &summary));
        assert_refused(&disk, sl_buf_cstr(&written), &error, t->expected);
        assert_int_equal(summary.length, 0);
        sl_buf_free(&written);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_answer_adds_its_record),
                                       cmocka_unit_test(refusals_leave_even_a_torn_tail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
