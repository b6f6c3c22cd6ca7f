/* The JSON reader: what it takes, what it refuses and how it says so, and its limits. */
#include "json_support.h"

#include "value/json_tokens.h"

static void assert_refused(fixture *f, sl_str text, unsigned flags, const char *message_part) {
    sl_value value;
    assert_failed(f, sl_json_read(&f->cx, text, flags, &value), SL_FAULT_JSON, message_part);
}

static void reads_valid_texts(void **state) {
    static const char *const cases[][2] = {
        {" null ", "null"},
        {"\t[true,\r\nfalse]\n", "[true,false]"},
        {"[[],{},[{}],\"\"]", "[[],{},[{}],\"\"]"},
        {"[-0,-0.0,0e5,1E2,1e+2,25e-1,-1.50]", "[0,0,0,100,100,2.5,-1.5]"},
        {"[1e-400,0e99999999999999999999,1e-00000000000000000001]", "[0,0,0.1]"},
        {"[5e-324,1.7976931348623157e308,1e23]", "[5e-324,1.7976931348623157e+308,1e+23]"},
        {"[9007199254740993.0,9007199254740993.00000000001]",
         "[9007199254740992,9007199254740994]"},
        {"[18446744073709551617,-9223372036854775809]",
         "[18446744073709551617,-9223372036854775809]"},
        {"\"\\\"\\\\\\/\\b\\f\\n\\r\\t\\u0000\"", "\"\\\"\\\\/\\b\\f\\n\\r\\t\\u0000\""},
        {"\"\\u00e9\\u20AC\\ud83d\\ude00\\uffff\x7F\"", "\"é€😀\xEF\xBF\xBF\x7F\""},
        {"[\"a \" , \"\\\\\" ]", "[\"a \",\"\\\\\"]"},
        {"{\"b\":1,\"a\":2,\"\":3,\"é\":4,\"Z\":5}", "{\"\":3,\"Z\":5,\"a\":2,\"b\":1,\"é\":4}"},
        {"{\"a\":1,\"b\":2,\"\\u0061\":3}", "{\"a\":3,\"b\":2}"},
        /* The raw text of the second key is the decoded text of the first. */
        {"[{\"\\\\n\":1},{\"\\n\":2}]", "[{\"\\\\n\":1},{\"\\n\":2}]"},
        {"[{\"b\":1,\"a\":2},{\"b\":3,\"a\":4},{\"b\":5},{\"b\":6,\"a\":7,\"b\":8}]",
         "[{\"a\":2,\"b\":1},{\"a\":4,\"b\":3},{\"b\":5},{\"a\":7,\"b\":8}]"},
    };
    for (size_t i = 0; i < SL_COUNT(cases); i++)
        assert_string_equal(written(*state, parsed(*state, sl_str_of(cases[i][0]))), cases[i][1]);
}

static void tells_integers_from_numbers(void **state) {
    static const struct {
        const char *text;
        sl_tag tag;
    } cases[] = {{"-0", SL_TAG_INTEGER},
                 {"9223372036854775807", SL_TAG_INTEGER},
                 {"-9223372036854775808", SL_TAG_INTEGER},
                 {"9223372036854775808", SL_TAG_WIDE},
                 {"18446744073709551616", SL_TAG_WIDE},
                 {"1.0", SL_TAG_NUMBER},
                 {"1e0", SL_TAG_NUMBER}};
    fixture *f = *state;
    for (size_t i = 0; i < SL_COUNT(cases); i++) {
        sl_value value = parsed(f, sl_str_of(cases[i].text));
        assert_int_equal(sl_tag_of(value), cases[i].tag);
        assert_true(sl_to_double(value) == strtod(cases[i].text, NULL));
        sl_release(&f->cx, value);
    }
}

static void names_the_cause_and_place(void **state) {
    static const char *const cases[][2] = {
        {"", "invalid JSON at line 1, column 1: expected a value, but the text ends"},
        {" \n ", "line 2, column 2: expected a value, but the text ends"},
        {"{a: 1}", "column 2: expected a key in double quotes, found `a`"},
        {"{\"a\":1,}", "column 8: expected a key in double quotes, found `}`"},
        {"{\"a\" 1}", "column 6: expected `:`, found `1`"},
        {"{\"é\":1 \"b\":2}", "column 8: expected `,` or `}`, found a string"},
        {"{\"a\":\"b, \"c\":1}", "column 11: expected `,` or `}`, found `c`"},
        {"[1,\n 2,]", "line 2, column 4: expected a value, found `]`"},
        {"[1}", "column 3: expected `,` or `]`, found `}`"},
        {"[1", "column 3: expected `,` or `]`, but the text ends"},
        {"1 2", "column 3: expected the end of the text, found `2`"},
        {"{} \"", "column 4: the string is never closed"},
        {"[\"a\\", "column 2: the string is never closed"},
        {"\"a\nb\"", "column 3: the line ends inside a string"},
        {"\"\\n\tb\"", "column 4: a control character in a string must be escaped"},
        {"\"a\xC3\"", "column 3: the string is not UTF-8"},
        {"\"\xED\xA0\x80\"", "column 2: the string is not UTF-8"},
        {"[\xFF]", "column 2: the byte 0xFF is not UTF-8"},
        {"[“a”]", "column 2: expected a value, found U+201C"},
        {"[1\f]", "column 2: expected a value"},
        {"\"\\d\"", "column 2: unknown escape"},
        {"\"\\u12\"", "column 2: \\u needs four hexadecimal digits"},
        {"\"\\u12g4\"", "column 2: \\u needs four hexadecimal digits"},
        {"\"a\\ud83d\"", "column 3: lone surrogate"},
        {"\"\\ud83d\\u0041\"", "column 2: lone surrogate"},
        {"{\"\\ude00\":1}", "column 3: lone surrogate"},
        {"[-1e309]", "column 2: the number is too large"},
        {"1e99999999999999999999", "column 1: the number is too large"},
    };
    for (size_t i = 0; i < SL_COUNT(cases); i++)
        assert_refused(*state, sl_str_of(cases[i][0]), 0, cases[i][1]);
    assert_refused(*state, SL_STR("1 \0"), 0, "expected the end of the text, found U+0000");
}

static void refuses_bad_words(void **state) {
    static const char *const words[] = {"01",  "-01", "-",   "+1",  ".5",    "1.",   "1.e2", "1e",
                                        "1e+", "0x1", "1_0", "tru", "truex", "True", "NaN",  "'a'"};
    fixture *f = *state;
    for (size_t i = 0; i < SL_COUNT(words); i++) {
        f->text.length = 0;
        sl_buf_printf(&f->text, "column 1: expected a value, found `%s`", words[i]);
        assert_refused(f, sl_str_of(words[i]), 0, sl_buf_cstr(&f->text));
    }
    f->text.length = 0;
    repeat(&f->text, "9", 400);
    assert_refused(f, sl_buf_str(&f->text), 0, "the number is too large");
    assert_refused(f, SL_STR("[1\"a\"]"), 0, "expected the value to end, found a string");
    assert_refused(f, SL_STR("[null\"a\"]"), 0, "expected the value to end, found a string");
}

static void ignores_what_padding_holds(void **state) {
    static const char text[8 + SL_JSON_PADDING] = "12.5e12 true";
    static const char *const prefixes[] = {"1", "12", NULL, "12.5", NULL, "125"};
    fixture *f = *state;
    for (size_t i = 0; i < SL_COUNT(prefixes); i++) {
        sl_value value;
        bool ok = sl_json_read(&f->cx, (sl_str){text, i + 1}, SL_JSON_PADDED, &value);
        assert_int_equal(ok, prefixes[i] != NULL);
        if (ok)
            assert_string_equal(written(f, value), prefixes[i]);
    }
    assert_refused(f, (sl_str){text + 8, 3}, SL_JSON_PADDED, "found `tru`");
}

static void refuses_repeated_keys_on_request(void **state) {
    fixture *f = *state;
    assert_refused(f, SL_STR("[{\"a\":1,\"b\":2},\n{\"a\":1,\"b\":2,\"a\":3}]"),
                   SL_JSON_UNIQUE_KEYS, "line 2, column 14: the key \"a\" is repeated");
    sl_buf_add_char(&f->text, '{');
    for (int i = 0; i < 300; i++)
        sl_buf_printf(&f->text, "\"a key that is long %d\":{\"x\":1},\n", i);
    sl_buf_add_cstr(&f->text, "\"a key that is long 7\":0}");
    assert_refused(f, sl_buf_str(&f->text), SL_JSON_UNIQUE_KEYS,
                   "line 301, column 1: the key \"a key that is long 7\" is repeated");
}

static void bounds_depth(void **state) {
    fixture *f = *state;
    repeat(&f->text, "[{\"a\":", SL_JSON_READ_DEPTH / 2);
    sl_buf_add_char(&f->text, '1');
    repeat(&f->text, "}]", SL_JSON_READ_DEPTH / 2);
    assert_string_equal(written(f, parsed(f, sl_buf_str(&f->text))), sl_buf_cstr(&f->text));
    f->text.length = 0;
    repeat(&f->text, "[", 100000);
    assert_refused(f, sl_buf_str(&f->text), 0, "column 129: nested more than 128 deep");
}

/* Slides tokens of every kind, and one that is longer than a window, across a window's edge. */
static void reads_across_windows(void **state) {
    static const char *const items =
        "\"a, \",\", b\",\"\\\\\",\"\\\"\",\"\\\\\\\"é\",{\"k\":-12.5},true,[\"😀\"],\"\"";
    fixture *f = *state;
    for (size_t shift = 0; shift < strlen(items) + 16; shift++) {
        f->text.length = 0;
        sl_buf_add_cstr(&f->text, "[\"");
        repeat(&f->text, "\\\"45678", SL_JSON_WINDOW_BYTES / 7 - 12);
        repeat(&f->text, "x", 90 - shift);
        sl_buf_printf(&f->text, "\",%s,%s]", items, items);
        assert_string_equal(written(f, parsed(f, sl_buf_str(&f->text))), sl_buf_cstr(&f->text));
    }
}

static void reads_long_texts_without_strings(void **state) {
    fixture *f = *state;
    sl_buf_add_char(&f->text, '[');
    repeat(&f->text, "123456,", SL_JSON_WINDOW_BYTES);
    repeat(&f->text, " ", 2 * SL_JSON_WINDOW_BYTES);
    sl_buf_add_cstr(&f->text, "0.");
    repeat(&f->text, "3", 2 * SL_JSON_WINDOW_BYTES);
    sl_buf_add_char(&f->text, ']');
    sl_value list = parsed(f, sl_buf_str(&f->text));
    assert_int_equal(sl_length(list), SL_JSON_WINDOW_BYTES + 1);
    for (size_t i = 0; i < SL_JSON_WINDOW_BYTES; i++)
        assert_int_equal(sl_list_items(list)[i].as.integer, 123456);
    assert_true(sl_list_items(list)[SL_JSON_WINDOW_BYTES].as.number == 1.0 / 3);
    sl_release(&f->cx, list);
}

static void shares_one_shape_among_records(void **state) {
    fixture *f = *state;
    sl_value list =
        parsed(f, SL_STR("[{\"b\":1,\"a\":[2]},{\"b\":3,\"a\":[4]},{\"a\":5,\"b\":6}]"));
    const sl_value *records = sl_list_items(list);
    assert_ptr_equal(records[0].as.record->shape, records[1].as.record->shape);
    assert_ptr_equal(records[0].as.record->shape, records[2].as.record->shape);
    assert_int_equal(sl_height(records[1]), sl_height(records[0]));
    sl_release(&f->cx, list);
}

static void keeps_little_of_keys_that_never_repeat(void **state) {
    fixture *f = *state;
    int64_t left_halfway = 0;
    for (int i = 0; i < 8000; i++) {
        if (i == 4000)
            left_halfway = f->cx.bytes_left;
        f->text.length = 0;
        for (int key = 0; key < 8; key++)
            sl_buf_printf(&f->text, "%c\"%0120d\":%d", key ? ',' : '{', i * 8 + key, key);
        sl_buf_add_char(&f->text, '}');
        assert_string_equal(written(f, parsed(f, sl_buf_str(&f->text))), sl_buf_cstr(&f->text));
    }
    assert_int_equal(f->cx.bytes_left, left_halfway);
}

static void learns_a_layout_once(void **state) {
    fixture *f = *state;
    sl_str text = SL_STR("{\"\\u00e9\":1}");
    sl_release(&f->cx, parsed(f, text));
    int64_t left = f->cx.bytes_left;
    sl_release(&f->cx, parsed(f, text));
    assert_int_equal(f->cx.bytes_left, left);
}

/* Appends a random text, and gives its value as built without the reader. */
static sl_value random_json(fixture *f, unsigned depth) {
    static const char *const blanks[] = {"", "", "", " ", "\n\t"};
    static const char *const strings[][2] = {{"", ""},
                                             {"id", "id"},
                                             {"\\u0069d", "id"},
                                             {"name", "name"},
                                             {"fifteen bytes..", "fifteen bytes.."},
                                             {"sixteen bytes...", "sixteen bytes..."},
                                             {"sixteen bytes..é", "sixteen bytes..é"},
                                             {"\\\"[{,\\\\", "\"[{,\\"},
                                             {"\\u00e9\\u00e9\\u00e9", "ééé"}};
    sl_value value = sl_null(), key;
    sl_buf_add_cstr(&f->text, PICK(f, blanks));
    uint32_t kind = below(f, depth > 0 ? 6 : 3), count = below(f, 6);
    if (kind == 0) {
        value = sl_integer((int64_t)(f->seed ^ f->seed << 30) >> below(f, 64));
        sl_buf_printf(&f->text, "%lld", (long long)value.as.integer);
    } else if (kind == 1) {
        size_t start = f->text.length;
        int digits = (int)below(f, 20), exponent = (int)below(f, 60) - 30;
        sl_buf_printf(&f->text, "%.*fe%d", digits, below(f, INT32_MAX) / -977.0, exponent);
        value = sl_number(strtod(sl_buf_cstr(&f->text) + start, NULL));
    } else if (kind == 2) {
        const char *const *string = PICK(f, strings);
        sl_buf_printf(&f->text, "\"%s\"", string[0]);
        assert_true(sl_string_new(&f->cx, sl_str_of(string[1]), &value));
    } else if (kind == 3) {
        value = sl_empty_list();
        sl_buf_add_char(&f->text, '[');
        for (uint32_t i = 0; i < count; i++) {
            sl_buf_add_cstr(&f->text, i > 0 ? "," : "");
            assert_true(sl_list_push(&f->cx, &value, random_json(f, depth - 1)));
        }
        sl_buf_add_char(&f->text, ']');
    } else {
        value = sl_empty_object();
        sl_buf_add_char(&f->text, '{');
        for (uint32_t i = 0; i < count; i++) {
            const char *const *string = PICK(f, strings);
            sl_buf_printf(&f->text, "%s\"%s\"%s:", i > 0 ? "," : "", string[0], PICK(f, blanks));
            assert_true(sl_string_new(&f->cx, sl_str_of(string[1]), &key));
            assert_true(sl_object_put(&f->cx, &value, key, random_json(f, depth - 1)));
            sl_release(&f->cx, key);
        }
        sl_buf_add_char(&f->text, '}');
    }
    sl_buf_add_cstr(&f->text, PICK(f, blanks));
    return value;
}

static void assert_equal_values(fixture *f, sl_value a, sl_value b) {
    bool equal = false;
    assert_true(sl_equal(&f->cx, a, b, &equal));
    if (!equal)
        fail_msg("values differ for %s", sl_buf_cstr(&f->text));
}

static void random_texts_survive_a_round_trip(void **state) {
    fixture *f = *state;
    sl_ctx frozen;
    sl_ctx_init_frozen(&frozen, &f->workspace);
    for (int i = 0; i < 2000; i++) {
        f->text.length = 0;
        sl_value expected = random_json(f, 4), lasting;
        sl_value counted = parsed(f, sl_buf_str(&f->text));
        assert_true(sl_json_read(&frozen, sl_buf_str(&f->text), 0, &lasting));
        assert_equal_values(f, counted, expected);
        assert_equal_values(f, lasting, expected);
        /* A large whole Number is read back as an Integer, so only the texts must agree. */
        f->text.length = 0;
        sl_buf_add_cstr(&f->text, written(f, counted));
        assert_string_equal(written(f, parsed(f, sl_buf_str(&f->text))), sl_buf_cstr(&f->text));
        sl_release(&f->cx, expected);
    }
    sl_ctx_destroy(&frozen);
}

static void no_prefix_of_a_list_is_valid(void **state) {
    fixture *f = *state;
    sl_buf_add_char(&f->text, '[');
    while (f->text.length < 2000) {
        sl_release(&f->cx, random_json(f, 3));
        sl_buf_add_char(&f->text, ',');
    }
    for (size_t length = 0; length <= f->text.length; length++)
        assert_refused(f, (sl_str){f->text.bytes, length}, 0, "invalid JSON at line");
}

/* Under a leak checker, this shows that a failure at any point releases what was read. */
static void stops_at_each_limit(void **state) {
    fixture *f = *state;
    sl_buf_add_char(&f->text, '[');
    while (f->text.length < 1000) {
        sl_release(&f->cx, random_json(f, 3));
        sl_buf_add_char(&f->text, ',');
    }
    sl_buf_add_cstr(&f->text, "99999999999999999999]");
    sl_value expected = parsed(f, sl_buf_str(&f->text));
    for (int by_steps = 0; by_steps < 2; by_steps++) {
        bool ok = false;
        for (int64_t limit = 0; !ok; limit += 16) {
            sl_ctx cx;
            sl_value value = {0};
            sl_ctx_init(&cx, &f->workspace);
            sl_ctx_limit(&cx, by_steps ? limit : INT64_MAX, by_steps ? INT64_MAX : limit);
            ok = sl_json_read(&cx, sl_buf_str(&f->text), 0, &value);
            if (ok)
                assert_equal_values(f, value, expected);
            else
                assert_non_null(strstr(cx.error.message, by_steps ? "max_steps" : "max_memory"));
            assert_true(limit > 500 || !ok);
            sl_release(&cx, value);
            sl_ctx_destroy(&cx);
        }
    }
    sl_release(&f->cx, expected);
}

/* A workspace indexes with simdjson only once it has read enough. */
static int set_up_with_simdjson(void **state) {
    set_up(state);
    fixture *f = *state;
    repeat(&f->text, " ", 1 << 16);
    repeat(&f->text, "1", 1);
    parsed(f, sl_buf_str(&f->text));
    f->text.length = 0;
    return 0;
}

int main(void) {
    struct CMUnitTest tests[] = {
        JSON_TEST(reads_valid_texts),
        JSON_TEST(tells_integers_from_numbers),
        JSON_TEST(names_the_cause_and_place),
        JSON_TEST(refuses_bad_words),
        JSON_TEST(ignores_what_padding_holds),
        JSON_TEST(refuses_repeated_keys_on_request),
        JSON_TEST(bounds_depth),
        JSON_TEST(reads_across_windows),
        JSON_TEST(reads_long_texts_without_strings),
        JSON_TEST(shares_one_shape_among_records),
        JSON_TEST(keeps_little_of_keys_that_never_repeat),
        JSON_TEST(learns_a_layout_once),
        JSON_TEST(random_texts_survive_a_round_trip),
        JSON_TEST(no_prefix_of_a_list_is_valid),
        JSON_TEST(stops_at_each_limit),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    for (size_t i = 0; i < SL_COUNT(tests); i++)
        tests[i].setup_func = set_up_with_simdjson;
    return failed + cmocka_run_group_tests(tests, NULL, NULL);
}
