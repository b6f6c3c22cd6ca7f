#include "value/regex/cache.h"

#include "value/regex.h"

enum {
    SLOT_BITS = 9,
    SLOT_COUNT = 1 << SLOT_BITS,
    PATTERNS_MAX = SLOT_COUNT / 2,
    /* RE2 is allowed this much for each program, and seldom uses more than a few kilobytes. */
    PROGRAM_BYTES = 512 << 10,
    PROGRAM_BYTES_PER_SIZE = 2048,
    RESERVED_MAX_BYTES = 160 << 20,
    STEPS_TO_PARSE_BYTE = 100,
    STEPS_TO_COMPILE = 10000,
    STEPS_TO_COMPILE_TEST = 600,
    STEPS_TO_COMPILE_SIZE = 1000
};

typedef struct sl_regex_cache {
    sl_re_pattern *slots[SLOT_COUNT];
    size_t count, reserved_bytes;
} sl_regex_cache;

static void free_forms(sl_re_program *program) {
    for (size_t form = 0; program && form < SL_RE_FORM_COUNT; form++) {
        sl_re2_free(program->forms[form]);
        program->forms[form] = NULL;
    }
}

static void free_pattern(sl_re_pattern *pattern) {
    if (!pattern)
        return;
    free_forms(pattern->ascii);
    free_forms(pattern->non_ascii);
    sl_arena_free(&pattern->arena);
    free(pattern);
}

static void clear(sl_regex_cache *cache) {
    for (size_t i = 0; i < SLOT_COUNT; i++)
        free_pattern(cache->slots[i]);
    *cache = (sl_regex_cache){0};
}

void sl_regex_cache_free(sl_regex_cache *cache) {
    if (cache)
        clear(cache);
    free(cache);
}

/* Hashes only the two ends. Patterns made to collide cost at worst a pass over a small table. */
static inline sl_re_pattern **slot_of(sl_regex_cache *cache, sl_str text) {
    uint64_t first = 0, last = 0;
    if (text.length >= sizeof first) {
        memcpy(&first, text.bytes, sizeof first);
        memcpy(&last, text.bytes + text.length - sizeof last, sizeof last);
    } else {
        first = sl_short(text).head;
    }
    const uint64_t odd = 0x9E3779B97F4A7C15U;
    size_t at = ((first + text.length) * odd + last) * odd >> (64 - SLOT_BITS);
    while (cache->slots[at] && !sl_str_equal(cache->slots[at]->text, text))
        at = (at + 1) % SLOT_COUNT;
    return &cache->slots[at];
}

static bool parse(sl_error *error, sl_re_pattern *pattern, sl_str text) {
    pattern->text = (sl_str){sl_arena_copy(&pattern->arena, text), text.length};
    if (!pattern->text.bytes)
        return sl_error_no_memory(error);
    if (!sl_re_parse(error, &pattern->arena, pattern->text, &pattern->tree))
        return false;
    pattern->spans = SL_NEW_ARRAY(&pattern->arena, sl_re_span, pattern->tree.group_count + 1);
    return pattern->spans || sl_error_no_memory(error);
}

static inline sl_re_pattern *find(sl_workspace *workspace, sl_str text) {
    sl_regex_cache *cache = workspace->regexes;
    if (cache && cache->reserved_bytes > RESERVED_MAX_BYTES)
        clear(cache);
    return cache ? *slot_of(cache, text) : NULL;
}

static sl_re_pattern *add(sl_error *error, sl_workspace *workspace, sl_str text) {
    if (!workspace->regexes)
        workspace->regexes = calloc(1, sizeof *workspace->regexes);
    sl_regex_cache *cache = workspace->regexes;
    sl_re_pattern *pattern = cache ? calloc(1, sizeof *pattern) : NULL;
    if (!pattern) {
        sl_error_no_memory(error);
        return NULL;
    }
    if (!parse(error, pattern, text)) {
        free_pattern(pattern);
        return NULL;
    }
    if (cache->count == PATTERNS_MAX)
        clear(cache);
    cache->count++;
    *slot_of(cache, text) = pattern;
    return pattern;
}

bool sl_regex_check(sl_error *error, sl_workspace *workspace, sl_str pattern) {
    return find(workspace, pattern) || add(error, workspace, pattern);
}

sl_re_pattern *sl_re_pattern_of(sl_ctx *cx, sl_str text) {
    sl_re_pattern *pattern = find(cx->workspace, text);
    if (SL_LIKELY(pattern))
        return pattern;
    bool is_read = text.length <= SL_RE_PATTERN_MAX_BYTES;
    if (!sl_spend(cx, text.length * (is_read ? STEPS_TO_PARSE_BYTE : 1)))
        return NULL;
    return add(&cx->error, cx->workspace, text);
}

void sl_re_program_refresh(sl_re_program *program) {
    free_forms(program);
    program->is_chain = sl_re_chain_init(&program->chain, &program->alphabet);
}

sl_re_program *sl_re_program_of(sl_ctx *cx, sl_re_pattern *pattern, bool is_ascii) {
    const sl_re_tree *tree = &pattern->tree;
    sl_re_program **place = is_ascii ? &pattern->ascii : &pattern->non_ascii;
    if (SL_LIKELY(*place) ||
        !sl_spend(cx, STEPS_TO_COMPILE + (size_t)STEPS_TO_COMPILE_TEST * tree->test_count))
        return *place;
    sl_re_program *program = SL_NEW(&pattern->arena, sl_re_program);
    if (!program || !(is_ascii ? sl_re_alphabet_init_ascii : sl_re_alphabet_init_growing)(
                        &program->alphabet, &pattern->arena, tree)) {
        sl_error_no_memory(&cx->error);
        return NULL;
    }
    sl_re_program_refresh(program);
    *place = program;
    return program;
}

sl_re2 *sl_re_form_of(sl_ctx *cx, sl_re_program *program, sl_re_form form) {
    if (SL_LIKELY(program->forms[form]))
        return program->forms[form];
    /* RE2 takes quadratic time over a long row of optional parts. */
    size_t size = program->alphabet.tree->root->size;
    if (!sl_spend(cx, STEPS_TO_COMPILE + size * (STEPS_TO_COMPILE_SIZE + size)))
        return NULL;
    size_t max_bytes = PROGRAM_BYTES + PROGRAM_BYTES_PER_SIZE * size;
    sl_buf source = {0};
    sl_re_emit(&source, &program->alphabet, form);
    if (!source.failed)
        program->forms[form] = sl_re2_new(source.bytes, source.length, max_bytes);
    sl_buf_free(&source);
    cx->workspace->regexes->reserved_bytes += max_bytes;
    if (!program->forms[form])
        sl_error_set(&cx->error, SL_FAULT_PATTERN,
                     "the pattern is too large to compile; write * or + for its largest count");
    return program->forms[form];
}
