#include "cli/explain.h"

#include <strings.h>

static void write_heading(sl_buf *out, const sl_diag_kind *kind) {
    sl_buf_printf(out, "%s: %s%s\n", kind->code, kind->title,
                  kind->severity == SL_SEVERITY_WARNING ? " (warning)" : "");
}

int sl_explain(const sl_options *options, const sl_diag_kind *const *codes, size_t count,
               sl_console *console) {
    if (!options->operand) {
        for (size_t i = 0; i < count; i++)
            write_heading(&console->out, codes[i]);
        return 0;
    }
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(options->operand, codes[i]->code) == 0) {
            write_heading(&console->out, codes[i]);
            sl_buf_printf(&console->out, "\n%s\n", codes[i]->explanation);
            return 0;
        }
    }
    sl_error error;
    sl_error_set(&error, SL_FAULT_USAGE, "unknown code %s; `%s explain` lists them all",
                 options->operand, options->cli->name);
    return sl_console_refuse(console, &error);
}
