/* listen.c: net.tcp.accept and net.tcp.reply. */
#include <errno.h>
#include <unistd.h>

#include "adapter/tcp/tcp.h"

typedef struct listener {
    sl_link link;
    sl_link waiting; /* guests that have no client yet, in the order of their accepts */
    int fd;
    sl_watch *watch;
    sl_str address;
    char bytes[];
} listener;

/* An accept, which becomes its client, and at last the reply to that. */
typedef struct guest {
    sl_link link; /* in a listener's queue, the service's guests, or neither */
    sl_connection connection;
    sl_tcp *tcp;
    sl_call *call; /* NULL between the accept and the reply */
    sl_lookup *lookup;
    sl_str name; /* the accept's key */
    char bytes[];
} guest;

static void guest_free(guest *g) {
    sl_lookup_cancel(g->lookup);
    sl_connection_close(&g->connection);
    sl_link_remove(&g->link);
    free(g);
}

static void fail(guest *g, const char *cause) {
    sl_answer_mishap(g->call, SL_MISHAP_FAILED, cause);
    guest_free(g);
}

static void talk(guest *g, sl_talk what, sl_on_turn_end *on_end) {
    const sl_access *access = g->tcp->access;
    sl_link_remove(&g->link);
    what.max_bytes = (size_t)access->net.max_response_bytes;
    sl_connection_talk(&g->connection, what, sl_due_us(access->loop, access->net.timeout_ms),
                       on_end);
}

static void abandon(sl_call *call, bool notify) {
    (void)notify;
    guest_free(call->adapter_data.pointer);
}

/* ---- Accepting. ---- */

static void on_request(sl_connection *connection, sl_turn_end end) {
    guest *g = SL_CONTAINER_OF(connection, guest, connection);
    if (end != SL_TURN_DONE) {
        fail(g, connection->error.message);
        return;
    }
    sl_link_insert(&g->tcp->guests, &g->link);
    sl_answer(g->call, SL_MEMBERS({"connection", .text = g->name},
                                  {"data", .text = sl_buf_str(&connection->input)}));
    sl_buf_free(&connection->input);
    g->call = NULL;
}

/* Clients that no accept waits for stay in the system's queue. */
static void admit_clients(void *data, int fd, unsigned ways) {
    (void)ways;
    listener *door = data;
    while (!sl_link_alone(&door->waiting)) {
        guest *g = SL_CONTAINER_OF(door->waiting.next, guest, link);
        g->connection.fd = accept4(fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (g->connection.fd >= 0)
            talk(g, (sl_talk){.reads = true, .until = sl_asked_text(g->call, "until")}, on_request);
        else if (errno == EAGAIN || errno == ECONNABORTED)
            break;
        else
            fail(g, strerror(errno));
    }
    sl_watch_for(door->watch, sl_link_alone(&door->waiting) ? 0 : SL_READABLE);
}

static void listener_free(listener *door) {
    sl_watch_close(door->watch);
    if (door->fd >= 0)
        (void)close(door->fd);
    sl_link_remove(&door->link);
    free(door);
}

static bool start_listening(sl_error *error, guest *g, const struct addrinfo *addresses) {
    /* A name such as localhost has both kinds, and every client tries IPv4. */
    const struct addrinfo *at = addresses;
    while (at->ai_family != AF_INET && at->ai_next)
        at = at->ai_next;
    sl_str address = sl_asked_text(g->call, "target");
    listener *door = malloc(sizeof *door + address.length);
    if (!door)
        return sl_error_no_memory(error);
    *door = (listener){.fd = socket(at->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0),
                       .address = {door->bytes, address.length}};
    memcpy(door->bytes, address.bytes, address.length);
    sl_link_init(&door->waiting);
    sl_link_insert(&g->tcp->listeners, &door->link);
    bool ok =
        (door->fd >= 0 &&
         setsockopt(door->fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
         bind(door->fd, at->ai_addr, at->ai_addrlen) == 0 && listen(door->fd, SOMAXCONN) == 0) ||
        sl_error_set(error, SL_FAULT_ACTION, "cannot listen there: %s", strerror(errno));
    if (ok && sl_watch_open(error, g->connection.loop, door->fd, admit_clients, door, &door->watch))
        return true;
    listener_free(door);
    return false;
}

/* False if the run does not listen at its address yet. */
static bool join_queue(guest *g) {
    for (sl_link *link = g->tcp->listeners.next; link != &g->tcp->listeners; link = link->next) {
        listener *door = SL_CONTAINER_OF(link, listener, link);
        if (sl_str_equal(door->address, sl_asked_text(g->call, "target"))) {
            sl_link_insert(&door->waiting, &g->link);
            admit_clients(door, door->fd, SL_READABLE);
            return true;
        }
    }
    return false;
}

static void on_found(void *data, struct addrinfo *addresses, const char *why) {
    guest *g = data;
    sl_error error;
    if (!addresses) {
        fail(g, why);
        return;
    }
    /* Another task may have begun to listen meanwhile. */
    if (!join_queue(g) && !(start_listening(&error, g, addresses) && join_queue(g)))
        fail(g, error.message);
    freeaddrinfo(addresses);
}

static void start_accept(sl_call *call) {
    sl_tcp *tcp = call->tool->owner;
    sl_loop *loop = tcp->access->loop;
    guest *g = call->adapter_data.pointer = malloc(sizeof *g + call->key.length);
    if (!g) {
        sl_answer_mishap(call, SL_MISHAP_UNSENT, "the system is out of memory");
        return;
    }
    *g = (guest){
        .connection = sl_connection_of(loop), tcp, call, .name = {g->bytes, call->key.length}};
    memcpy(g->bytes, call->key.bytes, call->key.length);
    sl_link_init(&g->link);
    if (!join_queue(g))
        sl_lookup_start(loop, sl_asked_text(call, "target"),
                        sl_due_us(loop, tcp->access->net.connect_timeout_ms), on_found, g,
                        &g->lookup);
}

/* ---- Replying. ---- */

static void on_replied(sl_connection *connection, sl_turn_end end) {
    guest *g = SL_CONTAINER_OF(connection, guest, connection);
    if (end != SL_TURN_DONE) {
        fail(g, connection->error.message);
        return;
    }
    sl_buf receipt = {0};
    sl_buf_printf(&receipt, "reply:%.*s", SL_STR_ARG(g->name));
    sl_answer(g->call, SL_MEMBERS({"receipt", .text = sl_buf_str(&receipt)}));
    sl_buf_free(&receipt);
    guest_free(g);
}

static void start_reply(sl_call *call) {
    sl_tcp *tcp = call->tool->owner;
    for (sl_link *link = tcp->guests.previous; link != &tcp->guests; link = link->previous) {
        guest *g = SL_CONTAINER_OF(link, guest, link);
        if (sl_str_equal(g->name, sl_asked_text(call, "target"))) {
            g->call = call;
            call->adapter_data.pointer = g;
            talk(g, (sl_talk){sl_asked_text(call, "data")}, on_replied);
            return;
        }
    }
    sl_answer_mishap(call, SL_MISHAP_FAILED,
                     "that connection is not open: it was answered already, or was lost when an "
                     "earlier process of the run stopped");
}

void sl_tcp_stop_listening(sl_tcp *tcp) {
    while (!sl_link_alone(&tcp->guests))
        guest_free(SL_CONTAINER_OF(tcp->guests.next, guest, link));
    while (!sl_link_alone(&tcp->listeners))
        listener_free(SL_CONTAINER_OF(tcp->listeners.next, listener, link));
}

const sl_adapter sl_tcp_accepting = {.start = start_accept, .abandon = abandon},
                 sl_tcp_replying = {.start = start_reply, .abandon = abandon};
