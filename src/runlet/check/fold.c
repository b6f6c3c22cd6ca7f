/* fold.c: the one schema that a fold's accumulator keeps from its seed to its result. */
#include "runlet/check/converts.h"

typedef struct unifier {
    rl_checker *c;
    uint32_t depth;
    /* The first pair that did not unify, and the key that it is under, if any. */
    const sl_schema *kept, *next;
    sl_str key;
} unifier;

static const sl_schema *unify(unifier *u, const sl_schema *kept, const sl_schema *next);

static bool have_same_keys(const sl_schema *a, const sl_schema *b) {
    if (a->kind != SL_SCHEMA_OBJECT || b->kind != SL_SCHEMA_OBJECT || a->count != b->count)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (!sl_str_equal(a->properties[i].name, b->properties[i].name))
            return false;
    return true;
}

static void unify_property(void *data, sl_property *kept, const sl_property *next) {
    unifier *u = data;
    kept->schema = unify(u, kept->schema, next->schema);
    kept->is_required &= next->is_required;
    if (u->kept && !u->key.bytes)
        u->key = kept->name;
}

static const sl_schema *unify_keys(unifier *u, const sl_schema *kept, const sl_schema *next) {
    if (u->depth == RL_COMPARED_DEPTH ||
        !rl_spend(u->c, RL_WORK_PER_PROPERTY * 2 * (size_t)kept->count))
        return &sl_schema_any;
    u->depth++;
    const sl_schema *unified = sl_schema_merge(u->c->arena, kept, next, unify_property, u);
    u->depth--;
    return unified;
}

/* As everywhere, a union passes where one of its variants would. */
static bool some_variants_unify(const unifier *u, const sl_schema *kept, const sl_schema *next) {
    if (kept->kind != SL_SCHEMA_UNION && next->kind != SL_SCHEMA_UNION)
        return false;
    for (uint32_t i = 0; i < sl_schema_variant_count(kept); i++) {
        for (uint32_t j = 0; j < sl_schema_variant_count(next); j++) {
            const sl_schema *a = sl_schema_variant(kept, i), *b = sl_schema_variant(next, j);
            unifier trial = {u->c, u->depth};
            if (a->kind == SL_SCHEMA_NULL || b->kind == SL_SCHEMA_NULL)
                continue;
            unify(&trial, a, b);
            if (!trial.kept)
                return true;
        }
    }
    return false;
}

/* Where the two do not unify, notes that in `u` and gives Any. */
static const sl_schema *unify(unifier *u, const sl_schema *kept, const sl_schema *next) {
    rl_checker *c = u->c;
    if (sl_schema_equal(kept, next))
        return kept;
    if (next->kind == SL_SCHEMA_ANY || !rl_spend(c, 1 + (size_t)kept->count))
        return &sl_schema_any;
    if (kept->kind == SL_SCHEMA_NULL)
        return sl_schema_either(c->arena, next, kept);
    if (next->kind == SL_SCHEMA_NULL)
        return sl_schema_either(c->arena, kept, next);
    if (have_same_keys(kept, next))
        return unify_keys(u, kept, next);
    if ((kept->kind == SL_SCHEMA_OBJECT && next->kind == SL_SCHEMA_MAP) ||
        (kept->kind == SL_SCHEMA_INTEGER && next->kind == SL_SCHEMA_NUMBER) ||
        (next->kind == SL_SCHEMA_UNION && kept->kind != SL_SCHEMA_ANY &&
         rl_may_convert(c, kept, next, RL_NO_CONVERSION, NULL)))
        return next;
    if (rl_may_convert(c, next, kept, RL_ALL_CONVERSIONS, NULL))
        return kept;
    if (rl_may_convert(c, kept, next, RL_ALL_BUT_TEXT, NULL))
        return next;
    if (some_variants_unify(u, kept, next))
        return sl_schema_either(c->arena, kept, next);
    if (!u->kept) {
        u->kept = kept;
        u->next = next;
    }
    return &sl_schema_any;
}

/* NULL, after an error, if they do not unify. */
static const sl_schema *absorb(rl_checker *c, const rl_expr *fold, const sl_schema *kept,
                               rl_outcome outcome) {
    unifier u = {c};
    const sl_schema *unified = unify(&u, kept, outcome.schema);
    if (!u.kept)
        return unified;
    sl_diag *diag = RL_REPORT(c, RL2313, outcome.span,
                              "a fold's accumulator keeps its kind, but `%s` is %s and this is %s",
                              rl_shown(c, fold->as.loop.accumulator->name),
                              rl_shown_schema(c, kept), rl_shown_schema(c, outcome.schema));
    if (diag && u.key.bytes)
        rl_advise(c, diag, ": at `%s`, %s becomes %s", rl_shown(c, u.key),
                  rl_shown_schema(c, u.kept), rl_shown_schema(c, u.next));
    if (u.kept->kind == SL_SCHEMA_OBJECT && u.next->kind == SL_SCHEMA_OBJECT)
        rl_advise(c, diag, "; give both the same keys, with null for what is not known yet");
    else
        rl_advise(c, diag, "; start from a seed of that kind, or from null");
    return NULL;
}

/* Checks the body with the accumulator as `kept`, and unifies that with all that it may become. */
static const sl_schema *check_round(rl_checker *c, rl_expr *fold, const sl_schema *kept) {
    rl_block *body = &fold->as.loop.body->as.block;
    rl_outcomes breaks = {0};
    fold->as.loop.accumulator->schema = kept;
    rl_outcome result = {rl_check_block(c, body, &breaks), body->result->span};
    kept = absorb(c, fold, kept, result);
    for (uint32_t i = 0; i < breaks.count && kept; i++)
        kept = absorb(c, fold, kept, breaks.items[i]);
    return kept;
}

const sl_schema *rl_check_fold(rl_checker *c, rl_expr *fold) {
    const sl_schema *seed = rl_check_expression(c, fold->as.loop.seed);
    fold->as.loop.element->schema = rl_check_collection(c, fold->as.loop.collection);
    /* A second round at each level of nested folds doubles the work. Any needs none. */
    if (c->work_left < 0)
        seed = &sl_schema_any;
    uint32_t diag_count = c->diags->list.count, error_count = c->diags->error_count;
    uint32_t explanation_count = c->explanations.count;
    const sl_schema *kept = check_round(c, fold, seed);
    if (kept && !sl_schema_equal(kept, seed)) {
        c->diags->list.count = diag_count;
        c->diags->error_count = error_count;
        c->explanations.count = explanation_count;
        kept = check_round(c, fold, kept);
    }
    return kept ? kept : &sl_schema_any;
}
