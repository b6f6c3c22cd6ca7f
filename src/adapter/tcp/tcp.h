/* tcp.h: what the files of the TCP service share. Its tools' owner is the sl_tcp. */
#ifndef SL_ADAPTER_TCP_TCP_H
#define SL_ADAPTER_TCP_TCP_H

#include "adapter/service.h"
#include "adapter/tcp/connection.h"
#include "adapter/tcp/lookup.h"

typedef struct sl_tcp {
    const sl_access *access;
    sl_tls_trust *trust; /* NULL unless TLS is granted */
    sl_link listeners;
    sl_link guests; /* clients that were accepted, and await their reply */
} sl_tcp;

extern const sl_adapter sl_tcp_exchanging, sl_tls_exchanging, sl_tcp_accepting, sl_tcp_replying;

/* Closes the listeners and the guests. */
void sl_tcp_stop_listening(sl_tcp *tcp);

#endif
