/* mcp.c: `staalc mcp`, a manifest's tools on standard input and output, and `staalc mcp status`. */
#include "cli/runtime.h"
#include "cli/staalc/commands.h"
#include "gateway/staal_server.h"
#include "host/staal/tool_run.h"
#include "host/staal/tools.h"

typedef struct mcp_command {
    sl_runtime runtime;
    st_toolbox *box;
    st_server server;
    sl_waiter waiter;
} mcp_command;

static void on_interrupt(sl_runtime *runtime) {
    st_server *server = &SL_CONTAINER_OF(runtime, mcp_command, runtime)->server;
    if (server->endpoint)
        st_server_end(server);
    else
        runtime->done = true;
}

static void on_server_settled(sl_job *job) {
    SL_CONTAINER_OF(job, mcp_command, waiter.job)->runtime.done = true;
}

/* So that a grant which names no tool is found now, and not by the first call. */
static bool check_grants(sl_error *error, mcp_command *command) {
    sl_runtime *runtime = &command->runtime;
    st_tool *tools = command->box->tools, *end = tools + command->box->tool_count;
    st_tool *tool = tools;
    while (tool < end && st_tools_start(error, &tool->host, &tool->plan))
        tool++;
    for (tool = tool < end ? NULL : tools; tool && tool < end; tool++) {
        while (!runtime->was_interrupted && st_tools_are_starting(&tool->host, &tool->plan)) {
            sl_host_wait(&tool->host, &command->waiter);
            sl_runtime_wait(runtime);
            sl_waiter_cancel(&command->waiter);
            runtime->done = false;
        }
        if (runtime->was_interrupted)
            return sl_error_set(error, SL_FAULT_USAGE,
                                "interrupted while its servers were starting");
        if (!st_tools_bind(error, &tool->host, &tool->plan))
            return false;
    }
    return tool;
}

static bool serve(sl_error *error, mcp_command *command) {
    sl_runtime *runtime = &command->runtime;
    sl_stream *stream;
    if (!check_grants(error, command) || !sl_stream_open_standard(error, runtime->loop, &stream))
        return false;
    command->server = (st_server){command->box, runtime->host.events, &runtime->done};
    bool ok = st_server_open(error, stream, &command->server);
    if (ok)
        sl_runtime_wait(runtime);
    st_server_close(&command->server);
    sl_stream_close(stream);
    return ok;
}

int st_command_mcp(const sl_options *options, sl_console *console) {
    sl_error error;
    size_t count = options->operands.count;
    bool wants_status = strcmp(options->operand, "status") == 0;
    mcp_command command = {.runtime.on_interrupt = on_interrupt,
                           .waiter.job.run = on_server_settled};
    sl_runtime *runtime = &command.runtime;
    sl_config_init(&runtime->config, NULL, &sl_default_settings);
    bool ok =
        (count == 1U + wants_status ||
         sl_error_set(&error, SL_FAULT_USAGE, "write mcp MANIFEST, or mcp status MANIFEST")) &&
        sl_runtime_start(&error, options, console, runtime) &&
        st_toolbox_open(&error, runtime->loop, &runtime->host.events,
                        options->operands.items[count - 1], &command.box) &&
        (wants_status ? st_tool_runs_write(&error, command.box, &console->out)
                      : serve(&error, &command));
    st_toolbox_close(command.box);
    sl_runtime_close(runtime);
    return ok ? 0 : sl_console_refuse(console, &error);
}
