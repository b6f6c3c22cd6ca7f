/* run.c: `staalc check`, `run` and `resume`. */
#include <unistd.h>

#include "cli/journal.h"
#include "cli/staalc/commands.h"
#include "cli/staalc/session.h"
#include "host/report.h"

static int approve(const void *data, st_program *program, sl_console *console) {
    (void)program;
    sl_buf_printf(&console->out, "%s: ok\n", (const char *)data);
    return 0;
}

int st_command_check(const sl_options *options, sl_console *console) {
    return st_with_program(options->operand, console, approve, options->operand);
}

static int report(const st_execution *execution, const sl_recovery *recovery, sl_console *console) {
    sl_status status = execution->status;
    if (status == SL_STATUS_ERROR)
        return sl_console_refuse(console, &execution->error);
    if (status == SL_STATUS_DONE) {
        sl_buf_add(&console->out, execution->outcome.result);
        sl_buf_add_char(&console->out, '\n');
    } else {
        sl_buf_printf(&console->err, "%srun %s: ", console->error_prefix, sl_status_name(status));
        st_execution_write_failure(execution, &console->err);
        st_execution_write_place(execution, &console->err, sl_console_wants_colour());
    }
    if (status == SL_STATUS_STOPPED)
        st_execution_write_recovery(execution, recovery, &console->err);
    if (execution->log_error.fault == SL_FAULT_NONE)
        return sl_status_exit_code(status);
    /* Not the code for a bad file, which would say that nothing ran. */
    (void)sl_console_refuse(console, &execution->log_error);
    return sl_status_exit_code(status == SL_STATUS_DONE ? SL_STATUS_FAILED : status);
}

static bool make_plan(sl_error *error, const sl_options *options, st_program *program,
                      sl_config *config, st_plan *out) {
    if (options->config_path && (options->given & (SL_OPTION_ENTRY | SL_OPTION_INPUT))) {
        *out = (st_plan){0};
        return sl_error_set(error, SL_FAULT_USAGE,
                            "--config gives the entry and the inputs, so it does not go with %s",
                            options->entry ? "--entry" : "--input");
    }
    if (options->config_path)
        return st_plan_read(error, program, config, out);
    return st_plan_from_words(error, program, config, st_entry_name(options), options->inputs.items,
                              options->inputs.count, out);
}

int st_run_program(const sl_options *options, st_program *program, st_native *native,
                   sl_console *console) {
    sl_error error;
    st_session session;
    st_plan plan;
    int exit_code;
    sl_recovery recovery = sl_recovery_of(options, 0);
    st_session_init(options, &session);
    session.runtime.recovery = &recovery;
    if (make_plan(&error, options, program, &session.runtime.config, &plan) &&
        st_session_start(&error, options, console, STDOUT_FILENO, &session)) {
        st_session_execute(&session, native,
                           (st_execution_options){&plan, .log_path = options->log_path,
                                                  sl_journaling_of(options)});
        exit_code = report(&session.execution, &recovery, console);
        if (SL_FREES_AT_EXIT)
            st_execution_free(&session.execution);
    } else {
        exit_code = sl_console_refuse(console, &error);
    }
    st_plan_free(&plan);
    st_session_close(&session);
    sl_recovery_free(&recovery);
    return exit_code;
}

static int run_interpreted(const void *options, st_program *program, sl_console *console) {
    return st_run_program(options, program, NULL, console);
}

static int run_natively(const void *options, st_program *program, sl_console *console) {
    sl_error error;
    st_native native = {0};
    int exit_code = st_make_native(&error, program, &native)
                        ? st_run_program(options, program, &native, console)
                        : sl_console_refuse(console, &error);
    st_native_free(&native);
    return exit_code;
}

int st_command_run(const sl_options *options, sl_console *console) {
    sl_error error;
    unsigned engine;
    if (!st_read_engines(&error, options, false, &engine))
        return sl_console_refuse(console, &error);
    return st_with_program(options->operand, console,
                           engine == ST_NATIVE ? run_natively : run_interpreted, options);
}
