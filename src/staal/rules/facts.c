/* Each body is read once, for the facts that it causes and the functions that it uses. Each fact
 * then travels from used to user, breadth first, so that its witnesses form a shortest chain. */
#include "staal/rules/facts.h"

#include "staal/rules/cycles.h"

#define BIT(fact) (1U << (fact))

enum {
    SPENDING = BIT(ST_SPENDS_CALLS) | BIT(ST_SPENDS_TOKENS)
};

typedef struct survey {
    st_facts *facts;
    st_summary *summary;
    uint32_t muted; /* SPENDING, inside a loop that never goes round */
} survey;

/* ---- Partial operations. ---- */

static bool has_computed_keys(const st_expr *map) {
    for (uint32_t i = 0; i < map->operands.count; i += 2)
        if (map->operands.items[i]->kind != ST_EXPR_VALUE)
            return true;
    return false;
}

static bool is_answer(const st_summary *within, const st_expr *expr) {
    return expr->kind == ST_EXPR_PROPOSE ||
           (expr->kind == ST_EXPR_VARIABLE && within->is_answer[expr->as.variable->index]);
}

static bool operator_can_fail(const st_expr *expr) {
    switch (expr->as.op) {
    case ST_OP_ADD:
    case ST_OP_SUBTRACT:
    case ST_OP_MULTIPLY:
    case ST_OP_DIVIDE:
    case ST_OP_NEGATE:
        return true;
    case ST_OP_LESS:
    case ST_OP_LESS_EQUAL:
    case ST_OP_GREATER:
    case ST_OP_GREATER_EQUAL:
        return expr->operands.items[0]->type->kind == ST_TYPE_MONEY;
    default:
        return false;
    }
}

/* Whatever named function it calls aside. */
static bool can_fail(const st_summary *within, const st_expr *expr, bool is_tried) {
    switch (expr->kind) {
    case ST_EXPR_OPERATOR:
        return operator_can_fail(expr);
    case ST_EXPR_INDEX:
    case ST_EXPR_PARSE:
    case ST_EXPR_APPLY:
        return true;
    case ST_EXPR_BUILTIN:
        return st_builtins[expr->as.builtin].mark != ST_MARK_TOTAL;
    case ST_EXPR_MAP:
        return expr->operands.count > 2 && has_computed_keys(expr);
    case ST_EXPR_VALIDATE:
        return !is_answer(within, expr->operands.items[0]);
    case ST_EXPR_ACTION:
        return !is_tried;
    default:
        return false;
    }
}

bool st_is_partial(const st_facts *facts, const st_function *within, const st_expr *expr,
                   bool is_tried) {
    if (!st_is_call(expr))
        return can_fail(st_summary_of(facts, within), expr, is_tried);
    return st_holds(facts, expr->as.function, ST_MAY_DIVERGE) ||
           (!is_tried && st_holds(facts, expr->as.function, ST_MAY_FAIL));
}

/* ---- Reading the bodies. ---- */

/* Keeps the first witness of each fact. */
static void establish(st_facts *facts, st_summary *summary, uint32_t set, st_witness cause) {
    for (st_fact fact = 0; set >> fact; fact++) {
        if (!(set & BIT(fact)) || summary->why[fact])
            continue;
        st_witness *witness = SL_NEW(&facts->arena, st_witness);
        if (!witness)
            return;
        *witness = cause;
        witness->root = cause.root ? cause.root : witness;
        summary->why[fact] = witness;
    }
}

static void add_use(survey *s, const st_expr *expr, const st_function *function, uint32_t carries) {
    st_summary *user = s->summary, *used = st_summary_of(s->facts, function);
    st_use *use = SL_NEW(&s->facts->arena, st_use);
    if (!use)
        return;
    *use = (st_use){user, used, expr, carries, user->uses, used->users};
    user->uses = used->users = use;
}

static uint32_t spending(bool spends_calls, bool spends_tokens) {
    return (spends_calls ? BIT(ST_SPENDS_CALLS) : 0) | (spends_tokens ? BIT(ST_SPENDS_TOKENS) : 0);
}

/* Gives the facts that the call causes by itself: a declared budget stands for the callee's. */
static uint32_t survey_call(survey *s, const st_expr *call, bool is_tried) {
    const st_budget *budget = &call->as.function->budget;
    bool never_runs = call->kind == ST_EXPR_PARALLEL && st_tasks(call) == 0;
    uint32_t counted = never_runs ? 0 : SPENDING & ~s->muted;
    add_use(s, call, call->as.function,
            BIT(ST_IMPURE) | BIT(ST_MAY_DIVERGE) | BIT(ST_REACHES_MODEL) | BIT(ST_READS_CONSOLE) |
                (is_tried ? 0 : BIT(ST_MAY_FAIL)) | (budget->is_declared ? 0 : counted));
    if (!budget->is_declared)
        return 0;
    return counted & spending(!budget->has_calls || budget->calls > 0,
                              !budget->has_tokens || budget->tokens > 0);
}

static uint32_t survey_action(survey *s, const st_expr *expr) {
    const st_function *action = st_callee(expr);
    if (action)
        add_use(s, expr, action, BIT(ST_READS_CONSOLE));
    if (action && action->canonical)
        add_use(s, expr, action->canonical, BIT(ST_READS_CONSOLE));
    return BIT(ST_IMPURE) | BIT(ST_HAS_REQUEST);
}

static uint32_t builtin_facts(st_builtin builtin) {
    st_builtin_mark mark = st_builtins[builtin].mark;
    return (mark == ST_MARK_HIGHER ? BIT(ST_MAY_DIVERGE) : 0) |
           (mark == ST_MARK_IMPURE ? BIT(ST_IMPURE) : 0) |
           (builtin == ST_BUILTIN_READ_LINE ? BIT(ST_READS_CONSOLE) : 0);
}

static uint32_t propose_facts(const st_expr *expr) {
    return BIT(ST_IMPURE) | BIT(ST_REACHES_MODEL) |
           spending(true, !expr->as.propose.has_tokens || expr->as.propose.tokens > 0) |
           (expr->as.propose.blind_to.count ? BIT(ST_HAS_BLIND_TO) : 0);
}

/* Records what the expression itself uses, and gives the facts that it causes. */
static uint32_t survey_operation(survey *s, const st_expr *expr, bool is_tried) {
    switch (expr->kind) {
    case ST_EXPR_ERROR:
        return BIT(ST_HAS_ERROR);
    case ST_EXPR_BUILTIN:
        return builtin_facts(expr->as.builtin);
    case ST_EXPR_CALL:
    case ST_EXPR_PARALLEL:
        return survey_call(s, expr, is_tried);
    case ST_EXPR_FUNCTION:
        add_use(s, expr, expr->as.function,
                expr->as.function->kind == ST_FUNCTION_LAMBDA ? BIT(ST_NEEDS_TRUST) : 0);
        return 0;
    case ST_EXPR_APPLY:
        return BIT(ST_MAY_DIVERGE);
    case ST_EXPR_ACTION:
        return survey_action(s, expr);
    case ST_EXPR_PROPOSE:
        return propose_facts(expr);
    case ST_EXPR_DONE:
        return BIT(ST_IMPURE) | BIT(ST_HAS_DONE);
    default:
        return 0;
    }
}

static void survey_expr(survey *s, const st_expr *expr, bool is_tried) {
    uint32_t set = can_fail(s->summary, expr, is_tried) ? BIT(ST_MAY_FAIL) : 0;
    for (uint32_t i = 0; i < expr->operands.count; i++) {
        const st_expr *operand = expr->operands.items[i];
        survey_expr(s, operand, expr->kind == ST_EXPR_TRY);
        if (operand->kind != ST_EXPR_VALUE && st_needs_trust(expr, i))
            set |= BIT(ST_NEEDS_TRUST);
    }
    set |= survey_operation(s, expr, is_tried);
    establish(s->facts, s->summary, set & ~s->muted, (st_witness){expr});
}

static uint32_t statement_facts(const st_function *within, const st_statement *statement) {
    switch (statement->kind) {
    case ST_STATEMENT_FAIL:
        return BIT(ST_MAY_FAIL);
    case ST_STATEMENT_LOOP:
        return BIT(ST_MAY_DIVERGE);
    case ST_STATEMENT_RETURN:
        return within->result_is_trusted ? BIT(ST_NEEDS_TRUST) : 0;
    default:
        return 0;
    }
}

static void survey_block(survey *s, const st_block *block) {
    uint32_t muted = s->muted;
    for (uint32_t i = 0; i < block->count; i++) {
        const st_statement *statement = block->items[i];
        if (statement->value)
            survey_expr(s, statement->value, false);
        establish(s->facts, s->summary, statement_facts(s->summary->function, statement),
                  (st_witness){NULL, statement});
        if (statement->kind == ST_STATEMENT_LET)
            s->summary->is_answer[statement->variable->index] =
                statement->value->kind == ST_EXPR_PROPOSE && !statement->variable->is_set;
        if (st_is_loop(statement) && statement->kind != ST_STATEMENT_LOOP && !st_rounds(statement))
            s->muted = SPENDING;
        const st_block *inner;
        for (uint32_t number = 0; (inner = st_inner_block(statement, number)); number++)
            survey_block(s, inner);
        s->muted = muted;
    }
}

/* ---- Through the graph. ---- */

/* `queue` has room for every function. */
static void propagate(st_facts *facts, st_fact fact, const st_summary **queue) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < facts->count; i++)
        if (facts->summaries[i].why[fact])
            queue[count++] = &facts->summaries[i];
    for (uint32_t i = 0; i < count; i++) {
        for (const st_use *use = queue[i]->users; use; use = use->next_of_used) {
            if (!(use->carries & BIT(fact)) || use->user->why[fact])
                continue;
            establish(facts, use->user, BIT(fact),
                      (st_witness){use->expr, NULL, queue[i]->why[fact]->root});
            if (use->user->why[fact])
                queue[count++] = use->user;
        }
    }
}

static bool is_call(const st_use *use) {
    return st_is_call(use->expr);
}

bool st_facts_find(st_facts *facts, const st_core *core) {
    facts->count = core->functions.count;
    facts->summaries = SL_NEW_ARRAY(&facts->arena, st_summary, facts->count);
    const st_summary **queue = SL_NEW_ARRAY(&facts->arena, const st_summary *, facts->count);
    for (uint32_t i = 0; i < facts->count && !facts->arena.failed; i++) {
        survey s = {facts, &facts->summaries[i]};
        st_function *function = s.summary->function = core->functions.items[i];
        s.summary->is_answer = SL_NEW_ARRAY(&facts->arena, bool, function->variable_count + 1);
        if (s.summary->is_answer)
            survey_block(&s, &function->body);
    }
    st_call_order order;
    if (facts->arena.failed || !st_order_calls(facts, is_call, &order))
        return false;
    for (uint32_t i = 0; i < facts->count; i++)
        if (order.recursion[i])
            establish(facts, &facts->summaries[i], BIT(ST_MAY_DIVERGE),
                      (st_witness){order.recursion[i]});
    for (st_fact fact = 0; fact < ST_HAS_REQUEST; fact++)
        propagate(facts, fact, queue);
    return !facts->arena.failed;
}

/* ---- Explaining. ---- */

/* Frees `text`, which starts the note. */
static void note_witness(sl_diags *diags, sl_diag *diag, sl_buf *text, const st_witness *witness,
                         st_fact fact) {
    const st_expr *expr = witness->expr;
    if (expr)
        st_describe(text, expr);
    else
        sl_buf_add_cstr(text, witness->statement->kind == ST_STATEMENT_LOOP ? "`loop`" : "`fail`");
    bool is_recursion =
        fact == ST_MAY_DIVERGE && witness->root == witness && expr && st_is_call(expr);
    sl_diag_note(diags, diag, expr ? expr->span : witness->statement->span, "%s here%s",
                 sl_buf_cstr(text), is_recursion ? ", which is recursive" : "");
    sl_buf_free(text);
}

void st_explain_fact(const st_facts *facts, sl_diag *diag, const st_function *function,
                     st_fact fact) {
    const st_witness *witness = st_summary_of(facts, function)->why[fact];
    sl_buf first = {0}, last = {0};
    if (function->kind == ST_FUNCTION_LAMBDA)
        sl_buf_add_cstr(&first, "it has ");
    else
        sl_buf_printf(&first, "`%.*s` has ", SL_STR_ARG(function->name));
    note_witness(facts->diags, diag, &first, witness, fact);
    if (witness->root == witness)
        return;
    sl_buf_add_cstr(&last, "that leads to ");
    note_witness(facts->diags, diag, &last, witness->root, fact);
}
