/* statement.c: statements and blocks, where all the mistakes that can be repaired are found. */
#include "runlet/syntax/parser.h"

static const uint64_t guard_starts =
    RL_TOKEN_BIT(ASSERT) | RL_TOKEN_BIT(SKIP) | RL_TOKEN_BIT(BREAK);

/* Notes a repair at the token in hand. */
static bool note_repair(rl_parser *p, rl_repair_kind kind) {
    return SL_PUSH(p->arena, &p->repairs, (rl_repair){kind, p->token.span, p->consumed_end});
}

static bool add_statement(rl_parser *p, rl_block *block, rl_statement statement) {
    statement.span.end = p->consumed_end;
    return SL_PUSH(p->arena, &block->statements, statement);
}

/* Whether the statement ends here, or could if a separator were inserted. */
static bool check_statement_end(rl_parser *p) {
    if (rl_token_is_in(p->token, RL_STATEMENT_ENDS))
        return true;
    if (rl_starts_expression(p->token) ||
        rl_token_is_in(p->token, guard_starts | RL_TOKEN_BIT(RETURN)))
        return !rl_refuse_if_foreign(p, &RL1008);
    rl_refuse_token(p, &RL1008, "an operator or the end of the statement");
    return false;
}

static bool end_statement(rl_parser *p) {
    if (rl_accept(p, RL_TOKEN_SEPARATOR) || rl_token_is_in(p->token, RL_STATEMENT_ENDS))
        return true;
    return check_statement_end(p) && note_repair(p, RL_REPAIR_SEPARATE);
}

static bool parse_binding(rl_parser *p, rl_block *block) {
    sl_span name = p->token.span;
    bool discards = sl_str_equal(rl_text(p, name), SL_STR("_"));
    rl_binding *binding = rl_new_binding(p, discards ? RL_BINDING_DISCARD : RL_BINDING_LET, name);
    if (!binding)
        return false;
    rl_advance(p);
    rl_advance(p);
    binding->value = rl_parse_expression(p);
    return binding->value &&
           add_statement(p, block, (rl_statement){RL_STATEMENT_BINDING, name, binding});
}

static bool parse_assertion(rl_parser *p, rl_statement *statement) {
    statement->kind = RL_STATEMENT_ASSERT;
    p->assertions++;
    rl_advance(p);
    if (!rl_at(p, RL_TOKEN_OPEN_PAREN)) {
        rl_refuse_token(p, &RL1008, "`(`, as in `assert(condition, \"message\")`");
        return false;
    }
    rl_token outer = rl_open(p);
    statement->condition = rl_parse_expression(p);
    if (!statement->condition)
        return false;
    if (rl_accept(p, RL_TOKEN_COMMA)) {
        statement->value = rl_parse_expression(p);
        if (!statement->value)
            return false;
    }
    return rl_close(p, outer, !statement->value);
}

static bool parse_guard_condition(rl_parser *p, rl_statement *statement) {
    if (!rl_accept(p, RL_TOKEN_IF))
        return true;
    statement->condition = rl_parse_condition(p);
    return statement->condition != NULL;
}

static bool parse_skip(rl_parser *p, rl_statement *statement) {
    if (!p->may_skip) {
        rl_refuse(p, &RL1018, p->token.span,
                  "`skip` needs a `for` or `fold` around it, with no `boundary` or `catch` block "
                  "between; from a boundary, return null and `skip if result == null` after it");
        return false;
    }
    statement->kind = RL_STATEMENT_SKIP;
    p->skips++;
    rl_advance(p);
    return parse_guard_condition(p, statement);
}

static bool parse_break(rl_parser *p, rl_block_kind kind, rl_statement *statement) {
    if (kind != RL_BLOCK_FOLD) {
        rl_refuse(p, &RL1018, p->token.span,
                  "`break` belongs directly in the body of a `fold`, as `break value if "
                  "condition`%s",
                  kind == RL_BLOCK_FOR ? "; a `for` cannot stop early, but can `skip` elements"
                                       : "");
        return false;
    }
    statement->kind = RL_STATEMENT_BREAK;
    rl_advance(p);
    if (rl_token_is_in(p->token, RL_STATEMENT_ENDS)) {
        rl_refuse_token(p, &RL1008, "the value that the fold gives: `break value if condition`");
        return false;
    }
    statement->value = rl_parse_condition(p);
    return statement->value && parse_guard_condition(p, statement);
}

static bool parse_guard(rl_parser *p, rl_block *block, rl_block_kind kind) {
    rl_statement statement = {.span = p->token.span};
    bool parsed;
    if (rl_at(p, RL_TOKEN_ASSERT))
        parsed = parse_assertion(p, &statement);
    else if (rl_at(p, RL_TOKEN_SKIP))
        parsed = parse_skip(p, &statement);
    else
        parsed = parse_break(p, kind, &statement);
    return parsed && add_statement(p, block, statement);
}

/* What the bare expression just read needs. `first` is its first token. */
static rl_repair_kind classify_bare(rl_parser *p, const rl_block *block, rl_block_kind kind,
                                    rl_token first, uint32_t earlier_early_returns) {
    bool is_control = rl_starts_control(first);
    bool is_early_return = first.kind == RL_TOKEN_IF && p->returning_if_start == first.span.start;
    p->early_returns += is_early_return;
    rl_token_kind next = rl_at(p, RL_TOKEN_SEPARATOR) ? rl_peek(p).kind : p->token.kind;
    if (kind != RL_BLOCK_PROGRAM && next == RL_TOKEN_CLOSE_BRACE)
        return RL_REPAIR_RETURN;
    if (kind == RL_BLOCK_PROGRAM && next == RL_TOKEN_END)
        return is_control ? RL_REPAIR_FINAL_CONTROL : RL_REPAIR_FINAL_EXPRESSION;
    if (block->statements.count > 0 &&
        sl_str_starts_with(rl_text_from(p, first.span.start), SL_STR("- ")))
        return RL_REPAIR_SPLIT_SUBTRACTION;
    if (!is_control)
        return RL_REPAIR_BIND_EXPRESSION;
    if (is_early_return)
        return RL_REPAIR_EARLY_RETURN;
    return p->early_returns > earlier_early_returns ? RL_REPAIR_HELD_EARLY_RETURN
                                                    : RL_REPAIR_BIND_CONTROL;
}

/* An expression where a statement should be becomes the block's result, or else a binding. */
static bool parse_bare(rl_parser *p, rl_block *block, rl_block_kind kind) {
    rl_token first = p->token;
    uint32_t slot = p->repairs.count, early_returns = p->early_returns;
    uint32_t guards = p->assertions + p->skips;
    /* Noted first, to keep source order. Outside a block this much is wrong whatever follows. */
    bool is_known = kind == RL_BLOCK_PROGRAM && rl_starts_control(first);
    if (!note_repair(p, is_known ? RL_REPAIR_BIND_CONTROL : RL_REPAIR_UNKNOWN))
        return false;
    rl_expr *expr = rl_parse_expression(p);
    if (!expr || (!rl_starts_control(first) && !check_statement_end(p)))
        return false;
    rl_repair *repair = &p->repairs.items[slot];
    repair->span.end = p->consumed_end;
    repair->kind = classify_bare(p, block, kind, first, early_returns);
    if (repair->kind == RL_REPAIR_RETURN || repair->kind >= RL_REPAIR_FINAL_EXPRESSION) {
        block->result = expr;
        return true;
    }
    repair->block = SL_CONTAINER_OF(block, rl_expr, as.block);
    /* A let that nothing reads is never evaluated, which would silently drop a guard that acts
     * beyond it. */
    bool holds_guard = p->assertions + p->skips > guards;
    repair->binding = rl_new_binding(p, holds_guard ? RL_BINDING_DISCARD : RL_BINDING_LET,
                                     rl_point(first.span.start));
    if (!repair->binding)
        return false;
    repair->binding->value = expr;
    return add_statement(p, block,
                         (rl_statement){RL_STATEMENT_BINDING, first.span, repair->binding});
}

static bool parse_statement(rl_parser *p, rl_block *block, rl_block_kind kind) {
    p->statement_start = p->token.span.start;
    if (rl_at(p, RL_TOKEN_NAME) && rl_peek(p).kind == RL_TOKEN_ASSIGN)
        return parse_binding(p, block);
    if (rl_token_is_reserved(p->token) && rl_peek(p).kind == RL_TOKEN_ASSIGN) {
        sl_str word = rl_text(p, p->token.span);
        rl_refuse(p, &RL1008, p->token.span,
                  "`%.*s` is a reserved word and cannot be bound; use another name, such as "
                  "`%.*s_value`",
                  SL_STR_ARG(word), SL_STR_ARG(word));
        return false;
    }
    if (rl_token_is_in(p->token, guard_starts))
        return parse_guard(p, block, kind);
    bool is_comment = sl_str_starts_with(rl_text_from(p, p->token.span.start), SL_STR("--"));
    if (rl_starts_expression(p->token) && !is_comment)
        return parse_bare(p, block, kind);
    rl_refuse_token(p, &RL1008, "`name = value` or `return value`");
    return false;
}

static bool refuse_missing_result(rl_parser *p, rl_block_kind kind, const rl_block *block) {
    if (kind != RL_BLOCK_PROGRAM) {
        rl_refuse_unclosed(p, false);
        return false;
    }
    uint32_t count = block->statements.count;
    const rl_binding *last = count > 0 ? block->statements.items[count - 1].binding : NULL;
    sl_str name = last && last->kind == RL_BINDING_LET ? last->name : SL_STR("null");
    rl_refuse(p, &RL1008, p->token.span,
              "the program has no result: end it with `return` and a value, such as `return %.*s`",
              SL_STR_ARG(sl_str_clip(name, RL_EXCERPT_BYTES)));
    rl_offer(p, p->token.span, sl_arena_printf(p->arena, "\nreturn %.*s\n", SL_STR_ARG(name)),
             "add that line");
    return false;
}

/* The statements and the result, up to whatever follows that. True with *is_written false if the
 * result is a repair. */
static bool parse_body(rl_parser *p, rl_block *block, rl_block_kind kind, bool *is_written) {
    rl_accept(p, RL_TOKEN_SEPARATOR);
    while (!block->result && !rl_at(p, RL_TOKEN_RETURN)) {
        if (rl_at(p, RL_TOKEN_END))
            return refuse_missing_result(p, kind, block);
        if (kind != RL_BLOCK_PROGRAM && rl_at(p, RL_TOKEN_CLOSE_BRACE)) {
            block->result = rl_new_expr(p, RL_EXPR_NULL, p->token.span);
            return block->result && note_repair(p, RL_REPAIR_RETURN_NULL);
        }
        if (!parse_statement(p, block, kind) || !end_statement(p))
            return false;
    }
    if (block->result)
        return true;
    *is_written = true;
    rl_advance(p);
    block->result = rl_parse_expression(p);
    if (!block->result)
        return false;
    rl_accept(p, RL_TOKEN_SEPARATOR);
    return true;
}

rl_expr *rl_parse_program(rl_parser *p) {
    rl_expr *program = rl_new_expr(p, RL_EXPR_BLOCK, p->token.span);
    bool is_written = false;
    if (!program || !parse_body(p, &program->as.block, RL_BLOCK_PROGRAM, &is_written))
        return NULL;
    program->span.end = p->consumed_end;
    if (rl_at(p, RL_TOKEN_END))
        return program;
    if (rl_refuse_token(p, &RL1012, "the end of the program after its `return`"))
        rl_offer(p, (sl_span){p->token.span.start, (uint32_t)p->source->text.length}, "",
                 "move what follows above the `return`, or delete it");
    return NULL;
}

rl_expr *rl_parse_block(rl_parser *p, rl_block_kind kind) {
    if (!rl_at(p, RL_TOKEN_OPEN_BRACE)) {
        if (rl_refuse_token(p, &RL1008, "a block that starts on this line: `{ return ... }`") &&
            rl_at(p, RL_TOKEN_SEPARATOR) && rl_peek(p).kind == RL_TOKEN_OPEN_BRACE)
            rl_offer_joining(p, rl_peek(p));
        return NULL;
    }
    rl_expr *block = rl_new_expr(p, RL_EXPR_BLOCK, p->token.span);
    bool may_skip = p->may_skip, is_written = false;
    uint32_t skips = p->skips;
    if (kind != RL_BLOCK_NESTED)
        p->may_skip = kind != RL_BLOCK_BOUNDARY;
    rl_token outer = rl_open(p);
    if (!block || !parse_body(p, &block->as.block, kind, &is_written) || !rl_close(p, outer, false))
        return NULL;
    p->may_skip = may_skip;
    if (kind != RL_BLOCK_NESTED)
        p->skips = skips;
    block->span.end = p->consumed_end;
    if (is_written)
        p->written_block_end = p->consumed_end;
    return block;
}
