/* mcp.c: `runlet mcp`, the gateway on standard input and output. */
#include "cli/runlet/commands.h"
#include "cli/runtime.h"
#include "gateway/gateway.h"
#include "host/printable.h"

typedef struct mcp_command {
    sl_runtime runtime;
    sl_gateway gateway;
    sl_buf command_start, command_end;
} mcp_command;

static void on_interrupt(sl_runtime *runtime) {
    sl_gateway_end(&SL_CONTAINER_OF(runtime, mcp_command, runtime)->gateway, true);
}

static void on_flaw(sl_runtime *runtime) {
    sl_gateway_end(&SL_CONTAINER_OF(runtime, mcp_command, runtime)->gateway, false);
}

/* The owner types them in some other folder. */
static void spell_commands(const sl_options *options, mcp_command *command) {
    char path[PATH_MAX];
    const char *config = command->runtime.config.path;
    sl_write_shell_word(&command->command_start, sl_str_of(sl_own_executable(options, path)));
    if (config && realpath(config, path)) {
        sl_buf_add_cstr(&command->command_end, " --config ");
        sl_write_shell_word(&command->command_end, sl_str_of(path));
    }
    command->gateway.command_start = sl_buf_str(&command->command_start);
    command->gateway.command_end = sl_buf_str(&command->command_end);
}

static bool serve(sl_error *error, const sl_options *options, mcp_command *command) {
    sl_runtime *runtime = &command->runtime;
    sl_stream *stream;
    if (!sl_stream_open_standard(error, runtime->loop, &stream))
        return false;
    command->gateway.host = &runtime->host;
    command->gateway.done = &runtime->done;
    spell_commands(options, command);
    bool ok = sl_gateway_open(error, stream, &command->gateway);
    if (ok) {
        sl_runtime_wait(runtime);
        *error = runtime->host.flaw;
        ok = error->fault == SL_FAULT_NONE;
    }
    sl_gateway_close(&command->gateway);
    sl_stream_close(stream);
    return ok;
}

int rl_command_mcp(const sl_options *options, sl_console *console) {
    sl_error error;
    sl_settings defaults = sl_gateway_defaults();
    mcp_command command = {.runtime = {.on_interrupt = on_interrupt, .on_flaw = on_flaw}};
    bool ok = sl_runtime_open(&error, options, &defaults, console, &command.runtime) &&
              serve(&error, options, &command);
    sl_runtime_close(&command.runtime);
    sl_buf_free(&command.command_start);
    sl_buf_free(&command.command_end);
    return ok ? 0 : sl_console_refuse(console, &error);
}
