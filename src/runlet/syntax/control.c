/* control.c: the expressions that have blocks. Each function starts past the first word, and fills
 * in the expression that it is given. */
#include "runlet/syntax/parser.h"

bool rl_starts_control(rl_token token) {
    return rl_token_is_in(token, RL_TOKEN_BIT(IF) | RL_TOKEN_BIT(FOR) | RL_TOKEN_BIT(FOLD) |
                                     RL_TOKEN_BIT(AFTER) | RL_TOKEN_BIT(BOUNDARY));
}

static bool parse_name(rl_parser *p, rl_binding_kind kind, const char *expected, rl_binding **out) {
    *out = rl_new_binding(p, kind, p->token.span);
    return *out && rl_expect(p, RL_TOKEN_NAME, expected);
}

static bool read_expression(rl_parser *p, rl_expr **out) {
    *out = rl_parse_expression(p);
    return *out != NULL;
}

static bool read_block(rl_parser *p, rl_block_kind kind, rl_expr **out) {
    *out = rl_parse_block(p, kind);
    return *out != NULL;
}

static bool accept_else(rl_parser *p) {
    if (rl_at(p, RL_TOKEN_SEPARATOR) && rl_peek(p).kind == RL_TOKEN_ELSE)
        rl_advance(p);
    return rl_accept(p, RL_TOKEN_ELSE);
}

static bool parse_if(rl_parser *p, rl_expr *expr, bool follows_break) {
    bool returns = false, has_else;
    expr->kind = RL_EXPR_IF;
    do {
        rl_arm arm;
        if (!read_expression(p, &arm.condition))
            return false;
        if (follows_break && !rl_at(p, RL_TOKEN_OPEN_BRACE)) {
            rl_refuse(p, &RL1008, p->token.span,
                      "`break` needs the value that the fold gives: `break value if condition`");
            return false;
        }
        if (!read_block(p, RL_BLOCK_NESTED, &arm.value) ||
            !SL_PUSH(p->arena, &expr->as.branch.arms, arm))
            return false;
        returns |= p->written_block_end == p->consumed_end;
        has_else = accept_else(p);
    } while (has_else && rl_accept(p, RL_TOKEN_IF));
    if (has_else && !read_block(p, RL_BLOCK_NESTED, &expr->as.branch.otherwise))
        return false;
    if (returns || p->written_block_end == p->consumed_end)
        p->returning_if_start = expr->span.start;
    return true;
}

static bool parse_loop(rl_parser *p, rl_expr *expr, rl_block_kind kind) {
    return parse_name(p, RL_BINDING_ELEMENT, "a name, as in `for item in items { ... }`",
                      &expr->as.loop.element) &&
           rl_expect(p, RL_TOKEN_IN,
                     "`in` after the loop's one name (an object gives `{ key, value }` pairs, and "
                     "`list.range(0, n)` gives indexes)") &&
           read_expression(p, &expr->as.loop.collection) &&
           read_block(p, kind, &expr->as.loop.body);
}

#define FOLD_FORM ", as in `fold total = 0 for item in items { return total + item }`"

static bool parse_fold(rl_parser *p, rl_expr *expr) {
    expr->kind = RL_EXPR_FOLD;
    return parse_name(p, RL_BINDING_ACCUMULATOR, "a name" FOLD_FORM, &expr->as.loop.accumulator) &&
           rl_expect(p, RL_TOKEN_ASSIGN, "`=`" FOLD_FORM) &&
           read_expression(p, &expr->as.loop.seed) &&
           rl_expect(p, RL_TOKEN_FOR,
                     rl_at(p, RL_TOKEN_COMMA)
                         ? "`for` after the one accumulator, which may hold several values: `fold "
                           "acc = { sum: 0, count: 0 } for ...`"
                         : "`for` on the same line" FOLD_FORM) &&
           parse_loop(p, expr, RL_BLOCK_FOLD);
}

static bool parse_after(rl_parser *p, rl_expr *expr) {
    expr->kind = RL_EXPR_AFTER;
    return read_expression(p, &expr->as.after.prerequisite) &&
           read_block(p, RL_BLOCK_NESTED, &expr->as.after.body);
}

#define BOUNDARY_FORM ", as in `boundary retry 2 { return ... } catch err { return ... }`"

static bool parse_retries(rl_parser *p, int64_t *out) {
    if (!rl_at(p, RL_TOKEN_INTEGER)) {
        rl_refuse_token(p, &RL1008, "an integer literal" BOUNDARY_FORM);
        return false;
    }
    rl_expr *count = rl_parse_number(p);
    if (count)
        *out = count->as.integer;
    return count != NULL;
}

static bool parse_boundary(rl_parser *p, rl_expr *expr) {
    expr->kind = RL_EXPR_BOUNDARY;
    if ((rl_accept(p, RL_TOKEN_RETRY) && !parse_retries(p, &expr->as.boundary.retries)) ||
        !read_block(p, RL_BLOCK_BOUNDARY, &expr->as.boundary.body))
        return false;
    if (rl_at(p, RL_TOKEN_SEPARATOR) && rl_peek(p).kind == RL_TOKEN_CATCH) {
        rl_refuse(p, &RL1019, rl_peek(p).span,
                  "`catch` must be on the line of the `}` before it: `} catch err {`");
        rl_offer_joining(p, rl_peek(p));
        return false;
    }
    return rl_expect(p, RL_TOKEN_CATCH, "`catch`" BOUNDARY_FORM) &&
           parse_name(p, RL_BINDING_CAUGHT, "a name for the failure" BOUNDARY_FORM,
                      &expr->as.boundary.caught) &&
           read_block(p, RL_BLOCK_BOUNDARY, &expr->as.boundary.handler);
}

static bool parse_form(rl_parser *p, rl_expr *expr) {
    bool follows_break = p->previous.kind == RL_TOKEN_BREAK;
    rl_advance(p);
    switch (p->previous.kind) {
    case RL_TOKEN_IF:
        return parse_if(p, expr, follows_break);
    case RL_TOKEN_FOLD:
        return parse_fold(p, expr);
    case RL_TOKEN_AFTER:
        return parse_after(p, expr);
    case RL_TOKEN_BOUNDARY:
        return parse_boundary(p, expr);
    default:
        return parse_loop(p, expr, RL_BLOCK_FOR);
    }
}

rl_expr *rl_parse_control(rl_parser *p) {
    rl_expr *expr = rl_new_expr(p, RL_EXPR_FOR, p->token.span);
    if (!expr || !parse_form(p, expr))
        return NULL;
    expr->span.end = p->consumed_end;
    return expr;
}
