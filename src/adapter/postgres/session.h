/* session.h: a connection that does one round at a time: several commands sent together, and their
 * results. The server passes over the rest of a round once a command fails. */
#ifndef SL_ADAPTER_POSTGRES_SESSION_H
#define SL_ADAPTER_POSTGRES_SESSION_H

#include "adapter/postgres/pq.h"
#include "os/watch.h"

typedef struct sl_pq_command {
    const char *sql;
    const char *const *params;
    size_t param_count;
} sl_pq_command;

typedef enum sl_round_end {
    SL_ROUND_DONE,
    SL_ROUND_LOST,    /* the connection broke */
    SL_ROUND_OVERDUE, /* the server went silent */
    SL_ROUND_DROPPED  /* `take` said so */
} sl_round_end;

typedef struct sl_pq_round {
    /* Each row is a result of its own, so that no more are held than are wanted. The result is
     * borrowed. False drops the round. */
    bool (*take)(void *data, size_t command, PGresult *result);
    /* Called once, perhaps at once. Unless the round is done, the session must be closed. */
    void (*on_end)(void *data, sl_round_end end, const char *why);
    void *data;
    int64_t patience_ms;
} sl_pq_round;

typedef struct sl_pq_session {
    sl_link link; /* the owner's */
    sl_loop *loop;
    PGconn *connection;
    sl_watch *watch;
    sl_timer timer;
    sl_pq_round round;
    size_t command, command_count;
} sl_pq_session;

/* Takes the connection, even on failure. */
bool sl_pq_session_open(sl_error *error, sl_loop *loop, PGconn *connection, sl_pq_session **out);

void sl_pq_session_send(sl_pq_session *session, const sl_pq_command *commands, size_t count,
                        sl_pq_round round);

/* Stops a session from keeping the loop awake, between actions. */
void sl_pq_session_rest(sl_pq_session *session);

/* The server rolls back what is open. No callback follows. `session` may be NULL. */
void sl_pq_session_close(sl_pq_session *session);

#endif
