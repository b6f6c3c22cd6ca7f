/* staal_server.h: an MCP server whose tools are a manifest's Staal functions.
 * It borrows the toolbox and the stream, and is never moved. */
#ifndef SL_GATEWAY_STAAL_SERVER_H
#define SL_GATEWAY_STAAL_SERVER_H

#include "gateway/endpoint.h"
#include "host/staal/toolbox.h"

/* Starts zeroed but for the first three. */
typedef struct st_server {
    st_toolbox *box;
    sl_host_events events;
    bool *done; /* set once input has ended, or it was told to end, and no run is going on */

    sl_endpoint_tool *tools;
    sl_endpoint *endpoint;
    sl_job review;
} st_server;

/* Resumes the unfinished runs, and serves. Close it whether or not this succeeds. */
bool st_server_open(sl_error *error, sl_stream *stream, st_server *server);

/* Takes no more calls, and stops its runs, which can be resumed. */
void st_server_end(st_server *server);

void st_server_close(st_server *server);

#endif
