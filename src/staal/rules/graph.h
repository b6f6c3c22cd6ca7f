/* graph.h: what the values of one function are made from, and what its control depends on.
 * A node is a value, or the context: all that being at some point reveals. A loop is a cycle of
 * links, so a body is walked once, and a rule's fixed point is whatever a search reaches.
 * A NULL node is a trusted value that reveals nothing. One is also what comes of having no memory,
 * after which the arena is `failed` and the graph is not to be believed. */
#ifndef SL_STAAL_RULES_GRAPH_H
#define SL_STAAL_RULES_GRAPH_H

#include "base/table.h"
#include "staal/core/core.h"

typedef enum st_node_kind {
    ST_NODE_UNION,     /* of contexts, or of a variable's values where paths meet: at.meeting */
    ST_NODE_PARAMETER, /* at.variable */
    ST_NODE_RESULT,    /* of at.expr */
    ST_NODE_STEP,      /* the part at.step of its one input */
    /* An error shows those below, as the way that a value came. */
    ST_NODE_STORED,    /* by at.statement, a `let`, `set` or `for` */
    ST_NODE_MATCHED,   /* at.variable */
    ST_NODE_CONDITION, /* at.expr decides whether, or how often, some code runs */
    ST_NODE_PARTIAL,   /* at.expr may not let execution go on */
    ST_NODE_EXIT       /* at.statement may not */
} st_node_kind;

typedef enum st_link_kind {
    ST_LINK_SAME,    /* the very value: exact sources stay exact */
    ST_LINK_DERIVES, /* computed from it */
    ST_LINK_REVEALS  /* likewise, but with no bearing on trust */
} st_link_kind;

typedef union st_place {
    const st_variable *variable;
    const st_expr *expr;
    const st_statement *statement;
    const sl_str *step;
    uint64_t meeting;
} st_place;

typedef struct st_node {
    st_node_kind kind;
    st_place at;
    struct st_link *links;  /* to what is made from it, other than by a step */
    struct st_steps *steps; /* NULL if none is taken from it */
    struct st_mark *marks;  /* of the search in progress */
} st_node;

typedef struct st_link {
    st_link_kind kind;
    st_node *to;
    struct st_link *next;
} st_link;

/* One link for each name, so that a search for one part of a value need not try all the others. */
typedef struct st_steps {
    st_link *links;
    sl_table by_name;
} st_steps;

static inline st_node *st_node_new(sl_arena *arena, st_node_kind kind, st_place at) {
    st_node *node = sl_arena_take(arena, sizeof *node);
    if (node)
        *node = (st_node){kind, at};
    return node;
}

static inline void st_link_add(sl_arena *arena, st_node *from, st_link_kind kind, st_node *to) {
    st_link *link = from && to ? sl_arena_take(arena, sizeof *link) : NULL;
    if (link) {
        *link = (st_link){kind, to, from->links};
        from->links = link;
    }
}

/* A node with this one input; NULL if that is. */
static inline st_node *st_node_from(sl_arena *arena, st_node *from, st_link_kind link,
                                    st_node_kind kind, st_place at) {
    st_node *node = from ? st_node_new(arena, kind, at) : NULL;
    st_link_add(arena, from, link, node);
    return node;
}

#endif
