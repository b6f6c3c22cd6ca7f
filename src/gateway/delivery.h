/* delivery.h: finds out which answers have reached the client. One has when the client has taken
 * its last byte, unless the client then proves to have cancelled the request. */
#ifndef SL_GATEWAY_DELIVERY_H
#define SL_GATEWAY_DELIVERY_H

#include "host/state/runs.h"
#include "os/stream.h"

typedef sl_run_name sl_ticket;
typedef void sl_on_delivery(void *owner, const sl_ticket *ticket, bool has_arrived);

enum {
    SL_PARCELS_KEPT = 256 /* of more that wait unread, the oldest count as lost */
};

typedef struct sl_parcel {
    sl_ticket ticket; /* empty once it is cancelled */
    unsigned char request[SL_DIGEST_SIZE];
    uint64_t end;
} sl_parcel;

/* Starts zeroed but for the first four. */
typedef struct sl_deliveries {
    sl_loop *loop;
    sl_stream *stream;
    sl_on_delivery *on_delivery;
    void *owner;
    sl_parcel parcels[SL_PARCELS_KEPT];
    size_t sent_count, arrived_count;
    sl_timer timer;
    int64_t pause_us;
} sl_deliveries;

/* The first is for an answer that is about to be written, and the second for just afterwards. */
void sl_deliveries_begin(sl_deliveries *deliveries, sl_ctx *cx, sl_value request_id,
                         const sl_ticket *ticket);
void sl_deliveries_end(sl_deliveries *deliveries);

/* Reports what has arrived by now. Otherwise a timer does. */
void sl_deliveries_check(sl_deliveries *deliveries);

void sl_deliveries_cancel(sl_deliveries *deliveries, sl_ctx *cx, sl_value request_id);

/* Gives a client that is still reading a moment to finish. */
void sl_deliveries_close(sl_deliveries *deliveries);

#endif
