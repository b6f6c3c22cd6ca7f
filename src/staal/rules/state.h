/* state.h: the node that each settable variable holds at a point, and the joining of such states.
 * A state is a persistent tree over slots, so keeping one costs nothing, and a join costs only what
 * differs. Everything lives in the graph's arena. */
#ifndef SL_STAAL_RULES_STATE_H
#define SL_STAAL_RULES_STATE_H

#include "staal/rules/graph.h"

typedef struct st_state st_state;

typedef struct st_slots {
    sl_arena *arena;
    st_state *now;   /* may be replaced by any state that was kept */
    uint32_t count;  /* those in scope; a block gives back its own by lowering this */
    uint32_t height; /* of every state */
    uint64_t clock;  /* numbers the meetings, and tells which parts of `now` no one has kept */
} st_slots;

/* A point where paths meet. */
typedef struct st_meeting {
    uint64_t number;
    uint32_t slot_count; /* in scope there */
    bool is_reached;
    bool is_loop_head; /* each slot that the loop changes holds a union already */
    st_state *joined, *latest;
} st_meeting;

st_slots st_slots_new(sl_arena *arena, uint32_t capacity);
st_node *st_slot_get(const st_slots *slots, uint32_t slot);
void st_slot_put(st_slots *slots, uint32_t slot, st_node *value);

/* The present state, which later changes leave alone. */
st_state *st_slots_keep(st_slots *slots);

st_meeting st_meeting_new(st_slots *slots);

/* Makes a slot's value a union that belongs to the meeting, so that what reads it now also gets
 * what arrives later. This is for the head of a loop, before the first arrival; loops inside it
 * may share the union. */
void st_meeting_expect(st_slots *slots, const st_meeting *meeting, uint32_t slot);

/* Joins the present state into the meeting's. */
void st_meeting_arrive(st_slots *slots, st_meeting *meeting);

#endif
