/* flow.h: the graph of one function, with the places in it that the rules ask about.
 * Owns its arena. Its lambdas are in the graph too, since a capture keeps its trust. */
#ifndef SL_STAAL_RULES_FLOW_H
#define SL_STAAL_RULES_FLOW_H

#include "staal/rules/facts.h"
#include "staal/rules/graph.h"

/* A `propose`, a call, a `parallel` or an action. */
typedef struct st_site {
    const st_expr *expr;
    st_node **operands; /* then a `propose`'s blind_to entries */
    st_node *context;
    bool is_in_lambda;
} st_site;

typedef struct st_return {
    const st_statement *statement;
    st_node *value;
} st_return;

typedef struct st_flow {
    st_facts *facts;
    const st_function *function;
    sl_arena arena;
    st_node **parameters;
    SL_VEC(st_node *) untrusted; /* in themselves, whatever they are made from */
    SL_VEC(st_site) sites;
    SL_VEC(st_return) trusted_returns;
} st_flow;

/* The first two fields are the caller's to set, and the rest start zeroed. False when out of
 * memory; the flow is to be freed either way, which passes that failure on to the facts. */
bool st_flow_build(st_flow *flow);
void st_flow_free(st_flow *flow);

#endif
