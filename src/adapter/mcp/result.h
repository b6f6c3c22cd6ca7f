/* result.h: answers a call from the reply to its `tools/call`. Only the part of the reply that
 * becomes the value is built, and that directly in the call's context. */
#ifndef SL_ADAPTER_MCP_RESULT_H
#define SL_ADAPTER_MCP_RESULT_H

#include "adapter/mcp/client.h"
#include "wire/rpc.h"

/* For any outcome of a reply that came. */
void sl_mcp_answer(sl_call *call, const sl_mcp_settings *settings, sl_rpc_outcome outcome,
                   sl_str json);

typedef struct sl_mcp_refusal {
    int64_t code;   /* 0 if there is none */
    sl_buf message; /* redacted; the caller frees it */
} sl_mcp_refusal;

/* Reads what it can of the `error` of a reply. */
sl_mcp_refusal sl_mcp_read_refusal(sl_ctx *cx, const sl_mcp_settings *settings, sl_str json);

#endif
