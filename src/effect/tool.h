/* tool.h: where the languages meet the adapters. An adapter describes tools and performs calls;
 * a run makes the calls, and alone decides when they are sent. */
#ifndef SL_EFFECT_TOOL_H
#define SL_EFFECT_TOOL_H

#include "effect/lane.h"
#include "value/schema.h"

typedef enum sl_effect_class {
    SL_EFFECT_PURE,
    SL_EFFECT_IDEMPOTENT,
    SL_EFFECT_RECOVERABLE,
    SL_EFFECT_UNSAFE
} sl_effect_class;

/* Whether it acts again if it is sent under another key. A call of one is never cancelled. */
static inline bool sl_effect_adds_up(sl_effect_class effect) {
    return effect >= SL_EFFECT_RECOVERABLE;
}

typedef struct sl_tool sl_tool;
typedef struct sl_call sl_call;

typedef struct sl_signature {
    const sl_schema *const *parameters;
    uint32_t parameter_count, required_count;
    bool absent_is_empty_object; /* `tool()` sends `{}` */
    const sl_schema *result;
} sl_signature;

typedef struct sl_adapter {
    /* Fills tool->signature when it is first needed, so an unused tool costs nothing. NULL if the
     * signature is filled from the start. */
    void (*describe)(sl_tool *tool);
    /* Sends the call. The adapter answers it exactly once, during this function or later. */
    void (*start)(sl_call *call);
    /* The answer is no longer wanted: tell the other side if possible, forget the call, and do not
     * answer it. `notify` is false for an unsafe call, which is given up but never cancelled. */
    void (*abandon)(sl_call *call, bool notify);
    /* The call was answered from a journal, and is not to be sent. May be NULL. */
    void (*replayed)(sl_call *call);
} sl_adapter;

/* Belongs to its adapter, and outlives every program compiled against it. */
struct sl_tool {
    sl_str name;   /* the dotted path that programs write */
    sl_str server; /* its first part; empty for a tool of the host's own */
    sl_str description, schema_version;
    sl_signature signature; /* read it through sl_tool_signature */
    sl_effect_class effect;
    const sl_adapter *adapter;
    void *owner;          /* the adapter's, if it needs one */
    sl_lane *lane;        /* its server's, across all runs; may be NULL */
    bool goes_alone;      /* nothing else is in flight on the lane with it */
    uint32_t concurrency; /* the most calls in flight across runs; 0 for any number */
    sl_lane own_lane;     /* keeps that count; starts zeroed */
    int64_t timeout_ms;   /* 0 for none */
    const struct sl_tool_limits *limits; /* see tool_limits.h; NULL if there are none */
    bool needs_approval;
    bool is_described;
};

static inline const sl_signature *sl_tool_signature(sl_tool *tool) {
    if (!tool->is_described && tool->adapter->describe)
        tool->adapter->describe(tool);
    tool->is_described = true;
    return &tool->signature;
}

/* One dispatch, valid from `start` until it is answered or abandoned. */
struct sl_call {
    sl_tool *tool;
    sl_ctx *cx;                /* the run's: make the answer here */
    const sl_value *arguments; /* converted to the signature, unless a routine makes the call */
    sl_str key;                /* the operation's, which no other in any run has; may be empty */
    uint32_t argument_count;
    uint32_t attempt;  /* of the innermost boundary, from 0 */
    uint32_t dispatch; /* how often this operation was sent before */
    uint32_t node_id;  /* in the graph; 0 if the run is not observed */
    bool is_held;      /* set by an adapter while the call waits there, and has surely not left */
    union {
        void *pointer;
        uint64_t number;
    } adapter_data;
};

enum {
    SL_OPERATION_ID_SIZE = 65
};

/* The operation's id in hex, the same for each of its dispatches. Fails only at a limit. */
bool sl_call_operation_id(sl_call *call, char out[SL_OPERATION_ID_SIZE]);

/* ---- Answers. None of them runs the program: the run takes them in later, one at a time. ---- */

/* Takes `result`, a value of call->cx. */
void sl_call_succeed(sl_call *call, sl_value result);

/* The tool said that it failed. Both texts are UTF-8. `retry_after_ms` is 0 without a hint. */
void sl_call_fail(sl_call *call, sl_str code, sl_str message, bool retryable,
                  int64_t retry_after_ms);

/* The tool would not take the call, and has done nothing. */
void sl_call_refuse(sl_call *call, sl_str message);

/* No answer will come. `may_have_left` is false only if the tool cannot have seen the request. */
void sl_call_lose(sl_call *call, sl_str why, bool may_have_left);

/* The call failed on this side, as call->cx->error says, and is not retryable: its reply cannot be
 * held, or, before it was sent, its arguments have no JSON. */
void sl_call_fault(sl_call *call);
void sl_call_fault_unsent(sl_call *call);

#endif
