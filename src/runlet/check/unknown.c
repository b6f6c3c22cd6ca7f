/* unknown.c: says what was probably meant by a name or a callable that does not exist.
 * Only this file goes through the whole catalog, so only a wrong program pays for its size. */
#include "runlet/check/checker.h"
#include "runlet/intrinsics/intrinsics.h"

enum {
    MAX_PATH_PARTS = 8
};

sl_str rl_first_part(sl_str path) {
    const char *dot = memchr(path.bytes, '.', path.length);
    return (sl_str){path.bytes, dot ? (size_t)(dot - path.bytes) : path.length};
}

sl_str rl_last_part(sl_str path) {
    const char *dot = memrchr(path.bytes, '.', path.length);
    size_t skipped = dot ? (size_t)(dot - path.bytes) + 1 : 0;
    return (sl_str){path.bytes + skipped, path.length - skipped};
}

/* ---- The callables: the tools, then the intrinsics. ---- */

static size_t tool_count(const rl_checker *c) {
    return c->environment->catalog->tools.count;
}

static size_t callable_count(const rl_checker *c) {
    return tool_count(c) + rl_intrinsic_count;
}

static sl_str callable_name(const rl_checker *c, size_t index) {
    return index < tool_count(c) ? c->environment->catalog->tools.items[index]->name
                                 : sl_str_of(rl_intrinsics[index - tool_count(c)].name);
}

static bool is_callable(const rl_checker *c, sl_str path) {
    return sl_catalog_find(c->environment->catalog, path) || rl_intrinsic_find(path);
}

/* The index of the first callable in the namespace, or their count. */
static size_t first_in_namespace(const rl_checker *c, sl_str name) {
    size_t index = 0;
    while (index < callable_count(c) && !sl_str_equal(rl_first_part(callable_name(c, index)), name))
        index++;
    return index;
}

static const sl_absent_server *absent_server(const rl_checker *c, sl_str name) {
    const sl_catalog *catalog = c->environment->catalog;
    for (uint32_t i = 0; i < catalog->absent_servers.count; i++)
        if (sl_str_equal(catalog->absent_servers.items[i].name, name))
            return &catalog->absent_servers.items[i];
    return NULL;
}

static bool is_namespace(const rl_checker *c, sl_str name) {
    return first_in_namespace(c, name) < callable_count(c) || absent_server(c, name);
}

static sl_str joined(rl_checker *c, sl_str first, const char *between, sl_str second) {
    const char *text =
        sl_arena_printf(c->arena, "%.*s%s%.*s", SL_STR_ARG(first), between, SL_STR_ARG(second));
    return sl_str_of(text ? text : "");
}

/* An absent server's tools are not known, so the path is tried under its name as it stands. */
static sl_nearest nearest_callables(rl_checker *c, sl_str path) {
    const sl_catalog *catalog = c->environment->catalog;
    sl_str head = rl_first_part(path), rest = {path.bytes + head.length, path.length - head.length};
    sl_nearest nearest = {.wanted = path}, servers = {.wanted = head};
    for (size_t i = 0; i < callable_count(c); i++)
        sl_nearest_offer(&nearest, callable_name(c, i));
    for (uint32_t i = 0; i < catalog->absent_servers.count; i++)
        sl_nearest_offer(&servers, catalog->absent_servers.items[i].name);
    if (sl_nearest_is_likely(&servers) && rest.length > 0)
        sl_nearest_offer(&nearest, joined(c, servers.names[0], "", rest));
    return nearest;
}

/* `a.get-sum(…)` parses as a subtraction, with a mistake on each side; the first says why.
 * Unless it starts with an unbound name, it may really be one, and only an exact match counts. */
static bool report_hyphenated_call(rl_checker *c, const sl_diag_kind *kind, sl_span part) {
    sl_span span = rl_hyphenated_span(c, part, true);
    sl_str written = rl_source_text(c, span);
    if (span.end == c->source->text.length || c->source->text.bytes[span.end] != '(' ||
        !memchr(written.bytes, '-', written.length))
        return false;
    if (c->explanations.count > 0 &&
        c->explanations.items[c->explanations.count - 1].span.start == span.start)
        return false;
    char *bytes = sl_arena_copy(c->arena, written);
    if (!bytes)
        return false;
    for (char *hyphen = bytes; (hyphen = strchr(hyphen, '-'));)
        *hyphen = '_';
    sl_str respelt = sl_str_of(bytes);
    if (!is_callable(c, respelt) &&
        !(kind != &RL2102 && span.start == part.start && is_namespace(c, rl_first_part(respelt))))
        return false;
    sl_diag *diag = sl_diag_add(c->diags, kind, (sl_span){part.start, span.end},
                                "`%s` reads as a subtraction: a tool is written with `_` for `-`",
                                rl_shown(c, written));
    sl_nearest nearest = nearest_callables(c, respelt);
    if (!rl_suggest(c, diag, &nearest, span))
        rl_advise_nearest(c, diag, "; the nearest are ", &nearest);
    rl_explain_span(c, diag, span);
    return true;
}

/* ---- Names. ---- */

/* The longest path of fields from the name that spells a callable; empty if none does. */
static sl_str spelt_callable(rl_checker *c, const rl_expr *name, const rl_expr *chain,
                             sl_span *span) {
    sl_str path = name->as.name.text, found = {"", 0};
    uint32_t end = name->span.end, count = chain ? chain->as.chain.steps.count : 0;
    for (uint32_t i = 0; i < MAX_PATH_PARTS; i++) {
        if (is_callable(c, path)) {
            found = path;
            span->end = end;
        }
        if (i == count || chain->as.chain.steps.items[i].op != RL_OP_FIELD)
            break;
        const rl_expr *field = chain->as.chain.steps.items[i].operand;
        path = joined(c, path, ".", field->as.string);
        end = field->span.end;
    }
    return found;
}

static bool report_callable_as_value(rl_checker *c, const rl_expr *name, const rl_expr *chain) {
    sl_span span = name->span;
    sl_str path = spelt_callable(c, name, chain, &span), head = name->as.name.text;
    if (path.length > 0) {
        const sl_native *intrinsic = rl_intrinsic_find(path);
        sl_str form = intrinsic ? sl_str_of(rl_shown_intrinsic(c, intrinsic))
                                : joined(c, path, "", SL_STR("({…})"));
        sl_diag_add(c->diags, &RL2104, span, "`%s` is not a value, and can only be called: `%s`",
                    rl_shown(c, path), rl_shown(c, form));
        return true;
    }
    if (!is_namespace(c, head))
        return false;
    size_t member = first_in_namespace(c, head);
    sl_str example = member < callable_count(c) ? callable_name(c, member)
                                                : joined(c, head, ".", SL_STR("tool"));
    sl_diag_add(c->diags, &RL2104, span,
                "`%s` is a namespace, not a value: bind that name first, or call something in it, "
                "as in `%s(…)`",
                rl_shown(c, head), rl_shown(c, example));
    return true;
}

static const char *runlet_literal_for(sl_str name) {
    static const struct {
        const char *foreign, *literal;
    } literals[] = {
        {"True", "true"},   {"TRUE", "true"}, {"False", "false"},
        {"FALSE", "false"}, {"None", "null"}, {"NULL", "null"},
        {"Null", "null"},   {"nil", "null"},  {"undefined", "null"},
    };
    for (size_t i = 0; i < SL_COUNT(literals); i++)
        if (sl_str_equal(name, sl_str_of(literals[i].foreign)))
            return literals[i].literal;
    return NULL;
}

/* `h.content-type` parses as a subtraction of `type`. */
static bool advise_hyphenated_key(rl_checker *c, sl_diag *diag, const rl_expr *name) {
    sl_span span = rl_hyphenated_span(c, name->span, false);
    if (span.start == name->span.start || span.start == 0 ||
        c->source->text.bytes[span.start - 1] != '.')
        return false;
    const char *key = rl_quoted(c, rl_source_text(c, span));
    rl_advise(c, diag, "; if it is part of a key with a hyphen, write `[%s]`", key);
    rl_offer_fix(c, diag, (sl_span){span.start - 1, span.end}, "read the key by index", "[%s]",
                 key);
    rl_explain_span(c, diag, (sl_span){name->span.end, span.end});
    return true;
}

sl_diag *rl_report_unknown_name(rl_checker *c, const rl_expr *name, const rl_expr *chain,
                                const sl_nearest *visible) {
    sl_str text = name->as.name.text;
    if (report_hyphenated_call(c, is_namespace(c, text) ? &RL2104 : &RL2101, name->span) ||
        report_callable_as_value(c, name, chain))
        return NULL;
    sl_diag *diag =
        sl_diag_add(c->diags, &RL2101, name->span, "unknown name `%s`", rl_shown(c, text));
    const char *literal = runlet_literal_for(text);
    if (literal) {
        rl_advise(c, diag, "; Runlet writes `%s`", literal);
        rl_offer_fix(c, diag, name->span, "use the Runlet literal", "%s", literal);
    } else if (sl_str_equal(text, SL_STR("continue"))) {
        rl_advise(c, diag, "; to pass over an element, write `skip if condition` in the loop");
        rl_offer_fix(c, diag, name->span, "use `skip`", "skip");
    } else if (sl_str_equal(text, SL_STR("_"))) {
        rl_advise(c, diag, "; `_ = …` keeps nothing, so give that value a name");
    } else if (!rl_suggest(c, diag, visible, name->span) && !advise_hyphenated_key(c, diag, name)) {
        rl_advise_nearest(c, diag, "; the nearest in scope: ", visible);
    }
    return diag;
}

/* ---- Calls. ---- */

/* Offers each intrinsic that takes the arguments, with the receiver, if any, as the first. */
static void offer_intrinsics(rl_checker *c, sl_diag *diag, const rl_expr *call, rl_idiom idiom,
                             sl_str receiver) {
    const rl_exprs *arguments = &call->as.call.arguments;
    size_t count = arguments->count + (receiver.length > 0);
    sl_span span = call->as.call.path_span;
    if (receiver.length > 0) {
        sl_str rest = rl_source_text(c, (sl_span){span.end, call->span.end});
        const char *bracket = memchr(rest.bytes, '(', rest.length);
        span.end += (uint32_t)(bracket - rest.bytes) + 1;
    }
    for (const sl_native **next = idiom.intrinsics; *next; next++) {
        if (count < (*next)->required_count || count > (*next)->parameter_count)
            continue;
        rl_offer_fix(c, diag, span, "call the intrinsic", "%s%s%.*s%s", (*next)->name,
                     receiver.length > 0 ? "(" : "", SL_STR_ARG(receiver),
                     receiver.length > 0 && arguments->count > 0 ? ", " : "");
    }
}

/* A tool called without its server, or under another. */
static bool advise_full_name(rl_checker *c, sl_diag *diag, const rl_expr *call) {
    for (size_t i = 0; i < tool_count(c); i++) {
        sl_str name = callable_name(c, i);
        if (sl_str_equal(rl_last_part(name), rl_last_part(call->as.call.path))) {
            rl_advise(c, diag, "; did you mean `%s`?", rl_shown(c, name));
            sl_diag_fix(c->diags, diag, call->as.call.path_span, name, "use the tool's full name");
            return true;
        }
    }
    return false;
}

static void advise_callable(rl_checker *c, sl_diag *diag, const rl_expr *call, bool has_receiver) {
    sl_str path = call->as.call.path, head = rl_first_part(path), last = rl_last_part(path);
    size_t member = first_in_namespace(c, head);
    bool is_of_server = member < tool_count(c), is_of_intrinsics = member < callable_count(c);
    bool is_method = has_receiver && !is_of_intrinsics && last.length < path.length;
    sl_nearest nearest = nearest_callables(c, path);
    /* `gthub.search` is a slip, but `list.sum` is not one for `list.sort`. */
    bool is_slip = sl_nearest_is_likely(&nearest) && !is_of_intrinsics && !is_method &&
                   sl_str_equal(rl_last_part(nearest.names[0]), last);
    rl_idiom idiom = is_of_server || is_slip ? (rl_idiom){0} : rl_idiom_for(last);
    bool is_answered = is_method;
    if (is_method)
        rl_advise(c, diag, "; values have no methods");
    if (!is_of_intrinsics && !is_method && !is_slip)
        is_answered = advise_full_name(c, diag, call);
    if (is_method || !is_answered) {
        is_answered = rl_advise_idiom(c, diag, idiom);
        sl_str receiver = {path.bytes, is_method ? path.length - last.length - 1 : 0};
        offer_intrinsics(c, diag, call, idiom, receiver);
    }
    if (is_answered)
        rl_list_candidates(c, diag, &nearest);
    else if (!rl_suggest(c, diag, &nearest, call->as.call.path_span))
        rl_advise_nearest(c, diag, "; the nearest are ", &nearest);
}

void rl_report_unknown_callable(rl_checker *c, const rl_expr *call, bool has_receiver) {
    sl_str path = call->as.call.path;
    sl_span span = call->as.call.path_span;
    if (!rl_may_report(c) || report_hyphenated_call(c, &RL2102, span))
        return;
    const sl_absent_server *absent = absent_server(c, rl_first_part(path));
    if (absent && absent->why) {
        sl_diag_add(c->diags, &RL2102, span,
                    "`%s` cannot be called, because the server `%s` is not available: %s",
                    rl_shown(c, path), rl_shown(c, absent->name), absent->why);
        return;
    }
    sl_diag *diag = sl_diag_add(c->diags, &RL2102, span, "there is no tool or intrinsic `%s`",
                                rl_shown(c, path));
    advise_callable(c, diag, call, has_receiver);
}
