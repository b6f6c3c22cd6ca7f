/* names.c: finds what each name and call refers to, which bindings are roots, and what each uses.
 * Also has literal patterns checked, since this pass meets each call exactly once. */
#include "runlet/check/checker.h"
#include "runlet/intrinsics/intrinsics.h"

/* All that is known under one spelling. */
typedef struct rl_symbol {
    rl_declaration *visible; /* the innermost, or NULL */
    const rl_binding *latest;
} rl_symbol;

/* A let or a discard whose value is being resolved. */
typedef struct open_statement {
    rl_binding *binding;
    uint32_t serial;
    struct open_statement *outer;
} open_statement;

typedef struct unknown_name {
    sl_diag *diag;
    sl_str text;
} unknown_name;

typedef struct resolver {
    rl_checker *c;
    sl_table symbols;
    SL_VEC(rl_declaration *) in_scope;
    SL_VEC(unknown_name) unknown_names;
    open_statement *statement;
    uint32_t statement_serial, block_depth, fold_depth;
    size_t effect_count;   /* the writes and `fail`s met so far */
    uint64_t accumulators; /* those read since the innermost statement began */
} resolver;

static void resolve(void *data, rl_expr *expr);

/* ---- Declaring. ---- */

static rl_symbol *symbol_for(resolver *r, sl_str name) {
    void **slot = sl_table_slot(r->c->arena, &r->symbols, name);
    if (slot && !*slot)
        *slot = SL_NEW(r->c->arena, rl_symbol);
    return slot ? *slot : NULL;
}

static rl_declaration *look_up(const resolver *r, sl_str name) {
    const rl_symbol *symbol = sl_table_get(&r->symbols, name);
    return symbol ? symbol->visible : NULL;
}

static void report_duplicate(rl_checker *c, const rl_binding *first, const rl_binding *second,
                             const rl_statement *statement) {
    if (second->kind == RL_BINDING_INPUT) {
        (void)RL_REPORT(c, RL8102, second->span, "the host gave the input `%s` twice",
                        rl_shown(c, second->name));
        return;
    }
    sl_diag *diag =
        RL_REPORT(c, RL2106, second->span, "`%s` is already ", rl_shown(c, first->name));
    if (!diag)
        return;
    if (first->kind == RL_BINDING_INPUT)
        rl_advise(c, diag, "an input of the program");
    else
        rl_advise(c, diag, "declared on line %u",
                  sl_source_position(c->source, first->span.start).line);
    if (first->kind == RL_BINDING_ACCUMULATOR && statement)
        rl_advise(c, diag, "; a fold's body returns the next accumulator, and does not assign it");
    else
        rl_advise(c, diag, "; a binding never changes, so give this one a new name");
    if (statement)
        sl_diag_fix(c->diags, diag, statement->span, SL_STR(""), "delete the second declaration");
}

/* `symbol` is NULL for a discard, and `statement` for what no statement declares. */
static void declare(resolver *r, rl_binding *binding, rl_symbol *symbol, uint64_t accumulators,
                    const rl_statement *statement) {
    rl_declaration *declaration = sl_arena_take(r->c->arena, sizeof *declaration);
    if (!declaration)
        return;
    *declaration = (rl_declaration){
        .binding = binding,
        .symbol = symbol,
        .block_depth = r->block_depth,
        .noted_serial = r->statement_serial,
        .accumulators = accumulators,
        .phase = RL_NEVER_DEMANDED,
    };
    binding->declaration = declaration;
    if (!symbol || !SL_PUSH(r->c->arena, &r->in_scope, declaration))
        return;
    if (symbol->visible && symbol->visible->block_depth == r->block_depth)
        report_duplicate(r->c, symbol->visible->binding, binding, statement);
    declaration->shadowed = symbol->visible;
    symbol->visible = declaration;
    symbol->latest = binding;
}

static void declare_given(resolver *r, rl_binding *binding, uint64_t accumulators) {
    declare(r, binding, symbol_for(r, binding->name), accumulators, NULL);
}

static void resolve_binding(resolver *r, const rl_statement *statement) {
    rl_binding *binding = statement->binding;
    rl_symbol *symbol = binding->kind == RL_BINDING_LET ? symbol_for(r, binding->name) : NULL;
    rl_declaration *shadowed = symbol ? symbol->visible : NULL;
    open_statement open = {binding, ++r->statement_serial, r->statement};
    size_t effects_before = r->effect_count;
    uint64_t outer_accumulators = r->accumulators;

    r->statement = &open;
    r->accumulators = 0;
    if (shadowed)
        shadowed->shadower_count++;
    resolve(r, binding->value);
    if (shadowed)
        shadowed->shadower_count--;
    r->statement = open.outer;

    binding->is_root = binding->kind == RL_BINDING_DISCARD || r->effect_count > effects_before;
    declare(r, binding, symbol, r->accumulators, statement);
    r->accumulators |= outer_accumulators;
}

/* ---- Blocks. ---- */

static void open_scope(resolver *r) {
    r->block_depth++;
}

/* Resolves the block in the scope just opened, and closes that. */
static void finish_scope(resolver *r, rl_expr *body) {
    rl_block *block = &body->as.block;
    for (uint32_t i = 0; i < block->statements.count; i++) {
        rl_statement *statement = &block->statements.items[i];
        if (statement->kind == RL_STATEMENT_BINDING)
            resolve_binding(r, statement);
        if (statement->condition)
            resolve(r, statement->condition);
        if (statement->value)
            resolve(r, statement->value);
    }
    resolve(r, block->result);
    while (r->in_scope.count > 0 &&
           r->in_scope.items[r->in_scope.count - 1]->block_depth == r->block_depth) {
        rl_declaration *last = r->in_scope.items[--r->in_scope.count];
        last->symbol->visible = last->shadowed;
    }
    r->block_depth--;
}

static void resolve_loop(resolver *r, rl_expr *loop) {
    bool is_fold = loop->kind == RL_EXPR_FOLD;
    uint64_t own_bit = is_fold ? UINT64_C(1) << r->fold_depth % 64 : 0;
    if (is_fold)
        resolve(r, loop->as.loop.seed);
    resolve(r, loop->as.loop.collection);
    open_scope(r);
    if (is_fold)
        declare_given(r, loop->as.loop.accumulator, own_bit);
    declare_given(r, loop->as.loop.element, 0);
    r->fold_depth += is_fold;
    finish_scope(r, loop->as.loop.body);
    r->fold_depth -= is_fold;
    r->accumulators &= ~own_bit;
}

/* ---- Referring. ---- */

static void report_unknown(resolver *r, const rl_expr *name, const rl_expr *chain) {
    if (!rl_may_report(r->c))
        return;
    sl_nearest visible = {.wanted = name->as.name.text};
    for (uint32_t i = r->in_scope.count; i-- > 0;)
        sl_nearest_offer(&visible, r->in_scope.items[i]->binding->name);
    sl_diag *diag = rl_report_unknown_name(r->c, name, chain, &visible);
    if (diag)
        (void)SL_PUSH(r->c->arena, &r->unknown_names, (unknown_name){diag, name->as.name.text});
}

/* Only at the end is it known whether an unknown name is declared somewhere else. */
static void point_to_hidden_declarations(resolver *r) {
    for (uint32_t i = 0; i < r->unknown_names.count; i++) {
        unknown_name unknown = r->unknown_names.items[i];
        const rl_symbol *symbol = sl_table_get(&r->symbols, unknown.text);
        if (!symbol || !symbol->latest)
            continue;
        const char *where = "after its statement, in its block";
        if (symbol->latest->kind == RL_BINDING_ELEMENT)
            where = "in its loop's block, where `skip if …` filters";
        else if (symbol->latest->kind != RL_BINDING_LET)
            where = "in the block that follows it";
        rl_advise(r->c, unknown.diag, " (the `%s` of line %u is visible only %s)",
                  rl_shown(r->c, unknown.text),
                  sl_source_position(r->c->source, symbol->latest->span.start).line, where);
    }
}

static void note_use(resolver *r, rl_declaration *declaration) {
    for (open_statement *open = r->statement; open && open->serial > declaration->noted_serial;
         open = open->outer)
        (void)SL_PUSH(r->c->arena, &open->binding->uses, declaration->binding);
    declaration->noted_serial = r->statement_serial;
}

static void resolve_name(resolver *r, rl_expr *name, const rl_expr *chain) {
    rl_declaration *declaration = look_up(r, name->as.name.text);
    if (!declaration) {
        report_unknown(r, name, chain);
    } else if (declaration->shadower_count > 0) {
        declaration->is_read_by_shadower = true;
    } else {
        name->as.name.binding = declaration->binding;
        declaration->binding->reference_count++;
        r->accumulators |= declaration->accumulators;
        if (declaration->binding->kind == RL_BINDING_LET)
            note_use(r, declaration);
    }
}

static void resolve_chain(resolver *r, rl_expr *chain) {
    if (chain->as.chain.first->kind == RL_EXPR_NAME)
        resolve_name(r, chain->as.chain.first, chain);
    else
        resolve(r, chain->as.chain.first);
    for (uint32_t i = 0; i < chain->as.chain.steps.count; i++)
        if (chain->as.chain.steps.items[i].operand)
            resolve(r, chain->as.chain.steps.items[i].operand);
}

static void resolve_callee(resolver *r, rl_expr *call) {
    sl_str path = call->as.call.path;
    call->as.call.tool = sl_catalog_find(r->c->environment->catalog, path);
    if (call->as.call.tool) {
        r->effect_count += rl_is_write(call);
        r->c->has_writes |= rl_is_write(call);
        return;
    }
    call->as.call.intrinsic = rl_intrinsic_find(path);
    if (call->as.call.intrinsic)
        rl_check_pattern(r->c, call);
    else
        rl_report_unknown_callable(r->c, call, look_up(r, rl_first_part(path)));
}

static void resolve(void *data, rl_expr *expr) {
    resolver *r = data;
    switch (expr->kind) {
    case RL_EXPR_NAME:
        resolve_name(r, expr, NULL);
        break;
    case RL_EXPR_CHAIN:
        resolve_chain(r, expr);
        break;
    case RL_EXPR_BLOCK:
        open_scope(r);
        finish_scope(r, expr);
        break;
    case RL_EXPR_FOR:
    case RL_EXPR_FOLD:
        resolve_loop(r, expr);
        break;
    case RL_EXPR_BOUNDARY:
        resolve(r, expr->as.boundary.body);
        open_scope(r);
        declare_given(r, expr->as.boundary.caught, 0);
        finish_scope(r, expr->as.boundary.handler);
        break;
    default:
        if (expr->kind == RL_EXPR_CALL)
            resolve_callee(r, expr);
        r->effect_count += expr->kind == RL_EXPR_FAIL;
        rl_each_child(expr, resolve, r);
    }
}

void rl_resolve_names(rl_checker *c, rl_tree *tree) {
    resolver r = {c};
    open_scope(&r);
    for (size_t i = 0; i < c->environment->input_count; i++) {
        const rl_input *input = &c->environment->inputs[i];
        rl_binding *binding = SL_NEW(c->arena, rl_binding);
        if (!binding || !SL_PUSH(c->arena, &tree->inputs, binding))
            return;
        *binding = (rl_binding){RL_BINDING_INPUT, input->name, .schema = input->schema};
        declare_given(&r, binding, 0);
    }
    finish_scope(&r, tree->body);
    point_to_hidden_declarations(&r);
}
