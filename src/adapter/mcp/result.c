#include "adapter/mcp/result.h"

#include "adapter/mcp/quote.h"
#include "wire/skim.h"

enum {
    ESCAPE_BYTES = 6,
    FIRST_HIGH_SURROGATE = 0xD800,
    FIRST_LOW_SURROGATE = 0xDC00,
    SURROGATES_OF_A_KIND = 0x400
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

/* ---- Reading. ---- */

/* The UTF-16 unit that an escape at this place stands for; 0 if there is none. */
static unsigned long escaped_unit(const char *at) {
    if (at[0] != '\\' || at[1] != 'u' || strspn(at + 2, "0123456789abcdefABCDEF") < 4)
        return 0;
    return strtoul((const char[]){at[2], at[3], at[4], at[5], '\0'}, NULL, 16);
}

static bool is_surrogate_from(unsigned long unit, unsigned long first) {
    return unit >= first && unit < first + SURROGATES_OF_A_KIND;
}

/* `json` ends in NUL. Gives whether it had any. */
static bool replace_lone_surrogates(char *json) {
    bool had_any = false;
    for (char *at = json; (at = strchr(at, '\\')) && at[1] != '\0'; at += 2) {
        unsigned long unit = escaped_unit(at);
        bool is_high = is_surrogate_from(unit, FIRST_HIGH_SURROGATE);
        if (is_high && is_surrogate_from(escaped_unit(at + ESCAPE_BYTES), FIRST_LOW_SURROGATE)) {
            at += ESCAPE_BYTES;
        } else if (is_high || is_surrogate_from(unit, FIRST_LOW_SURROGATE)) {
            memset(at + 2, 'f', 3);
            at[5] = 'd';
            had_any = true;
        }
    }
    return had_any;
}

/* A JavaScript server that shortens a text often cuts an emoji in half. The half becomes U+FFFD,
 * rather than cost the whole reply. */
static bool read_part(sl_ctx *cx, sl_str raw, sl_value *out) {
    if (SL_LIKELY(sl_json_read(cx, raw, SL_JSON_PADDED, out)))
        return true;
    char *mended = cx->error.fault == SL_FAULT_JSON ? strndup(raw.bytes, raw.length) : NULL;
    bool ok = mended && strlen(mended) == raw.length && replace_lone_surrogates(mended) &&
              sl_json_read(cx, sl_str_of(mended), 0, out);
    free(mended);
    return ok;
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
        return read_part(cx, content, out);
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
        return read_part(cx, block[TEXT], &value) && parse_if_json(cx, value, out);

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
    sl_buf shown_code = {0}, shown_message = {0};
    sl_mcp_redact(&shown_code, settings, code);
    sl_mcp_redact(&shown_message, settings, message);
    sl_call_fail(call, sl_buf_str(&shown_code), sl_buf_str(&shown_message), retryable,
                 retry_after_ms);
    sl_buf_free(&shown_code);
    sl_buf_free(&shown_message);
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
        (void)read_part(cx, found[STRUCTURED], &details);
    if (!fail_as_described(call, settings, details)) {
        sl_buf texts = {0}, message = {0};
        (void)read_blocks(cx, found[CONTENT], &blocks);
        (void)add_texts(&texts, blocks);
        if (texts.length > 0)
            sl_mcp_redact(&message, settings, sl_buf_str(&texts));
        else if (!sl_is_null(details))
            sl_mcp_preview(&message, settings, details);
        else
            sl_buf_add(&message, SL_STR("the tool failed, and gave no reason"));
        sl_call_fail(call, SL_STR("TOOL_ERROR"), sl_buf_str(&message), true, 0);
        sl_buf_free(&texts);
        sl_buf_free(&message);
    }
    sl_release(cx, details);
    sl_release(cx, blocks);
}

sl_mcp_refusal sl_mcp_read_refusal(sl_ctx *cx, const sl_mcp_settings *settings, sl_str json) {
    sl_mcp_refusal refusal = {0};
    sl_value error = sl_null();
    (void)read_part(cx, json, &error);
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

/* ---- Replies. ---- */

/* The tool succeeded, but its value cannot be made, as call->cx->error says. */
static void answer_bad_value(sl_call *call, const sl_mcp_settings *settings) {
    sl_error *error = &call->cx->error;
    if (sl_fault_is_catchable(error->fault)) {
        sl_buf why = {0};
        sl_mcp_redact(&why, settings, sl_str_of(error->message));
        sl_error_set(error, SL_FAULT_BAD_OUTPUT, "its result cannot be read: %s",
                     sl_buf_cstr(&why));
        sl_buf_free(&why);
    }
    sl_call_fault(call);
}

/* A reply came that does not tell whether the tool succeeded. An unsafe call is then in doubt: as a
 * failure it could be caught, and the write made again. */
static void answer_unreadable(sl_call *call, sl_rpc_outcome outcome) {
    sl_error *error = &call->cx->error;
    if (outcome == SL_RPC_TOO_LONG)
        sl_error_set(error, SL_FAULT_BAD_OUTPUT,
                     "its reply is longer than %d MiB; ask for less at a time",
                     SL_RPC_MESSAGE_LIMIT >> 20);
    else
        sl_error_set(error, SL_FAULT_BAD_OUTPUT,
                     "its reply is not JSON-RPC with a `result` object or an `error`");
    if (call->tool->effect == SL_EFFECT_UNSAFE)
        sl_call_lose(call, sl_str_of(error->message), true);
    else
        sl_call_fault(call);
}

void sl_mcp_answer(sl_call *call, const sl_mcp_settings *settings, sl_rpc_outcome outcome,
                   sl_str json) {
    sl_str found[RESULT_MEMBER_COUNT];
    sl_value value;
    if (outcome == SL_RPC_ERROR)
        answer_refusal(call, settings, json);
    else if (!sl_json_locate(json, result_members, RESULT_MEMBER_COUNT, found))
        answer_unreadable(call, outcome);
    else if (sl_str_equal(found[IS_ERROR], SL_STR("true")))
        answer_failure(call, settings, found);
    else if (sl_skim_is_given(found[STRUCTURED]) ? read_part(call->cx, found[STRUCTURED], &value)
                                                 : read_content(call->cx, found[CONTENT], &value))
        sl_call_succeed(call, value);
    else
        answer_bad_value(call, settings);
}
