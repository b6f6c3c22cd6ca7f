/* diag.h: mistakes found in a source, collected so that checking can go on. */
#ifndef SL_BASE_DIAG_H
#define SL_BASE_DIAG_H

#include "base/arena.h"
#include "base/buf.h"
#include "base/source.h"

typedef enum sl_severity {
    SL_SEVERITY_ERROR,
    SL_SEVERITY_WARNING,
    SL_SEVERITY_NOTE /* belongs to another diagnostic, and has no code */
} sl_severity;

/* One row of a language's table of codes. */
typedef struct sl_diag_kind {
    const char *code;
    sl_severity severity;
    const char *title, *explanation;
} sl_diag_kind;

/* Ends an explanation with two programs. */
#define SL_EXAMPLE(wrong, right) "\n\nWrong:\n" wrong "\n\nRight:\n" right

/* An edit that a machine can apply. The fixes of one diagnostic are alternatives, best first. */
typedef struct sl_fix {
    sl_span span;
    const char *replacement, *description;
} sl_fix;

typedef struct sl_diag {
    const char *code, *title;
    sl_severity severity;
    sl_span span;
    sl_position position; /* of the span's start; zero until sl_diags_locate */
    const char *message;  /* complete by itself: it gives the real type or the right spelling */
    SL_VEC(sl_fix) fixes;
    SL_VEC(const char *) candidates;
    /* Other places that explain it. Each is located and rendered like any diagnostic, with the
     * source that it lies in. */
    SL_VEC(struct sl_diag *) notes;
} sl_diag;

/* Everything lives in the arena, whose `failed` tells whether any of it was lost. */
typedef struct sl_diags {
    sl_arena *arena;
    SL_VEC(sl_diag *) list;
    uint32_t error_count;
} sl_diags;

/* NULL when out of memory; the functions below accept that. */
SL_PRINTF(4, 5)
sl_diag *sl_diag_add(sl_diags *diags, const sl_diag_kind *kind, sl_span span, const char *format,
                     ...);
SL_PRINTF(4, 0)
sl_diag *sl_diag_vadd(sl_diags *diags, const sl_diag_kind *kind, sl_span span, const char *format,
                      va_list arguments);
/* These copy their texts. */
SL_PRINTF(4, 5)
void sl_diag_note(sl_diags *diags, sl_diag *diag, sl_span span, const char *format, ...);
void sl_diag_fix(sl_diags *diags, sl_diag *diag, sl_span span, sl_str replacement,
                 const char *description);
void sl_diag_candidate(sl_diags *diags, sl_diag *diag, sl_str name);

/* Whether the text is UTF-8. If not, says what is wrong with it; `base` is added to the span. */
bool sl_diag_check_encoding(sl_diags *diags, const sl_diag_kind *kind, sl_str text, uint32_t base);

/* Into source order; stable. */
void sl_diags_sort(sl_diags *diags);

/* Sorts them and sets each one's `position`, reading the source once for all. */
void sl_diags_locate(sl_diags *diags, const sl_source *source);

/* The heading, the quoted line with a caret under the span, and the fixes; ends in a line feed.
 * Whatever a terminal would act on or hide is made visible. The cost does not grow with the source
 * once the diagnostic is located. */
void sl_diag_render(sl_buf *out, const sl_source *source, const sl_diag *diag, bool colour);

#endif
