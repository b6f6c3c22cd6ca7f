/* Evidence is a receipt that this function obtained, or an Outcome known to hold one. A variable
 * that holds proof cannot be set, so one walk in source order settles everything. */
#include "staal/rules/passes.h"

typedef struct standing {
    const st_variable *given; /* the parameter that it is, or is a part of */
    bool holds_proof, is_known_ok;
} standing;

typedef struct audit {
    sl_arena arena;
    sl_diags *diags;
    const st_function *function;
    standing *variables;
    SL_VEC(bool *) learnt; /* each is_known_ok that a test has set, until its block ends */
} audit;

/* What an `if` asks about an Outcome. */
typedef struct ok_test {
    standing *outcome; /* NULL if the condition is anything else */
    bool is_ok_if_true;
} ok_test;

static bool is_proof(const st_type *type) {
    return type->kind == ST_TYPE_RECEIPT || type->kind == ST_TYPE_DONE;
}

static standing standing_of(const audit *a, const st_expr *expr) {
    switch (expr->kind) {
    case ST_EXPR_VARIABLE:
        return a->variables[expr->as.variable->index];
    case ST_EXPR_FIELD:
    case ST_EXPR_INDEX:
    case ST_EXPR_SOME:
        return (standing){standing_of(a, expr->operands.items[0]).given};
    case ST_EXPR_TRY: {
        const st_type *result = expr->operands.items[0]->type;
        return (standing){.holds_proof = is_proof(result) || result->kind == ST_TYPE_ERROR};
    }
    case ST_EXPR_ERROR:
        return (standing){.holds_proof = true, .is_known_ok = true};
    default:
        return (standing){0};
    }
}

static void check_fresh(const audit *a, const st_expr *proof, sl_span span, const char *use) {
    const st_variable *given = standing_of(a, proof).given;
    if (!given)
        return;
    sl_diag *diag = sl_diag_add(a->diags, &E008, span,
                                "this proof was passed in as `%.*s`, so it shows nothing that "
                                "`%.*s` did: %s the result of an action or a call made here",
                                SL_STR_ARG(given->name), SL_STR_ARG(a->function->name), use);
    sl_diag_note(a->diags, diag, given->span, "`%.*s` is a parameter", SL_STR_ARG(given->name));
}

static void check_outcome(const audit *a, const st_expr *item) {
    if (item->kind != ST_EXPR_VARIABLE) {
        sl_diag_add(a->diags, &E008, item->span,
                    "this Outcome may be a failure: bind it with `let`, and test its `.ok` first");
        return;
    }
    const st_variable *variable = item->as.variable;
    standing outcome = standing_of(a, item);
    if (!outcome.holds_proof) {
        sl_diag *diag = sl_diag_add(a->diags, &E008, item->span,
                                    "`%.*s` holds no receipt: it must be bound to `try` of an "
                                    "action or a call that gives a Receipt or a Done",
                                    SL_STR_ARG(variable->name));
        sl_diag_note(a->diags, diag, variable->span, "it is bound here");
    } else if (!outcome.is_known_ok) {
        sl_diag_add(a->diags, &E008, item->span,
                    "`%.*s` may be a failure: use it inside `if %.*s.ok { }`, or after an "
                    "`if %.*s.ok == false { }` that returns or fails",
                    SL_STR_ARG(variable->name), SL_STR_ARG(variable->name),
                    SL_STR_ARG(variable->name));
    }
}

static void check_item(const audit *a, const st_expr *item) {
    if (is_proof(item->type)) {
        check_fresh(a, item, item->span, "give");
    } else if (item->type->kind == ST_TYPE_OUTCOME) {
        check_outcome(a, item);
    } else if (item->type->kind != ST_TYPE_ERROR) {
        sl_buf type = {0};
        st_type_write(&type, item->type);
        sl_diag_add(a->diags, &E008, item->span,
                    "evidence is a Receipt, a Done or an Outcome known to be ok, not %s",
                    sl_buf_cstr(&type));
        sl_buf_free(&type);
    }
}

static void audit_expr(const audit *a, const st_expr *expr) {
    if (expr->kind == ST_EXPR_DONE && expr->operands.count == 0)
        sl_diag_add(a->diags, &E008, expr->span,
                    "`done` needs evidence: give it the Receipt of at least one action");
    for (uint32_t i = 0; i < expr->operands.count; i++) {
        audit_expr(a, expr->operands.items[i]);
        if (expr->kind == ST_EXPR_DONE)
            check_item(a, expr->operands.items[i]);
    }
}

/* The x of `x.ok`, or NULL. */
static standing *tested_outcome(const audit *a, const st_expr *expr) {
    if (expr->kind != ST_EXPR_FIELD || expr->as.field.index != ST_OUTCOME_OK)
        return NULL;
    const st_expr *base = expr->operands.items[0];
    bool is_outcome = base->kind == ST_EXPR_VARIABLE && base->type->kind == ST_TYPE_OUTCOME;
    return is_outcome ? &a->variables[base->as.variable->index] : NULL;
}

static ok_test test_of(const audit *a, const st_expr *condition) {
    if (condition->kind != ST_EXPR_OPERATOR ||
        (condition->as.op != ST_OP_EQUAL && condition->as.op != ST_OP_NOT_EQUAL))
        return (ok_test){tested_outcome(a, condition), true};
    for (int side = 0; side < 2; side++) {
        const st_expr *literal = condition->operands.items[side];
        if (literal->kind == ST_EXPR_VALUE && sl_is_boolean(literal->as.value))
            return (ok_test){tested_outcome(a, condition->operands.items[!side]),
                             literal->as.value.as.bits == (condition->as.op == ST_OP_EQUAL)};
    }
    return (ok_test){0};
}

static void learn_ok(audit *a, standing *outcome) {
    if (outcome && !outcome->is_known_ok && SL_PUSH(&a->arena, &a->learnt, &outcome->is_known_ok))
        outcome->is_known_ok = true;
}

static void audit_block(audit *a, const st_block *block, standing *known_ok);

static void audit_if(audit *a, const st_statement *statement) {
    ok_test test = test_of(a, statement->value);
    audit_block(a, &statement->body, test.is_ok_if_true ? test.outcome : NULL);
    audit_block(a, &statement->otherwise, test.is_ok_if_true ? NULL : test.outcome);
    if (test.outcome &&
        st_block_returns(test.is_ok_if_true ? &statement->otherwise : &statement->body))
        learn_ok(a, test.outcome);
}

static void audit_match(audit *a, const st_statement *statement) {
    standing part = {standing_of(a, statement->value).given};
    for (uint32_t i = 0; i < statement->arms.count; i++) {
        const st_arm *arm = &statement->arms.items[i];
        for (uint32_t b = 0; b < arm->binders.count; b++)
            a->variables[arm->binders.items[b].variable->index] = part;
        audit_block(a, &arm->body, NULL);
    }
}

static void audit_statement(audit *a, const st_statement *statement) {
    const st_expr *value = statement->value;
    if (value)
        audit_expr(a, value);
    if (statement->kind == ST_STATEMENT_LET || statement->kind == ST_STATEMENT_FOR)
        a->variables[statement->variable->index] = standing_of(a, value);
    if (statement->kind == ST_STATEMENT_RETURN && value && is_proof(value->type) &&
        is_proof(a->function->result))
        check_fresh(a, value, statement->span, "return");
    else if (statement->kind == ST_STATEMENT_IF)
        audit_if(a, statement);
    else if (statement->kind == ST_STATEMENT_MATCH)
        audit_match(a, statement);
    else if (st_is_loop(statement))
        audit_block(a, &statement->body, NULL);
}

static void audit_block(audit *a, const st_block *block, standing *known_ok) {
    uint32_t learnt_before = a->learnt.count;
    learn_ok(a, known_ok);
    for (uint32_t i = 0; i < block->count; i++)
        audit_statement(a, block->items[i]);
    while (a->learnt.count > learnt_before)
        *a->learnt.items[--a->learnt.count] = false;
}

void st_check_evidence(st_facts *facts, const st_function *function) {
    if (!st_holds(facts, function, ST_HAS_DONE) && !is_proof(function->result))
        return;
    audit a = {.diags = facts->diags, .function = function};
    a.variables = SL_NEW_ARRAY(&a.arena, standing, function->variable_count);
    if (a.variables) {
        for (uint32_t i = 0; i < function->parameters.count; i++)
            a.variables[i].given = function->parameters.items[i];
        audit_block(&a, &function->body, NULL);
    }
    facts->arena.failed |= a.arena.failed;
    sl_arena_free(&a.arena);
}
