#include "adapter/http/client.h"

#include "adapter/http/curl.h"
#include "adapter/http/proxy.h"
#include "adapter/roots.h"
#include "os/ip.h"

#define SET(transfer, option, value)                                                               \
    (sl_curl.curl_easy_setopt((transfer)->easy, CURLOPT_##option, value) == CURLE_OK)

enum {
    IDLE_MAX_US = 500000, /* half of the shortest time after which servers are known to hang up */
    IDLE_PLACES = 1024,
    KEPT_BODY_BYTES = 1 << 16,
    HEAD_BYTES_MAX = 1 << 19 /* libcurl gives up at twice this, too late to say that nothing left */
};

/* Since when the connection from this local port has been idle. */
typedef struct idleness {
    int port;
    int64_t since_us;
} idleness;

struct sl_http_client {
    sl_curl_engine engine;
    const sl_net_options *options;
    sl_http_transfer *spare;
    idleness idle[IDLE_PLACES]; /* by port; one that is not here counts as idle for too long */
};

typedef struct progress {
    bool has_connected, has_left, has_whole_head;
    bool met_stale, met_private, would_repeat, is_too_long; /* why we stopped libcurl */
    int port;
} progress;

struct sl_http_transfer {
    sl_http_client *client;
    CURL *easy;
    sl_http_request request;
    const char *proxy;
    struct curl_slist *headers;
    sl_buf body;
    progress progress;
    char detail[CURL_ERROR_SIZE];
    sl_http_transfer *next_spare;
};

/* ---- What libcurl asks. ---- */

static bool may_reach(const sl_http_transfer *t, sl_ip ip) {
    return t->request.may_be_private || *t->proxy || !sl_ip_is_private(ip);
}

/* When a kept connection dies unanswered, libcurl sends the request again, whatever its method. */
static bool may_send(sl_http_transfer *t) {
    t->progress.would_repeat = t->progress.has_left && !t->request.is_safe;
    return !t->progress.would_repeat;
}

static curl_socket_t open_socket(void *data, curlsocktype purpose, struct curl_sockaddr *peer) {
    sl_http_transfer *t = data;
    (void)purpose;
    if (!may_send(t))
        return CURL_SOCKET_BAD;
    if (!may_reach(t, sl_ip_of(&peer->addr))) {
        t->progress.met_private = true;
        return CURL_SOCKET_BAD;
    }
    t->progress.has_connected = true;
    return socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
}

static bool is_stale(const sl_http_client *client, int port) {
    const idleness *idle = &client->idle[(unsigned)port % IDLE_PLACES];
    return idle->port != port ||
           sl_loop_update_now(client->engine.loop) - idle->since_us > IDLE_MAX_US;
}

/* The last step before any byte of the request. A kept connection may have been another grant's. */
static int before_request(void *data, const char *address, const char *own_address, int port,
                          int own_port) {
    sl_http_transfer *t = data;
    progress *so_far = &t->progress;
    sl_ip ip;
    (void)own_address, (void)port;
    if (!may_send(t))
        return CURL_PREREQFUNC_ABORT;
    if (!so_far->has_connected) {
        so_far->met_stale = !sl_ip_read(sl_str_of(address), &ip) || !may_reach(t, ip) ||
                            (!t->request.is_safe && is_stale(t->client, own_port));
        if (so_far->met_stale)
            return CURL_PREREQFUNC_ABORT;
    }
    so_far->has_left = true;
    so_far->port = own_port;
    if (t->request.is_held)
        *t->request.is_held = false;
    return CURL_PREREQFUNC_OK;
}

/* libcurl takes a connection that ends among the headers for a whole answer. */
static size_t take_header(const char *line, size_t size, size_t count, void *data) {
    sl_http_transfer *t = data;
    (void)size;
    bool is_status = sl_str_starts_with((sl_str){line, count}, SL_STR("HTTP/"));
    t->progress.has_whole_head =
        !is_status && (t->progress.has_whole_head || *line == '\r' || *line == '\n');
    return count;
}

static size_t take_body(const char *bytes, size_t size, size_t count, void *data) {
    sl_http_transfer *t = data;
    (void)size;
    t->progress.is_too_long =
        t->body.length + count > (size_t)t->client->options->max_response_bytes;
    if (!t->progress.is_too_long)
        sl_buf_add(&t->body, (sl_str){bytes, count});
    return t->progress.is_too_long || t->body.failed ? 0 : count;
}

/* ---- Transfers, which are kept with their settings. ---- */

static void transfer_free(sl_http_transfer *t) {
    sl_curl.curl_easy_cleanup(t->easy);
    sl_buf_free(&t->body);
    free(t);
}

static bool set_trust(sl_http_transfer *t, sl_str extra_roots) {
    struct curl_blob roots = {(void *)extra_roots.bytes, extra_roots.length, CURL_BLOB_NOCOPY};
    return SET(t, CAINFO, NULL) && SET(t, CAPATH, sl_system_roots_folder()) &&
           (extra_roots.length == 0 || SET(t, CAINFO_BLOB, &roots)) &&
           SET(t, SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2) &&
           SET(t, SSL_OPTIONS, (long)CURLSSLOPT_NO_PARTIALCHAIN);
}

static bool set_up(sl_http_transfer *t) {
    const sl_net_options *options = t->client->options;
    /* QUICK_EXIT keeps a name's lookup that has run out of time from being waited for. */
    return SET(t, PRIVATE, t) && SET(t, ERRORBUFFER, t->detail) && SET(t, NOSIGNAL, 1L) &&
           SET(t, QUICK_EXIT, 1L) && SET(t, HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1) &&
           SET(t, USERAGENT, "sluice/" SLUICE_VERSION) && SET(t, NOPROXY, "") &&
           SET(t, TIMEOUT_MS, (long)options->timeout_ms) &&
           SET(t, CONNECTTIMEOUT_MS, (long)options->connect_timeout_ms) &&
           SET(t, OPENSOCKETFUNCTION, open_socket) && SET(t, OPENSOCKETDATA, t) &&
           SET(t, PREREQFUNCTION, before_request) && SET(t, PREREQDATA, t) &&
           SET(t, HEADERFUNCTION, take_header) && SET(t, HEADERDATA, t) &&
           SET(t, WRITEFUNCTION, take_body) && SET(t, WRITEDATA, t) &&
           set_trust(t, options->extra_roots);
}

static sl_http_transfer *take_transfer(sl_http_client *client) {
    sl_http_transfer *t = client->spare;
    if (t) {
        client->spare = t->next_spare;
        return t;
    }
    if (!(t = calloc(1, sizeof *t)))
        return NULL;
    t->client = client;
    if ((t->easy = sl_curl.curl_easy_init()) && set_up(t))
        return t;
    transfer_free(t);
    return NULL;
}

static void give_back(sl_http_transfer *t) {
    sl_curl.curl_slist_free_all(t->headers);
    t->headers = NULL;
    if (t->body.capacity > KEPT_BODY_BYTES || t->body.failed)
        sl_buf_free(&t->body);
    t->next_spare = t->client->spare;
    t->client->spare = t;
}

/* ---- Sending. ---- */

void sl_http_add_header(sl_buf *headers, sl_str name, sl_str value) {
    while (sl_str_accept(&value, " \t"))
        continue;
    /* To libcurl, nothing after a colon means that the header is left out. */
    sl_buf_add(headers, name);
    sl_buf_add(headers, value.length > 0 ? SL_STR(": ") : SL_STR(";"));
    sl_buf_add(headers, value);
    sl_buf_add_char(headers, '\0');
}

static bool set_headers(sl_http_transfer *t, sl_str lines) {
    t->headers = sl_curl.curl_slist_append(NULL, "Expect:");
    for (size_t at = 0; t->headers && at < lines.length; at += strlen(lines.bytes + at) + 1)
        if (!sl_curl.curl_slist_append(t->headers, lines.bytes + at))
            return false;
    return t->headers && SET(t, HTTPHEADER, t->headers);
}

/* libcurl gets only the origin to parse, so the request line is the very text that was checked. */
static bool set_url(sl_http_transfer *t, sl_str url) {
    size_t skipped = sizeof "https://" - 1;
    const char *path = memchr(url.bytes + skipped, '/', url.length - skipped);
    size_t origin_length = (size_t)(path - url.bytes);
    t->body.length = 0;
    sl_buf_add(&t->body, url);
    if (!SET(t, REQUEST_TARGET, sl_buf_cstr(&t->body) + (t->body.failed ? 0 : origin_length)))
        return false;
    t->body.length = origin_length;
    return !t->body.failed && SET(t, URL, sl_buf_cstr(&t->body));
}

static bool set_body(sl_http_transfer *t, sl_str body) {
    return body.bytes ? SET(t, POSTFIELDSIZE_LARGE, (curl_off_t)body.length) &&
                            SET(t, POSTFIELDS, body.bytes)
                      : SET(t, HTTPGET, 1L);
}

static bool launch(sl_http_transfer *t, bool needs_new_connection) {
    t->progress = (progress){0};
    t->body.length = 0;
    return SET(t, FRESH_CONNECT, (long)needs_new_connection) &&
           sl_curl.curl_multi_add_handle(t->client->engine.multi, t->easy) == CURLM_OK;
}

sl_http_transfer *sl_http_send(sl_http_client *client, const sl_http_request *request) {
    bool fits = request->url.length + request->headers.length <= HEAD_BYTES_MAX;
    sl_http_transfer *t = fits ? take_transfer(client) : NULL;
    if (!t)
        return NULL;
    t->request = *request;
    t->proxy = client->options->uses_proxy ? sl_proxy_for(request->url) : "";
    if (set_url(t, request->url) && set_headers(t, request->headers) &&
        set_body(t, request->body) && SET(t, CUSTOMREQUEST, request->method) &&
        SET(t, PROXY, t->proxy) && launch(t, false))
        return t;
    give_back(t);
    return NULL;
}

void sl_http_cancel(sl_http_transfer *t) {
    (void)sl_curl.curl_multi_remove_handle(t->client->engine.multi, t->easy);
    give_back(t);
}

/* ---- Ending. ---- */

static const char *cause_of(const sl_http_transfer *t, CURLcode code) {
    if (t->progress.would_repeat)
        return "the server closed the connection without answering";
    if (t->progress.met_private && !t->progress.has_connected)
        return SL_PRIVATE_ADDRESS ", " SL_NAME_THE_HOST;
    if (t->progress.is_too_long)
        return "the response is too long";
    bool may_show = t->detail[0] && !(*t->proxy && strstr(t->detail, t->proxy));
    return may_show ? t->detail : sl_curl.curl_easy_strerror(code);
}

static void on_done(CURL *easy, CURLcode code) {
    sl_http_transfer *t;
    long status = 0;
    (void)sl_curl.curl_easy_getinfo(easy, CURLINFO_PRIVATE, &t);
    sl_http_client *client = t->client;
    (void)sl_curl.curl_multi_remove_handle(client->engine.multi, easy);
    if (t->progress.met_stale && launch(t, true))
        return;
    if (t->progress.has_left) {
        (void)sl_curl.curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
        client->idle[(unsigned)t->progress.port % IDLE_PLACES] =
            (idleness){t->progress.port, sl_loop_now_us(client->engine.loop)};
    }
    sl_http_response response = {
        status < 200 ? 0 : (int)status, /* 1xx promises an answer */
        code == CURLE_OK && t->progress.has_whole_head ? sl_buf_str(&t->body) : (sl_str){0},
        t->progress.has_left ? SL_MISHAP_UNKNOWN : SL_MISHAP_UNSENT,
        code == CURLE_OK ? "the server gave no final status" : cause_of(t, code), t};
    t->request.on_end(t->request.data, &response);
    give_back(t);
}

const char *sl_http_header(const sl_http_response *response, const char *name) {
    struct curl_header *found;
    return sl_curl.curl_easy_header(response->transfer->easy, name, 0, CURLH_HEADER, -1, &found) ==
                   CURLHE_OK
               ? found->value
               : NULL;
}

int64_t sl_http_retry_after_s(const sl_http_response *response) {
    curl_off_t seconds = 0;
    (void)sl_curl.curl_easy_getinfo(response->transfer->easy, CURLINFO_RETRY_AFTER, &seconds);
    return seconds > 0 ? seconds : 0;
}

/* ---- The client. ---- */

bool sl_http_client_open(sl_error *error, sl_loop *loop, const sl_net_options *options,
                         sl_http_client **out) {
    sl_http_client *client = calloc(1, sizeof *client);
    if (!client)
        return sl_error_no_memory(error);
    client->engine = (sl_curl_engine){loop, on_done};
    client->options = options;
    bool ok =
        sl_curl_engine_open(error, &client->engine) &&
        ((client->spare = take_transfer(client)) ||
         sl_error_set(error, SL_FAULT_USAGE, "HTTP needs libcurl 7.87 or later, with OpenSSL"));
    if (ok)
        *out = client;
    else
        sl_http_client_close(client);
    return ok;
}

void sl_http_client_close(sl_http_client *client) {
    if (!client)
        return;
    sl_curl_engine_close(&client->engine);
    while (client->spare)
        transfer_free(take_transfer(client));
    free(client);
}
