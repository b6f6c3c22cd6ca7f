/* Names, and what follows a value or a module's or an enum's name: `.name` and `[index]`. */
#include "staal/types/checker.h"

bool st_is_bare(const st_syn_expr *syntax, st_name *name) {
    if (syntax->kind != ST_SYN_NAME || syntax->parentheses > 0)
        return false;
    *name = (st_name){syntax->as.name, syntax->span};
    return true;
}

/* `symbol` is a constant or a function, or NULL if that was reported. */
static st_expr *use_symbol(st_checker *checker, sl_span span, st_symbol *symbol) {
    if (symbol && symbol->kind == ST_SYMBOL_FUNCTION)
        return st_function_value(checker, span, symbol);
    if (symbol && st_await(checker, symbol, span))
        return st_value(checker, span, symbol->type, symbol->value);
    return st_wrong(checker, span, (st_exprs){0});
}

static const char *explain_unknown(st_checker *checker, sl_str name) {
    if (st_builtin_find(name) != ST_BUILTINS)
        return "; a built-in is not a value, so call it inside `fn(...) { ... }`";
    if (st_peek(checker, ST_TYPES, name))
        return "; that is a type";
    if (st_peek_module(checker, name))
        return "; that is a module";
    const char *advice = st_advise(checker, ST_CONSTANTS, name);
    if (advice)
        return advice;
    sl_nearest nearest = {.wanted = name};
    st_offer_variables(checker, &nearest);
    for (st_namespace space = ST_NAMESPACES; space-- > 0;)
        st_offer_names(checker, checker->site.scope, space, &nearest);
    return st_suggest(checker, &nearest);
}

st_expr *st_check_name(st_checker *checker, st_name name) {
    st_expr *variable = st_use_variable(checker, name);
    if (variable)
        return variable;
    const st_symbol *defaulted = checker->frame ? NULL : checker->site.function;
    st_symbol *symbol = st_peek(checker, ST_CONSTANTS, name.text);
    if (!symbol)
        symbol = st_peek(checker, ST_FUNCTIONS, name.text);
    if (!symbol && defaulted && sl_table_get(&defaulted->members, name.text))
        st_is_at_run_time(checker, name.span, "a parameter");
    else if (!symbol && !st_is_lost(checker, name.text))
        st_report(checker, &E100, name.span, "there is no variable or constant `%.*s`%s",
                  SL_STR_ARG(name.text), explain_unknown(checker, name.text));
    return use_symbol(checker, name.span, symbol);
}

/* The module that an expression names, or NULL. */
static const st_scope *peek_module(const st_checker *checker, const st_syn_expr *syntax,
                                   st_name *alias) {
    return st_is_bare(syntax, alias) && !st_peek_variable(checker, alias->text, NULL)
               ? st_peek_module(checker, alias->text)
               : NULL;
}

/* Whether the expression is `E` or `m.E` for an enum, or for an alias of one. */
static bool names_enum(const st_checker *checker, const st_syn_expr *syntax, st_qualified *name) {
    const st_symbol *symbol = NULL;
    if (st_is_bare(syntax, &name->name)) {
        if (!st_peek_variable(checker, name->name.text, NULL))
            symbol = st_peek(checker, ST_TYPES, name->name.text);
    } else if (syntax->kind == ST_SYN_FIELD && syntax->parentheses == 0) {
        const st_scope *module = peek_module(checker, syntax->as.member.base, &name->module);
        name->name = syntax->as.member.name;
        symbol = module ? st_peek_own(module, ST_TYPES, name->name.text) : NULL;
    }
    return symbol && symbol->type->kind == ST_TYPE_ENUM;
}

static st_expr *check_exported(st_checker *checker, sl_span span, const st_scope *module,
                               st_qualified name) {
    sl_str text = name.name.text;
    if (st_peek_own(module, ST_CONSTANTS, text))
        return use_symbol(checker, span, st_find(checker, ST_CONSTANTS, name));
    if (st_peek_own(module, ST_FUNCTIONS, text))
        return use_symbol(checker, span, st_find(checker, ST_FUNCTIONS, name));
    sl_nearest nearest = {.wanted = text};
    for (st_namespace space = ST_NAMESPACES; space-- > 0;)
        st_offer_names(checker, module, space, &nearest);
    st_report(checker, &E100, name.name.span, "module %.*s has no constant or function `%.*s`%s",
              SL_STR_ARG(module->module->path), SL_STR_ARG(text), st_suggest(checker, &nearest));
    return st_wrong(checker, span, (st_exprs){0});
}

st_expr *st_check_member(st_checker *checker, const st_syn_expr *syntax) {
    const st_syn_expr *base = syntax->as.member.base;
    st_qualified name = {.name = syntax->as.member.name}, owner = {0};
    const st_scope *module = peek_module(checker, base, &name.module);
    if (module)
        return check_exported(checker, syntax->span, module, name);
    if (names_enum(checker, base, &owner))
        return st_build(checker, syntax->span, st_resolve_name(checker, owner), name.name,
                        &(st_syn_labelleds){0});
    return st_select(checker, syntax->span, st_check_expr(checker, base), name.name);
}

const st_type *st_failure_of(const st_expr *outcome) {
    if (outcome->kind == ST_EXPR_VARIABLE)
        return outcome->as.variable->failure;
    if (outcome->kind != ST_EXPR_TRY)
        return NULL;
    const st_expr *call = outcome->operands.items[0];
    if (call->kind == ST_EXPR_ERROR)
        return call->type;
    return call->kind == ST_EXPR_CALL ? call->as.function->fails : NULL;
}

static void report_no_field(st_checker *checker, const st_type *type, st_name name) {
    static const char *const hints[ST_TYPE_HOLE + 1] = {
        [ST_TYPE_TUPLE] = "; its positions count from 0",
        [ST_TYPE_ENUM] = "; a variant's fields are read with `match`",
        [ST_TYPE_OPTIONAL] = "; take the value out with `match`",
        [ST_TYPE_LIST] = "; use len(...) or [...]",
        [ST_TYPE_MAP] = "; use get(...)",
        [ST_TYPE_OUTCOME] =
            "; it has `ok`, `error` and, under `fails`, `failure`, but never the call's result",
        [ST_TYPE_PARAMETER] = "; a type parameter has only the methods of its bounds"};
    if (type->kind == ST_TYPE_RECORD)
        st_find_field(checker, type, NULL, name);
    else
        st_report(checker, &E104, name.span, "%s has no `.%.*s`%s", st_spell(checker, type),
                  SL_STR_ARG(name.text), hints[type->kind] ? hints[type->kind] : "");
}

static const st_type *type_of_field(st_checker *checker, const st_expr *base, st_name name,
                                    uint32_t *index) {
    if (!st_is_validated(checker, base->type, name.span, "a value with fields"))
        return st_error_type(checker);
    const st_type *type = st_peek_field(checker, base->type, name.text, index);
    const st_type *failure = st_failure_of(base);
    if (type)
        return type;
    if (failure && sl_str_equal(name.text, SL_STR("failure"))) {
        *index = ST_OUTCOME_FAILURE;
        return st_container(checker, name.span, ST_TYPE_OPTIONAL, failure, 0);
    }
    report_no_field(checker, base->type, name);
    return st_error_type(checker);
}

st_expr *st_select(st_checker *checker, sl_span span, st_expr *base, st_name name) {
    uint32_t index = 0;
    const st_type *type = type_of_field(checker, base, name, &index);
    st_expr *expr =
        st_expr_new(checker, ST_EXPR_FIELD, span, type, st_operands(checker, base, NULL));
    expr->as.field.index = index;
    expr->as.field.name = st_step_name(name.text);
    return expr;
}

const st_type *st_item_of(st_checker *checker, const st_expr *list, const char *use) {
    static const char *const hints[ST_TYPE_HOLE + 1] = {
        [ST_TYPE_MAP] = "; a map has get(...), keys(...), values(...) and entries(...)",
        [ST_TYPE_SET] = "; items(...) lists a set",
        [ST_TYPE_TEXT] = "; a text has slice(...) and split(...)",
        [ST_TYPE_TUPLE] = "; a tuple's parts are .0, .1 and so on"};
    const st_type *type = list->type;
    if (type->kind == ST_TYPE_LIST)
        return type->item;
    if (st_is_validated(checker, type, list->span, use))
        st_report(checker, &E101, list->span, "%s cannot be used as %s%s", st_spell(checker, type),
                  use, hints[type->kind] ? hints[type->kind] : "");
    return st_error_type(checker);
}

st_expr *st_check_index(st_checker *checker, const st_syn_expr *syntax) {
    st_expr *list = st_check_expr(checker, syntax->as.index.base);
    st_expr *index = st_check_expr(checker, syntax->as.index.index);
    const st_type *type = st_item_of(checker, list, "a list to index");
    if (!st_is_error(type) && !st_has_kind(checker, index, ST_TYPE_INT, "an index"))
        type = st_error_type(checker);
    return st_expr_new(checker, ST_EXPR_INDEX, syntax->span, type,
                       st_operands(checker, list, index));
}
