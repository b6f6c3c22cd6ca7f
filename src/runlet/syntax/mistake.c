/* mistake.c: words for the mistake that ends a parse. */
#include <unictype.h>

#include "runlet/syntax/parser.h"

sl_str rl_excerpt(const rl_parser *p, sl_span span) {
    sl_str text = sl_str_clip(rl_text(p, span), RL_EXCERPT_BYTES);
    for (size_t i = 0; i < text.length; i++)
        if ((unsigned char)text.bytes[i] < ' ')
            text.length = i;
    return text;
}

sl_diag *rl_note(sl_diags *list, const sl_diag_kind *kind, sl_span span, const char *format, ...) {
    if (list->error_count == RL_MAX_MISTAKES)
        return NULL;
    va_list arguments;
    va_start(arguments, format);
    sl_diag *diag = sl_diag_vadd(list, kind, span, format, arguments);
    va_end(arguments);
    return diag;
}

void rl_refuse(rl_parser *p, const sl_diag_kind *kind, sl_span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    p->fatal = sl_diag_vadd(&p->scratch, kind, span, format, arguments);
    va_end(arguments);
}

void rl_offer(rl_parser *p, sl_span span, const char *replacement, const char *description) {
    if (replacement)
        sl_diag_fix(&p->scratch, p->fatal, span, sl_str_of(replacement), description);
}

void rl_offer_joining(rl_parser *p, rl_token next) {
    rl_offer(p, (sl_span){p->consumed_end, next.span.start}, next.kind == RL_TOKEN_DOT ? "" : " ",
             "join the lines");
}

static void refuse_stray(rl_parser *p) {
    sl_span span = p->token.span;
    uint32_t character;
    sl_source_read(p->source, span.start, &character);
    if (uc_is_property_white_space(character)) {
        rl_refuse(p, &RL1001, span,
                  "U+%04X looks like a blank, but only the plain space and the tab are blanks",
                  character);
        rl_offer(p, span, " ", "replace it with a space");
        return;
    }
    if (uc_is_graph(character) && !uc_is_property_default_ignorable_code_point(character))
        rl_refuse(p, &RL1001, span, "`%.*s` (U+%04X) has no meaning outside a string or comment",
                  SL_STR_ARG(rl_text(p, span)), character);
    else
        rl_refuse(p, &RL1001, span,
                  "the invisible character U+%04X cannot stand outside a string or comment",
                  character);
    rl_offer(p, span, "", "delete it");
}

static void refuse_unclosed_string(rl_parser *p) {
    sl_str text = rl_text(p, p->token.span);
    char quote = text.bytes[0];
    rl_refuse(p, &RL1002, p->token.span,
              "this string has no closing `%c`; strings may span lines, so an earlier one may be "
              "the one that lacks it",
              quote);
    /* It most likely ends on its first line, before the brackets that close there. */
    const char *line_end = memchr(text.bytes, '\n', text.length);
    size_t length = line_end ? (size_t)(line_end - text.bytes) : text.length;
    while (strchr(")]},; \r", text.bytes[length - 1]))
        length--;
    size_t backslashes = 0;
    while (text.bytes[length - 1 - backslashes] == '\\')
        backslashes++;
    rl_offer(p, rl_point(p->token.span.start + (uint32_t)length),
             sl_arena_printf(p->arena, "%s%c", backslashes % 2 ? "\\" : "", quote),
             "close the string");
}

bool rl_refuse_if_foreign(rl_parser *p, const sl_diag_kind *kind) {
    if (!p->is_trial && rl_refuse_idiom(p, rl_at(p, RL_TOKEN_STRAY) ? &RL1001 : kind))
        return true;
    if (rl_at(p, RL_TOKEN_STRAY))
        refuse_stray(p);
    else if (rl_at(p, RL_TOKEN_UNCLOSED_STRING))
        refuse_unclosed_string(p);
    else
        return false;
    return true;
}

bool rl_refuse_token(rl_parser *p, const sl_diag_kind *kind, const char *expected) {
    if (rl_refuse_if_foreign(p, kind))
        return false;
    sl_span span = p->token.span;
    if (rl_at(p, RL_TOKEN_END))
        rl_refuse(p, kind, span, "found the end of the program, but expected %s", expected);
    else if (rl_at(p, RL_TOKEN_SEPARATOR))
        rl_refuse(p, kind, (sl_span){span.start, span.start + 1}, "found %s, but expected %s",
                  p->source->text.bytes[span.start] == ';' ? "`;`" : "the end of the line",
                  expected);
    else
        rl_refuse(p, kind, span, "found %s`%.*s`, but expected %s",
                  rl_token_is_reserved(p->token) ? "the reserved word " : "",
                  SL_STR_ARG(rl_excerpt(p, span)), expected);
    return true;
}

void rl_refuse_unclosed(rl_parser *p, bool takes_commas) {
    char opener = p->source->text.bytes[p->bracket.span.start];
    const char closer[] = {strchr("()[]{}", opener)[1], '\0'};
    bool ends_block = opener == '{' && !takes_commas;
    sl_position position = sl_source_position(p->source, p->bracket.span.start);
    const char *expected = sl_arena_printf(
        p->arena, "%s`%s` to close the `%c` at %u:%u%s", takes_commas ? "`,` or " : "", closer,
        opener, position.line, position.column,
        ends_block ? " (a block has one `return`, at its end)" : "");
    if (!expected || !rl_refuse_token(p, &RL1008, expected))
        return;
    bool at_statement = rl_at(p, RL_TOKEN_RETURN) ||
                        (rl_at(p, RL_TOKEN_NAME) && rl_peek(p).kind == RL_TOKEN_ASSIGN);
    if (rl_at(p, RL_TOKEN_END) || (at_statement && !ends_block))
        rl_offer(p, rl_point(p->consumed_end), closer, "close it");
    else if (takes_commas && rl_starts_expression(p->token))
        rl_offer(p, rl_point(p->consumed_end), ",", "insert a comma");
}
