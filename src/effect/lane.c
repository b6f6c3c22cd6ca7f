#include "effect/lane.h"

void sl_lane_init(sl_lane *lane) {
    *lane = (sl_lane){0};
    sl_link_init(&lane->waiting);
}

static bool try_enter(sl_lane *lane, const sl_turn *turn) {
    if (lane->held_alone || lane->in_flight >= (turn->alone ? 1 : turn->limit))
        return false;
    lane->in_flight++;
    lane->held_alone = turn->alone;
    return true;
}

bool sl_lane_enter(sl_lane *lane, sl_turn *turn) {
    if (!lane->waiting.next)
        sl_lane_init(lane);
    if (sl_link_alone(&lane->waiting) && try_enter(lane, turn))
        return true;
    sl_link_insert(&lane->waiting, &turn->link);
    return false;
}

void sl_lane_leave(sl_lane *lane) {
    lane->in_flight--;
    lane->held_alone = false;
}

sl_turn *sl_lane_admit(sl_lane *lane) {
    if (sl_link_alone(&lane->waiting))
        return NULL;
    sl_turn *first = SL_CONTAINER_OF(lane->waiting.next, sl_turn, link);
    if (!try_enter(lane, first))
        return NULL;
    sl_link_remove(&first->link);
    return first;
}
