#include "value/json_layout.h"

enum {
    TREE_SIZE_MAX = 1024,
    BREADTH_MAX = 32
};

sl_json_layout *sl_json_layout_follow(sl_json_layout *layout, sl_str key) {
    sl_json_layout **link = &layout->next;
    for (unsigned tried = 0; *link && tried < BREADTH_MAX; tried++, link = &(*link)->sibling) {
        sl_json_layout *found = *link;
        if (sl_str_equal(sl_string_of(&found->key), key)) {
            *link = found->sibling;
            found->sibling = layout->next;
            layout->next = found;
            return found;
        }
    }
    return NULL;
}

bool sl_json_layout_learn(sl_ctx *cx, sl_json_tree *tree, const sl_value *keys, sl_value object) {
    size_t count = sl_length(object);
    if (sl_tag_of(object) != SL_TAG_RECORD || tree->size + count > TREE_SIZE_MAX)
        return true;
    const sl_record *record = object.as.record;
    uint8_t order[SL_RECORD_MAX];
    sl_json_layout *layout = &tree->root;
    for (size_t i = 0; i < count; i++) {
        size_t slot = (size_t)(sl_object_find(object, keys[i]) - record->values);
        order[slot] = (uint8_t)i;
        if (!sl_json_layout_follow(layout, sl_string_of(&keys[i]))) {
            sl_json_layout *longer = sl_alloc_lasting(cx, sizeof *longer);
            if (!longer)
                return false;
            *longer = (sl_json_layout){
                .key = record->shape->keys[slot], .sibling = layout->next, .parent = layout};
            layout->next = longer;
            tree->size++;
        }
        layout = layout->next;
    }
    if (layout->shape) /* known already, but written with escapes */
        return true;
    uint8_t *kept = sl_alloc_lasting(cx, count);
    if (!kept)
        return false;
    layout->shape = record->shape;
    layout->order = memcpy(kept, order, count);
    return true;
}
