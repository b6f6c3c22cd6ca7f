/* Literals of text, optionals, tuples, lists and maps. */
#include "staal/types/checker.h"

st_expr *st_text(st_checker *checker, sl_span span, sl_str text) {
    sl_value value = sl_null();
    if (text.length > ST_TEXT_MAX) {
        st_report(checker, &E101, span, "a text may have at most %d bytes", ST_TEXT_MAX);
        return st_wrong(checker, span, (st_exprs){0});
    }
    if (!sl_string_new(&checker->program->frozen, text, &value))
        checker->arena->failed = true;
    return st_value(checker, span, checker->plain[ST_TYPE_TEXT], value);
}

static st_expr *check_inserted(st_checker *checker, const st_syn_expr *syntax) {
    st_expr *value = st_check_expr(checker, syntax);
    st_exprs operands = st_operands(checker, value, NULL);
    const st_type *type = value->type;
    if (!st_is_validated(checker, type, value->span, "part of a text"))
        return st_wrong(checker, syntax->span, operands);
    if (st_letter_accepts(checker, 'w', &value, 0))
        return st_call_builtin(checker, syntax->span, ST_BUILTIN_TO_TEXT, operands);
    st_report(checker, &E101, value->span, "only %s can be put into a text, but this is %s%s",
              st_letter_wants(checker, 'w', &value), st_spell(checker, type),
              type->holds & ST_HOLDS_SECRET ? "; fill_secret(...) keeps a secret hidden"
              : type->holds & (ST_HOLDS_CAPABILITY | ST_HOLDS_FUNCTION)
                  ? ""
                  : "; json(...) writes any data");
    return st_wrong(checker, syntax->span, operands);
}

st_expr *st_check_interpolation(st_checker *checker, const st_syn_expr *syntax) {
    const st_syn_exprs *parts = &syntax->as.items;
    st_expr *text = st_check_expr(checker, parts->items[0]);
    for (uint32_t i = 1; i < parts->count; i++) {
        const st_syn_expr *part = parts->items[i];
        st_exprs operands =
            st_operands(checker, text,
                        part->kind == ST_SYN_TEXT_PART ? st_check_expr(checker, part)
                                                       : check_inserted(checker, part));
        text = st_expr_new(
            checker, ST_EXPR_OPERATOR, syntax->span,
            checker->plain[st_are_typed(checker, operands) ? ST_TYPE_TEXT : ST_TYPE_ERROR],
            operands);
        text->as.op = ST_OP_ADD;
    }
    return text;
}

st_expr *st_check_some(st_checker *checker, const st_syn_expr *syntax) {
    st_expr *value = st_check_expr(checker, syntax->as.operand);
    const st_type *type = st_error_type(checker);
    if (st_is_validated(checker, value->type, value->span, "the value of `some`"))
        type = st_compose(checker, value->span,
                          (st_type){.kind = ST_TYPE_OPTIONAL, .item = value->type});
    return st_expr_new(checker, ST_EXPR_SOME, syntax->span, type,
                       st_operands(checker, value, NULL));
}

st_expr *st_check_tuple(st_checker *checker, const st_syn_expr *syntax) {
    st_exprs items = {0};
    st_type parts = {.kind = ST_TYPE_TUPLE};
    st_check_each(checker, &syntax->as.items, &items);
    for (uint32_t i = 0; i < items.count; i++)
        (void)SL_PUSH(checker->arena, &parts.fields, (st_field){.type = items.items[i]->type});
    return st_expr_new(checker, ST_EXPR_BUILD, syntax->span,
                       st_compose(checker, syntax->span, parts), items);
}

/* The one type of every `stride`th item from `first` on. */
static const st_type *unify_items(st_checker *checker, st_exprs items, uint32_t first,
                                  uint32_t stride, const char *what) {
    const st_type *type = items.items[first]->type;
    for (uint32_t i = first + stride; i < items.count; i += stride) {
        const st_type *next = items.items[i]->type, *unified = st_unify(checker, type, next);
        if (!unified) {
            st_report(checker, &E101, items.items[i]->span,
                      "the %s must have one type, but this is %s, after %s%s", what,
                      st_spell(checker, next), st_spell(checker, type),
                      type->bound != next->bound && type->kind == next->kind
                          ? "; bounds count, so give each the same type in a `let`"
                          : "");
            return st_error_type(checker);
        }
        type = unified;
    }
    return type;
}

/* False if there are none, or if one has no type. */
static bool check_items(st_checker *checker, const st_syn_expr *syntax, st_exprs *items) {
    st_check_each(checker, &syntax->as.items, items);
    if (syntax->as.items.count > 0)
        return st_are_typed(checker, *items);
    return st_report(checker, &E101, syntax->span,
                     "an empty literal takes its type only from a typed `let`, as in `%s`",
                     syntax->kind == ST_SYN_LIST ? "let xs: List<Int, 10> = []"
                                                 : "let m: Map<Text, Int, 10> = [:]");
}

st_expr *st_check_list(st_checker *checker, const st_syn_expr *syntax) {
    st_exprs items = {0};
    if (!check_items(checker, syntax, &items))
        return st_wrong(checker, syntax->span, items);
    st_type parts = {.kind = ST_TYPE_LIST,
                     .item = unify_items(checker, items, 0, 1, "items of a list"),
                     .bound = items.count};
    return st_expr_new(checker, ST_EXPR_LIST, syntax->span,
                       st_compose(checker, syntax->span, parts), items);
}

static bool has_distinct_keys(st_checker *checker, st_exprs items) {
    sl_table seen = {0};
    for (uint32_t i = 0; i < items.count; i += 2) {
        st_expr *key = items.items[i];
        if (key->kind != ST_EXPR_VALUE)
            continue;
        const sl_value *value = &key->as.value;
        void **slot = sl_table_slot(checker->arena, &seen,
                                    sl_is_integer(*value)
                                        ? (sl_str){(const char *)&value->as, sizeof value->as}
                                        : sl_string_of(value));
        if (!slot)
            return false;
        if (*slot)
            return st_report(checker, &E101, key->span, "the key %.*s appears twice",
                             SL_STR_ARG(st_modules_text(checker->program->modules, key->span)));
        *slot = key;
    }
    return true;
}

st_expr *st_check_map(st_checker *checker, const st_syn_expr *syntax) {
    st_exprs items = {0};
    if (!check_items(checker, syntax, &items))
        return st_wrong(checker, syntax->span, items);
    st_type parts = {.kind = ST_TYPE_MAP, .bound = items.count / 2};
    parts.key = unify_items(checker, items, 0, 2, "keys of a map");
    parts.item = unify_items(checker, items, 1, 2, "values of a map");
    const st_type *type = st_compose(checker, syntax->span, parts);
    if (st_is_error(type) || !has_distinct_keys(checker, items))
        return st_wrong(checker, syntax->span, items);
    return st_expr_new(checker, ST_EXPR_MAP, syntax->span, type, items);
}
