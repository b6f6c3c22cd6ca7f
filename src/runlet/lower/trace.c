/* trace.c: the instructions that make a run report its graph. */
#include "runlet/lower/lowering.h"
#include "value/json.h"

static sl_operand kept(rl_lowering *l, const void *data, size_t size) {
    return sl_constant_pointer(&l->builder, sl_keep(&l->builder, data, size));
}

static void emit_input(rl_lowering *l, sl_place id, const sl_port *port) {
    if (id.offset != RL_NO_REGISTER)
        RL_EMIT(l, NODE_INPUT, .x = rl_levels_out(l, id), .a = id.offset,
                .b = sl_constant_pointer(&l->builder, port));
}

sl_operand rl_trace_open(rl_lowering *l, sl_node_kind kind, sl_str label, sl_span span) {
    static const sl_port contains = {SL_EDGE_CONTAINS, "", ""}, orders = {SL_EDGE_ORDERS, "", ""};
    if (!l->observed)
        return RL_NO_REGISTER;
    sl_node_site site = {kind, rl_keep_text(l, label), span};
    sl_operand id = rl_reserve(l, 1);
    RL_EMIT(l, NODE_OPEN, .a = id, .b = kept(l, &site, sizeof site));
    l->open_nodes++;
    emit_input(l, l->scope.container, &contains);
    if (kind == SL_NODE_CALL)
        emit_input(l, l->scope.gate, &orders);
    return id;
}

void rl_trace_relay(rl_lowering *l, sl_operand id) {
    static const sl_node_site relay = {SL_NODE_RELAY, "", {0, 0}};
    if (!l->observed)
        return;
    RL_EMIT(l, NODE_OPEN, .a = id, .b = sl_constant_pointer(&l->builder, &relay));
    l->open_nodes++;
}

void rl_trace_close(rl_lowering *l, sl_operand value) {
    if (!l->observed)
        return;
    RL_EMIT(l, NODE_CLOSE, .a = value);
    l->open_nodes--;
}

void rl_trace_port(rl_lowering *l, sl_edge_kind kind, sl_str from_path, sl_str to_path) {
    if (!l->observed)
        return;
    sl_port port = {kind, rl_keep_text(l, from_path), rl_keep_text(l, to_path)};
    RL_EMIT(l, NODE_PORT, .a = kept(l, &port, sizeof port));
}

void rl_trace_position(rl_lowering *l, uint32_t index) {
    char room[SL_NUMBER_TEXT_SIZE];
    if (l->observed)
        rl_trace_port(l, SL_EDGE_DATA, SL_STR(""), sl_integer_text(index, room));
}

void rl_trace_input(rl_lowering *l, sl_place id) {
    if (l->observed)
        emit_input(l, id, NULL);
}
