/* mistake.c: words for the mistake that ends the parsing of a declaration. */
#include <unictype.h>

#include "staal/codes.h"
#include "staal/syntax/habit.h"
#include "staal/syntax/parser.h"

enum {
    EXCERPT_BYTES = 40
};

/* A sign comes before any that it starts with. */
static const st_habit foreign_signs[] = {
    {";", "delete it, since a statement needs nothing to end it"},
    {"%", "write `rem(a, b)` for a remainder"},
    {"===", "write `==`"},
    {"!==", "write `!=`"},
    {"!", "write `not`"},
    {"&& &", "write `and`"},
    {"||", "write `or`"},
    {"|", "write `or` for logic, and `fn(x: Int) -> Int { return x }` for a function value"},
    {"/* #", "a comment starts with `//` and runs to the end of the line"},
    {"' ` “ ” ‘ ’", "a text is written in straight double quotes, as in \"Hello, \\(name)\""},
    {"?", "choose with `if`, write `Optional<T>` for a value that may be absent, and catch a "
          "failure with `try`"},
    {"$ € £", "money is written `5.00 USD`, and a value in a text `\\(name)`"},
    {"+= -= *= /= ++ --", "spell the change out, as in `set n = n + 1`"},
    {"** ^", "there is no power operator; multiply in a `repeat`"},
    {"::", "write `.`"},
    {":=", "write `let name = value`"},
    {"...", "there is no spread; name each field, or join lists with `concat`"},
    {0},
};

static const st_habit foreign_statements[] = {
    {"while until do", "write `loop { .. }` with a `break` in it, or `repeat N { .. }`"},
    {"elif elsif elseif", "write `else if`"},
    {"var val auto local", "write `let name = value`, and change it with `set`"},
    {"switch when", "write `match value { Variant => { .. } }`"},
    {"catch except finally", "write `let outcome = try f(x)`, and then test `outcome.ok`"},
    {"foreach", "write `for item in list { .. }`"},
    {"def func function fun", "declare a function with `fn`, outside any other"},
    {0},
};

static const st_habit foreign_declarations[] = {
    {"def func function fun", "declare a function with `fn`"},
    {"struct class record", "declare a record with `type Name { field: Type }`"},
    {"impl", "declare a method with `fn Type.name(self)`"},
    {"trait protocol", "write `interface`"},
    {"use using from require include", "write `import folder.file`"},
    {"export public", "write `pub`"},
    {"var val static", "declare a constant with `const NAME = value`"},
    {"async", "calls wait by themselves, and `parallel` runs several at once"},
    {0},
};

static const char *const flaws[] = {
    [ST_FLAW_CARRIAGE_RETURN] =
        "a carriage return alone does not end a line, so what follows would be part of this "
        "comment; save the file with LF or CRLF line ends",
    [ST_FLAW_LARGE_NUMBER] = "this number is too large: the largest Int is 9223372036854775807",
    [ST_FLAW_UNCLOSED_TEXT] = "this text has no closing `\"` on its line; for several lines, use "
                              "`\"\"\"`",
    [ST_FLAW_UNCLOSED_LINES] = "this text is never closed: its closing `\"\"\"` must start a line",
    [ST_FLAW_AFTER_OPENING] = "an opening `\"\"\"` must end its line; start the text on the next",
    [ST_FLAW_INDENTATION] = "this line must start with the same spaces and tabs as the closing "
                            "`\"\"\"` of its text",
    [ST_FLAW_ESCAPE] =
        "unknown escape: write `\\\\` for a backslash; the others are `\\\"`, `\\n`, "
        "`\\t`, `\\r`, `\\u{e9}` and `\\(value)`",
    [ST_FLAW_UNICODE_ESCAPE] = "`\\u` takes 1 to 6 hex digits in braces, as in `\\u{e9}`: at most "
                               "10FFFF, and not D800 to DFFF",
    [ST_FLAW_EMPTY_INTERPOLATION] = "`\\()` needs an expression between its parentheses",
    [ST_FLAW_UNCLOSED_INTERPOLATION] = "this `\\(` has no closing `)` on its line",
};

SL_PRINTF(4, 0)
static void vreport(st_parser *p, const sl_diag_kind *kind, sl_span span, const char *format,
                    va_list arguments) {
    if (!p->failed)
        p->mistake = sl_diag_vadd(p->diags, kind, span, format, arguments);
    st_stop_parsing(p);
}

SL_PRINTF(4, 5)
static void report(st_parser *p, const sl_diag_kind *kind, sl_str text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vreport(p, kind, st_span_of(p, text), format, arguments);
    va_end(arguments);
}

void st_syntax_error(st_parser *p, sl_span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vreport(p, &E901, span, format, arguments);
    va_end(arguments);
}

void st_refuse_nesting(st_parser *p, sl_span span) {
    st_syntax_error(p, span, "this is nested more than %d deep; give a part of it a name",
                    ST_NESTING_MAX);
}

sl_str st_excerpt(sl_str text) {
    const char *next;
    text = sl_str_clip(text, EXCERPT_BYTES);
    return st_lex_line(text.bytes, st_end_of(text), &next);
}

/* Reports the first habit that `text` starts with, if that covers at least `least` bytes. */
static bool report_habit(st_parser *p, const sl_diag_kind *kind, const st_habit *habits,
                         sl_str text, size_t least) {
    const char *advice = st_habit_advice(habits, &text, least);
    if (advice)
        report(p, kind, text, "Staal has no `%.*s`: %s", SL_STR_ARG(text), advice);
    return advice;
}

static void report_character(st_parser *p) {
    sl_str text = p->token.text;
    if (report_habit(p, &E900, foreign_signs, st_between(text.bytes, p->end), 1))
        return;
    uint32_t character;
    sl_source_read(&(sl_source){.text = text}, 0, &character);
    if (uc_is_graph(character) && !uc_is_property_default_ignorable_code_point(character))
        report(p, &E900, text, "`%.*s` (U+%04X) has no meaning outside a text or a comment",
               SL_STR_ARG(text), character);
    else
        report(p, &E900, text,
               "the invisible character U+%04X cannot stand outside a text or a comment",
               character);
}

void st_report_flaw(st_parser *p) {
    st_flaw flaw = p->token.flaw;
    sl_str place = {p->token.text.bytes + p->token.flaw_offset, 0};
    if (flaw == ST_FLAW_CHARACTER)
        report_character(p);
    else if (flaw == ST_FLAW_NESTING)
        st_refuse_nesting(p, st_span_of(p, place));
    else
        report(p, &E900, flaw == ST_FLAW_LARGE_NUMBER ? p->token.text : place, "%s", flaws[flaw]);
}

/* A declaration where a block should have ended first. */
static bool report_unclosed(st_parser *p, const st_token *token) {
    if (p->bracket.length == 0 || !st_outdents_declaration(p, token))
        return false;
    report(p, &E901, token->text, "a declaration starts here, but a `%c` above is not closed",
           p->bracket.bytes[0]);
    sl_diag_note(p->diags, p->mistake, st_span_of(p, p->bracket), "this is still open");
    return true;
}

/* Words such as `while` are plain names, so the mistake shows only some tokens after them. */
static bool report_suspect(st_parser *p) {
    sl_str word = p->suspect.text;
    if (report_unclosed(p, &p->suspect))
        return true;
    if (p->bracket.length > 0 && st_starts_declaration(p, &p->suspect)) {
        report(p, &E901, word,
               "a declaration cannot stand inside a function; move it out, or use `let`");
        return true;
    }
    const st_habit *habits = p->bracket.length > 0 ? foreign_statements : foreign_declarations;
    return p->suspect.kind == ST_TOKEN_NAME && report_habit(p, &E901, habits, word, word.length);
}

static bool report_arrow(st_parser *p) {
    if (!st_at(p, ST_TOKEN_FAT_ARROW))
        return false;
    report(p, &E901, p->token.text,
           "`=>` only follows a pattern of `match`, which is a statement and has no value; a "
           "function value is written `fn(x: Int) -> Int { return x }`");
    return true;
}

/* Whether there is something better to say than that the token was not expected; if so, says it. */
static bool report_cause(st_parser *p) {
    if (p->failed)
        return true;
    if (st_at(p, ST_TOKEN_FLAWED)) {
        st_report_flaw(p);
        return true;
    }
    return report_unclosed(p, &p->token) || report_suspect(p) || report_arrow(p) ||
           report_habit(p, &E901, foreign_signs, st_between(p->previous.bytes, p->end),
                        p->previous.length + 1) ||
           report_habit(p, &E901, foreign_signs, st_between(p->token.text.bytes, p->end),
                        p->token.text.length);
}

void st_unexpected(st_parser *p, const char *message) {
    if (!report_cause(p))
        report(p, &E901, p->token.text, "%s", message);
}

void st_expected(st_parser *p, const char *format, ...) {
    if (report_cause(p))
        return;
    sl_buf wanted = {0};
    va_list arguments;
    va_start(arguments, format);
    sl_buf_vprintf(&wanted, format, arguments);
    va_end(arguments);
    if (!st_at(p, ST_TOKEN_END))
        report(p, &E901, p->token.text, "found %s`%.*s`, but expected %s",
               p->token.kind > ST_TOKEN_NAME ? "the keyword " : "",
               SL_STR_ARG(st_excerpt(p->token.text)), sl_buf_cstr(&wanted));
    else if (p->end < st_end_of(p->text))
        report(p, &E901, p->token.text, "the interpolation ends here, but expected %s",
               sl_buf_cstr(&wanted));
    else
        report(p, &E901, (sl_str){st_end_of(p->previous), 0}, "the file ends here, but expected %s",
               sl_buf_cstr(&wanted));
    sl_buf_free(&wanted);
}
