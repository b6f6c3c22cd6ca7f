/* The log and its blocks, and the removal of secrets. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#include "effect/log.h"
#include "os/file.h"

static void assert_text(sl_str text, const char *expected) {
    if (!sl_str_equal(text, sl_str_of(expected)))
        fail_msg("got\n%.*s\nexpected\n%s", SL_STR_ARG(text), expected);
}

static void add(sl_log_block *block, const char *event) {
    SL_LOG(block, event, {"absent"});
}

static void tasks_keep_their_order_whenever_they_run(void **state) {
    (void)state;
    sl_error error;
    sl_log *log;
    assert_true(sl_log_open(&error, NULL, &log));
    sl_log_block *run = sl_log_begin(log, NULL);
    sl_log_block *first = sl_log_fork(run, SL_STR("1.0")),
                 *second = sl_log_fork(run, SL_STR("1.1"));
    add(second, "b");
    sl_log_block *inner = sl_log_fork(second, SL_STR("1.1/1.0"));
    add(inner, "c");
    sl_log_finish(inner);
    add(second, "d");
    add(first, "a");
    assert_text(sl_log_text(log), "{\"event\":\"a\",\"seq\":1,\"task\":\"1.0\"}\n");
    sl_log_finish(first);
    add(second, "e");
    sl_log_finish(second);
    SL_LOG(run, "f", {"z", sl_null()}, {"a", .text = SL_STR("\0")});
    sl_log_finish(run);
    assert_text(sl_log_text(log), "{\"event\":\"a\",\"seq\":1,\"task\":\"1.0\"}\n"
                                  "{\"event\":\"b\",\"seq\":2,\"task\":\"1.1\"}\n"
                                  "{\"event\":\"c\",\"seq\":3,\"task\":\"1.1/1.0\"}\n"
                                  "{\"event\":\"d\",\"seq\":4,\"task\":\"1.1\"}\n"
                                  "{\"event\":\"e\",\"seq\":5,\"task\":\"1.1\"}\n"
                                  "{\"a\":\"\\u0000\",\"event\":\"f\",\"seq\":6,\"z\":null}\n");
    assert_true(sl_log_close(&error, log));
}

static void a_file_is_replaced_closed_to_others_and_written_at_once(void **state) {
    (void)state;
    char path[] = "/tmp/sluice-log-XXXXXX";
    int fd = mkstemp(path);
    assert_int_equal(write(fd, "old", 3), 3);
    assert_int_equal(fchmod(fd, 0644), 0);
    sl_error error;
    sl_log *log;
    assert_true(sl_log_open(&error, path, &log));
    sl_log_block *run = sl_log_begin(log, NULL);
    add(run, "a");

    sl_file file;
    struct stat status;
    assert_true(sl_file_read(&error, path, &file));
    assert_text(file.text, "{\"event\":\"a\",\"seq\":1}\n");
    assert_int_equal(fstat(fd, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    sl_file_free(&file);
    sl_log_finish(run);
    assert_true(sl_log_close(&error, log));
    assert_int_equal(close(fd) | unlink(path), 0);
}

static void a_lost_event_is_reported_at_the_close(void **state) {
    (void)state;
    sl_error error;
    sl_log *log;
    assert_true(sl_log_open(&error, "/dev/full", &log));
    sl_log_block *run = sl_log_begin(log, NULL);
    add(run, "a");
    add(run, "b");
    sl_log_finish(run);
    assert_false(sl_log_close(&error, log));
    assert_string_equal(error.message, "the log is incomplete: No space left on device");
}

static bool read_secret(sl_secrets *secrets, const char *value) {
    sl_error error;
    assert_int_equal(value ? setenv("TEST_SECRET", value, 1) : unsetenv("TEST_SECRET"), 0);
    return sl_secrets_read(&error, secrets, "TEST_SECRET");
}

static void unusable_secrets_are_refused(void **state) {
    (void)state;
    const char *const values[] = {NULL,           "",          "1234567",    "12345 678",
                                  "12345\"678",   "12345'678", "12345\\678", "12345678\n",
                                  "12345678\x7f", "12345678é"};
    sl_secrets secrets = {0};
    for (size_t i = 0; i < SL_COUNT(values); i++)
        assert_false(read_secret(&secrets, values[i]));
}

static void secrets_leave_values_and_json_stays_json(void **state) {
    (void)state;
    sl_secrets secrets = {0};
    assert_true(read_secret(&secrets, "12345678") && read_secret(&secrets, "5678abcd") &&
                read_secret(&secrets, "nowhere!") && read_secret(&secrets, "12345678-long"));
    sl_buf out = {0};
    sl_secrets_remove(&secrets, SL_STR("<12345678abcd|12345678-long|1234567|nowhere!nowhere!"),
                      &out);
    assert_text(sl_buf_str(&out),
                "<[secret removed]|[secret removed]|1234567|[secret removed][secret removed]");

    sl_error error;
    sl_log *log;
    assert_true(sl_log_open(&error, NULL, &log));
    sl_log_block *run = sl_log_begin(log, &secrets);
    SL_LOG(run, "e", {"a", sl_integer(12345678)}, {"b", .text = SL_STR("\nowhere!\"12345678\\")});
    assert_text(sl_log_text(log), "{\"a\":\"[secret removed]\","
                                  "\"b\":\"\\nowhere!\\\"[secret removed]\\\\\","
                                  "\"event\":\"e\",\"seq\":1}\n");
    sl_log_finish(run);
    assert_true(sl_log_close(&error, log));
    sl_buf_free(&out);
    sl_secrets_free(&secrets);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tasks_keep_their_order_whenever_they_run),
        cmocka_unit_test(a_file_is_replaced_closed_to_others_and_written_at_once),
        cmocka_unit_test(a_lost_event_is_reported_at_the_close),
        cmocka_unit_test(unusable_secrets_are_refused),
        cmocka_unit_test(secrets_leave_values_and_json_stays_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
