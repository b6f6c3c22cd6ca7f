#include "staal/rules/spread.h"

enum {
    STEPS_SHOWN_MAX = 3
};

static bool is_shown(const st_node *node) {
    if (node->kind == ST_NODE_STORED)
        return node->at.statement->variable->name.length > 0;
    return node->kind > ST_NODE_STORED;
}

static void place(st_spread *spread, st_mark mark) {
    st_node *node = mark.node;
    uint32_t count = 0;
    for (const st_mark *old = node->marks; old; old = old->next_of_node, count++)
        if (!old->is_exact || (mark.is_exact && old->part == mark.part))
            return;
    st_mark *placed = sl_arena_take(&spread->arena, sizeof *placed);
    if (!placed)
        return;
    *placed = mark;
    placed->is_exact &= count < ST_EXACT_MARKS_MAX;
    placed->next_of_node = placed->is_exact ? node->marks : NULL;
    if (!placed->control && node->kind >= ST_NODE_CONDITION)
        placed->control = placed;
    node->marks = placed;
    *(spread->last ? &spread->last->next_in_search : &spread->first) = placed;
    spread->last = placed;
}

void st_spread_seed(st_spread *spread, st_node *origin, st_part *root) {
    place(spread, (st_mark){origin, root, root && !root->is_blind, origin});
}

static void follow(st_spread *spread, const st_mark *from, const st_link *link) {
    if (spread->kind == ST_SPREAD_DISTRUST && link->kind == ST_LINK_REVEALS)
        return;
    st_mark mark = {link->to,
                    from->part,
                    from->is_exact && link->kind == ST_LINK_SAME,
                    from->origin,
                    is_shown(from->node) ? from : from->shown,
                    from->control};
    if (mark.is_exact && mark.node->kind == ST_NODE_STEP) {
        sl_str step = *mark.node->at.step;
        mark.part = spread->kind == ST_SPREAD_PARTS
                        ? st_part_child(&spread->flow->arena, from->part, step)
                        : sl_table_get(&from->part->children, step);
        if (!mark.part)
            return;
        mark.is_exact = !mark.part->is_blind;
    }
    place(spread, mark);
}

static void follow_all(st_spread *spread, const st_mark *from, const st_link *first) {
    for (const st_link *link = first; link; link = link->next)
        follow(spread, from, link);
}

/* An exact mark survives only a step toward a blind path, so the shorter list is the one to try. */
static void follow_steps(st_spread *spread, const st_mark *from, const st_steps *steps) {
    if (spread->kind != ST_SPREAD_BLIND || !from->is_exact ||
        from->part->children.count >= steps->by_name.count) {
        follow_all(spread, from, steps->links);
        return;
    }
    for (const st_part *child = from->part->first_child; child; child = child->next_sibling) {
        const st_link *link = sl_table_get(&steps->by_name, child->step);
        if (link)
            follow(spread, from, link);
    }
}

void st_spread_run(st_spread *spread) {
    for (const st_mark *mark = spread->first; mark; mark = mark->next_in_search) {
        follow_all(spread, mark, mark->node->links);
        if (mark->node->steps)
            follow_steps(spread, mark, mark->node->steps);
    }
}

void st_spread_end(st_spread *spread) {
    for (const st_mark *mark = spread->first; mark; mark = mark->next_in_search)
        mark->node->marks = NULL;
    spread->flow->arena.failed |= spread->arena.failed;
    sl_arena_free(&spread->arena);
}

/* ---- Explaining. ---- */

static void note_partial(const st_facts *facts, sl_diag *diag, const st_expr *expr) {
    bool is_call = st_is_call(expr);
    bool may_diverge = is_call && st_holds(facts, expr->as.function, ST_MAY_DIVERGE);
    bool try_helps = expr->kind == ST_EXPR_ACTION || (expr->kind == ST_EXPR_CALL && !may_diverge);
    sl_buf what = {0};
    st_describe(&what, expr);
    sl_diag_note(facts->diags, diag, expr->span,
                 "it goes into %s, which may %s, so getting past that reveals it%s",
                 sl_buf_cstr(&what), may_diverge ? "never end" : "fail",
                 try_helps ? "; under `try` it would not" : "");
    sl_buf_free(&what);
    if (is_call)
        st_explain_fact(facts, diag, expr->as.function, may_diverge ? ST_MAY_DIVERGE : ST_MAY_FAIL);
}

static void note_step(const st_facts *facts, sl_diag *diag, const st_mark *mark) {
    sl_diags *diags = facts->diags;
    st_place at = mark->node->at;
    switch (mark->node->kind) {
    case ST_NODE_STORED:
    case ST_NODE_MATCHED: {
        bool is_stored = mark->node->kind == ST_NODE_STORED;
        const st_variable *variable = is_stored ? at.statement->variable : at.variable;
        sl_diag_note(diags, diag, is_stored ? at.statement->span : variable->span,
                     mark->control ? "so the value that `%.*s` gets here reveals it"
                                   : "`%.*s` gets it here",
                     SL_STR_ARG(variable->name));
        break;
    }
    case ST_NODE_CONDITION:
        sl_diag_note(diags, diag, at.expr->span, "here it decides which code runs, or how often");
        break;
    case ST_NODE_PARTIAL:
        note_partial(facts, diag, at.expr);
        break;
    default:
        sl_diag_note(diags, diag, at.statement->span,
                     "the code under this can leave early or fail, so getting past it reveals it");
    }
}

/* The last few steps, and the turn into control if it came before them. */
static void note_steps(const st_facts *facts, sl_diag *diag, const st_mark *mark, int room) {
    if (room > 1 && mark->shown)
        note_steps(facts, diag, mark->shown, room - 1);
    else if (mark->control && mark->control != mark)
        note_step(facts, diag, mark->control);
    note_step(facts, diag, mark);
}

void st_explain_mark(const st_facts *facts, sl_diag *diag, const st_mark *mark) {
    const st_mark *last = is_shown(mark->node) ? mark : mark->shown;
    if (last)
        note_steps(facts, diag, last, STEPS_SHOWN_MAX);
}
