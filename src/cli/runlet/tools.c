/* tools.c: `runlet tools`. */
#include "cli/runlet/commands.h"
#include "cli/runtime.h"
#include "host/listing.h"
#include "host/report.h"

typedef struct tools_command {
    sl_runtime runtime;
    sl_waiter waiter;
} tools_command;

static void on_interrupt(sl_runtime *runtime) {
    runtime->done = true;
}

static void finish_or_wait(sl_job *job) {
    tools_command *command = SL_CONTAINER_OF(job, tools_command, waiter.job);
    if (sl_host_is_starting(&command->runtime.host))
        sl_host_wait(&command->runtime.host, &command->waiter);
    else
        command->runtime.done = true;
}

/* The list is shown even with a flaw in the config, since it holds the right spelling. */
static int show_tools(tools_command *command, sl_console *console) {
    sl_host *host = &command->runtime.host;
    sl_host_start_all(host);
    finish_or_wait(&command->waiter.job);
    sl_runtime_wait(&command->runtime);
    sl_waiter_cancel(&command->waiter);
    sl_write_inventory(&console->out, host);
    if (host->flaw.fault != SL_FAULT_NONE)
        return sl_console_refuse(console, &host->flaw);
    return sl_status_exit_code(command->runtime.was_interrupted ? SL_STATUS_FAILED : SL_STATUS_OK);
}

int rl_command_tools(const sl_options *options, sl_console *console) {
    sl_error error;
    tools_command command = {.runtime.on_interrupt = on_interrupt,
                             .waiter.job.run = finish_or_wait};
    int exit_code =
        sl_runtime_open(&error, options, &sl_default_settings, console, &command.runtime)
            ? show_tools(&command, console)
            : sl_console_refuse(console, &error);
    sl_runtime_close(&command.runtime);
    return exit_code;
}
