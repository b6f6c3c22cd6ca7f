#include "adapter/tcp/connection.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "adapter/service.h"

#define FAIL(c, ...) sl_error_set(&(c)->error, SL_FAULT_ACTION, __VA_ARGS__)

enum {
    CHUNK_BYTES = 1 << 16
};

static bool fail_with_errno(sl_connection *c) {
    return FAIL(c, "%s", strerror(errno));
}

/* ---- Bytes. ---- */

static bool has_output(const sl_connection *c) {
    return c->sent_bytes < c->output.length;
}

static bool send_some(sl_connection *c) {
    if (c->tls)
        sl_tls_drain(c->tls, &c->output);
    if (c->output.failed)
        return sl_error_no_memory(&c->error);
    if (has_output(c)) {
        ssize_t count = send(c->fd, c->output.bytes + c->sent_bytes,
                             c->output.length - c->sent_bytes, MSG_NOSIGNAL);
        if (count < 0)
            return errno == EAGAIN || fail_with_errno(c);
        c->sent_bytes += (size_t)count;
    }
    if (!has_output(c) && c->must_end_output) {
        c->must_end_output = false;
        (void)shutdown(c->fd, SHUT_WR);
    }
    return true;
}

static bool receive_some(sl_connection *c, bool *is_closed) {
    char chunk[CHUNK_BYTES];
    ssize_t count = recv(c->fd, chunk, sizeof chunk, 0);
    *is_closed = count == 0;
    if (count <= 0)
        return count == 0 || errno == EAGAIN || fail_with_errno(c);
    if (c->tls)
        sl_tls_feed(c->tls, (sl_str){chunk, (size_t)count});
    else
        sl_buf_add(&c->input, (sl_str){chunk, (size_t)count});
    return !c->input.failed || sl_error_no_memory(&c->error);
}

/* ---- Turns. ---- */

static void end_turn(sl_connection *c, sl_turn_end end) {
    sl_timer_stop(c->loop, &c->timer);
    if (c->watch)
        sl_watch_for(c->watch, 0);
    c->on_end(c, end);
}

static sl_turn_end step_talking(sl_connection *c, unsigned ways);

static void on_timeout(sl_timer *timer) {
    sl_connection *c = SL_CONTAINER_OF(timer, sl_connection, timer);
    FAIL(c, c->step == step_talking ? "it took longer than net.timeout_ms"
                                    : "the connection was not made in time");
    end_turn(c, SL_TURN_BROKEN);
}

static bool has_message(const sl_connection *c) {
    return !c->talk.reads ||
           (c->talk.until.bytes ? sl_str_ends_with(sl_buf_str(&c->input), c->talk.until)
                                : c->peer_has_ended);
}

static void advance(void *data, int fd, unsigned ways) {
    sl_connection *c = data;
    sl_turn_end end = c->step(c, ways);
    if (end == SL_TURN_GOES_ON && !c->watch &&
        !sl_watch_open(&c->error, c->loop, fd, advance, c, &c->watch))
        end = SL_TURN_BROKEN;
    bool reads = c->step == step_talking ? !has_message(c) : !c->peer;
    if (end == SL_TURN_GOES_ON)
        sl_watch_for(c->watch,
                     (reads ? SL_READABLE : 0) | (c->peer || has_output(c) ? SL_WRITABLE : 0));
    else
        end_turn(c, end);
}

static void begin_turn(sl_connection *c, bool is_ready, int64_t due_us, sl_on_turn_end *on_end) {
    c->on_end = on_end;
    c->timer.run = on_timeout;
    if (is_ready && (sl_timer_start(c->loop, &c->timer, due_us) || sl_error_no_memory(&c->error)))
        advance(c, c->fd, c->talk.reads && !c->talk.data.bytes ? SL_READABLE : 0);
    else
        end_turn(c, SL_TURN_BROKEN);
}

/* ---- Opening. ---- */

static sl_turn_end step_opening(sl_connection *c, unsigned ways) {
    /* Asking again tells how an earlier try has gone, and on one machine it is over at once. */
    for (int tries = 0; c->peer && tries < 2; tries++) {
        if (connect(c->fd, c->peer->ai_addr, c->peer->ai_addrlen) == 0)
            c->peer = NULL;
        else if (errno != EINPROGRESS && errno != EALREADY && !fail_with_errno(c))
            return SL_TURN_BROKEN;
    }
    if (c->peer || !c->tls)
        return c->peer ? SL_TURN_GOES_ON : SL_TURN_DONE;
    bool is_closed = false, is_done;
    if ((ways & SL_READABLE) && !receive_some(c, &is_closed))
        return SL_TURN_BROKEN;
    if (is_closed && !FAIL(c, "the peer closed the connection during the TLS handshake"))
        return SL_TURN_BROKEN;
    if (!sl_tls_shake_hands(&c->error, c->tls, &is_done) || (!is_done && !send_some(c)))
        return SL_TURN_BROKEN;
    return is_done ? SL_TURN_DONE : SL_TURN_GOES_ON;
}

void sl_connection_open(sl_connection *c, const struct addrinfo *peer, int64_t due_us,
                        sl_on_turn_end *on_end) {
    c->peer = peer;
    c->step = step_opening;
    c->fd = socket(peer->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool is_ready =
        (c->fd >= 0 && setsockopt(c->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0) ||
        fail_with_errno(c);
    begin_turn(c, is_ready, due_us, on_end);
}

/* ---- Talking. ---- */

static sl_turn_end read_message(sl_connection *c, unsigned ways) {
    bool is_closed = false;
    if ((ways & SL_READABLE) && !receive_some(c, &is_closed))
        return SL_TURN_BROKEN;
    if (!c->tls)
        c->peer_has_ended = is_closed;
    else if (!sl_tls_read(&c->error, c->tls, &c->input, &c->peer_has_ended))
        return SL_TURN_BROKEN;
    if (c->input.length > c->talk.max_bytes) {
        FAIL(c, "the peer sent more than net.max_response_bytes (%zu)", c->talk.max_bytes);
        return SL_TURN_SPOILT;
    }
    if (has_message(c) || !(is_closed || c->peer_has_ended))
        return SL_TURN_GOES_ON;
    if (c->talk.until.bytes || c->input.length == 0) {
        FAIL(c, "the peer closed the connection before the end of its message");
        return SL_TURN_BROKEN;
    }
    FAIL(c, "the peer closed the connection without ending TLS, so its reply may be cut short");
    return SL_TURN_SPOILT;
}

/* It reads while it sends, since a peer may take no more until its own output is read. */
static sl_turn_end step_talking(sl_connection *c, unsigned ways) {
    if (!send_some(c))
        return SL_TURN_BROKEN;
    sl_turn_end end = has_message(c) ? SL_TURN_GOES_ON : read_message(c, ways);
    if (end != SL_TURN_GOES_ON || !has_message(c) || has_output(c))
        return end;
    return sl_is_utf8(sl_buf_str(&c->input)) || FAIL(c, "what the peer sent is not UTF-8 text")
               ? SL_TURN_DONE
               : SL_TURN_SPOILT;
}

void sl_connection_talk(sl_connection *c, sl_talk talk, int64_t due_us, sl_on_turn_end *on_end) {
    bool is_last = talk.data.bytes && !talk.until.bytes;
    c->talk = talk;
    c->step = step_talking;
    c->input.length = 0;
    c->must_end_output = is_last && !c->tls;
    if (!c->tls)
        sl_buf_add(&c->output, talk.data);
    begin_turn(c, !c->tls || sl_tls_write(&c->error, c->tls, talk.data, is_last), due_us, on_end);
}

void sl_connection_close(sl_connection *c) {
    sl_timer_stop(c->loop, &c->timer);
    sl_watch_close(c->watch);
    sl_tls_close(c->tls);
    sl_buf_free(&c->input);
    sl_buf_free(&c->output);
    if (c->fd >= 0) {
        /* Unread input would make closing a reset, which can overtake what was sent. */
        (void)recv(c->fd, NULL, INT32_MAX, MSG_TRUNC);
        (void)close(c->fd);
    }
    *c = (sl_connection){c->loop, -1, .error = c->error};
}
