/* listing.h: the catalog as text: compact signatures for a model, and a full account for the
 * owner. What servers wrote is made printable. */
#ifndef SL_HOST_LISTING_H
#define SL_HOST_LISTING_H

#include "host/host.h"
#include "vm/native.h"

/* One entry: the signature with its fields' descriptions, the class, the description, and any
 * hint at its result. */
void sl_write_tool(sl_buf *out, const sl_host *host, sl_tool *tool);

/* `text.slice(s: String, start: Integer, end?: Integer) -> String`, without a line feed. */
void sl_write_intrinsic(sl_buf *out, const sl_native *intrinsic);

/* Each server with the names of its tools, and the config's inputs, in a few thousand bytes. */
void sl_write_index(sl_buf *out, sl_host *host);

/* A line for each of the first few servers that are not ready. */
void sl_write_absent_servers(sl_buf *out, const sl_host *host);

/* Every server's state, and every tool's signature, class and limits. */
void sl_write_inventory(sl_buf *out, const sl_host *host);

#endif
