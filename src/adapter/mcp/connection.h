/* connection.h: one life of a server's process, from launch and handshake to its end.
 * The struct belongs to the caller, starts zeroed but for the fields marked, and can be opened
 * again once it is down. */
#ifndef SL_ADAPTER_MCP_CONNECTION_H
#define SL_ADAPTER_MCP_CONNECTION_H

#include "adapter/mcp/listing.h"
#include "adapter/mcp/quote.h"
#include "os/process.h"
#include "wire/rpc.h"

typedef enum sl_mcp_phase {
    SL_MCP_DOWN,
    SL_MCP_GREETING,
    SL_MCP_UP,
    SL_MCP_ENDING /* it was up, and can take no more calls */
} sl_mcp_phase;

typedef struct sl_mcp_connection {
    /* The caller sets these eight. `on_up` and `on_down` may come during sl_mcp_connect. */
    sl_loop *loop;
    sl_workspace *workspace;
    const sl_mcp_settings *settings;
    void (*on_up)(struct sl_mcp_connection *connection);
    /* `failure` says why, and every request has been given up. */
    void (*on_down)(struct sl_mcp_connection *connection, bool was_up);
    /* It is up, and can take calls again after its server fell behind in reading them. */
    void (*on_room)(struct sl_mcp_connection *connection);
    /* The server says that its tools have changed. */
    void (*on_stale)(struct sl_mcp_connection *connection);
    /* Follows sl_mcp_list_again, unless the connection goes down first. */
    void (*on_listed)(struct sl_mcp_connection *connection, bool is_whole);

    sl_mcp_phase phase;
    sl_rpc *rpc;
    sl_error failure;

    sl_process *process;
    sl_mcp_listing *listing;
    sl_timer deadline;
    sl_mcp_tail tail;
    bool offers_tools;
    int skipped_lines;
} sl_mcp_connection;

/* With a listing, the server is up only once its tools are in it. */
void sl_mcp_connect(sl_mcp_connection *connection, sl_mcp_listing *listing);

/* For one that is up. Calls go on meanwhile. */
void sl_mcp_list_again(sl_mcp_connection *connection, sl_mcp_listing *listing);

/* Whether it is up, and its server is keeping up with what it is sent. */
bool sl_mcp_takes_calls(const sl_mcp_connection *connection);

/* Stops the server, if there is one. No callback follows. */
void sl_mcp_disconnect(sl_mcp_connection *connection);

#endif
