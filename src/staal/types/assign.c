/* When two types are the same, and when a value of one may go where another is wanted. */
#include "staal/types/checker.h"

static const st_type *unify_parts(st_checker *checker, const st_type *a, const st_type *b) {
    st_type parts = {.kind = a->kind, .key = a->key, .bound = a->bound};
    if (a->item) {
        parts.item = st_unify(checker, a->item, b->item);
        if (!parts.item)
            return NULL;
    }
    for (uint32_t i = 0; i < a->fields.count; i++) {
        const st_type *part = st_unify(checker, a->fields.items[i].type, b->fields.items[i].type);
        if (!part || !SL_PUSH(checker->arena, &parts.fields, (st_field){.type = part}))
            return NULL;
    }
    /* It is no deeper than the deeper of the two, so there is nothing to report. */
    return st_intern(checker, (sl_span){0}, parts);
}

const st_type *st_unify(st_checker *checker, const st_type *a, const st_type *b) {
    if (a == b || b->kind == ST_TYPE_HOLE)
        return a;
    if (a->kind == ST_TYPE_HOLE)
        return b;
    if (!((a->holds | b->holds) & ST_HOLDS_HOLE) || a->kind != b->kind || a->bound != b->bound ||
        a->key != b->key || a->fields.count != b->fields.count)
        return NULL;
    /* Shared parts are unified once. A failure needs no record, as it ends the whole walk. */
    const uintptr_t pair[] = {(uintptr_t)a, (uintptr_t)b};
    sl_str key = {(const char *)pair, sizeof pair};
    const st_type *unified = sl_table_get(&checker->unified, key);
    if (unified)
        return unified;
    unified = unify_parts(checker, a, b);
    void **slot = unified ? st_key_slot(checker, &checker->unified, key) : NULL;
    if (slot)
        *slot = (void *)unified;
    return unified;
}

bool st_fits(st_checker *checker, const st_type *type, const st_type *wanted) {
    return st_unify(checker, type, wanted) == wanted;
}

static bool are_alike_collections(const st_type *a, const st_type *b) {
    return a->kind == b->kind && a->key == b->key &&
           (a->kind == ST_TYPE_LIST || a->kind == ST_TYPE_MAP || a->kind == ST_TYPE_SET);
}

/* What to do about a mismatch that has a usual cause. */
static const char *advice(st_checker *checker, const st_type *type, const st_type *wanted) {
    if (are_alike_collections(type, wanted) && st_fits(checker, type->item, wanted->item))
        return ", which may hold more; a bound can only grow";
    if (are_alike_collections(type, wanted) && are_alike_collections(type->item, wanted->item))
        return "; only the outermost bound grows, so give each item its type in a `let`";
    if (wanted->kind == ST_TYPE_OPTIONAL && st_fits(checker, type, wanted->item))
        return "; write some(...)";
    if (type->kind == ST_TYPE_OPTIONAL && type->item == wanted)
        return "; take the value out with `match`";
    if (wanted->kind == ST_TYPE_OPTIONAL && type->kind == ST_TYPE_OPTIONAL &&
        are_alike_collections(type->item, wanted->item))
        return "; only the outermost bound grows, so give what it holds its type in a `let`";
    if (wanted->kind == ST_TYPE_SET && type->kind == ST_TYPE_LIST)
        return "; write to_set(...)";
    return "";
}

bool st_assign(st_checker *checker, const st_type *type, st_slot slot, sl_span span) {
    const st_type *wanted = slot.type;
    if (type == wanted || st_is_error(type) || st_is_error(wanted))
        return true;
    if (type->kind == ST_TYPE_CAPABILITY && wanted->kind == ST_TYPE_CAPABILITY &&
        sl_str_equal(type->name, wanted->name))
        return st_narrows(checker, type, slot, span);
    if (are_alike_collections(type, wanted)
            ? type->bound <= wanted->bound && st_fits(checker, type->item, wanted->item)
            : st_fits(checker, type, wanted))
        return true;

    const st_type *inner = type, *inner_wanted = wanted;
    while (inner->kind == ST_TYPE_LIST && inner_wanted->kind == ST_TYPE_LIST) {
        inner = inner->item;
        inner_wanted = inner_wanted->item;
    }
    if (inner->kind == ST_TYPE_PROPOSED && inner_wanted->kind != ST_TYPE_PROPOSED)
        return st_is_validated(checker, inner, span, st_spell(checker, inner_wanted));
    const char *quote = slot.name.length > 0 ? "`" : "";
    return st_report(checker, &E101, span, "%s%s%s%.*s%s must be %s, but this is %s%s", slot.role,
                     *quote ? " " : "", quote, SL_STR_ARG(slot.name), quote,
                     st_spell(checker, wanted), st_spell(checker, type),
                     advice(checker, type, wanted));
}
