/* The capabilities that a program declares itself: `capability` and `foreign` blocks. Their paths
 * are global. What an action may reach or must reveal is for the safety rules to check. */
#include "staal/core/actions.h"
#include "staal/types/checker.h"

/* ---- C libraries. ---- */

static const sl_c_type *c_type_of(const st_syn_type *written) {
    return sl_c_type_find(written ? written->name.name.text : SL_STR("void"));
}

char st_foreign_letter(const st_syn_type *written) {
    static const char letters[] = {
        [SL_NULL] = 'u', [SL_BOOLEAN] = 'b', [SL_INTEGER] = 'i', [SL_STRING] = 't'};
    return letters[c_type_of(written)->kind];
}

const sl_c_signature *st_c_signature(st_checker *checker, sl_str path) {
    const st_syn_function *function = sl_table_get(&checker->foreign_functions, path);
    sl_c_signature *signature = function ? SL_NEW(checker->arena, sl_c_signature) : NULL;
    if (!signature)
        return NULL;
    for (uint32_t i = 0; i < function->parameters.count && i < SL_C_PARAMETERS_MAX; i++)
        signature->parameters[i] = c_type_of(function->parameters.items[i].type);
    signature->result = c_type_of(function->result);
    return signature;
}

static bool is_foreign_path(const st_dotted *path) {
    if (path->steps.count != 2 || !st_path_is_under(path->whole.text, "ffi"))
        return false;
    sl_str name = path->steps.items[1].text;
    for (size_t i = 0; i < name.length; i++) {
        char byte = name.bytes[i];
        if ((byte < 'a' || byte > 'z') && (i == 0 || (byte != '_' && (byte < '0' || byte > '9'))))
            return false;
    }
    return true;
}

static void declare_foreign_function(st_checker *checker, sl_str library,
                                     st_syn_function *function) {
    st_name path = {st_join(checker, library, function->name.text), function->name.span};
    st_enter(checker, &checker->foreign_functions, path, function, "function");
    if (function->parameters.count > SL_C_PARAMETERS_MAX)
        st_report(checker, &E101, function->keyword,
                  "a C function may take at most %d parameters, and `%.*s` has %u",
                  SL_C_PARAMETERS_MAX, SL_STR_ARG(function->name.text), function->parameters.count);
    sl_table names = {0};
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        st_syn_parameter *parameter = &function->parameters.items[i];
        st_enter(checker, &names, parameter->name, parameter, "parameter");
        if (st_foreign_letter(parameter->type) == 'u')
            st_report(checker, &E101, parameter->name.span, "a parameter cannot be `void`");
    }
}

static void declare_foreign(st_checker *checker, const st_syn_declaration *block) {
    st_name path = block->path.whole;
    if (!is_foreign_path(&block->path))
        st_report(checker, &E101, path.span,
                  "a C library's path is ffi.<name>, where the name is a lowercase letter and then "
                  "lowercase letters, digits or `_`");
    if (block->functions.count == 0)
        st_report(checker, &E101, block->keyword, "%.*s declares no function",
                  SL_STR_ARG(path.text));
    for (uint32_t i = 0; i < block->functions.count; i++)
        declare_foreign_function(checker, path.text, block->functions.items[i]);
}

/* ---- Libraries written in Staal. ---- */

static void declare_actions(st_checker *checker, const st_syn_declaration *library) {
    st_name path = library->path.whole;
    if (st_path_is_reserved(path.text) || st_path_is_under(path.text, "ffi"))
        st_report(checker, &E101, path.span,
                  "paths under net, fs, db and ffi are the runtime's; give %.*s another",
                  SL_STR_ARG(path.text));
    bool has_action = false;
    for (uint32_t i = 0; i < library->functions.count; i++) {
        st_syn_function *syntax = library->functions.items[i];
        st_name name = syntax->is_canonical ? (st_name){SL_STR("canonical")} : syntax->name;
        st_symbol *symbol = syntax->meaning = st_symbol_new(checker, ST_SYMBOL_METHOD, name);
        if (!symbol)
            return;
        symbol->syntax = syntax;
        has_action |= !syntax->is_canonical;
        if (!syntax->is_canonical)
            st_enter(checker, &checker->actions,
                     (st_name){st_join(checker, path.text, name.text), name.span}, symbol,
                     "action");
    }
    if (!has_action)
        st_report(checker, &E101, library->keyword, "%.*s declares no action",
                  SL_STR_ARG(path.text));
}

static void declare_provider(st_checker *checker, st_syn_declaration *declaration) {
    bool is_library = declaration->kind == ST_SYN_LIBRARY;
    if (!is_library && declaration->kind != ST_SYN_FOREIGN)
        return;
    if (!st_enter(checker, &checker->providers, declaration->path.whole, declaration, "path"))
        return;
    if (!is_library)
        declare_foreign(checker, declaration);
    else if (SL_PUSH(checker->arena, &checker->libraries, declaration))
        declare_actions(checker, declaration);
    declaration->meaning = checker->site.scope;
}

void st_declare_providers(st_checker *checker) {
    const st_modules *modules = checker->program->modules;
    for (uint32_t i = 0; i < modules->list.count; i++) {
        const st_module *module = modules->list.items[i];
        checker->site = (st_site){module->meaning};
        for (uint32_t at = 0; at < module->tree.declarations.count; at++)
            declare_provider(checker, module->tree.declarations.items[at]);
    }
}

static st_variables read_needs(st_checker *checker, const st_syn_declaration *library) {
    st_variables needs = {0};
    for (uint32_t i = 0; i < library->fields.count; i++) {
        const st_syn_field *need = &library->fields.items[i];
        const st_type *type = st_resolve(checker, need->type);
        if (!st_is_error(type) && type->kind != ST_TYPE_TEXT && type->kind != ST_TYPE_SECRET &&
            !(type->kind == ST_TYPE_CAPABILITY && type->performer == ST_BY_RUNTIME))
            st_report(checker, &E101, need->name.span,
                      "a need is a capability under net, fs or db, a Secret or Text, not %s",
                      st_spell(checker, type));
        st_variable *variable = st_variable_new(checker, ST_VARIABLE_PARAMETER, need->name, type);
        (void)SL_PUSH(checker->arena, &needs, variable);
    }
    return needs;
}

/* What `canonical` and the actions have in common. */
static st_function *declare_member(st_checker *checker, sl_str path,
                                   const st_syn_function *syntax) {
    st_symbol *symbol = syntax->meaning;
    st_declare_function(checker, symbol,
                        syntax->is_canonical ? ST_FUNCTION_CANONICAL : ST_FUNCTION_ACTION, path);
    st_function *function = symbol->function;
    if (!function)
        return NULL;
    bool has_default = false;
    for (uint32_t i = 0; i < syntax->parameters.count; i++)
        has_default |= syntax->parameters.items[i].default_value != NULL;
    const char *extra = has_default             ? "defaults"
                        : function->fails       ? "`fails`"
                        : function->is_template ? "type parameters"
                                                : NULL;
    if (extra)
        st_report(checker, &E101, syntax->keyword,
                  "`%.*s` belongs to a capability, so it cannot have %s",
                  SL_STR_ARG(symbol->name.text), extra);
    if (function->result->kind != ST_TYPE_TEXT && !st_is_error(function->result))
        st_report(checker, &E101, syntax->keyword, "`%.*s` must return Text (%s), not %s",
                  SL_STR_ARG(symbol->name.text),
                  syntax->is_canonical ? "the target's one spelling" : "the id for its receipt",
                  st_spell(checker, function->result));
    return function;
}

static void check_canonical(st_checker *checker, const st_function *canonical) {
    const st_type *type =
        canonical->parameters.count == 1 ? canonical->parameters.items[0]->type : NULL;
    if (!type || (type->kind != ST_TYPE_TEXT && !st_is_error(type)))
        st_report(checker, &E101, canonical->span, "`canonical` takes one parameter, of type Text");
}

static void check_mark(st_checker *checker, const st_variable *parameter, const char *mark,
                       st_type_kind kind, bool *is_taken) {
    if (*is_taken)
        st_report(checker, &E101, parameter->span, "only one parameter may be marked %s", mark);
    else if (parameter->type->kind != kind && !st_is_error(parameter->type))
        st_report(checker, &E101, parameter->span, "a parameter marked %s must be %s, not %s", mark,
                  st_spell(checker, checker->plain[kind]), st_spell(checker, parameter->type));
    *is_taken = true;
}

static void complete_action(st_checker *checker, st_function *action, const st_variables *needs) {
    bool has_target = false, has_amount = false;
    for (uint32_t i = 0; i < action->parameters.count; i++) {
        const st_variable *parameter = action->parameters.items[i];
        st_may_hold(checker, ST_IN_LIBRARY_ACTION, parameter->type, parameter->span);
        if (parameter->is_target)
            check_mark(checker, parameter, "@target", ST_TYPE_TEXT, &has_target);
        if (parameter->is_amount)
            check_mark(checker, parameter, "@amount", ST_TYPE_MONEY, &has_amount);
    }
    if (has_target && !action->canonical)
        st_report(checker, &E101, action->span,
                  "an action with a @target needs `canonical(target: Text) -> Text` in its "
                  "capability, to give each target one spelling");
    for (uint32_t i = 0; i < needs->count; i++) {
        const st_variable *need = needs->items[i];
        st_variable *own = st_variable_new(checker, ST_VARIABLE_PARAMETER,
                                           (st_name){need->name, need->span}, need->type);
        own->is_need = true;
        (void)SL_PUSH(checker->arena, &action->parameters, own);
    }
}

static void declare_library(st_checker *checker, const st_syn_declaration *library) {
    const st_syn_functions *members = &library->functions;
    sl_str path = library->path.whole.text;
    checker->site = (st_site){library->meaning};
    st_variables needs = read_needs(checker, library);
    st_function *canonical = NULL;
    for (uint32_t i = 0; i < members->count; i++)
        if (members->items[i]->is_canonical)
            canonical = declare_member(checker, path, members->items[i]);
    if (canonical)
        check_canonical(checker, canonical);
    for (uint32_t i = 0; i < members->count; i++) {
        st_function *action = members->items[i]->is_canonical
                                  ? NULL
                                  : declare_member(checker, path, members->items[i]);
        if (action) {
            action->canonical = canonical;
            complete_action(checker, action, &needs);
        }
    }
}

void st_declare_libraries(st_checker *checker) {
    for (uint32_t i = 0; i < checker->libraries.count && !checker->arena->failed; i++)
        declare_library(checker, checker->libraries.items[i]);
}
