/* openai.c: the Chat Completions API, as llama.cpp, vLLM and Ollama serve it. */
#include <inttypes.h>

#include "adapter/http/client.h"
#include "adapter/model/dialect.h"
#include "value/json.h"

#define VERSION SL_STR("/v1")

enum {
    TEMPLATE_TOKENS = 128 /* allowed for what a chat template puts around two messages */
};

static void add_headers(sl_str key, sl_buf *headers) {
    sl_buf value = {0};
    sl_buf_printf(&value, "Bearer %.*s", SL_STR_ARG(key));
    if (key.length > 0)
        sl_http_add_header(headers, SL_STR("Authorization"), sl_buf_str(&value));
    headers->failed |= value.failed;
    sl_buf_free(&value);
}

static void write_prompt(const sl_provider_options *options, const sl_prompt *prompt,
                         sl_buf *body) {
    sl_buf_add_cstr(body, "{\"model\":");
    sl_json_write_string(body, options->model);
    sl_buf_add_cstr(body, ",\"messages\":[{\"role\":\"system\",\"content\":");
    sl_json_write_string(body, sl_buf_str(&prompt->system));
    sl_buf_add_cstr(body, "},{\"role\":\"user\",\"content\":");
    sl_json_write_string(body, sl_buf_str(&prompt->user));
    sl_buf_add_cstr(body, "}]");
}

/* vLLM counts the `messages` in their template, and llama.cpp splits the bare `content`. */
static void write_count(const sl_provider_options *options, const sl_prompt *prompt,
                        sl_api_request *out) {
    sl_str root = options->base_url;
    root.length -= sl_str_ends_with(root, VERSION) ? VERSION.length : 0;
    sl_buf_printf(&out->url, "%.*s/tokenize", SL_STR_ARG(root));
    sl_buf content = {0};
    sl_buf_add(&content, sl_buf_str(&prompt->system));
    sl_buf_add_char(&content, '\n');
    sl_buf_add(&content, sl_buf_str(&prompt->user));
    write_prompt(options, prompt, &out->body);
    sl_buf_add_cstr(&out->body, ",\"content\":");
    sl_json_write_string(&out->body, sl_buf_str(&content));
    sl_buf_add_char(&out->body, '}');
    out->body.failed |= content.failed;
    sl_buf_free(&content);
}

static int64_t read_count(sl_value reply) {
    sl_value tokens = sl_member_value(reply, "tokens");
    bool has_tokens = sl_is_list(tokens) && sl_length(tokens) > 0;
    return sl_token_count(reply, "count",
                          has_tokens ? (int64_t)sl_length(tokens) + TEMPLATE_TOKENS : -1);
}

/* No token stands for less than a byte. */
static int64_t bound(const sl_prompt *prompt) {
    return (int64_t)(prompt->system.length + prompt->user.length) + TEMPLATE_TOKENS;
}

/* `max_tokens`, since Ollama passes over its successor, `max_completion_tokens`. */
static void write_request(const sl_provider_options *options, const sl_prompt *prompt,
                          sl_api_request *out) {
    sl_str base = options->base_url;
    size_t skipped = sizeof "https://" - 1;
    bool has_path = memchr(base.bytes + skipped, '/', base.length - skipped);
    sl_buf_printf(&out->url, "%.*s%s/chat/completions", SL_STR_ARG(base),
                  has_path ? "" : VERSION.bytes);
    write_prompt(options, prompt, &out->body);
    sl_buf_add_cstr(&out->body, ",\"response_format\":{\"type\":\"json_schema\",\"json_schema\":"
                                "{\"name\":\"answer\",\"strict\":true,\"schema\":");
    sl_buf_add(&out->body, sl_buf_str(&prompt->schema));
    sl_buf_printf(&out->body, "}},\"max_tokens\":%" PRId64 "}", prompt->output_limit);
}

static void read_reply(sl_value reply, sl_completion *out) {
    sl_value usage = sl_member_value(reply, "usage"), choices = sl_member_value(reply, "choices");
    sl_value choice =
        sl_is_list(choices) && sl_length(choices) > 0 ? sl_list_items(choices)[0] : sl_null();
    sl_value message = sl_member_value(choice, "message");
    sl_str stop = sl_member_text(choice, "finish_reason"),
           refusal = sl_member_text(message, "refusal");
    out->input_tokens = sl_token_count(usage, "prompt_tokens", -1);
    out->output_tokens = sl_token_count(usage, "completion_tokens", -1);
    sl_buf_add(&out->text, sl_member_text(message, "content"));
    if (refusal.length > 0) {
        sl_buf_add_cstr(&out->flaw, "the model refused: ");
        sl_buf_add(&out->flaw, refusal);
    } else if (!sl_str_equal(stop, SL_STR("stop"))) {
        sl_buf_add_cstr(&out->flaw, "the model did not finish: its finish_reason is ");
        sl_buf_add(&out->flaw, stop.bytes ? stop : SL_STR("missing"));
    }
}

const sl_dialect sl_openai_dialect = {.request_id_header = "x-request-id",
                                      .states_schema = true,
                                      .add_headers = add_headers,
                                      .write_count = write_count,
                                      .write_request = write_request,
                                      .read_count = read_count,
                                      .bound = bound,
                                      .read_reply = read_reply};
