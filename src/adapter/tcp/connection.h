/* connection.h: one TCP connection, perhaps under TLS, that does one thing at a time: it opens, or
 * it sends and reads one message. It belongs to the caller, and is never moved. */
#ifndef SL_ADAPTER_TCP_CONNECTION_H
#define SL_ADAPTER_TCP_CONNECTION_H

#include <netdb.h>

#include "adapter/tcp/tls.h"
#include "os/watch.h"

typedef struct sl_connection sl_connection;

typedef enum sl_turn_end {
    SL_TURN_GOES_ON, /* never reported */
    SL_TURN_DONE,
    SL_TURN_BROKEN, /* or out of time */
    SL_TURN_SPOILT  /* a message came, and cannot be used */
} sl_turn_end;

/* Called once, perhaps at once. It may close or free the connection. */
typedef void sl_on_turn_end(sl_connection *connection, sl_turn_end end);

typedef struct sl_talk {
    sl_str data;  /* to send; no bytes for none. Unless `until` is given, our side then ends */
    bool reads;   /* a message, into `input` */
    sl_str until; /* ends it; with no bytes, the peer's end does. Borrowed */
    size_t max_bytes;
} sl_talk;

struct sl_connection {
    sl_loop *loop;
    int fd;      /* owned; -1 if there is none */
    sl_tls *tls; /* owned; may be NULL */
    sl_buf input;
    sl_error error; /* why a turn did not end well */

    sl_watch *watch;
    sl_timer timer;
    sl_on_turn_end *on_end;
    sl_turn_end (*step)(sl_connection *connection, unsigned ways);
    const struct addrinfo *peer; /* until it is connected */
    sl_talk talk;
    sl_buf output;
    size_t sent_bytes;
    bool must_end_output, peer_has_ended;
};

static inline sl_connection sl_connection_of(sl_loop *loop) {
    return (sl_connection){loop, -1};
}

/* Connects, and then shakes hands if it has `tls`. Borrows `peer` meanwhile. */
void sl_connection_open(sl_connection *connection, const struct addrinfo *peer, int64_t due_us,
                        sl_on_turn_end *on_end);

void sl_connection_talk(sl_connection *connection, sl_talk talk, int64_t due_us,
                        sl_on_turn_end *on_end);

/* No callback follows, and it may be opened again. It keeps its `error`. */
void sl_connection_close(sl_connection *connection);

#endif
