/* Reports mistakes, once each, and makes the texts that go into their messages. */
#include "staal/types/checker.h"

enum {
    SUGGESTED_MISTAKES = 100
};

/* A copy of a generic function meets again each mistake of the original, with other types in its
 * message. So there the place and the code are enough to make a repeat. */
static bool is_repeat(st_checker *checker, const sl_diag_kind *kind, sl_span span) {
    uintptr_t key[] = {(uintptr_t)kind, span.start, span.end};
    void **slot = st_key_slot(checker, &checker->reported, (sl_str){(char *)key, sizeof key});
    if (!slot || (*slot && checker->site.arguments))
        return true;
    *slot = checker;
    return false;
}

static void note_copy(st_checker *checker, sl_diag *diag) {
    const st_site *site = &checker->site;
    sl_buf text = {0};
    for (uint32_t i = 0; i < site->function->type_parameters.count; i++) {
        sl_buf_printf(&text, "%s%.*s as ", i > 0 ? ", " : "",
                      SL_STR_ARG(site->function->type_parameters.items[i]->name.text));
        st_type_write(&text, site->arguments[i]);
    }
    sl_diag_note(&checker->program->diags, diag, site->origin, "`%.*s` is used here with %s",
                 SL_STR_ARG(site->function->name.text), st_keep(checker, &text));
}

/* Whether a mistake of this phase is kept. It then ousts those of later phases. */
static bool admit(st_checker *checker, st_phase phase) {
    sl_diags *diags = &checker->program->diags;
    if (phase < checker->last_phase) {
        checker->last_phase = phase;
        checker->mistakes = diags->error_count = diags->list.count = 0;
    }
    checker->mistakes++;
    return phase == checker->last_phase;
}

SL_PRINTF(5, 0)
static void vreport(st_checker *checker, st_phase phase, const sl_diag_kind *kind, sl_span span,
                    const char *format, va_list arguments) {
    if (checker->is_surveying || !admit(checker, phase) || is_repeat(checker, kind, span))
        return;
    sl_diag *diag = sl_diag_vadd(&checker->program->diags, kind, span, format, arguments);
    if (checker->site.arguments)
        note_copy(checker, diag);
}

bool st_report(st_checker *checker, const sl_diag_kind *kind, sl_span span, const char *format,
               ...) {
    bool is_of_name = kind == &E100 || kind == &E102 || kind == &E106 || kind == &E107;
    st_phase phase = is_of_name ? ST_PHASE_NAMES : checker->phase;
    /* A misspelt variable has no type and misleads nothing, so it need hide no other mistake. */
    if (kind == &E100 && checker->frame)
        phase = checker->last_phase;
    va_list arguments;
    va_start(arguments, format);
    vreport(checker, phase, kind, span, format, arguments);
    va_end(arguments);
    return false;
}

bool st_report_in(st_checker *checker, st_phase phase, sl_span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vreport(checker, phase, &E101, span, format, arguments);
    va_end(arguments);
    return false;
}

const char *st_keep(st_checker *checker, sl_buf *text) {
    const char *kept = sl_arena_copy(checker->arena, sl_buf_str(text));
    checker->arena->failed |= text->failed;
    sl_buf_free(text);
    return kept ? kept : "";
}

const char *st_spell(st_checker *checker, const st_type *type) {
    sl_buf text = {0};
    st_type_write(&text, type);
    return st_keep(checker, &text);
}

const char *st_suggest(st_checker *checker, const sl_nearest *nearest) {
    sl_buf text = {0};
    if (sl_nearest_is_likely(nearest) && !sl_str_equal(nearest->names[0], nearest->wanted))
        sl_buf_printf(&text, "; did you mean `%.*s`?", SL_STR_ARG(nearest->names[0]));
    return st_keep(checker, &text);
}

const char *st_suggest_in(st_checker *checker, sl_str owner, sl_str name) {
    sl_buf text = {0};
    sl_buf_printf(&text, "; did you mean `%.*s.%.*s`?", SL_STR_ARG(owner), SL_STR_ARG(name));
    return st_keep(checker, &text);
}

bool st_wants_suggestions(const st_checker *checker) {
    return !checker->is_surveying && checker->mistakes < SUGGESTED_MISTAKES;
}
