/* lowering.h: what the files of the lowering share.
 *
 * An expression that cannot reach a tool call becomes straight-line code. One that can is a tree
 * of operators over *leaves* that wait: calls, bindings, branches and loops. Its code starts every
 * leaf as a task, lets all of them settle, and then evaluates the tree from left to right, so the
 * leftmost failure is the one raised and nothing is running when it is.
 *
 * Code that is given a destination writes it with its last instruction only, so a fold's body can
 * compute straight into the accumulator that it reads. */
#ifndef SL_RUNLET_LOWER_LOWERING_H
#define SL_RUNLET_LOWER_LOWERING_H

#include "runlet/syntax/tree.h"
#include "vm/builder.h"
#include "vm/graph.h"

/* rl_expr.traits */
enum {
    RL_WAITS = 1,         /* may reach a tool call */
    RL_SKIPS_HERE = 2,    /* holds a skip of the loop around it */
    RL_SKIPS_BY_NAME = 4, /* reads a binding that may skip some loop */
    RL_SKIPS = RL_SKIPS_HERE | RL_SKIPS_BY_NAME,
    RL_CONSTANT = 8,
    RL_RETRIED_BY_NAME = 16, /* a call in a lazy binding that a boundary elsewhere may renew */
    RL_CELL_SHIFT = 5        /* above this, 1 + the register of a leaf that has been started */
};

#define RL_NO_REGISTER UINT32_MAX

typedef struct rl_loop {
    const sl_loop_site *site;
    uint32_t number;
    sl_operand registers, accumulator, caught;
    sl_label next, done, catch_skip;
    /* A skip is a plain jump where these are still current. */
    uint32_t task;
    const sl_handler *handler;
} rl_loop;

/* What surrounds a place in the source. A place has RL_NO_REGISTER where there is none. */
typedef struct rl_scope {
    const rl_loop *loop;
    sl_place memo;            /* of the outermost boundary that retries */
    sl_place container, gate; /* graph nodes */
} rl_scope;

typedef struct rl_open_block {
    struct rl_unit *unit;
    rl_scope scope;
    bool has_cells;
} rl_open_block;

typedef enum rl_timing {
    RL_UNREAD,
    RL_COMPUTED, /* its code has been emitted in line, before anything that can read it */
    RL_IN_CELL   /* a task computes it on first demand */
} rl_timing;

typedef struct rl_storage {
    uint32_t traits;
    sl_place place;
    sl_operand node; /* in the same frame: the id of the graph node that gave the value */
    rl_timing timing;
    rl_open_block *block; /* of a let or a discard, once its block has been entered */
    bool is_retried, has_entry;
    sl_label entry;
    uint32_t seen_in; /* the last search that met it */
} rl_storage;

/* The program, or the body of a concurrent loop: what has a frame. Registers are a stack. */
typedef struct rl_unit {
    uint32_t level;
    sl_operand top, peak;
    rl_bindings cells; /* whose tasks' code is still to be emitted */
} rl_unit;

/* A binding, or else an expression. */
typedef struct rl_leaf {
    rl_binding *binding;
    rl_expr *expr;
} rl_leaf;

typedef struct rl_lowering {
    sl_builder builder;
    bool observed;
    rl_unit *unit;
    rl_scope scope;
    rl_open_block
        *certain; /* the block whose every run gets this far, if it gets past its guards */
    sl_place run_memo;
    uint32_t task, open_nodes, depth;
    uint32_t tasks, loops, searches; /* counters */
    SL_VEC(rl_leaf) leaves;          /* a stack */
    rl_bindings work;
} rl_lowering;

#define RL_EMIT(l, opcode, ...)                                                                    \
    sl_emit(&(l)->builder, (sl_instruction){.op = SL_OP_##opcode, __VA_ARGS__})

static inline sl_operand rl_reserve(rl_lowering *l, uint32_t count) {
    rl_unit *unit = l->unit;
    sl_operand first = unit->top;
    unit->top += count * SL_REGISTER_SIZE;
    if (unit->top > unit->peak)
        unit->peak = unit->top;
    return first;
}

static inline sl_place rl_place(const rl_lowering *l, sl_operand offset) {
    return (sl_place){l->unit->level, offset};
}

static inline uint16_t rl_levels_out(const rl_lowering *l, sl_place place) {
    return (uint16_t)(l->unit->level - place.level);
}

static inline bool rl_is_started(const rl_expr *expr) {
    return expr->traits >> RL_CELL_SHIFT;
}

/* ---- traits.c: sets each expression's traits, and gives each binding its storage. ---- */

void rl_find_traits(sl_arena *arena, rl_tree *tree);

/* ---- demand.c: when bindings and leaves are evaluated. ---- */

/* What the code around a task's code goes back to. */
typedef struct rl_task_state {
    rl_open_block *certain;
    const sl_handler *handler;
    uint32_t task, open_nodes, first_instruction;
    sl_operand peak;
} rl_task_state;

/* The code between these is a task's. The registers that it used stay reserved. */
rl_task_state rl_task_begin(rl_lowering *l);
void rl_task_end(rl_lowering *l, rl_task_state outer, sl_operand result);

/* The parts of one demand. Add them in order, then join; each is then read by rl_force or
 * rl_operand. The registers that this reserves must stay reserved until then. */
typedef struct rl_demand {
    rl_lowering *lowering;
    uint32_t first_leaf, search;
    bool may_fail_first; /* something can fail before the first leaf would be reached */
    bool may_skip;
} rl_demand;

rl_demand rl_demand_begin(rl_lowering *l);
void rl_demand_expr(rl_demand *demand, rl_expr *expr);
void rl_demand_binding(rl_demand *demand, rl_binding *binding);
void rl_demand_join(rl_demand *demand);
/* All of that, for some expressions. */
void rl_join(rl_lowering *l, rl_expr *const *exprs, size_t count);

/* Leaves the binding's value in its place, or raises its failure. */
void rl_force(rl_lowering *l, rl_binding *binding);
/* The register of a leaf that has been started. */
sl_operand rl_started_operand(rl_lowering *l, const rl_expr *expr);

/* Starts the outer lazy bindings that a block is sure to demand, and leaves them on l->leaves. */
void rl_start_sure_bindings(rl_lowering *l, rl_expr *block);
void rl_settle_leaves(rl_lowering *l, uint32_t first_leaf);

/* Emits the code of the unit's cells; the last thing done for a unit. */
void rl_emit_cells(rl_lowering *l);

/* ---- expr.c ---- */

/* These two are for an expression that has been joined. The first may reserve registers. */
sl_operand rl_operand(rl_lowering *l, rl_expr *expr);
void rl_into(rl_lowering *l, rl_expr *expr, sl_operand destination);
/* These two join it first. */
void rl_evaluate(rl_lowering *l, rl_expr *expr, sl_operand destination);
void rl_branch(rl_lowering *l, rl_expr *condition, bool when, sl_label target);

/* `text` is copied. */
sl_operand rl_text_constant(rl_lowering *l, sl_str text);
const char *rl_keep_text(rl_lowering *l, sl_str text);

/* ---- control.c ---- */

void rl_block_into(rl_lowering *l, const rl_expr *expr, sl_operand destination);
void rl_if_into(rl_lowering *l, const rl_expr *expr, sl_operand destination);
void rl_after_into(rl_lowering *l, const rl_expr *expr, sl_operand destination);
void rl_boundary_into(rl_lowering *l, const rl_expr *expr, sl_operand destination);

/* ---- loop.c ---- */

void rl_loop_into(rl_lowering *l, const rl_expr *expr, sl_operand destination);
void rl_lower_skip(rl_lowering *l, const rl_statement *skip);
void rl_lower_break(rl_lowering *l, const rl_statement *statement);

/* ---- trace.c: the graph. These emit nothing unless the code is to be observed. ---- */

/* Reserves a register for the node's id, and gives it. */
sl_operand rl_trace_open(rl_lowering *l, sl_node_kind kind, sl_str label, sl_span span);
/* Opens a relay, which keeps the id of the next value's node in `id`. */
void rl_trace_relay(rl_lowering *l, sl_operand id);
void rl_trace_close(rl_lowering *l, sl_operand value);
void rl_trace_port(rl_lowering *l, sl_edge_kind kind, sl_str from_path, sl_str to_path);
void rl_trace_position(rl_lowering *l, uint32_t index);
/* An edge from the node whose id is at `id`, to the open node's current port. */
void rl_trace_input(rl_lowering *l, sl_place id);

#endif
