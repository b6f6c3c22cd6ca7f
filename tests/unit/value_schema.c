/* Schemas: import, inference, conversion and printing. JSON here is written with ' for ". */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "schema_support.h"

static const char *written(world *w, const sl_schema *schema, size_t limit, bool described) {
    w->text.length = 0;
    sl_schema_write(&w->text, schema, limit, described);
    return sl_buf_cstr(&w->text);
}

static const char *json_of(world *w, sl_value value) {
    w->text.length = 0;
    assert_true(sl_json_write(&w->cx, &w->text, value));
    return sl_buf_cstr(&w->text);
}

#define OBJECT(properties) "{'type':'object','properties':{" properties "}}"
#define OBJECT_WITH(properties, more) "{'type':'object','properties':{" properties "}," more "}"
#define LIST(item) "{'type':'array','items':" item "}"
#define INTEGER "{'type':'integer'}"
#define STRING "{'type':'string'}"

static void imports_what_the_keywords_say(void **state) {
    static const char *const cases[][2] = {
        {"true", "Any"},
        {"{}", "Any"},
        {"{'type':'decimal'}", "Any"},
        {"{'type':7,'enum':3,'anyOf':{},'$ref':1}", "Any"},
        {"{'type':'number','minimum':0.5}", "Number(0.5..)"},
        {"{'type':['null','string'],'maxLength':3}", "String(length ..3)|Null"},
        {"{'type':'integer','nullable':true}", "Integer|Null"},
        {"{'enum':['a',1,null,'b']}", "1|'a'|'b'|Null"},
        {"{'const':true}", "true"},
        {"{'type':'string','enum':[1]}", "String"},
        {"{'type':'array','items':[" INTEGER "]}", "List<Any>"},
        {"{'type':'array','prefixItems':[{}],'items':" INTEGER "}", "List<Any>"},
        {"{'type':'object'}", "Map<Any>"},
        {"{'type':'object','additionalProperties':" INTEGER "}", "Map<Integer>"},
        {"{'type':'object','additionalProperties':false}", "{}"},
        {"{'type':'object','additionalProperties':false,'patternProperties':{}}", "Map<Any>"},
        {OBJECT_WITH("'b':" STRING ",'a-b':{}", "'required':['b','c','c',1]"),
         "{ 'a-b'?: Any, b: String, c: Any }"},
        {OBJECT_WITH("'a':{}", "'additionalProperties':true"), "{ a?: Any, ... }"},
        {OBJECT_WITH("'a':{}", "'if':{},'then':{}"), "{ a?: Any, ... }"},
        {OBJECT("'a':{'properties':{'b':{}}}"), "{ a?: Any }"},
        {"{'oneOf':[" STRING "," LIST(STRING) "," STRING "]}", "String|List<String>"},
        {"{'anyOf':[" STRING ",{}]}", "Any"},
        {"{'allOf':[" OBJECT("'a':" INTEGER) ",{'properties':{'b':" STRING "},'required':['b']}]}",
         "{ a?: Integer, b: String }"},
        {"{'allOf':[{'type':'number'}," INTEGER "]}", "Integer"},
        {"{'allOf':[" OBJECT("'a':{}") ",{'$ref':'elsewhere.json'}]}", "{ a?: Any, ... }"},
        {OBJECT_WITH("'a':{}", "'oneOf':[{'required':['a']},{'properties':{'b':{}}}]"),
         "{ a?: Any }|{ a?: Any, b?: Any }"},
        {"{'$ref':'#/definitions/a~1b%20c','definitions':{'a/b c':" STRING "}}", "String"},
        {"{'$ref':'#/anyOf/1','anyOf':[{}," INTEGER "]}", "Integer"},
        {"{'$ref':'#/$defs/gone'}", "Any"},
        {"{'$ref':'#'}", "Any"},
        {"{'$ref':'#/a','a':{'anyOf':[" STRING ",{'$ref':'#/b'}]},'b':{'$ref':'#/a'}}", "Any"},
        {OBJECT("'next':{'anyOf':[{'$ref':'#'},{'type':'null'}]}"), "Self { next?: Self|Null }"},
        {"{'$ref':'#/$defs/N','$defs':{'N':" OBJECT("'kids':" LIST("{'$ref':'#/$defs/N'}")) "}}",
         "N { kids?: List<N> }"},
        {"{'anyOf':[" INTEGER "," LIST("{'$ref':'#'}") "]}",
         "Integer|List<Integer|List<Integer|List<Integer|List<Integer|List<…>>>>>"},
    };
    world *w = *state;
    for (size_t i = 0; i < SL_COUNT(cases); i++)
        assert_string_equal(written(w, import(w, cases[i][0]), 1000, false),
                            requoted(w, cases[i][1]));
}

static void writes_descriptions_and_drops_inner_levels_first(void **state) {
    world *w = *state;
    const sl_schema *schema =
        import(w, OBJECT_WITH("'a':" OBJECT("'long_inner_name':{},'another_inner_name':"
                                            "{}") ","
                                                  "'at':{'type':'string','description':"
                                                  "' hh:mm,\\n  local '},"
                                                  "'z':{'$ref':'#/z'}",
                              "'z':{'description':'last'}"));
    assert_string_equal(written(w, schema, 40, false), "{ a?: {…}, at?: String, z?: Any }");
    assert_string_equal(written(w, schema, 80, true),
                        "{ a?: {…}, at?: String /* hh:mm, local */, z?: Any /* last */ }");
    assert_string_equal(written(w, schema, 8, false), "{ a?: {…}, … }");
}

static void infers_as_a_literal_would(void **state) {
    static const char *const cases[][2] = {
        {"[]", "List<Any>"},
        {"{}", "{}"},
        {"[1,'a',null,2]", "List<Integer|String|Null>"},
        {"[{'t':[]},{'t':[1.5]},{'t':[]}]", "List<{ t: List<Any> }|{ t: List<Number> }>"},
        {"[{'a':1},{'b':1},{'c':1},{'d':1},{'e':1},{'f':1},{'g':1},{'h':1},{'i':1}]", "List<Any>"},
    };
    world *w = *state;
    for (size_t i = 0; i < SL_COUNT(cases); i++)
        assert_string_equal(
            written(w, sl_schema_of_value(&w->arena, parse(w, cases[i][0])), 1000, false),
            cases[i][1]);
    assert_true(
        sl_schema_equal(sl_schema_of_value(&w->arena, parse(w, "['a']")), &sl_schema_string_list));
    assert_true(sl_schema_equal(import(w, "{'type':'number'}"), &sl_schema_numeric));
}

static void infers_large_data_in_little_memory(void **state) {
    world *w = *state;
    sl_buf json = {0};
    for (int i = 0; i < 5000; i++)
        sl_buf_printf(&json, "%c'k%d':[{'id':%d,'tags':['a']}]", i ? ',' : '{', i, i);
    sl_buf_add_char(&json, '}');
    sl_value map = parse(w, sl_buf_cstr(&json));
    sl_buf_free(&json);
    sl_arena arena = {0};
    const sl_schema *schema = sl_schema_of_value(&arena, map);
    assert_int_equal(schema->count, 5000);
    assert_ptr_equal(sl_schema_property(schema, SL_STR("k4999"))->schema, schema->item);
    assert_null(sl_schema_property(schema, SL_STR("k5000")));
    assert_true(arena.reserved_bytes < sizeof(sl_property) * 5000 * 3);
    sl_arena_free(&arena);
}

static void converts_or_says_where(void **state) {
    static const struct {
        const char *schema, *value, *result, *message;
    } cases[] = {
        {LIST(STRING), "['a',1,true,[2],{'k':0.5}]", "['a','1','true','[2]','{\\'k\\':0.5}']"},
        {OBJECT("'a':" STRING ",'b':{'type':['string','null']}"), "{'a':null,'b':null,'c':null}",
         "{'b':null,'c':null}"},
        {INTEGER, "123456789012345678901234567890", "123456789012345678901234567890"},
        {STRING, "123456789012345678901234567890", "'123456789012345678901234567890'"},
        {"{'type':['string','integer']}", "7", "7"},
        {"{'type':['string','null']}", "7", "'7'"},
        {"{'type':'string','enum':['7']}", "7", "'7'"},
        {"{'type':'string','maxLength':2}", "'éé'", "'éé'"},
        {"{'type':'string','maxLength':2}", "123", NULL,
         "expected String(length ..2), but found the Integer 123"},
        {STRING, "null", NULL, "expected String, but found null"},
        {INTEGER, "2.5", NULL, "expected Integer, but found the Number 2.5"},
        {"{'type':'integer','maximum':9007199254740992}", "9007199254740993", NULL, "(..900"},
        {OBJECT("'rows':" LIST(OBJECT("'id':" INTEGER))), "{'rows':[{'id':1},{'id':'2'}]}", NULL,
         "at `rows[1].id`: expected Integer, but found the String '2'"},
        {OBJECT_WITH("'a':{}", "'required':['a']"), "{}", NULL, "the required key `a` is missing"},
        {OBJECT_WITH("'a':{}", "'additionalProperties':false"), "{'b':null}", NULL,
         "the key `b` is not allowed"},
        {"{'type':'array','minItems':1}", "[]", NULL, "its length is 0"},
        {"{'anyOf':[" STRING "," LIST(STRING) "]}", "[1]", NULL, "more than one variant"},
        {"{'anyOf':[{'type':'null'}," LIST(INTEGER) "]}", "[true]", NULL, "at `[0]`"},
    };
    world *w = *state;
    for (size_t i = 0; i < SL_COUNT(cases); i++) {
        sl_value out;
        bool converted =
            sl_schema_convert(&w->cx, import(w, cases[i].schema), parse(w, cases[i].value), &out);
        assert_int_equal(converted, cases[i].result != NULL);
        if (converted) {
            assert_string_equal(json_of(w, out), requoted(w, cases[i].result));
            sl_release(&w->cx, out);
        } else {
            assert_int_equal(w->cx.error.fault, SL_FAULT_CONVERSION);
            assert_mentions(w->cx.error.message, requoted(w, cases[i].message));
        }
    }
}

static void intrinsics_get_exactly_their_kinds(void **state) {
    world *w = *state;
    sl_value out;
    assert_true(sl_schema_convert(&w->cx, &sl_schema_number, sl_integer(3), &out));
    assert_true(out.head == SL_TAG_NUMBER && out.as.number == 3.0);
    assert_false(sl_schema_convert(&w->cx, &sl_schema_number, sl_integer(INT64_MAX), &out));
    assert_mentions(w->cx.error.message, "cannot hold it exactly");
    assert_false(sl_schema_convert(&w->cx, &sl_schema_integer, parse(w, "1e0"), &out));
    assert_false(
        sl_schema_convert(&w->cx, &sl_schema_integer, parse(w, "99999999999999999999"), &out));
}

static void a_value_that_fits_is_not_copied_and_output_is_not_converted(void **state) {
    world *w = *state;
    const sl_schema *schema = import(w, LIST(OBJECT("'a':" STRING)));
    sl_value value = parse(w, "[{'a':'x','extra':1}]"), out;
    sl_ctx_limit(&w->cx, 1000, 0);
    assert_true(sl_schema_convert(&w->cx, schema, value, &out));
    assert_ptr_equal(out.as.pointer, value.as.pointer);
    assert_false(sl_schema_validate(&w->cx, schema, parse(w, "[{'a':1}]")));
    assert_int_equal(w->cx.error.fault, SL_FAULT_BAD_OUTPUT);
    assert_false(sl_schema_validate(&w->cx, schema, parse(w, "[{'a':null}]")));
}

/* Both variants descend by `a` before the last key tells them apart. */
static void nested_unions_are_not_exponential(void **state) {
    world *w = *state;
    const sl_schema *schema =
        import(w, "{'anyOf':[" OBJECT("'a':{'$ref':'#'},'z':{'type':'boolean'}") "," OBJECT(
                      "'a':{'$ref':'#'},'z':" STRING) "]}");
    sl_buf json = {0};
    for (int i = 0; i < 100; i++)
        sl_buf_add_cstr(&json, "{'a':");
    sl_buf_add_cstr(&json, "{}");
    for (int i = 0; i < 100; i++)
        sl_buf_add_cstr(&json, ",'z':1}");
    sl_value value = parse(w, sl_buf_cstr(&json)), out;
    sl_buf_free(&json);
    sl_ctx_limit(&w->cx, 1000000, 1 << 20);
    assert_true(sl_schema_convert(&w->cx, schema, value, &out));
    assert_true(sl_schema_validate(&w->cx, schema, out));
    sl_release(&w->cx, out);
    assert_false(sl_schema_validate(&w->cx, schema, value));
    assert_int_equal(w->cx.error.fault, SL_FAULT_BAD_OUTPUT);
}

static void shared_and_deep_values_meet_a_limit(void **state) {
    world *w = *state;
    const sl_schema *schema = import(w, LIST("{'$ref':'#'}"));
    sl_value value = sl_empty_list();
    for (int level = 1; level <= 300; level++) {
        assert_true(sl_list_take(&w->cx, (sl_value[]){sl_retain(value), value}, 2, &value));
        if (level != 60 && level != 300)
            continue;
        w->cx.steps_left = 100000;
        assert_false(sl_schema_validate(&w->cx, schema, value));
        assert_int_equal(w->cx.error.fault, level == 60 ? SL_FAULT_LIMIT : SL_FAULT_NO_TEXT);
        w->cx.steps_left = INT64_MAX;
    }
    sl_release(&w->cx, value);
}

static void shared_definitions_are_read_and_written_quickly(void **state) {
    world *w = *state;
    sl_buf json = {0};
    sl_buf_add_cstr(&json, "{'allOf':[{'$ref':'#/a0'},{'$ref':'#/b0'}]");
    for (int i = 0; i < 2000; i++)
        for (const char *family = "ab"; *family; family++)
            sl_buf_printf(&json,
                          ",'%c%d':" OBJECT("'%c':{},'l':{'$ref':'#/%c%d'},'r':{'$ref':'#/%c%d'}"),
                          *family, i, *family, *family, i + 1, *family, i + 1);
    sl_buf_add_char(&json, '}');
    const sl_schema *schema = import(w, sl_buf_cstr(&json));
    sl_buf_free(&json);
    assert_mentions(written(w, schema, 50, false), "{ a?: Any, b?: Any, l?: {…}, r?: ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORLD_TEST(imports_what_the_keywords_say),
        WORLD_TEST(writes_descriptions_and_drops_inner_levels_first),
        WORLD_TEST(infers_as_a_literal_would),
        WORLD_TEST(infers_large_data_in_little_memory),
        WORLD_TEST(converts_or_says_where),
        WORLD_TEST(intrinsics_get_exactly_their_kinds),
        WORLD_TEST(a_value_that_fits_is_not_copied_and_output_is_not_converted),
        WORLD_TEST(nested_unions_are_not_exponential),
        WORLD_TEST(shared_and_deep_values_meet_a_limit),
        WORLD_TEST(shared_definitions_are_read_and_written_quickly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
