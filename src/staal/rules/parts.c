#include "staal/rules/parts.h"

enum {
    WRITTEN_STEPS_MAX = 32
};

st_part *st_part_root(sl_arena *arena, const st_variable *parameter) {
    st_part *root = SL_NEW(arena, st_part);
    if (root)
        *root = (st_part){.parameter = parameter, .step = parameter->name};
    return root;
}

st_part *st_part_child(sl_arena *arena, st_part *parent, sl_str step) {
    void **slot = parent ? sl_table_slot(arena, &parent->children, step) : NULL;
    if (!slot || *slot)
        return slot ? *slot : NULL;
    st_part *child = SL_NEW(arena, st_part);
    if (child) {
        *child = (st_part){parent->parameter, parent, step, .next_sibling = parent->first_child};
        *slot = parent->first_child = child;
    }
    return child;
}

static void blind(sl_arena *arena, st_part *part, const st_path *path) {
    for (uint32_t i = 0; i < path->count; i++)
        part = st_part_child(arena, part, path->items[i]);
    if (part)
        part->is_blind = true;
}

st_part *st_part_isolate(sl_arena *arena, const st_part *part) {
    st_path path = {0};
    for (const st_part *at = part; at->parent; at = at->parent)
        path.count++;
    path.items = SL_NEW_ARRAY(arena, sl_str, path.count);
    if (!path.items)
        return NULL;
    for (uint32_t i = path.count; i > 0; i--, part = part->parent)
        path.items[i - 1] = part->step;
    st_part *root = st_part_root(arena, part->parameter);
    blind(arena, root, &path);
    return arena->failed ? NULL : root;
}

st_part **st_blinds_of(sl_arena *arena, const st_function *function) {
    st_part **roots = NULL;
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        const st_variable *parameter = function->parameters.items[i];
        if (parameter->blind_paths.count == 0)
            continue;
        if (!roots && !(roots = SL_NEW_ARRAY(arena, st_part *, function->parameters.count)))
            return NULL;
        roots[i] = st_part_root(arena, parameter);
        for (uint32_t p = 0; p < parameter->blind_paths.count; p++)
            blind(arena, roots[i], &parameter->blind_paths.items[p]);
    }
    return roots;
}

const st_part *st_part_blind_below(const st_part *part) {
    while (!part->is_blind)
        part = part->first_child;
    return part;
}

/* Walks both trees in step, by their own links. */
static const st_part *find_uncovered(const st_part *top, const st_part *cover) {
    for (const st_part *at = top;;) {
        if (!cover || (at->is_blind && !cover->is_blind))
            return st_part_blind_below(at);
        if (cover->is_blind) {
            for (; at != top && !at->next_sibling; at = at->parent)
                cover = cover->parent;
            if (at == top)
                return NULL;
            at = at->next_sibling;
            cover = cover->parent;
        } else {
            at = at->first_child;
        }
        cover = sl_table_get(&cover->children, at->step);
    }
}

const st_part *st_part_uncovered(sl_arena *arena, st_part *part, st_part *const *tree) {
    sl_str address = {(const char *)tree, sizeof *tree};
    if (sl_table_get(&part->covered_by, address))
        return NULL;
    const st_part *uncovered = find_uncovered(part, *tree);
    void **slot = uncovered ? NULL : sl_table_slot(arena, &part->covered_by, address);
    if (slot)
        *slot = part;
    return uncovered;
}

static void write_steps(sl_buf *out, const st_part *part, const st_part *from, int room) {
    if (part->parent != from) {
        if (room > 0)
            write_steps(out, part->parent, from, room - 1);
        sl_buf_add_cstr(out, room > 0 ? "." : "…");
    }
    sl_buf_add(out, part->step);
}

void st_part_write(sl_buf *out, const st_part *part, const st_part *from) {
    write_steps(out, part, from, WRITTEN_STEPS_MAX);
}
