#include "staal/rules/plan.h"

#include "staal/rules/facts.h"

/* A `let` or `set` of a variable that some `set` names. */
typedef struct write {
    const st_statement *statement;
    st_plan *loop;
} write;

typedef struct planner {
    sl_arena *arena;
    st_plan **last;
    SL_VEC(write) writes;
} planner;

static st_exits plan_block(planner *p, const st_block *block, st_plan *outer, bool is_loop);

static void add_exits(st_exits *to, st_exits more, bool never_ends) {
    *to = (st_exits){never_ends, to->escapes || more.escapes, to->has_break || more.has_break};
}

static st_exits plan_statement(planner *p, const st_statement *statement, st_plan *within) {
    st_exits inner = {.never_ends = true};
    const st_block *block;
    for (uint32_t i = 0; (block = st_inner_block(statement, i)); i++) {
        st_exits branch = plan_block(p, block, within, st_is_loop(statement));
        add_exits(&inner, branch, inner.never_ends && branch.never_ends);
    }
    switch (statement->kind) {
    case ST_STATEMENT_LET:
    case ST_STATEMENT_SET:
        if (statement->variable->is_set)
            (void)SL_PUSH(p->arena, &p->writes, (write){statement, within->loop});
        return (st_exits){0};
    case ST_STATEMENT_RETURN:
    case ST_STATEMENT_FAIL:
        return (st_exits){.never_ends = true};
    case ST_STATEMENT_BREAK:
    case ST_STATEMENT_CONTINUE:
        return (st_exits){true, true, statement->kind == ST_STATEMENT_BREAK};
    case ST_STATEMENT_IF:
    case ST_STATEMENT_MATCH:
        return inner;
    case ST_STATEMENT_LOOP:
        return (st_exits){.never_ends = !inner.has_break, .has_break = inner.has_break};
    case ST_STATEMENT_REPEAT:
        return (st_exits){.has_break = inner.has_break};
    default:
        return (st_exits){0};
    }
}

static st_exits plan_block(planner *p, const st_block *block, st_plan *outer, bool is_loop) {
    st_plan *plan = *p->last = SL_NEW(p->arena, st_plan);
    if (!plan)
        return (st_exits){0};
    p->last = &plan->next;
    plan->outer = outer;
    plan->loop = is_loop || !outer ? plan : outer->loop;
    plan->loop_depth = outer ? outer->loop_depth + is_loop : 0;
    for (uint32_t i = 0; i < block->count; i++) {
        st_exits own = plan_statement(p, block->items[i], plan);
        add_exits(&plan->exits, own, plan->exits.never_ends || own.never_ends);
    }
    return plan->exits;
}

/* If a loop holds all of its outer loop's writes of a variable, and leads round to that loop's
 * head, then each head gets all that the other does. So a loop needs its own union only where the
 * paths to two successive writes part, or where it does not lead round. */
static void carry(sl_arena *arena, uint32_t variable, st_plan *before, st_plan *now) {
    st_plan *parted[2] = {0};
    while (before != now) {
        if (before->loop_depth > now->loop_depth) {
            parted[0] = before;
            before = before->outer->loop;
            continue;
        }
        if (!now->outer->comes_round)
            (void)SL_PUSH(arena, &now->carried, variable);
        parted[1] = now;
        now = now->outer->loop;
    }
    for (int i = 0; i < 2; i++)
        if (parted[i] && parted[i]->outer->comes_round)
            (void)SL_PUSH(arena, &parted[i]->carried, variable);
}

const st_plan *st_plan_blocks(sl_arena *arena, const st_function *function) {
    st_plan *first = NULL;
    planner p = {arena, &first};
    plan_block(&p, &function->body, NULL, false);
    st_plan **latest = SL_NEW_ARRAY(arena, st_plan *, function->variable_count);
    if (arena->failed)
        return NULL;
    for (st_plan *plan = first->next; plan; plan = plan->next)
        plan->comes_round =
            !plan->exits.never_ends && (plan->loop == plan || plan->outer->comes_round);
    for (uint32_t i = 0; i < p.writes.count; i++) {
        write now = p.writes.items[i];
        uint32_t variable = now.statement->variable->index;
        if (now.statement->kind == ST_STATEMENT_SET && latest[variable])
            carry(arena, variable, latest[variable], now.loop);
        /* Only what a `let` declares can be set; any other `set` has been reported. */
        if (now.statement->kind == ST_STATEMENT_LET || latest[variable])
            latest[variable] = now.loop;
    }
    return first;
}
