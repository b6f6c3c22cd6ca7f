/* json_layout.h: the orders in which a context has seen the keys of records, to predict the next.
 * Layouts form trees, in which a path spells the keys of an object as they were written. They last
 * as long as their context and borrow their keys from its shapes. The trees are bounded in size and
 * breadth, and an object that they do not know is merely slower to read, so no text can abuse them.
 */
#ifndef SL_VALUE_JSON_LAYOUT_H
#define SL_VALUE_JSON_LAYOUT_H

#include "value/value.h"

typedef struct sl_json_layout {
    sl_value key;                /* the last of the path */
    struct sl_json_layout *next; /* the likeliest of those that have one more key */
    struct sl_json_layout *sibling, *parent;
    const sl_shape *shape; /* NULL if no record has ended here */
    const uint8_t *order;  /* for each key of the shape, its position in the text */
} sl_json_layout;

enum {
    SL_JSON_TREE_BITS = 5
};

typedef struct sl_json_tree {
    sl_json_layout root;
    size_t size;
} sl_json_tree;

typedef struct sl_json_layouts {
    sl_json_tree trees[1 << SL_JSON_TREE_BITS];
} sl_json_layouts;

/* Objects found under equal keys tend to be alike, so that key picks their tree. */
static inline sl_json_tree *sl_json_tree_under(sl_json_layouts *layouts, uint64_t key_head) {
    uint64_t hash = (key_head & ~(uint64_t)SL_TAG_COUNTED) * 0x9E3779B97F4A7C15U;
    return &layouts->trees[hash >> (64 - SL_JSON_TREE_BITS)];
}

/* The layout with this one's keys and then `key`, which becomes the likeliest; NULL if unknown. */
sl_json_layout *sl_json_layout_follow(sl_json_layout *layout, sl_str key);

/* Remembers that `object` was written with these keys, if it is a record and the tree has room. */
bool sl_json_layout_learn(sl_ctx *cx, sl_json_tree *tree, const sl_value *keys, sl_value object);

#endif
