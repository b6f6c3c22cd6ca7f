#include "adapter/tcp/lookup.h"

#include <stdio.h>
#include <stdlib.h>

#include "effect/target.h"
#include "os/ip.h"
#include "os/work.h"

struct sl_lookup {
    sl_work work;
    sl_timer timer;
    sl_loop *loop;
    sl_on_found *on_found;
    void *data;
    sl_lookup **pending; /* NULL once the answer is no longer wanted */
    struct addrinfo *addresses;
    int code;
    char host[NI_MAXHOST], port[NI_MAXSERV];
};

void sl_lookup_cancel(sl_lookup *lookup) {
    if (!lookup)
        return;
    sl_timer_stop(lookup->loop, &lookup->timer);
    *lookup->pending = NULL;
    lookup->pending = NULL;
}

static void perform(sl_work *work) {
    sl_lookup *lookup = SL_CONTAINER_OF(work, sl_lookup, work);
    struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    lookup->code = getaddrinfo(lookup->host, lookup->port, &hints, &lookup->addresses);
}

static void finish(sl_work *work) {
    sl_lookup *lookup = SL_CONTAINER_OF(work, sl_lookup, work);
    if (lookup->pending) {
        sl_lookup_cancel(lookup);
        lookup->on_found(lookup->data, lookup->addresses, gai_strerror(lookup->code));
    } else if (lookup->addresses) {
        freeaddrinfo(lookup->addresses);
    }
    free(lookup);
}

static void on_timeout(sl_timer *timer) {
    sl_lookup *lookup = SL_CONTAINER_OF(timer, sl_lookup, timer);
    sl_lookup_cancel(lookup);
    lookup->on_found(lookup->data, NULL, "the host's name was not resolved in time");
}

void sl_lookup_start(sl_loop *loop, sl_str address, int64_t due_us, sl_on_found *on_found,
                     void *data, sl_lookup **pending) {
    sl_lookup *lookup = *pending = malloc(sizeof *lookup);
    if (!lookup) {
        on_found(data, NULL, gai_strerror(EAI_MEMORY));
        return;
    }
    *lookup = (sl_lookup){{perform, finish}, {on_timeout}, loop, on_found, data, pending};
    sl_str host = sl_target_host(SL_TARGET_ADDRESS, address);
    sl_str port = {address.bytes + host.length + 1, address.length - host.length - 1};
    sl_ip ip;
    bool is_address = sl_ip_read(host, &ip);
    if (sl_str_accept(&host, "["))
        host.length--;
    snprintf(lookup->host, sizeof lookup->host, "%.*s", SL_STR_ARG(host));
    snprintf(lookup->port, sizeof lookup->port, "%.*s", SL_STR_ARG(port));
    sl_error error;
    if (is_address)
        perform(&lookup->work);
    else if (sl_timer_start(loop, &lookup->timer, due_us) &&
             sl_work_start(&error, loop, &lookup->work))
        return;
    else
        lookup->code = EAI_MEMORY;
    finish(&lookup->work);
}
