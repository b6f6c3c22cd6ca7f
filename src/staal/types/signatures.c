/* Makes the core's functions from their signatures, before any body is checked. */
#include "staal/types/checker.h"

static st_variable *read_parameter(st_checker *checker, const st_syn_function *syntax,
                                   const st_syn_parameter *written) {
    const st_type *type =
        written->type ? st_resolve(checker, written->type) : checker->site.function->type;
    if (written->default_value && !st_may_hold(checker, ST_IN_DEFAULT, type, syntax->keyword))
        type = st_error_type(checker);
    st_variable *parameter = st_variable_new(checker, ST_VARIABLE_PARAMETER, written->name, type);
    parameter->is_trusted = written->is_trusted;
    parameter->is_target = written->is_target;
    parameter->is_amount = written->is_amount;
    if (written->is_blind)
        st_read_blind_paths(checker, written, parameter);
    return parameter;
}

static const st_type *read_fails(st_checker *checker, const st_syn_function *syntax) {
    const st_type *type = st_resolve(checker, syntax->fails);
    if (type->kind == ST_TYPE_ENUM || (type->kind == ST_TYPE_RECORD && !type->is_built_in))
        return type;
    if (!st_is_error(type))
        st_report(checker, &E101, syntax->keyword,
                  "`fails` names a declared record or enum, not %s", st_spell(checker, type));
    return st_error_type(checker);
}

st_function *st_signature(st_checker *checker, const st_syn_function *syntax,
                          st_function_kind kind) {
    st_function *function = SL_NEW(checker->arena, st_function);
    if (!function)
        return NULL;
    *function = (st_function){.kind = kind,
                              .span = syntax->keyword,
                              .result_is_trusted = syntax->result_is_trusted,
                              .budget = syntax->budget};
    for (uint32_t i = 0; i < syntax->parameters.count; i++) {
        st_variable *parameter = read_parameter(checker, syntax, &syntax->parameters.items[i]);
        parameter->index = function->variable_count++;
        (void)SL_PUSH(checker->arena, &function->parameters, parameter);
    }
    function->result = st_resolve(checker, syntax->result);
    if (syntax->fails)
        function->fails = read_fails(checker, syntax);
    return checker->arena->failed ? NULL : function;
}

void st_add_function(st_checker *checker, st_function *function) {
    st_core *core = &checker->program->core;
    function->index = core->functions.count;
    (void)SL_PUSH(checker->arena, &core->functions, function);
}

static void check_parameters(st_checker *checker, st_symbol *symbol) {
    const st_syn_function *syntax = symbol->syntax;
    bool has_default = false;
    for (uint32_t i = 0; i < syntax->parameters.count; i++) {
        const st_syn_parameter *written = &syntax->parameters.items[i];
        sl_str name = written->name.text;
        void **slot = sl_table_slot(checker->arena, &symbol->members, name);
        if (slot && !*slot)
            *slot = symbol->function->parameters.items[i];
        if (has_default && !written->default_value)
            st_report(checker, &E101, syntax->keyword,
                      "`%.*s` has no default, so it must come before the parameters that have one",
                      SL_STR_ARG(name));
        has_default |= written->default_value != NULL;
        if ((written->is_target || written->is_amount) &&
            symbol->function->kind != ST_FUNCTION_ACTION)
            st_report(
                checker, &E101, syntax->keyword,
                "`%.*s` is marked %s, which is only for the actions of a library's capability",
                SL_STR_ARG(name), written->is_target ? "@target" : "@amount");
    }
}

sl_str st_join(st_checker *checker, sl_str prefix, sl_str name) {
    const char *joined = prefix.length > 0 ? sl_arena_printf(checker->arena, "%.*s.%.*s",
                                                             SL_STR_ARG(prefix), SL_STR_ARG(name))
                                           : NULL;
    return joined ? sl_str_of(joined) : name;
}

void st_declare_function(st_checker *checker, st_symbol *symbol, st_function_kind kind,
                         sl_str prefix) {
    checker->site = (st_site){symbol->home, symbol};
    st_declare_type_parameters(checker, symbol);
    st_function *function = symbol->function = st_signature(checker, symbol->syntax, kind);
    if (!function)
        return;
    function->name = st_join(checker, prefix, symbol->name.text);
    function->is_template = symbol->type_parameters.count > 0 || kind == ST_FUNCTION_PROMISED;
    function->may_be_entry = symbol->kind == ST_SYMBOL_FUNCTION && !function->is_template &&
                             (symbol->is_public || symbol->home->module->index == 0);
    check_parameters(checker, symbol);
    st_add_function(checker, function);
    if (kind != ST_FUNCTION_PROMISED)
        (void)SL_PUSH(checker->arena, &checker->pending, (st_pending){function, checker->site});
}

/* In its own signatures, the interface stands for whatever type satisfies it. */
static void declare_interface(st_checker *checker, st_symbol *interface) {
    const st_syn_functions *promised = &interface->declaration->functions;
    checker->site = (st_site){interface->home};
    st_symbol *self = st_symbol_new(checker, ST_SYMBOL_TYPE, interface->name);
    if (!self)
        return;
    st_nominal_type(checker, ST_TYPE_PARAMETER, self);
    for (uint32_t i = 0; i < promised->count; i++) {
        st_symbol *method = st_symbol_new(checker, ST_SYMBOL_METHOD, promised->items[i]->name);
        if (!method || !st_enter(checker, &interface->methods, method->name, method, "method") ||
            !SL_PUSH(checker->arena, &interface->method_list, method))
            continue;
        method->is_public = true;
        method->syntax = promised->items[i];
        method->type = self->type;
        st_declare_function(checker, method, ST_FUNCTION_PROMISED, interface->name.text);
    }
}

void st_declare_functions(st_checker *checker) {
    for (uint32_t i = 0; i < checker->symbols.count && !checker->arena->failed; i++) {
        st_symbol *symbol = checker->symbols.items[i];
        sl_str prefix = symbol->home->module->path;
        if (symbol->kind == ST_SYMBOL_METHOD)
            prefix = st_join(checker, prefix, symbol->syntax->owner.text);
        if (symbol->syntax)
            st_declare_function(checker, symbol, ST_FUNCTION_DECLARED, prefix);
        else if (symbol->kind == ST_SYMBOL_INTERFACE)
            declare_interface(checker, symbol);
    }
}
