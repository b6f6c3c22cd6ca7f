/* client.h: HTTP requests on the loop, over connections that are kept.
 * 1. No redirect is followed, and the peer's certificate is always verified.
 * 2. A request that is not safe leaves at most once, and never on a connection that has been idle
 *    for so long that its server may be closing it.
 * 3. A request that ends unsent has put none of its bytes on any connection. */
#ifndef SL_ADAPTER_HTTP_CLIENT_H
#define SL_ADAPTER_HTTP_CLIENT_H

#include "adapter/service.h"
#include "base/buf.h"

typedef struct sl_http_client sl_http_client;
typedef struct sl_http_transfer sl_http_transfer;

/* Valid during the callback that is given it. */
typedef struct sl_http_response {
    int status;        /* 0 if the server gave none */
    sl_str body;       /* no bytes if it was cut short, or is over the limit */
    sl_mishap mishap;  /* with no status */
    const char *cause; /* with no status or no body */
    sl_http_transfer *transfer;
} sl_http_response;

/* All is borrowed until the request ends or is cancelled, but for the method and the headers. */
typedef struct sl_http_request {
    const char *method;
    sl_str url;     /* canonical */
    sl_str headers; /* as sl_http_add_header wrote them */
    sl_str body;    /* no bytes for none */
    bool is_safe, may_be_private;
    bool *is_held; /* cleared when the request starts to leave; may be NULL */
    void (*on_end)(void *data, const sl_http_response *response);
    void *data;
} sl_http_request;

/* Borrows the options. Failure is SL_FAULT_USAGE. */
bool sl_http_client_open(sl_error *error, sl_loop *loop, const sl_net_options *options,
                         sl_http_client **out);
/* With no request going on, and not from a callback. `client` may be NULL. */
void sl_http_client_close(sl_http_client *client);

/* The name is a token, and the value has no control character. */
void sl_http_add_header(sl_buf *headers, sl_str name, sl_str value);

/* on_end follows from the loop. NULL, and no callback, if there is no memory. */
sl_http_transfer *sl_http_send(sl_http_client *client, const sl_http_request *request);

/* No callback follows. */
void sl_http_cancel(sl_http_transfer *transfer);

/* NULL if the response has no such header. Valid until the next is asked for. */
const char *sl_http_header(const sl_http_response *response, const char *name);

/* What Retry-After asks for; 0 if there is none. */
int64_t sl_http_retry_after_s(const sl_http_response *response);

#endif
