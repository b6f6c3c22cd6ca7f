#include "value/describe.h"

#include "base/nearest.h"
#include "value/dict.h"
#include "value/json.h"

enum {
    PREVIEW_BYTES = 80,
    KEY_PREVIEW_BYTES = 40,
    KEYS_LISTED = 16,
    KEYS_COMPARED = 64,
    STEPS_PER_KEY = 32
};

static sl_description describe(sl_value value, bool with_kind) {
    sl_buf text = {0};
    if (with_kind)
        sl_buf_printf(&text, "the %s ", sl_kind_name(sl_kind_of(value)));
    sl_json_preview(&text, value, PREVIEW_BYTES);
    sl_description description = {{0}};
    sl_str clipped = sl_str_clip(sl_buf_str(&text), sizeof description.text - 1);
    memcpy(description.text, clipped.bytes, clipped.length);
    sl_buf_free(&text);
    return description;
}

sl_description sl_describe(sl_value value) {
    return describe(value, !sl_is_null(value));
}

sl_description sl_show(sl_value value) {
    return describe(value, false);
}

bool sl_fail_no_key(sl_ctx *cx, sl_value object, sl_value key) {
    sl_buf wanted = {0}, present = {0};
    sl_nearest nearest = {.wanted = sl_string_of(&key)};
    const sl_value *other;
    size_t count = 0;
    for (size_t cursor = 0; count < KEYS_COMPARED && sl_object_next(object, &cursor, &other);
         count++) {
        sl_nearest_offer(&nearest, sl_string_of(other));
        if (count <= KEYS_LISTED)
            sl_buf_add_cstr(&present, count == 0 ? "it has " : ", ");
        if (count < KEYS_LISTED)
            sl_json_preview(&present, *other, KEY_PREVIEW_BYTES);
    }
    cx->steps_left -= (int64_t)count * STEPS_PER_KEY;
    sl_buf_add_cstr(&present, count == 0 ? "it is empty" : count > KEYS_LISTED ? "…" : "");
    sl_json_preview(&wanted, key, PREVIEW_BYTES);
    if (sl_nearest_is_likely(&nearest))
        sl_buf_printf(&present, ". Did you mean \"%.*s\"?",
                      SL_STR_ARG(sl_str_clip(nearest.names[0], PREVIEW_BYTES)));
    else
        sl_buf_printf(&present, ". If the key may be absent, test first: %s in value",
                      sl_buf_cstr(&wanted));
    sl_error_set(&cx->error, SL_FAULT_NO_KEY, "the Object has no key %s: %s", sl_buf_cstr(&wanted),
                 sl_buf_cstr(&present));
    sl_buf_free(&wanted);
    sl_buf_free(&present);
    return false;
}
