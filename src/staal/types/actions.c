/* The arguments and the result of an action, which depend on who performs its capability. */
#include "staal/core/actions.h"

#include "staal/types/checker.h"

typedef struct request {
    st_checker *checker;
    st_name name;
    sl_str path;
    st_expr *const *arguments;
    uint32_t count;
} request;

/* Each of these gives the letter of the result, or 0 if the arguments are wrong. */

static char check_runtime(const request *action) {
    const st_action_row *row = st_action_find(action->path);
    bool is_right = st_has_count(action->checker, action->name, row->usage, action->count,
                                 row->required, (uint32_t)strlen(row->parameters)) &&
                    st_match_letters(action->checker, action->name.text, row->parameters,
                                     action->arguments, action->count);
    return is_right ? row->result : 0;
}

static char check_foreign(const request *action) {
    st_checker *checker = action->checker;
    const st_syn_function *function = sl_table_get(&checker->foreign_functions, action->path);
    uint32_t count = function->parameters.count;
    char *letters = SL_NEW_ARRAY(checker->arena, char, count);
    for (uint32_t i = 0; letters && i < count; i++)
        letters[i] = st_foreign_letter(function->parameters.items[i].type);
    bool is_right = letters && !memchr(letters, 'u', count) &&
                    st_has_count(checker, action->name, "", action->count, count, count) &&
                    st_match_letters(checker, action->name.text, letters, action->arguments, count);
    return is_right ? st_foreign_letter(function->result) : 0;
}

static char check_library(const request *action, const st_symbol *declared) {
    uint32_t count = declared->syntax->parameters.count;
    if (declared->function->is_template ||
        !st_has_count(action->checker, action->name, "", action->count, count, count))
        return 0;
    for (uint32_t i = 0; i < count; i++) {
        const st_variable *parameter = declared->function->parameters.items[i];
        st_assign(action->checker, action->arguments[i]->type,
                  (st_slot){"the argument", parameter->name, parameter->type},
                  action->arguments[i]->span);
    }
    return 'R';
}

static char check_adapter(const request *action) {
    for (uint32_t i = 0; i < action->count; i++)
        st_may_hold(action->checker, ST_IN_ACTION, action->arguments[i]->type,
                    action->arguments[i]->span);
    return 'R';
}

static bool are_validated(const request *action) {
    bool are_all = true;
    for (uint32_t i = 0; i < action->count; i++)
        are_all &= st_is_wholly_validated(action->checker, action->arguments[i]->type,
                                          action->arguments[i]->span, "an argument of an action");
    return are_all;
}

st_expr *st_check_action(st_checker *checker, const st_syn_expr *syntax, st_expr *capability) {
    const st_type *type = capability->type;
    st_name name = syntax->as.member.name;
    bool is_permitted = st_permits(checker, capability->as.variable, name);
    st_exprs operands = st_operands(checker, capability, NULL);
    if (!st_check_positional(checker, &syntax->as.member.arguments, "an action", &operands))
        return st_wrong(checker, syntax->span, operands);
    request action = {checker, name, type->name, operands.items + 1, operands.count - 1};
    if (!are_validated(&action) || !is_permitted)
        return st_wrong(checker, syntax->span, operands);
    const st_symbol *declared =
        type->performer == ST_BY_LIBRARY ? sl_table_get(&checker->actions, type->name) : NULL;
    char result = declared                           ? check_library(&action, declared)
                  : type->performer == ST_BY_RUNTIME ? check_runtime(&action)
                  : type->performer == ST_BY_FOREIGN ? check_foreign(&action)
                                                     : check_adapter(&action);
    if (!result)
        return st_wrong(checker, syntax->span, operands);
    st_expr *expr =
        st_expr_new(checker, ST_EXPR_ACTION, syntax->span,
                    st_letter_result(checker, result, syntax->span, action.arguments), operands);
    expr->as.function = declared ? declared->function : NULL;
    return expr;
}
