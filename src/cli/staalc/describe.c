/* describe.c: `staalc config` and `staalc schema`. */
#include "host/staal/describe.h"
#include "cli/staalc/commands.h"
#include "cli/staalc/session.h"
#include "host/indent.h"

typedef struct request {
    const char *entry;
    st_describer *describer;
} request;

static int describe(const void *data, st_program *program, sl_console *console) {
    const request *wanted = data;
    sl_ctx *cx = &program->frozen;
    const st_function *entry;
    sl_buf json = {0};
    bool ok = st_entry_find(&cx->error, program, sl_str_of(wanted->entry), &entry) &&
              wanted->describer(cx, program, entry, &json) &&
              (!json.failed || sl_error_no_memory(&cx->error));
    if (ok) {
        sl_write_indented(&console->out, sl_buf_str(&json));
        sl_buf_add_char(&console->out, '\n');
    }
    sl_buf_free(&json);
    return ok ? 0 : sl_console_refuse(console, &cx->error);
}

int st_command_config(const sl_options *options, sl_console *console) {
    return st_with_program(options->operand, console, describe,
                           &(request){st_entry_name(options), st_write_skeleton});
}

int st_command_schema(const sl_options *options, sl_console *console) {
    return st_with_program(options->operand, console, describe,
                           &(request){st_entry_name(options), st_write_interface});
}
