/* program.h: a Staal program, from its first file to a checked core. */
#ifndef SL_STAAL_PROGRAM_H
#define SL_STAAL_PROGRAM_H

#include "base/diag.h"
#include "staal/core/core.h"

struct st_sources;

typedef struct st_program {
    sl_ctx frozen; /* its arena holds everything below */
    sl_workspace workspace;
    sl_diags diags; /* the program is valid if there are none */
    struct st_modules *modules;
    st_core core;
} st_program;

/* Reads the file and what it imports, and checks them. A wrong program is not a failure: see
 * `diags`. A first file that cannot be read is SL_FAULT_USAGE. */
bool st_program_load(sl_error *error, const char *path, st_program **out);
/* Likewise, but the files are those of `sources`, which it copies. */
bool st_program_load_from(sl_error *error, const char *path, const struct st_sources *sources,
                          st_program **out);
void st_program_free(st_program *program);

/* Appends each error, with its source line and its notes, and then how many there are. */
void st_program_report(const st_program *program, sl_buf *out, bool colour);

/* Appends the `file:line:column` of a span's start. */
void st_program_locate(const st_program *program, sl_span span, sl_buf *out);

/* The function that may be an entry under this name; NULL if there is none. */
const st_function *st_program_find(const st_program *program, sl_str name);

#endif
