/* Turns a type as it is written into the type that it means at the checker's site. */
#include "staal/types/checker.h"

const st_type *st_resolve_name(st_checker *checker, st_qualified name) {
    st_symbol *symbol = st_find(checker, ST_TYPES, name);
    if (!symbol || (symbol->kind == ST_SYMBOL_ALIAS && !st_await(checker, symbol, name.name.span)))
        return st_error_type(checker);
    if (symbol->kind == ST_SYMBOL_INTERFACE)
        st_report(checker, &E101, name.name.span,
                  "`%.*s` is an interface, not a type; use a type parameter, as in `<T: %.*s>`",
                  SL_STR_ARG(name.name.text), SL_STR_ARG(name.name.text));
    if (symbol->type->kind == ST_TYPE_PARAMETER && checker->site.arguments)
        return checker->site.arguments[symbol->position];
    return symbol->type;
}

const st_type *st_resolve(st_checker *checker, st_syn_type *written) {
    static const st_type_kind kinds[] = {
        [ST_SYN_TYPE_LIST] = ST_TYPE_LIST,         [ST_SYN_TYPE_SET] = ST_TYPE_SET,
        [ST_SYN_TYPE_MAP] = ST_TYPE_MAP,           [ST_SYN_TYPE_OPTIONAL] = ST_TYPE_OPTIONAL,
        [ST_SYN_TYPE_PROPOSED] = ST_TYPE_PROPOSED, [ST_SYN_TYPE_TUPLE] = ST_TYPE_TUPLE,
        [ST_SYN_TYPE_FUNCTION] = ST_TYPE_FUNCTION};
    if (!written)
        return checker->plain[ST_TYPE_UNIT];
    if (written->kind == ST_SYN_TYPE_NAMED)
        return st_resolve_name(checker, written->name);
    if (written->kind == ST_SYN_TYPE_CAPABILITY)
        return st_resolve_capability(checker, written);
    st_type parts = {.kind = kinds[written->kind], .bound = written->bound};
    if (written->key)
        parts.key = st_resolve(checker, written->key);
    for (uint32_t i = 0; i < written->parts.count; i++) {
        st_field part = {.type = st_resolve(checker, written->parts.items[i])};
        (void)SL_PUSH(checker->arena, &parts.fields, part);
    }
    if (parts.kind != ST_TYPE_TUPLE)
        parts.item = st_resolve(checker, written->item);
    return st_compose(checker, written->span, parts);
}
