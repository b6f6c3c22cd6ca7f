/* fields.c: reading a property with `.` or testing for one with `in`, and what to say when the
 * schema has no such property. */
#include "runlet/check/checker.h"
#include "runlet/syntax/parse.h"

/* An `x.name` that the schema of `x` refuses. */
typedef struct misread {
    rl_checker *c;
    sl_diag *diag;
    const sl_schema *schema;
    sl_str name;
    sl_span whole, receiver, field;
} misread;

/* NULL if no variant has the property. */
static const sl_schema *field_of(rl_checker *c, const sl_schema *schema, sl_str name) {
    sl_variants found = {0};
    bool is_found = false;
    for (uint32_t i = 0; i < sl_schema_variant_count(schema); i++) {
        const sl_schema *variant = sl_schema_variant(schema, i), *field = NULL;
        const sl_property *property = sl_schema_property(variant, name);
        if (property)
            field = property->schema;
        else if (variant->kind == SL_SCHEMA_MAP)
            field = variant->item;
        else if (variant->openness == SL_OPEN || sl_schema_is_loose(variant))
            field = &sl_schema_any;
        if (schema->kind != SL_SCHEMA_UNION)
            return field;
        if (field)
            sl_variants_add(&found, field);
        is_found |= field != NULL;
    }
    return is_found ? sl_schema_union(c->arena, &found) : NULL;
}

static void offer_key(const misread *m, sl_str key, uint32_t end, const char *description) {
    sl_span access = {m->receiver.end, end};
    if (rl_is_word(key))
        rl_offer_fix(m->c, m->diag, access, description, ".%.*s", SL_STR_ARG(key));
    else
        rl_offer_fix(m->c, m->diag, access, description, "[%s]", rl_quoted(m->c, key));
}

/* `h.content-type` parses as a subtraction, whose right side is likely to be reported too. */
static bool advise_hyphenated(const misread *m) {
    sl_span span = rl_hyphenated_span(m->c, m->field, false);
    sl_str key = rl_source_text(m->c, span);
    if (span.end == m->field.end || !field_of(m->c, m->schema, key))
        return false;
    rl_advise(m->c, m->diag, "; a key with a hyphen is read by index: `%s[%s]`",
              rl_shown_source(m->c, m->receiver), rl_quoted(m->c, key));
    offer_key(m, key, span.end, "read the key by index");
    rl_explain_span(m->c, m->diag, span);
    return true;
}

static bool advise_spelling(const misread *m) {
    sl_nearest nearest = rl_nearest_properties(m->c, m->schema, m->name);
    if (!rl_suggest(m->c, m->diag, &nearest, (sl_span){0}))
        return false;
    offer_key(m, nearest.names[0], m->whole.end, "correct the spelling");
    return true;
}

/* `xs.length` and its like, where one intrinsic takes just this kind of value. */
static bool advise_intrinsic(const misread *m) {
    rl_idiom idiom = rl_idiom_for(m->name);
    for (const sl_native **next = idiom.intrinsics; *next; next++) {
        const sl_native *intrinsic = *next;
        if (intrinsic->required_count != 1 ||
            !sl_schema_find_variant(m->schema, intrinsic->parameters[0]->kind) ||
            (intrinsic->result->kind != SL_SCHEMA_INTEGER && m->schema->kind == SL_SCHEMA_STRING &&
             !sl_str_equal(rl_last_part(sl_str_of(intrinsic->name)), m->name)))
            continue;
        rl_advise(m->c, m->diag, "; write `%s(%s)`", intrinsic->name,
                  rl_shown_source(m->c, m->receiver));
        rl_offer_fix(m->c, m->diag, m->whole, "call the intrinsic", "%s(%.*s)", intrinsic->name,
                     SL_STR_ARG(rl_source_text(m->c, m->receiver)));
        return true;
    }
    return false;
}

/* `.items` and its like, which other languages loop over. */
static bool names_contents(sl_str name) {
    static const char *const names[] = {"entries", "items", "keys", "values"};
    for (size_t i = 0; i < SL_COUNT(names); i++)
        if (sl_str_equal(name, sl_str_of(names[i])))
            return true;
    return false;
}

static void advise_on_list(const misread *m, const sl_schema *list) {
    const char *receiver = rl_shown_source(m->c, m->receiver), *name = rl_shown(m->c, m->name);
    bool is_first = sl_str_equal(m->name, SL_STR("first"));
    sl_span access = {m->receiver.end, m->whole.end};
    if (!sl_schema_is_loose(list->item) && field_of(m->c, list->item, m->name)) {
        rl_advise(m->c, m->diag, "; its elements do: `%s[0].%s`, or `for x in %s { return x.%s }`",
                  receiver, name, receiver, name);
    } else if (is_first || sl_str_equal(m->name, SL_STR("last"))) {
        rl_advise(m->c, m->diag, "; write `%s[%d]`", receiver, is_first ? 0 : -1);
        rl_offer_fix(m->c, m->diag, access, "read it by position", "[%d]", is_first ? 0 : -1);
    } else if (names_contents(m->name) || !rl_advise_idiom(m->c, m->diag, rl_idiom_for(m->name))) {
        rl_advise(m->c, m->diag, "; `%s` is the list itself, so loop over it or index it",
                  receiver);
        sl_diag_fix(m->c->diags, m->diag, access, SL_STR(""), "use the list itself");
    }
}

/* `inner` is empty, or a property of the receiver that holds the text. */
static void advise_json(const misread *m, sl_str inner) {
    const char *dot = inner.length > 0 ? "." : "";
    rl_advise(m->c, m->diag, "; if the text is JSON, write `json.parse(%s%s%s).%s`",
              rl_shown_source(m->c, m->receiver), dot, rl_shown(m->c, inner),
              rl_shown(m->c, m->name));
    rl_offer_fix(m->c, m->diag, m->receiver, "parse the text first", "json.parse(%.*s%s%.*s)",
                 SL_STR_ARG(rl_source_text(m->c, m->receiver)), dot, SL_STR_ARG(inner));
}

/* Many servers wrap their text, which is often JSON, as `{ content: "…" }`. */
static bool wraps_text(const sl_schema *schema) {
    return schema->kind == SL_SCHEMA_OBJECT && schema->is_declared && schema->count == 1 &&
           schema->item->kind == SL_SCHEMA_STRING && rl_is_word(schema->properties[0].name);
}

static bool is_entry(const sl_schema *schema) {
    return schema->kind == SL_SCHEMA_OBJECT && !schema->is_declared && schema->count == 2 &&
           sl_schema_property(schema, SL_STR("key")) && sl_schema_property(schema, SL_STR("value"));
}

static void advise_on_field(const misread *m) {
    if (advise_hyphenated(m) || advise_spelling(m) || advise_intrinsic(m))
        return;
    const sl_schema *list = sl_schema_find_variant(m->schema, SL_SCHEMA_LIST);
    if (list)
        advise_on_list(m, list);
    else if (sl_schema_find_variant(m->schema, SL_SCHEMA_STRING))
        advise_json(m, SL_STR(""));
    else if (wraps_text(m->schema))
        advise_json(m, m->schema->properties[0].name);
    else if (is_entry(m->schema))
        rl_advise(m->c, m->diag,
                  "; a loop over an Object gives `{ key, value }` entries, so read `.value`, or "
                  "loop over the property that holds the List");
    else if (names_contents(m->name) && rl_may_be(m->schema, RL_KEYED))
        rl_advise_idiom(m->c, m->diag, rl_idiom_for(m->name));
}

const sl_schema *rl_check_field(rl_checker *c, const sl_schema *receiver, const rl_step *step) {
    sl_str name = step->operand->as.string;
    const sl_schema *field = field_of(c, receiver, name);
    if (field)
        return field;
    if (!rl_may_report(c))
        return &sl_schema_any;
    misread m = {c, NULL, receiver, name, step->span, step->span, step->operand->span};
    m.receiver.end = m.field.start;
    while (m.receiver.end > m.receiver.start && c->source->text.bytes[m.receiver.end] != '.')
        m.receiver.end--;
    m.diag = sl_diag_add(c->diags, &RL2103, step->span, "`%s` is %s, which has no property `%s`",
                         rl_shown_source(c, m.receiver), rl_shown_schema(c, receiver),
                         rl_shown(c, name));
    advise_on_field(&m);
    return &sl_schema_any;
}

/* Only a declared schema counts. That of a literal or an input shows just the keys of one value,
 * and testing for another is a fair question. */
void rl_check_key_test(rl_checker *c, const rl_expr *key, const sl_schema *container,
                       sl_span span) {
    if (key->kind != RL_EXPR_STRING || !sl_schema_find_variant(container, SL_SCHEMA_OBJECT))
        return;
    for (uint32_t i = 0; i < sl_schema_variant_count(container); i++) {
        const sl_schema *variant = sl_schema_variant(container, i);
        bool lacks_key = variant->kind == SL_SCHEMA_OBJECT && variant->is_declared &&
                         !field_of(c, variant, key->as.string);
        if (!lacks_key && variant->kind != SL_SCHEMA_NULL)
            return;
    }
    sl_diag *diag = RL_REPORT(c, RL1211, span, "`%s` is not a key of the declared type %s",
                              rl_shown(c, key->as.string), rl_shown_schema(c, container));
    if (!diag)
        return;
    sl_nearest nearest = rl_nearest_properties(c, container, key->as.string);
    if (rl_suggest(c, diag, &nearest, (sl_span){0}))
        rl_offer_fix(c, diag, key->span, "correct the spelling", "%s",
                     rl_quoted(c, nearest.names[0]));
}
