/* Matches a call's arguments to its parameters: by position, by name, and from defaults. */
#include "staal/types/checker.h"

void st_check_arguments(st_checker *checker, const st_syn_labelleds *arguments, st_exprs *out) {
    for (uint32_t i = 0; i < arguments->count; i++) {
        st_expr *value = st_check_expr(checker, arguments->items[i].value);
        (void)SL_PUSH(checker->arena, out, value);
    }
}

bool st_check_positional(st_checker *checker, const st_syn_labelleds *arguments, const char *callee,
                         st_exprs *out) {
    st_check_arguments(checker, arguments, out);
    for (uint32_t i = 0; i < arguments->count; i++) {
        st_name label = arguments->items[i].label;
        if (label.text.length > 0)
            return st_report_in(checker, ST_PHASE_ARGUMENTS, label.span,
                                "%s takes its arguments by position; remove `%.*s:`", callee,
                                SL_STR_ARG(label.text));
    }
    return !checker->arena->failed;
}

bool st_has_count(st_checker *checker, st_name callee, const char *usage, uint32_t given,
                  uint32_t least, uint32_t most) {
    if (given >= least && given <= most)
        return true;
    uint32_t wanted = given < least ? least : most;
    const char *limit = given < least ? "at least " : "at most ";
    return st_report(checker, &E101, callee.span, "`%.*s` takes %s%u argument%s, not %u%s%s",
                     SL_STR_ARG(callee.text), least == most ? "" : limit, wanted,
                     wanted == 1 ? "" : "s", given, *usage ? ": " : "", usage);
}

typedef struct placing {
    st_checker *checker;
    const st_symbol *callee;
    st_expr *call;
    uint32_t *positions;
    bool *is_given;
} placing;

static bool place_named(placing *state, uint32_t operand, st_name label) {
    st_checker *checker = state->checker;
    const st_function *function = state->callee->function;
    const st_variable *parameter = sl_table_get(&state->callee->members, label.text);
    if (!parameter) {
        sl_nearest nearest = {.wanted = label.text};
        for (uint32_t i = 0; i < function->parameters.count && st_wants_suggestions(checker); i++)
            sl_nearest_offer(&nearest, function->parameters.items[i]->name);
        return st_report_in(checker, ST_PHASE_ARGUMENTS, label.span,
                            "`%.*s` has no parameter `%.*s`%s", SL_STR_ARG(function->name),
                            SL_STR_ARG(label.text), st_suggest(checker, &nearest));
    }
    if (state->is_given[parameter->index])
        return st_report_in(checker, ST_PHASE_ARGUMENTS, label.span,
                            "the argument `%.*s` is given twice", SL_STR_ARG(label.text));
    state->positions[operand] = parameter->index;
    return true;
}

static bool place_written(placing *state, const st_syn_labelleds *written) {
    const st_exprs *operands = &state->call->operands;
    const st_function *function = state->callee->function;
    uint32_t implied = operands->count - written->count, most = function->parameters.count;
    uint32_t receivers = state->callee->kind == ST_SYMBOL_METHOD;
    bool follows_name = false;
    for (uint32_t i = 0; i < operands->count; i++) {
        st_name label = i < implied ? (st_name){0} : written->items[i - implied].label;
        sl_span span = operands->items[i]->span;
        if (label.text.length > 0) {
            follows_name = true;
            if (!place_named(state, i, label))
                return false;
        } else if (follows_name) {
            return st_report_in(state->checker, ST_PHASE_ARGUMENTS, span,
                                "an argument that follows a named one must have a name too");
        } else if (i >= most) {
            bool has_default = most > 0 && function->parameters.items[most - 1]->default_value;
            return st_has_count(state->checker, (st_name){function->name, span}, "",
                                operands->count - receivers, has_default ? 0 : most - receivers,
                                most - receivers);
        } else {
            state->positions[i] = i;
        }
        state->is_given[state->positions[i]] = true;
    }
    return true;
}

static bool place_defaults(placing *state) {
    st_checker *checker = state->checker;
    st_expr *call = state->call;
    const st_function *function = state->callee->function;
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        const st_variable *parameter = function->parameters.items[i];
        const st_expr *fallback = parameter->default_value;
        if (state->is_given[i])
            continue;
        if (!fallback)
            return st_report(checker, &E101, call->span,
                             "this call of `%.*s` lacks the argument `%.*s: %s`",
                             SL_STR_ARG(function->name), SL_STR_ARG(parameter->name),
                             st_spell(checker, parameter->type));
        state->positions[call->operands.count] = i;
        if (!SL_PUSH(checker->arena, &call->operands,
                     st_value(checker, call->span, fallback->type, fallback->as.value)))
            return false;
    }
    return true;
}

/* A failure that is not caught leaves the caller as it is, so it must be the caller's kind. */
static void check_fails(st_checker *checker, const st_function *callee, sl_span span) {
    const st_type *raised = callee->fails, *declared = checker->frame->function->fails;
    if (!raised || raised == declared || st_is_error(raised) || (declared && st_is_error(declared)))
        return;
    st_report(checker, &E101, span, "`%.*s` fails with %s; call it under `try`%s",
              SL_STR_ARG(callee->name), st_spell(checker, raised),
              checker->frame->function->kind == ST_FUNCTION_DECLARED
                  ? ", or declare the same `fails` on this function"
                  : "");
}

st_expr *st_call(st_checker *checker, sl_span span, st_symbol *callee, st_exprs operands,
                 const st_syn_labelleds *written, bool is_tried) {
    uint32_t count = callee->function->parameters.count;
    st_expr call = {.span = span, .operands = operands};
    placing state = {checker, callee, &call, SL_NEW_ARRAY(checker->arena, uint32_t, count),
                     SL_NEW_ARRAY(checker->arena, bool, count)};
    st_callee chosen = {callee->function, callee->function};
    call.positions = state.positions;
    if (checker->arena->failed || !place_written(&state, written) || !place_defaults(&state) ||
        (callee->type_parameters.count > 0 && !st_specialize(checker, callee, &call, &chosen)))
        return st_wrong(checker, span, call.operands);
    /* A method was found by its receiver's type, so that needs no check. */
    for (uint32_t i = callee->kind == ST_SYMBOL_METHOD; i < count; i++) {
        const st_variable *parameter = chosen.signature->parameters.items[call.positions[i]];
        const st_expr *argument = call.operands.items[i];
        st_assign(checker, argument->type,
                  (st_slot){"the argument", parameter->name, parameter->type}, argument->span);
    }
    if (!is_tried)
        check_fails(checker, chosen.function, span);
    st_expr *expr =
        st_expr_new(checker, ST_EXPR_CALL, span, chosen.signature->result, call.operands);
    expr->positions = st_unless_in_order(call.positions, count);
    expr->as.function = chosen.function;
    return expr;
}
