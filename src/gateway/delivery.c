#include "gateway/delivery.h"

enum {
    FIRST_PAUSE_US = 1000,
    LONGEST_PAUSE_US = 1000000,
    LAST_PAUSE_US = 64000
};

static sl_parcel *parcel_at(sl_deliveries *deliveries, size_t number) {
    return &deliveries->parcels[number % SL_PARCELS_KEPT];
}

static void digest_id(sl_ctx *cx, sl_value id, unsigned char out[SL_DIGEST_SIZE]) {
    sl_digest digest;
    sl_digest_begin(&digest);
    (void)sl_digest_value(cx, &digest, id);
    sl_digest_end(&digest, out);
}

static bool are_pending(const sl_deliveries *deliveries) {
    return deliveries->arrived_count < deliveries->sent_count;
}

static void look_later(sl_deliveries *deliveries) {
    /* Without the memory, the next request has it looked at. */
    (void)sl_timer_start(deliveries->loop, &deliveries->timer,
                         sl_loop_now_us(deliveries->loop) + deliveries->pause_us);
}

static void on_timer(sl_timer *timer) {
    sl_deliveries *deliveries = SL_CONTAINER_OF(timer, sl_deliveries, timer);
    sl_deliveries_check(deliveries);
    deliveries->pause_us *= deliveries->pause_us < LONGEST_PAUSE_US ? 2 : 1;
    if (are_pending(deliveries))
        look_later(deliveries);
}

void sl_deliveries_begin(sl_deliveries *deliveries, sl_ctx *cx, sl_value request_id,
                         const sl_ticket *ticket) {
    deliveries->arrived_count +=
        deliveries->sent_count - deliveries->arrived_count == SL_PARCELS_KEPT;
    sl_parcel *parcel = parcel_at(deliveries, deliveries->sent_count);
    parcel->ticket = *ticket;
    digest_id(cx, request_id, parcel->request);
}

void sl_deliveries_end(sl_deliveries *deliveries) {
    parcel_at(deliveries, deliveries->sent_count++)->end = sl_stream_appended(deliveries->stream);
    deliveries->timer.run = on_timer;
    deliveries->pause_us = FIRST_PAUSE_US;
    look_later(deliveries);
}

void sl_deliveries_check(sl_deliveries *deliveries) {
    uint64_t consumed = are_pending(deliveries) ? sl_stream_consumed(deliveries->stream) : 0;
    for (; are_pending(deliveries); deliveries->arrived_count++) {
        const sl_parcel *parcel = parcel_at(deliveries, deliveries->arrived_count);
        if (parcel->end > consumed)
            return;
        if (parcel->ticket.text[0])
            deliveries->on_delivery(deliveries->owner, &parcel->ticket, true);
    }
    sl_timer_stop(deliveries->loop, &deliveries->timer);
}

void sl_deliveries_cancel(sl_deliveries *deliveries, sl_ctx *cx, sl_value request_id) {
    unsigned char request[SL_DIGEST_SIZE];
    digest_id(cx, request_id, request);
    for (size_t i = 0; i < SL_PARCELS_KEPT; i++) {
        sl_parcel *parcel = &deliveries->parcels[i];
        if (parcel->ticket.text[0] && memcmp(parcel->request, request, sizeof request) == 0) {
            deliveries->on_delivery(deliveries->owner, &parcel->ticket, false);
            parcel->ticket = (sl_ticket){0};
        }
    }
}

typedef struct lull {
    sl_timer timer;
    bool is_over;
} lull;

static void end_lull(sl_timer *timer) {
    SL_CONTAINER_OF(timer, lull, timer)->is_over = true;
}

void sl_deliveries_close(sl_deliveries *deliveries) {
    sl_loop *loop = deliveries->loop;
    for (int64_t pause_us = FIRST_PAUSE_US; are_pending(deliveries) && pause_us <= LAST_PAUSE_US;
         pause_us *= 2) {
        lull wait = {.timer.run = end_lull};
        if (sl_timer_start(loop, &wait.timer, sl_loop_update_now(loop) + pause_us))
            sl_loop_run(loop, &wait.is_over);
        sl_deliveries_check(deliveries);
    }
    sl_timer_stop(loop, &deliveries->timer);
}
