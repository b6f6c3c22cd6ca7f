/* gateway.h: an MCP server whose tools run programs over a host's tools.
 * Borrows the host and the stream. Each request has its own values and its own run, and none waits
 * for another. */
#ifndef SL_GATEWAY_GATEWAY_H
#define SL_GATEWAY_GATEWAY_H

#include "host/host.h"
#include "os/stream.h"

typedef struct sl_gateway sl_gateway;

/* The defaults for programs that a model sends: tighter limits, and reads that are tried again. */
sl_settings sl_gateway_defaults(void);

/* Starts the host's servers, and serves. Sets *done once input has ended, or the gateway was told
 * to end, and every request has been answered. */
bool sl_gateway_open(sl_error *error, sl_host *host, sl_stream *stream, bool *done,
                     sl_gateway **out);

/* Takes no more calls. Those that are going on finish, or with `cancel` are cancelled. */
void sl_gateway_end(sl_gateway *gateway, bool cancel);

/* Once it is done. */
void sl_gateway_close(sl_gateway *gateway);

#endif
