#include "cli/runtime.h"

#include <signal.h>
#include <unistd.h>

#include "host/report.h"
#include "os/children.h"

static void on_note(void *data, sl_str note) {
    (void)data;
    sl_console_log(note);
}

static void on_flaw(void *data) {
    sl_runtime *runtime = data;
    if (runtime->on_flaw)
        runtime->on_flaw(runtime);
}

static _Noreturn void give_up(sl_runtime *runtime) {
    static const char message[] = "interrupted twice; the outcome of writes in flight is unknown";
    sl_console *console = runtime->console;
    sl_children_kill(runtime->loop);
    runtime->cli->report_stop(console, message, runtime->recovery);
    _exit(sl_console_finish(console, sl_status_exit_code(SL_STATUS_STOPPED)));
}

static void on_signal(void *data, int number) {
    (void)number;
    sl_runtime *runtime = data;
    if (runtime->done)
        return;
    if (runtime->was_interrupted)
        give_up(runtime);
    runtime->was_interrupted = true;
    runtime->on_interrupt(runtime);
}

bool sl_runtime_open(sl_error *error, const sl_options *options, const sl_settings *defaults,
                     sl_console *console, sl_runtime *runtime) {
    sl_setup setup = {options->config_path, options->server_paths.items,
                      options->server_paths.count};
    return sl_config_read(error, &setup, defaults, &runtime->config) &&
           sl_runtime_start(error, options, console, runtime);
}

bool sl_runtime_start(sl_error *error, const sl_options *options, sl_console *console,
                      sl_runtime *runtime) {
    runtime->cli = options->cli;
    runtime->console = console;
    return sl_loop_open(error, &runtime->loop) &&
           sl_host_open(error, runtime->loop, &runtime->config,
                        &(sl_host_events){on_note, on_flaw, runtime}, &runtime->host) &&
           sl_interrupts_watch(error, runtime->loop, on_signal, runtime, &runtime->interrupts);
}

void sl_runtime_wait(sl_runtime *runtime) {
    sl_loop_run(runtime->loop, &runtime->done);
}

typedef struct disposition {
    int number;
    void (*handler)(int);
} disposition;

static void swap_dispositions(disposition *all, size_t count) {
    for (size_t i = 0; i < count; i++)
        all[i].handler = signal(all[i].number, all[i].handler);
}

void sl_runtime_close(sl_runtime *runtime) {
    bool has_servers = runtime->host.server_count > 0;
    disposition others[] = {{SIGINT, SIG_IGN}, {SIGTERM, SIG_IGN}, {SIGHUP, SIG_IGN}};
    if (runtime->interrupts)
        sl_interrupts_close(runtime->interrupts);
    /* Stopping servers takes a second at most, and to die meanwhile would leave them behind. */
    if (has_servers)
        swap_dispositions(others, SL_COUNT(others));
    if (runtime->loop) {
        sl_host_close(&runtime->host);
        sl_loop_close(runtime->loop);
    }
    if (has_servers)
        swap_dispositions(others, SL_COUNT(others));
    if (SL_FREES_AT_EXIT)
        sl_config_free(&runtime->config);
}
