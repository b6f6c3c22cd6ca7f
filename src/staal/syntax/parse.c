/* parse.c: runs the parser over a file, and finds the next declaration after a mistake. */
#include "staal/syntax/parse.h"

#include "staal/codes.h"
#include "staal/syntax/parser.h"

/* How many blanks come before `at`; SIZE_MAX if more than blanks do on its line. */
static size_t indentation_of(const st_parser *p, const char *at) {
    const char *start = at;
    while (start > p->text.bytes && (start[-1] == ' ' || start[-1] == '\t'))
        start--;
    return start == p->text.bytes || start[-1] == '\n' ? (size_t)(at - start) : SIZE_MAX;
}

bool st_outdents_declaration(const st_parser *p, const st_token *token) {
    return token->follows_line_break && st_starts_declaration(p, token) &&
           indentation_of(p, token->text.bytes) <= p->indentation;
}

static void start_declaration(st_parser *p) {
    size_t indentation = indentation_of(p, p->token.text.bytes);
    *p = (st_parser){.text = p->text,
                     .base = p->base,
                     .arena = p->arena,
                     .diags = p->diags,
                     .type_parameters = p->type_parameters,
                     .end = st_end_of(p->text),
                     .token = p->token,
                     .previous = {p->token.text.bytes, 0},
                     .indentation = indentation == SIZE_MAX ? 0 : indentation};
}

/* Reads the failed declaration again from its `first` token. The next one is after the mistake, and
 * follows the last `}` of this one or, in case that is missing, is indented no more than this one.
 * A flawed token is a mistake whatever came before it, so the first of those is reported too. */
static void pass_declaration(st_parser *p, st_token first) {
    uint32_t mistake_start = p->mistake->span.start;
    bool has_flaw = p->mistake->code == E900.code;
    ptrdiff_t open_braces = 0;
    p->end = st_end_of(p->text);
    p->token = first;
    for (p->failed = false; !st_at(p, ST_TOKEN_END);) {
        st_token token = p->token;
        if (token.kind == ST_TOKEN_FLAWED && !has_flaw && st_here(p).start > mistake_start) {
            st_report_flaw(p);
            p->failed = false;
            has_flaw = true;
        }
        open_braces += (token.kind == ST_TOKEN_OPEN_BRACE) - (token.kind == ST_TOKEN_CLOSE_BRACE);
        bool is_closed = token.kind == ST_TOKEN_CLOSE_BRACE && open_braces == 0;
        st_advance(p);
        if (st_here(p).start >= mistake_start &&
            (st_outdents_declaration(p, &p->token) ||
             (is_closed && st_starts_declaration(p, &p->token))))
            return;
    }
}

st_syn_file st_parse_file(sl_str text, uint32_t base, sl_diags *diags) {
    st_syn_file file = {0};
    if (!sl_diag_check_encoding(diags, &E900, text, base))
        return file;
    st_parser parser = {.text = text, .base = base, .arena = diags->arena, .diags = diags};
    st_parser *p = &parser;
    st_lex(text.bytes, st_end_of(text), &p->token);
    while (!st_at(p, ST_TOKEN_END) && !p->arena->failed) {
        st_token first = p->token;
        start_declaration(p);
        if (st_at(p, ST_TOKEN_IMPORT) && file.declarations.count == 0) {
            st_syn_import import = st_parse_import(p);
            ST_ADD(p, &file.imports, import);
        } else {
            st_syn_declaration *declaration = st_parse_declaration(p);
            ST_ADD(p, &file.declarations, declaration);
        }
        if (p->mistake)
            pass_declaration(p, first);
    }
    return file;
}
