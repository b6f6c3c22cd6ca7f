/* The expressions of the walk: what each is made from, and whether it can be trusted. */
#include "staal/rules/walk.h"

typedef enum trust {
    TRUST_AS_OPERANDS,
    TRUST_ALWAYS,
    TRUST_NEVER
} trust;

/* Of one statement's expression. */
typedef struct evaluator {
    st_walk *w;
    st_node *guard; /* the left sides of the `and`s and `or`s around this point */
    st_node *stops; /* what the partial operations so far reveal */
    uint32_t partial_count;
} evaluator;

st_node *st_walk_both(st_walk *w, st_node *a, st_node *b) {
    if (!a || !b)
        return a ? a : b;
    st_node *both = st_node_from(w->arena, a, ST_LINK_REVEALS, ST_NODE_UNION, (st_place){0});
    st_link_add(w->arena, b, ST_LINK_REVEALS, both);
    return both;
}

st_node *st_walk_step(st_walk *w, st_node *whole, const sl_str *step) {
    if (!whole || (!whole->steps && !(whole->steps = SL_NEW(w->arena, st_steps))))
        return NULL;
    void **slot = sl_table_slot(w->arena, &whole->steps->by_name, *step);
    if (slot && !*slot) {
        st_node *part = st_node_new(w->arena, ST_NODE_STEP, (st_place){.step = step});
        st_link *link = part ? SL_NEW(w->arena, st_link) : NULL;
        if (link) {
            *link = (st_link){ST_LINK_SAME, part, whole->steps->links};
            *slot = whole->steps->links = link;
        }
    }
    return slot && *slot ? ((st_link *)*slot)->to : NULL;
}

st_node *st_walk_condition(st_walk *w, st_node *value, const st_expr *expr) {
    return st_node_from(w->arena, value, ST_LINK_REVEALS, ST_NODE_CONDITION,
                        (st_place){.expr = expr});
}

static st_node *distrust(st_walk *w, st_node *node) {
    return node && SL_PUSH(w->arena, &w->flow->untrusted, node) ? node : NULL;
}

st_node *st_walk_parameter(st_walk *w, const st_variable *parameter) {
    st_node *node = st_node_new(w->arena, ST_NODE_PARAMETER, (st_place){.variable = parameter});
    return parameter->is_trusted ? node : distrust(w, node);
}

static trust trust_of_builtin(st_builtin builtin) {
    switch (builtin) {
    case ST_BUILTIN_NOW:
    case ST_BUILTIN_RANDOM_INT:
    case ST_BUILTIN_FILL_SECRET:
        return TRUST_ALWAYS;
    case ST_BUILTIN_READ_LINE:
        return TRUST_NEVER;
    case ST_BUILTIN_FILTER: /* its result holds nothing that its function made */
        return TRUST_AS_OPERANDS;
    default:
        return st_builtins[builtin].mark == ST_MARK_HIGHER ? TRUST_NEVER : TRUST_AS_OPERANDS;
    }
}

static trust trust_of(const st_expr *expr) {
    switch (expr->kind) {
    case ST_EXPR_CALL:
    case ST_EXPR_PARALLEL:
        return expr->as.function->result_is_trusted ? TRUST_ALWAYS : TRUST_NEVER;
    case ST_EXPR_BUILTIN:
        return trust_of_builtin(expr->as.builtin);
    case ST_EXPR_APPLY:
    case ST_EXPR_ACTION:
    case ST_EXPR_TRY:
    case ST_EXPR_PROPOSE:
    case ST_EXPR_PARSE:
    case ST_EXPR_VALIDATE:
    case ST_EXPR_DONE:
        return TRUST_NEVER;
    default:
        return TRUST_AS_OPERANDS;
    }
}

static st_link_kind link_of(const st_expr *expr, uint32_t operand) {
    if (expr->kind == ST_EXPR_INDEX)
        return operand == 0 ? ST_LINK_SAME : ST_LINK_REVEALS;
    return trust_of(expr) == TRUST_AS_OPERANDS ? ST_LINK_DERIVES : ST_LINK_REVEALS;
}

static st_node *result_of(st_walk *w, const st_expr *expr, st_node *const *operands) {
    if (expr->kind == ST_EXPR_ERROR)
        return NULL;
    if (expr->kind == ST_EXPR_FIELD)
        return st_walk_step(w, operands[0], &expr->as.field.name);
    if (expr->kind == ST_EXPR_SOME)
        return operands[0];
    st_place at = {.expr = expr};
    st_node *result = NULL;
    if (trust_of(expr) == TRUST_NEVER)
        result = distrust(w, st_node_new(w->arena, ST_NODE_RESULT, at));
    /* An action's result reveals nothing about its capability. */
    for (uint32_t i = expr->kind == ST_EXPR_ACTION; i < expr->operands.count; i++) {
        if (operands[i] && !result)
            result = st_node_new(w->arena, ST_NODE_RESULT, at);
        st_link_add(w->arena, operands[i], link_of(expr, i), result);
    }
    return result;
}

static st_node *evaluate(evaluator *e, const st_expr *expr, bool is_tried);

static void add_stop(evaluator *e, st_node *cause) {
    e->partial_count++;
    e->stops = st_walk_both(e->w, e->stops, cause);
}

/* The right side of `and` or `or`, which runs only as the left decides. */
static st_node *evaluate_guarded(evaluator *e, const st_expr *expr, st_node *left) {
    st_node *outer = e->guard, *condition = st_walk_condition(e->w, left, expr->operands.items[0]);
    uint32_t partials_before = e->partial_count;
    e->guard = st_walk_both(e->w, outer, condition);
    st_node *right = evaluate(e, expr->operands.items[1], false);
    e->guard = outer;
    if (e->partial_count > partials_before)
        add_stop(e, condition);
    return right;
}

static bool short_circuits(const st_expr *expr) {
    return expr->kind == ST_EXPR_OPERATOR && (expr->as.op == ST_OP_AND || expr->as.op == ST_OP_OR);
}

static void record(evaluator *e, const st_expr *expr, st_node **operands) {
    st_walk *w = e->w;
    if (expr->kind == ST_EXPR_FUNCTION && expr->as.function->kind == ST_FUNCTION_LAMBDA &&
        st_holds(w->flow->facts, expr->as.function, ST_NEEDS_TRUST))
        (void)SL_PUSH(w->arena, w->lambdas, (st_lambda){expr->as.function, operands});
    if (!st_is_call(expr) && expr->kind != ST_EXPR_PROPOSE && expr->kind != ST_EXPR_ACTION)
        return;
    st_site site = {expr, operands, e->guard, w->function != w->flow->function};
    if (expr->kind == ST_EXPR_PARALLEL)
        site.context = st_walk_both(w, site.context,
                                    st_walk_condition(w, operands[0], expr->operands.items[0]));
    (void)SL_PUSH(w->arena, &w->flow->sites, site);
}

/* NULL unless it is a variable, or a chain of fields from one. */
static st_node *path_of(st_walk *w, const st_expr *expr) {
    if (expr->kind == ST_EXPR_FIELD)
        return st_walk_step(w, path_of(w, expr->operands.items[0]), &expr->as.field.name);
    if (expr->kind != ST_EXPR_VARIABLE)
        return NULL;
    const st_holder *holder = &w->variables[expr->as.variable->index];
    return expr->as.variable->is_set ? st_slot_get(&w->slots, holder->slot) : holder->value;
}

static st_node *evaluate(evaluator *e, const st_expr *expr, bool is_tried) {
    st_walk *w = e->w;
    if (expr->kind == ST_EXPR_VALUE || expr->kind == ST_EXPR_VARIABLE)
        return path_of(w, expr);
    uint32_t count = expr->operands.count;
    uint32_t entries = expr->kind == ST_EXPR_PROPOSE ? expr->as.propose.blind_to.count : 0;
    st_node **operands = SL_NEW_ARRAY(w->arena, st_node *, count + entries);
    if (!operands)
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        operands[i] = i == 1 && short_circuits(expr)
                          ? evaluate_guarded(e, expr, operands[0])
                          : evaluate(e, expr->operands.items[i], expr->kind == ST_EXPR_TRY);
    for (uint32_t i = 0; i < entries; i++)
        operands[count + i] = path_of(w, expr->as.propose.blind_to.items[i]);
    record(e, expr, operands);
    st_node *result = result_of(w, expr, operands);
    if (st_is_partial(w->flow->facts, w->function, expr, is_tried))
        add_stop(e, st_node_from(w->arena, result, ST_LINK_REVEALS, ST_NODE_PARTIAL,
                                 (st_place){.expr = expr}));
    return result;
}

st_evaluation st_walk_expr(st_walk *w, const st_expr *expr) {
    evaluator e = {w};
    st_node *value = evaluate(&e, expr, false);
    return (st_evaluation){value, e.partial_count > 0, e.stops};
}
