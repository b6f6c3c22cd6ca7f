/* calls.c: the arguments of tools, intrinsics and `fail`. */
#include "runlet/check/converts.h"
#include "runlet/syntax/parse.h"

enum {
    MAX_OTHER_PROPERTIES = 4 /* named in one message, after the first */
};

/* ---- What is wrong with an argument. ---- */

/* The entry with that key, if `expr` is an object literal. */
static const rl_entry *written_entry(const rl_expr *expr, sl_str key) {
    uint32_t count = expr && key.bytes && expr->kind == RL_EXPR_OBJECT ? expr->as.entries.count : 0;
    for (uint32_t i = 0; i < count; i++) {
        const rl_entry *entry = &expr->as.entries.items[i];
        if (!entry->is_computed && sl_str_equal(entry->key->as.string, key))
            return entry;
    }
    return NULL;
}

/* Where the mismatched part is written, or NULL if the argument does not spell it out. */
static const rl_expr *written_part(const rl_expr *expr, const rl_mismatch *why) {
    for (uint32_t i = 0; i < why->path_length && expr; i++) {
        const rl_entry *entry = written_entry(expr, why->path[i]);
        bool is_only_item = expr->kind == RL_EXPR_LIST && expr->as.items.count == 1;
        if (is_only_item)
            expr = expr->as.items.items[0];
        else
            expr = entry ? entry->value : NULL;
    }
    return expr;
}

static void advise_unknown_key(rl_checker *c, sl_diag *diag, const rl_expr *object,
                               const rl_mismatch *why) {
    sl_nearest nearest = rl_nearest_properties(c, why->wanted, why->key);
    const rl_entry *entry = written_entry(object, why->key);
    if (!rl_suggest(c, diag, &nearest, (sl_span){0}) || !entry ||
        sl_schema_property(why->given, nearest.names[0]))
        return;
    sl_str key = nearest.names[0];
    if (!rl_is_word(key))
        key = sl_str_of(rl_quoted(c, key));
    bool is_shorthand = entry->value->span.start == entry->key->span.start;
    rl_offer_fix(c, diag, entry->key->span, "correct the spelling", "%.*s%s%.*s", SL_STR_ARG(key),
                 is_shorthand ? ": " : "", is_shorthand ? (int)why->key.length : 0, why->key.bytes);
}

/* The one required property of `wanted`, if it takes `given` as it is. */
static const sl_property *key_to_hold(rl_checker *c, const sl_schema *given,
                                      const sl_schema *wanted) {
    const sl_property *only = NULL;
    for (uint32_t i = 0; wanted->kind == SL_SCHEMA_OBJECT && i < wanted->count; i++) {
        if (!wanted->properties[i].is_required)
            continue;
        if (only)
            return NULL;
        only = &wanted->properties[i];
    }
    bool holds = only && rl_is_word(only->name) &&
                 rl_may_convert(c, given, only->schema, RL_NO_CONVERSION, NULL);
    return holds ? only : NULL;
}

static void advise_wrong_kind(rl_checker *c, sl_diag *diag, const rl_expr *part,
                              const rl_mismatch *why) {
    const char *before = NULL, *after = ")";
    const sl_property *key;
    if (why->given->kind == SL_SCHEMA_STRING && rl_may_be(why->wanted, RL_NUMERIC)) {
        before = "number.parse(";
    } else if (why->given->kind == SL_SCHEMA_NUMBER && rl_may_be(why->wanted, RL_KIND(INTEGER))) {
        before = "number.round(";
    } else if (why->wanted->kind == SL_SCHEMA_LIST && why->wanted->item->kind == why->given->kind) {
        before = "[";
        after = "]";
    } else if (why->path_length == 0 && (key = key_to_hold(c, why->given, why->wanted))) {
        before = sl_arena_printf(c->arena, "{ %.*s: ", SL_STR_ARG(key->name));
        after = " }";
    } else if (why->given->kind == SL_SCHEMA_STRING &&
               rl_may_be(why->wanted, RL_KIND(LIST) | RL_KEYED)) {
        rl_advise(c, diag, "; if the text is JSON, read it with `json.parse(…)` first");
    }
    if (!before)
        return;
    rl_advise(c, diag, "; write `%s%s%s`", before, part ? rl_shown_source(c, part->span) : "…",
              after);
    if (part && why->path_length == 0)
        rl_offer_fix(c, diag, part->span, "convert it", "%s%.*s%s", before,
                     SL_STR_ARG(rl_source_text(c, part->span)), after);
}

static void advise_swapping(rl_checker *c, sl_diag *diag, rl_expr *const *pair) {
    rl_advise(c, diag, "; swap the two arguments");
    sl_span first = pair[0]->span, second = pair[1]->span;
    sl_str between = rl_source_text(c, (sl_span){first.end, second.start});
    if (!memchr(between.bytes, '(', between.length) && !memchr(between.bytes, ')', between.length))
        rl_offer_fix(c, diag, (sl_span){first.start, second.end}, "swap them", "%.*s%.*s%.*s",
                     SL_STR_ARG(rl_source_text(c, second)), SL_STR_ARG(between),
                     SL_STR_ARG(rl_source_text(c, first)));
}

/* A message about one property does not show the whole shape, so the author would need another
 * try for each of the others. */
static void advise_other_properties(rl_checker *c, sl_diag *diag, const sl_schema *given,
                                    const sl_schema *wanted, sl_str reported) {
    if (given->kind != SL_SCHEMA_OBJECT || wanted->kind != SL_SCHEMA_OBJECT)
        return;
    unsigned left = MAX_OTHER_PROPERTIES;
    for (uint32_t i = 0; i < given->count && left > 0 && rl_spend(c, 1); i++) {
        const sl_property *from = &given->properties[i];
        const sl_property *to = sl_schema_property(wanted, from->name);
        if (!from->is_required || sl_str_equal(from->name, reported))
            continue;
        if (!to && wanted->openness != SL_OPEN) {
            rl_advise(c, diag, "; also, it cannot have `%s`", rl_shown(c, from->name));
            left--;
        } else if (to &&
                   (to->is_required || !sl_schema_find_variant(from->schema, SL_SCHEMA_NULL)) &&
                   !rl_may_convert(c, from->schema, to->schema, RL_ALL_CONVERSIONS, NULL)) {
            rl_advise(c, diag, "; also, `%s` must be %s, but is %s", rl_shown(c, from->name),
                      rl_shown_schema(c, to->schema), rl_shown_schema(c, from->schema));
            left--;
        }
    }
    for (uint32_t i = 0; i < wanted->count && left > 0 && given->openness != SL_OPEN; i++) {
        const sl_property *to = &wanted->properties[i];
        if (!to->is_required || sl_schema_property(given, to->name) ||
            sl_str_equal(to->name, reported))
            continue;
        rl_advise(c, diag, "; also, it lacks `%s`, %s", rl_shown(c, to->name),
                  rl_shown_schema(c, to->schema));
        left--;
    }
}

static sl_diag *report_argument(rl_checker *c, const rl_expr *call, uint32_t index,
                                const rl_mismatch *why, bool is_swapped) {
    const rl_expr *argument = call->as.call.arguments.items[index];
    const sl_native *intrinsic = call->as.call.intrinsic;
    sl_diag *diag = RL_REPORT(c, RL2311, argument->span, "%s", "");
    if (!diag)
        return NULL;
    for (uint32_t i = 0; i < why->path_length; i++) {
        const char *separator = i == 0 ? "`" : ".";
        if (why->path[i].bytes)
            rl_advise(c, diag, "%s%s", separator, rl_shown(c, why->path[i]));
        else
            rl_advise(c, diag, "%s[…]", i == 0 ? separator : "");
    }
    rl_advise(c, diag, "%s", why->path_length > 0 ? "` in " : "");
    if (intrinsic)
        rl_advise(c, diag, "the argument `%s` of `%s`", intrinsic->parameter_names[index],
                  rl_shown_intrinsic(c, intrinsic));
    else if (call->as.call.arguments.count > 1)
        rl_advise(c, diag, "argument %u of `%s`", index + 1, rl_shown(c, call->as.call.path));
    else
        rl_advise(c, diag, "the argument of `%s`", rl_shown(c, call->as.call.path));

    const char *wanted = rl_shown_schema(c, why->wanted);
    const rl_expr *part = written_part(argument, why);
    if (why->reason == RL_WRONG_KIND) {
        rl_advise(c, diag, " must be %s, but is %s", wanted, rl_shown_schema(c, why->given));
        if (is_swapped)
            advise_swapping(c, diag, call->as.call.arguments.items);
        else
            advise_wrong_kind(c, diag, part, why);
    } else if (why->reason == RL_MISSING_KEY) {
        rl_advise(c, diag, " lacks the required `%s`: it must be %s", rl_shown(c, why->key),
                  wanted);
    } else {
        rl_advise(c, diag, " cannot have `%s`: it must be %s", rl_shown(c, why->key), wanted);
        advise_unknown_key(c, diag, part, why);
    }
    return diag;
}

static void report_count(rl_checker *c, const rl_expr *call, const sl_signature *signature) {
    uint32_t least = signature->required_count, most = signature->parameter_count;
    sl_diag *diag =
        RL_REPORT(c, RL2208, call->span, "`%s` takes %u", rl_shown(c, call->as.call.path), least);
    if (!diag)
        return;
    if (most > least)
        rl_advise(c, diag, " to %u", most);
    rl_advise(c, diag, " argument%s, but was given %u: ", most == 1 && least == 1 ? "" : "s",
              call->as.call.arguments.count);
    if (call->as.call.intrinsic) {
        rl_advise(c, diag, "`%s`", rl_shown_intrinsic(c, call->as.call.intrinsic));
        return;
    }
    rl_advise(c, diag, "`%s(", rl_shown(c, call->as.call.path));
    for (uint32_t i = 0; i < most; i++)
        rl_advise(c, diag, "%s%s", i > 0 ? ", " : "", rl_shown_schema(c, signature->parameters[i]));
    rl_advise(c, diag, ")`");
}

/* ---- Calls. ---- */

/* False if the callee is unknown. */
static bool find_signature(const rl_expr *call, sl_signature *out) {
    const sl_native *intrinsic = call->as.call.intrinsic;
    if (intrinsic) {
        *out = (sl_signature){intrinsic->parameters, intrinsic->parameter_count,
                              intrinsic->required_count, .result = intrinsic->result};
    } else if (call->as.call.tool) {
        *out = *sl_tool_signature(call->as.call.tool);
        if (out->absent_is_empty_object)
            out->required_count = 0;
    }
    return intrinsic || call->as.call.tool;
}

/* `second` is NULL unless this is the first of two arguments. */
static bool check_argument(rl_checker *c, const rl_expr *call, const sl_signature *signature,
                           uint32_t index, const sl_schema *given, const sl_schema *second) {
    const sl_schema *wanted = signature->parameters[index];
    rl_mismatch why;
    if (rl_may_convert(c, given, wanted, RL_ALL_CONVERSIONS, &why))
        return true;
    bool is_swapped = second && !sl_schema_is_loose(second) &&
                      rl_may_convert(c, second, wanted, RL_ALL_CONVERSIONS, NULL) &&
                      rl_may_convert(c, given, signature->parameters[1], RL_NO_CONVERSION, NULL);
    sl_diag *diag = report_argument(c, call, index, &why, is_swapped);
    if (diag && why.path_length > 0)
        advise_other_properties(c, diag, given, wanted, why.path[0]);
    return false;
}

const sl_schema *rl_check_call(rl_checker *c, rl_expr *call) {
    const rl_exprs *arguments = &call->as.call.arguments;
    sl_signature signature = {0};
    bool is_matched = find_signature(call, &signature), is_sound = true;
    if (is_matched && (arguments->count < signature.required_count ||
                       arguments->count > signature.parameter_count)) {
        report_count(c, call, &signature);
        is_matched = false;
    }
    if (is_matched && arguments->count == 2) {
        const sl_schema *first = rl_check_expression(c, arguments->items[0]);
        const sl_schema *second = rl_check_expression(c, arguments->items[1]);
        is_sound = check_argument(c, call, &signature, 0, first, second);
        is_sound &= check_argument(c, call, &signature, 1, second, NULL);
    } else {
        for (uint32_t i = 0; i < arguments->count; i++) {
            const sl_schema *given = rl_check_expression(c, arguments->items[i]);
            is_sound &= !is_matched || check_argument(c, call, &signature, i, given, NULL);
        }
    }
    return is_matched && is_sound ? signature.result : &sl_schema_any;
}

const sl_schema *rl_check_fail(rl_checker *c, rl_expr *fail) {
    static const char *const roles[] = {"code", "message", "details"};
    const rl_exprs *arguments = &fail->as.items;
    bool is_counted = arguments->count == 2 || arguments->count == 3;
    if (!is_counted)
        (void)RL_REPORT(c, RL2314, fail->span,
                        "`fail` takes 2 or 3 arguments, but was given %u: "
                        "`fail(\"CODE\", \"message\")`, and optionally an Object of details",
                        arguments->count);
    for (uint32_t i = 0; i < arguments->count; i++) {
        const sl_schema *given = rl_check_expression(c, arguments->items[i]);
        bool is_text = i < 2;
        if (is_counted &&
            !rl_may_convert(c, given, sl_schema_of_kind(is_text ? SL_STRING : SL_OBJECT),
                            RL_ALL_CONVERSIONS, NULL))
            (void)RL_REPORT(c, RL2314, arguments->items[i]->span,
                            "the %s of `fail` must be %s, but this is %s", roles[i],
                            is_text ? "a String" : "an Object", rl_shown_schema(c, given));
    }
    return &sl_schema_never;
}
