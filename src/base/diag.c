#include "base/diag.h"

#include <unistr.h>

SL_PRINTF(4, 0)
static sl_diag *new_diag(sl_arena *arena, const sl_diag_kind *kind, sl_span span,
                         const char *format, va_list arguments) {
    sl_diag *diag = SL_NEW(arena, sl_diag);
    const char *message = sl_arena_vprintf(arena, format, arguments);
    if (!diag || !message)
        return NULL;
    *diag = (sl_diag){.code = kind->code,
                      .title = kind->title,
                      .severity = kind->severity,
                      .span = span,
                      .message = message};
    return diag;
}

sl_diag *sl_diag_vadd(sl_diags *diags, const sl_diag_kind *kind, sl_span span, const char *format,
                      va_list arguments) {
    /* Counted first, so that an error lost for want of memory still makes the source invalid. */
    diags->error_count += kind->severity == SL_SEVERITY_ERROR;
    sl_diag *diag = new_diag(diags->arena, kind, span, format, arguments);
    return diag && SL_PUSH(diags->arena, &diags->list, diag) ? diag : NULL;
}

sl_diag *sl_diag_add(sl_diags *diags, const sl_diag_kind *kind, sl_span span, const char *format,
                     ...) {
    va_list arguments;
    va_start(arguments, format);
    sl_diag *diag = sl_diag_vadd(diags, kind, span, format, arguments);
    va_end(arguments);
    return diag;
}

void sl_diag_note(sl_diags *diags, sl_diag *diag, sl_span span, const char *format, ...) {
    static const sl_diag_kind kind = {.severity = SL_SEVERITY_NOTE};
    va_list arguments;
    va_start(arguments, format);
    sl_diag *note = diag ? new_diag(diags->arena, &kind, span, format, arguments) : NULL;
    va_end(arguments);
    if (note)
        (void)SL_PUSH(diags->arena, &diag->notes, note);
}

void sl_diag_fix(sl_diags *diags, sl_diag *diag, sl_span span, sl_str replacement,
                 const char *description) {
    if (!diag || !description)
        return;
    sl_fix fix = {span, sl_arena_copy(diags->arena, replacement),
                  sl_arena_copy(diags->arena, sl_str_of(description))};
    if (fix.replacement && fix.description)
        (void)SL_PUSH(diags->arena, &diag->fixes, fix);
}

void sl_diag_candidate(sl_diags *diags, sl_diag *diag, sl_str name) {
    const char *copy = diag ? sl_arena_copy(diags->arena, name) : NULL;
    if (copy)
        (void)SL_PUSH(diags->arena, &diag->candidates, copy);
}

/* With a byte order mark, or starting with two ASCII characters. */
static bool is_utf16(sl_str text) {
    const char *bytes = text.bytes;
    return sl_str_starts_with(text, SL_STR("\xFF\xFE")) ||
           sl_str_starts_with(text, SL_STR("\xFE\xFF")) ||
           (text.length >= 4 && !bytes[0] != !bytes[1] && !bytes[0] == !bytes[2] &&
            !bytes[1] == !bytes[3]);
}

bool sl_diag_check_encoding(sl_diags *diags, const sl_diag_kind *kind, sl_str text, uint32_t base) {
    if (is_utf16(text)) {
        sl_diag_add(diags, kind, (sl_span){base, base},
                    "the program is in UTF-16; save it as UTF-8");
        return false;
    }
    const uint8_t *bytes = (const uint8_t *)text.bytes;
    const uint8_t *bad = text.length > 0 ? u8_check(bytes, text.length) : NULL;
    if (bad) {
        uint32_t start = base + (uint32_t)(bad - bytes);
        sl_diag_add(diags, kind, (sl_span){start, start + 1},
                    "the byte 0x%02X is not valid UTF-8; save the program as UTF-8", *bad);
    }
    return !bad;
}

/* A merge sort, since qsort is not stable. `spare` has room for half of the list. */
static void sort(sl_diag **list, uint32_t count, sl_diag **spare) {
    if (count < 2)
        return;
    uint32_t half = count / 2;
    sort(list, half, spare);
    sort(list + half, count - half, spare);
    memcpy(spare, list, half * sizeof(sl_diag *));
    for (uint32_t left = 0, right = half, to = 0; left < half; to++) {
        bool right_first = right < count && list[right]->span.start < spare[left]->span.start;
        list[to] = right_first ? list[right++] : spare[left++];
    }
}

void sl_diags_sort(sl_diags *diags) {
    uint32_t count = diags->list.count;
    sl_diag **spare = count > 1 ? SL_NEW_ARRAY(diags->arena, sl_diag *, count / 2) : NULL;
    if (spare)
        sort(diags->list.items, count, spare);
}

void sl_diags_locate(sl_diags *diags, const sl_source *source) {
    sl_diags_sort(diags);
    sl_source_cursor cursor = {0};
    for (uint32_t i = 0; i < diags->list.count; i++) {
        sl_diag *diag = diags->list.items[i];
        diag->position = sl_source_seek(source, &cursor, diag->span.start);
    }
}
