#include "runlet/check/converts.h"

enum {
    MAX_WORK_PER_QUESTION = 20000
};

typedef struct comparison {
    rl_checker *c;
    rl_conversions allowed;
    rl_mismatch *why;
    int64_t work_floor;
    uint32_t depth;
    struct {
        const sl_schema *given, *wanted;
        sl_str key; /* the part being compared */
    } open[RL_COMPARED_DEPTH];
} comparison;

static bool converts(comparison *q, const sl_schema *given, const sl_schema *wanted);

/* `depth` is that of the mismatched pair. Gives false. */
static bool refuse(const comparison *q, uint32_t depth, rl_mismatch why) {
    if (q->why) {
        for (; why.path_length < depth; why.path_length++)
            why.path[why.path_length] = q->open[why.path_length].key;
        *q->why = why;
    }
    return false;
}

static bool part_converts(comparison *q, sl_str key, const sl_schema *given,
                          const sl_schema *wanted) {
    q->open[q->depth - 1].key = key;
    return converts(q, given, wanted);
}

/* An optional property proves nothing, since it may be absent; so may a null, which is dropped. */
static bool object_converts(comparison *q, const sl_schema *given, const sl_schema *wanted) {
    for (uint32_t i = 0; i < given->count; i++) {
        const sl_property *from = &given->properties[i];
        const sl_property *to = sl_schema_property(wanted, from->name);
        bool may_be_dropped =
            q->allowed != RL_NO_CONVERSION && sl_schema_find_variant(from->schema, SL_SCHEMA_NULL);
        if (!from->is_required && !(to && to->is_required))
            continue;
        if (!to && wanted->kind == SL_SCHEMA_OBJECT && wanted->openness != SL_OPEN)
            return refuse(q, q->depth - 1,
                          (rl_mismatch){RL_UNKNOWN_KEY, given, wanted, from->name});
        if (to && !to->is_required && may_be_dropped)
            continue;
        if (!part_converts(q, from->name, from->schema, to ? to->schema : wanted->item))
            return false;
    }
    return true;
}

static bool has_required_keys(comparison *q, const sl_schema *given, const sl_schema *wanted) {
    for (uint32_t i = 0; i < wanted->count; i++) {
        const sl_property *to = &wanted->properties[i];
        if (!to->is_required || sl_schema_property(given, to->name))
            continue;
        if (given->kind == SL_SCHEMA_OBJECT && given->openness != SL_OPEN)
            return refuse(q, q->depth - 1, (rl_mismatch){RL_MISSING_KEY, given, wanted, to->name});
        if (!part_converts(q, to->name, given->item, to->schema))
            return false;
    }
    return true;
}

/* A pair that is already being compared further out has nothing new to show. */
static bool contents_convert(comparison *q, const sl_schema *given, const sl_schema *wanted) {
    if (q->depth == RL_COMPARED_DEPTH || q->c->work_left < q->work_floor)
        return true;
    rl_spend(q->c, 1 + (size_t)given->count + wanted->count);
    for (uint32_t i = 0; i < q->depth; i++)
        if (sl_schema_equal(q->open[i].given, given) && sl_schema_equal(q->open[i].wanted, wanted))
            return true;
    q->open[q->depth].given = given;
    q->open[q->depth++].wanted = wanted;
    bool may = given->kind == SL_SCHEMA_OBJECT || wanted->kind == SL_SCHEMA_OBJECT
                   ? object_converts(q, given, wanted) && has_required_keys(q, given, wanted)
                   : part_converts(q, (sl_str){0}, given->item, wanted->item);
    q->depth--;
    return may;
}

static bool are_like_containers(const sl_schema *a, const sl_schema *b) {
    return (a->kind == SL_SCHEMA_LIST && b->kind == SL_SCHEMA_LIST) ||
           (rl_is_of(a, RL_KEYED) && rl_is_of(b, RL_KEYED));
}

static bool kind_converts(const comparison *q, const sl_schema *given, const sl_schema *wanted) {
    if (given->kind == wanted->kind)
        return true;
    if (wanted->kind == SL_SCHEMA_STRING)
        return q->allowed == RL_ALL_CONVERSIONS && !rl_is_of(given, RL_KIND(NULL) | RL_KIND(BYTES));
    return given->kind == SL_SCHEMA_INTEGER && wanted->kind == SL_SCHEMA_NUMBER &&
           q->allowed != RL_NO_CONVERSION;
}

/* Any one variant of each will do. Where just one pair are like containers, the mismatch that was
 * found inside them says more than one of the whole. */
static bool converts(comparison *q, const sl_schema *given, const sl_schema *wanted) {
    if (rl_is_of(given, RL_KIND(ANY) | RL_KIND(NEVER)) || wanted->kind == SL_SCHEMA_ANY ||
        sl_schema_equal(given, wanted))
        return true;
    unsigned container_pairs = 0;
    for (uint32_t i = 0; i < sl_schema_variant_count(given); i++) {
        for (uint32_t j = 0; j < sl_schema_variant_count(wanted); j++) {
            const sl_schema *from = sl_schema_variant(given, i), *to = sl_schema_variant(wanted, j);
            bool are_containers = are_like_containers(from, to);
            if (are_containers ? contents_convert(q, from, to) : kind_converts(q, from, to))
                return true;
            container_pairs += are_containers;
        }
    }
    if (container_pairs == 1 || (container_pairs > 1 && wanted->kind != SL_SCHEMA_UNION))
        return false;
    return refuse(q, q->depth, (rl_mismatch){RL_WRONG_KIND, given, wanted});
}

bool rl_may_convert(rl_checker *c, const sl_schema *given, const sl_schema *wanted,
                    rl_conversions allowed, rl_mismatch *why) {
    comparison q; /* `open` is filled as it is used */
    q.c = c;
    q.allowed = allowed;
    q.why = why;
    q.work_floor = c->work_left > MAX_WORK_PER_QUESTION ? c->work_left - MAX_WORK_PER_QUESTION : 0;
    q.depth = 0;
    return converts(&q, given, wanted);
}
