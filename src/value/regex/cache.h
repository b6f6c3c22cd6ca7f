/* cache.h: parsed patterns and their compiled forms, which are made when first needed.
 * The workspace owns them. When it holds too many it drops them all, so a pattern is valid only
 * until the next one is looked up. */
#ifndef SL_VALUE_REGEX_CACHE_H
#define SL_VALUE_REGEX_CACHE_H

#include "value/regex/chain.h"
#include "value/regex/emit.h"
#include "value/value.h"

/* A pattern compiled for one alphabet. */
typedef struct sl_re_program {
    sl_re_alphabet alphabet;
    sl_re2 *forms[SL_RE_FORM_COUNT];
    bool is_chain;
    sl_re_chain chain;
} sl_re_program;

typedef struct sl_re_pattern {
    sl_str text;
    sl_re_tree tree;
    sl_re_span *spans;                /* room for the groups of one match */
    sl_re_program *ascii, *non_ascii; /* by the kind of subject */
    sl_arena arena;
} sl_re_pattern;

/* These give NULL on failure. */
sl_re_pattern *sl_re_pattern_of(sl_ctx *cx, sl_str text);
sl_re_program *sl_re_program_of(sl_ctx *cx, sl_re_pattern *pattern, bool is_ascii);
sl_re2 *sl_re_form_of(sl_ctx *cx, sl_re_program *program, sl_re_form form);

/* Brings a program up to date with its alphabet. */
void sl_re_program_refresh(sl_re_program *program);

#endif
