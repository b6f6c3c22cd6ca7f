/* check.c: runs the passes in order. */
#include "runlet/check/checker.h"

/* Several times what a plain pass over the program needs. See rl_spend. */
enum {
    BASE_WORK = 250000,
    WORK_PER_SOURCE_BYTE = 4
};

static void check_schemas(rl_checker *c, rl_tree *tree) {
    rl_check_expression(c, tree->body);
}

static bool is_explained(const rl_checker *c, const sl_diag *diag) {
    for (uint32_t i = 0; i < c->explanations.count; i++) {
        const rl_explanation *explanation = &c->explanations.items[i];
        if (explanation->diag != diag && diag->span.start >= explanation->span.start &&
            diag->span.start < explanation->span.end)
            return true;
    }
    return false;
}

/* Beside an error, the checker's warnings are noise, and so is advice on what it explains. */
static void drop_noise(rl_checker *c, uint32_t first) {
    sl_diags *diags = c->diags;
    uint32_t kept = first;
    for (uint32_t i = first; i < diags->list.count; i++) {
        sl_diag *diag = diags->list.items[i];
        if (diag->severity != SL_SEVERITY_ERROR)
            continue;
        if (is_explained(c, diag)) {
            diag->message = "this is part of a name with a hyphen; mending that mends this";
            diag->fixes.count = diag->candidates.count = 0;
        }
        diags->list.items[kept++] = diag;
    }
    diags->list.count = kept;
}

void rl_check(rl_tree *tree, const sl_source *source, const rl_environment *environment,
              sl_diags *diags) {
    static const struct {
        void (*run)(rl_checker *c, rl_tree *tree);
        bool needs_valid_tree;
    } passes[] = {
        {rl_resolve_names, false},     {check_schemas, false},   {rl_warn_of_unused, true},
        {rl_warn_of_idle_forms, true}, {rl_warn_of_races, true}, {rl_warn_of_backspaces, true},
        {rl_keep_written_order, true},
    };
    rl_checker c = {diags->arena, source, environment, diags};
    uint32_t first = diags->list.count;
    for (size_t i = 0; i < SL_COUNT(passes) && !c.arena->failed; i++) {
        if (passes[i].needs_valid_tree && diags->error_count > 0)
            break;
        c.pass_start = diags->list.count;
        c.work_left = BASE_WORK + WORK_PER_SOURCE_BYTE * (int64_t)source->text.length;
        passes[i].run(&c, tree);
    }
    if (diags->error_count > 0)
        drop_noise(&c, first);
    sl_diags_sort(diags);
}
