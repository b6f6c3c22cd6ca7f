/* init.c: `runlet init`. */
#include "cli/runlet/commands.h"
#include "host/adoption.h"

int rl_command_init(const sl_options *options, sl_console *console) {
    sl_error error;
    char executable[PATH_MAX];
    sl_adoption adoption = {options->operand, options->config_path,
                            sl_own_executable(options, executable)};
    sl_buf notes = {0};
    bool ok = sl_adopt(&error, &adoption, &notes, &console->out);
    if (ok)
        sl_buf_printf(&console->err,
                      "%sIn the client's file, put this one entry in place of those servers. One "
                      "that the agent\nstill reaches directly is outside every limit.\n",
                      sl_buf_cstr(&notes));
    sl_buf_free(&notes);
    return ok ? 0 : sl_console_refuse(console, &error);
}
