/* rpc.h: one end of a JSON-RPC 2.0 connection, a message to a line. Either end may ask and answer.
 * Borrows the stream and the workspace. Callbacks come from the loop, and any of them may close
 * the peer. A message is valid only during its callback. A side that keeps asking and does
 * not read the answers is itself not read until it does. */
#ifndef SL_WIRE_RPC_H
#define SL_WIRE_RPC_H

#include "os/stream.h"
#include "value/json.h"

enum {
    SL_RPC_PARSE_ERROR = -32700,
    SL_RPC_INVALID_REQUEST = -32600,
    SL_RPC_METHOD_NOT_FOUND = -32601,
    SL_RPC_INVALID_PARAMS = -32602,
    SL_RPC_INTERNAL_ERROR = -32603
};

enum {
    SL_RPC_MESSAGE_LIMIT = 256 << 20
};

typedef struct sl_rpc sl_rpc;
typedef struct sl_rpc_message sl_rpc_message;
/* A request of the other side's. Valid until it is answered, refused or dropped, which may be on a
 * later turn, or until the peer is closed. */
typedef struct sl_rpc_request sl_rpc_request;

typedef struct sl_rpc_options {
    void (*on_request)(void *data, sl_rpc_request *request, sl_rpc_message *message);
    /* May be NULL. */
    void (*on_notification)(void *data, sl_rpc_message *message);
    /* Gets each line that is no message. If NULL, such a line is answered with a protocol error,
     * as a server must. */
    void (*on_noise)(void *data, sl_str line);
    /* Input has ended, or output is broken. Called once. Answers may still be sent. */
    void (*on_end)(void *data);
    void *data;
    size_t message_limit; /* a longer message is dropped; 0 for SL_RPC_MESSAGE_LIMIT */
    /* The stream was full, and no longer is. May be NULL. */
    void (*on_room)(void *data);
} sl_rpc_options;

/* Becomes the stream's reader. */
bool sl_rpc_open(sl_error *error, sl_stream *stream, sl_workspace *workspace,
                 const sl_rpc_options *options, sl_rpc **out);
/* Before the stream is closed. No callback follows. */
void sl_rpc_close(sl_rpc *rpc);

/* ---- Answering. ---- */

sl_str sl_rpc_method(const sl_rpc_message *message);

/* The `params` as a value of `cx`; an empty Object if there are none. */
bool sl_rpc_params(sl_ctx *cx, sl_rpc_message *message, sl_value *out);

/* A String or a numeric, borrowed from the request. */
sl_value sl_rpc_request_id(const sl_rpc_request *request);

/* `result` is JSON on one line. */
void sl_rpc_answer(sl_rpc_request *request, sl_str result);
void sl_rpc_refuse(sl_rpc_request *request, int code, sl_str message);
/* Sends nothing, as for a request that was cancelled. */
void sl_rpc_drop(sl_rpc_request *request);

/* ---- Asking. A method needs no escapes; `params` is JSON on one line, or empty. ---- */

void sl_rpc_notify(sl_rpc *rpc, sl_str method, sl_str params);

typedef enum sl_rpc_outcome {
    SL_RPC_RESULT,
    SL_RPC_ERROR,
    SL_RPC_MALFORMED, /* a reply came, and only its id could be read */
    SL_RPC_TOO_LONG,
    SL_RPC_UNANSWERED, /* these two come from sl_rpc_give_up */
    SL_RPC_UNDELIVERED
} sl_rpc_outcome;

/* `json` is the raw text of the result or the error: padded, and not yet proved valid. For any
 * other outcome it is empty. */
typedef void sl_rpc_on_reply(void *data, sl_rpc_outcome outcome, sl_str json);

/* Gives the request's id, which is positive, or 0 when out of memory. */
int64_t sl_rpc_ask(sl_rpc *rpc, sl_str method, sl_str params, sl_rpc_on_reply *on_reply,
                   void *data);

/* Its reply will be ignored. */
void sl_rpc_forget(sl_rpc *rpc, int64_t id);

/* Ends the wait for every reply, once the stream can deliver no more. The callbacks may not ask. */
void sl_rpc_give_up(sl_rpc *rpc);

#endif
