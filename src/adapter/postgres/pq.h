/* pq.h: libpq's functions, and making a connection with them. */
#ifndef SL_ADAPTER_POSTGRES_PQ_H
#define SL_ADAPTER_POSTGRES_PQ_H

#include <libpq-fe.h>
#include <openssl/ssl.h>

#include "adapter/service.h"
#include "os/library.h"

/* clang-format off */
#define SL_PQ_FUNCTIONS(X)                                                                         \
    X(PQconnectStart) X(PQconnectPoll) X(PQfinish) X(PQstatus) X(PQsocket) X(PQerrorMessage)       \
    X(PQsetNoticeProcessor) X(PQsetnonblocking) X(PQenterPipelineMode) X(PQpipelineSync)           \
    X(PQsendQueryParams) X(PQsetSingleRowMode) X(PQflush) X(PQconsumeInput) X(PQisBusy)            \
    X(PQgetResult) X(PQclear) X(PQresultStatus) X(PQresultErrorField) X(PQresultErrorMessage)      \
    X(PQcmdStatus) X(PQcmdTuples) X(PQnfields) X(PQntuples) X(PQfname) X(PQftype) X(PQgetvalue)    \
    X(PQgetlength) X(PQgetisnull) X(PQsslStruct) X(SSL_pending)
/* clang-format on */
SL_LIBRARY_DECLARE(sl_pq, SL_PQ_FUNCTIONS);

bool sl_pq_load(sl_error *error);

/* libpq's own messages run over several lines. Gives false. */
bool sl_pq_fail(sl_error *error, const char *message);

typedef struct sl_pq_dial sl_pq_dial;

/* Takes the connection, which is in pipeline mode and never blocks. If it is NULL, `why` says why.
 */
typedef void sl_on_dialled(void *data, PGconn *connection, const char *why);

/* Connects on another thread, since libpq blocks to resolve a name, read roots and hash a password.
 * The callback follows from the loop. NULL, and no callback, if there is no memory. */
sl_pq_dial *sl_pq_dial_start(const sl_access *access, const sl_database *database,
                             sl_on_dialled *on_dialled, void *data);

/* No callback follows. `dial` may be NULL. */
void sl_pq_dial_cancel(sl_pq_dial *dial);

#endif
