#include "effect/writes.h"

#include <stdio.h>

#include "value/dict.h"
#include "value/json.h"

enum {
    PREVIEW_BYTES = 240,
    LONG_FIELDS = 3 /* how many fit in a preview */
};

/* Gives false, having marked the cut, if there is no room for another item. */
static bool begin_item(sl_buf *out, size_t index, size_t stop) {
    if (index > 0)
        sl_buf_add_char(out, ',');
    if (out->length < stop)
        return true;
    sl_buf_add(out, SL_STR("…"));
    return false;
}

static void preview_fields(sl_buf *out, sl_value object, size_t limit, size_t stop) {
    size_t count = sl_object_count(object), cursor = 0;
    size_t share = limit / (count > 0 && count < LONG_FIELDS ? count : LONG_FIELDS);
    const sl_value *key, *value;
    sl_buf_add_char(out, '{');
    for (size_t i = 0; (value = sl_object_next(object, &cursor, &key)) && begin_item(out, i, stop);
         i++) {
        sl_json_preview(out, *key, share);
        sl_buf_add_char(out, ':');
        sl_json_preview(out, *value, share);
    }
    sl_buf_add_char(out, '}');
}

void sl_preview_arguments(sl_buf *out, const sl_value *arguments, size_t count, size_t limit) {
    size_t stop = out->length + limit;
    for (size_t i = 0; i < count && begin_item(out, i, stop); i++) {
        if (sl_is_object(arguments[i]))
            preview_fields(out, arguments[i], limit / count, stop);
        else
            sl_json_preview(out, arguments[i], limit / count);
    }
}

/* The arguments are kept as text: holding the values would keep them from being changed in place.
 */
void sl_writes_add(sl_writes *writes, int64_t serial, const sl_call *call) {
    writes->count++;
    if (writes->listed == SL_WRITES_LISTED)
        return;
    sl_write *write = &writes->first[writes->listed++];
    *write = (sl_write){serial, call->tool};
    sl_buf text = {0};
    sl_preview_arguments(&text, call->arguments, call->argument_count, PREVIEW_BYTES);
    sl_str kept = sl_str_clip(sl_str_of(sl_buf_cstr(&text)), sizeof write->arguments - sizeof "…");
    (void)snprintf(write->arguments, sizeof write->arguments, "%.*s%s", SL_STR_ARG(kept),
                   kept.length < text.length ? "…" : "");
    sl_buf_free(&text);
}

void sl_writes_settle(sl_writes *writes, int64_t serial, sl_write_state state) {
    writes->count -= state == SL_WRITE_UNSENT;
    writes->succeeded += state == SL_WRITE_SUCCEEDED;
    for (size_t i = 0; i < writes->listed; i++) {
        sl_write *write = &writes->first[i];
        if (write->serial != serial)
            continue;
        write->state = state;
        if (state == SL_WRITE_UNSENT)
            memmove(write, write + 1, (--writes->listed - i) * sizeof *write);
        return;
    }
}
