#include "adapter/tcp/tcp.h"

static bool open_tcp(sl_error *error, const sl_access *access, void **out) {
    if (!sl_service_new(error, sizeof(sl_tcp), out))
        return false;
    sl_tcp *tcp = *out;
    tcp->access = access;
    sl_link_init(&tcp->listeners);
    sl_link_init(&tcp->guests);
    return true;
}

static bool bind_tcp(sl_error *error, const sl_terms *terms, sl_tool *tool) {
    static const struct {
        const char *path;
        const sl_adapter *adapter;
    } adapters[] = {{"net.tcp.exchange", &sl_tcp_exchanging},
                    {"net.tls.exchange", &sl_tls_exchanging},
                    {"net.tcp.accept", &sl_tcp_accepting},
                    {"net.tcp.reply", &sl_tcp_replying}};
    (void)terms;
    sl_tcp *tcp = tool->owner;
    for (size_t i = 0; i < SL_COUNT(adapters); i++)
        if (sl_str_equal(tool->name, sl_str_of(adapters[i].path)))
            tool->adapter = adapters[i].adapter;
    return tool->adapter != &sl_tls_exchanging || tcp->trust ||
           sl_tls_trust_open(error, tcp->access->net.extra_roots, &tcp->trust);
}

static void close_tcp(void *data) {
    sl_tcp *tcp = data;
    sl_tcp_stop_listening(tcp);
    sl_tls_trust_close(tcp->trust);
    free(tcp);
}

const sl_service sl_tcp_service = {open_tcp, bind_tcp, close_tcp};
