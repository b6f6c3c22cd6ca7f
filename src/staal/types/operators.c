/* The types that operators take and give. */
#include "staal/types/checker.h"

/* The last of a row's three letters is the result; a unary operator has `u` on its right. */
static const struct {
    const char *symbol, *rows, *takes;
} operators[] = {
    [ST_OP_ADD] = {"+", "iii mmm ttt ", "two Ints, two amounts of Money or two Texts"},
    [ST_OP_SUBTRACT] = {"-", "iii mmm ", "two Ints or two amounts of Money"},
    [ST_OP_MULTIPLY] = {"*", "iii mim imm ", "two Ints, or Money and an Int"},
    [ST_OP_DIVIDE] = {"/", "iii ", "two Ints"},
    [ST_OP_NEGATE] = {"-", "iui ", "an Int"},
    [ST_OP_EQUAL] = {"==", NULL, "two values of one type, bounds included"},
    [ST_OP_NOT_EQUAL] = {"!=", NULL, "two values of one type, bounds included"},
    [ST_OP_LESS] = {"<", "iib mmb ", "two Ints or two amounts of Money"},
    [ST_OP_LESS_EQUAL] = {"<=", "iib mmb ", "two Ints or two amounts of Money"},
    [ST_OP_GREATER] = {">", "iib mmb ", "two Ints or two amounts of Money"},
    [ST_OP_GREATER_EQUAL] = {">=", "iib mmb ", "two Ints or two amounts of Money"},
    [ST_OP_AND] = {"and", "bbb ", "two Bools"},
    [ST_OP_OR] = {"or", "bbb ", "two Bools"},
    [ST_OP_NOT] = {"not", "bub ", "a Bool"},
};

/* NULL if the operator does not take these. */
static const st_type *result_of(st_checker *checker, st_operator op, st_exprs operands,
                                sl_span span) {
    const char *row = operators[op].rows;
    if (!row) {
        const st_type *type = st_unify(checker, operands.items[0]->type, operands.items[1]->type);
        if (!type)
            return NULL;
        return checker->plain[st_may_hold(checker, ST_IN_COMPARISON, type, span) ? ST_TYPE_BOOL
                                                                                 : ST_TYPE_ERROR];
    }
    for (; *row; row += 4)
        if (st_letter_accepts(checker, row[0], operands.items, 0) &&
            (operands.count == 1 || st_letter_accepts(checker, row[1], operands.items, 1)))
            return st_letter_result(checker, row[2], span, operands.items);
    return NULL;
}

static const st_type *check_operands(st_checker *checker, st_operator op, st_exprs operands,
                                     sl_span span) {
    if (!st_are_typed(checker, operands))
        return st_error_type(checker);
    for (uint32_t i = 0; i < operands.count; i++) {
        const st_type *type = operands.items[i]->type;
        if (operators[op].rows ? !st_is_validated(checker, type, span, "an operand")
                               : !st_is_wholly_validated(checker, type, span, "an operand"))
            return st_error_type(checker);
    }
    const st_type *result = result_of(checker, op, operands, span);
    if (result)
        return result;
    const st_type *left = operands.items[0]->type,
                  *right = operands.items[operands.count - 1]->type;
    bool joins_text =
        op == ST_OP_ADD && (left->kind == ST_TYPE_TEXT || right->kind == ST_TYPE_TEXT);
    bool joins_lists = op == ST_OP_ADD && left->kind == ST_TYPE_LIST;
    st_report(checker, &E101, span, "`%s` takes %s, not %s%s%s%s", operators[op].symbol,
              operators[op].takes, st_spell(checker, left), operands.count > 1 ? " and " : "",
              operands.count > 1 ? st_spell(checker, right) : "",
              joins_text    ? "; put a value into a text with \\(...)"
              : joins_lists ? "; lists have concat(...) and append(...)"
                            : "");
    return st_error_type(checker);
}

st_expr *st_check_operator(st_checker *checker, const st_syn_expr *syntax) {
    st_operator op = syntax->as.operation.op;
    const st_syn_expr *right = syntax->as.operation.right;
    st_expr *left = st_check_expr(checker, syntax->as.operation.left);
    st_exprs operands = st_operands(checker, left, right ? st_check_expr(checker, right) : NULL);
    st_expr *expr =
        st_expr_new(checker, ST_EXPR_OPERATOR, syntax->span,
                    check_operands(checker, op, operands, syntax->as.operation.op_span), operands);
    expr->as.op = op;
    return expr;
}
