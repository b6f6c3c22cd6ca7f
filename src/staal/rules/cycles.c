/* Tarjan's strongly connected components, with the search's stack kept in its nodes. */
#include "staal/rules/cycles.h"

typedef struct visit {
    st_summary *summary;
    const st_use *next_use;
    struct visit *caller; /* on the search's path */
    struct visit *below;  /* among those whose component is still open */
    const struct visit *component;
    uint32_t number, lowest; /* 0 until visited */
} visit;

typedef struct search {
    st_use_filter *follows;
    st_call_order *order;
    visit *visits, *open;
    uint32_t visited, ordered;
} search;

static visit *visit_of(const search *s, const st_summary *summary) {
    return &s->visits[summary->function->index];
}

static visit *enter(search *s, st_summary *summary, visit *caller) {
    visit *entered = visit_of(s, summary);
    s->visited++;
    *entered = (visit){summary, summary->uses, caller, s->open, NULL, s->visited, s->visited};
    s->open = entered;
    return entered;
}

static void close_component(search *s, const visit *first) {
    for (visit *member; s->open != first->below; s->open = member->below) {
        member = s->open;
        member->component = first;
        s->order->functions[s->ordered++] = member->summary;
    }
}

static void lower(visit *at, uint32_t number) {
    if (number < at->lowest)
        at->lowest = number;
}

static void search_from(search *s, st_summary *start) {
    for (visit *at = enter(s, start, NULL); at;) {
        const st_use *use = at->next_use;
        if (!use) {
            if (at->lowest == at->number)
                close_component(s, at);
            else
                lower(at->caller, at->lowest);
            at = at->caller;
            continue;
        }
        at->next_use = use->next_of_user;
        if (!s->follows(use))
            continue;
        const visit *callee = visit_of(s, use->used);
        if (!callee->number)
            at = enter(s, use->used, at);
        else if (!callee->component)
            lower(at, callee->number);
    }
}

bool st_order_calls(st_facts *facts, st_use_filter *follows, st_call_order *out) {
    out->functions = SL_NEW_ARRAY(&facts->arena, st_summary *, facts->count);
    out->recursion = SL_NEW_ARRAY(&facts->arena, const st_expr *, facts->count);
    search s = {follows, out, SL_NEW_ARRAY(&facts->arena, visit, facts->count)};
    if (facts->arena.failed)
        return false;
    for (uint32_t i = 0; i < facts->count; i++)
        if (!s.visits[i].number)
            search_from(&s, &facts->summaries[i]);
    for (uint32_t i = 0; i < facts->count; i++)
        for (const st_use *use = facts->summaries[i].uses; use; use = use->next_of_user)
            if (follows(use) && visit_of(&s, use->used)->component == s.visits[i].component)
                out->recursion[i] = use->expr;
    return true;
}
