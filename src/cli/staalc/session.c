#include "cli/staalc/session.h"

#include "host/report.h"

int st_with_program(const char *path, sl_console *console, st_program_user *use, const void *data) {
    sl_error error;
    st_program *program;
    if (!st_program_load(&error, path, &program))
        return sl_console_refuse(console, &error);
    int exit_code = sl_status_exit_code(SL_STATUS_INVALID);
    if (program->diags.error_count > 0)
        st_program_report(program, &console->err, sl_console_wants_colour());
    else
        exit_code = use(data, program, console);
    st_program_free(program);
    return exit_code;
}

const char *st_entry_name(const sl_options *options) {
    return options->entry ? options->entry : "main";
}

bool st_read_engines(sl_error *error, const sl_options *options, bool may_be_both, unsigned *out) {
    static const char *const names[] = {
        [ST_INTERPRETER] = "interpreter", [ST_NATIVE] = "native", [ST_BOTH_ENGINES] = "both"};
    if (!options->engine) {
        *out = may_be_both && sl_has_compiler() ? ST_BOTH_ENGINES : ST_INTERPRETER;
        return true;
    }
    for (*out = ST_INTERPRETER; *out <= (may_be_both ? ST_BOTH_ENGINES : ST_NATIVE); ++*out)
        if (strcmp(options->engine, names[*out]) == 0)
            return true;
    return sl_error_set(error, SL_FAULT_USAGE, "--engine must be interpreter%s, not %s",
                        may_be_both ? ", native or both" : " or native", options->engine);
}

bool st_make_native(sl_error *error, const st_program *program, st_native *native) {
    return st_native_emit(error, program, native) && st_native_obtain(error, native) &&
           st_native_load(error, sl_buf_str(&native->object), native);
}

static void on_end(st_execution *execution) {
    SL_CONTAINER_OF(execution, st_session, execution)->runtime.done = true;
}

static void on_interrupt(sl_runtime *runtime) {
    st_execution_cancel(&SL_CONTAINER_OF(runtime, st_session, runtime)->execution);
}

void st_session_init(const sl_options *options, st_session *session) {
    *session = (st_session){.runtime.on_interrupt = on_interrupt};
    sl_config_init(&session->runtime.config, options->config_path, &sl_default_settings);
}

bool st_session_start(sl_error *error, const sl_options *options, sl_console *console, int output,
                      st_session *session) {
    return sl_runtime_start(error, options, console, &session->runtime) &&
           sl_terminal_open(error, session->runtime.loop, output, &session->terminal);
}

void st_session_execute(st_session *session, st_native *native, st_execution_options options) {
    options.console = options.console ? options.console : sl_terminal_tools(session->terminal);
    options.native = native;
    options.on_end = on_end;
    if (native) {
        native->compiled.is_interrupted = sl_interrupts_are_pending;
        native->compiled.data = session->runtime.interrupts;
    }
    session->runtime.done = false;
    st_execution_start(&session->runtime.host, &options, &session->execution);
    sl_runtime_wait(&session->runtime);
}

void st_session_close(st_session *session) {
    sl_terminal_close(session->terminal);
    sl_workspace_free(&session->runtime.config.workspace);
    sl_runtime_close(&session->runtime);
}
