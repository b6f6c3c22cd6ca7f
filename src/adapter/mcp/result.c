#include "adapter/mcp/result.h"

#include "adapter/mcp/quote.h"
#include "wire/skim.h"

enum {
    PREVIEW_BYTES = 1000
};

enum {
    CONTENT,
    STRUCTURED,
    IS_ERROR,
    RESULT_MEMBER_COUNT
};

static const sl_json_member result_members[RESULT_MEMBER_COUNT] = {
    [CONTENT] = SL_JSON_MEMBER(SL_JSON_TOP, "content"),
    [STRUCTURED] = SL_JSON_MEMBER(SL_JSON_TOP, "structuredContent"),
    [IS_ERROR] = SL_JSON_MEMBER(SL_JSON_TOP, "isError"),
};

enum {
    TYPE,
    TEXT,
    BLOCK_MEMBER_COUNT
};

static const sl_json_member block_members[BLOCK_MEMBER_COUNT] = {
    [TYPE] = SL_JSON_MEMBER(SL_JSON_TOP, "type"),
    [TEXT] = SL_JSON_MEMBER(SL_JSON_TOP, "text"),
};

/* The reply came but tells nothing, as call->cx->error says. An unsafe call is then in doubt: as a
 * failure it could be caught, and the write made again. */
static void answer_unreadable(sl_call *call, const sl_mcp_settings *settings) {
    sl_ctx *cx = call->cx;
    if (!sl_fault_is_catchable(cx->error.fault)) {
        sl_call_fault(call);
        return;
    }
    sl_buf why = {0};
    sl_buf_printf(&why, "the reply from %.*s cannot be read: ", SL_STR_ARG(call->tool->name));
    sl_mcp_redact(&why, settings, sl_str_of(cx->error.message));
    if (call->tool->effect == SL_EFFECT_UNSAFE) {
        sl_call_lose(call, sl_buf_str(&why), true);
    } else {
        sl_error_set(&cx->error, SL_FAULT_BAD_OUTPUT, "%s", sl_buf_cstr(&why));
        sl_call_fault(call);
    }
    sl_buf_free(&why);
}

/* ---- Values. ---- */

/* Takes `text`. */
static bool parse_if_json(sl_ctx *cx, sl_value text, sl_value *out) {
    sl_str json = sl_skim_trim(sl_string_of(&text));
    if (sl_skim_opens_with(json, '{') || sl_skim_opens_with(json, '[')) {
        bool is_parsed = sl_json_read(cx, json, 0, out);
        if (is_parsed || !sl_fault_is_catchable(cx->error.fault)) {
            sl_release(cx, text);
            return is_parsed;
        }
    }
    *out = text;
    return true;
}

/* Appends the texts of the text blocks, a line feed between them, and gives how many there are. */
static size_t add_texts(sl_buf *out, sl_value blocks) {
    size_t count = 0;
    for (size_t i = 0; i < sl_length(blocks); i++) {
        const sl_value *type = sl_object_get(sl_list_items(blocks)[i], SL_STR("type"));
        const sl_value *text = sl_object_get(sl_list_items(blocks)[i], SL_STR("text"));
        if (!type || !sl_string_equal(*type, sl_short(SL_STR("text"))) || !text ||
            !sl_is_string(*text))
            continue;
        if (count++ > 0)
            sl_buf_add_char(out, '\n');
        sl_buf_add(out, sl_string_of(text));
    }
    return count;
}

/* The blocks as a List, which is empty if there are none. */
static bool read_blocks(sl_ctx *cx, sl_str content, sl_value *out) {
    if (sl_skim_opens_with(content, '['))
        return sl_json_read(cx, content, SL_JSON_PADDED, out);
    if (sl_skim_is_given(content))
        return sl_fail(cx, SL_FAULT_BAD_OUTPUT, "its `content` is not a list");
    *out = sl_empty_list();
    return true;
}

/* Text alone is a String. Anything else stays the List of blocks, to be passed on as it is. */
static bool read_content(sl_ctx *cx, sl_str content, sl_value *out) {
    sl_str block[BLOCK_MEMBER_COUNT];
    sl_value value;
    if (sl_json_locate(sl_skim_items(content), block_members, BLOCK_MEMBER_COUNT, block) &&
        block[TYPE].bytes && sl_json_is_string(block[TYPE], SL_STR("text")) &&
        sl_skim_opens_with(block[TEXT], '"'))
        return sl_json_read(cx, block[TEXT], SL_JSON_PADDED, &value) &&
               parse_if_json(cx, value, out);

    if (!read_blocks(cx, content, &value))
        return false;
    sl_buf text = {0};
    bool ok = true;
    if (add_texts(&text, value) < sl_length(value))
        *out = sl_retain(value);
    else
        ok = text.failed ? sl_error_no_memory(&cx->error)
                         : sl_string_new(cx, sl_buf_str(&text), out);
    sl_buf_free(&text);
    sl_release(cx, value);
    return ok;
}

/* ---- Failures. ---- */

static void fail(sl_call *call, const sl_mcp_settings *settings, sl_str code, sl_str message,
                 bool retryable, int64_t retry_after_ms) {
    sl_buf redacted = {0};
    sl_mcp_redact(&redacted, settings, message);
    sl_call_fail(call, code, sl_buf_str(&redacted), retryable, retry_after_ms);
    sl_buf_free(&redacted);
}

/* Whether `details` had the form of a failure, which has then been given. */
static bool fail_as_described(sl_call *call, const sl_mcp_settings *settings, sl_value details) {
    const sl_value *code = sl_object_get(details, SL_STR("code"));
    const sl_value *message = sl_object_get(details, SL_STR("message"));
    const sl_value *retryable = sl_object_get(details, SL_STR("retryable"));
    const sl_value *wait = sl_object_get(details, SL_STR("retry_after_ms"));
    if (!code || !(sl_is_string(*code) || sl_is_integer(*code)) || !message ||
        !sl_is_string(*message) || !retryable || !sl_is_boolean(*retryable))
        return false;
    char digits[SL_NUMBER_TEXT_SIZE];
    sl_str code_text =
        sl_is_string(*code) ? sl_string_of(code) : sl_integer_text(code->as.integer, digits);
    bool has_wait = wait && sl_is_integer(*wait) && wait->as.integer > 0;
    fail(call, settings, code_text, sl_string_of(message), retryable->as.bits,
         has_wait ? wait->as.integer : 0);
    return true;
}

/* The tool has said that it failed, so a part of the reply that cannot be read is only left out. */
static void answer_failure(sl_call *call, const sl_mcp_settings *settings, const sl_str *found) {
    sl_ctx *cx = call->cx;
    sl_value details = sl_null(), blocks = sl_empty_list();
    if (found[STRUCTURED].bytes)
        (void)sl_json_read(cx, found[STRUCTURED], SL_JSON_PADDED, &details);
    if (!fail_as_described(call, settings, details)) {
        sl_buf message = {0};
        (void)read_blocks(cx, found[CONTENT], &blocks);
        (void)add_texts(&message, blocks);
        if (message.length == 0 && !sl_is_null(details))
            sl_json_preview(&message, details, PREVIEW_BYTES);
        if (message.length == 0)
            sl_buf_add(&message, SL_STR("the tool failed, and gave no reason"));
        fail(call, settings, SL_STR("TOOL_ERROR"), sl_buf_str(&message), true, 0);
        sl_buf_free(&message);
    }
    sl_release(cx, details);
    sl_release(cx, blocks);
}

sl_mcp_refusal sl_mcp_read_refusal(sl_ctx *cx, const sl_mcp_settings *settings, sl_str json) {
    sl_mcp_refusal refusal = {0};
    sl_value error = sl_null();
    (void)sl_json_read(cx, json, SL_JSON_PADDED, &error);
    const sl_value *code = sl_object_get(error, SL_STR("code"));
    const sl_value *message = sl_object_get(error, SL_STR("message"));
    if (message && sl_is_string(*message))
        sl_mcp_redact(&refusal.message, settings, sl_string_of(message));
    else
        sl_mcp_quote(&refusal.message, settings, json);
    if (code && sl_is_integer(*code)) {
        refusal.code = code->as.integer;
        sl_buf_printf(&refusal.message, " (JSON-RPC error %lld)", (long long)refusal.code);
    }
    sl_release(cx, error);
    return refusal;
}

static void answer_refusal(sl_call *call, const sl_mcp_settings *settings, sl_str json) {
    sl_mcp_refusal refusal = sl_mcp_read_refusal(call->cx, settings, json);
    /* These blame the request, and the same request would get them again. */
    bool is_final = refusal.code == SL_RPC_PARSE_ERROR || refusal.code == SL_RPC_INVALID_REQUEST ||
                    refusal.code == SL_RPC_METHOD_NOT_FOUND ||
                    refusal.code == SL_RPC_INVALID_PARAMS;
    sl_call_fail(call, SL_STR("TOOL_ERROR"), sl_buf_str(&refusal.message), !is_final, 0);
    sl_buf_free(&refusal.message);
}

/* False if the call is still to be answered, with call->cx->error. */
static bool answer_result(sl_call *call, const sl_mcp_settings *settings, sl_str json) {
    sl_ctx *cx = call->cx;
    sl_str found[RESULT_MEMBER_COUNT];
    if (!sl_json_locate(json, result_members, RESULT_MEMBER_COUNT, found))
        return sl_fail(cx, SL_FAULT_BAD_OUTPUT, "its `result` is not a JSON object");
    if (sl_str_equal(found[IS_ERROR], SL_STR("true"))) {
        answer_failure(call, settings, found);
        return true;
    }
    sl_value value;
    bool ok = sl_skim_is_given(found[STRUCTURED])
                  ? sl_json_read(cx, found[STRUCTURED], SL_JSON_PADDED, &value)
                  : read_content(cx, found[CONTENT], &value);
    if (ok)
        sl_call_succeed(call, value);
    return ok;
}

void sl_mcp_answer(sl_call *call, const sl_mcp_settings *settings, sl_rpc_outcome outcome,
                   sl_str json) {
    sl_error *error = &call->cx->error;
    switch (outcome) {
    case SL_RPC_RESULT:
        if (answer_result(call, settings, json))
            return;
        break;
    case SL_RPC_ERROR:
        answer_refusal(call, settings, json);
        return;
    case SL_RPC_TOO_LONG:
        sl_error_set(error, SL_FAULT_BAD_OUTPUT, "it is longer than %d MiB; ask for less at a time",
                     SL_RPC_MESSAGE_LIMIT >> 20);
        break;
    default:
        sl_error_set(error, SL_FAULT_BAD_OUTPUT, "it is not a JSON-RPC response");
    }
    answer_unreadable(call, settings);
}
