#include "staal/rules/loops.h"

#include "staal/rules/facts.h"

typedef struct open_loop {
    st_loop_plan *plan;
    uint32_t number; /* from 1, in the order in which they begin */
    const struct open_loop *outer;
} open_loop;

typedef struct planner {
    sl_arena *arena;
    st_loop_plan **last;
    uint32_t begun;
    /* For each variable, how many loops had begun at its latest `let` or `set`. Any of those that
     * is still open either holds its declaration or carries it already. */
    uint32_t *begun_at_write;
} planner;

static void plan_write(planner *p, const st_statement *statement, const open_loop *loop) {
    uint32_t index = statement->variable->index;
    if (statement->kind == ST_STATEMENT_SET && statement->variable->is_set)
        for (; loop && loop->number > p->begun_at_write[index]; loop = loop->outer)
            (void)SL_PUSH(p->arena, &loop->plan->carried, index);
    p->begun_at_write[index] = p->begun;
}

static void plan_block(planner *p, const st_block *block, const open_loop *outer) {
    for (uint32_t i = 0; i < block->count; i++) {
        const st_statement *statement = block->items[i];
        open_loop loop = {.outer = outer};
        if (st_is_loop(statement)) {
            loop.number = ++p->begun;
            loop.plan = *p->last = SL_NEW(p->arena, st_loop_plan);
            if (!loop.plan)
                return;
            p->last = &loop.plan->next;
        } else if (statement->kind == ST_STATEMENT_LET || statement->kind == ST_STATEMENT_SET) {
            plan_write(p, statement, outer);
        }
        const st_block *inner;
        for (uint32_t number = 0; (inner = st_inner_block(statement, number)); number++)
            plan_block(p, inner, loop.plan ? &loop : outer);
    }
}

const st_loop_plan *st_plan_loops(sl_arena *arena, const st_function *function) {
    st_loop_plan *first = NULL;
    planner p = {arena, &first, 0, SL_NEW_ARRAY(arena, uint32_t, function->variable_count)};
    if (p.begun_at_write)
        plan_block(&p, &function->body, NULL);
    return first;
}
