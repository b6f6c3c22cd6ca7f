/* test.c: `staalc test`. Standard output has only the verdicts; what tests print, and where they
 * fail, goes to standard error. */
#include <fcntl.h>
#include <unistd.h>

#include "cli/staalc/commands.h"
#include "cli/staalc/session.h"
#include "host/report.h"
#include "host/staal/tests.h"

typedef struct test_command {
    st_session session;
    st_settings settings;
    sl_arena arena;
    st_test_files files;
    unsigned engines;
    sl_terminal *silence; /* for the second engine, so that nothing is printed twice */
    sl_error error;       /* if it has a fault, no further test runs */
    size_t passed, failed;
    bool has_flaw; /* something that should have held tests did not */
} test_command;

typedef struct test_file {
    test_command *command;
    const char *path;
    st_native *native; /* NULL if that engine is not wanted */
} test_file;

static void start_verdict(const test_file *file, const st_function *test, bool passed,
                          sl_buf *out) {
    ++*(passed ? &file->command->passed : &file->command->failed);
    sl_buf_printf(out, "%-4s %s::%.*s%s", passed ? "ok" : "FAIL", file->path,
                  SL_STR_ARG(test->name), passed ? "\n" : ": ");
}

static void refuse_test(const test_file *file, const st_function *test, const sl_error *error,
                        sl_buf *out) {
    start_verdict(file, test, false, out);
    sl_buf_printf(out, "config: %s\n", error->message);
}

static void report(const test_file *file, const st_execution *execution, sl_console *console) {
    const st_function *test = execution->options.plan->entry;
    if (execution->status == SL_STATUS_ERROR) {
        refuse_test(file, test, &execution->error, &console->out);
        return;
    }
    start_verdict(file, test, execution->status == SL_STATUS_DONE, &console->out);
    if (execution->status != SL_STATUS_DONE) {
        st_execution_write_failure(execution, &console->out);
        sl_console_flush(console);
        st_execution_write_place(execution, &console->err, sl_console_wants_colour());
    }
}

/* Leaves the session's execution to be freed, and the plan either way. */
static bool execute(sl_error *error, const test_file *file, st_program *program,
                    const st_function *test, st_native *native, st_execution_options options) {
    test_command *command = file->command;
    if (!st_plan_test(error, program, &command->session.runtime.config, test, &command->settings,
                      options.plan))
        return false;
    st_session_execute(&command->session, native, options);
    return true;
}

/* Runs the test as native code, and appends its log. */
static void rehearse(const test_file *file, st_program *program, const st_function *test,
                     sl_buf *log) {
    sl_error error;
    st_plan plan;
    st_execution_options options = {&plan, sl_terminal_tools(file->command->silence),
                                    .log_text = log};
    if (execute(&error, file, program, test, file->native, options))
        st_execution_free(&file->command->session.execution);
    st_plan_free(&plan);
}

static void run_test(const test_file *file, st_program *program, const st_function *test,
                     sl_console *console) {
    st_session *session = &file->command->session;
    bool compares = file->command->engines == ST_BOTH_ENGINES;
    sl_buf native_log = {0}, log = {0};
    sl_error error;
    st_plan plan;
    if (compares)
        rehearse(file, program, test, &native_log);
    if (execute(&error, file, program, test, compares ? NULL : file->native,
                (st_execution_options){&plan, .log_text = compares ? &log : NULL})) {
        if (!compares || session->runtime.was_interrupted ||
            session->execution.outcome.took_chances ||
            st_test_logs_agree(sl_buf_str(&log), sl_buf_str(&native_log))) {
            report(file, &session->execution, console);
        } else {
            start_verdict(file, test, false, &console->out);
            sl_buf_add_cstr(&console->out, "internal: the interpreter and native code disagree\n");
        }
        st_execution_free(&session->execution);
    } else {
        refuse_test(file, test, &error, &console->out);
    }
    st_plan_free(&plan);
    sl_buf_free(&native_log);
    sl_buf_free(&log);
}

static void note_flaw(test_command *command, sl_console *console, const char *path,
                      const char *lack) {
    sl_buf_printf(&console->err, "%s%s has no %s\n", console->error_prefix, path, lack);
    command->has_flaw = true;
}

static int run_tests(const void *data, st_program *program, sl_console *console) {
    const test_file *file = data;
    const sl_runtime *runtime = &file->command->session.runtime;
    if (file->native && !st_make_native(&file->command->error, program, file->native))
        return 0;
    bool has_tests = false;
    for (size_t i = 0; i < program->core.functions.count && !runtime->was_interrupted; i++) {
        if (st_is_test(program->core.functions.items[i])) {
            has_tests = true;
            sl_console_flush(console);
            run_test(file, program, program->core.functions.items[i], console);
        }
    }
    if (!has_tests)
        note_flaw(file->command, console, file->path, "function named test_*");
    return 0;
}

static bool find_files(sl_error *error, const sl_options *options, test_command *command,
                       sl_console *console) {
    for (size_t i = 0; i < options->operands.count; i++) {
        size_t before = command->files.count;
        if (!st_test_files_add(error, &command->arena, options->operands.items[i], &command->files))
            return false;
        if (command->files.count == before)
            note_flaw(command, console, options->operands.items[i], "file named *_test.staal");
    }
    return true;
}

static int run_files(test_command *command, sl_console *console) {
    const sl_runtime *runtime = &command->session.runtime;
    for (size_t i = 0; i < command->files.count && !runtime->was_interrupted; i++) {
        st_native native = {0};
        test_file file = {command, command->files.items[i],
                          command->engines & ST_NATIVE ? &native : NULL};
        command->has_flaw |= st_with_program(file.path, console, run_tests, &file) != 0;
        st_native_free(&native);
        sl_console_flush(console);
        if (command->error.fault != SL_FAULT_NONE)
            return sl_console_refuse(console, &command->error);
    }
    sl_buf_printf(&console->out, "%zu passed, %zu failed\n", command->passed, command->failed);
    bool is_clean = command->failed == 0 && !command->has_flaw && !runtime->was_interrupted;
    return sl_status_exit_code(is_clean ? SL_STATUS_DONE : SL_STATUS_FAILED);
}

int st_command_test(const sl_options *options, sl_console *console) {
    sl_error error;
    test_command command = {0};
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    st_session_init(options, &command.session);
    bool ok = st_read_engines(&error, options, true, &command.engines) &&
              st_test_settings_read(&error, &command.session.runtime.config, &command.settings) &&
              find_files(&error, options, &command, console) &&
              st_session_start(&error, options, console, STDERR_FILENO, &command.session) &&
              sl_terminal_open(&error, command.session.runtime.loop, nowhere, &command.silence);
    int exit_code = ok ? run_files(&command, console) : sl_console_refuse(console, &error);
    sl_terminal_close(command.silence);
    (void)close(nowhere);
    st_session_close(&command.session);
    sl_arena_free(&command.arena);
    return exit_code;
}
