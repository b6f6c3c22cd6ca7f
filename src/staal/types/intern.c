/* Makes each type once. So comparing two is comparing addresses, and what a type holds is known
 * without a walk, however often its parts are shared. */
#include "staal/types/checker.h"

/* Passes may recurse on the parts of a type. */
enum {
    TYPE_DEPTH_MAX = 1024
};

static const uint16_t own_holdings[ST_TYPE_HOLE + 1] = {
    [ST_TYPE_CAPABILITY] = ST_HOLDS_CAPABILITY, [ST_TYPE_RECEIPT] = ST_HOLDS_PROOF,
    [ST_TYPE_OUTCOME] = ST_HOLDS_PROOF,         [ST_TYPE_DONE] = ST_HOLDS_PROOF,
    [ST_TYPE_SECRET] = ST_HOLDS_SECRET,         [ST_TYPE_HEADER] = ST_HOLDS_SECRET,
    [ST_TYPE_FUNCTION] = ST_HOLDS_FUNCTION,     [ST_TYPE_TUPLE] = ST_HOLDS_UNNAMED,
    [ST_TYPE_MAP] = ST_HOLDS_UNNAMED,           [ST_TYPE_SET] = ST_HOLDS_UNNAMED,
    [ST_TYPE_PROPOSED] = ST_HOLDS_PROPOSED,     [ST_TYPE_HOLE] = ST_HOLDS_HOLE,
    [ST_TYPE_PARAMETER] = ST_HOLDS_PARAMETER,
};

void **st_key_slot(st_checker *checker, sl_table *table, sl_str key) {
    if (!sl_table_get(table, key))
        key.bytes = sl_arena_copy(checker->arena, key);
    return key.bytes ? sl_table_slot(checker->arena, table, key) : NULL;
}

static st_type *make(st_checker *checker, st_type parts) {
    st_type *type = SL_NEW(checker->arena, st_type);
    if (!type || !SL_PUSH(checker->arena, &checker->all_types, type))
        return NULL;
    *type = parts;
    type->holds |= own_holdings[type->kind];
    return type;
}

bool st_make_plain_types(st_checker *checker) {
    static const st_type_kind kinds[] = {ST_TYPE_ERROR,   ST_TYPE_UNIT,    ST_TYPE_BOOL,
                                         ST_TYPE_INT,     ST_TYPE_TEXT,    ST_TYPE_MONEY,
                                         ST_TYPE_RECEIPT, ST_TYPE_OUTCOME, ST_TYPE_DONE,
                                         ST_TYPE_SECRET,  ST_TYPE_HEADER,  ST_TYPE_HOLE};
    for (size_t i = 0; i < SL_COUNT(kinds); i++)
        checker->plain[kinds[i]] = make(checker, (st_type){.kind = kinds[i]});
    return !checker->arena->failed;
}

void st_nominal_type(st_checker *checker, st_type_kind kind, st_symbol *symbol) {
    st_type parts = {.kind = kind, .name = symbol->name.text, .symbol = symbol};
    if (symbol->home && kind != ST_TYPE_PARAMETER)
        parts.module_path = symbol->home->module->path;
    symbol->nominal = make(checker, parts);
    symbol->type = symbol->nominal ? symbol->nominal : st_error_type(checker);
}

static void add_word(sl_buf *key, uint64_t word) {
    sl_buf_add(key, (sl_str){(const char *)&word, sizeof word});
}

/* Adds a part to the key, and to what the whole knows. False for the error type. */
static bool add_part(sl_buf *key, st_type *whole, const st_type *part) {
    if (!part)
        return true;
    add_word(key, (uintptr_t)part);
    /* A function value holds nothing of the types that it takes and gives. */
    whole->holds |=
        whole->kind == ST_TYPE_FUNCTION ? part->holds & ST_HOLDS_PARAMETER : part->holds;
    if (whole->depth <= part->depth)
        whole->depth = part->depth + 1;
    return !st_is_error(part);
}

static void add_capability(sl_buf *key, const st_type *type) {
    const sl_grant *limits = &type->limits;
    const uint64_t words[] = {
        limits->max.is_set,  limits->max.units,  (uintptr_t)limits->max.currency,
        limits->each.is_set, limits->each.units, (uintptr_t)limits->each.currency,
        limits->has_uses,    limits->uses,       limits->has_only,
        limits->only_count};
    sl_buf_add(key, (sl_str){(const char *)words, sizeof words});
    for (size_t i = 0; i < limits->only_count; i++) {
        add_word(key, limits->only[i].length);
        sl_buf_add(key, limits->only[i]);
    }
    sl_buf_add(key, type->name);
}

const st_type *st_intern(st_checker *checker, sl_span span, st_type parts) {
    sl_buf *key = &checker->key;
    key->length = 0;
    parts.holds = parts.depth = 0;
    sl_buf_add_char(key, (char)parts.kind);
    add_word(key, parts.bound);
    bool is_whole = add_part(key, &parts, parts.key) && add_part(key, &parts, parts.item);
    for (uint32_t i = 0; i < parts.fields.count && is_whole; i++)
        is_whole = add_part(key, &parts, parts.fields.items[i].type);
    if (parts.kind == ST_TYPE_CAPABILITY)
        add_capability(key, &parts);
    checker->arena->failed |= key->failed;
    if (is_whole && parts.depth > TYPE_DEPTH_MAX)
        is_whole = st_report(checker, &E101, span,
                             "this type nests more than %d deep; declare a record for a part of it",
                             TYPE_DEPTH_MAX);
    if (!is_whole || checker->arena->failed)
        return st_error_type(checker);
    void **slot = st_key_slot(checker, &checker->interned, sl_buf_str(key));
    if (slot && !*slot)
        *slot = make(checker, parts);
    return slot && *slot ? *slot : st_error_type(checker);
}

const st_type *st_container(st_checker *checker, sl_span span, st_type_kind kind,
                            const st_type *item, uint64_t bound) {
    return st_intern(checker, span, (st_type){.kind = kind, .item = item, .bound = bound});
}

/* ---- Records may hold one another in cycles, so what they hold is spread from part to whole. ----
 */

typedef SL_VEC(st_type *) type_list;

typedef struct spreading {
    st_checker *checker;
    sl_table holders; /* from a type's address to a type_list */
    type_list changed;
} spreading;

static void link_part(spreading *spread, st_type *whole, const st_type *part) {
    sl_arena *arena = spread->checker->arena;
    if (!part || (!part->symbol && part->depth == 0))
        return;
    uintptr_t address = (uintptr_t)part;
    void **slot =
        st_key_slot(spread->checker, &spread->holders, (sl_str){(char *)&address, sizeof address});
    if (slot && !*slot)
        *slot = SL_NEW(arena, type_list);
    if (slot && *slot)
        (void)SL_PUSH(arena, (type_list *)*slot, whole);
}

static void link_fields(spreading *spread, st_type *whole, const st_fields *fields) {
    for (uint32_t i = 0; i < fields->count; i++)
        link_part(spread, whole, fields->items[i].type);
}

void st_spread_holdings(st_checker *checker) {
    spreading spread = {checker};
    for (uint32_t i = 0; i < checker->all_types.count; i++) {
        st_type *type = checker->all_types.items[i];
        if (type->kind == ST_TYPE_FUNCTION)
            continue;
        link_part(&spread, type, type->item);
        link_fields(&spread, type, &type->fields);
        for (uint32_t variant = 0; variant < type->variants.count; variant++)
            link_fields(&spread, type, &type->variants.items[variant].fields);
        if (type->holds)
            (void)SL_PUSH(checker->arena, &spread.changed, type);
    }
    while (spread.changed.count > 0) {
        const st_type *part = spread.changed.items[--spread.changed.count];
        uintptr_t address = (uintptr_t)part;
        const type_list *holders =
            sl_table_get(&spread.holders, (sl_str){(char *)&address, sizeof address});
        for (uint32_t i = 0; holders && i < holders->count; i++) {
            st_type *whole = holders->items[i];
            if (part->holds & ~whole->holds)
                (void)SL_PUSH(checker->arena, &spread.changed, whole);
            whole->holds |= part->holds;
        }
    }
}
