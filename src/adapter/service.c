#include "adapter/service.h"

#include <unistr.h>

enum {
    TARGET_SHOWN_BYTES = 300,
    CHARACTER_BYTES_MAX = 4
};

bool sl_service_new(sl_error *error, size_t size, void **out) {
    *out = calloc(1, size);
    return *out || sl_error_no_memory(error);
}

bool sl_is_utf8(sl_str text) {
    return text.length == 0 || !u8_check((const uint8_t *)text.bytes, text.length);
}

void sl_repair_utf8(char *bytes, size_t length) {
    for (const uint8_t *bad; length > 0 && (bad = u8_check((const uint8_t *)bytes, length));)
        bytes[bad - (const uint8_t *)bytes] = '?';
}

void sl_answer(sl_call *call, const sl_member *members) {
    sl_value answer;
    if (sl_object_of(call->cx, members, &answer))
        sl_call_succeed(call, answer);
    else
        sl_call_fault(call);
}

/* The last word of a message that was cut may be the start of a secret, which holds no space. */
static sl_str whole_words(const sl_error *error) {
    sl_str text = sl_str_of(error->message);
    if (text.length >= SL_ERROR_MESSAGE_SIZE - CHARACTER_BYTES_MAX)
        while (text.length > 0 && text.bytes[--text.length] != ' ')
            continue;
    return text;
}

void sl_answer_mishap(sl_call *call, sl_mishap mishap, const char *cause) {
    sl_str target = sl_asked_text(call, "target"), name = call->tool->name;
    target = target.bytes ? sl_str_clip(target, TARGET_SHOWN_BYTES) : SL_STR("");
    bool is_read = call->tool->effect == SL_EFFECT_PURE;
    sl_error why;
    /* The runtime goes by how a message starts, so the world's words never come first. */
    if (mishap == SL_MISHAP_UNSENT)
        sl_error_set(&why, SL_FAULT_ACTION, SL_NOT_SENT "%s (%.*s)", cause,
                     SL_STR_ARG(target.length > 0 ? target : name));
    else if (mishap == SL_MISHAP_FAILED || is_read)
        sl_error_set(&why, SL_FAULT_ACTION, "%.*s%s%.*s: %s", SL_STR_ARG(name),
                     target.length > 0 ? " " : "", SL_STR_ARG(target), cause);
    else
        sl_error_set(&why, SL_FAULT_ACTION, "%s", cause);
    sl_str message = whole_words(&why);
    sl_repair_utf8(why.message, message.length);
    if (mishap == SL_MISHAP_FAILED || is_read)
        sl_call_fail(call, SL_STR("TOOL_ERROR"), message, false, 0);
    else
        sl_call_lose(call, message, mishap == SL_MISHAP_UNKNOWN);
}
