/* lookup.h: the addresses of a canonical `host:port`, found without blocking. */
#ifndef SL_ADAPTER_TCP_LOOKUP_H
#define SL_ADAPTER_TCP_LOOKUP_H

#include <netdb.h>

#include "os/loop.h"

typedef struct sl_lookup sl_lookup;

/* Takes the addresses, for freeaddrinfo. They are NULL if there are none, and `why` says why. */
typedef void sl_on_found(void *data, struct addrinfo *addresses, const char *why);

/* Calls back once, perhaps at once. Until then *pending is the lookup, and from then on NULL. */
void sl_lookup_start(sl_loop *loop, sl_str address, int64_t due_us, sl_on_found *on_found,
                     void *data, sl_lookup **pending);

/* No callback follows. `lookup` may be NULL. */
void sl_lookup_cancel(sl_lookup *lookup);

#endif
