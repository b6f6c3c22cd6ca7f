/* The worst-case use of the model, found for callees before their callers. Each amount keeps the
 * chain of loops and calls that contributes most to it, for the error to show. */
#include <inttypes.h>

#include "staal/rules/cycles.h"
#include "staal/rules/passes.h"

enum {
    CALLS,
    TOKENS,
    RESOURCES,
    NOTES_MAX = 6
};

typedef enum driver_kind {
    DRIVER_PROPOSE,
    DRIVER_DECLARED, /* a call of a function with a budget */
    DRIVER_CALL,     /* of one without */
    DRIVER_RECURSION,
    DRIVER_ROUNDS,
    DRIVER_LOOP
} driver_kind;

typedef struct driver driver;

typedef struct amount {
    uint64_t count;
    bool is_unbounded;
    const driver *driver; /* NULL for zero */
} amount;

struct driver {
    driver_kind kind;
    sl_span span;
    const st_function *callee;
    uint64_t rounds;
    amount each; /* of one round or call, with the next driver */
    const driver *last;
};

typedef struct cost {
    amount of[RESOURCES];
} cost;

typedef struct costing {
    st_facts *facts;
    const st_expr **recursion;
    cost *bodies; /* by a function's index */
} costing;

static const char *const keys[RESOURCES] = {"calls", "tokens"};
static const amount unbounded = {.is_unbounded = true};

/* ---- Arithmetic. ---- */

static bool is_zero(amount a) {
    return !a.is_unbounded && a.count == 0;
}

static bool exceeds(amount a, amount b) {
    return !b.is_unbounded && (a.is_unbounded || a.count > b.count);
}

static amount limit(bool is_given, uint64_t count) {
    return is_given ? (amount){count} : unbounded;
}

static cost declared(const st_budget *budget) {
    return (cost){
        {limit(budget->has_calls, budget->calls), limit(budget->has_tokens, budget->tokens)}};
}

static cost larger(cost a, cost b) {
    for (int r = 0; r < RESOURCES; r++)
        if (exceeds(b.of[r], a.of[r]))
            a.of[r] = b.of[r];
    return a;
}

/* What a driver comes to is kept apart from the running sum, which outgrows every later part. */
static amount share_of(const driver *d) {
    amount share = d ? d->each : (amount){0};
    if (d && d->kind == DRIVER_ROUNDS)
        share.is_unbounded |= __builtin_mul_overflow(share.count, d->rounds, &share.count);
    return d && d->kind == DRIVER_LOOP ? unbounded : share;
}

static cost sum(cost a, cost b) {
    for (int r = 0; r < RESOURCES; r++) {
        amount *total = &a.of[r], part = b.of[r];
        if (is_zero(part))
            continue;
        if (exceeds(share_of(part.driver), share_of(total->driver)))
            total->driver = part.driver;
        total->is_unbounded |= part.is_unbounded;
        total->is_unbounded |= __builtin_add_overflow(total->count, part.count, &total->count);
    }
    return a;
}

/* The cost of the construct `by`, given that of one round or call. */
static cost driven(costing *c, cost each, driver by) {
    cost total = {0};
    for (int r = 0; r < RESOURCES; r++) {
        if (is_zero(each.of[r]) || (by.kind == DRIVER_ROUNDS && by.rounds == 0))
            continue;
        driver *made = SL_NEW(&c->facts->arena, driver);
        if (!made)
            continue;
        *made = by;
        made->each = each.of[r];
        made->last = each.of[r].driver ? each.of[r].driver->last : made;
        total.of[r] = share_of(made);
        total.of[r].driver = made;
    }
    return total;
}

/* ---- Errors. ---- */

static void write_amount(sl_buf *out, amount a, int resource) {
    static const char *const nouns[RESOURCES] = {"model call", "token"};
    if (a.is_unbounded)
        sl_buf_printf(out, "any number of %ss", nouns[resource]);
    else
        sl_buf_printf(out, "%" PRIu64 " %s%s", a.count, nouns[resource], a.count == 1 ? "" : "s");
}

static void note_driver(sl_diags *diags, sl_diag *diag, const driver *d, int resource) {
    sl_buf text = {0};
    if (d->callee)
        sl_buf_printf(&text, "this call of `%.*s` counts as ", SL_STR_ARG(d->callee->name));
    else if (d->kind == DRIVER_ROUNDS)
        sl_buf_printf(&text, "this counts %" PRIu64 " times, each as ", d->rounds);
    else
        sl_buf_add_cstr(&text, d->kind == DRIVER_LOOP
                                   ? "`loop` has no bound, and a round counts as "
                                   : "this `propose` counts as ");
    write_amount(&text, d->each, resource);
    if (d->kind == DRIVER_RECURSION)
        sl_buf_add_cstr(&text, ", since it is recursive and declares no `budget`");
    else if (d->kind == DRIVER_DECLARED && d->each.is_unbounded)
        sl_buf_printf(&text, ", since its `budget` leaves out `%s:`", keys[resource]);
    else if (d->kind == DRIVER_DECLARED)
        sl_buf_add_cstr(&text, ", which is what its `budget` declares");
    else if (d->kind == DRIVER_PROPOSE && d->each.is_unbounded)
        sl_buf_add_cstr(&text, ", since it has no `tokens:`");
    sl_diag_note(diags, diag, d->span, "%s", sl_buf_cstr(&text));
    sl_buf_free(&text);
}

/* A long chain shows its first links and its last. */
static void note_drivers(sl_diags *diags, sl_diag *diag, const driver *d, int resource) {
    for (int shown = 1; d; d = ++shown == NOTES_MAX && d != d->last ? d->last : d->each.driver)
        note_driver(diags, diag, d, resource);
}

static void check_declared(sl_diags *diags, const st_function *function, cost body) {
    cost allowed = declared(&function->budget);
    for (int r = 0; r < RESOURCES; r++) {
        if (!exceeds(body.of[r], allowed.of[r]))
            continue;
        sl_buf worst = {0};
        write_amount(&worst, body.of[r], r);
        sl_diag *diag = sl_diag_add(
            diags, &E004, function->budget.span,
            "`%.*s` declares `%s: %" PRIu64 "`, but in the worst case it uses %s",
            SL_STR_ARG(function->name), keys[r], allowed.of[r].count, sl_buf_cstr(&worst));
        sl_buf_free(&worst);
        note_drivers(diags, diag, body.of[r].driver, r);
    }
}

static void check_loop(sl_diags *diags, const st_statement *loop, cost round) {
    if (is_zero(round.of[CALLS]))
        return;
    sl_diag *diag = sl_diag_add(diags, &E005, loop->span,
                                "this `loop` can call a model without limit: write `repeat N`, "
                                "with the most rounds that you will pay for");
    note_drivers(diags, diag, round.of[CALLS].driver, CALLS);
}

/* ---- Costs. ---- */

static cost cost_of_call(costing *c, const st_expr *call) {
    const st_function *callee = call->as.function;
    driver by = {DRIVER_CALL, call->span, callee};
    cost each = c->bodies[callee->index];
    if (callee->budget.is_declared) {
        by.kind = DRIVER_DECLARED;
        each = declared(&callee->budget);
    } else if (c->recursion[callee->index]) {
        by.kind = DRIVER_RECURSION;
        each = (cost){{{.is_unbounded = st_holds(c->facts, callee, ST_SPENDS_CALLS)},
                       {.is_unbounded = st_holds(c->facts, callee, ST_SPENDS_TOKENS)}}};
    }
    cost total = driven(c, each, by);
    if (call->kind == ST_EXPR_PARALLEL)
        return driven(c, total, (driver){DRIVER_ROUNDS, call->span, .rounds = st_tasks(call)});
    return total;
}

static void add_expr(costing *c, const st_expr *expr, cost *total) {
    for (uint32_t i = 0; i < expr->operands.count; i++)
        add_expr(c, expr->operands.items[i], total);
    if (st_is_call(expr)) {
        *total = sum(*total, cost_of_call(c, expr));
    } else if (expr->kind == ST_EXPR_PROPOSE) {
        cost own = {{{1}, limit(expr->as.propose.has_tokens, expr->as.propose.tokens)}};
        *total = sum(*total, driven(c, own, (driver){DRIVER_PROPOSE, expr->span}));
    }
}

static cost cost_of_block(costing *c, const st_block *block) {
    cost total = {0};
    for (uint32_t i = 0; i < block->count; i++) {
        const st_statement *statement = block->items[i];
        if (statement->value)
            add_expr(c, statement->value, &total);
        cost worst = {0};
        const st_block *inner;
        for (uint32_t number = 0; (inner = st_inner_block(statement, number)); number++)
            worst = larger(worst, cost_of_block(c, inner));
        if (statement->kind == ST_STATEMENT_LOOP) {
            check_loop(c->facts->diags, statement, worst);
            worst = driven(c, worst, (driver){DRIVER_LOOP, statement->span});
        } else if (st_is_loop(statement)) {
            worst = driven(
                c, worst, (driver){DRIVER_ROUNDS, statement->span, .rounds = st_rounds(statement)});
        }
        total = sum(total, worst);
    }
    return total;
}

static bool costs_its_body(const st_use *use) {
    return st_is_call(use->expr) && !use->used->function->budget.is_declared;
}

void st_check_budgets(st_facts *facts) {
    st_call_order order;
    cost *bodies = SL_NEW_ARRAY(&facts->arena, cost, facts->count);
    if (!bodies || !st_order_calls(facts, costs_its_body, &order))
        return;
    costing c = {facts, order.recursion, bodies};
    for (uint32_t i = 0; i < facts->count; i++) {
        const st_function *function = order.functions[i]->function;
        bodies[function->index] = cost_of_block(&c, &function->body);
        if (function->budget.is_declared)
            check_declared(facts->diags, function, bodies[function->index]);
    }
}
