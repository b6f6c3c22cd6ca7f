/* Finds the symbol that a written name means, or else the name that was likely meant. */
#include "staal/types/checker.h"

static const char *const nouns[ST_NAMESPACES] = {"type", "function", "constant"};

st_symbol *st_peek(const st_checker *checker, st_namespace space, sl_str name) {
    st_symbol *symbol = sl_table_get(&checker->site.scope->names[space], name);
    if (symbol || space != ST_TYPES)
        return symbol;
    if (checker->site.function)
        symbol = sl_table_get(&checker->site.function->type_parameter_names, name);
    return symbol ? symbol : sl_table_get(&checker->built_in_types, name);
}

st_scope *st_peek_module(const st_checker *checker, sl_str alias) {
    return sl_table_get(&checker->site.scope->aliases, alias);
}

st_symbol *st_peek_own(const st_scope *scope, st_namespace space, sl_str name) {
    st_symbol *symbol = sl_table_get(&scope->names[space], name);
    return symbol && symbol->home == scope ? symbol : NULL;
}

bool st_is_lost(const st_checker *checker, sl_str name) {
    return sl_table_get(&checker->site.scope->lost, name);
}

bool st_is_visible(st_checker *checker, const st_symbol *symbol, sl_span span) {
    return symbol->is_public || symbol->home == checker->site.scope ||
           st_report(checker, &E107, span, "`%.*s` is private to %s; mark it `pub` there",
                     SL_STR_ARG(symbol->name.text), symbol->home->module->source.name);
}

static void offer_built_ins(const st_checker *checker, st_namespace space, sl_nearest *nearest) {
    const st_symbol *function = checker->site.function;
    for (size_t i = 0; space == ST_FUNCTIONS && i < ST_BUILTINS; i++)
        sl_nearest_offer(nearest, sl_str_of(st_builtins[i].name));
    for (uint32_t i = 0; space == ST_TYPES && i < checker->built_in_list.count; i++)
        sl_nearest_offer(nearest, checker->built_in_list.items[i]->name.text);
    for (uint32_t i = 0; space == ST_TYPES && function && i < function->type_parameters.count; i++)
        sl_nearest_offer(nearest, function->type_parameters.items[i]->name.text);
}

void st_offer_names(const st_checker *checker, const st_scope *scope, st_namespace space,
                    sl_nearest *nearest) {
    if (!st_wants_suggestions(checker))
        return;
    bool is_here = scope == checker->site.scope;
    for (uint32_t i = 0; i < scope->symbols.count; i++) {
        const st_symbol *symbol = scope->symbols.items[i];
        if (sl_table_get(&scope->names[space], symbol->name.text) == symbol &&
            (is_here || (symbol->home == scope && symbol->is_public)))
            sl_nearest_offer(nearest, symbol->name.text);
    }
    if (is_here)
        offer_built_ins(checker, space, nearest);
}

/* Points to an imported module that exports the name, or else to a name like it. */
static const char *suggest_name(st_checker *checker, const st_scope *scope, st_namespace space,
                                sl_str name) {
    const st_syn_file *file = &scope->module->tree;
    bool searches = scope == checker->site.scope && st_wants_suggestions(checker);
    for (uint32_t i = 0; searches && i < file->imports.count; i++) {
        const st_syn_import *import = &file->imports.items[i];
        const st_symbol *symbol = st_peek_own(import->module->meaning, space, name);
        if (symbol && symbol->is_public)
            return st_suggest_in(checker, import->alias.text, name);
    }
    const char *advice = searches ? st_advise(checker, space, name) : NULL;
    if (advice)
        return advice;
    sl_nearest nearest = {.wanted = name};
    st_offer_names(checker, scope, space, &nearest);
    return st_suggest(checker, &nearest);
}

static void report_no_module(st_checker *checker, st_name alias) {
    const st_syn_file *file = &checker->site.scope->module->tree;
    sl_nearest nearest = {.wanted = alias.text};
    for (uint32_t i = 0; i < file->imports.count && st_wants_suggestions(checker); i++)
        sl_nearest_offer(&nearest, file->imports.items[i].alias.text);
    st_offer_names(checker, checker->site.scope, ST_TYPES, &nearest);
    st_report(checker, &E106, alias.span, "this file imports no module as `%.*s`%s",
              SL_STR_ARG(alias.text), st_suggest(checker, &nearest));
}

st_symbol *st_find(st_checker *checker, st_namespace space, st_qualified name) {
    bool is_bare = name.module.text.length == 0;
    const st_scope *scope =
        is_bare ? checker->site.scope : st_peek_module(checker, name.module.text);
    if (!scope) {
        if (!st_is_lost(checker, name.module.text))
            report_no_module(checker, name.module);
        return NULL;
    }
    sl_str text = name.name.text;
    st_symbol *symbol = is_bare ? st_peek(checker, space, text) : st_peek_own(scope, space, text);
    if (symbol)
        return is_bare || st_is_visible(checker, symbol, name.name.span) ? symbol : NULL;
    if (is_bare && st_is_lost(checker, text))
        return NULL;
    st_report(checker, space == ST_TYPES ? &E102 : &E100, name.name.span,
              "there is no %s `%.*s`%s%.*s%s", nouns[space], SL_STR_ARG(text),
              is_bare ? "" : " in module ", is_bare ? 0 : (int)scope->module->path.length,
              is_bare ? "" : scope->module->path.bytes, suggest_name(checker, scope, space, text));
    return NULL;
}

st_symbol *st_peek_method(const st_type *type, sl_str name) {
    if (!type->symbol)
        return NULL;
    st_symbol *method = sl_table_get(&type->symbol->methods, name);
    for (uint32_t i = 0; !method && i < type->symbol->bounds.count; i++)
        method = sl_table_get(&type->symbol->bounds.items[i]->methods, name);
    return method;
}

static void offer_methods(const st_symbol *owner, sl_nearest *nearest) {
    for (uint32_t i = 0; i < owner->method_list.count; i++)
        sl_nearest_offer(nearest, owner->method_list.items[i]->name.text);
    for (uint32_t i = 0; i < owner->bounds.count; i++)
        offer_methods(owner->bounds.items[i], nearest);
}

const char *st_suggest_method(st_checker *checker, const st_type *type, sl_str name) {
    if (st_builtin_find(name) != ST_BUILTINS || st_peek(checker, ST_FUNCTIONS, name))
        return "; that is a function, so give it the value as an argument";
    sl_nearest nearest = {.wanted = name};
    if (type->symbol && st_wants_suggestions(checker))
        offer_methods(type->symbol, &nearest);
    const char *advice = type->symbol ? NULL : st_advise_foreign(ST_FUNCTIONS, name);
    return advice ? advice : st_suggest(checker, &nearest);
}
