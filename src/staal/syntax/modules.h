/* modules.h: the files of a program, read and parsed. Everything lives in the diagnostics' arena.
 */
#ifndef SL_STAAL_SYNTAX_MODULES_H
#define SL_STAAL_SYNTAX_MODULES_H

#include "base/diag.h"
#include "base/error.h"
#include "staal/syntax/tree.h"

typedef struct st_module {
    uint32_t index;   /* in the program's modules */
    sl_str path;      /* `a.b`; empty for the first file */
    sl_source source; /* named by the file's path */
    uint32_t base;    /* what its spans add to an offset in its text */
    st_syn_file tree; /* each import leads to its module */
    void *meaning;    /* NULL; the checker's to use */
} st_module;

/* The first file comes first, and the others as they were met; their bases rise. */
typedef struct st_modules {
    SL_VEC(st_module *) list;
} st_modules;

/* Files that are at hand, to be read in the place of the system's. */
typedef struct st_sources {
    sl_source *items;
    uint32_t count, capacity;
} st_sources;

/* Reads a file and all that it imports, each once. Reports E900 and E901, and these E106s: a module
 * that cannot be read, a cycle, an import of the first file, a path imported twice by one file, two
 * imports with one alias, and an alias that is also the name of a declaration of its file.
 * Fails only if the first file cannot be read (SL_FAULT_USAGE) or memory runs out.
 * `sources` may be NULL. */
bool st_modules_load(sl_error *error, const char *path, const st_sources *sources, sl_diags *diags,
                     st_modules *out);

/* The module that a span lies in. */
const st_module *st_modules_find(const st_modules *modules, sl_span span);

/* The same place, as offsets in the text of the module that it lies in. */
static inline sl_span st_module_span(const st_module *module, sl_span span) {
    return (sl_span){span.start - module->base, span.end - module->base};
}

/* What was written there. */
sl_str st_modules_text(const st_modules *modules, sl_span span);

#endif
