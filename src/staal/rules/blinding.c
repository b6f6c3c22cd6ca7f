/* A model must learn nothing of blinded data: not from what it is sent, and not from whether it is
 * called. One search serves all of a function's `@blind` paths, and one more each distinct path
 * that a `blind_to` names. */
#include "staal/rules/passes.h"

/* A `blind_to` entry, for one of the paths that it stands for. */
typedef struct st_promise {
    const st_site *site;
    const st_expr *entry;
    struct st_promise *next;
} st_promise;

typedef SL_VEC(st_part *) st_parts;

typedef struct leak {
    sl_span span;
    const st_mark *mark;
    const st_part *blind;
    const st_expr *entry; /* of `blind_to`; NULL if a parameter's mark blinds it */
} leak;

/* ---- Errors. ---- */

/* Frees `rest`, which follows the path in the message. */
static sl_diag *report(const st_facts *facts, leak l, sl_buf *rest) {
    sl_diags *diags = facts->diags;
    sl_buf path = {0};
    st_part_write(&path, l.blind, NULL);
    sl_diag *diag = sl_diag_add(diags, &E007, l.span, "`%s` is blinded, but %s", sl_buf_cstr(&path),
                                sl_buf_cstr(rest));
    sl_diag_note(diags, diag, l.entry ? l.entry->span : l.blind->parameter->span,
                 "`%s` is blinded here", sl_buf_cstr(&path));
    st_explain_mark(facts, diag, l.mark);
    sl_buf_free(&path);
    sl_buf_free(rest);
    return diag;
}

static leak leak_at(const st_expr *expr, const st_mark *mark, const st_expr *entry) {
    return (leak){expr->span, mark, st_part_blind_below(mark->part), entry};
}

static void report_context(const st_facts *facts, const st_expr *site, leak l) {
    bool is_call = st_is_call(site);
    const st_node *cause = l.mark->control ? l.mark->control->node : NULL;
    bool is_own_doing = cause && cause->kind == ST_NODE_PARTIAL && cause->at.expr == site;
    sl_buf rest = {0};
    sl_buf_add_cstr(&rest, is_own_doing ? "it goes into " : "it decides whether ");
    st_describe(&rest, site);
    if (is_call)
        sl_buf_add_cstr(&rest, ", which can reach a model,");
    sl_buf_add_cstr(&rest, is_own_doing
                               ? " and may also stop: pass only fields that are not blinded"
                               : " is made: call the model before the code that uses it");
    sl_diag *diag = report(facts, l, &rest);
    if (is_call)
        st_explain_fact(facts, diag, site->as.function, ST_REACHES_MODEL);
}

static void report_sent(const st_facts *facts, leak l, bool is_instruction) {
    sl_buf rest = {0};
    sl_buf_printf(&rest, "this %s for the model %s", is_instruction ? "instruction" : "data",
                  l.mark->is_exact ? "holds it: send only the fields that are not blinded"
                                   : "reveals it: send nothing that depends on it");
    report(facts, l, &rest);
}

static void report_passed(const st_facts *facts, leak l, const st_function *callee,
                          const st_variable *parameter) {
    sl_buf rest = {0};
    sl_buf_printf(&rest,
                  "this passes it to `%.*s`, which can reach a model: give its parameter `%.*s` "
                  "the mark `@blind",
                  SL_STR_ARG(callee->name), SL_STR_ARG(parameter->name));
    if (l.mark->is_exact) {
        sl_buf_add_char(&rest, '(');
        st_part_write(&rest, l.blind, l.mark->part);
        sl_buf_add_char(&rest, ')');
    }
    sl_buf_add_char(&rest, '`');
    st_explain_fact(facts, report(facts, l, &rest), callee, ST_REACHES_MODEL);
}

/* ---- The checks, against the marks of the search in progress. ---- */

/* What is stored under a context that leaks leaks too, so this error stands for a site's others. */
static bool check_context(const st_flow *flow, const st_site *site, const st_expr *entry) {
    const st_mark *mark = st_marks_of(site->context);
    if (mark)
        report_context(flow->facts, site->expr, leak_at(site->expr, mark, entry));
    return !mark;
}

static void check_propose(const st_flow *flow, const st_site *site, const st_expr *entry) {
    bool is_clean = true;
    for (uint32_t i = 0; i < site->expr->operands.count; i++) {
        const st_mark *mark = st_marks_of(site->operands[i]);
        if (!mark || (mark->control && st_marks_of(site->context)))
            continue;
        report_sent(flow->facts, leak_at(site->expr->operands.items[i], mark, entry), i == 0);
        is_clean = false;
    }
    if (is_clean)
        check_context(flow, site, entry);
}

/* `trees` are the callee's. */
static void check_argument(st_flow *flow, const st_site *site, uint32_t operand,
                           st_part *const *trees) {
    const st_variable *parameter = st_parameter_of(site->expr, operand);
    st_part *const *tree = parameter && trees ? &trees[parameter->index] : NULL;
    if (!parameter || (tree && *tree && (*tree)->is_blind))
        return;
    for (const st_mark *mark = st_marks_of(site->operands[operand]); mark;
         mark = mark->next_of_node) {
        leak l = leak_at(site->expr->operands.items[operand], mark, NULL);
        if (mark->is_exact && tree)
            l.blind = st_part_uncovered(&flow->facts->arena, mark->part, tree);
        if (l.blind) {
            report_passed(flow->facts, l, site->expr->as.function, parameter);
            return;
        }
    }
}

static void check_parameters(st_flow *flow, st_part **const *blinds) {
    st_part *const *own = blinds[flow->function->index];
    st_spread spread = {flow, ST_SPREAD_BLIND};
    for (uint32_t i = 0; i < flow->function->parameters.count; i++)
        if (own[i])
            st_spread_seed(&spread, flow->parameters[i], own[i]);
    st_spread_run(&spread);
    for (uint32_t i = 0; i < flow->sites.count; i++) {
        const st_site *site = &flow->sites.items[i];
        const st_expr *expr = site->expr;
        if (site->is_in_lambda)
            continue;
        if (expr->kind == ST_EXPR_PROPOSE)
            check_propose(flow, site, NULL);
        else if (st_is_call(expr) && st_holds(flow->facts, expr->as.function, ST_REACHES_MODEL) &&
                 check_context(flow, site, NULL))
            for (uint32_t operand = 0; operand < expr->operands.count; operand++)
                check_argument(flow, site, operand, blinds[expr->as.function->index]);
    }
    st_spread_end(&spread);
}

/* ---- `blind_to`. ---- */

static void report_entry(const st_flow *flow, const st_expr *entry, const st_mark *mark) {
    sl_diags *diags = flow->facts->diags;
    if (mark) {
        sl_diag *diag = sl_diag_add(
            diags, &E101, entry->span,
            "a `blind_to` entry must be exactly a part of a parameter, but this one is computed "
            "from `%.*s` or depends on it: name the parameter's own field",
            SL_STR_ARG(mark->part->parameter->name));
        st_explain_mark(flow->facts, diag, mark);
    } else if (!st_holds(flow->facts, flow->function, ST_HAS_ERROR) &&
               entry->type->kind != ST_TYPE_ERROR) {
        sl_diag_add(diags, &E101, entry->span,
                    "a `blind_to` entry must name a parameter or a field of one, such as "
                    "`user.card`, or a variable bound to exactly that");
    }
}

static void add_promises(st_flow *flow, const st_site *site, st_parts *promised) {
    const st_exprs *entries = &site->expr->as.propose.blind_to;
    for (uint32_t i = 0; i < entries->count; i++) {
        const st_mark *mark = st_marks_of(site->operands[site->expr->operands.count + i]);
        if (!mark || !mark->is_exact)
            report_entry(flow, entries->items[i], mark);
        for (; mark && mark->is_exact; mark = mark->next_of_node) {
            st_part *part = mark->part;
            if (part->promises && part->promises->site == site)
                continue;
            st_promise *promise = SL_NEW(&flow->arena, st_promise);
            if (!promise || (!part->promises && !SL_PUSH(&flow->arena, promised, part)))
                return;
            *promise = (st_promise){site, entries->items[i], part->promises};
            part->promises = promise;
        }
    }
}

/* Gives the paths that the entries stand for, each with its promises. */
static st_parts resolve_entries(st_flow *flow) {
    st_spread spread = {flow, ST_SPREAD_PARTS};
    for (uint32_t i = 0; i < flow->function->parameters.count; i++) {
        st_part *root = st_part_root(&flow->arena, flow->function->parameters.items[i]);
        if (root)
            st_spread_seed(&spread, flow->parameters[i], root);
    }
    st_spread_run(&spread);
    st_parts promised = {0};
    for (uint32_t i = 0; i < flow->sites.count; i++) {
        const st_site *site = &flow->sites.items[i];
        if (site->expr->kind == ST_EXPR_PROPOSE && !site->is_in_lambda)
            add_promises(flow, site, &promised);
    }
    st_spread_end(&spread);
    return promised;
}

static void check_promises(st_flow *flow, const st_part *part) {
    st_spread spread = {flow, ST_SPREAD_BLIND};
    st_part *root = st_part_isolate(&spread.arena, part);
    if (root)
        st_spread_seed(&spread, flow->parameters[part->parameter->index], root);
    st_spread_run(&spread);
    for (const st_promise *promise = part->promises; promise; promise = promise->next)
        check_propose(flow, promise->site, promise->entry);
    st_spread_end(&spread);
}

void st_check_blinding(st_flow *flow, st_part **const *blinds) {
    if (blinds[flow->function->index])
        check_parameters(flow, blinds);
    if (!st_holds(flow->facts, flow->function, ST_HAS_BLIND_TO))
        return;
    st_parts promised = resolve_entries(flow);
    for (uint32_t i = 0; i < promised.count; i++)
        check_promises(flow, promised.items[i]);
}
