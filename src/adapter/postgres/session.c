#include "adapter/postgres/session.h"

enum {
    BINARY = 1
};

static void end_round(sl_pq_session *session, sl_round_end end) {
    sl_error why;
    sl_pq_fail(&why, end == SL_ROUND_OVERDUE ? "the server did not answer within net.timeout_ms"
                                             : sl_pq.PQerrorMessage(session->connection));
    sl_timer_stop(session->loop, &session->timer);
    session->round.on_end(session->round.data, end, why.message);
}

static void on_timeout(sl_timer *timer) {
    end_round(SL_CONTAINER_OF(timer, sl_pq_session, timer), SL_ROUND_OVERDUE);
}

static bool send_some(sl_pq_session *session) {
    int left = sl_pq.PQflush(session->connection);
    sl_watch_for(session->watch, SL_READABLE | (left > 0 ? SL_WRITABLE : 0));
    return left >= 0;
}

/* Gives whether the round is over, and if so how. */
static bool take_results(sl_pq_session *session, sl_round_end *end) {
    PGconn *connection = session->connection;
    while (!sl_pq.PQisBusy(connection)) {
        PGresult *result = sl_pq.PQgetResult(connection);
        if (sl_pq.PQstatus(connection) == CONNECTION_BAD ||
            session->command == session->command_count) {
            *end = result && sl_pq.PQresultStatus(result) == PGRES_PIPELINE_SYNC ? SL_ROUND_DONE
                                                                                 : SL_ROUND_LOST;
            sl_pq.PQclear(result);
            return true;
        }
        bool goes_on =
            !result || session->round.take(session->round.data, session->command, result);
        /* NULL ends a command's results, and the mode must be set before any of the next is read.
         */
        if (!result && ++session->command < session->command_count)
            (void)sl_pq.PQsetSingleRowMode(connection);
        sl_pq.PQclear(result);
        if (!goes_on) {
            *end = SL_ROUND_DROPPED;
            return true;
        }
    }
    return false;
}

/* libpq can leave a part of a TLS record unread, and the socket then shows nothing. */
static bool has_unread(PGconn *connection) {
    const SSL *tls = sl_pq.PQsslStruct(connection, "OpenSSL");
    return tls && sl_pq.SSL_pending(tls) > 0;
}

static void on_ready(void *data, int fd, unsigned ways) {
    sl_pq_session *session = data;
    sl_round_end end = SL_ROUND_LOST;
    (void)fd, (void)ways;
    bool is_over;
    do
        is_over = !send_some(session) || !sl_pq.PQconsumeInput(session->connection) ||
                  take_results(session, &end);
    while (!is_over && has_unread(session->connection));
    if (is_over)
        end_round(session, end);
}

void sl_pq_session_send(sl_pq_session *session, const sl_pq_command *commands, size_t count,
                        sl_pq_round round) {
    session->round = round;
    session->command = 0;
    session->command_count = count;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = sl_pq.PQsendQueryParams(session->connection, commands[i].sql,
                                     (int)commands[i].param_count, NULL, commands[i].params, NULL,
                                     NULL, BINARY);
        if (i == 0)
            (void)sl_pq.PQsetSingleRowMode(session->connection);
    }
    if (!ok || !sl_pq.PQpipelineSync(session->connection) || !send_some(session) ||
        !sl_timer_start(session->loop, &session->timer,
                        sl_due_us(session->loop, round.patience_ms)))
        end_round(session, SL_ROUND_LOST);
}

void sl_pq_session_rest(sl_pq_session *session) {
    sl_watch_for(session->watch, 0);
}

bool sl_pq_session_open(sl_error *error, sl_loop *loop, PGconn *connection, sl_pq_session **out) {
    sl_pq_session *session = malloc(sizeof *session);
    if (!session) {
        sl_pq.PQfinish(connection);
        return sl_error_no_memory(error);
    }
    *session = (sl_pq_session){.loop = loop, connection, .timer.run = on_timeout};
    bool ok =
        sl_watch_open(error, loop, sl_pq.PQsocket(connection), on_ready, session, &session->watch);
    if (ok)
        *out = session;
    else
        sl_pq_session_close(session);
    return ok;
}

void sl_pq_session_close(sl_pq_session *session) {
    if (!session)
        return;
    sl_timer_stop(session->loop, &session->timer);
    sl_watch_close(session->watch);
    sl_pq.PQfinish(session->connection);
    free(session);
}
