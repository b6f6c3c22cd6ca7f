#include "staal/syntax/modules.h"

#include "base/table.h"
#include "os/file.h"
#include "staal/codes.h"
#include "staal/syntax/parse.h"

enum {
    PROGRAM_MAX_BYTES = 256 << 20,
    CYCLE_NAMES_SHOWN = 8
};

/* A module, and how far the walk through its imports has come. */
typedef struct visit {
    st_module module;
    uint32_t next_import;
    struct visit *importer;
    bool is_finished;
} visit;

typedef struct loader {
    sl_arena *arena;
    sl_diags *diags;
    st_modules *modules;
    sl_str folder;   /* of the first file, with its last slash */
    sl_table visits; /* by the file's path */
    uint32_t next_base;
    const st_sources *sources;
} loader;

/* Gives the import that had the name already, if any. */
static const st_syn_import *claim(loader *l, sl_table *table, sl_str name, st_syn_import *import) {
    void **slot = sl_table_slot(l->arena, table, name);
    const st_syn_import *earlier = slot ? *slot : NULL;
    if (slot && !earlier)
        *slot = import;
    return earlier;
}

static void check_imports(loader *l, const st_syn_file *file) {
    sl_table paths = {0}, aliases = {0};
    for (uint32_t i = 0; i < file->imports.count; i++) {
        st_syn_import *import = &file->imports.items[i];
        st_name path = import->path.whole, alias = import->alias;
        sl_diag *diag = NULL;
        const st_syn_import *earlier = claim(l, &paths, path.text, import);
        if (earlier) {
            diag = sl_diag_add(l->diags, &E106, path.span,
                               "`%.*s` is imported twice; list all of its names in one import",
                               SL_STR_ARG(path.text));
        } else {
            earlier = claim(l, &aliases, alias.text, import);
            if (earlier)
                diag = sl_diag_add(l->diags, &E106, alias.span,
                                   "two imports are called `%.*s`; rename one with `as`",
                                   SL_STR_ARG(alias.text));
        }
        if (earlier)
            sl_diag_note(l->diags, diag, earlier->span, "this is the first");
    }
    for (uint32_t i = 0; i < file->declarations.count && aliases.count > 0; i++) {
        const st_syn_declaration *declaration = file->declarations.items[i];
        bool is_method = declaration->function && declaration->function->owner.text.length > 0;
        st_name name = declaration->name;
        const st_syn_import *import =
            is_method || name.text.length == 0 ? NULL : sl_table_get(&aliases, name.text);
        if (!import)
            continue;
        sl_diag *diag = sl_diag_add(l->diags, &E106, import->alias.span,
                                    "`%.*s` names both this module and a declaration; rename the "
                                    "module with `as`",
                                    SL_STR_ARG(name.text));
        sl_diag_note(l->diags, diag, name.span, "this is the declaration");
    }
}

static bool read_source(sl_error *error, const loader *l, const char *name, sl_file *out) {
    *out = (sl_file){0};
    if (!l->sources)
        return sl_file_read(error, name, out);
    for (uint32_t i = 0; !out->text.bytes && i < l->sources->count; i++)
        if (strcmp(l->sources->items[i].name, name) == 0)
            out->text = l->sources->items[i].text;
    return out->text.bytes || sl_error_set(error, SL_FAULT_USAGE, "there is no file %s", name);
}

/* Borrows the file's name. */
static visit *load(sl_error *error, loader *l, const char *name, sl_str path) {
    sl_file file;
    if (!read_source(error, l, name, &file))
        return NULL;
    /* One more, so that the end of a file is not the start of the next. */
    size_t size = file.text.length + 1;
    if (size > PROGRAM_MAX_BYTES - l->next_base) {
        sl_file_free(&file);
        sl_error_set(error, SL_FAULT_USAGE, "cannot read %s: a program may have %d MiB in all",
                     name, PROGRAM_MAX_BYTES >> 20);
        return NULL;
    }
    sl_str text = {sl_arena_copy(l->arena, file.text), file.text.length};
    sl_file_free(&file);
    visit *loaded = SL_NEW(l->arena, visit);
    void **slot = sl_table_slot(l->arena, &l->visits, sl_str_of(name));
    if (!text.bytes || !loaded || !slot || !SL_PUSH(l->arena, &l->modules->list, &loaded->module)) {
        sl_error_no_memory(error);
        return NULL;
    }
    *slot = loaded;
    loaded->module = (st_module){l->modules->list.count - 1,
                                 path,
                                 {name, text},
                                 l->next_base,
                                 st_parse_file(text, l->next_base, l->diags)};
    l->next_base += (uint32_t)size;
    check_imports(l, &loaded->module.tree);
    return loaded;
}

static char *file_of(loader *l, sl_str path) {
    char *name =
        sl_arena_printf(l->arena, "%.*s%.*s.staal", SL_STR_ARG(l->folder), SL_STR_ARG(path));
    for (size_t i = 0; name && i < path.length; i++)
        if (path.bytes[i] == '.')
            name[l->folder.length + i] = '/';
    return name;
}

static void report_cycle(loader *l, const visit *from, const visit *target, sl_span span) {
    if (!target->importer) {
        sl_diag_add(l->diags, &E106, span,
                    "%s is the program's first file, which cannot be imported; move what is shared "
                    "into a module of its own",
                    target->module.source.name);
        return;
    }
    sl_buf chain = {0};
    for (int shown = 0; from != target && shown < CYCLE_NAMES_SHOWN; shown++) {
        sl_buf_printf(&chain, "`%.*s`, which is imported by ", SL_STR_ARG(from->module.path));
        from = from->importer;
    }
    sl_str path = target->module.path;
    sl_diag_add(l->diags, &E106, span,
                "imports cannot form a cycle: `%.*s` is imported by %s%s`%.*s`", SL_STR_ARG(path),
                sl_buf_cstr(&chain), from == target ? "" : "others, and those by ",
                SL_STR_ARG(path));
    sl_buf_free(&chain);
}

/* Gives the module whose imports are to be followed next. */
static visit *follow(loader *l, visit *from, st_syn_import *import) {
    st_name path = import->path.whole;
    const char *name = file_of(l, path.text);
    if (!name)
        return from;
    visit *target = sl_table_get(&l->visits, sl_str_of(name));
    if (target) {
        if (!target->is_finished)
            report_cycle(l, from, target, path.span);
        import->module = &target->module;
        return from;
    }
    sl_error error;
    target = load(&error, l, name, path.text);
    if (!target) {
        sl_diag_add(l->diags, &E106, path.span, "%s", error.message);
        return from;
    }
    import->module = &target->module;
    target->importer = from;
    return target;
}

bool st_modules_load(sl_error *error, const char *path, const st_sources *sources, sl_diags *diags,
                     st_modules *out) {
    const char *name = sl_arena_copy(diags->arena, sl_str_of(path));
    if (!name)
        return sl_error_no_memory(error);
    const char *slash = strrchr(name, '/');
    loader l = {diags->arena,
                diags,
                out,
                {name, slash ? (size_t)(slash + 1 - name) : 0},
                .sources = sources};
    visit *current = load(error, &l, name, SL_STR(""));
    if (!current)
        return false;
    while (current && !l.arena->failed) {
        st_syn_file *file = &current->module.tree;
        if (current->next_import < file->imports.count) {
            current = follow(&l, current, &file->imports.items[current->next_import++]);
        } else {
            current->is_finished = true;
            current = current->importer;
        }
    }
    return !l.arena->failed || sl_error_no_memory(error);
}

const st_module *st_modules_find(const st_modules *modules, sl_span span) {
    uint32_t first = 0, after = modules->list.count;
    while (after - first > 1) {
        uint32_t middle = first + (after - first) / 2;
        if (modules->list.items[middle]->base <= span.start)
            first = middle;
        else
            after = middle;
    }
    return modules->list.items[first];
}

sl_str st_modules_text(const st_modules *modules, sl_span span) {
    const st_module *module = st_modules_find(modules, span);
    return sl_source_slice(&module->source, st_module_span(module, span));
}
