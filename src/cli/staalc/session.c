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

bool st_check_engine(sl_error *error, const sl_options *options, bool may_be_both) {
    const char *engine = options->engine;
    if (!engine || strcmp(engine, "interpreter") == 0)
        return true;
    if (strcmp(engine, "native") == 0 || (may_be_both && strcmp(engine, "both") == 0))
        return sl_error_set(error, SL_FAULT_USAGE,
                            "--engine %s: this version has no native engine; use interpreter",
                            engine);
    return sl_error_set(error, SL_FAULT_USAGE, "--engine must be interpreter, not %s", engine);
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

void st_session_execute(st_session *session, st_plan *plan, const char *log_path,
                        sl_journaling journaling) {
    st_execution_options options = {plan, sl_terminal_tools(session->terminal), log_path,
                                    journaling, .on_end = on_end};
    session->runtime.done = false;
    st_execution_start(&session->runtime.host, &options, &session->execution);
    sl_runtime_wait(&session->runtime);
}

void st_session_close(st_session *session) {
    sl_terminal_close(session->terminal);
    sl_workspace_free(&session->runtime.config.workspace);
    sl_runtime_close(&session->runtime);
}
