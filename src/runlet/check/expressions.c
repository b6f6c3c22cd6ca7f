/* expressions.c: the schema of each expression and binding. A faulty expression is Any, so that
 * its mistake is reported once. */
#include "runlet/check/checker.h"

bool rl_may_be(const sl_schema *schema, unsigned kinds) {
    for (uint32_t i = 0; i < sl_schema_variant_count(schema); i++)
        if (rl_is_of(sl_schema_variant(schema, i), kinds | RL_KIND(ANY) | RL_KIND(NEVER)))
            return true;
    return false;
}

/* ---- Conditions. ---- */

void rl_require_condition(rl_checker *c, const rl_expr *condition, const sl_schema *schema) {
    if (schema->kind == SL_SCHEMA_BOOLEAN || sl_schema_is_loose(schema))
        return;
    sl_diag *diag = RL_REPORT(c, RL2305, condition->span,
                              "a condition must be a Boolean, but this is %s; nothing counts as "
                              "true or false by itself",
                              rl_shown_schema(c, schema));
    if (!diag)
        return;
    static const char *const empty_values[] = {
        [SL_SCHEMA_NULL] = "null",   [SL_SCHEMA_INTEGER] = "0",  [SL_SCHEMA_NUMBER] = "0",
        [SL_SCHEMA_STRING] = "\"\"", [SL_SCHEMA_BYTES] = "null", [SL_SCHEMA_LIST] = "[]",
        [SL_SCHEMA_OBJECT] = "null", [SL_SCHEMA_MAP] = "{}",
    };
    const char *empty = empty_values[schema->kind];
    sl_str text = rl_source_text(c, condition->span);
    const char *open = condition->kind == RL_EXPR_IF ? "(" : "", *close = *open ? ")" : "";
    rl_advise(c, diag, ", so compare it: `%s%s%s != %s`", open, rl_shown(c, text), close, empty);
    rl_offer_fix(c, diag, condition->span, "compare explicitly", "%s%.*s%s != %s", open,
                 SL_STR_ARG(text), close, empty);
}

static void check_condition(rl_checker *c, rl_expr *condition) {
    rl_require_condition(c, condition, rl_check_expression(c, condition));
}

static const sl_schema *check_if(rl_checker *c, rl_expr *expr) {
    sl_variants sides = {0};
    for (uint32_t i = 0; i < expr->as.branch.arms.count; i++) {
        check_condition(c, expr->as.branch.arms.items[i].condition);
        sl_variants_add(&sides, rl_check_expression(c, expr->as.branch.arms.items[i].value));
    }
    rl_expr *otherwise = expr->as.branch.otherwise;
    sl_variants_add(&sides, otherwise ? rl_check_expression(c, otherwise) : &sl_schema_null);
    return sl_schema_union(c->arena, &sides);
}

/* ---- Blocks. ---- */

static void check_statement(rl_checker *c, rl_statement *statement, rl_outcomes *breaks) {
    if (statement->kind == RL_STATEMENT_BINDING)
        statement->binding->schema = rl_check_expression(c, statement->binding->value);
    if (statement->condition)
        check_condition(c, statement->condition);
    if (!statement->value)
        return;
    rl_outcome value = {rl_check_expression(c, statement->value), statement->value->span};
    if (statement->kind == RL_STATEMENT_BREAK) {
        (void)SL_PUSH(c->arena, breaks, value);
    } else if (!rl_may_be(value.schema, RL_KIND(STRING))) {
        (void)RL_REPORT(c, RL2317, value.span,
                        "an assertion's message must be a String, but this is %s; `\"…\" + x` "
                        "makes one",
                        rl_shown_schema(c, value.schema));
    }
}

const sl_schema *rl_check_block(rl_checker *c, rl_block *block, rl_outcomes *breaks) {
    for (uint32_t i = 0; i < block->statements.count; i++)
        check_statement(c, &block->statements.items[i], breaks);
    return rl_check_expression(c, block->result);
}

/* ---- Literals. ---- */

static const sl_schema *check_list(rl_checker *c, const rl_exprs *items) {
    sl_variants variants = {0};
    for (uint32_t i = 0; i < items->count; i++)
        sl_variants_add(&variants, rl_check_expression(c, items->items[i]));
    return sl_schema_list(c->arena, sl_schema_union(c->arena, &variants));
}

static const sl_schema *check_computed_object(rl_checker *c, rl_expr *object) {
    sl_variants values = {0};
    for (uint32_t i = 0; i < object->as.entries.count; i++) {
        rl_entry *entry = &object->as.entries.items[i];
        const sl_schema *key = rl_check_expression(c, entry->key);
        if (!rl_may_be(key, RL_KIND(STRING) | RL_NUMERIC | RL_KIND(BOOLEAN)))
            (void)RL_REPORT(
                c, RL2315, entry->key->span,
                "a computed key must be a String, a number or a Boolean, but this is %s",
                rl_shown_schema(c, key));
        sl_variants_add(&values, rl_check_expression(c, entry->value));
    }
    return sl_schema_map(c->arena, sl_schema_union(c->arena, &values));
}

static const sl_schema *check_object(rl_checker *c, rl_expr *object) {
    uint32_t count = object->as.entries.count;
    rl_entry *entries = object->as.entries.items;
    for (uint32_t i = 0; i < count; i++)
        if (entries[i].is_computed)
            return check_computed_object(c, object);
    sl_property *properties = SL_NEW_ARRAY(c->arena, sl_property, count);
    if (!properties)
        return &sl_schema_any;
    for (uint32_t i = 0; i < count; i++)
        properties[i] =
            (sl_property){entries[i].key->as.string, rl_check_expression(c, entries[i].value),
                          .is_required = true};
    return sl_schema_object(c->arena, properties, count);
}

/* An Object of these required properties, which are in byte order. */
static const sl_schema *fixed_object(rl_checker *c, const sl_property *properties, uint32_t count,
                                     sl_openness openness) {
    sl_property *kept = SL_NEW_ARRAY(c->arena, sl_property, count);
    if (!kept)
        return &sl_schema_any;
    for (uint32_t i = 0; i < count; i++)
        kept[i] = (sl_property){properties[i].name, properties[i].schema, .is_required = true};
    sl_schema draft = {SL_SCHEMA_OBJECT, .openness = openness, .count = count, .properties = kept};
    return sl_schema_make(c->arena, &draft);
}

/* ---- Loops and boundaries. ---- */

static void report_not_iterable(rl_checker *c, const rl_expr *collection, const sl_schema *schema) {
    sl_diag *diag =
        RL_REPORT(c, RL2309, collection->span, "a loop needs a List or an Object, but this is %s",
                  rl_shown_schema(c, schema));
    if (!diag)
        return;
    sl_str text = rl_source_text(c, collection->span);
    if (rl_may_be(schema, RL_KIND(STRING))) {
        rl_advise(c, diag, "; use `json.parse(…)` if it holds JSON, or `text.split(…, \"\\n\")`");
    } else if (schema->kind == SL_SCHEMA_INTEGER) {
        rl_advise(c, diag, "; to count, write `list.range(0, %s)`", rl_shown(c, text));
        rl_offer_fix(c, diag, collection->span, "loop over a range", "list.range(0, %.*s)",
                     SL_STR_ARG(text));
    }
}

const sl_schema *rl_check_collection(rl_checker *c, rl_expr *collection) {
    const sl_schema *schema = rl_check_expression(c, collection);
    if (!rl_may_be(schema, RL_KIND(LIST) | RL_KEYED))
        report_not_iterable(c, collection, schema);
    sl_variants elements = {0};
    for (uint32_t i = 0; i < sl_schema_variant_count(schema); i++) {
        const sl_schema *variant = sl_schema_variant(schema, i);
        if (variant->kind == SL_SCHEMA_LIST) {
            sl_variants_add(&elements, variant->item);
        } else if (rl_is_of(variant, RL_KEYED)) {
            sl_property entry[] = {{SL_STR("key"), &sl_schema_string},
                                   {SL_STR("value"), rl_contents(variant)}};
            sl_variants_add(&elements, fixed_object(c, entry, SL_COUNT(entry), SL_CLOSED));
        }
    }
    return sl_schema_union(c->arena, &elements);
}

static const sl_schema *check_boundary(rl_checker *c, rl_expr *boundary) {
    const sl_property fields[] = {
        {SL_STR("attempt"), &sl_schema_integer},   {SL_STR("code"), &sl_schema_string},
        {SL_STR("message"), &sl_schema_string},    {SL_STR("node_id"), &sl_schema_string},
        {SL_STR("retryable"), &sl_schema_boolean}, {SL_STR("span"), &sl_schema_any},
        {SL_STR("uncertain"), &sl_schema_boolean},
    };
    boundary->as.boundary.caught->schema = fixed_object(c, fields, SL_COUNT(fields), SL_OPEN);
    const sl_schema *body = rl_check_expression(c, boundary->as.boundary.body);
    return sl_schema_either(c->arena, body, rl_check_expression(c, boundary->as.boundary.handler));
}

const sl_schema *rl_check_expression(rl_checker *c, rl_expr *expr) {
    rl_spend(c, 1);
    switch (expr->kind) {
    case RL_EXPR_NULL:
        return &sl_schema_null;
    case RL_EXPR_BOOLEAN:
        return &sl_schema_boolean;
    case RL_EXPR_INTEGER:
        return &sl_schema_integer;
    case RL_EXPR_NUMBER:
        return &sl_schema_number;
    case RL_EXPR_STRING:
        return &sl_schema_string;
    case RL_EXPR_NAME:
        return expr->as.name.binding ? expr->as.name.binding->schema : &sl_schema_any;
    case RL_EXPR_LIST:
        return check_list(c, &expr->as.items);
    case RL_EXPR_OBJECT:
        return check_object(c, expr);
    case RL_EXPR_CHAIN:
        return rl_check_chain(c, expr);
    case RL_EXPR_AND:
    case RL_EXPR_OR:
        return rl_check_logic(c, expr);
    case RL_EXPR_CALL:
        return rl_check_call(c, expr);
    case RL_EXPR_FAIL:
        return rl_check_fail(c, expr);
    case RL_EXPR_IF:
        return check_if(c, expr);
    case RL_EXPR_BLOCK:
        return rl_check_block(c, &expr->as.block, NULL);
    case RL_EXPR_FOR:
        expr->as.loop.element->schema = rl_check_collection(c, expr->as.loop.collection);
        return sl_schema_list(c->arena, rl_check_expression(c, expr->as.loop.body));
    case RL_EXPR_FOLD:
        return rl_check_fold(c, expr);
    case RL_EXPR_AFTER:
        rl_check_expression(c, expr->as.after.prerequisite);
        return rl_check_expression(c, expr->as.after.body);
    case RL_EXPR_BOUNDARY:
        return check_boundary(c, expr);
    }
    __builtin_unreachable();
}
