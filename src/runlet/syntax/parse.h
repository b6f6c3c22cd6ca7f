/* parse.h: Runlet source to a tree. */
#ifndef SL_RUNLET_SYNTAX_PARSE_H
#define SL_RUNLET_SYNTAX_PARSE_H

#include "base/diag.h"
#include "runlet/syntax/tree.h"

/* Gives the tree, in diags->arena and borrowing the text; or NULL, with errors in `diags` unless
 * the arena has failed. With `heal`, each repair made is a warning. */
rl_tree *rl_parse(const sl_source *source, bool heal, sl_diags *diags);

/* Whether the text is one name token; a reserved word is one too. */
bool rl_is_word(sl_str text);
bool rl_is_reserved(sl_str word);

#endif
