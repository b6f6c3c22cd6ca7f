/* explain.c: `runlet explain`. */
#include <strings.h>

#include "cli/commands.h"
#include "runlet/codes.h"

static void write_heading(sl_buf *out, const sl_diag_kind *kind) {
    sl_buf_printf(out, "%s: %s%s\n", kind->code, kind->title,
                  kind->severity == SL_SEVERITY_WARNING ? " (warning)" : "");
}

int rl_command_explain(const sl_options *options, sl_console *console) {
    if (!options->operand) {
        for (size_t i = 0; i < rl_code_count; i++)
            write_heading(&console->out, rl_codes[i]);
        return 0;
    }
    for (size_t i = 0; i < rl_code_count; i++) {
        if (strcasecmp(options->operand, rl_codes[i]->code) == 0) {
            write_heading(&console->out, rl_codes[i]);
            sl_buf_printf(&console->out, "\n%s\n", rl_codes[i]->explanation);
            return 0;
        }
    }
    sl_error error;
    sl_error_set(&error, SL_FAULT_USAGE, "unknown code %s; `runlet explain` lists them all",
                 options->operand);
    return sl_console_refuse(console, &error);
}
