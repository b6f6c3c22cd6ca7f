/* patterns.c: what the source shows of a regex pattern: that it is invalid (RL2316), or has a
 * backspace where a word boundary was meant (RL1212). */
#include "runlet/check/checker.h"
#include "value/regex.h"

static bool is_reported(const rl_checker *c, sl_span span) {
    for (uint32_t i = c->pass_start; i < c->diags->list.count; i++)
        if (c->diags->list.items[i]->span.start == span.start)
            return true;
    return false;
}

static void offer_word_boundaries(rl_checker *c, sl_diag *diag, sl_span literal) {
    sl_str text = rl_source_text(c, literal);
    sl_buf mended = {0};
    while (text.length > 0) {
        size_t length = text.bytes[0] == '\\' ? 2 : 1;
        bool is_numbered = sl_str_starts_with(text, SL_STR("\\u0008"));
        if (is_numbered || sl_str_starts_with(text, SL_STR("\\b")))
            sl_buf_add_cstr(&mended, "\\\\b");
        else
            sl_buf_add(&mended, (sl_str){text.bytes, length});
        length = is_numbered ? strlen("\\u0008") : length;
        text = (sl_str){text.bytes + length, text.length - length};
    }
    sl_diag_fix(c->diags, diag, literal, sl_buf_str(&mended), "double the backslash");
    c->arena->failed |= mended.failed;
    sl_buf_free(&mended);
}

static void check_piece(rl_checker *c, const rl_expr *piece) {
    if (piece->kind != RL_EXPR_STRING || !rl_spend(c, 1 + piece->as.string.length / 16) ||
        !memchr(piece->as.string.bytes, '\b', piece->as.string.length) ||
        is_reported(c, piece->span))
        return;
    sl_diag *diag = RL_REPORT(c, RL1212, piece->span, "%s",
                              "`\\b` in a string is a backspace, so this pattern looks for one; "
                              "write `\\\\b` for a word boundary");
    if (diag)
        offer_word_boundaries(c, diag, piece->span);
}

/* NULL unless the call has one. */
static const rl_expr *pattern_of(const rl_expr *call) {
    bool has_pattern = call->as.call.intrinsic && call->as.call.arguments.count >= 2 &&
                       sl_str_starts_with(call->as.call.path, SL_STR("regex."));
    return has_pattern ? call->as.call.arguments.items[1] : NULL;
}

/* A pattern is often bound to a name first, or joined from pieces, as in `"\b" + word + "\b"`. */
static void check_pieces(rl_checker *c, const rl_expr *pattern) {
    const rl_binding *named = pattern->kind == RL_EXPR_NAME ? pattern->as.name.binding : NULL;
    if (named && named->value)
        pattern = named->value;
    if (pattern->kind != RL_EXPR_CHAIN) {
        check_piece(c, pattern);
        return;
    }
    check_piece(c, pattern->as.chain.first);
    for (uint32_t i = 0; i < pattern->as.chain.steps.count && rl_spend(c, 1); i++)
        if (pattern->as.chain.steps.items[i].op == RL_OP_ADD)
            check_piece(c, pattern->as.chain.steps.items[i].operand);
}

void rl_warn_of_backspaces(rl_checker *c, rl_tree *tree) {
    for (uint32_t i = 0; i < tree->calls.count; i++) {
        const rl_expr *pattern = pattern_of(tree->calls.items[i]);
        if (pattern)
            check_pieces(c, pattern);
    }
}

void rl_check_pattern(rl_checker *c, const rl_expr *call) {
    const rl_expr *pattern = pattern_of(call);
    sl_error error;
    if (!pattern || pattern->kind != RL_EXPR_STRING ||
        sl_regex_check(&error, c->environment->workspace, pattern->as.string))
        return;
    if (error.fault == SL_FAULT_PATTERN)
        (void)RL_REPORT(c, RL2316, pattern->span, "%s", error.message);
    else
        c->arena->failed = true;
}
