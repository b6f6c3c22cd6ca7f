#include "effect/crowd.h"

void sl_crowd_init(sl_crowd *crowd, sl_loop *loop, int64_t cap_bytes) {
    *crowd = (sl_crowd){loop, cap_bytes};
    sl_link_init(&crowd->waiting);
}

static bool has_room_for(const sl_crowd *crowd, const sl_seat *seat) {
    return crowd->held_bytes <= crowd->cap_bytes ||
           (seat->has_begun && (!crowd->busy || crowd->busy == seat));
}

static void stop_waiting(sl_seat *seat) {
    if (seat->link.next)
        sl_link_remove(&seat->link);
}

bool sl_crowd_admits(sl_crowd *crowd, sl_seat *seat) {
    stop_waiting(seat);
    if (has_room_for(crowd, seat))
        return seat->has_begun = true;
    sl_link_insert(&crowd->waiting, &seat->link);
    return false;
}

void sl_crowd_update(sl_crowd *crowd, sl_seat *seat, int64_t held_bytes, bool is_busy) {
    stop_waiting(seat);
    crowd->held_bytes += held_bytes - seat->held_bytes;
    seat->held_bytes = held_bytes;
    if (!crowd->busy || crowd->busy == seat)
        crowd->busy = is_busy && crowd->held_bytes > crowd->cap_bytes ? seat : NULL;
    if (crowd->busy && crowd->held_bytes > crowd->cap_bytes)
        return;
    for (sl_link *link = crowd->waiting.next; link != &crowd->waiting; link = link->next)
        if (has_room_for(crowd, SL_CONTAINER_OF(link, sl_seat, link)))
            sl_job_post(crowd->loop, SL_CONTAINER_OF(link, sl_seat, link)->job);
}
