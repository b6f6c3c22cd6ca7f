/* graph.h: the execution graph, as ordered events. Only code compiled to be observed makes one.
 * The graph is not kept: a node lives until it ends, and holds a bounded preview, never a value,
 * so watching a run does not change how its cost grows. */
#ifndef SL_VM_GRAPH_H
#define SL_VM_GRAPH_H

#include "base/buf.h"
#include "base/source.h"
#include "value/value.h"

typedef enum sl_node_kind {
    SL_NODE_ROOT,
    SL_NODE_CALL,
    SL_NODE_COMPUTE,
    SL_NODE_CONVERT,
    SL_NODE_PROJECT,
    SL_NODE_COMPOSITE,
    SL_NODE_BRANCH,
    SL_NODE_LOOP,
    SL_NODE_ITERATION,
    SL_NODE_BOUNDARY,
    SL_NODE_EXTERNAL,
    /* Never shown. It stands for a binding, and keeps the id of the node that gave its value. */
    SL_NODE_RELAY
} sl_node_kind;

typedef enum sl_node_state {
    SL_NODE_BLOCKED, /* waits for its inputs */
    SL_NODE_READY,   /* a call that waits for its turn */
    SL_NODE_DISPATCHING,
    SL_NODE_RUNNING,
    SL_NODE_SUCCEEDED,
    SL_NODE_FAILED,
    SL_NODE_PRUNED, /* a skip left it behind */
    SL_NODE_CANCELLING,
    SL_NODE_CANCELLED
} sl_node_state;

typedef enum sl_edge_kind {
    SL_EDGE_DATA,
    SL_EDGE_CONTAINS,
    SL_EDGE_ORDERS,
    SL_EDGE_RETRY_OF,
    SL_EDGE_CONTROL,
    SL_EDGE_FALLBACK_OF
} sl_edge_kind;

typedef struct sl_node_site {
    sl_node_kind kind;
    const char *label;
    sl_span span;
} sl_node_site;

/* How an input meets a node: which part of the producer is read, and where in the consumer it
 * goes. An empty path is the whole. */
typedef struct sl_port {
    sl_edge_kind kind;
    const char *from_path, *to_path;
} sl_port;

typedef struct sl_node {
    uint32_t id; /* from 1, in order of creation */
    sl_node_site site;
    sl_node_state state;
    uint32_t attempt;
    sl_str output;                    /* a preview, once it has succeeded */
    sl_str error_code, error_message; /* once it has failed */
} sl_node;

typedef enum sl_graph_change {
    SL_NODE_ADDED,
    SL_NODE_UPDATED,
    SL_EDGE_ADDED
} sl_graph_change;

/* Valid only while the observer has it. */
typedef struct sl_graph_event {
    uint64_t sequence; /* from 1, without gaps */
    sl_graph_change change;
    const sl_node *node;
    uint32_t from, to; /* of an edge */
    const sl_port *port;
} sl_graph_event;

/* Called on the run's thread, one event at a time. It must not call into the run. */
typedef struct sl_observer {
    void (*on_event)(void *data, const sl_graph_event *event);
    void *data;
} sl_observer;

enum {
    SL_NODE_NAME_SIZE = 10
};

/* `n` and 8 hex digits; empty for 0, which is no node. */
sl_str sl_node_name(uint32_t id, char room[SL_NODE_NAME_SIZE]);

/* ---- For the VM and its host. Each task has a stack of the nodes that it has open. ---- */

typedef struct sl_open_node {
    sl_node node;
    struct sl_open_node *outer;
    uint32_t depth; /* 1 at the bottom of the stack */
    const sl_port *port;
    sl_value *id_register;
} sl_open_node;

typedef struct sl_graph {
    sl_ctx *cx;
    sl_observer observer;
    uint64_t events;
    uint32_t nodes;
    sl_buf preview;
} sl_graph;

static inline uint32_t sl_node_id(const sl_open_node *top) {
    return top ? top->node.id : 0;
}

bool sl_node_open(sl_graph *graph, sl_open_node **top, const sl_node_site *site, uint32_t attempt,
                  sl_value *id_register);

/* Does nothing if `top` is NULL, as it is in a run that nobody observes. */
void sl_node_update(sl_graph *graph, sl_open_node *top, sl_node_state state);

/* Ends the top node with a value, or with none, and feeds it to the node below. */
void sl_node_close(sl_graph *graph, sl_open_node **top, sl_value output);

/* An edge into the top node; at its current port if `port` is NULL. */
void sl_node_input(sl_graph *graph, sl_open_node *top, uint32_t from, const sl_port *port);

void sl_graph_edge(sl_graph *graph, uint32_t from, uint32_t to, const sl_port *port);

/* Ends all but the lowest `depth` nodes. The code and message are for SL_NODE_FAILED. */
void sl_node_unwind(sl_graph *graph, sl_open_node **top, uint32_t depth, sl_node_state state,
                    sl_str code, sl_str message);

#endif
