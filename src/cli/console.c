#include "cli/console.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <unistd.h>

#include "host/printable.h"
#include "host/report.h"
#include "os/sink.h"

enum {
    LOG_PATIENCE_MS = 100
};

int sl_console_refuse(sl_console *console, const sl_error *error) {
    sl_buf *out = console->json ? &console->out : &console->err;
    if (console->json) {
        sl_report_json_plain(out, SL_STATUS_ERROR, NULL, error->message, NULL);
        sl_buf_add_char(out, '\n');
    } else {
        sl_buf_add_cstr(out, console->error_prefix);
        sl_write_printable(out, sl_str_of(error->message));
        sl_buf_add_char(out, '\n');
    }
    return sl_status_exit_code(SL_STATUS_ERROR);
}

bool sl_console_wants_colour(void) {
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !(refusal && *refusal) && !(terminal && strcmp(terminal, "dumb") == 0) &&
           isatty(STDERR_FILENO);
}

void sl_console_log(sl_str text) {
    sl_buf line = {0};
    sl_write_printable(&line, text);
    if (text.length == 0 || text.bytes[text.length - 1] != '\n')
        sl_buf_add_char(&line, '\n');
    /* A pipe that polls as writable takes PIPE_BUF bytes without blocking. */
    struct pollfd log = {STDERR_FILENO, POLLOUT};
    for (size_t at = 0; at < line.length && poll(&log, 1, LOG_PATIENCE_MS) != 0; at += PIPE_BUF) {
        size_t left = line.length - at;
        (void)sl_sink_write(log.fd, (sl_str){line.bytes + at, left < PIPE_BUF ? left : PIPE_BUF});
    }
    sl_buf_free(&line);
}

/* JSON lets some control characters through, and a result may hold whatever a server sent. */
static int write_output(sl_buf *out) {
    if (out->length > 0 && !out->failed && isatty(STDOUT_FILENO)) {
        sl_buf printable = {0};
        sl_write_printable(&printable, sl_buf_str(out));
        sl_buf_free(out);
        *out = printable;
    }
    return out->failed ? ENOMEM : sl_sink_write(STDOUT_FILENO, sl_buf_str(out));
}

void sl_console_flush(sl_console *console) {
    (void)sl_sink_write(STDERR_FILENO, sl_buf_str(&console->err));
    if (console->output_problem == 0)
        console->output_problem = write_output(&console->out);
    console->out.length = console->err.length = 0;
}

int sl_console_finish(sl_console *console, int exit_code) {
    sl_console_flush(console);
    int problem = console->output_problem;
    sl_buf_free(&console->out);
    sl_buf_free(&console->err);
    if (problem == 0)
        return exit_code;
    sl_error error;
    sl_error_set(&error, SL_FAULT_SYSTEM, "%scannot write to standard output: %s",
                 console->error_prefix, strerror(problem));
    sl_console_log(sl_str_of(error.message));
    /* Not the code for a bad file, which would say that nothing ran. */
    return exit_code != 0 ? exit_code : sl_status_exit_code(SL_STATUS_FAILED);
}
