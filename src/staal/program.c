#include "staal/program.h"

#include "base/table.h"
#include "staal/rules/rules.h"
#include "staal/syntax/modules.h"
#include "staal/types/types.h"

/* Each copy of a generic function may make the same mistake again. */
static void drop_repeats(sl_diags *diags) {
    sl_table seen = {0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < diags->list.count; i++) {
        sl_diag *diag = diags->list.items[i];
        const char *key =
            sl_arena_printf(diags->arena, "%u %s %s", diag->span.start, diag->code, diag->message);
        void **slot = key ? sl_table_slot(diags->arena, &seen, sl_str_of(key)) : NULL;
        if (slot && !*slot)
            *slot = diags->list.items[kept++] = diag;
    }
    diags->error_count = diags->list.count = kept;
}

/* Takes the errors and their notes in source order, so that each file is read once for all. */
static void locate_all(st_program *program) {
    sl_diags places = {program->diags.arena};
    for (uint32_t i = 0; i < program->diags.list.count; i++) {
        sl_diag *diag = program->diags.list.items[i];
        (void)SL_PUSH(places.arena, &places.list, diag);
        for (uint32_t j = 0; j < diag->notes.count; j++)
            (void)SL_PUSH(places.arena, &places.list, diag->notes.items[j]);
    }
    sl_diags_sort(&places);
    const st_module *last = NULL;
    sl_source_cursor cursor = {0};
    for (uint32_t i = 0; i < places.list.count; i++) {
        sl_diag *diag = places.list.items[i];
        const st_module *module = st_modules_find(program->modules, diag->span);
        if (module != last)
            cursor = (sl_source_cursor){0};
        last = module;
        diag->position =
            sl_source_seek(&module->source, &cursor, st_module_span(module, diag->span).start);
    }
}

static bool load_and_check(sl_error *error, const char *path, const st_sources *sources,
                           st_program *program) {
    sl_arena *arena = program->diags.arena = &program->frozen.arena;
    program->modules = SL_NEW(arena, st_modules);
    if (!program->modules)
        return sl_error_no_memory(error);
    if (!st_modules_load(error, path, sources, &program->diags, program->modules))
        return false;
    if (program->diags.error_count == 0 && st_check_types(program) && !arena->failed)
        st_check_rules(&program->core, &program->diags);
    drop_repeats(&program->diags);
    sl_diags_sort(&program->diags);
    locate_all(program);
    return !arena->failed || sl_error_no_memory(error);
}

bool st_program_load(sl_error *error, const char *path, st_program **out) {
    return st_program_load_from(error, path, NULL, out);
}

bool st_program_load_from(sl_error *error, const char *path, const st_sources *sources,
                          st_program **out) {
    st_program *program = calloc(1, sizeof *program);
    if (!program)
        return sl_error_no_memory(error);
    sl_ctx_init_frozen(&program->frozen, &program->workspace);
    if (!load_and_check(error, path, sources, program)) {
        st_program_free(program);
        return false;
    }
    *out = program;
    return true;
}

void st_program_free(st_program *program) {
    if (!program)
        return;
    sl_ctx_destroy(&program->frozen);
    sl_workspace_free(&program->workspace);
    free(program);
}

static void render(const st_program *program, sl_diag diag, sl_buf *out, bool colour) {
    const st_module *module = st_modules_find(program->modules, diag.span);
    diag.span = st_module_span(module, diag.span);
    sl_diag_render(out, &module->source, &diag, colour);
}

void st_program_report(const st_program *program, sl_buf *out, bool colour) {
    for (uint32_t i = 0; i < program->diags.list.count; i++) {
        const sl_diag *diag = program->diags.list.items[i];
        render(program, *diag, out, colour);
        for (uint32_t j = 0; j < diag->notes.count; j++)
            render(program, *diag->notes.items[j], out, colour);
    }
    sl_buf_printf(out, "%u error(s)\n", program->diags.error_count);
}

void st_program_locate(const st_program *program, sl_span span, sl_buf *out) {
    const st_module *module = st_modules_find(program->modules, span);
    sl_position position = sl_source_position(&module->source, st_module_span(module, span).start);
    sl_buf_printf(out, "%s:%u:%u", module->source.name, position.line, position.column);
}

const st_function *st_program_find(const st_program *program, sl_str name) {
    for (uint32_t i = 0; i < program->core.functions.count; i++) {
        const st_function *function = program->core.functions.items[i];
        if (function->may_be_entry && sl_str_equal(function->name, name))
            return function;
    }
    return NULL;
}
