/* The phases of checking. Each runs only if those before it left the declarations usable. */
#include "staal/types/types.h"

#include "staal/types/checker.h"

static void expand_alias(st_checker *checker, st_symbol *alias) {
    alias->type = st_resolve(checker, alias->declaration->type);
}

static bool is_clean_since(const st_checker *checker, uint32_t mistakes) {
    return checker->mistakes == mistakes && !checker->arena->failed;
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

static bool run_phases(st_checker *checker) {
    if (!st_make_plain_types(checker))
        return false;
    st_define_built_in_types(checker);
    st_declare_names(checker);
    if (!is_clean_since(checker, 0))
        return false;
    st_declare_providers(checker);
    uint32_t mistakes = checker->mistakes;
    st_settle_all(checker, ST_SYMBOL_ALIAS, expand_alias);
    if (!is_clean_since(checker, mistakes))
        return false;
    st_define_records(checker);
    st_spread_holdings(checker);
    st_declare_functions(checker);
    st_declare_libraries(checker);
    if (checker->arena->failed)
        return false;
    mistakes = checker->mistakes;
    st_compute_constants(checker);
    if (!is_clean_since(checker, mistakes))
        return false;
    check_bodies(checker);
    return !checker->arena->failed;
}

bool st_check_types(st_program *program) {
    st_checker checker = {.program = program, .arena = &program->frozen.arena};
    bool has_core = run_phases(&checker);
    sl_buf_free(&checker.key);
    return has_core;
}
