#include "adapter/model/provider.h"

#include "adapter/http/client.h"
#include "adapter/model/dialect.h"
#include "effect/secrets.h"
#include "value/json.h"

enum {
    MESSAGE_BYTES = 700,
    STATUS_OK = 200
};

struct sl_provider {
    const sl_provider_options *options;
    sl_loop *loop;
    sl_http_client *client;
    sl_buf headers;
    sl_secrets key;
    sl_tool count, reply;
    sl_model_tools tools;
    bool cannot_count; /* the server has said so */
};

typedef struct inquiry {
    sl_provider *provider;
    sl_call *call;
    sl_api_request request;
    int64_t bound; /* a count that will do if the server gives none; else negative */
    int64_t tries;
    sl_http_transfer *transfer; /* NULL between tries */
    sl_timer timer;
    sl_buf message;
} inquiry;

static bool is_count(const inquiry *q) {
    return q->call->tool == &q->provider->count;
}

static void inquiry_free(inquiry *q) {
    sl_timer_stop(q->provider->loop, &q->timer);
    sl_buf_free(&q->request.url);
    sl_buf_free(&q->request.body);
    sl_buf_free(&q->message);
    free(q);
}

/* ---- Messages. ---- */

/* The key goes before the text is cut, which could leave a part of it. */
static void say(inquiry *q, sl_str text) {
    sl_str key = q->provider->options->key;
    for (const char *found; key.length > 0 && text.length > 0 &&
                            (found = memmem(text.bytes, text.length, key.bytes, key.length));) {
        size_t before = (size_t)(found - text.bytes);
        sl_buf_add(&q->message, (sl_str){text.bytes, before});
        sl_buf_add_cstr(&q->message, "[api key]");
        text = (sl_str){found + key.length, text.length - before - key.length};
    }
    sl_buf_add(&q->message, text);
}

static sl_str message_of(inquiry *q) {
    sl_str text = sl_str_clip(sl_buf_str(&q->message), MESSAGE_BYTES);
    sl_repair_utf8(q->message.bytes, text.length);
    return text;
}

static void say_part(inquiry *q, const char *before, sl_str text) {
    if (text.length > 0) {
        sl_buf_add_cstr(&q->message, before);
        say(q, text);
    }
}

/* Servers put the error in a member, at the top, or in a string. */
static void say_status(inquiry *q, const sl_http_response *response, sl_value reply) {
    sl_value member = sl_member_value(reply, "error"),
             error = sl_is_object(member) ? member : reply;
    const char *id = sl_http_header(response, q->provider->options->dialect->request_id_header);
    sl_buf_printf(&q->message, "the API answered %d", response->status);
    say_part(q, ", to request ", id ? sl_str_of(id) : sl_member_text(reply, "request_id"));
    say_part(q, ": ", sl_member_text(error, "type"));
    say_part(q, ": ", sl_member_text(error, "message"));
    say_part(q, ": ", reply.head ? sl_member_text(reply, "error") : response->body);
}

static void refuse(inquiry *q) {
    sl_call_fail(q->call, SL_STR("PROVIDER_ERROR"), message_of(q), false, 0);
}

/* ---- Replies. ---- */

static void give_count(inquiry *q, sl_value reply) {
    int64_t count = q->provider->options->dialect->read_count(reply);
    count = count < 0 ? q->bound : count;
    say(q, SL_STR("the API's reply has no count of tokens"));
    if (count < 0)
        refuse(q);
    else
        sl_call_succeed(q->call, sl_integer(count));
}

/* The model has run, so even a reply that is of no use reports its tokens. */
static void give_completion(inquiry *q, const sl_completion *completion) {
    sl_ctx *cx = q->call->cx;
    sl_value output = {0};
    sl_buf text = {0};
    sl_secrets_remove(&q->provider->key, sl_buf_str(&completion->text), &text);
    bool is_read =
        completion->flaw.length == 0 && sl_prompt_read_answer(cx, sl_buf_str(&text), &output);
    sl_buf_free(&text);
    if (completion->flaw.length > 0) {
        say(q, sl_buf_str(&completion->flaw));
    } else if (!is_read) {
        if (!sl_fault_is_catchable(cx->error.fault)) {
            sl_call_fault(q->call);
            return;
        }
        say(q, sl_str_of(cx->error.message));
    }
    sl_answer(q->call, SL_MEMBERS({"output", output},
                                  {"error", .text = output.head ? (sl_str){0} : message_of(q)},
                                  {"input_tokens", sl_integer(completion->input_tokens)},
                                  {"output_tokens", sl_integer(completion->output_tokens)}));
    sl_release(cx, output);
}

static void give_reply(inquiry *q, sl_value reply) {
    sl_completion completion = {0};
    q->provider->options->dialect->read_reply(reply, &completion);
    if (completion.input_tokens >= 0 && completion.output_tokens >= 0) {
        give_completion(q, &completion);
    } else {
        say(q, reply.head ? SL_STR("the API's reply does not say how many tokens it used")
                          : SL_STR("the API's reply is not JSON"));
        refuse(q);
    }
    sl_buf_free(&completion.text);
    sl_buf_free(&completion.flaw);
}

/* ---- Tries. ---- */

static bool may_pass(const sl_http_response *response) {
    static const int statuses[] = {429, 500, 502, 503, 504, 529};
    for (size_t i = 0; i < SL_COUNT(statuses); i++)
        if (response->status == statuses[i])
            return true;
    return !response->status && response->mishap == SL_MISHAP_UNSENT;
}

static bool wait_to_retry(inquiry *q, const sl_http_response *response) {
    const sl_provider_options *options = q->provider->options;
    int64_t asked_s = response->status ? sl_http_retry_after_s(response) : 0;
    int64_t delay_ms = options->retry_delay_ms << (q->tries - 1);
    if (asked_s > 0)
        delay_ms = asked_s > SL_PROVIDER_DELAY_MAX_MS ? SL_PROVIDER_DELAY_MAX_MS : asked_s * 1000;
    if (delay_ms > SL_PROVIDER_DELAY_MAX_MS)
        delay_ms = SL_PROVIDER_DELAY_MAX_MS;
    return q->tries <= options->retries &&
           sl_timer_start(q->provider->loop, &q->timer, sl_due_us(q->provider->loop, delay_ms));
}

/* `reply` is no value unless the body is JSON. */
static void conclude(inquiry *q, const sl_http_response *response, sl_value reply) {
    bool is_ok = response->status == STATUS_OK;
    if (q->bound >= 0) {
        q->provider->cannot_count = response->status && !may_pass(response) &&
                                    q->provider->options->dialect->read_count(reply) < 0;
        give_count(q, is_ok ? reply : sl_null());
    } else if (is_ok && response->body.bytes) {
        (is_count(q) ? give_count : give_reply)(q, reply);
    } else if (is_ok || !response->status) {
        say(q, sl_str_of(response->cause));
        sl_call_lose(q->call, message_of(q), response->mishap != SL_MISHAP_UNSENT);
    } else {
        say_status(q, response, reply);
        if (may_pass(response))
            sl_call_lose(q->call, message_of(q), false);
        else
            refuse(q);
    }
}

static void on_response(void *data, const sl_http_response *response) {
    inquiry *q = data;
    sl_ctx *cx = q->call->cx;
    sl_value reply = {0};
    q->transfer = NULL;
    if (q->bound < 0 && may_pass(response) && wait_to_retry(q, response))
        return;
    if (!response->body.bytes || sl_json_read(cx, response->body, 0, &reply) ||
        sl_fault_is_catchable(cx->error.fault))
        conclude(q, response, reply);
    else
        sl_call_fault(q->call);
    sl_release(cx, reply);
    inquiry_free(q);
}

/* The operator wrote the address, so it may be a private one. */
static void send_request(sl_timer *timer) {
    inquiry *q = SL_CONTAINER_OF(timer, inquiry, timer);
    sl_http_request request = {"POST",
                               sl_buf_str(&q->request.url),
                               sl_buf_str(&q->provider->headers),
                               sl_buf_str(&q->request.body),
                               .is_safe = is_count(q),
                               .may_be_private = true,
                               .on_end = on_response,
                               .data = q};
    q->tries++;
    if (q->request.url.failed || q->request.body.failed ||
        !(q->transfer = sl_http_send(q->provider->client, &request))) {
        sl_call_lose(q->call, SL_STR("the system is out of memory"), false);
        inquiry_free(q);
    }
}

static void ask(sl_call *call, const sl_prompt *prompt) {
    sl_provider *provider = call->tool->owner;
    const sl_dialect *dialect = provider->options->dialect;
    bool counts = call->tool == &provider->count;
    int64_t bound = counts && dialect->bound ? dialect->bound(prompt) : -1;
    if (counts && provider->cannot_count) {
        sl_call_succeed(call, sl_integer(bound));
        return;
    }
    inquiry *q = call->adapter_data.pointer = malloc(sizeof *q);
    if (!q) {
        sl_call_lose(call, SL_STR("the system is out of memory"), false);
        return;
    }
    *q = (inquiry){provider, call, .bound = bound, .timer.run = send_request};
    (counts ? dialect->write_count : dialect->write_request)(provider->options, prompt,
                                                             &q->request);
    send_request(&q->timer);
}

static void start(sl_call *call) {
    const sl_provider *provider = call->tool->owner;
    sl_prompt prompt;
    if (sl_prompt_of(call->cx, call->arguments[0], provider->options->dialect->states_schema,
                     &prompt))
        ask(call, &prompt);
    else if (sl_fault_is_catchable(call->cx->error.fault))
        sl_call_fail(call, SL_STR("PROVIDER_ERROR"), sl_str_of(call->cx->error.message), false, 0);
    else
        sl_call_fault(call);
    sl_prompt_free(&prompt);
}

static void abandon(sl_call *call, bool notify) {
    inquiry *q = call->adapter_data.pointer;
    (void)notify;
    if (q->transfer)
        sl_http_cancel(q->transfer);
    inquiry_free(q);
}

/* ---- The provider. ---- */

bool sl_provider_open(sl_error *error, sl_loop *loop, const sl_provider_options *options,
                      sl_provider **out) {
    static const sl_adapter adapter = {.start = start, .abandon = abandon};
    sl_provider *provider = malloc(sizeof *provider);
    if (!provider)
        return sl_error_no_memory(error);
    *provider = (sl_provider){options, loop,
                              .count = {SL_STR("model.count"), .adapter = &adapter, provider},
                              .reply = {SL_STR("model.reply"), .adapter = &adapter, provider},
                              .tools = {&provider->count, &provider->reply}};
    sl_http_add_header(&provider->headers, SL_STR("content-type"), SL_STR("application/json"));
    options->dialect->add_headers(options->key, &provider->headers);
    bool ok = provider->headers.failed
                  ? sl_error_no_memory(error)
                  : sl_secrets_add(error, &provider->key, SL_STR("key"), options->key) &&
                        sl_http_client_open(error, loop, &options->net, &provider->client);
    if (ok)
        *out = provider;
    else
        sl_provider_close(provider);
    return ok;
}

const sl_model_tools *sl_provider_tools(const sl_provider *provider) {
    return &provider->tools;
}

void sl_provider_close(sl_provider *provider) {
    if (!provider)
        return;
    sl_http_client_close(provider->client);
    sl_buf_free(&provider->headers);
    sl_secrets_free(&provider->key);
    free(provider);
}
