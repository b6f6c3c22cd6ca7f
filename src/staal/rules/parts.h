/* parts.h: trees of paths into parameters, such as `user.card.pin`, and which of them are blind.
 * They live in the arena given. A path may be of any length, so nothing recurses along one. */
#ifndef SL_STAAL_RULES_PARTS_H
#define SL_STAAL_RULES_PARTS_H

#include "base/table.h"
#include "staal/core/core.h"

typedef struct st_part {
    const st_variable *parameter;
    struct st_part *parent; /* NULL for the whole parameter */
    sl_str step;
    bool is_blind;
    sl_table children;
    struct st_part *first_child, *next_sibling;
    sl_table covered_by;         /* by their addresses, the callees' trees known to cover this */
    struct st_promise *promises; /* the `blind_to` entries that name it */
} st_part;

/* These give NULL when out of memory, and accept that. */
st_part *st_part_root(sl_arena *arena, const st_variable *parameter);
st_part *st_part_child(sl_arena *arena, st_part *parent, sl_str step);

/* The root of a new tree in which only this path is blind. */
st_part *st_part_isolate(sl_arena *arena, const st_part *part);

/* For each parameter, the tree of its `@blind` paths, or NULL. NULL itself if none has any. */
st_part **st_blinds_of(sl_arena *arena, const st_function *function);

/* The first blind path at or below a part of such a tree. */
const st_part *st_part_blind_below(const st_part *part);

/* A blind path at or below `part` that a parameter with this tree, given `part`, does not blind.
 * NULL if there is none. */
const st_part *st_part_uncovered(sl_arena *arena, st_part *part, st_part *const *tree);

/* Appends the path. With `from`, only the steps below that; else its parameter's name comes first.
 */
void st_part_write(sl_buf *out, const st_part *part, const st_part *from);

#endif
