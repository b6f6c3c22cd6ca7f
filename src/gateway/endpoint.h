/* endpoint.h: the server's side of MCP, for any table of tools. It borrows all that it is given.
 * Each request has its own values, and none waits for another. */
#ifndef SL_GATEWAY_ENDPOINT_H
#define SL_GATEWAY_ENDPOINT_H

#include "gateway/delivery.h"
#include "wire/rpc.h"

typedef struct sl_endpoint sl_endpoint;
typedef struct sl_endpoint_call sl_endpoint_call;

typedef struct sl_endpoint_tool {
    const char *name;
    /* The first appends plain text; the second, the other members of its entry in tools/list. */
    void (*describe)(sl_buf *out, const struct sl_endpoint_tool *tool, void *owner);
    void (*declare)(sl_buf *out, const struct sl_endpoint_tool *tool);
    /* It answers exactly once, during `start` or later. `cancel` only hurries that. */
    void (*start)(sl_endpoint_call *call, sl_value arguments);
    void (*cancel)(sl_endpoint_call *call);
    /* Says how far a call has come. May be NULL. */
    void (*report)(sl_buf *out, const sl_endpoint_call *call);
    void *data;
} sl_endpoint_tool;

/* One tools/call request. */
struct sl_endpoint_call {
    const sl_endpoint_tool *tool;
    void *owner;
    sl_ctx cx;         /* frozen: holds the arguments, and the tool's state in its arena */
    void *state;       /* the tool's */
    bool is_withdrawn; /* the client wants no answer */

    /* The endpoint's. */
    sl_endpoint *endpoint;
    sl_rpc_request *request;
    sl_link link;
    unsigned holds;
    sl_value progress_token;
    sl_timer progress_timer;
    int64_t progress;
};

typedef struct sl_endpoint_options {
    sl_loop *loop;
    sl_workspace *workspace;
    sl_stream *stream;
    sl_str name, instructions; /* the second may be empty */
    const sl_endpoint_tool *tools;
    size_t tool_count;
    void *owner;
    /* It has begun to end; or, having done so, it has answered a call. */
    void (*on_ending)(void *owner);
    sl_on_delivery *on_delivery; /* may be NULL if no answer has a ticket */
} sl_endpoint_options;

bool sl_endpoint_open(sl_error *error, const sl_endpoint_options *options, sl_endpoint **out);

/* Takes no more calls, as when input ends. With `cancel`, those going on are cancelled. */
void sl_endpoint_end(sl_endpoint *endpoint, bool cancel);
bool sl_endpoint_is_ending(const sl_endpoint *endpoint);

/* It is ending, and every call has been answered. */
bool sl_endpoint_is_done(const sl_endpoint *endpoint);
void sl_endpoint_close(sl_endpoint *endpoint);

/* For asking the client's user. NULL unless the client shows forms, and is still there. */
sl_rpc *sl_endpoint_for_forms(const sl_endpoint *endpoint);

/* ---- Answers. Each part but the first may be empty. ---- */

typedef struct sl_endpoint_answer {
    sl_str text;
    sl_str notes;            /* a second block of text */
    sl_str blocks;           /* further ones, as JSON, each after a comma */
    sl_str structured, meta; /* JSON */
    bool is_error;
    const sl_ticket *ticket;
} sl_endpoint_answer;

/* Both free the call, unless it is held. */
void sl_endpoint_reply(sl_endpoint_call *call, const sl_endpoint_answer *answer);
void sl_endpoint_reply_no_memory(sl_endpoint_call *call);

/* Keeps the call's context beyond its answer, until it is let go. */
void sl_endpoint_hold(sl_endpoint_call *call);
void sl_endpoint_let_go(sl_endpoint_call *call);

#endif
