/* anthropic.c: Anthropic's Messages API. */
#include <inttypes.h>

#include "adapter/http/client.h"
#include "adapter/model/dialect.h"
#include "value/json.h"

static void add_headers(sl_str key, sl_buf *headers) {
    sl_http_add_header(headers, SL_STR("x-api-key"), key);
    sl_http_add_header(headers, SL_STR("anthropic-version"), SL_STR("2023-06-01"));
}

static void write_prompt(const sl_provider_options *options, const sl_prompt *prompt,
                         sl_buf *body) {
    sl_buf_add_cstr(body, "{\"model\":");
    sl_json_write_string(body, options->model);
    sl_buf_add_cstr(body, ",\"system\":");
    sl_json_write_string(body, sl_buf_str(&prompt->system));
    sl_buf_add_cstr(body, ",\"messages\":[{\"role\":\"user\",\"content\":");
    sl_json_write_string(body, sl_buf_str(&prompt->user));
    sl_buf_add_cstr(body, "}],\"output_config\":{\"format\":{\"type\":\"json_schema\",\"schema\":");
    sl_buf_add(body, sl_buf_str(&prompt->schema));
    sl_buf_add_cstr(body, "}}");
}

static void write_count(const sl_provider_options *options, const sl_prompt *prompt,
                        sl_api_request *out) {
    sl_buf_printf(&out->url, "%.*s/v1/messages/count_tokens", SL_STR_ARG(options->base_url));
    write_prompt(options, prompt, &out->body);
    sl_buf_add_char(&out->body, '}');
}

/* The API calls its count an estimate. Output is held back by 16 tokens and a fiftieth of the
 * input, taken at four bytes a token, so that a few more input tokens break no budget. */
static int64_t with_margin(int64_t output_limit, size_t body_bytes) {
    int64_t margin = 16 + (int64_t)(body_bytes + 3) / 4 / 50;
    return output_limit > margin ? output_limit - margin : output_limit;
}

static void write_request(const sl_provider_options *options, const sl_prompt *prompt,
                          sl_api_request *out) {
    sl_buf_printf(&out->url, "%.*s/v1/messages", SL_STR_ARG(options->base_url));
    write_prompt(options, prompt, &out->body);
    sl_buf_printf(&out->body, ",\"max_tokens\":%" PRId64 "}",
                  with_margin(prompt->output_limit, out->body.length + 1));
}

static int64_t read_count(sl_value reply) {
    return sl_token_count(reply, "input_tokens", -1);
}

static int64_t input_tokens_in(sl_value usage) {
    int64_t fresh = read_count(usage),
            stored = sl_token_count(usage, "cache_creation_input_tokens", 0),
            cached = sl_token_count(usage, "cache_read_input_tokens", 0);
    return fresh < 0 || stored < 0 || cached < 0 ? -1 : fresh + stored + cached;
}

static void read_reply(sl_value reply, sl_completion *out) {
    sl_value usage = sl_member_value(reply, "usage"), blocks = sl_member_value(reply, "content");
    sl_str stop = sl_member_text(reply, "stop_reason");
    out->input_tokens = input_tokens_in(usage);
    out->output_tokens = sl_token_count(usage, "output_tokens", -1);
    if (!sl_str_equal(stop, SL_STR("end_turn")) && !sl_str_equal(stop, SL_STR("stop_sequence"))) {
        sl_buf_add_cstr(&out->flaw, "the model did not finish: its stop_reason is ");
        sl_buf_add(&out->flaw, stop.bytes ? stop : SL_STR("missing"));
    }
    for (size_t i = 0; sl_is_list(blocks) && i < sl_length(blocks); i++)
        if (sl_str_equal(sl_member_text(sl_list_items(blocks)[i], "type"), SL_STR("text")))
            sl_buf_add(&out->text, sl_member_text(sl_list_items(blocks)[i], "text"));
}

const sl_dialect sl_anthropic_dialect = {.request_id_header = "request-id",
                                         .add_headers = add_headers,
                                         .write_count = write_count,
                                         .write_request = write_request,
                                         .read_count = read_count,
                                         .read_reply = read_reply};
