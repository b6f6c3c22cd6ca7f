/* The statements of the walk: variables, the context, and the points where paths meet. */
#include "staal/rules/plan.h"
#include "staal/rules/walk.h"

typedef struct st_loop {
    st_meeting head, after;
} st_loop;

/* A block being walked, and then what came of it. */
typedef struct scope {
    st_node *context;
    st_node *revealed; /* by reaching its end */
    bool may_stop;
} scope;

static scope walk_block(st_walk *w, const st_block *block, st_node *context, st_meeting *end);

static void reveal(st_walk *w, scope *s, st_node *revealed) {
    s->context = st_walk_both(w, s->context, revealed);
    s->revealed = st_walk_both(w, s->revealed, revealed);
}

/* Getting past a statement that may stop reveals the condition that it ran under. */
static void reveal_exit(st_walk *w, scope *s, const st_statement *statement, st_node *condition) {
    st_place at = {.statement = statement};
    reveal(w, s, st_node_from(w->arena, condition, ST_LINK_REVEALS, ST_NODE_EXIT, at));
}

/* ---- Variables. ---- */

static void assign(st_walk *w, const st_variable *variable, st_node *value) {
    st_holder *holder = &w->variables[variable->index];
    if (variable->is_set)
        st_slot_put(&w->slots, holder->slot, value);
    else
        holder->value = value;
}

static void declare(st_walk *w, const st_variable *variable, st_node *value) {
    if (variable->is_set)
        w->variables[variable->index].slot = w->slots.count++;
    assign(w, variable, value);
}

static st_node *stored(st_walk *w, st_node *value, st_node *context, st_node_kind kind,
                       st_place at) {
    st_node *node = value || context ? st_node_new(w->arena, kind, at) : NULL;
    st_link_add(w->arena, value, ST_LINK_SAME, node);
    st_link_add(w->arena, context, ST_LINK_REVEALS, node);
    return node;
}

static st_node *stored_by(st_walk *w, const st_statement *statement, st_node *value,
                          st_node *context) {
    return stored(w, value, context, ST_NODE_STORED, (st_place){.statement = statement});
}

static void declare_binders(st_walk *w, const st_type *type, const st_arm *arm, st_node *subject,
                            st_node *context) {
    for (uint32_t i = 0; i < arm->binders.count; i++) {
        const st_binder *binder = &arm->binders.items[i];
        st_node *value = type->kind == ST_TYPE_OPTIONAL ? subject : NULL;
        if (type->kind == ST_TYPE_ENUM && arm->variant < type->variants.count) {
            const st_fields *fields = &type->variants.items[arm->variant].fields;
            if (binder->field < fields->count)
                value = st_walk_step(w, subject, &fields->items[binder->field].name);
        }
        st_place at = {.variable = binder->variable};
        declare(w, binder->variable, stored(w, value, context, ST_NODE_MATCHED, at));
    }
}

/* ---- Branches and loops. ---- */

/* A `match` shows which variant its subject is, but none of the fields. */
static st_node *deciding_part(st_walk *w, const st_statement *statement, st_node *subject) {
    static const sl_str kind = {"kind", 4}, presence = {"?", 1};
    if (statement->kind == ST_STATEMENT_IF)
        return subject;
    return st_walk_step(w, subject,
                        statement->value->type->kind == ST_TYPE_ENUM ? &kind : &presence);
}

/* Each branch that can reach its end arrives at `end`. */
static void walk_branches(st_walk *w, scope *s, const st_statement *statement, st_node *subject,
                          st_meeting *end) {
    st_node *condition =
        st_walk_condition(w, deciding_part(w, statement, subject), statement->value);
    st_node *context = st_walk_both(w, s->context, condition);
    st_state *entry = st_slots_keep(&w->slots);
    uint32_t slot_count = w->slots.count;
    bool may_stop = false, all_only_return = true;
    const st_block *block;
    for (uint32_t i = 0; (block = st_inner_block(statement, i)); i++) {
        if (statement->kind == ST_STATEMENT_MATCH)
            declare_binders(w, statement->value->type, &statement->arms.items[i], subject, context);
        bool only_returns = st_only_returns(w->next_plan->exits);
        scope branch = walk_block(w, block, context, end);
        w->slots.now = entry;
        w->slots.count = slot_count;
        if (!only_returns)
            reveal(w, s, branch.revealed);
        may_stop |= branch.may_stop;
        all_only_return &= only_returns;
    }
    if (may_stop && !all_only_return)
        reveal_exit(w, s, statement, condition);
    s->may_stop |= may_stop;
}

static void walk_choice(st_walk *w, scope *s, const st_statement *statement, st_node *subject) {
    st_meeting after = st_meeting_new(&w->slots);
    walk_branches(w, s, statement, subject, &after);
    if (after.is_reached)
        w->slots.now = after.joined;
}

static void open_loop(st_walk *w, st_loop *loop) {
    const st_plan *plan = w->next_plan;
    loop->head = st_meeting_new(&w->slots);
    loop->head.is_loop_head = true;
    loop->after = st_meeting_new(&w->slots);
    for (uint32_t i = 0; i < plan->carried.count; i++)
        st_meeting_expect(&w->slots, &loop->head, w->variables[plan->carried.items[i]].slot);
    st_meeting_arrive(&w->slots, &loop->head);
    st_meeting_arrive(&w->slots, &loop->after);
    w->loop = loop;
}

static void walk_loop(st_walk *w, scope *s, const st_statement *statement, st_node *list) {
    st_loop loop, *outer = w->loop;
    open_loop(w, &loop);
    st_node *length = st_walk_condition(w, list, statement->value);
    st_node *context = st_node_new(w->arena, ST_NODE_UNION, (st_place){0});
    st_link_add(w->arena, s->context, ST_LINK_REVEALS, context);
    st_link_add(w->arena, length, ST_LINK_REVEALS, context);
    if (statement->kind == ST_STATEMENT_FOR)
        declare(w, statement->variable, stored_by(w, statement, list, NULL));
    scope body = walk_block(w, &statement->body, context, &loop.head);
    /* A round runs only if the one before it did not stop. */
    st_link_add(w->arena, body.revealed, ST_LINK_REVEALS, context);
    w->loop = outer;
    w->slots.now = loop.after.joined;
    w->slots.count = loop.after.slot_count;
    reveal(w, s, body.revealed);
    if (body.may_stop)
        reveal_exit(w, s, statement, length);
    s->may_stop |= body.may_stop || statement->kind == ST_STATEMENT_LOOP;
}

/* ---- Statements and blocks. ---- */

/* Whatever a statement's expression can reveal by stopping is in the context of all of it. */
static st_node *walk_value(st_walk *w, scope *s, const st_expr *expr) {
    uint32_t first_site = w->flow->sites.count;
    st_evaluation evaluation = st_walk_expr(w, expr);
    s->may_stop |= evaluation.is_partial;
    reveal(w, s, evaluation.context);
    for (uint32_t i = first_site; i < w->flow->sites.count; i++) {
        st_site *site = &w->flow->sites.items[i];
        site->context = st_walk_both(w, site->context, s->context);
    }
    return evaluation.value;
}

/* A choice sends its branches to `end`, if there is one, and else to what follows it. */
static void walk_statement(st_walk *w, scope *s, const st_statement *statement, st_meeting *end) {
    st_node *value = statement->value ? walk_value(w, s, statement->value) : NULL;
    switch (statement->kind) {
    case ST_STATEMENT_LET:
        declare(w, statement->variable, stored_by(w, statement, value, s->context));
        break;
    case ST_STATEMENT_SET:
        assign(w, statement->variable, stored_by(w, statement, value, s->context));
        break;
    case ST_STATEMENT_RETURN:
        if (value && w->function->result_is_trusted)
            (void)SL_PUSH(w->arena, &w->flow->trusted_returns, (st_return){statement, value});
        s->may_stop = true;
        break;
    case ST_STATEMENT_FAIL:
        s->may_stop = true;
        break;
    case ST_STATEMENT_BREAK:
    case ST_STATEMENT_CONTINUE:
        s->may_stop = true;
        if (w->loop)
            st_meeting_arrive(&w->slots, statement->kind == ST_STATEMENT_BREAK ? &w->loop->after
                                                                               : &w->loop->head);
        break;
    case ST_STATEMENT_IF:
    case ST_STATEMENT_MATCH:
        if (end)
            walk_branches(w, s, statement, value, end);
        else
            walk_choice(w, s, statement, value);
        break;
    case ST_STATEMENT_FOR:
    case ST_STATEMENT_REPEAT:
    case ST_STATEMENT_LOOP:
        walk_loop(w, s, statement, value);
        break;
    case ST_STATEMENT_EXPR:
        break;
    }
}

/* Arrives at `end` if it can reach its own. The branches of a last choice go straight there, so a
 * chain of `else if` is one meeting, however long it is. */
static scope walk_block(st_walk *w, const st_block *block, st_node *context, st_meeting *end) {
    bool can_end = !w->next_plan->exits.never_ends, has_arrived = false;
    w->next_plan = w->next_plan->next;
    scope s = {context};
    for (uint32_t i = 0; i < block->count; i++) {
        const st_statement *statement = block->items[i];
        has_arrived = can_end && i + 1 == block->count &&
                      (statement->kind == ST_STATEMENT_IF || statement->kind == ST_STATEMENT_MATCH);
        walk_statement(w, &s, statement, has_arrived ? end : NULL);
    }
    if (can_end && !has_arrived)
        st_meeting_arrive(&w->slots, end);
    return s;
}

/* The flow's own function is a body with no captures. */
static void walk_function(st_flow *flow, st_lambda body, st_lambdas *lambdas) {
    const st_function *function = body.function;
    sl_arena *arena = &flow->arena;
    st_walk w = {flow,
                 arena,
                 function,
                 lambdas,
                 SL_NEW_ARRAY(arena, st_holder, function->variable_count),
                 st_slots_new(arena, function->variable_count),
                 st_plan_blocks(arena, function)};
    if (arena->failed)
        return;
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        const st_variable *parameter = function->parameters.items[i];
        st_node *value =
            i < function->capture_count ? body.captures[i] : st_walk_parameter(&w, parameter);
        declare(&w, parameter, value);
        if (function == flow->function)
            flow->parameters[i] = value;
    }
    st_meeting end = st_meeting_new(&w.slots);
    walk_block(&w, &function->body, NULL, &end);
}

bool st_flow_build(st_flow *flow) {
    st_lambdas lambdas = {0};
    flow->parameters = SL_NEW_ARRAY(&flow->arena, st_node *, flow->function->parameters.count);
    walk_function(flow, (st_lambda){flow->function}, &lambdas);
    for (uint32_t i = 0; i < lambdas.count; i++)
        walk_function(flow, lambdas.items[i], &lambdas);
    return !flow->arena.failed;
}

void st_flow_free(st_flow *flow) {
    flow->facts->arena.failed |= flow->arena.failed;
    sl_arena_free(&flow->arena);
}
