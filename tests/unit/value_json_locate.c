/* Locating the members of a message, and blanking the extensions that config files use. */
#include "json_support.h"

enum {
    ID,
    RESULT,
    CONTENT,
    MEMBER_COUNT
};

static const sl_json_member members[] = {[ID] = SL_JSON_MEMBER(SL_JSON_TOP, "id"),
                                         [RESULT] = SL_JSON_MEMBER(SL_JSON_TOP, "result"),
                                         [CONTENT] = SL_JSON_MEMBER(RESULT, "content")};

/* Works on a copy with nothing after it, so that a sanitizer sees any read beyond the end. */
static void assert_located(sl_str text, bool whole, const char *const expected[MEMBER_COUNT]) {
    char *copy = memcpy(malloc(text.length + !text.length), text.bytes, text.length);
    sl_str found[MEMBER_COUNT];
    assert_int_equal(sl_json_locate((sl_str){copy, text.length}, members, MEMBER_COUNT, found),
                     whole);
    for (size_t i = 0; expected && i < MEMBER_COUNT; i++)
        if (expected[i] ? !sl_str_equal(found[i], sl_str_of(expected[i])) : found[i].bytes != NULL)
            fail_msg("%.*s: row %zu is `%.*s`", SL_STR_ARG(text), i, SL_STR_ARG(found[i]));
    free(copy);
}

static void finds_members(void **state) {
    (void)state;
    static const struct {
        const char *text;
        bool whole;
        const char *found[MEMBER_COUNT];
    } cases[] = {
        {"{}", true},
        {"{\"result\":{\"content\":[1]},\"id\":7}", true, {"7", "{\"content\":[1]}", "[1]"}},
        {" { \"id\" : \"a\\\"\" , \"result\" : 1.50 }\r\n", true, {"\"a\\\"\"", "1.50"}},
        {"{\"content\":1,\"x\":{\"id\":2},\"result\":[{\"content\":3}]}",
         true,
         {NULL, "[{\"content\":3}]"}},
        {"{\"x\":[\"]\\\\\",\"\\\"]\"],\"\\u0069d\":1}", true, {"1"}},
        {"{\"result\":{\"content\":1},\"result\":{},\"id\":1,\"id\":2}", true, {"2", "{}"}},
        {"{\"result\":{\"content\":[NaN,\"\xFF\t\\q\"],,},\"id\":3}",
         true,
         {"3", "{\"content\":[NaN,\"\xFF\t\\q\"],,}", "[NaN,\"\xFF\t\\q\"]"}},
        {"{\"id\":4,\"result\":{\"content\":[", false, {"4"}},
        {"{\"id\":4} more", false, {"4"}},
        {"{\"id\":12", false},
        {"[{\"id\":1}]", false},
        {"Listening on stdio", false},
    };
    for (size_t i = 0; i < SL_COUNT(cases); i++)
        assert_located(sl_str_of(cases[i].text), cases[i].whole, cases[i].found);
}

static void finds_the_id_after_any_depth(void **state) {
    fixture *f = *state;
    sl_buf_add_cstr(&f->text, "{\"params\":");
    repeat(&f->text, "{\"id\":[", 50000);
    repeat(&f->text, "]}", 50000);
    sl_buf_add_cstr(&f->text, ",\"id\":5}");
    assert_located(sl_buf_str(&f->text), true, (const char *[MEMBER_COUNT]){"5"});
}

static void passes_over_any_escapes_and_refuses_every_prefix(void **state) {
    static const char *const pieces[] = {"\\\\", "\\\"", "\\n", "a", "}", "é", "0123456789"};
    fixture *f = *state;
    for (int i = 0; i < 300; i++) {
        f->text.length = 0;
        sl_buf_add_cstr(&f->text, "{\"x\":\"");
        for (uint32_t count = below(f, 30); count > 0; count--)
            sl_buf_add_cstr(&f->text, PICK(f, pieces));
        sl_buf_add_cstr(&f->text, "\",\"result\":{\"k\\n\":[]},\"id\":6}");
        assert_located(sl_buf_str(&f->text), true,
                       (const char *[MEMBER_COUNT]){"6", "{\"k\\n\":[]}"});
        for (size_t length = 0; length < f->text.length; length++)
            assert_located((sl_str){f->text.bytes, length}, false, NULL);
    }
}

static void recognises_strings(void **state) {
    (void)state;
    assert_true(sl_json_is_string(SL_STR("\"tools/call\""), SL_STR("tools/call")));
    assert_true(sl_json_is_string(SL_STR("\"tools\\/c\\u0061ll\""), SL_STR("tools/call")));
    assert_true(sl_json_is_string(SL_STR("\"\""), SL_STR("")));
    assert_false(sl_json_is_string(SL_STR("\"pings\""), SL_STR("ping")));
    assert_false(sl_json_is_string(SL_STR("\"pin\""), SL_STR("ping")));
    assert_false(sl_json_is_string(SL_STR("\"\\n\""), SL_STR("\\n")));
    assert_false(sl_json_is_string(SL_STR("true"), SL_STR("ru")));
    assert_false(sl_json_is_string((sl_str){0}, SL_STR("")));
}

static void recognises_integers(void **state) {
    (void)state;
    static const char *const others[] = {"", "-", "01", "1.0", "\"1\"", "9223372036854775808"};
    int64_t integer = 0;
    assert_true(sl_json_to_integer(SL_STR("-9223372036854775808"), &integer));
    assert_true(integer == INT64_MIN);
    assert_true(sl_json_to_integer(SL_STR("0"), &integer));
    assert_int_equal(integer, 0);
    for (size_t i = 0; i < SL_COUNT(others); i++)
        assert_false(sl_json_to_integer(sl_str_of(others[i]), &integer));
}

static void blanks_comments_and_trailing_commas(void **state) {
    static const char *const cases[][2] = {
        {"[1, // \"a\n2,] //", "[1,      \n2 ]   "},
        {"{\"a\":[],/* ,\n*/}", "{\"a\":[]     \n  }"},
        {"/*/*/1", "     1"},
        {"[\"//\",\"\\\",]/*\"]"},
        {"[,]"},
        {"[1,,]"},
        {"{\"a\":,}"},
        {"1 /* open"},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SL_COUNT(cases); i++) {
        const char *blanked = cases[i][1];
        f->text.length = 0;
        sl_buf_add_cstr(&f->text, cases[i][0]);
        assert_int_equal(sl_json_blank_extensions(f->text.bytes, f->text.length), blanked != NULL);
        assert_string_equal(sl_buf_cstr(&f->text), blanked ? blanked : cases[i][0]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JSON_TEST(finds_members),
        JSON_TEST(finds_the_id_after_any_depth),
        JSON_TEST(passes_over_any_escapes_and_refuses_every_prefix),
        JSON_TEST(recognises_strings),
        JSON_TEST(recognises_integers),
        JSON_TEST(blanks_comments_and_trailing_commas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
