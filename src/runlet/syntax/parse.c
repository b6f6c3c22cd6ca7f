/* parse.c: runs the parser, and decides which of the mistakes that it found are reported. */
#include "runlet/syntax/parse.h"

#include "runlet/syntax/parser.h"

static bool check_text(sl_str text, sl_diags *diags) {
    if (text.length > RL_MAX_SOURCE_BYTES) {
        sl_diag_add(diags, &RL1008, rl_point(0),
                    "the program has %zu bytes, and the most allowed is %d MiB; pass data as an "
                    "input",
                    text.length, RL_MAX_SOURCE_BYTES >> 20);
        return false;
    }
    return sl_diag_check_encoding(diags, &RL1001, text, 0);
}

static void pass_on(sl_diags *diags, const sl_diags *errors) {
    diags->error_count += errors->error_count;
    for (uint32_t i = 0; i < errors->list.count; i++)
        (void)SL_PUSH(diags->arena, &diags->list, errors->list.items[i]);
}

static bool is_lone_cr(sl_str text, size_t at) {
    return text.bytes[at] == '\r' && (at + 1 == text.length || text.bytes[at + 1] != '\n');
}

/* With CR alone for line ends, a program is one line, which its first comment cuts short. What
 * else might be said of its syntax error would mislead. */
static void blame_line_ends(sl_str text, sl_diags *diags, sl_diag *diag) {
    size_t lone_crs = 0, line_feeds = 0;
    for (size_t i = 0; i + 1 < text.length; i++) { /* the last byte divides no lines */
        lone_crs += is_lone_cr(text, i);
        line_feeds += text.bytes[i] == '\n';
    }
    char *mended =
        lone_crs > 0 && line_feeds == 0 ? sl_arena_take(diags->arena, text.length) : NULL;
    if (!mended)
        return;
    for (size_t i = 0; i < text.length; i++)
        mended[i] = (char)(is_lone_cr(text, i) ? '\n' : text.bytes[i]);
    diag->message =
        "the program's lines end in CR alone, which is only a blank, so it reads as one "
        "line; save it with LF or CRLF line ends";
    diag->fixes.count = 0;
    sl_diag_fix(diags, diag, (sl_span){0, (uint32_t)text.length}, (sl_str){mended, text.length},
                "replace each CR with LF");
}

rl_tree *rl_parse(const sl_source *source, bool heal, sl_diags *diags) {
    if (!check_text(source->text, diags))
        return NULL;
    sl_arena *arena = diags->arena;
    rl_parser parser = {.source = source,
                        .arena = arena,
                        .token = {rl_point(sl_source_start(source)), RL_TOKEN_SEPARATOR},
                        .bracket = {.kind = RL_TOKEN_END},
                        .returning_if_start = UINT32_MAX,
                        .scratch = {arena},
                        .ambiguities = {arena},
                        .bad_numbers = {arena}};
    rl_parser *p = &parser;
    rl_advance(p);
    rl_expr *body = rl_parse_program(p);
    rl_tree *tree = SL_NEW(arena, rl_tree);
    sl_diags_sort(&p->ambiguities);
    if (arena->failed)
        return NULL;

    const sl_diags *errors = body ? &p->ambiguities : &p->scratch;
    const sl_diag *error = errors->list.count > 0 ? errors->list.items[0] : NULL;
    if (!error && (p->repairs.count == 0 || (heal && rl_make_repairs(p, diags)))) {
        pass_on(diags, &p->bad_numbers);
        *tree = (rl_tree){.body = body, .calls = p->calls};
        return arena->failed ? NULL : tree;
    }
    if (!rl_report_first_repair(p, diags, error))
        pass_on(diags, errors);
    if ((!body || p->repairs.count > 0) && !arena->failed)
        blame_line_ends(source->text, diags, diags->list.items[diags->list.count - 1]);
    return NULL;
}
