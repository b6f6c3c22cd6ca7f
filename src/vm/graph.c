#include "vm/graph.h"

#include <stdio.h>

#include "value/json.h"

enum {
    PREVIEW_BYTES = 200,
    MESSAGE_BYTES = 1000
};

sl_str sl_node_name(uint32_t id, char room[SL_NODE_NAME_SIZE]) {
    int length = id ? snprintf(room, SL_NODE_NAME_SIZE, "n%08x", id) : 0;
    return (sl_str){room, (size_t)length};
}

static void deliver(sl_graph *graph, sl_graph_event event) {
    event.sequence = ++graph->events;
    if (graph->observer.on_event)
        graph->observer.on_event(graph->observer.data, &event);
}

static bool is_relay(const sl_open_node *open) {
    return open->node.site.kind == SL_NODE_RELAY;
}

bool sl_node_open(sl_graph *graph, sl_open_node **top, const sl_node_site *site, uint32_t attempt,
                  sl_value *id_register) {
    sl_open_node *open = sl_alloc(graph->cx, sizeof *open);
    if (!open)
        return false;
    *open = (sl_open_node){.node = {.site = *site, .attempt = attempt},
                           .outer = *top,
                           .depth = *top ? (*top)->depth + 1 : 1,
                           .id_register = id_register};
    *top = open;
    if (!is_relay(open)) {
        open->node.id = ++graph->nodes;
        deliver(graph, (sl_graph_event){.change = SL_NODE_ADDED, .node = &open->node});
    }
    if (id_register)
        sl_assign(graph->cx, id_register, sl_integer(open->node.id));
    return true;
}

void sl_node_update(sl_graph *graph, sl_open_node *top, sl_node_state state) {
    if (!top || is_relay(top))
        return;
    top->node.state = state;
    deliver(graph, (sl_graph_event){.change = SL_NODE_UPDATED, .node = &top->node});
}

void sl_graph_edge(sl_graph *graph, uint32_t from, uint32_t to, const sl_port *port) {
    if (from && to)
        deliver(graph,
                (sl_graph_event){.change = SL_EDGE_ADDED, .from = from, .to = to, .port = port});
}

void sl_node_input(sl_graph *graph, sl_open_node *top, uint32_t from, const sl_port *port) {
    static const sl_port whole = {SL_EDGE_DATA, "", ""};
    if (!top)
        return;
    if (is_relay(top))
        *top->id_register = sl_integer(from);
    else
        sl_graph_edge(graph, from, top->node.id, port ? port : top->port ? top->port : &whole);
}

static void pop(sl_graph *graph, sl_open_node **top, sl_node_state state) {
    sl_open_node *open = *top;
    sl_node_update(graph, open, state);
    *top = open->outer;
    if (!is_relay(open))
        sl_node_input(graph, *top, open->node.id, NULL);
    sl_free(graph->cx, open, sizeof *open);
}

void sl_node_close(sl_graph *graph, sl_open_node **top, sl_value output) {
    graph->preview.length = 0;
    if (sl_tag_of(output) != SL_TAG_UNSET && !is_relay(*top))
        sl_json_preview(&graph->preview, output, PREVIEW_BYTES);
    (*top)->node.output = sl_buf_str(&graph->preview);
    pop(graph, top, SL_NODE_SUCCEEDED);
}

void sl_node_unwind(sl_graph *graph, sl_open_node **top, uint32_t depth, sl_node_state state,
                    sl_str code, sl_str message) {
    while (*top && (*top)->depth > depth) {
        (*top)->node.error_code = code;
        (*top)->node.error_message = sl_str_clip(message, MESSAGE_BYTES);
        pop(graph, top, state);
    }
}
