/* Makes the core's expressions, and sends each kind of syntax to the file that checks it. */
#include <inttypes.h>

#include "staal/types/checker.h"

st_expr *st_expr_new(st_checker *checker, st_expr_kind kind, sl_span span, const st_type *type,
                     st_exprs operands) {
    st_expr *expr = SL_NEW(checker->arena, st_expr);
    if (checker->arena->failed) {
        checker->spare_expr = (st_expr){ST_EXPR_ERROR, span, st_error_type(checker)};
        return &checker->spare_expr;
    }
    *expr = (st_expr){st_is_error(type) ? ST_EXPR_ERROR : kind, span, type, operands};
    return expr;
}

st_expr *st_wrong(st_checker *checker, sl_span span, st_exprs operands) {
    return st_expr_new(checker, ST_EXPR_ERROR, span, st_error_type(checker), operands);
}

st_expr *st_value(st_checker *checker, sl_span span, const st_type *type, sl_value value) {
    st_expr *expr = st_expr_new(checker, ST_EXPR_VALUE, span, type, (st_exprs){0});
    expr->as.value = value;
    return expr;
}

st_exprs st_operands(st_checker *checker, st_expr *first, st_expr *second) {
    st_exprs operands = {0};
    if (SL_PUSH(checker->arena, &operands, first) && second)
        (void)SL_PUSH(checker->arena, &operands, second);
    return operands;
}

bool st_are_typed(const st_checker *checker, st_exprs operands) {
    for (uint32_t i = 0; i < operands.count; i++)
        if (st_is_error(operands.items[i]->type))
            return false;
    return !checker->arena->failed;
}

void st_check_each(st_checker *checker, const st_syn_exprs *items, st_exprs *out) {
    for (uint32_t i = 0; i < items->count; i++) {
        st_expr *item = st_check_expr(checker, items->items[i]);
        (void)SL_PUSH(checker->arena, out, item);
    }
}

static st_expr *check_integer(st_checker *checker, const st_syn_expr *syntax) {
    if (syntax->as.natural <= INT64_MAX)
        return st_value(checker, syntax->span, checker->plain[ST_TYPE_INT],
                        sl_integer((int64_t)syntax->as.natural));
    st_report(checker, &E101, syntax->span,
              "%" PRIu64 " is too large: an Int is at most %" PRId64 ", and at least -%" PRId64
              " - 1",
              syntax->as.natural, INT64_MAX, INT64_MAX);
    return st_wrong(checker, syntax->span, (st_exprs){0});
}

/* Whether the items are evidence is for the safety rules to say. */
static st_expr *check_done(st_checker *checker, const st_syn_expr *syntax) {
    st_exprs evidence = {0};
    st_check_each(checker, &syntax->as.items, &evidence);
    return st_expr_new(checker, ST_EXPR_DONE, syntax->span, checker->plain[ST_TYPE_DONE], evidence);
}

static st_expr *check_call(st_checker *checker, const st_syn_expr *syntax) {
    return syntax->kind == ST_SYN_CALL ? st_check_call(checker, syntax, false)
                                       : st_check_method(checker, syntax, false);
}

static st_expr *check_simple(st_checker *checker, const st_syn_expr *syntax) {
    sl_span span = syntax->span;
    switch (syntax->kind) {
    case ST_SYN_MONEY:
        return st_value(checker, span, checker->plain[ST_TYPE_MONEY], syntax->as.money);
    case ST_SYN_BOOL:
        return st_value(checker, span, checker->plain[ST_TYPE_BOOL], sl_boolean(syntax->as.truth));
    case ST_SYN_NONE:
        return st_value(
            checker, span,
            st_container(checker, span, ST_TYPE_OPTIONAL, checker->plain[ST_TYPE_HOLE], 0),
            sl_null());
    case ST_SYN_NAME:
        return st_check_name(checker, (st_name){syntax->as.name, span});
    default:
        return st_text(checker, span, syntax->as.text);
    }
}

static const struct {
    st_expr *(*check)(st_checker *checker, const st_syn_expr *syntax);
    const char *run_time_name; /* for what a constant cannot use */
} kinds[] = {
    [ST_SYN_INT] = {check_integer},
    [ST_SYN_MONEY] = {check_simple},
    [ST_SYN_TEXT] = {check_simple},
    [ST_SYN_INTERPOLATION] = {st_check_interpolation},
    [ST_SYN_TEXT_PART] = {check_simple},
    [ST_SYN_BOOL] = {check_simple},
    [ST_SYN_NONE] = {check_simple},
    [ST_SYN_SOME] = {st_check_some},
    [ST_SYN_NAME] = {check_simple},
    [ST_SYN_TUPLE] = {st_check_tuple},
    [ST_SYN_LIST] = {st_check_list},
    [ST_SYN_MAP] = {st_check_map},
    [ST_SYN_RECORD] = {st_check_record},
    [ST_SYN_LAMBDA] = {st_check_lambda, "a function value"},
    [ST_SYN_UNARY] = {st_check_operator},
    [ST_SYN_BINARY] = {st_check_operator},
    [ST_SYN_FIELD] = {st_check_member},
    [ST_SYN_METHOD] = {check_call, "a call"},
    [ST_SYN_CALL] = {check_call},
    [ST_SYN_INDEX] = {st_check_index},
    [ST_SYN_TRY] = {st_check_try, "`try`"},
    [ST_SYN_PROPOSE] = {st_check_propose, "`propose`"},
    [ST_SYN_PARSE] = {st_check_parse, "`parse`"},
    [ST_SYN_VALIDATE] = {st_check_validate, "`validate`"},
    [ST_SYN_DONE] = {check_done, "`done`"},
    [ST_SYN_PARALLEL] = {st_check_parallel, "`parallel`"},
};

st_expr *st_check_expr(st_checker *checker, const st_syn_expr *syntax) {
    const char *name = kinds[syntax->kind].run_time_name;
    if (name && !st_is_at_run_time(checker, syntax->span, name))
        return st_wrong(checker, syntax->span, (st_exprs){0});
    return kinds[syntax->kind].check(checker, syntax);
}

bool st_has_kind(st_checker *checker, const st_expr *expr, st_type_kind kind, const char *role) {
    if (expr->type->kind == kind || st_is_error(expr->type))
        return expr->type->kind == kind;
    return st_report(checker, &E101, expr->span, "%s must be %s, but this is %s", role,
                     st_spell(checker, checker->plain[kind]), st_spell(checker, expr->type));
}
