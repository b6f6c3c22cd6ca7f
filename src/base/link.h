/* link.h: a doubly linked ring, threaded through the things that it holds.
 * The list itself is one more link, set up by sl_link_init and never moved. */
#ifndef SL_BASE_LINK_H
#define SL_BASE_LINK_H

#include "base/str.h"

typedef struct sl_link {
    struct sl_link *next, *previous;
} sl_link;

static inline void sl_link_init(sl_link *link) {
    link->next = link->previous = link;
}

/* True of an empty list, and of an item that is in none. */
static inline bool sl_link_alone(const sl_link *link) {
    return link->next == link;
}

/* Puts `link` before `place`; before the list itself is its end. */
static inline void sl_link_insert(sl_link *place, sl_link *link) {
    link->next = place;
    link->previous = place->previous;
    place->previous->next = link;
    place->previous = link;
}

static inline void sl_link_remove(sl_link *link) {
    link->previous->next = link->next;
    link->next->previous = link->previous;
    sl_link_init(link);
}

#endif
