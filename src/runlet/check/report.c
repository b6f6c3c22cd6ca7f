/* report.c: the pieces that the checker's messages and fixes are made of. */
#include <ctype.h>

#include "runlet/check/checker.h"
#include "value/json.h"

enum {
    MAX_REPORTS_PER_PASS = 50,
    WORK_PER_REPORT = 500,
    SHOWN_TEXT_BYTES = 80,
    SHOWN_SCHEMA_BYTES = 600,
    HYPHENATED_REACH_BYTES = 128
};

bool rl_may_report(rl_checker *c) {
    if (c->diags->list.count - c->pass_start >= MAX_REPORTS_PER_PASS)
        return false;
    rl_spend(c, WORK_PER_REPORT); /* a fold may make it again and again */
    return true;
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

void rl_advise(rl_checker *c, sl_diag *diag, const char *format, ...) {
    if (!diag)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *advice = or_empty(sl_arena_vprintf(c->arena, format, arguments));
    va_end(arguments);
    diag->message = or_empty(sl_arena_printf(c->arena, "%s%s", diag->message, advice));
}

void rl_offer_fix(rl_checker *c, sl_diag *diag, sl_span span, const char *description,
                  const char *format, ...) {
    if (!diag)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *replacement = or_empty(sl_arena_vprintf(c->arena, format, arguments));
    va_end(arguments);
    sl_diag_fix(c->diags, diag, span, sl_str_of(replacement), description);
}

void rl_list_candidates(rl_checker *c, sl_diag *diag, const sl_nearest *nearest) {
    for (uint32_t i = 0; i < nearest->count; i++)
        sl_diag_candidate(c->diags, diag, nearest->names[i]);
}

bool rl_suggest(rl_checker *c, sl_diag *diag, const sl_nearest *nearest, sl_span span) {
    rl_list_candidates(c, diag, nearest);
    if (!sl_nearest_is_likely(nearest))
        return false;
    rl_advise(c, diag, "; did you mean `%s`?", rl_shown(c, nearest->names[0]));
    if (span.end > span.start)
        sl_diag_fix(c->diags, diag, span, nearest->names[0], "correct the spelling");
    return true;
}

void rl_advise_nearest(rl_checker *c, sl_diag *diag, const char *lead, const sl_nearest *nearest) {
    for (uint32_t i = 0; i < nearest->count; i++)
        rl_advise(c, diag, "%s`%s`", i == 0 ? lead : ", ", rl_shown(c, nearest->names[i]));
}

sl_nearest rl_nearest_properties(rl_checker *c, const sl_schema *schema, sl_str wanted) {
    sl_nearest nearest = {.wanted = wanted};
    for (uint32_t i = 0; i < sl_schema_variant_count(schema); i++) {
        const sl_schema *variant = sl_schema_variant(schema, i);
        uint32_t count = variant->kind == SL_SCHEMA_OBJECT ? variant->count : 0;
        rl_spend(c, count / 16);
        for (uint32_t j = 0; j < count; j++)
            sl_nearest_offer(&nearest, variant->properties[j].name);
    }
    return nearest;
}

void rl_explain_span(rl_checker *c, const sl_diag *diag, sl_span span) {
    if (diag)
        (void)SL_PUSH(c->arena, &c->explanations, (rl_explanation){diag, span});
}

const char *rl_shown(rl_checker *c, sl_str text) {
    sl_str shown = sl_str_clip(text, SHOWN_TEXT_BYTES);
    const char *line_end = memchr(shown.bytes, '\n', shown.length);
    if (line_end)
        shown.length = (size_t)(line_end - shown.bytes);
    return or_empty(sl_arena_printf(c->arena, "%.*s%s", SL_STR_ARG(shown),
                                    shown.length < text.length ? "…" : ""));
}

const char *rl_shown_source(rl_checker *c, sl_span span) {
    return rl_shown(c, rl_source_text(c, span));
}

/* Frees the buffer. */
static const char *keep(rl_checker *c, sl_buf *text) {
    const char *kept = or_empty(sl_arena_copy(c->arena, sl_buf_str(text)));
    c->arena->failed |= text->failed;
    sl_buf_free(text);
    return kept;
}

const char *rl_shown_schema(rl_checker *c, const sl_schema *schema) {
    sl_buf text = {0};
    sl_schema_write(&text, schema, SHOWN_SCHEMA_BYTES, false);
    return keep(c, &text);
}

const char *rl_quoted(rl_checker *c, sl_str text) {
    sl_buf literal = {0};
    sl_json_write_string(&literal, text);
    return keep(c, &literal);
}

static bool continues_name(char byte, bool over_dots) {
    return !isascii(byte) || isalnum(byte) || byte == '_' || byte == '-' ||
           (over_dots && byte == '.');
}

sl_span rl_hyphenated_span(const rl_checker *c, sl_span span, bool over_dots) {
    sl_str text = c->source->text;
    sl_span grown = span;
    while (grown.start > 0 && continues_name(text.bytes[grown.start - 1], over_dots))
        if (span.start - --grown.start == HYPHENATED_REACH_BYTES)
            return span;
    while (grown.end < text.length && continues_name(text.bytes[grown.end], over_dots))
        if (++grown.end - span.end == HYPHENATED_REACH_BYTES)
            return span;
    return grown;
}
