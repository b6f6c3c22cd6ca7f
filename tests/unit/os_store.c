/* The file store. Each test runs in a folder of its own. */
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "os/store.h"

static int enter_folder(void **state) {
    char *folder = *state = strdup("/tmp/sluice-store-XXXXXX");
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_folder(void **state) {
    unlink("j");
    int code = rmdir(*state);
    free(*state);
    return code;
}

static sl_store *open_store(bool create) {
    sl_error error;
    sl_store *store = NULL;
    if (!sl_file_store_open(&error, "j", create, &store))
        fail_msg("%s", error.message);
    return store;
}

static void expect_refusal(const char *path, bool create, const char *cause) {
    sl_error error;
    sl_store *store;
    assert_false(sl_file_store_open(&error, path, create, &store));
    assert_int_equal(error.fault, SL_FAULT_USAGE);
    assert_non_null(strstr(error.message, cause));
}

static void expect_contents(sl_str expected) {
    sl_error error;
    sl_str contents;
    sl_store *store = open_store(false);
    assert_true(store->read(&error, store, &contents));
    assert_true(sl_str_equal(contents, expected));
    store->close(store, true);
}

static void bytes_are_kept_in_a_private_file(void **state) {
    (void)state;
    sl_error error;
    sl_store *store = open_store(true);
    assert_true(store->append(&error, store, SL_STR("one\ntw")) &&
                store->truncate(&error, store, 4) &&
                store->append(&error, store, SL_STR("\0two")) && store->sync(&error, store));
    store->close(store, false);
    expect_contents(SL_STR("one\n\0two"));
    struct stat status;
    assert_int_equal(stat("j", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
}

static void the_padding_outlasts_a_truncation(void **state) {
    (void)state;
    static const char zeros[2 << 16];
    sl_error error;
    sl_str contents;
    sl_store *store = open_store(true);
    assert_true(store->append(&error, store, (sl_str){zeros, sizeof zeros}));
    store->close(store, false);
    store = open_store(false);
    assert_true(store->read(&error, store, &contents));
    assert_true(store->truncate(&error, store, sizeof zeros / 2));
    assert_memory_equal(contents.bytes, zeros, sizeof zeros / 2 + 64);
    store->close(store, false);
}

static void the_wrong_file_is_refused(void **state) {
    (void)state;
    expect_refusal("j", false, "cannot open the journal j: No such file");
    expect_refusal("absent/j", true, "cannot create the journal absent/j: No such file");
    expect_refusal(".", false, "Is a directory");
    sl_store *store = open_store(true);
    expect_refusal("j", true, "already exists");
    expect_refusal("j", false, "is locked");
    store->close(store, true);
    assert_int_equal(mkfifo("j", 0600), 0);
    expect_refusal("j", false, "not a regular file");
}

static void the_lock_dies_with_its_owner_whose_child_lives_on(void **state) {
    (void)state;
    int until_closed[2], status;
    assert_int_equal(pipe(until_closed), 0);
    pid_t owner = fork();
    if (owner == 0) {
        open_store(true);
        dup2(until_closed[0], STDIN_FILENO);
        close(until_closed[1]);
        /* The child's line shows that it has got past exec. */
        int started[2];
        char byte;
        pid_t child;
        char *arguments[] = {"sh", "-c", "echo; read line", NULL};
        _exit(pipe(started) || dup2(started[1], STDOUT_FILENO) < 0 ||
              posix_spawn(&child, "/bin/sh", NULL, NULL, arguments, environ) ||
              read(started[0], &byte, 1) != 1);
    }
    assert_int_equal(waitpid(owner, &status, 0), owner);
    assert_int_equal(status, 0);
    expect_contents(SL_STR(""));
    close(until_closed[0]);
    close(until_closed[1]);
}

static void a_short_write_is_a_failure(void **state) {
    (void)state;
    sl_error error;
    sl_store *store = open_store(true);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){3, usual.rlim_max});
    bool ok = store->append(&error, store, SL_STR("abcdef"));
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(ok);
    assert_string_equal(error.message, "cannot write the journal j: File too large");
    store->close(store, false);
    expect_contents(SL_STR("abc"));
}

#define STORE_TEST(name) cmocka_unit_test_setup_teardown(name, enter_folder, remove_folder)

int main(void) {
    const struct CMUnitTest tests[] = {
        STORE_TEST(bytes_are_kept_in_a_private_file), STORE_TEST(the_padding_outlasts_a_truncation),
        STORE_TEST(the_wrong_file_is_refused),
        STORE_TEST(the_lock_dies_with_its_owner_whose_child_lives_on),
        STORE_TEST(a_short_write_is_a_failure)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
