#include "gateway/endpoint.h"

#include <inttypes.h>

#include "host/printable.h"
#include "value/members.h"

enum {
    MESSAGE_LIMIT = 64 << 20,
    NAME_SHOWN_BYTES = 100,
    KEPT_BUFFER_BYTES = 1 << 20,
    PROGRESS_EVERY_US = 1000000
};

struct sl_endpoint {
    sl_endpoint_options options;
    sl_rpc *rpc;
    sl_link calls;
    sl_buf result; /* of the answer being written */
    sl_deliveries deliveries;
    bool shows_forms, is_ending;
};

/* Newest first. */
static const char *const revisions[] = {"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};

/* ---- Answers. ---- */

static void refuse_for_memory(sl_rpc_request *request) {
    sl_rpc_refuse(request, SL_RPC_INTERNAL_ERROR, SL_STR("the server is out of memory"));
}

static void refuse_unknown(sl_rpc_request *request, int code, const char *what, sl_str name) {
    sl_buf message = {0};
    sl_buf_printf(&message, "unknown %s: ", what);
    sl_write_summary(&message, name, NAME_SHOWN_BYTES);
    sl_rpc_refuse(request, code, sl_buf_str(&message));
    sl_buf_free(&message);
}

static void send_result(sl_endpoint *endpoint, sl_rpc_request *request) {
    sl_buf *result = &endpoint->result;
    if (result->failed)
        refuse_for_memory(request);
    else
        sl_rpc_answer(request, sl_buf_str(result));
    result->length = 0;
    if (result->failed || result->capacity > KEPT_BUFFER_BYTES)
        sl_buf_free(result);
}

static void write_block(sl_buf *out, sl_str text) {
    sl_buf_add(out, SL_STR("{\"type\":\"text\",\"text\":"));
    sl_write_json_text(out, text);
    sl_buf_add_char(out, '}');
}

static void write_member(sl_buf *out, sl_str before, sl_str json) {
    if (json.length > 0) {
        sl_buf_add(out, before);
        sl_buf_add(out, json);
    }
}

static void write_answer(sl_buf *out, const sl_endpoint_answer *answer) {
    sl_buf_add(out, SL_STR("{\"content\":["));
    write_block(out, answer->text);
    if (answer->notes.length > 0) {
        sl_buf_add_char(out, ',');
        write_block(out, answer->notes);
    }
    sl_buf_add(out, answer->blocks);
    sl_buf_add(out, answer->is_error ? SL_STR("],\"isError\":true") : SL_STR("]"));
    write_member(out, SL_STR(",\"structuredContent\":"), answer->structured);
    write_member(out, SL_STR(",\"_meta\":"), answer->meta);
    sl_buf_add_char(out, '}');
}

void sl_endpoint_hold(sl_endpoint_call *call) {
    call->holds++;
}

void sl_endpoint_let_go(sl_endpoint_call *call) {
    if (--call->holds > 0)
        return;
    sl_ctx_destroy(&call->cx);
    free(call);
}

static void end_call(sl_endpoint_call *call) {
    sl_endpoint *endpoint = call->endpoint;
    sl_link_remove(&call->link);
    sl_timer_stop(endpoint->options.loop, &call->progress_timer);
    sl_endpoint_let_go(call);
    if (endpoint->is_ending)
        endpoint->options.on_ending(endpoint->options.owner);
}

void sl_endpoint_reply(sl_endpoint_call *call, const sl_endpoint_answer *answer) {
    sl_endpoint *endpoint = call->endpoint;
    if (call->is_withdrawn) {
        sl_rpc_drop(call->request);
        end_call(call);
        return;
    }
    write_answer(&endpoint->result, answer);
    bool is_tracked = answer->ticket && !endpoint->result.failed;
    if (is_tracked)
        sl_deliveries_begin(&endpoint->deliveries, &call->cx, sl_rpc_request_id(call->request),
                            answer->ticket);
    send_result(endpoint, call->request);
    if (is_tracked)
        sl_deliveries_end(&endpoint->deliveries);
    end_call(call);
}

void sl_endpoint_reply_no_memory(sl_endpoint_call *call) {
    (call->is_withdrawn ? sl_rpc_drop : refuse_for_memory)(call->request);
    end_call(call);
}

/* ---- Progress. ---- */

static void await_progress(sl_endpoint_call *call) {
    sl_loop *loop = call->endpoint->options.loop;
    (void)sl_timer_start(loop, &call->progress_timer, sl_loop_now_us(loop) + PROGRESS_EVERY_US);
}

static void send_progress(sl_timer *timer) {
    sl_endpoint_call *call = SL_CONTAINER_OF(timer, sl_endpoint_call, progress_timer);
    sl_buf params = {0}, message = {0};
    sl_buf_printf(&params, "{\"progress\":%" PRId64 ",\"progressToken\":", ++call->progress);
    params.failed |= !sl_json_write(&call->cx, &params, call->progress_token);
    if (call->tool->report) {
        call->tool->report(&message, call);
        sl_buf_add_cstr(&params, ",\"message\":");
        sl_write_json_text(&params, sl_buf_str(&message));
    }
    sl_buf_add_char(&params, '}');
    if (!params.failed && !call->is_withdrawn && !sl_stream_is_full(call->endpoint->options.stream))
        sl_rpc_notify(call->endpoint->rpc, SL_STR("notifications/progress"), sl_buf_str(&params));
    sl_buf_free(&params);
    sl_buf_free(&message);
    await_progress(call);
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

static void initialize(sl_endpoint *endpoint, sl_rpc_request *request, sl_value params) {
    const sl_value *wanted = string_member(params, SL_STR("protocolVersion"));
    const char *revision = revisions[0];
    for (size_t i = 0; wanted && i < SL_COUNT(revisions); i++)
        if (sl_str_equal(sl_string_of(wanted), sl_str_of(revisions[i])))
            revision = revisions[i];
    /* A client that names no mode shows forms. */
    sl_value modes = sl_member_value(sl_member_value(params, "capabilities"), "elicitation");
    endpoint->shows_forms = sl_is_object(modes) && (sl_member_value(modes, "form").head ||
                                                    !sl_member_value(modes, "url").head);
    sl_buf *out = &endpoint->result;
    sl_buf_printf(
        out,
        "{\"protocolVersion\":\"%s\",\"capabilities\":{\"tools\":{\"listChanged\":false}},"
        "\"serverInfo\":{\"version\":\"" SLUICE_VERSION "\",\"name\":",
        revision);
    sl_json_write_string(out, endpoint->options.name);
    sl_buf_add_char(out, '}');
    if (endpoint->options.instructions.length > 0) {
        sl_buf_add_cstr(out, ",\"instructions\":");
        sl_json_write_string(out, endpoint->options.instructions);
    }
    sl_buf_add_char(out, '}');
    send_result(endpoint, request);
}

static void ping(sl_endpoint *endpoint, sl_rpc_request *request, sl_value params) {
    (void)endpoint, (void)params;
    sl_rpc_answer(request, SL_STR("{}"));
}

static void list_tools(sl_endpoint *endpoint, sl_rpc_request *request, sl_value params) {
    if (string_member(params, SL_STR("cursor"))) {
        sl_rpc_refuse(request, SL_RPC_INVALID_PARAMS, SL_STR("the list has only one page"));
        return;
    }
    sl_buf *out = &endpoint->result;
    sl_buf_add_cstr(out, "{\"tools\":[");
    for (size_t i = 0; i < endpoint->options.tool_count; i++) {
        const sl_endpoint_tool *tool = &endpoint->options.tools[i];
        sl_buf description = {0};
        tool->describe(&description, tool, endpoint->options.owner);
        sl_buf_printf(out, "%s{\"name\":\"%s\",\"description\":", i > 0 ? "," : "", tool->name);
        sl_write_json_text(out, sl_buf_str(&description));
        sl_buf_add_char(out, ',');
        tool->declare(out, tool);
        sl_buf_add_char(out, '}');
        out->failed |= description.failed;
        sl_buf_free(&description);
    }
    sl_buf_add_cstr(out, "]}");
    send_result(endpoint, request);
}

/* Gives false once it has refused the request. */
static bool start_call(sl_endpoint_call *call, sl_rpc_message *message) {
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
    call->progress_token = sl_member_value(sl_member_value(params, "_meta"), "progressToken");
    if (sl_is_string(call->progress_token) || sl_is_numeric(call->progress_token))
        await_progress(call);
    const sl_endpoint_options *options = &call->endpoint->options;
    for (size_t i = 0; i < options->tool_count; i++) {
        if (sl_str_equal(sl_string_of(name), sl_str_of(options->tools[i].name))) {
            call->tool = &options->tools[i];
            call->tool->start(call, arguments);
            return true;
        }
    }
    refuse_unknown(call->request, SL_RPC_INVALID_PARAMS, "tool", sl_string_of(name));
    return false;
}

static void call_tool(sl_endpoint *endpoint, sl_rpc_request *request, sl_rpc_message *message) {
    if (endpoint->is_ending) {
        sl_rpc_refuse(request, SL_RPC_INTERNAL_ERROR, SL_STR("the server is shutting down"));
        return;
    }
    sl_endpoint_call *call = malloc(sizeof *call);
    if (!call) {
        refuse_for_memory(request);
        return;
    }
    sl_deliveries_check(&endpoint->deliveries);
    *call = (sl_endpoint_call){.owner = endpoint->options.owner,
                               .endpoint = endpoint,
                               .request = request,
                               .holds = 1,
                               .progress_timer.run = send_progress};
    sl_ctx_init_frozen(&call->cx, endpoint->options.workspace);
    sl_link_insert(&endpoint->calls, &call->link);
    if (!start_call(call, message))
        end_call(call);
}

/* Those that are answered at once. */
static const struct {
    const char *name;
    void (*answer)(sl_endpoint *endpoint, sl_rpc_request *request, sl_value params);
} methods[] = {{"initialize", initialize}, {"ping", ping}, {"tools/list", list_tools}};

static void on_request(void *data, sl_rpc_request *request, sl_rpc_message *message) {
    sl_endpoint *endpoint = data;
    sl_str method = sl_rpc_method(message);
    if (sl_str_equal(method, SL_STR("tools/call"))) {
        call_tool(endpoint, request, message);
        return;
    }
    for (size_t i = 0; i < SL_COUNT(methods); i++) {
        if (!sl_str_equal(method, sl_str_of(methods[i].name)))
            continue;
        sl_ctx cx;
        sl_value params;
        sl_ctx_init_frozen(&cx, endpoint->options.workspace);
        if (read_params(&cx, request, message, &params))
            methods[i].answer(endpoint, request, params);
        sl_ctx_destroy(&cx);
        return;
    }
    refuse_unknown(request, SL_RPC_METHOD_NOT_FOUND, "method", method);
}

/* ---- Cancelling and ending. ---- */

static void withdraw(sl_endpoint *endpoint, sl_ctx *cx, sl_value id) {
    for (sl_link *link = endpoint->calls.next; link != &endpoint->calls; link = link->next) {
        sl_endpoint_call *call = SL_CONTAINER_OF(link, sl_endpoint_call, link);
        bool is_it;
        if (sl_equal(cx, id, sl_rpc_request_id(call->request), &is_it) && is_it) {
            call->is_withdrawn = true;
            call->tool->cancel(call);
            return;
        }
    }
    sl_deliveries_cancel(&endpoint->deliveries, cx, id);
}

static void on_notification(void *data, sl_rpc_message *message) {
    sl_endpoint *endpoint = data;
    if (!sl_str_equal(sl_rpc_method(message), SL_STR("notifications/cancelled")))
        return;
    sl_ctx cx;
    sl_value params;
    sl_ctx_init_frozen(&cx, endpoint->options.workspace);
    const sl_value *id =
        sl_rpc_params(&cx, message, &params) ? sl_object_get(params, SL_STR("requestId")) : NULL;
    if (id)
        withdraw(endpoint, &cx, *id);
    sl_ctx_destroy(&cx);
}

/* Cancelling one call may answer others, so each is set aside before its turn. */
static void cancel_all(sl_endpoint *endpoint) {
    sl_link *calls = &endpoint->calls, mark;
    sl_link_insert(calls, &mark);
    while (calls->next != &mark) {
        sl_endpoint_call *call = SL_CONTAINER_OF(calls->next, sl_endpoint_call, link);
        sl_link_remove(&call->link);
        sl_link_insert(calls, &call->link);
        call->tool->cancel(call);
    }
    sl_link_remove(&mark);
}

void sl_endpoint_end(sl_endpoint *endpoint, bool cancel) {
    endpoint->is_ending = true;
    if (cancel)
        cancel_all(endpoint);
    endpoint->options.on_ending(endpoint->options.owner);
}

static void on_end(void *data) {
    sl_endpoint_end(data, false);
}

bool sl_endpoint_is_ending(const sl_endpoint *endpoint) {
    return endpoint->is_ending;
}

bool sl_endpoint_is_done(const sl_endpoint *endpoint) {
    return endpoint->is_ending && sl_link_alone(&endpoint->calls);
}

sl_rpc *sl_endpoint_for_forms(const sl_endpoint *endpoint) {
    return endpoint->shows_forms && !endpoint->is_ending ? endpoint->rpc : NULL;
}

bool sl_endpoint_open(sl_error *error, const sl_endpoint_options *options, sl_endpoint **out) {
    sl_endpoint *endpoint = calloc(1, sizeof *endpoint);
    if (!endpoint)
        return sl_error_no_memory(error);
    endpoint->options = *options;
    endpoint->deliveries.loop = options->loop;
    endpoint->deliveries.stream = options->stream;
    endpoint->deliveries.on_delivery = options->on_delivery;
    endpoint->deliveries.owner = options->owner;
    sl_link_init(&endpoint->calls);
    sl_rpc_options rpc = {.on_request = on_request,
                          .on_notification = on_notification,
                          .on_end = on_end,
                          .data = endpoint,
                          .message_limit = MESSAGE_LIMIT};
    if (!sl_rpc_open(error, options->stream, options->workspace, &rpc, &endpoint->rpc)) {
        free(endpoint);
        return false;
    }
    *out = endpoint;
    return true;
}

void sl_endpoint_close(sl_endpoint *endpoint) {
    sl_deliveries_close(&endpoint->deliveries);
    sl_rpc_close(endpoint->rpc);
    sl_buf_free(&endpoint->result);
    free(endpoint);
}
