#include "adapter/script/script.h"

#include "value/json.h"
#include "value/members.h"

enum {
    BYTES_PER_TOKEN = 4
};

struct sl_script {
    sl_tool count, reply;
    sl_model_tools tools;
    const sl_script_response *responses;
    size_t response_count, first_unused;
    bool is_used[];
};

/* Of the request as it is counted: with 0 for its limit on output. */
static int64_t tokens_in(sl_value request, sl_str json) {
    char room[SL_NUMBER_TEXT_SIZE];
    sl_str limit = sl_integer_text(sl_member_value(request, "max_output_tokens").as.integer, room);
    return (int64_t)((json.length - (limit.length - 1) + BYTES_PER_TOKEN - 1) / BYTES_PER_TOKEN);
}

static const sl_script_response *use_response(sl_script *script, sl_str json) {
    while (script->first_unused < script->response_count && script->is_used[script->first_unused])
        script->first_unused++;
    for (size_t i = script->first_unused; i < script->response_count; i++) {
        sl_str when = script->responses[i].when;
        if (!script->is_used[i] &&
            (when.length == 0 || memmem(json.bytes, json.length, when.bytes, when.length))) {
            script->is_used[i] = true;
            return &script->responses[i];
        }
    }
    return NULL;
}

static void give_output(sl_call *call, const sl_script_response *response, int64_t counted) {
    int64_t input_tokens = response->has_input_tokens ? response->input_tokens : counted;
    sl_value reply;
    if (sl_object_of(call->cx,
                     SL_MEMBERS({"output", response->value},
                                {"input_tokens", sl_integer(input_tokens)},
                                {"output_tokens", sl_integer(response->output_tokens)}),
                     &reply))
        sl_call_succeed(call, reply);
    else
        sl_call_fault(call);
}

static void refuse(sl_call *call, sl_str why) {
    sl_call_fail(call, SL_STR("PROVIDER_ERROR"), why, false, 0);
}

static void answer_reply(sl_call *call, sl_str json) {
    sl_script *script = SL_CONTAINER_OF(call->tool, sl_script, reply);
    const sl_script_response *response = use_response(script, json);
    if (!response && script->first_unused == script->response_count)
        refuse(call, SL_STR("the script has no response left"));
    else if (!response)
        refuse(call, SL_STR("no response that the script has left fits the request by its `when`"));
    else if (response->answer == SL_SCRIPT_ERROR)
        refuse(call, sl_string_of(&response->value));
    else if (response->answer == SL_SCRIPT_UNAVAILABLE)
        sl_call_lose(call, sl_string_of(&response->value), false);
    else
        give_output(call, response, tokens_in(call->arguments[0], json));
}

static void answer_count(sl_call *call, sl_str json) {
    sl_call_succeed(call, sl_integer(tokens_in(call->arguments[0], json)));
}

static void answer_from_json(sl_call *call, void (*answer)(sl_call *call, sl_str json)) {
    sl_buf json = {0};
    if (sl_json_write(call->cx, &json, call->arguments[0]))
        answer(call, sl_buf_str(&json));
    else
        sl_call_fault(call);
    sl_buf_free(&json);
}

static void start_count(sl_call *call) {
    answer_from_json(call, answer_count);
}

static void start_reply(sl_call *call) {
    answer_from_json(call, answer_reply);
}

/* So that a resumed run goes on at the right place in the script. */
static void pass_over_response(sl_call *call) {
    sl_buf json = {0};
    if (sl_json_write(call->cx, &json, call->arguments[0]))
        use_response(SL_CONTAINER_OF(call->tool, sl_script, reply), sl_buf_str(&json));
    sl_buf_free(&json);
}

bool sl_script_open(sl_error *error, const sl_script_response *responses, size_t count,
                    sl_script **out) {
    static const sl_adapter counter = {.start = start_count},
                            replier = {.start = start_reply, .replayed = pass_over_response};
    sl_script *script = calloc(1, sizeof *script + count * sizeof *script->is_used);
    if (!script)
        return sl_error_no_memory(error);
    script->count = (sl_tool){SL_STR("script.count"), .adapter = &counter};
    script->reply = (sl_tool){SL_STR("script.reply"), .adapter = &replier};
    script->tools = (sl_model_tools){&script->count, &script->reply};
    script->responses = responses;
    script->response_count = count;
    *out = script;
    return true;
}

const sl_model_tools *sl_script_tools(const sl_script *script) {
    return &script->tools;
}

void sl_script_close(sl_script *script) {
    free(script);
}
