/* Child processes, the streams to them, and whole files. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

#include "os/process.h"

typedef struct child {
    sl_loop *loop;
    sl_process *process;
    sl_stream *stream;
    sl_buf output, errors;
    sl_process_exit exit;
    bool has_output, has_exited, is_broken;
} child;

static size_t on_input(void *data, sl_str input, bool is_last) {
    child *c = data;
    /* Holding a few bytes back shows that they come again. */
    size_t used = is_last ? input.length : input.length - input.length % 7;
    sl_buf_add(&c->output, (sl_str){input.bytes, used});
    c->has_output = true;
    return used;
}

static void on_broken(void *data) {
    ((child *)data)->is_broken = true;
}

static void on_error_output(void *data, sl_str bytes) {
    sl_buf_add(&((child *)data)->errors, bytes);
}

static void on_child_exit(void *data, sl_process_exit exit) {
    ((child *)data)->exit = exit;
    ((child *)data)->has_exited = true;
}

static bool start(sl_error *error, child *c, const char *const *arguments, const char *directory) {
    static const char *const environment[] = {"PATH=/usr/bin:/bin", NULL};
    *c = (child){0};
    assert_true(sl_loop_open(error, &c->loop));
    sl_process_options options = {arguments,       environment,   directory,
                                  on_error_output, on_child_exit, c};
    return sl_process_start(error, c->loop, &options, &c->process);
}

static void start_script(child *c, const char *script) {
    sl_error error;
    assert_true(start(&error, c, (const char *const[]){"sh", "-c", script, NULL}, NULL));
    c->stream = sl_process_stream(c->process);
    sl_stream_read(c->stream, &(sl_stream_reader){on_input, on_broken, c});
}

static void finish(child *c) {
    if (c->process)
        sl_process_close(c->process);
    sl_loop_close(c->loop);
    sl_buf_free(&c->output);
    sl_buf_free(&c->errors);
}

static void megabytes_pass_both_ways_at_once(void **state) {
    (void)state;
    child c;
    start_script(&c, "head -c 3000000; echo over >&2; exit 3");
    sl_buf sent = {0};
    for (int i = 0; i < 300000; i++)
        sl_buf_printf(&sent, "%09d ", i);
    sl_buf_add(sl_stream_output(c.stream), sl_buf_str(&sent));
    sl_loop_run(c.loop, &c.has_exited);
    assert_true(sl_str_equal(sl_buf_str(&c.output), sl_buf_str(&sent)));
    assert_string_equal(sl_buf_cstr(&c.errors), "over\n");
    assert_int_equal(c.exit.status, 3);
    assert_int_equal(sl_stream_delivered(c.stream), sent.length);
    sl_buf_free(&sent);
    finish(&c);
}

static void bytes_left_in_the_pipe_were_not_delivered(void **state) {
    (void)state;
    child c;
    start_script(&c, "read line");
    sl_buf_add(sl_stream_output(c.stream), SL_STR("first\nsecond\n"));
    sl_loop_run(c.loop, &c.has_exited);
    assert_int_equal(sl_stream_appended(c.stream), 13);
    assert_int_equal(sl_stream_delivered(c.stream), 6);
    finish(&c);
}

static void a_closed_reader_breaks_the_stream_without_a_signal(void **state) {
    (void)state;
    child c;
    start_script(&c, "exec <&-; echo closed; exec sleep 60");
    sl_loop_run(c.loop, &c.has_output);
    sl_buf_add(sl_stream_output(c.stream), SL_STR("anyone?"));
    sl_loop_run(c.loop, &c.is_broken);
    assert_int_equal(sl_stream_delivered(c.stream), 0);
    sl_process_stop(c.process);
    sl_loop_run(c.loop, &c.has_exited);
    assert_int_equal(c.exit.signal, SIGTERM);
    assert_true(c.exit.was_stopped);
    finish(&c);
}

static void a_child_that_ignores_sigterm_is_killed(void **state) {
    (void)state;
    child c;
    start_script(&c, "trap '' TERM; echo ready; exec sleep 60");
    sl_loop_run(c.loop, &c.has_output);
    sl_process_stop(c.process);
    sl_loop_run(c.loop, &c.has_exited);
    assert_int_equal(c.exit.signal, SIGKILL);
    finish(&c);
}

static void a_failed_start_names_its_cause(void **state) {
    (void)state;
    static const struct {
        const char *program, *directory, *message;
    } cases[] = {
        {"no-such-program", NULL, "the command `no-such-program` was not found in PATH"},
        {"/dev/null", NULL, "cannot run `/dev/null`: permission denied"},
        {"sh", "/no/such", "cannot enter the directory /no/such: no such file or directory"},
    };
    for (size_t i = 0; i < SL_COUNT(cases); i++) {
        child c;
        sl_error error;
        const char *const arguments[] = {cases[i].program, NULL};
        assert_false(start(&error, &c, arguments, cases[i].directory));
        assert_string_equal(error.message, cases[i].message);
        finish(&c);
    }
}

static void files_of_any_size_are_padded_and_lose_their_mark(void **state) {
    (void)state;
    static const size_t sizes[] = {3, 4096, 1 << 20, (1 << 20) + 1};
    for (size_t i = 0; i < SL_COUNT(sizes); i++) {
        char path[] = "/tmp/sluice-file-XXXXXX";
        int fd = mkstemp(path);
        assert_int_equal(write(fd, "\xEF\xBB\xBF", 3), 3);
        assert_int_equal(ftruncate(fd, (off_t)sizes[i]), 0);
        sl_error error;
        sl_file file;
        assert_true(sl_file_read(&error, path, &file));
        assert_int_equal(file.text.length, sizes[i] - 3);
        memset(file.memory, ' ', sizes[i] + SL_READ_PADDING);
        sl_file_free(&file);
        assert_int_equal(close(fd) | unlink(path), 0);
    }
    sl_error error;
    sl_file file;
    assert_false(sl_file_read(&error, "/", &file));
    assert_string_equal(error.message, "cannot read /: Is a directory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(megabytes_pass_both_ways_at_once),
        cmocka_unit_test(bytes_left_in_the_pipe_were_not_delivered),
        cmocka_unit_test(a_closed_reader_breaks_the_stream_without_a_signal),
        cmocka_unit_test(a_child_that_ignores_sigterm_is_killed),
        cmocka_unit_test(a_failed_start_names_its_cause),
        cmocka_unit_test(files_of_any_size_are_padded_and_lose_their_mark),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
