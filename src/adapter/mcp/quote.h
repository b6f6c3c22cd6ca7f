/* quote.h: puts a server's own words into our messages, without its variables and references.
 * Each value becomes `${NAME}`, also where JSON has escaped it. A variable of under 8 bytes does so
 * only as a whole word, and a value of under 4 stays: it is a switch rather than a secret, and
 * hiding it would garble the text. */
#ifndef SL_ADAPTER_MCP_QUOTE_H
#define SL_ADAPTER_MCP_QUOTE_H

#include "adapter/mcp/client.h"

/* Appends UTF-8 text, changed in nothing else. */
void sl_mcp_redact(sl_buf *out, const sl_mcp_settings *settings, sl_str text);

/* Appends the start of any bytes, as printable text. */
void sl_mcp_quote(sl_buf *out, const sl_mcp_settings *settings, sl_str bytes);

/* Appends the start of a value's JSON. */
void sl_mcp_preview(sl_buf *out, const sl_mcp_settings *settings, sl_value value);

/* The end of a log. A zeroed one is empty; free it with sl_buf_free. */
typedef struct sl_mcp_tail {
    sl_buf bytes;
    bool is_cut;
} sl_mcp_tail;

void sl_mcp_tail_add(sl_mcp_tail *tail, const sl_mcp_settings *settings, sl_str bytes);

/* Appends the last lines as printable text, each on a new line and indented. */
void sl_mcp_tail_quote(sl_buf *out, const sl_mcp_settings *settings, const sl_mcp_tail *tail);

#endif
