/* http.c: the capabilities of net.http. Their tools' owner is the client. */
#include <strings.h>

#include "adapter/http/client.h"

static void on_end(void *data, const sl_http_response *response) {
    sl_call *call = data;
    if (!response->status) {
        sl_answer_mishap(call, response->mishap, response->cause);
        return;
    }
    bool is_complete = response->body.bytes && sl_is_utf8(response->body);
    sl_answer(call, SL_MEMBERS({"status", sl_integer(response->status)},
                               {"body", .text = is_complete ? response->body : SL_STR("")},
                               {"complete", sl_boolean(is_complete)}));
}

static void write_headers(const sl_call *call, bool has_body, sl_buf *out) {
    const sl_str type = SL_STR("Content-Type");
    sl_value given = sl_asked(call, "headers");
    bool needs_type = has_body;
    for (size_t i = 0; i < sl_length(given); i++) {
        const sl_value *header = sl_list_items(sl_list_items(given)[i]);
        sl_str name = sl_string_of(&header[0]);
        needs_type &=
            name.length != type.length || strncasecmp(name.bytes, type.bytes, type.length) != 0;
        sl_http_add_header(out, name, sl_string_of(&header[1]));
    }
    /* libcurl would call it a form. */
    if (needs_type)
        sl_http_add_header(out, type, SL_STR("text/plain;charset=UTF-8"));
    if (call->tool->effect == SL_EFFECT_IDEMPOTENT)
        sl_http_add_header(out, SL_STR("Idempotency-Key"), call->key);
}

static void start(sl_call *call) {
    char method[sizeof "DELETE"] = "";
    sl_str lower = sl_asked_text(call, "method"), body = sl_asked_text(call, "body");
    for (size_t i = 0; i < lower.length && i + 1 < sizeof method; i++)
        method[i] = (char)(lower.bytes[i] - 'a' + 'A');
    sl_buf headers = {0};
    write_headers(call, body.bytes, &headers);
    sl_http_request request = {method,
                               sl_asked_text(call, "target"),
                               sl_buf_str(&headers),
                               body,
                               .is_safe = call->tool->effect == SL_EFFECT_PURE,
                               .may_be_private = sl_asked(call, "may_be_private").as.bits,
                               &call->is_held,
                               on_end,
                               call};
    call->is_held = true;
    call->adapter_data.pointer = headers.failed ? NULL : sl_http_send(call->tool->owner, &request);
    sl_buf_free(&headers);
    if (!call->adapter_data.pointer)
        sl_answer_mishap(call, SL_MISHAP_UNSENT, "the request is too large, or there is no memory");
}

static void abandon(sl_call *call, bool notify) {
    (void)notify;
    sl_http_cancel(call->adapter_data.pointer);
}

static bool open_http(sl_error *error, const sl_access *access, void **out) {
    sl_http_client *client = NULL;
    bool ok = sl_http_client_open(error, access->loop, &access->net, &client);
    *out = client;
    return ok;
}

static bool bind_http(sl_error *error, const sl_terms *terms, sl_tool *tool) {
    static const sl_adapter adapter = {.start = start, .abandon = abandon};
    (void)error, (void)terms;
    tool->adapter = &adapter;
    return true;
}

static void close_http(void *client) {
    sl_http_client_close(client);
}

const sl_service sl_http_service = {open_http, bind_http, close_http};
