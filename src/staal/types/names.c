/* Gives each declaration a symbol in its module's scope, and then brings in what imports list. */
#include "staal/types/checker.h"

st_symbol *st_symbol_new(st_checker *checker, st_symbol_kind kind, st_name name) {
    st_symbol *symbol = SL_NEW(checker->arena, st_symbol);
    if (symbol)
        *symbol =
            (st_symbol){kind, name, .home = checker->site.scope, .type = st_error_type(checker)};
    return symbol;
}

bool st_enter(st_checker *checker, sl_table *table, st_name name, void *meaning, const char *what) {
    void **slot = sl_table_slot(checker->arena, table, name.text);
    if (!slot)
        return false;
    /* In a body it is part of a pattern, which declares nothing. */
    st_phase phase = checker->frame ? ST_PHASE_TYPES : ST_PHASE_NAMES;
    if (*slot)
        return st_report_in(checker, phase, name.span, "the %s `%.*s` appears twice", what,
                            SL_STR_ARG(name.text));
    *slot = meaning;
    return true;
}

static void declare_type(st_checker *checker, st_symbol *symbol) {
    st_syn_declaration_kind kind = symbol->declaration->kind;
    if (sl_table_get(&checker->built_in_types, symbol->name.text))
        st_report_in(checker, ST_PHASE_NAMES, symbol->name.span,
                     "`%.*s` is a built-in type; choose another name",
                     SL_STR_ARG(symbol->name.text));
    st_enter(checker, &symbol->home->names[ST_TYPES], symbol->name, symbol, "type");
    if (symbol->kind == ST_SYMBOL_TYPE)
        st_nominal_type(checker, kind == ST_SYN_ENUM ? ST_TYPE_ENUM : ST_TYPE_RECORD, symbol);
}

static void declare_function(st_checker *checker, st_symbol *symbol) {
    sl_str name = symbol->name.text;
    if (st_builtin_find(name) != ST_BUILTINS || sl_str_equal(name, SL_STR("parse")) ||
        sl_str_equal(name, SL_STR("some")) || sl_str_equal(name, SL_STR("none")))
        st_report_in(checker, ST_PHASE_NAMES, symbol->name.span,
                     "`%.*s` is built in; choose another name", SL_STR_ARG(name));
    st_enter(checker, &symbol->home->names[ST_FUNCTIONS], symbol->name, symbol, "function");
}

static void declare(st_checker *checker, const st_syn_declaration *declaration) {
    static const st_symbol_kind kinds[] = {
        [ST_SYN_ALIAS] = ST_SYMBOL_ALIAS,       [ST_SYN_RECORD_TYPE] = ST_SYMBOL_TYPE,
        [ST_SYN_ENUM] = ST_SYMBOL_TYPE,         [ST_SYN_INTERFACE] = ST_SYMBOL_INTERFACE,
        [ST_SYN_CONSTANT] = ST_SYMBOL_CONSTANT, [ST_SYN_FUNCTION] = ST_SYMBOL_FUNCTION};
    if (declaration->kind == ST_SYN_LIBRARY || declaration->kind == ST_SYN_FOREIGN)
        return;
    st_scope *scope = checker->site.scope;
    st_symbol *symbol = st_symbol_new(checker, kinds[declaration->kind], declaration->name);
    if (!symbol || !SL_PUSH(checker->arena, &checker->symbols, symbol) ||
        !SL_PUSH(checker->arena, &scope->symbols, symbol))
        return;
    symbol->declaration = declaration;
    symbol->is_public = declaration->is_public;
    symbol->syntax = declaration->function;
    if (symbol->kind == ST_SYMBOL_CONSTANT)
        st_enter(checker, &scope->names[ST_CONSTANTS], symbol->name, symbol, "constant");
    else if (symbol->kind != ST_SYMBOL_FUNCTION)
        declare_type(checker, symbol);
    else if (symbol->syntax->owner.text.length > 0)
        symbol->kind = ST_SYMBOL_METHOD;
    else
        declare_function(checker, symbol);
}

static void attach_method(st_checker *checker, st_symbol *method) {
    st_name name = method->syntax->owner;
    st_symbol *owner = st_peek_own(method->home, ST_TYPES, name.text);
    if (!owner || owner->kind != ST_SYMBOL_TYPE) {
        st_report_in(checker, ST_PHASE_NAMES, name.span,
                     "a method belongs to a record or enum of its own file, and this file declares "
                     "none named `%.*s`",
                     SL_STR_ARG(name.text));
        return;
    }
    method->type = owner->type;
    if (st_enter(checker, &owner->methods, method->name, method, "method"))
        (void)SL_PUSH(checker->arena, &owner->method_list, method);
}

static void bring_in(st_checker *checker, st_namespace space, st_symbol *symbol, st_name name) {
    st_scope *scope = checker->site.scope;
    void **slot = sl_table_slot(checker->arena, &scope->names[space], name.text);
    if (slot && *slot)
        st_report(
            checker, &E106, name.span, "this file already %s `%.*s`; use it through its module",
            ((st_symbol *)*slot)->home == scope ? "declares" : "imports", SL_STR_ARG(name.text));
    else if (slot && SL_PUSH(checker->arena, &scope->symbols, symbol))
        *slot = symbol;
}

/* A listed name brings whatever the module exports under it, in every namespace. */
static void import_name(st_checker *checker, const st_scope *from, st_name name) {
    const st_symbol *hidden = NULL;
    bool is_exported = false;
    for (st_namespace space = 0; space < ST_NAMESPACES; space++) {
        st_symbol *symbol = st_peek_own(from, space, name.text);
        if (symbol && symbol->is_public) {
            bring_in(checker, space, symbol, name);
            is_exported = true;
        } else if (symbol) {
            hidden = symbol;
        }
    }
    if (is_exported)
        return;
    void **slot = sl_table_slot(checker->arena, &checker->site.scope->lost, name.text);
    if (slot)
        *slot = checker;
    if (hidden && !st_is_visible(checker, hidden, name.span))
        return;
    sl_nearest nearest = {.wanted = name.text};
    for (st_namespace space = 0; space < ST_NAMESPACES; space++)
        st_offer_names(checker, from, space, &nearest);
    st_report(checker, &E100, name.span, "module %.*s declares no `%.*s`%s",
              SL_STR_ARG(from->module->path), SL_STR_ARG(name.text), st_suggest(checker, &nearest));
}

static void import_all(st_checker *checker, st_scope *scope) {
    const st_syn_file *file = &scope->module->tree;
    checker->site = (st_site){scope};
    for (uint32_t i = 0; i < file->imports.count; i++) {
        const st_syn_import *import = &file->imports.items[i];
        st_enter(checker, &scope->aliases, import->alias, import->module->meaning, "module");
        for (uint32_t listed = 0; listed < import->listed.count; listed++)
            import_name(checker, import->module->meaning, import->listed.items[listed]);
    }
}

void st_declare_names(st_checker *checker) {
    const st_modules *modules = checker->program->modules;
    st_scope *scopes = SL_NEW_ARRAY(checker->arena, st_scope, modules->list.count);
    if (!scopes)
        return;
    for (uint32_t i = 0; i < modules->list.count; i++) {
        st_module *module = modules->list.items[i];
        module->meaning = &scopes[i];
        scopes[i].module = module;
        checker->site = (st_site){&scopes[i]};
        for (uint32_t at = 0; at < module->tree.declarations.count; at++)
            declare(checker, module->tree.declarations.items[at]);
    }
    for (uint32_t i = 0; i < checker->symbols.count; i++)
        if (checker->symbols.items[i]->kind == ST_SYMBOL_METHOD)
            attach_method(checker, checker->symbols.items[i]);
    for (uint32_t i = 0; i < modules->list.count; i++)
        import_all(checker, &scopes[i]);
}
