/* exchange.c: net.tcp.exchange and net.tls.exchange. The call is held until it has a connection. */
#include "adapter/tcp/tcp.h"
#include "effect/target.h"
#include "os/ip.h"

typedef struct exchange {
    sl_connection connection;
    sl_call *call;
    sl_lookup *lookup;
    struct addrinfo *addresses;
    const struct addrinfo *untried;
    int64_t connect_due_us, due_us;
} exchange;

static exchange *exchange_of(sl_connection *connection) {
    return SL_CONTAINER_OF(connection, exchange, connection);
}

static void exchange_free(exchange *x) {
    sl_lookup_cancel(x->lookup);
    sl_connection_close(&x->connection);
    if (x->addresses)
        freeaddrinfo(x->addresses);
    free(x);
}

static void fail(exchange *x, sl_mishap mishap, const char *cause) {
    sl_answer_mishap(x->call, mishap, cause);
    exchange_free(x);
}

static void on_reply(sl_connection *connection, sl_turn_end end) {
    exchange *x = exchange_of(connection);
    if (end != SL_TURN_DONE) {
        fail(x, end == SL_TURN_SPOILT ? SL_MISHAP_FAILED : SL_MISHAP_UNKNOWN,
             connection->error.message);
        return;
    }
    sl_answer(x->call, SL_MEMBERS({"text", .text = sl_buf_str(&connection->input)}));
    exchange_free(x);
}

static void try_next_address(exchange *x);

static void on_open(sl_connection *connection, sl_turn_end end) {
    exchange *x = exchange_of(connection);
    if (end != SL_TURN_DONE) {
        /* A peer that answers and is refused says more than another address that is shut. */
        if (!connection->peer)
            x->untried = NULL;
        sl_connection_close(connection);
        try_next_address(x);
        return;
    }
    const sl_tcp *tcp = x->call->tool->owner;
    x->call->is_held = false;
    sl_talk talk = {sl_asked_text(x->call, "data"), true, sl_asked_text(x->call, "until"),
                    (size_t)tcp->access->net.max_response_bytes};
    sl_connection_talk(connection, talk, x->due_us, on_reply);
}

static const struct addrinfo *first_allowed(const exchange *x, const struct addrinfo *address) {
    while (address && !sl_asked(x->call, "may_be_private").as.bits &&
           sl_ip_is_private(sl_ip_of(address->ai_addr)))
        address = address->ai_next;
    return address;
}

static void try_next_address(exchange *x) {
    sl_connection *connection = &x->connection;
    const sl_tcp *tcp = x->call->tool->owner;
    const struct addrinfo *address = x->untried;
    sl_str host = sl_target_host(SL_TARGET_ADDRESS, sl_asked_text(x->call, "target"));
    if (!address || (x->call->tool->adapter == &sl_tls_exchanging &&
                     !sl_tls_open(&connection->error, tcp->trust, host, &connection->tls))) {
        fail(x, SL_MISHAP_UNSENT, connection->error.message);
        return;
    }
    x->untried = first_allowed(x, address->ai_next);
    /* An address that never answers leaves the others half of the time. */
    int64_t spare_us = x->untried ? (x->connect_due_us - sl_loop_now_us(connection->loop)) / 2 : 0;
    sl_connection_open(connection, address, x->connect_due_us - spare_us, on_open);
}

static void on_found(void *data, struct addrinfo *addresses, const char *why) {
    exchange *x = data;
    x->addresses = addresses;
    x->untried = first_allowed(x, addresses);
    if (x->untried)
        try_next_address(x);
    else
        fail(x, SL_MISHAP_UNSENT, addresses ? SL_PRIVATE_ADDRESS ", " SL_NAME_THE_HOST : why);
}

static void start(sl_call *call) {
    const sl_access *access = ((const sl_tcp *)call->tool->owner)->access;
    exchange *x = call->adapter_data.pointer = malloc(sizeof *x);
    if (!x) {
        sl_answer_mishap(call, SL_MISHAP_UNSENT, "the system is out of memory");
        return;
    }
    *x = (exchange){sl_connection_of(access->loop), call,
                    .connect_due_us = sl_due_us(access->loop, access->net.connect_timeout_ms),
                    .due_us = sl_due_us(access->loop, access->net.timeout_ms)};
    if (x->connect_due_us > x->due_us)
        x->connect_due_us = x->due_us;
    call->is_held = true;
    sl_lookup_start(access->loop, sl_asked_text(call, "target"), x->connect_due_us, on_found, x,
                    &x->lookup);
}

static void abandon(sl_call *call, bool notify) {
    (void)notify;
    exchange_free(call->adapter_data.pointer);
}

const sl_adapter sl_tcp_exchanging = {.start = start, .abandon = abandon},
                 sl_tls_exchanging = {.start = start, .abandon = abandon};
