/* client.h: one MCP server that runs as a child process, and its tools.
 * Borrows the loop, the workspace, and all that its settings point to.
 * 1. Nothing here blocks, so servers start side by side.
 * 2. A tool never changes. When a server's list does, new tools take the place of all the old ones,
 * which still work until they are dropped.
 * 3. A server that dies after that is started again by the next call to it. */
#ifndef SL_ADAPTER_MCP_CLIENT_H
#define SL_ADAPTER_MCP_CLIENT_H

#include "adapter/mcp/names.h"
#include "effect/tool.h"
#include "os/loop.h"

enum {
    SL_MCP_START_TIMEOUT_MS = 60000,
    SL_MCP_CALL_TIMEOUT_MS = 300000
};

typedef struct sl_mcp_client sl_mcp_client;

typedef struct sl_mcp_variable {
    const char *name;
    const char *value; /* NULL leaves it unset. Kept out of every message */
} sl_mcp_variable;

typedef struct sl_mcp_settings {
    sl_str name; /* as programs write it: from sl_mcp_spell */
    const char *command;
    const char *const *arguments; /* those after the command */
    size_t argument_count;
    const sl_mcp_variable *variables; /* beside HOME, LOGNAME, PATH, SHELL, TERM and USER */
    size_t variable_count;
    /* Ours, whose values were put into the other settings. They too are kept out of messages. */
    const sl_mcp_variable *references;
    size_t reference_count;
    const char *directory;    /* NULL for ours */
    int64_t start_timeout_ms; /* 0 for SL_MCP_START_TIMEOUT_MS */
    sl_is_reserved *is_reserved;
    /* Called from the loop when sl_mcp_start has led to SL_MCP_READY or SL_MCP_FAILED. It may free
     * the client. */
    void (*on_started)(void *data, sl_mcp_client *client);
    /* Its tools have been replaced. If NULL, they never are. */
    void (*on_relisted)(void *data);
    /* Gets a line for the log about something that was skipped, such as a banner. May be NULL. */
    void (*on_note)(void *data, const char *note);
    void *data;
} sl_mcp_settings;

typedef enum sl_mcp_state {
    SL_MCP_IDLE,
    SL_MCP_STARTING,
    SL_MCP_READY, /* its tools are listed; this state is final */
    SL_MCP_FAILED
} sl_mcp_state;

typedef struct sl_mcp_tool {
    /* The host may change `effect`, `goes_alone`, `concurrency`, `timeout_ms`, `limits` and
     * `needs_approval`. */
    sl_tool tool;
    sl_str wire_name;           /* the server's own spelling */
    bool is_annotated;          /* the server gave at least one hint */
    bool writes_go_alone;       /* `tool.goes_alone`, for any class but pure */
    sl_ctx *cx;                 /* frozen, and lasts as long as the tool */
    struct sl_shape_hint *hint; /* the host's; starts as NULL */

    /* The rest is the client's. */
    sl_mcp_client *client;
    sl_str call_prefix;                 /* a call's params, up to its arguments */
    sl_str input_schema, output_schema; /* padded JSON, not read until the tool is described */
    const sl_schema *parameter;
} sl_mcp_tool;

/* Starts nothing yet. */
bool sl_mcp_new(sl_error *error, sl_loop *loop, sl_workspace *workspace,
                const sl_mcp_settings *settings, sl_mcp_client **out);

/* Stops the server; sl_loop_close waits for it. No call may be in flight. Accepts NULL. */
void sl_mcp_free(sl_mcp_client *client);

/* Starts an idle client, or tries a failed one again; on_started follows. Otherwise does nothing.
 * After repeated failures it fails at once until a pause has passed. */
void sl_mcp_start(sl_mcp_client *client);

sl_mcp_state sl_mcp_state_of(const sl_mcp_client *client);

/* Why it failed, naming the server, with the end of its standard error. The pointer lasts as long
 * as the client; the text is that of the latest failure. */
const char *sl_mcp_failure(const sl_mcp_client *client);

/* In the server's order; none unless the client is ready. */
sl_mcp_tool *sl_mcp_tools(sl_mcp_client *client, size_t *count);

/* Frees the tools that have been replaced. No program may still hold one. Accepts NULL. */
void sl_mcp_drop_old_tools(sl_mcp_client *client);

#endif
