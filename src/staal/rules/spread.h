/* spread.h: a search that marks every node of a flow that some values reach, and shows how.
 * It is breadth first, so the way that it shows is a shortest one. A flow has one at a time. */
#ifndef SL_STAAL_RULES_SPREAD_H
#define SL_STAAL_RULES_SPREAD_H

#include "staal/rules/flow.h"
#include "staal/rules/parts.h"

enum {
    /* A node that could be more parts than this counts as derived from them, which errs on the safe
     * side. A loop that walks down a recursive type would otherwise never run out of paths. */
    ST_EXACT_MARKS_MAX = 64
};

typedef enum st_spread_kind {
    ST_SPREAD_DISTRUST,
    ST_SPREAD_BLIND, /* the parts that overlap a blind path of their tree */
    ST_SPREAD_PARTS  /* every part; the trees grow to hold them */
} st_spread_kind;

/* A node's marks are either one that is not exact, or any number that are. */
typedef struct st_mark {
    st_node *node;
    st_part *part; /* NULL for distrust */
    bool is_exact; /* the node is that very part, and the part is not itself blind */
    const st_node *origin;
    const struct st_mark *shown;   /* the latest before it that an error would show */
    const struct st_mark *control; /* where the value first became a matter of control */
    struct st_mark *next_of_node, *next_in_search;
} st_mark;

/* Set the first two fields; the rest start zeroed. */
typedef struct st_spread {
    st_flow *flow;
    st_spread_kind kind;
    sl_arena arena;
    st_mark *first, *last;
} st_spread;

/* The root is a parameter's, or NULL for distrust. */
void st_spread_seed(st_spread *spread, st_node *origin, st_part *root);
void st_spread_run(st_spread *spread);

/* Takes the marks off the nodes, and frees them. */
void st_spread_end(st_spread *spread);

static inline const st_mark *st_marks_of(const st_node *node) {
    return node ? node->marks : NULL;
}

/* Adds notes on the statements that carried a value from its origin to this mark. */
void st_explain_mark(const st_facts *facts, sl_diag *diag, const st_mark *mark);

#endif
