/* Literals of records and variants. */
#include "staal/types/checker.h"

const uint32_t *st_unless_in_order(const uint32_t *positions, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (positions[i] != i)
            return positions;
    return NULL;
}

static bool can_build(st_checker *checker, sl_span span, const st_type *type, st_name variant) {
    bool has_variant = variant.text.length > 0;
    if (st_is_error(type))
        return false;
    if (has_variant && type->kind != ST_TYPE_ENUM)
        return st_report(checker, &E104, variant.span,
                         "%s is not an enum, so it has no variant `%.*s`", st_spell(checker, type),
                         SL_STR_ARG(variant.text));
    if (!has_variant && type->kind == ST_TYPE_ENUM)
        return st_report(checker, &E101, span,
                         "%s is an enum; build one of its variants, such as `%.*s.%.*s`",
                         st_spell(checker, type), SL_STR_ARG(type->name),
                         SL_STR_ARG(type->variants.items[0].name));
    if (!has_variant && (type->kind != ST_TYPE_RECORD || type->is_built_in))
        return st_report(checker, &E101, span,
                         "%s cannot be built from fields: only a declared record can",
                         st_spell(checker, type));
    return true;
}

static bool place_fields(st_checker *checker, st_expr *built, const st_variant *variant,
                         const st_syn_labelleds *written) {
    const st_fields *fields = variant ? &variant->fields : &built->type->fields;
    uint32_t *positions = SL_NEW_ARRAY(checker->arena, uint32_t, written->count);
    bool *is_given = SL_NEW_ARRAY(checker->arena, bool, fields->count);
    if (checker->arena->failed)
        return false;
    bool is_complete = true, is_typed = true;
    for (uint32_t i = 0; i < written->count; i++) {
        st_name label = written->items[i].label;
        const st_field *field = st_find_field(checker, built->type, variant, label);
        if (!field) {
            is_complete = false;
            continue;
        }
        positions[i] = (uint32_t)(field - fields->items);
        if (is_given[positions[i]])
            is_complete = st_report(checker, &E101, label.span, "the field `%.*s` is given twice",
                                    SL_STR_ARG(label.text));
        is_given[positions[i]] = true;
        is_typed &= !st_is_error(field->type) &&
                    st_assign(checker, built->operands.items[i]->type,
                              (st_slot){"the field", label.text, field->type}, label.span);
    }
    for (uint32_t i = 0; is_complete && i < fields->count; i++)
        if (!is_given[i])
            return st_report(checker, &E101, built->span, "the field `%.*s: %s` is missing%s",
                             SL_STR_ARG(fields->items[i].name),
                             st_spell(checker, fields->items[i].type),
                             fields->count - written->count > 1 ? ", among others" : "");
    built->positions = st_unless_in_order(positions, written->count);
    return is_complete && is_typed;
}

st_expr *st_build(st_checker *checker, sl_span span, const st_type *type, st_name variant,
                  const st_syn_labelleds *fields) {
    st_exprs operands = {0};
    st_check_arguments(checker, fields, &operands);
    if (!can_build(checker, span, type, variant))
        return st_wrong(checker, span, operands);
    st_expr *built = st_expr_new(checker, ST_EXPR_BUILD, span, type, operands);
    const st_variant *chosen = NULL;
    if (type->kind == ST_TYPE_ENUM) {
        chosen = st_find_variant(checker, type, variant);
        if (!chosen)
            return st_wrong(checker, span, operands);
        built->as.variant = (uint32_t)(chosen - type->variants.items);
    }
    if (!place_fields(checker, built, chosen, fields) || !st_are_typed(checker, operands))
        return st_wrong(checker, span, operands);
    return built;
}

/* Of two names, the first is an enum if the file has such a type, and else a module. */
st_expr *st_check_record(st_checker *checker, const st_syn_expr *syntax) {
    const st_name *path = syntax->as.record.path.items;
    uint32_t count = syntax->as.record.path.count;
    bool has_module = count == 3 || (count == 2 && !st_peek(checker, ST_TYPES, path[0].text));
    st_qualified name = {.name = path[has_module]};
    if (has_module)
        name.module = path[0];
    st_name variant = count > has_module + 1U ? path[count - 1] : (st_name){0};
    return st_build(checker, syntax->span, st_resolve_name(checker, name), variant,
                    &syntax->as.record.fields);
}
