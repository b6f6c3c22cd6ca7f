/* types.h: resolves a program's names, checks its types, and builds its core. */
#ifndef SL_STAAL_TYPES_TYPES_H
#define SL_STAAL_TYPES_TYPES_H

#include "staal/program.h"

/* The program's modules are loaded and have no errors. Gives true if it built a core that the
 * safety rules can check, which may still have errors; false if an earlier phase found a
 * mistake, or if memory ran out, as the arena then shows. */
bool st_check_types(st_program *program);

#endif
