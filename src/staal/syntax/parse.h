/* parse.h: the text of one file to its tree. */
#ifndef SL_STAAL_SYNTAX_PARSE_H
#define SL_STAAL_SYNTAX_PARSE_H

#include "base/diag.h"
#include "staal/syntax/tree.h"

/* The tree lives in the diagnostics' arena, and its spans are offsets in `text` plus `base`.
 * An import or a declaration with a mistake is left out, and reported with its first E900 and its
 * first E901, if that comes earlier. */
st_syn_file st_parse_file(sl_str text, uint32_t base, sl_diags *diags);

#endif
