/* Numbers as text, the JSON writer, previews, and the limits that the TOON writer shares. */
#include "json_support.h"

#include <math.h>
#include <stdio.h>

#include "value/number_convert.h"
#include "value/toon.h"

typedef bool writer(sl_ctx *cx, sl_buf *out, sl_value value);
static writer *const writers[] = {sl_json_write, sl_toon_write};

static void prints_numbers_as_ecmascript_does(void **state) {
    static const struct {
        double number;
        const char *text;
    } cases[] = {{-0.0, "0"},
                 {100, "100"},
                 {-0.05, "-0.05"},
                 {0.1 + 0.2, "0.30000000000000004"},
                 {1e-6, "0.000001"},
                 {1e-7, "1e-7"},
                 {-1.2345678901234567e-6, "-0.0000012345678901234567"},
                 {999999999.999999, "999999999.999999"},
                 {1e20, "100000000000000000000"},
                 {1e21, "1e+21"},
                 {-1.5e22, "-1.5e+22"}};
    for (size_t i = 0; i < SL_COUNT(cases); i++)
        assert_string_equal(written(*state, sl_number(cases[i].number)), cases[i].text);
}

static void the_shortcut_for_few_decimals_is_exact(void **state) {
    fixture *f = *state;
    char room[SL_NUMBER_TEXT_SIZE], expected[SL_NUMBER_TEXT_SIZE];
    for (int i = 0; i < 50000; i++) {
        double whole = (double)((int64_t)f->seed >> (8 + below(f, 56)));
        double number = whole / pow(10, below(f, 9));
        sl_str text = sl_number_text(number, room);
        assert_int_equal(text.length, sl_double_print(number, expected, sizeof expected));
        assert_memory_equal(text.bytes, expected, text.length);
        assert_true(sl_number_from_text(text) == number);
    }
}

static void reads_any_checked_decimal(void **state) {
    (void)state;
    static const char *const decimals[] = {"+1.5",   ".5",    "-.5",    "5.",     "5.e1",  "007",
                                           "+.5E+1", "1e999", "-1e999", "1e-999", "3e-324"};
    for (size_t i = 0; i < SL_COUNT(decimals); i++)
        assert_true(sl_number_from_text(sl_str_of(decimals[i])) == strtod(decimals[i], NULL));
}

static void prints_integers_of_every_length(void **state) {
    char expected[SL_NUMBER_TEXT_SIZE];
    for (int shift = 0; shift < 64; shift++) {
        const int64_t integers[] = {INT64_MAX >> shift, INT64_MIN >> shift};
        for (size_t i = 0; i < SL_COUNT(integers); i++) {
            snprintf(expected, sizeof expected, "%lld", (long long)integers[i]);
            assert_string_equal(written(*state, sl_integer(integers[i])), expected);
        }
    }
}

static void add_expected_byte(sl_buf *expected, char byte) {
    static const char escaped[] = "\"\\\b\t\n\f\r", letters[] = "\"\\btnfr";
    const char *place = byte ? strchr(escaped, byte) : NULL;
    if (place)
        sl_buf_printf(expected, "\\%c", letters[place - escaped]);
    else
        sl_buf_printf(expected, byte < ' ' ? "\\u%04x" : "%c", byte);
}

static void escapes_each_byte_at_each_place(void **state) {
    fixture *f = *state;
    for (size_t length = 1; length <= 18; length++) {
        for (size_t variant = 0; variant < length * 128; variant++) {
            char bytes[] = "##################";
            bytes[variant / 128] = (char)(variant % 128);
            f->text.length = 0;
            sl_buf_add_char(&f->text, '"');
            for (size_t i = 0; i < length; i++)
                add_expected_byte(&f->text, bytes[i]);
            sl_buf_add_char(&f->text, '"');
            sl_value string;
            assert_true(sl_string_new(&f->cx, (sl_str){bytes, length}, &string));
            assert_string_equal(written(f, string), sl_buf_cstr(&f->text));
        }
    }
}

static sl_value with(fixture *f, sl_value object, const char *key, sl_value value) {
    assert_true(sl_object_put(&f->cx, &object, sl_short(sl_str_of(key)), value));
    return object;
}

static void writes_dictionaries_like_records(void **state) {
    fixture *f = *state;
    sl_value row = with(f, with(f, sl_empty_object(), "y", sl_integer(2)), "x", sl_integer(1));
    sl_value table = with(f, sl_empty_object(), "b", row);
    table = with(f, table, "a", parsed(f, SL_STR("{\"x\":3,\"y\":4}")));
    assert_true(sl_toon_write(&f->cx, &f->text, table));
    assert_string_equal(sl_buf_cstr(&f->text), "[2:]{x,y}:\n  a: 3,4\n  b: 1,2");
    assert_string_equal(written(f, table), "{\"a\":{\"x\":3,\"y\":4},\"b\":{\"x\":1,\"y\":2}}");
}

/* A list, or an object, that holds the one below it `width` times, over so many levels. */
static sl_value tower(fixture *f, bool of_objects, size_t width, unsigned levels) {
    const sl_value keys[] = {sl_short(SL_STR("a")), sl_short(SL_STR("b"))};
    sl_value value = sl_integer(1);
    while (levels-- > 0) {
        sl_value items[] = {value, width > 1 ? sl_retain(value) : value};
        assert_true(of_objects ? sl_object_take(&f->cx, keys, items, width, &value)
                               : sl_list_take(&f->cx, items, width, &value));
    }
    return value;
}

/* Takes the value. */
static void assert_unwritable(fixture *f, writer *write, sl_value value, sl_fault fault,
                              const char *message_part) {
    f->text.length = 0;
    sl_buf_add_cstr(&f->text, "kept");
    assert_failed(f, write(&f->cx, &f->text, value), fault, message_part);
    assert_string_equal(sl_buf_cstr(&f->text), "kept");
    sl_release(&f->cx, value);
}

static void refuses_bytes_and_great_depth(void **state) {
    fixture *f = *state;
    for (size_t i = 0; i < 2 * SL_COUNT(writers); i++) {
        writer *write = writers[i / 2];
        sl_value value = tower(f, i % 2, 1, SL_JSON_WRITE_DEPTH);
        assert_true(write(&f->cx, &f->written, value));
        assert_true(sl_list_take(&f->cx, &value, 1, &value));
        assert_unwritable(f, write, value, SL_FAULT_NO_TEXT, "nested more than 256");
        assert_true(sl_bytes_new(&f->cx, SL_STR("ab"), &value));
        assert_unwritable(f, write, with(f, sl_empty_object(), "k", value), SL_FAULT_NO_TEXT,
                          "Bytes");
    }
}

static void shared_structure_meets_a_limit(void **state) {
    fixture *f = *state;
    for (size_t i = 0; i < 2 * SL_COUNT(writers); i++) {
        sl_ctx_limit(&f->cx, 1000000, INT64_MAX);
        assert_unwritable(f, writers[i / 2], tower(f, i % 2, 2, 60), SL_FAULT_LIMIT, "max_steps");
        sl_ctx_limit(&f->cx, 100000000, 20000);
        assert_unwritable(f, writers[i / 2], tower(f, i % 2, 2, 14), SL_FAULT_LIMIT, "max_memory");
    }
}

static void escapes_count_against_memory(void **state) {
    fixture *f = *state;
    sl_value string;
    repeat(&f->written, "\x01", 100000);
    assert_true(sl_string_new(&f->cx, sl_buf_str(&f->written), &string));
    sl_ctx_limit(&f->cx, INT64_MAX, 200000);
    assert_unwritable(f, sl_json_write, string, SL_FAULT_LIMIT, "max_memory");
    assert_in_range(f->text.capacity, 0, 300000);
}

/* Takes the value. */
static const char *preview(fixture *f, sl_value value, size_t limit) {
    f->text.length = 0;
    sl_json_preview(&f->text, value, limit);
    sl_release(&f->cx, value);
    return sl_buf_cstr(&f->text);
}

static void previews_the_start_of_any_value(void **state) {
    fixture *f = *state;
    sl_value bytes;
    assert_true(sl_bytes_new(&f->cx, SL_STR("ab"), &bytes));
    sl_value dict = with(f, with(f, sl_empty_object(), "b", bytes), "a", sl_null());
    assert_string_equal(preview(f, dict, 40), "{\"a\":null,\"b\":<2 bytes>}");
    assert_string_equal(preview(f, parsed(f, SL_STR("[10,20,30]")), 6), "[10,20,…");
    assert_string_equal(preview(f, sl_short(SL_STR("éééé")), 5), "\"éé…");
    assert_string_equal(preview(f, tower(f, false, 2, 60), 4), "[[[[…");
    assert_in_range(strlen(preview(f, tower(f, true, 1, 5000), SIZE_MAX)), 100, 1000);
    repeat(&f->written, "7", 300);
    assert_string_equal(preview(f, parsed(f, sl_buf_str(&f->written)), 40),
                        "7777777777777777777777777777777777777777…");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JSON_TEST(prints_numbers_as_ecmascript_does),
        JSON_TEST(the_shortcut_for_few_decimals_is_exact),
        JSON_TEST(reads_any_checked_decimal),
        JSON_TEST(prints_integers_of_every_length),
        JSON_TEST(escapes_each_byte_at_each_place),
        JSON_TEST(writes_dictionaries_like_records),
        JSON_TEST(refuses_bytes_and_great_depth),
        JSON_TEST(shared_structure_meets_a_limit),
        JSON_TEST(escapes_count_against_memory),
        JSON_TEST(previews_the_start_of_any_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
