/* The order of checking: what a step needs, those before it have declared. */
#include "staal/types/types.h"

#include "staal/types/checker.h"

static void expand_alias(st_checker *checker, st_symbol *alias) {
    alias->type = st_resolve(checker, alias->declaration->type);
}

/* Checking a body may add copies of generic functions to the end of the list. */
static void check_bodies(st_checker *checker) {
    for (uint32_t i = 0; i < checker->pending.count && !checker->arena->failed; i++) {
        st_pending next = checker->pending.items[i];
        st_frame frame;
        checker->site = next.site;
        st_check_body(checker, &frame, next.function, &next.site.function->syntax->body);
    }
}

static void compute_constants(st_checker *checker) {
    checker->phase = ST_PHASE_CONSTANTS;
    st_compute_constants(checker);
    checker->phase = ST_PHASE_TYPES;
}

static void expand_aliases(st_checker *checker) {
    st_settle_all(checker, ST_SYMBOL_ALIAS, expand_alias);
}

bool st_check_types(st_program *program) {
    static void (*const steps[])(st_checker *) = {
        st_define_built_in_types, st_declare_names,   st_declare_providers, expand_aliases,
        st_define_records,        st_spread_holdings, st_declare_functions, st_declare_libraries,
        compute_constants,        check_bodies};
    st_checker checker = {.program = program,
                          .arena = &program->frozen.arena,
                          .phase = ST_PHASE_TYPES,
                          .last_phase = ST_PHASE_TYPES};
    bool has_types = st_make_plain_types(&checker);
    for (size_t i = 0; has_types && i < SL_COUNT(steps) && !checker.arena->failed; i++)
        steps[i](&checker);
    sl_buf_free(&checker.key);
    return !checker.arena->failed && checker.last_phase == ST_PHASE_TYPES;
}
