/* parse.h: Runlet source to a tree. */
#ifndef SL_RUNLET_SYNTAX_PARSE_H
#define SL_RUNLET_SYNTAX_PARSE_H

#include "base/diag.h"
#include "runlet/syntax/tree.h"

enum {
    RL_MAX_SOURCE_BYTES = 16 << 20,
    RL_MAX_NESTING = 64,
    RL_MAX_MISTAKES = 1000 /* that are repaired, or listed at one stage */
};

/* Gives the tree, in diags->arena and borrowing the text; or NULL, with errors in `diags` unless
 * the arena has failed. With `heal`, each repair made is a warning.
 * A number literal out of range is an error that leaves a tree, so that checking can go on. */
rl_tree *rl_parse(const sl_source *source, bool heal, sl_diags *diags);

/* Whether the text is one name token; a reserved word is one too. */
bool rl_is_word(sl_str text);
bool rl_is_reserved(sl_str word);

#endif
