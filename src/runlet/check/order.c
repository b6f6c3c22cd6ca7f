/* order.c: warns of two calls that may race (RL1208): they are in different statements of a block,
 * go to one server with an argument in common, one of them writes, and nothing orders them.
 * Each call is compared with the last write of each of its arguments and, if it writes, with the
 * reads since then, which keeps the pass linear. */
#include "runlet/check/checker.h"

/* A call that the walk has passed. */
typedef struct site {
    const rl_expr *call;
    uint32_t serial;
} site;

/* The calls of one server that have one argument in common. */
typedef struct history {
    site write;
    SL_VEC(site) reads;
} history;

/* A block that the walk is inside. */
typedef struct frame {
    const rl_block *block;
    uint32_t first_serial, statement_serial; /* of its first call, and its current statement's */
    uint32_t first_gate, phase;              /* of the current statement */
    const struct frame *outer;
} frame;

typedef struct finder {
    rl_checker *c;
    sl_table histories;
    sl_buf key;
    const frame *frame;
    rl_exprs gates; /* what must have been evaluated for the walk to get where it is */
    uint32_t call_serial, search_serial;
    const rl_binding *sought;
    rl_bindings to_search;
} finder;

static void visit(void *data, rl_expr *expr);

/* ---- Arguments in common. ---- */

static void add_word(sl_buf *key, uint64_t word) {
    sl_buf_add(key, (sl_str){(const char *)&word, sizeof word});
}

static void add_text(sl_buf *key, sl_str text) {
    add_word(key, text.length);
    sl_buf_add(key, text);
}

/* Appends bytes that are the same for expressions that are sure to be equal. False if the
 * expression is more than data and operators. */
static bool add_expression(sl_buf *key, const rl_expr *expr) {
    bool is_plain = true;
    sl_buf_add_char(key, (char)expr->kind);
    switch (expr->kind) {
    case RL_EXPR_NULL:
        return true;
    case RL_EXPR_BOOLEAN:
        sl_buf_add_char(key, (char)expr->as.boolean);
        return true;
    case RL_EXPR_INTEGER:
    case RL_EXPR_NUMBER:
        add_word(key, (uint64_t)expr->as.integer);
        return true;
    case RL_EXPR_STRING:
        add_text(key, expr->as.string);
        return true;
    case RL_EXPR_NAME:
        add_word(key, (uintptr_t)expr->as.name.binding);
        return true;
    case RL_EXPR_LIST:
        add_word(key, expr->as.items.count);
        for (uint32_t i = 0; i < expr->as.items.count && is_plain; i++)
            is_plain = add_expression(key, expr->as.items.items[i]);
        return is_plain;
    case RL_EXPR_OBJECT:
        add_word(key, expr->as.entries.count);
        for (uint32_t i = 0; i < expr->as.entries.count && is_plain; i++)
            is_plain = add_expression(key, expr->as.entries.items[i].key) &&
                       add_expression(key, expr->as.entries.items[i].value);
        return is_plain;
    case RL_EXPR_CHAIN:
        add_word(key, expr->as.chain.steps.count);
        for (uint32_t i = 0; i < expr->as.chain.steps.count && is_plain; i++) {
            const rl_step *step = &expr->as.chain.steps.items[i];
            sl_buf_add_char(key, (char)step->op);
            is_plain = !step->operand || add_expression(key, step->operand);
        }
        return is_plain && add_expression(key, expr->as.chain.first);
    default:
        return false;
    }
}

/* `name` is the argument's key, or NULL for a whole argument. NULL if it cannot be compared. */
static history *history_of(finder *f, const rl_expr *call, const rl_expr *name,
                           const rl_expr *value) {
    sl_arena *arena = f->c->arena;
    f->key.length = 0;
    add_text(&f->key, rl_first_part(call->as.call.path));
    if ((name && !add_expression(&f->key, name)) || !add_expression(&f->key, value))
        return NULL;
    sl_str key = {sl_arena_copy(arena, sl_buf_str(&f->key)), f->key.length};
    void **slot = key.bytes ? sl_table_slot(arena, &f->histories, key) : NULL;
    if (slot && !*slot)
        *slot = SL_NEW(arena, history);
    return slot ? *slot : NULL;
}

/* ---- Whether one call waits for another. ---- */

static void reach(finder *f, rl_binding *binding) {
    /* What was declared before the sought binding cannot depend on it. */
    if (binding && binding->span.start >= f->sought->span.start &&
        binding->declaration->search_serial != f->search_serial) {
        binding->declaration->search_serial = f->search_serial;
        (void)SL_PUSH(f->c->arena, &f->to_search, binding);
    }
}

static void reach_names(void *data, rl_expr *expr) {
    finder *f = data;
    if (expr->kind == RL_EXPR_NAME)
        reach(f, expr->as.name.binding);
    else if (rl_spend(f->c, 1))
        rl_each_child(expr, reach_names, f);
}

/* In doubt, it does. */
static bool waits_for(finder *f, const frame *shared, rl_expr *call, const rl_binding *earlier) {
    f->sought = earlier;
    f->search_serial++;
    f->to_search.count = 0;
    reach_names(f, call);
    for (uint32_t i = shared->first_gate; i < f->gates.count && rl_spend(f->c, 1); i++)
        reach_names(f, f->gates.items[i]);
    while (f->to_search.count > 0 && earlier->declaration->search_serial != f->search_serial) {
        const rl_bindings *uses = &f->to_search.items[--f->to_search.count]->uses;
        for (uint32_t i = 0; i < uses->count && rl_spend(f->c, 1); i++)
            reach(f, uses->items[i]);
    }
    return earlier->declaration->search_serial == f->search_serial || f->c->work_left < 0;
}

static const rl_statement *statement_at(const rl_block *block, uint32_t offset) {
    uint32_t low = 0, high = block->statements.count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (block->statements.items[middle].span.start <= offset)
            low = middle;
        else
            high = middle;
    }
    return &block->statements.items[low];
}

/* Whether it found a race. */
static bool report_race(finder *f, site earlier, rl_expr *call, const rl_expr *argument) {
    const frame *shared = f->frame;
    while (shared->first_serial > earlier.serial)
        shared = shared->outer;
    if (earlier.serial >= shared->statement_serial)
        return false;
    const rl_binding *binding = statement_at(shared->block, earlier.call->span.start)->binding;
    if (!binding || binding->declaration->phase != shared->phase ||
        waits_for(f, shared, call, binding))
        return false;
    rl_checker *c = f->c;
    sl_diag *diag =
        RL_REPORT(c, RL1208, call->span,
                  "this call and the `%s` of line %u share `%s`, and may run in either order",
                  rl_shown(c, earlier.call->as.call.path),
                  sl_source_position(c->source, earlier.call->span.start).line,
                  rl_shown_source(c, argument->span));
    if (diag && binding->kind == RL_BINDING_DISCARD) {
        rl_advise(c, diag, "; to order them, name that one and write `after NAME { return … }`");
    } else if (diag) {
        rl_advise(c, diag, "; to order them, write `after %s { return … }`",
                  rl_shown(c, binding->name));
        rl_offer_fix(c, diag, call->span, "wait for the earlier call", "after %.*s { return %.*s }",
                     SL_STR_ARG(binding->name), SL_STR_ARG(rl_source_text(c, call->span)));
    }
    return true;
}

/* Gives whether the call has been reported by now. */
static bool note_argument(finder *f, rl_expr *call, const rl_expr *name, const rl_expr *value,
                          bool is_reported) {
    history *past = history_of(f, call, name, value);
    if (!past)
        return is_reported;
    site here = {call, f->call_serial};
    is_reported = is_reported || (past->write.call && report_race(f, past->write, call, value));
    if (!rl_is_write(call)) {
        (void)SL_PUSH(f->c->arena, &past->reads, here);
        return is_reported;
    }
    for (uint32_t i = 0; i < past->reads.count && !is_reported; i++)
        is_reported = report_race(f, past->reads.items[i], call, value);
    past->reads.count = 0;
    past->write = here;
    return is_reported;
}

static void note_call(finder *f, rl_expr *call) {
    bool is_reported = false;
    for (uint32_t i = 0; i < call->as.call.arguments.count; i++) {
        const rl_expr *argument = call->as.call.arguments.items[i];
        if (argument->kind != RL_EXPR_OBJECT) {
            is_reported = note_argument(f, call, NULL, argument, is_reported);
            continue;
        }
        for (uint32_t j = 0; j < argument->as.entries.count; j++) {
            const rl_entry *entry = &argument->as.entries.items[j];
            is_reported = note_argument(f, call, entry->key, entry->value, is_reported);
        }
    }
    f->call_serial++;
}

/* ---- The walk. ---- */

static void add_gate(finder *f, rl_expr *expr) {
    (void)SL_PUSH(f->c->arena, &f->gates, expr);
}

/* Visits something that the rest of the enclosing expression waits for. */
static void visit_gate(finder *f, rl_expr *expr) {
    if (expr) {
        visit(f, expr);
        add_gate(f, expr);
    }
}

static void begin_statement(finder *f, frame *here, uint32_t phase) {
    here->statement_serial = f->call_serial;
    here->first_gate = f->gates.count;
    here->phase = phase;
}

/* Past a guard, it and the roots before it are gates too, which matters to the blocks outside. */
static void visit_block(finder *f, const rl_block *block) {
    frame here = {block, f->call_serial, .outer = f->frame};
    const rl_statement *statements = block->statements.items;
    uint32_t group_phase = 0, group_start = 0;
    f->frame = &here;
    for (uint32_t i = 0; i < block->statements.count; i++) {
        const rl_binding *binding = statements[i].binding;
        begin_statement(f, &here, binding ? binding->declaration->phase : group_phase + 1);
        if (binding) {
            if (here.phase != RL_NEVER_DEMANDED)
                visit(f, binding->value);
            continue;
        }
        for (; group_start < i; group_start++)
            if (statements[group_start].binding && statements[group_start].binding->is_root)
                add_gate(f, statements[group_start].binding->value);
        visit_gate(f, statements[i].condition);
        if (statements[i].value)
            visit(f, statements[i].value);
        group_phase += 2;
    }
    begin_statement(f, &here, group_phase);
    visit(f, block->result);
    f->frame = here.outer;
}

static void visit_child_as_gate(void *data, rl_expr *child) {
    visit_gate(data, child);
}

static void visit(void *data, rl_expr *expr) {
    finder *f = data;
    uint32_t outer_gates = f->gates.count;
    switch (expr->kind) {
    case RL_EXPR_BLOCK:
        visit_block(f, &expr->as.block);
        break;
    case RL_EXPR_IF:
        for (uint32_t i = 0; i < expr->as.branch.arms.count; i++) {
            visit_gate(f, expr->as.branch.arms.items[i].condition);
            visit(f, expr->as.branch.arms.items[i].value);
        }
        if (expr->as.branch.otherwise)
            visit(f, expr->as.branch.otherwise);
        break;
    case RL_EXPR_AND:
    case RL_EXPR_OR:
    case RL_EXPR_FOR:
    case RL_EXPR_FOLD:
    case RL_EXPR_AFTER:
    case RL_EXPR_BOUNDARY: /* each part waits for those before it */
        rl_each_child(expr, visit_child_as_gate, f);
        break;
    default:
        rl_each_child(expr, visit, f);
        if (expr->kind == RL_EXPR_CALL && expr->as.call.tool)
            note_call(f, expr);
    }
    f->gates.count = outer_gates;
}

void rl_warn_of_races(rl_checker *c, rl_tree *tree) {
    if (!c->has_writes || c->environment->keeps_written_order)
        return;
    finder f = {c};
    visit(&f, tree->body);
    c->arena->failed |= f.key.failed;
    sl_buf_free(&f.key);
}
