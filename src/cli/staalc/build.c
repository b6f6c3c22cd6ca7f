/* build.c: `staalc build`, and the `run` and `resume` of what it makes. */
#include "cli/staalc/commands.h"
#include "cli/staalc/session.h"
#include "host/printable.h"
#include "host/staal/executable.h"

static int build(const void *data, st_program *program, sl_console *console) {
    const sl_options *options = data;
    const char *path = sl_option_value(options, SL_OPTION_OUTPUT);
    sl_error error;
    st_native native = {0};
    bool ok = st_make_native(&error, program, &native) &&
              st_executable_write(&error, sl_option_value(options, SL_OPTION_RUNTIME), program,
                                  &native, path);
    if (ok) {
        sl_write_printable(&console->out, sl_str_of(path));
        sl_buf_printf(&console->out, ": built, %u function(s) as native code\n",
                      native.emission.function_count);
    }
    st_native_free(&native);
    return ok ? 0 : sl_console_refuse(console, &error);
}

int st_command_build(const sl_options *options, sl_console *console) {
    return st_with_program(options->operand, console, build, options);
}

int st_command_run_carried(const sl_options *options, sl_console *console) {
    sl_error error;
    st_program *program = NULL;
    st_native native = {0};
    int exit_code = st_executable_load(&error, &program, &native)
                        ? st_run_program(options, program, &native, console)
                        : sl_console_refuse(console, &error);
    if (SL_FREES_AT_EXIT) {
        st_native_free(&native);
        st_program_free(program);
    }
    return exit_code;
}
