/* launch.h: starts the process that a server's settings describe. */
#ifndef SL_ADAPTER_MCP_LAUNCH_H
#define SL_ADAPTER_MCP_LAUNCH_H

#include "adapter/mcp/client.h"
#include "os/process.h"

/* Whether every server gets this variable of ours, which is therefore no secret. */
bool sl_mcp_is_inherited(const char *name);

/* Of `options`, only the callbacks and their data are used. */
bool sl_mcp_launch(sl_error *error, sl_loop *loop, const sl_mcp_settings *settings,
                   sl_process_options options, sl_process **out);

#endif
