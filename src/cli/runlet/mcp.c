/* mcp.c: `runlet mcp`, the gateway on standard input and output. */
#include "cli/runlet/commands.h"
#include "cli/runtime.h"
#include "gateway/gateway.h"

typedef struct mcp_command {
    sl_runtime runtime;
    sl_gateway *gateway;
} mcp_command;

static void on_interrupt(sl_runtime *runtime) {
    sl_gateway_end(SL_CONTAINER_OF(runtime, mcp_command, runtime)->gateway, true);
}

static void on_flaw(sl_runtime *runtime) {
    sl_gateway_end(SL_CONTAINER_OF(runtime, mcp_command, runtime)->gateway, false);
}

static bool serve(sl_error *error, mcp_command *command) {
    sl_runtime *runtime = &command->runtime;
    if (!sl_rules_check_per_run(error, &runtime->config.rules))
        return sl_config_blame(error, &runtime->config);
    sl_stream *stream;
    if (!sl_stream_open_standard(error, runtime->loop, &stream))
        return false;
    bool ok = sl_gateway_open(error, &runtime->host, stream, &runtime->done, &command->gateway);
    if (ok) {
        sl_runtime_wait(runtime);
        sl_gateway_close(command->gateway);
        *error = runtime->host.flaw;
        ok = error->fault == SL_FAULT_NONE;
    }
    sl_stream_close(stream);
    return ok;
}

int rl_command_mcp(const sl_options *options, sl_console *console) {
    sl_error error;
    sl_settings defaults = sl_gateway_defaults();
    mcp_command command = {.runtime = {.on_interrupt = on_interrupt, .on_flaw = on_flaw}};
    bool ok = sl_runtime_open(&error, options, &defaults, console, &command.runtime) &&
              serve(&error, &command);
    sl_runtime_close(&command.runtime);
    return ok ? 0 : sl_console_refuse(console, &error);
}
