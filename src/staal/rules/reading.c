#include "staal/rules/facts.h"

/* A database action's operands are its capability, the database, and then this. */
enum {
    SQL_OPERAND = 2
};

static const st_type *capability_of(const st_expr *action) {
    return action->operands.items[0]->type;
}

const st_function *st_callee(const st_expr *expr) {
    bool is_library =
        expr->kind == ST_EXPR_ACTION && capability_of(expr)->performer == ST_BY_LIBRARY;
    return is_library || st_is_call(expr) ? expr->as.function : NULL;
}

const st_variable *st_parameter_of(const st_expr *expr, uint32_t operand) {
    const st_function *callee = st_callee(expr);
    if (!callee || (expr->kind == ST_EXPR_ACTION && operand == 0))
        return NULL;
    uint32_t position = expr->kind == ST_EXPR_ACTION ? operand - 1
                        : expr->positions            ? expr->positions[operand]
                                                     : operand;
    return position < callee->parameters.count ? callee->parameters.items[position] : NULL;
}

bool st_needs_trust(const st_expr *expr, uint32_t operand) {
    if (expr->kind == ST_EXPR_PROPOSE)
        return operand == 0;
    if (expr->kind == ST_EXPR_ACTION &&
        sl_str_starts_with(capability_of(expr)->name, SL_STR("db.")))
        return operand == SQL_OPERAND;
    const st_variable *parameter = st_parameter_of(expr, operand);
    return parameter && parameter->is_trusted;
}

/* What is not a list has been reported, and counts once. */
static uint64_t bound_of(const st_expr *list) {
    return list->type->kind == ST_TYPE_LIST ? list->type->bound : 1;
}

uint64_t st_rounds(const st_statement *loop) {
    return loop->kind == ST_STATEMENT_FOR ? bound_of(loop->value) : loop->count;
}

uint64_t st_tasks(const st_expr *parallel) {
    return bound_of(parallel->operands.items[0]);
}

const st_block *st_inner_block(const st_statement *statement, uint32_t number) {
    if (statement->kind == ST_STATEMENT_MATCH)
        return number < statement->arms.count ? &statement->arms.items[number].body : NULL;
    if (statement->kind == ST_STATEMENT_IF)
        return number == 0 ? &statement->body : number == 1 ? &statement->otherwise : NULL;
    return number == 0 && st_is_loop(statement) ? &statement->body : NULL;
}

void st_describe(sl_buf *out, const st_expr *expr) {
    static const char *const operators[] = {
        [ST_OP_ADD] = "`+` or interpolation",
        [ST_OP_SUBTRACT] = "`-`",
        [ST_OP_MULTIPLY] = "`*`",
        [ST_OP_DIVIDE] = "`/`",
        [ST_OP_NEGATE] = "`-`",
        [ST_OP_NOT] = "`not`",
    };
    static const char *const kinds[ST_EXPR_PARALLEL + 1] = {
        [ST_EXPR_INDEX] = "indexing",
        [ST_EXPR_MAP] = "a map with computed keys",
        [ST_EXPR_APPLY] = "a call of a function value",
        [ST_EXPR_TRY] = "`try`",
        [ST_EXPR_PROPOSE] = "a model call",
        [ST_EXPR_PARSE] = "`parse`",
        [ST_EXPR_VALIDATE] = "`validate`",
        [ST_EXPR_DONE] = "`done`",
    };
    if (st_is_call(expr))
        sl_buf_printf(out, "a call of `%.*s`", SL_STR_ARG(expr->as.function->name));
    else if (expr->kind == ST_EXPR_ACTION)
        sl_buf_printf(out, "the action `%.*s`", SL_STR_ARG(capability_of(expr)->name));
    else if (expr->kind == ST_EXPR_BUILTIN)
        sl_buf_printf(out, "a call of `%s`", st_builtins[expr->as.builtin].name);
    else if (expr->kind == ST_EXPR_OPERATOR)
        sl_buf_add_cstr(out, operators[expr->as.op] ? operators[expr->as.op] : "a comparison");
    else
        sl_buf_add_cstr(out, kinds[expr->kind] ? kinds[expr->kind] : "an expression");
}
