/* call.h: one tools/call request to the gateway, as the tool that serves it sees it. */
#ifndef SL_GATEWAY_CALL_H
#define SL_GATEWAY_CALL_H

#include "gateway/gateway.h"
#include "wire/rpc.h"

typedef struct sl_gateway_call sl_gateway_call;

typedef struct sl_gateway_tool {
    const char *name;
    const char *declaration; /* the other members of its entry in tools/list, as JSON */
    void (*describe)(sl_buf *out, const sl_host *host);
    /* It answers exactly once, during `start` or later. `cancel` only hurries that. */
    void (*start)(sl_gateway_call *call, sl_value arguments);
    void (*cancel)(sl_gateway_call *call);
} sl_gateway_tool;

extern const sl_gateway_tool sl_compose_tool, sl_find_tools_tool;

struct sl_gateway_call {
    sl_host *host;
    sl_ctx cx;         /* frozen: holds the arguments, and the tool's state in its arena */
    void *state;       /* the tool's */
    uint64_t number;   /* differs between the calls of all gateways, as far as chance allows */
    bool is_withdrawn; /* the client wants no answer */

    /* The gateway's. */
    sl_gateway *gateway;
    const sl_gateway_tool *tool;
    sl_rpc_request *request;
    sl_link link;
};

typedef struct sl_gateway_answer {
    sl_str text;
    sl_str notes; /* a second block, unless empty */
    bool is_error;
    sl_str meta; /* JSON, or empty */
} sl_gateway_answer;

/* Both free the call. A block that is too long for a client is cut, with a mark. */
void sl_gateway_reply(sl_gateway_call *call, const sl_gateway_answer *answer);
void sl_gateway_reply_no_memory(sl_gateway_call *call);

#endif
