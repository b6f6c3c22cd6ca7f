#include "gateway/gateway.h"

#include "gateway/call.h"
#include "host/printable.h"

enum {
    MESSAGE_LIMIT = 64 << 20,
    BLOCK_CHARACTERS = 50000,
    NAME_SHOWN_BYTES = 100
};

struct sl_gateway {
    sl_host *host;
    sl_rpc *rpc;
    sl_link calls;
    uint64_t next_number;
    sl_buf result; /* of the answer being written; its size is bounded */
    bool is_ending;
    bool *done;
};

static const sl_gateway_tool *const tools[] = {&sl_compose_tool, &sl_find_tools_tool};

/* Newest first. */
static const char *const revisions[] = {"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};

sl_settings sl_gateway_defaults(void) {
    sl_settings settings = sl_default_settings;
    settings.limits.max_calls = 10000;
    settings.limits.max_memory_bytes = 256 << 20;
    settings.retry.reads = 2;
    settings.retry.base_ms = 100;
    return settings;
}

/* ---- Answers. ---- */

static void refuse_for_memory(sl_rpc_request *request) {
    sl_rpc_refuse(request, SL_RPC_INTERNAL_ERROR, SL_STR("the gateway is out of memory"));
}

static void refuse_unknown(sl_rpc_request *request, int code, const char *what, sl_str name) {
    sl_buf message = {0};
    sl_buf_printf(&message, "unknown %s: ", what);
    sl_write_summary(&message, name, NAME_SHOWN_BYTES);
    sl_rpc_refuse(request, code, sl_buf_str(&message));
    sl_buf_free(&message);
}

static void send_result(sl_gateway *gateway, sl_rpc_request *request) {
    if (gateway->result.failed) {
        refuse_for_memory(request);
        sl_buf_free(&gateway->result);
    } else {
        sl_rpc_answer(request, sl_buf_str(&gateway->result));
        gateway->result.length = 0;
    }
}

static void write_cut(sl_buf *out, sl_str text) {
    size_t characters = 0, kept = text.length;
    for (size_t at = 0; at < text.length; at++)
        if ((text.bytes[at] & 0xC0) != 0x80 && characters++ == BLOCK_CHARACTERS)
            kept = at;
    sl_buf cut = {0};
    sl_buf_add(&cut, (sl_str){text.bytes, kept});
    if (kept < text.length)
        sl_buf_printf(&cut,
                      "\n[CUT: these are the first %d of %zu characters. Return less: fewer "
                      "fields, a count, or a list.slice.]",
                      BLOCK_CHARACTERS, characters);
    sl_write_json_text(out, sl_buf_str(&cut));
    out->failed |= cut.failed;
    sl_buf_free(&cut);
}

static void write_block(sl_buf *out, sl_str text) {
    sl_buf_add(out, SL_STR("{\"type\":\"text\",\"text\":"));
    (text.length > BLOCK_CHARACTERS ? write_cut : sl_write_json_text)(out, text);
    sl_buf_add_char(out, '}');
}

static void write_answer(sl_buf *out, const sl_gateway_answer *answer) {
    sl_buf_add(out, SL_STR("{\"content\":["));
    write_block(out, answer->text);
    if (answer->notes.length > 0) {
        sl_buf_add_char(out, ',');
        write_block(out, answer->notes);
    }
    sl_buf_add(out, answer->is_error ? SL_STR("],\"isError\":true") : SL_STR("]"));
    if (answer->meta.length > 0) {
        sl_buf_add(out, SL_STR(",\"_meta\":"));
        sl_buf_add(out, answer->meta);
    }
    sl_buf_add_char(out, '}');
}

static void note_if_done(sl_gateway *gateway) {
    if (gateway->is_ending && sl_link_alone(&gateway->calls))
        *gateway->done = true;
}

static void free_call(sl_gateway_call *call) {
    sl_link_remove(&call->link);
    note_if_done(call->gateway);
    sl_ctx_destroy(&call->cx);
    free(call);
}

void sl_gateway_reply(sl_gateway_call *call, const sl_gateway_answer *answer) {
    if (call->is_withdrawn) {
        sl_rpc_drop(call->request);
    } else {
        write_answer(&call->gateway->result, answer);
        send_result(call->gateway, call->request);
    }
    free_call(call);
}

void sl_gateway_reply_no_memory(sl_gateway_call *call) {
    (call->is_withdrawn ? sl_rpc_drop : refuse_for_memory)(call->request);
    free_call(call);
}

/* ---- Methods. ---- */

static const sl_value *string_member(sl_value object, sl_str key) {
    const sl_value *member = sl_object_get(object, key);
    return member && sl_is_string(*member) ? member : NULL;
}

static bool read_params(sl_ctx *cx, sl_rpc_request *request, sl_rpc_message *message,
                        sl_value *out) {
    if (sl_rpc_params(cx, message, out) &&
        (sl_is_object(*out) || sl_fail(cx, SL_FAULT_USAGE, "params must be an object")))
        return true;
    sl_rpc_refuse(request, SL_RPC_INVALID_PARAMS, sl_str_of(cx->error.message));
    return false;
}

static void initialize(sl_gateway *gateway, sl_rpc_request *request, sl_value params) {
    const sl_value *wanted = string_member(params, SL_STR("protocolVersion"));
    const char *revision = revisions[0];
    for (size_t i = 0; wanted && i < SL_COUNT(revisions); i++)
        if (sl_str_equal(sl_string_of(wanted), sl_str_of(revisions[i])))
            revision = revisions[i];
    sl_buf_printf(
        &gateway->result,
        "{\"protocolVersion\":\"%s\",\"capabilities\":{\"tools\":{\"listChanged\":false}},"
        "\"serverInfo\":{\"name\":\"sluice\",\"version\":\"" SLUICE_VERSION "\"},"
        "\"instructions\":\"The user's MCP servers are reached through this one. Get "
        "their tools' signatures from find_tools, then do the whole task in one compose "
        "program.\"}",
        revision);
    send_result(gateway, request);
}

static void ping(sl_gateway *gateway, sl_rpc_request *request, sl_value params) {
    (void)gateway, (void)params;
    sl_rpc_answer(request, SL_STR("{}"));
}

static void list_tools(sl_gateway *gateway, sl_rpc_request *request, sl_value params) {
    if (string_member(params, SL_STR("cursor"))) {
        sl_rpc_refuse(request, SL_RPC_INVALID_PARAMS, SL_STR("the list has only one page"));
        return;
    }
    sl_buf *out = &gateway->result;
    sl_buf_add_cstr(out, "{\"tools\":[");
    for (size_t i = 0; i < SL_COUNT(tools); i++) {
        sl_buf description = {0};
        tools[i]->describe(&description, gateway->host);
        sl_buf_printf(out, "%s{\"name\":\"%s\",\"description\":", i > 0 ? "," : "", tools[i]->name);
        sl_write_json_text(out, sl_buf_str(&description));
        sl_buf_printf(out, ",%s}", tools[i]->declaration);
        out->failed |= description.failed;
        sl_buf_free(&description);
    }
    sl_buf_add_cstr(out, "]}");
    send_result(gateway, request);
}

/* Gives false once it has refused the request. */
static bool start_call(sl_gateway_call *call, sl_rpc_message *message) {
    sl_value params;
    if (!read_params(&call->cx, call->request, message, &params))
        return false;
    const sl_value *name = string_member(params, SL_STR("name"));
    const sl_value *given = sl_object_get(params, SL_STR("arguments"));
    sl_value arguments = given && !sl_is_null(*given) ? *given : sl_empty_object();
    if (!name || !sl_is_object(arguments)) {
        sl_rpc_refuse(call->request, SL_RPC_INVALID_PARAMS,
                      SL_STR("tools/call takes a string `name` and an object `arguments`"));
        return false;
    }
    for (size_t i = 0; i < SL_COUNT(tools); i++) {
        if (sl_str_equal(sl_string_of(name), sl_str_of(tools[i]->name))) {
            call->tool = tools[i];
            call->tool->start(call, arguments);
            return true;
        }
    }
    refuse_unknown(call->request, SL_RPC_INVALID_PARAMS, "tool", sl_string_of(name));
    return false;
}

static void call_tool(sl_gateway *gateway, sl_rpc_request *request, sl_rpc_message *message) {
    if (gateway->is_ending) {
        sl_rpc_refuse(request, SL_RPC_INTERNAL_ERROR, SL_STR("the gateway is shutting down"));
        return;
    }
    sl_gateway_call *call = malloc(sizeof *call);
    if (!call) {
        refuse_for_memory(request);
        return;
    }
    *call = (sl_gateway_call){gateway->host, .number = gateway->next_number++, .gateway = gateway,
                              .request = request};
    sl_ctx_init_frozen(&call->cx, &gateway->host->workspace);
    sl_link_insert(&gateway->calls, &call->link);
    if (!start_call(call, message))
        free_call(call);
}

/* Those that are answered at once. */
static const struct {
    const char *name;
    void (*answer)(sl_gateway *gateway, sl_rpc_request *request, sl_value params);
} methods[] = {{"initialize", initialize}, {"ping", ping}, {"tools/list", list_tools}};

static void on_request(void *data, sl_rpc_request *request, sl_rpc_message *message) {
    sl_gateway *gateway = data;
    sl_str method = sl_rpc_method(message);
    if (sl_str_equal(method, SL_STR("tools/call"))) {
        call_tool(gateway, request, message);
        return;
    }
    for (size_t i = 0; i < SL_COUNT(methods); i++) {
        if (!sl_str_equal(method, sl_str_of(methods[i].name)))
            continue;
        sl_ctx cx;
        sl_value params;
        sl_ctx_init_frozen(&cx, &gateway->host->workspace);
        if (read_params(&cx, request, message, &params))
            methods[i].answer(gateway, request, params);
        sl_ctx_destroy(&cx);
        return;
    }
    refuse_unknown(request, SL_RPC_METHOD_NOT_FOUND, "method", method);
}

/* ---- Cancelling and ending. ---- */

static void withdraw(sl_gateway *gateway, sl_ctx *cx, sl_value id) {
    for (sl_link *link = gateway->calls.next; link != &gateway->calls; link = link->next) {
        sl_gateway_call *call = SL_CONTAINER_OF(link, sl_gateway_call, link);
        bool is_it;
        if (sl_equal(cx, id, sl_rpc_request_id(call->request), &is_it) && is_it) {
            call->is_withdrawn = true;
            call->tool->cancel(call);
            return;
        }
    }
}

static void on_notification(void *data, sl_rpc_message *message) {
    sl_gateway *gateway = data;
    if (!sl_str_equal(sl_rpc_method(message), SL_STR("notifications/cancelled")))
        return;
    sl_ctx cx;
    sl_value params;
    sl_ctx_init_frozen(&cx, &gateway->host->workspace);
    const sl_value *id =
        sl_rpc_params(&cx, message, &params) ? sl_object_get(params, SL_STR("requestId")) : NULL;
    if (id)
        withdraw(gateway, &cx, *id);
    sl_ctx_destroy(&cx);
}

void sl_gateway_end(sl_gateway *gateway, bool cancel) {
    gateway->is_ending = true;
    for (sl_link *link = gateway->calls.next, *next; cancel && link != &gateway->calls;
         link = next) {
        next = link->next;
        sl_gateway_call *call = SL_CONTAINER_OF(link, sl_gateway_call, link);
        call->tool->cancel(call);
    }
    note_if_done(gateway);
}

static void on_end(void *data) {
    sl_gateway_end(data, false);
}

bool sl_gateway_open(sl_error *error, sl_host *host, sl_stream *stream, bool *done,
                     sl_gateway **out) {
    sl_gateway *gateway = malloc(sizeof *gateway);
    if (!gateway)
        return sl_error_no_memory(error);
    *gateway = (sl_gateway){host, .done = done};
    sl_link_init(&gateway->calls);
    sl_hash_key chance = sl_hash_key_random();
    memcpy(&gateway->next_number, chance.bytes, sizeof gateway->next_number);
    sl_rpc_options options = {.on_request = on_request,
                              .on_notification = on_notification,
                              .on_end = on_end,
                              .data = gateway,
                              .message_limit = MESSAGE_LIMIT};
    if (!sl_rpc_open(error, stream, &host->workspace, &options, &gateway->rpc)) {
        free(gateway);
        return false;
    }
    sl_host_start_all(host);
    *out = gateway;
    return true;
}

void sl_gateway_close(sl_gateway *gateway) {
    sl_rpc_close(gateway->rpc);
    sl_buf_free(&gateway->result);
    free(gateway);
}
