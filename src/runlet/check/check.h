/* check.h: resolves a tree's names, and refuses what the schemas prove wrong. */
#ifndef SL_RUNLET_CHECK_CHECK_H
#define SL_RUNLET_CHECK_CHECK_H

#include "base/diag.h"
#include "effect/catalog.h"
#include "runlet/syntax/tree.h"

typedef struct rl_input {
    sl_str name;
    const sl_schema *schema;
} rl_input;

/* What a program may name, besides the intrinsics. A tool replaces an intrinsic of its name. */
typedef struct rl_environment {
    const sl_catalog *catalog;
    const rl_input *inputs;
    size_t input_count;
    sl_workspace *workspace;
    bool keeps_written_order;
} rl_environment;

/* Fills in the checker's fields of the tree, and adds errors and warnings to `diags`. */
void rl_check(rl_tree *tree, const sl_source *source, const rl_environment *environment,
              sl_diags *diags);

#endif
