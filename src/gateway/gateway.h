/* gateway.h: an MCP server whose tools run programs over a host's tools.
 * It borrows the host and the stream, and is never moved. */
#ifndef SL_GATEWAY_GATEWAY_H
#define SL_GATEWAY_GATEWAY_H

#include "gateway/endpoint.h"
#include "host/state/archive.h"

enum {
    SL_GATEWAY_TOOL_COUNT = 3
};

/* Starts zeroed but for the first three. */
typedef struct sl_gateway {
    sl_host *host;
    /* Set once input has ended, or the gateway was told to end, and nothing is going on. */
    bool *done;
    /* What an owner types before and after the words `approve ID`, quoted for a shell. */
    sl_str command_start, command_end;

    sl_endpoint_tool tools[SL_GATEWAY_TOOL_COUNT];
    sl_endpoint *endpoint;
    sl_state state;
    sl_secrets secrets;
    sl_archive archive;
    sl_crowd crowd;
    sl_link runs, forms; /* those going on, and those that the client's user has open */
    sl_job review;
    int64_t next_expiry_ms;
} sl_gateway;

/* The defaults for programs that a model sends: tighter limits, written order, and reads that are
 * tried again. */
sl_settings sl_gateway_defaults(void);

/* Starts the host's servers, and serves. Close it whether or not this succeeds. */
bool sl_gateway_open(sl_error *error, sl_stream *stream, sl_gateway *gateway);

/* Takes no more calls. Those that are going on finish, or with `cancel` are cancelled. */
void sl_gateway_end(sl_gateway *gateway, bool cancel);

/* Once it is done. */
void sl_gateway_close(sl_gateway *gateway);

/* ---- For its parts. ---- */

/* Has it look, soon, whether it is done. */
void sl_gateway_review(sl_gateway *gateway);

/* Appends the command by which the owner does that to a run. */
void sl_gateway_write_command(sl_buf *out, const sl_gateway *gateway, const char *verb,
                              const sl_run_name *run);

/* For the owner's log. */
void sl_gateway_note(const sl_gateway *gateway, sl_str note);

#endif
