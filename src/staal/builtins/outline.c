#include "staal/builtins/outline.h"

enum {
    VISITS_MAX = 1 << 18
};

void st_outline_key(st_outline *outline, size_t index, sl_str name) {
    st_outline_add(outline, index > 0 ? "," : "");
    sl_json_write_string(&outline->text, name);
    st_outline_add(outline, ":");
}

bool st_outline_is_inside(const st_outline *outline, const st_type *type) {
    for (size_t i = 0; i < outline->depth; i++)
        if (outline->open[i] == type)
            return true;
    return false;
}

bool st_outline_enter(st_outline *outline, const st_type *type) {
    outline->is_too_large |= outline->depth == SL_COUNT(outline->open) ||
                             ++outline->visits > VISITS_MAX || outline->text.length > ST_TEXT_MAX;
    if (!outline->is_too_large)
        outline->open[outline->depth++] = type;
    return !outline->is_too_large;
}

bool st_outline_end(sl_ctx *cx, st_outline *outline, const char *what, sl_value *out) {
    bool ok = (!outline->text.failed || sl_error_no_memory(&cx->error)) &&
              sl_spend(cx, SL_STEPS_PER_VISIT * outline->visits);
    if (ok) {
        ok = !outline->is_too_large && sl_json_read(cx, sl_buf_str(&outline->text), 0, out);
        /* The text is well formed, so only its depth can be wrong. */
        if (!ok && (outline->is_too_large || cx->error.fault == SL_FAULT_JSON))
            sl_error_set(&cx->error, SL_FAULT_NO_TEXT,
                         "the type's %s would have more than %d parts, or be nested more than %d "
                         "deep",
                         what, VISITS_MAX, SL_JSON_READ_DEPTH);
    }
    sl_buf_free(&outline->text);
    return ok;
}
