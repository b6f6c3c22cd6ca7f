/* repair.c: turns the repairs that the parser noted into warnings, or the first into an error. */
#include <stdio.h>

#include "base/table.h"
#include "runlet/syntax/parser.h"

typedef struct advice {
    const sl_diag_kind *kind;
    const char *problem, *remedy;
    const char *insertion, *description; /* of the fix that goes before the span, if one does */
} advice;

#define CONTROL_PROBLEM "this is an expression, and cannot stand as a statement"
#define BARE_PROBLEM "an expression cannot stand as a statement"
#define EARLY_PROBLEM "a `return` gives the value of its own block, and never leaves early"
#define BIND_REMEDY "bind it with `name = ...`, or with `_ = ...` if only its calls matter"
#define FINAL_PROBLEM "the program ends in an expression that is not returned"

static const advice advice_for[] = {
    [RL_REPAIR_SEPARATE] = {&RL1008, "the statement before this has not ended",
                            "start a new line, or add the operator that is missing", "\n",
                            "start a new line"},
    [RL_REPAIR_RETURN] = {&RL1017, "this block ends in an expression that is not returned",
                          "every block ends with `return` and its value", "return ",
                          "insert `return`"},
    [RL_REPAIR_RETURN_NULL] = {&RL1017, "this block has no result",
                               "end it with `return` and a value, or with `return null`",
                               "\nreturn null ", "insert `return null`"},
    [RL_REPAIR_BIND_EXPRESSION] = {&RL1019, BARE_PROBLEM, BIND_REMEDY, "_ = ", "insert `_ =`"},
    [RL_REPAIR_BIND_CONTROL] = {&RL1014, CONTROL_PROBLEM, BIND_REMEDY, "_ = ", "insert `_ =`"},
    [RL_REPAIR_EARLY_RETURN] = {&RL1014, EARLY_PROBLEM,
                                "put the rest under `else`, as in `return if condition { return "
                                "early } else { ...; return late }`, or bind this with `name = if "
                                "...` if the rest should run anyway"},
    [RL_REPAIR_HELD_EARLY_RETURN] = {&RL1014, EARLY_PROBLEM,
                                     "bind this with `name = ...` and write the `if` in it as "
                                     "`return if condition { ... } else { ... }`; to stop a loop, "
                                     "use `fold` with `break value if condition`"},
    [RL_REPAIR_SPLIT_SUBTRACTION] = {&RL1019,
                                     "a line that starts with `-` does not continue the one above",
                                     "end that line with the `-`, or use parentheses"},
    [RL_REPAIR_FINAL_EXPRESSION] = {&RL1019, FINAL_PROBLEM, "put `return` before it", "return ",
                                    "insert `return`"},
    [RL_REPAIR_FINAL_CONTROL] = {&RL1014, FINAL_PROBLEM, "put `return` before it", "return ",
                                 "insert `return`"},
};

#define NAME_PREFIX "fixed_"

enum {
    NAME_SIZE = sizeof NAME_PREFIX "4294967295"
};

/* Names for the bindings that repairs add: `fixed_N`, where that occurs nowhere in the source. */
typedef struct namer {
    sl_table taken;
    uint32_t last;
} namer;

static bool find_taken_names(rl_parser *p, namer *names) {
    const sl_str prefix = SL_STR(NAME_PREFIX);
    const char *at = p->source->text.bytes, *end = at + p->source->text.length;
    while ((at = memmem(at, (size_t)(end - at), prefix.bytes, prefix.length))) {
        sl_str name = {at, prefix.length};
        for (at += prefix.length; at < end && *at >= '0' && *at <= '9'; at++) {
            if (++name.length == NAME_SIZE)
                break;
            void **slot = sl_table_slot(p->arena, &names->taken, name);
            if (!slot)
                return false;
            *slot = names;
        }
    }
    return true;
}

static const char *next_name(rl_parser *p, namer *names) {
    char name[NAME_SIZE];
    do
        (void)snprintf(name, sizeof name, NAME_PREFIX "%u", ++names->last);
    while (sl_table_get(&names->taken, sl_str_of(name)));
    return sl_arena_copy(p->arena, sl_str_of(name));
}

static void make_repair(rl_parser *p, const rl_repair *repair, namer *names, sl_diags *diags) {
    const advice *row = &advice_for[repair->kind];
    const char *insertion = row->insertion, *made = row->description;
    if (repair->binding) {
        const char *name = repair->binding->kind == RL_BINDING_DISCARD ? "_" : next_name(p, names);
        if (!name)
            return;
        repair->binding->name = sl_str_of(name);
        insertion = sl_arena_printf(p->arena, "%s = ", name);
        made = sl_arena_printf(p->arena, "insert `%s =`", name);
        if (!insertion || !made)
            return;
    }
    sl_diag_kind warning = *row->kind;
    warning.severity = SL_SEVERITY_WARNING;
    sl_diag *diag =
        sl_diag_add(diags, &warning, repair->span, "%s (repaired: %s)", row->problem, made);
    sl_diag_fix(diags, diag, rl_point(repair->span.start), sl_str_of(insertion), made);
}

bool rl_make_repairs(rl_parser *p, sl_diags *diags) {
    if (p->repairs.count > RL_MAX_MISTAKES)
        return false;
    for (uint32_t i = 0; i < p->repairs.count; i++)
        if (p->repairs.items[i].kind >= RL_REPAIR_EARLY_RETURN)
            return false;
    namer names = {0};
    if (!find_taken_names(p, &names))
        return false;
    for (uint32_t i = 0; i < p->repairs.count; i++)
        make_repair(p, &p->repairs.items[i], &names, diags);
    return true;
}

/* Whether all that follows an early return can move into an `else` block. */
static bool can_move_rest(const rl_parser *p, const rl_repair *repair) {
    const rl_expr *value = repair->binding->value;
    if (p->fatal || value->kind != RL_EXPR_IF || value->as.branch.otherwise)
        return false;
    const rl_block *block = &repair->block->as.block;
    for (uint32_t i = 0; i < block->statements.count; i++) {
        const rl_statement *statement = &block->statements.items[i];
        if (statement->kind == RL_STATEMENT_BREAK && statement->span.start > repair->span.start)
            return false;
    }
    return true;
}

static void offer_else_form(rl_parser *p, const rl_repair *repair, sl_diags *diags, sl_diag *diag) {
    /* A block's own `}` closes the `else`, and the one added closes the block. */
    sl_span rest = {repair->span.end, repair->block->span.end};
    const char *form =
        sl_arena_printf(p->arena, "return %.*s else {%.*s\n}", SL_STR_ARG(rl_text(p, repair->span)),
                        SL_STR_ARG(rl_text(p, rest)));
    if (form)
        sl_diag_fix(diags, diag, (sl_span){repair->span.start, rest.end}, sl_str_of(form),
                    "return this `if`, with the rest under `else`");
}

bool rl_report_first_repair(rl_parser *p, sl_diags *diags, const sl_diag *later) {
    const rl_repair *repair = NULL;
    for (uint32_t i = 0; i < p->repairs.count && !repair; i++)
        if (p->repairs.items[i].kind != RL_REPAIR_UNKNOWN)
            repair = &p->repairs.items[i];
    if (!repair)
        return false;
    const advice *row = &advice_for[repair->kind];
    rl_token first = rl_token_after(
        p->source, (rl_token){rl_point(repair->span.start), RL_TOKEN_SEPARATOR}, RL_TOKEN_END);
    bool is_continue = sl_str_equal(rl_text(p, first.span), SL_STR("continue"));
    /* Told of the first mistake alone, the author would need another try to learn of this one. */
    const char *besides = "";
    if (later)
        besides =
            sl_arena_printf(p->arena, ". Also, on line %u: %s",
                            sl_source_position(p->source, later->span.start).line, later->message);
    if (!besides)
        return true;
    sl_diag *diag = sl_diag_add(
        diags, row->kind, repair->span, "%s: %s%s", row->problem,
        is_continue ? "for `continue`, write `skip` or `skip if condition`" : row->remedy, besides);
    if (is_continue)
        sl_diag_fix(diags, diag, first.span, SL_STR("skip"), "replace it");
    else if (row->insertion)
        sl_diag_fix(diags, diag, rl_point(repair->span.start), sl_str_of(row->insertion),
                    row->description);
    else if (repair->kind == RL_REPAIR_SPLIT_SUBTRACTION)
        sl_diag_fix(diags, diag, (sl_span){repair->gap_start, repair->span.start}, SL_STR(" "),
                    "join the lines");
    else if (repair->kind == RL_REPAIR_EARLY_RETURN && can_move_rest(p, repair))
        offer_else_form(p, repair, diags, diag);
    return true;
}
