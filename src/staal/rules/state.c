#include "staal/rules/state.h"

enum {
    WAY_BITS = 3,
    WAYS = 1 << WAY_BITS
};

typedef union way {
    st_state *state;
    st_node *value; /* at the lowest level */
} way;

struct st_state {
    uint64_t made_at;
    way ways[WAYS];
};

static const st_state empty;

static uint32_t way_of(uint32_t slot, uint32_t level) {
    return slot >> (level * WAY_BITS) & (WAYS - 1);
}

static way way_at(const st_state *state, uint32_t index) {
    return (state ? state : &empty)->ways[index];
}

/* The state itself if no one else can see it, or else a copy. NULL when out of memory. */
static st_state *writable(st_slots *slots, st_state *state) {
    if (state && state->made_at == slots->clock)
        return state;
    st_state *copy = sl_arena_take(slots->arena, sizeof *copy);
    if (copy) {
        *copy = state ? *state : empty;
        copy->made_at = slots->clock;
    }
    return copy;
}

st_slots st_slots_new(sl_arena *arena, uint32_t capacity) {
    st_slots slots = {.arena = arena};
    for (uint64_t room = WAYS; room < capacity; room *= WAYS)
        slots.height++;
    return slots;
}

st_node *st_slot_get(const st_slots *slots, uint32_t slot) {
    const st_state *state = slots->now;
    for (uint32_t level = slots->height; level > 0; level--)
        state = way_at(state, way_of(slot, level)).state;
    return way_at(state, way_of(slot, 0)).value;
}

void st_slot_put(st_slots *slots, uint32_t slot, st_node *value) {
    st_state *state = slots->now = writable(slots, slots->now);
    for (uint32_t level = slots->height; state && level > 0; level--) {
        way *below = &state->ways[way_of(slot, level)];
        state = below->state = writable(slots, below->state);
    }
    if (state)
        state->ways[way_of(slot, 0)].value = value;
}

st_state *st_slots_keep(st_slots *slots) {
    slots->clock++;
    return slots->now;
}

st_meeting st_meeting_new(st_slots *slots) {
    return (st_meeting){++slots->clock, slots->count};
}

/* The meeting's own union for a slot that holds `value`. */
static st_node *own_union(st_slots *slots, const st_meeting *meeting, st_node *value) {
    if (value && value->kind == ST_NODE_UNION && value->at.meeting == meeting->number)
        return value;
    st_node *own = st_node_new(slots->arena, ST_NODE_UNION, (st_place){.meeting = meeting->number});
    st_link_add(slots->arena, value, ST_LINK_SAME, own);
    return own;
}

void st_meeting_expect(st_slots *slots, const st_meeting *meeting, uint32_t slot) {
    st_slot_put(slots, slot, own_union(slots, meeting, st_slot_get(slots, slot)));
}

static st_node *join_values(st_slots *slots, const st_meeting *meeting, st_node *joined,
                            st_node *arriving) {
    if (!joined || !arriving || joined == arriving)
        return joined ? joined : arriving;
    st_node *own = meeting->is_loop_head ? joined : own_union(slots, meeting, joined);
    st_link_add(slots->arena, arriving, ST_LINK_SAME, own);
    return own;
}

/* `joined` holds all of `latest` already, so only what has changed since that arrival is looked at.
 * That keeps a loop with many variables and many a `break` from costing their product. */
static st_state *join(st_slots *slots, const st_meeting *meeting, st_state *joined,
                      const st_state *latest, const st_state *arriving, uint32_t level,
                      uint64_t slot) {
    if (arriving == latest)
        return joined;
    uint64_t width = (uint64_t)1 << (level * WAY_BITS);
    for (uint32_t i = 0; i < WAYS && slot < meeting->slot_count; i++, slot += width) {
        way old = way_at(joined, i), before = way_at(latest, i), now = way_at(arriving, i);
        way merged = old;
        if (level > 0)
            merged.state =
                join(slots, meeting, old.state, before.state, now.state, level - 1, slot);
        else if (now.value != before.value)
            merged.value = join_values(slots, meeting, old.value, now.value);
        if (merged.state != old.state && (joined = writable(slots, joined)))
            joined->ways[i] = merged;
    }
    return joined;
}

void st_meeting_arrive(st_slots *slots, st_meeting *meeting) {
    st_state *arriving = st_slots_keep(slots);
    meeting->joined = meeting->is_reached ? join(slots, meeting, meeting->joined, meeting->latest,
                                                 arriving, slots->height, 0)
                                          : arriving;
    meeting->latest = arriving;
    meeting->is_reached = true;
    slots->clock++; /* the joined state is kept too */
}
