/* Decides what a call calls: a built-in, a function, a function value, a method or an action. */
#include "staal/types/checker.h"

/* A call whose callee has been reported. Its arguments are still checked. */
static st_expr *abandon(st_checker *checker, sl_span span, st_exprs operands,
                        const st_syn_labelleds *arguments) {
    st_check_arguments(checker, arguments, &operands);
    return st_wrong(checker, span, operands);
}

/* `callee` is NULL if it was not found. */
static st_expr *call_symbol(st_checker *checker, sl_span span, st_symbol *callee, st_exprs operands,
                            const st_syn_labelleds *arguments, bool is_tried) {
    if (!callee)
        return abandon(checker, span, operands, arguments);
    st_check_arguments(checker, arguments, &operands);
    return st_call(checker, span, callee, operands, arguments, is_tried);
}

static bool is_ambiguous(st_checker *checker, st_name name, bool is_built_in) {
    return (is_built_in || st_peek(checker, ST_FUNCTIONS, name.text)) &&
           !st_report_in(checker, ST_PHASE_NAMES, name.span,
                         "`%.*s` is both a variable and a %s here; rename the variable",
                         SL_STR_ARG(name.text), is_built_in ? "built-in" : "function");
}

st_expr *st_check_call(st_checker *checker, const st_syn_expr *syntax, bool is_tried) {
    const st_syn_labelleds *arguments = &syntax->as.call.arguments;
    sl_span span = syntax->span;
    st_exprs operands = {0};
    st_name name;
    bool is_named = st_is_bare(syntax->as.call.callee, &name);
    bool is_variable = is_named && st_peek_variable(checker, name.text, NULL);
    st_builtin builtin = is_named ? st_builtin_find(name.text) : ST_BUILTINS;
    if (is_variable && is_ambiguous(checker, name, builtin != ST_BUILTINS))
        return abandon(checker, span, operands, arguments);
    if (builtin != ST_BUILTINS)
        return st_check_positional(checker, arguments, "a built-in", &operands)
                   ? st_call_builtin(checker, span, builtin, operands)
                   : st_wrong(checker, span, operands);
    if (!st_is_at_run_time(checker, span, "a call"))
        return st_wrong(checker, span, operands);
    if (!is_named || is_variable)
        return st_apply(checker, span, st_check_expr(checker, syntax->as.call.callee), arguments);
    return call_symbol(checker, span, st_find(checker, ST_FUNCTIONS, (st_qualified){.name = name}),
                       operands, arguments, is_tried);
}

/* `variable` is the receiver's name if it is a bare variable, and else NULL. */
static st_symbol *find_method(st_checker *checker, const st_type *type, const st_name *variable,
                              st_name name) {
    if (!st_is_validated(checker, type, name.span, "the receiver of a method"))
        return NULL;
    st_symbol *method = st_peek_method(type, name.text);
    if (method)
        return checker->site.arguments || st_is_visible(checker, method, name.span) ? method : NULL;
    if (type->kind == ST_TYPE_PARAMETER) {
        if (!type->symbol->has_lost_bound)
            st_report(checker, &E104, name.span, "no bound of %.*s promises a method `%.*s`%s",
                      SL_STR_ARG(type->name), SL_STR_ARG(name.text),
                      st_suggest_method(checker, type, name.text));
    } else if (variable) {
        st_report_no_capability(checker, *variable, type, name);
    } else {
        st_report(checker, &E104, name.span, "%s has no method `%.*s`%s", st_spell(checker, type),
                  SL_STR_ARG(name.text),
                  type->kind == ST_TYPE_CAPABILITY
                      ? "; to act, bind the capability with `let` first"
                      : st_suggest_method(checker, type, name.text));
    }
    return NULL;
}

st_expr *st_check_method(st_checker *checker, const st_syn_expr *syntax, bool is_tried) {
    const st_syn_labelleds *arguments = &syntax->as.member.arguments;
    st_name name = syntax->as.member.name, base;
    bool is_named = st_is_bare(syntax->as.member.base, &base);
    bool is_variable = is_named && st_peek_variable(checker, base.text, NULL);
    if (is_named && !is_variable && st_peek_module(checker, base.text))
        return call_symbol(checker, syntax->span,
                           st_find(checker, ST_FUNCTIONS, (st_qualified){base, name}),
                           (st_exprs){0}, arguments, is_tried);
    if (is_named && !is_variable && !st_peek(checker, ST_CONSTANTS, base.text)) {
        st_report_no_capability(checker, base, NULL, name);
        return abandon(checker, syntax->span, (st_exprs){0}, arguments);
    }
    st_expr *receiver = st_check_expr(checker, syntax->as.member.base);
    if (is_variable && receiver->type->kind == ST_TYPE_CAPABILITY)
        return st_check_action(checker, syntax, receiver);
    return call_symbol(checker, syntax->span,
                       find_method(checker, receiver->type, is_variable ? &base : NULL, name),
                       st_operands(checker, receiver, NULL), arguments, is_tried);
}

st_expr *st_check_try(st_checker *checker, const st_syn_expr *syntax) {
    const st_syn_expr *operand = syntax->as.operand;
    st_name base;
    bool is_method = operand->kind == ST_SYN_METHOD && st_is_bare(operand->as.member.base, &base);
    st_expr *call = is_method                      ? st_check_method(checker, operand, true)
                    : operand->kind == ST_SYN_CALL ? st_check_call(checker, operand, true)
                                                   : st_check_expr(checker, operand);
    st_exprs operands = st_operands(checker, call, NULL);
    bool is_call = is_method || operand->kind == ST_SYN_CALL;
    if (is_call && call->kind != ST_EXPR_BUILTIN)
        return st_expr_new(checker, ST_EXPR_TRY, syntax->span, checker->plain[ST_TYPE_OUTCOME],
                           operands);
    if (!st_is_error(call->type))
        st_report(checker, &E101, syntax->span,
                  "`try` takes an action, or a call of a function or of a variable's method; put "
                  "anything else in a function of its own, and try that");
    return st_wrong(checker, syntax->span, operands);
}

static st_symbol *find_task(st_checker *checker, st_qualified name) {
    sl_str text = name.name.text;
    if (name.module.text.length > 0 ||
        (!st_peek_variable(checker, text, NULL) && st_builtin_find(text) == ST_BUILTINS))
        return st_find(checker, ST_FUNCTIONS, name);
    st_report(checker, &E101, name.name.span,
              "`parallel` runs a declared function, and `%.*s` is a %s", SL_STR_ARG(text),
              st_peek_variable(checker, text, NULL) ? "variable" : "built-in");
    return NULL;
}

/* It is checked as the call for one item, and the list then takes that item's place. */
st_expr *st_check_parallel(st_checker *checker, const st_syn_expr *syntax) {
    st_expr *list = st_check_expr(checker, syntax->as.parallel.list);
    st_expr *item = st_value(checker, list->span,
                             st_item_of(checker, list, "the list of `parallel`"), sl_null());
    st_symbol *task = find_task(checker, *syntax->as.parallel.function);
    st_exprs operands = st_operands(checker, item, NULL);
    st_check_each(checker, &syntax->as.parallel.arguments, &operands);
    const st_expr *call =
        task ? st_call(checker, syntax->span, task, operands, &(st_syn_labelleds){0}, false)
             : st_wrong(checker, syntax->span, operands);
    if (checker->arena->failed)
        return st_wrong(checker, syntax->span, operands);
    call->operands.items[0] = list;
    const st_type *type = call->type;
    if (st_is_error(item->type) || !st_may_hold(checker, ST_IN_RESULTS, type, syntax->span))
        type = st_error_type(checker);
    else if (type->kind != ST_TYPE_UNIT)
        type = st_container(checker, syntax->span, ST_TYPE_LIST, type, list->type->bound);
    st_expr *expr = st_expr_new(checker, ST_EXPR_PARALLEL, syntax->span, type, call->operands);
    expr->as.function = call->as.function;
    return expr;
}
