/* tree.h: a parsed pattern, with its flags resolved. It lives in an arena, and borrows its names
 * from the pattern's text. Whatever parses is small enough to compile. */
#ifndef SL_VALUE_REGEX_TREE_H
#define SL_VALUE_REGEX_TREE_H

#include "base/arena.h"
#include "base/error.h"
#include "value/regex/set.h"

enum {
    SL_RE_PATTERN_MAX_BYTES = 1000,
    SL_RE_DEPTH_MAX = 250,
    SL_RE_SIZE_MAX = 20000,
    SL_RE_COPIES_MAX = 1000, /* RE2's bound on the product of nested counts */
    SL_RE_UNBOUNDED = INT32_MAX
};

typedef enum sl_re_kind {
    SL_RE_CHARACTER,
    SL_RE_ASSERTION,
    SL_RE_SEQUENCE,
    SL_RE_CHOICE,
    SL_RE_CAPTURE,
    SL_RE_REPEAT
} sl_re_kind;

typedef enum sl_re_assertion {
    SL_RE_TEXT_START,
    SL_RE_TEXT_END,
    SL_RE_LINE_START,
    SL_RE_LINE_END,
    SL_RE_WORD_BOUNDARY,
    SL_RE_NOT_WORD_BOUNDARY
} sl_re_assertion;

typedef struct sl_re_node {
    sl_re_kind kind;
    union {
        uint32_t set; /* an index into the tree's sets */
        sl_re_assertion assertion;
        uint32_t group;
        struct {
            uint32_t min, max;
            bool lazy;
        } repeat;
    } as;
    struct sl_re_node *child, *next;
    uint32_t depth;
    uint32_t size;   /* characters and assertions, with counted repeats written out */
    uint32_t width;  /* likewise, but plain text counts once: about the most threads at one place */
    uint32_t copies; /* the largest product of counts on nested groups */
} sl_re_node;

typedef struct sl_re_name {
    sl_str name;
    uint32_t group;
} sl_re_name;

typedef struct sl_re_tree {
    sl_re_node *root;
    SL_VEC(const sl_re_set *) sets;
    SL_VEC(sl_re_name) names;
    uint32_t test_count;  /* the sets and all their members */
    uint32_t group_count; /* without group 0 */
    bool has_word_boundary, is_unbounded;
} sl_re_tree;

/* How many times a repeat's operand is written out. */
static inline uint32_t sl_re_copies_of(const sl_re_node *repeat) {
    uint32_t max = repeat->as.repeat.max;
    uint32_t count = max == SL_RE_UNBOUNDED ? repeat->as.repeat.min : max;
    return count > 0 ? count : 1;
}

bool sl_re_parse(sl_error *error, sl_arena *arena, sl_str pattern, sl_re_tree *out);

/* Refuses a pattern as SL_FAULT_PATTERN, quoting it. Returns false. */
SL_PRINTF(3, 4) bool sl_re_refuse(sl_error *error, sl_str pattern, const char *format, ...);

#endif
