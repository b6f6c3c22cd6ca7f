/* Staal's values to and from JSON, and the schemas and placeholders of types. */
#include "json_support.h"
#include "staal/builtins/data.h"
#include "value/map.h"
#include "value/money.h"

static const st_type int_type = {ST_TYPE_INT}, text_type = {ST_TYPE_TEXT};
static const st_type bool_type = {ST_TYPE_BOOL}, money_type = {ST_TYPE_MONEY};

/* ---- Types, made in the context's arena. ---- */

static st_type *made(fixture *f, st_type type) {
    return memcpy(SL_NEW(&f->cx.arena, st_type), &type, sizeof type);
}

static st_type *of(fixture *f, st_type_kind kind, const st_type *item, uint64_t bound) {
    return made(f, (st_type){kind, .item = item, .bound = bound});
}

static st_type *map_of(fixture *f, const st_type *key, const st_type *item, uint64_t bound) {
    return made(f, (st_type){ST_TYPE_MAP, .item = item, .key = key, .bound = bound});
}

static st_type *declared(fixture *f, st_type_kind kind, const char *name) {
    return made(f, (st_type){kind, sl_str_of(name)});
}

static void add_field(fixture *f, st_fields *fields, const char *name, const st_type *type) {
    assert_true(SL_PUSH(&f->cx.arena, fields, (st_field){sl_str_of(name), type}));
}

static st_fields *add_variant(fixture *f, st_type *type, const char *name) {
    assert_true(SL_PUSH(&f->cx.arena, &type->variants, (st_variant){sl_str_of(name)}));
    return &type->variants.items[type->variants.count - 1].fields;
}

/* enum Chain { Link { next: Chain }, End } */
static st_type *chain_type(fixture *f) {
    st_type *chain = declared(f, ST_TYPE_ENUM, "Chain");
    add_field(f, add_variant(f, chain, "Link"), "next", chain);
    add_variant(f, chain, "End");
    return chain;
}

/* Each of 60 levels is a record with two fields of the level below. */
static const st_type *doubling_type(fixture *f) {
    const st_type *type = &int_type;
    for (int level = 0; level < 60; level++) {
        st_type *pair = declared(f, ST_TYPE_RECORD, sl_arena_printf(&f->cx.arena, "R%d", level));
        add_field(f, &pair->fields, "a", type);
        add_field(f, &pair->fields, "b", type);
        type = pair;
    }
    return type;
}

static sl_value list_of(fixture *f, const sl_value *items, size_t count) {
    sl_value list;
    assert_true(sl_list_take(&f->cx, items, count, &list));
    return list;
}

/* ---- Round trips. ---- */

static const st_type *random_type(fixture *f, unsigned depth);

static void add_random_fields(fixture *f, st_fields *fields, size_t count, unsigned depth) {
    static const char *const stems[] = {"id", "Z", "k", "kinds", "é", "a_name_that_is_not_short"};
    for (size_t i = 0; i < count; i++)
        add_field(f, fields, sl_arena_printf(&f->cx.arena, "%s%zu", PICK(f, stems), i),
                  random_type(f, count > 4 ? 0 : depth));
}

static const st_type *random_type(fixture *f, unsigned depth) {
    static const st_type *const scalars[] = {&int_type, &text_type, &bool_type, &money_type};
    static const size_t field_counts[] = {0, 1, 2, 3, 4, 4, 16, 17, 140};
    st_type *type;
    switch (depth == 0 ? 0 : below(f, 8)) {
    case 1:
        type = declared(f, ST_TYPE_RECORD, "Row");
        add_random_fields(f, &type->fields, PICK(f, field_counts), depth - 1);
        return type;
    case 2:
        type = declared(f, ST_TYPE_TUPLE, "");
        add_random_fields(f, &type->fields, 2 + below(f, 2), depth - 1);
        return type;
    case 3:
        type = declared(f, ST_TYPE_ENUM, "Choice");
        add_random_fields(f, add_variant(f, type, "AVariantWithALongName"), below(f, 3), depth - 1);
        add_random_fields(f, add_variant(f, type, "B"), PICK(f, field_counts), depth - 1);
        return type;
    case 4:
        return of(f, ST_TYPE_OPTIONAL, of(f, ST_TYPE_LIST, random_type(f, depth - 1), 3), 0);
    case 5:
        return of(f, ST_TYPE_LIST, random_type(f, depth - 1), below(f, 4));
    case 6:
        return of(f, ST_TYPE_SET, scalars[below(f, 2)], 5);
    case 7:
        return map_of(f, scalars[below(f, 2)], random_type(f, depth - 1), 4);
    default:
        return PICK(f, scalars);
    }
}

static sl_value random_value(fixture *f, const st_type *type);

static sl_value push_fields(fixture *f, sl_value list, const st_fields *fields) {
    for (size_t i = 0; i < fields->count; i++)
        assert_true(sl_list_push(&f->cx, &list, random_value(f, fields->items[i].type)));
    return list;
}

static sl_value random_collection(fixture *f, const st_type *type) {
    bool is_map = type->kind == ST_TYPE_MAP;
    sl_value value = type->kind == ST_TYPE_LIST ? sl_empty_list() : sl_empty_object();
    for (size_t left = below(f, (uint32_t)type->bound + 1); left > 0; left--) {
        sl_value item = random_value(f, is_map ? type->key : type->item);
        assert_true(type->kind == ST_TYPE_LIST
                        ? sl_list_push(&f->cx, &value, sl_retain(item))
                        : sl_object_put(&f->cx, &value, sl_map_key(item),
                                        is_map ? random_value(f, type->item) : sl_boolean(true)));
        sl_release(&f->cx, item);
    }
    return value;
}

static sl_value random_value(fixture *f, const st_type *type) {
    static const int64_t ints[] = {0, 1, 9, 10, 255, 256, INT64_MAX, -1, -20, INT64_MIN};
    static const char *const texts[] = {
        "", "a", "b,", "{", "\"\\\n\x01", "naïve 🐟", "a text that is too long to be a short one"};
    sl_value value;
    switch (type->kind) {
    case ST_TYPE_INT:
        return sl_integer(PICK(f, ints));
    case ST_TYPE_BOOL:
        return sl_boolean(below(f, 2));
    case ST_TYPE_MONEY:
        return sl_money(ints[below(f, 7)], &PICK(f, sl_currencies));
    case ST_TYPE_TEXT:
        assert_true(sl_string_new(&f->cx, sl_str_of(PICK(f, texts)), &value));
        return value;
    case ST_TYPE_OPTIONAL:
        return below(f, 3) ? random_value(f, type->item) : sl_null();
    case ST_TYPE_RECORD:
    case ST_TYPE_TUPLE:
        return push_fields(f, sl_empty_list(), &type->fields);
    case ST_TYPE_ENUM:
        value = sl_integer(below(f, 2));
        const st_fields *fields = &type->variants.items[value.as.integer].fields;
        return fields->count > 0 ? push_fields(f, list_of(f, &value, 1), fields) : value;
    default:
        return random_collection(f, type);
    }
}

static void values_survive_json_and_both_writers_agree(void **state) {
    fixture *f = *state;
    for (int round = 0; round < 1500; round++) {
        const st_type *type = random_type(f, 4);
        sl_value value = random_value(f, type), json, text, again;
        assert_true(st_to_json(&f->cx, type, value, &json));
        assert_true(st_to_json_text(&f->cx, type, value, &text));
        assert_true(sl_str_equal(sl_str_of(written(f, json)), sl_string_of(&text)));
        json = parsed(f, sl_string_of(&text));
        bool is_equal = false;
        if (!st_from_json(&f->cx, type, json, "", round % 2, &again))
            fail_msg("round %d: %s", round, f->cx.error.message);
        assert_true(sl_equal(&f->cx, value, again, &is_equal) && is_equal);
        sl_release(&f->cx, list_of(f, (sl_value[]){value, json, text, again}, 4));
    }
}

static void placeholders_have_their_types_and_schemas_are_json(void **state) {
    fixture *f = *state;
    for (int round = 0; round < 200; round++) {
        const st_type *type = random_type(f, 3);
        sl_value results[4];
        assert_true(st_placeholder(&f->cx, type, &results[0]));
        assert_true(st_from_json(&f->cx, type, results[0], "", false, &results[1]));
        assert_true(st_model_schema(&f->cx, type, &results[2]));
        assert_true(st_public_schema(&f->cx, type, &results[3]));
        sl_release(&f->cx, list_of(f, results, SL_COUNT(results)));
    }
}

/* ---- Reading. ---- */

/* The value's JSON, or else the message. */
static const char *read_back(fixture *f, const st_type *type, const char *text, bool lenient) {
    sl_value json = parsed(f, sl_str_of(text)), value;
    bool ok = st_from_json(&f->cx, type, json, "in", lenient, &value);
    sl_release(&f->cx, json);
    if (!ok) {
        assert_int_equal(f->cx.error.fault, SL_FAULT_INVALID);
        return f->cx.error.message;
    }
    assert_true(st_to_json(&f->cx, type, value, &json));
    sl_release(&f->cx, value);
    return written(f, json);
}

static void refusals_name_the_place_and_the_value(void **state) {
    fixture *f = *state;
    st_type *row = declared(f, ST_TYPE_RECORD, "Row"), *pair = declared(f, ST_TYPE_TUPLE, "");
    add_field(f, &row->fields, "count", &int_type);
    add_field(f, &row->fields, "note", of(f, ST_TYPE_OPTIONAL, &text_type, 0));
    add_field(f, &pair->fields, "", &int_type);
    add_field(f, &pair->fields, "", &bool_type);
    st_type *rows = of(f, ST_TYPE_LIST, row, 1), *set = of(f, ST_TYPE_SET, &int_type, 3);
    st_type *map = map_of(f, &int_type, &text_type, 1), *chain = chain_type(f);
    st_type *response = made(f, (st_type){ST_TYPE_RECORD, SL_STR("Response"), .is_built_in = true});
    const struct {
        const st_type *type;
        const char *json, *message;
    } cases[] = {
        {&int_type, "7.0",
         "in: expected Int (an integer within 64 bits, with no point or exponent), "
         "found 7.0"},
        {&int_type, "1e2", "found 100.0"},
        {&int_type, "9223372036854775808", "found 9223372036854775808"},
        {&text_type, "7", "in: expected Text (a string), found 7"},
        {rows, "[{\"count\":\"1\",\"note\":null}]", "in[0].count: expected Int"},
        {rows, "[{\"count\":1}]", "in[0].note: this field is missing; write null for none"},
        {rows, "[{\"cuont\":1,\"note\":null}]", "unknown field \"cuont\"; did you mean \"count\"?"},
        {row, "{\"count\":1,\"note\":null,\"x\":1}", "field \"x\"; expected one of count, note"},
        {rows, "[1,2]", "in: expected at most 1 item(s), found 2"},
        {pair, "[1]", "in: expected exactly 2 item(s), found 1"},
        {set, "[4,5,4]", "in[2]: 4 is in the set twice"},
        {map, "{\"-0\":\"\"}", "plain decimal, such as \"-4\", found \"-0\""},
        {map, "{\"01\":\"\"}", "found \"01\""},
        {map, "{\"1\":1}", "in[\"1\"]: expected Text"},
        {chain, "\"End\"", "whose \"kind\" names a variant"},
        {chain, "{\"kind\":\"Lnk\"}", "in.kind: unknown variant \"Lnk\"; did you mean \"Link\"?"},
        {chain, "{\"kind\":\"End\",\"next\":1}", "unknown field \"next\"; expected none"},
        {&money_type, "{\"amount\":8,\"currency\":\"EUR\"}", "expected Money"},
        {&money_type, "{\"amount\":\"8\",\"currency\":\"EUX\"}",
         "\"EUX\"; expected one of USD, EUR"},
        {&money_type, "{\"amount\":\"8.5\",\"currency\":\"JPY\"}", "in.amount: \"8.5\" is not an"},
        {response, "{}", "which only a run can make"},
        {declared(f, ST_TYPE_UNIT, ""), "null", "which only a run can make"}};
    for (size_t i = 0; i < SL_COUNT(cases); i++) {
        const char *message = read_back(f, cases[i].type, cases[i].json, false);
        if (!strstr(message, cases[i].message))
            fail_msg("%s gave %s", cases[i].json, message);
    }
}

static void leniency_drops_unknown_fields_but_not_of_money(void **state) {
    fixture *f = *state;
    assert_string_equal(read_back(f, chain_type(f),
                                  "{\"kind\":\"Link\",\"x\":1,\"next\":{\"kind\":\"End\",\"y\":2}}",
                                  true),
                        "{\"kind\":\"Link\",\"next\":{\"kind\":\"End\"}}");
    assert_non_null(
        strstr(read_back(f, &money_type, "{\"amount\":\"1\",\"currency\":\"EUR\",\"x\":1}", true),
               "expected Money"));
    assert_string_equal(read_back(f, of(f, ST_TYPE_PROPOSED, &int_type, 0), "[1.5]", false),
                        "[1.5]");
}

static void outside_data_is_at_most_64_deep(void **state) {
    fixture *f = *state;
    for (size_t links = 63; links <= 64; links++) {
        f->text.length = 0;
        repeat(&f->text, "{\"kind\":\"Link\",\"next\":", links);
        repeat(&f->text, "{\"kind\":\"End\"}", 1);
        repeat(&f->text, "}", links);
        const char *result = read_back(f, chain_type(f), sl_buf_cstr(&f->text), false);
        assert_non_null(strstr(result, links == 63 ? f->text.bytes : "nested more than 64 deep"));
    }
}

/* ---- Limits. ---- */

static void a_deep_value_fails_without_deep_recursion(void **state) {
    fixture *f = *state;
    sl_value chain = sl_integer(1), out;
    for (int i = 0; i < 1000000; i++)
        chain = list_of(f, (sl_value[]){sl_integer(0), chain}, 2);
    assert_failed(f, st_to_json(&f->cx, chain_type(f), chain, &out), SL_FAULT_NO_TEXT, "256 deep");
    assert_failed(f, st_to_json_text(&f->cx, chain_type(f), chain, &out), SL_FAULT_NO_TEXT, "256");
    sl_release(&f->cx, chain);
}

static void shared_structure_meets_a_limit(void **state) {
    fixture *f = *state;
    const st_type *type = doubling_type(f);
    sl_value value = sl_integer(INT64_MAX), out;
    for (int level = 0; level < 60; level++)
        value = list_of(f, (sl_value[]){sl_retain(value), value}, 2);
    assert_failed(f, st_to_json_text(&f->cx, type, value, &out), SL_FAULT_OVERFLOW, "16 MiB");
    assert_failed(f, st_model_schema(&f->cx, type, &out), SL_FAULT_NO_TEXT, "schema would have");
    assert_failed(f, st_placeholder(&f->cx, type, &out), SL_FAULT_NO_TEXT, "placeholder would");
    assert_true(st_public_schema(&f->cx, type, &out));
    assert_int_equal(sl_object_count(*sl_object_get(out, SL_STR("$defs"))), 60);
    sl_release(&f->cx, out);
    sl_ctx_limit(&f->cx, INT64_MAX, 1 << 20);
    assert_failed(f, st_to_json(&f->cx, type, value, &out), SL_FAULT_LIMIT, "max_memory_bytes");
    sl_release(&f->cx, value);
}

static void running_out_of_steps_anywhere_leaks_nothing(void **state) {
    fixture *f = *state;
    for (int round = 0; round < 600; round++) {
        const st_type *type = random_type(f, 3);
        sl_value value = random_value(f, type), json, out[3] = {0};
        assert_true(st_to_json(&f->cx, type, value, &json));
        sl_ctx_limit(&f->cx, below(f, 600), INT64_MAX);
        if (!(round % 3 == 0   ? st_from_json(&f->cx, type, json, "", false, &out[0])
              : round % 3 == 1 ? st_to_json(&f->cx, type, value, &out[1])
                               : st_to_json_text(&f->cx, type, value, &out[2])))
            assert_int_equal(f->cx.error.fault, SL_FAULT_LIMIT);
        sl_ctx_limit(&f->cx, INT64_MAX, INT64_MAX);
        sl_release(&f->cx, list_of(f, (sl_value[]){value, json, out[0], out[1], out[2]}, 5));
    }
}

/* ---- Schemas and placeholders. ---- */

static void a_model_schema_stops_at_a_type_met_again(void **state) {
    fixture *f = *state;
    sl_value schema;
    assert_true(st_model_schema(&f->cx, of(f, ST_TYPE_LIST, chain_type(f), 2), &schema));
    assert_string_equal(
        written(f, schema),
        "{\"items\":{\"anyOf\":[{\"additionalProperties\":false,\"properties\":{\"kind\":{"
        "\"const\":"
        "\"Link\",\"type\":\"string\"},\"next\":{}},\"required\":[\"kind\",\"next\"],\"type\":"
        "\"object\"},{\"additionalProperties\":false,\"properties\":{\"kind\":{\"const\":\"End\","
        "\"type\":\"string\"}},\"required\":[\"kind\"],\"type\":\"object\"}]},\"maxItems\":2,"
        "\"type\":\"array\"}");
}

static void inputs_share_definitions_and_namesakes_stay_apart(void **state) {
    fixture *f = *state;
    st_type *ours = declared(f, ST_TYPE_RECORD, "Café"), *theirs = made(f, *ours);
    st_field inputs[] = {{SL_STR("a"), ours}, {SL_STR("b"), theirs}, {SL_STR("c"), ours}};
    sl_value schema;
    assert_true(st_inputs_schema(&f->cx, inputs, SL_COUNT(inputs), 2, &schema));
    assert_string_equal(
        written(f, schema),
        "{\"$defs\":{\"Café\":{\"additionalProperties\":false,\"properties\":{},\"required\":[],"
        "\"type\":\"object\"},\"Café-2\":{\"additionalProperties\":false,\"properties\":{},"
        "\"required\":[],\"type\":\"object\"}},\"$schema\":\"https://json-schema.org/draft/2020-12/"
        "schema\",\"additionalProperties\":false,\"properties\":{\"a\":{\"$ref\":\"#/$defs/"
        "Caf%C3%A9\"},\"b\":{\"$ref\":\"#/$defs/Caf%C3%A9-2\"},\"c\":{\"$ref\":\"#/$defs/"
        "Caf%C3%A9\"}},\"required\":[\"a\",\"b\"],\"type\":\"object\"}");
}

static void a_placeholder_of_a_recursive_type_is_finite(void **state) {
    fixture *f = *state;
    st_type *tree = declared(f, ST_TYPE_RECORD, "Tree"),
            *knot = declared(f, ST_TYPE_RECORD, "Knot");
    add_field(f, &tree->fields, "chains", of(f, ST_TYPE_LIST, chain_type(f), 2));
    add_field(f, &tree->fields, "trees", of(f, ST_TYPE_LIST, tree, 2));
    add_field(f, &knot->fields, "knot", knot);
    sl_value json;
    assert_true(st_placeholder(&f->cx, tree, &json));
    assert_string_equal(written(f, json), "{\"chains\":[{\"kind\":\"End\"}],\"trees\":[]}");
    assert_true(st_placeholder(&f->cx, knot, &json));
    assert_string_equal(written(f, json), "null");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JSON_TEST(values_survive_json_and_both_writers_agree),
        JSON_TEST(placeholders_have_their_types_and_schemas_are_json),
        JSON_TEST(refusals_name_the_place_and_the_value),
        JSON_TEST(leniency_drops_unknown_fields_but_not_of_money),
        JSON_TEST(outside_data_is_at_most_64_deep),
        JSON_TEST(a_deep_value_fails_without_deep_recursion),
        JSON_TEST(shared_structure_meets_a_limit),
        JSON_TEST(running_out_of_steps_anywhere_leaks_nothing),
        JSON_TEST(a_model_schema_stops_at_a_type_met_again),
        JSON_TEST(inputs_share_definitions_and_namesakes_stay_apart),
        JSON_TEST(a_placeholder_of_a_recursive_type_is_finite)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
