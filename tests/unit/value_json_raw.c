/* JSON that stays text, against the reader that builds values. */
#include "json_support.h"
#include "value/json_raw.h"

static void validity_is_the_readers(void **state) {
    static const char *const pieces[] = {
        "[",       "]",       "{",    "}",      ",",
        ":",       " ",       "\"",   "\"k\":", "\"a long é string\"",
        "0",       "1",       "-",    ".5",     "e+1,",
        "true",    "nul",     "null", "\\",     "\\n",
        "\\ud83d", "\\ude00", "\xc3", "\xa9",   "\t",
        "[1]"};
    fixture *f = *state;
    size_t valid = 0;
    for (int i = 0; i < 100000; i++) {
        static const char *const wrappers[][2] = {{"", ""}, {"[", "]"}, {"{", "}"}, {"\"", "\""}};
        const char *const *wrapper = PICK(f, wrappers);
        f->text.length = f->written.length = 0;
        sl_buf_add_cstr(&f->text, wrapper[0]);
        for (uint32_t count = below(f, 5); count > 0; count--)
            sl_buf_add_cstr(&f->text, PICK(f, pieces));
        sl_buf_add_cstr(&f->text, wrapper[1]);
        sl_str text = sl_buf_str(&f->text), unquoted;
        sl_value value;
        bool is_read = sl_json_read(&f->cx, text, 0, &value);
        if (sl_json_is_valid(text) != is_read)
            fail_msg("%.*s", SL_STR_ARG(text));
        if (!is_read)
            continue;
        valid++;
        sl_json_compact(&f->written, text);
        assert_true(sl_json_is_valid(sl_buf_str(&f->written)));
        if (sl_is_string(value)) {
            assert_true(sl_json_unquote(&f->cx.arena, sl_buf_str(&f->written), &unquoted));
            assert_true(sl_str_equal(unquoted, sl_string_of(&value)));
        }
        sl_release(&f->cx, value);
    }
    assert_in_range(valid, 10000, 90000);
}

static void depth_is_bounded(void **state) {
    fixture *f = *state;
    for (size_t depth = SL_JSON_RAW_DEPTH; depth <= SL_JSON_RAW_DEPTH + 1; depth++) {
        f->text.length = 0;
        repeat(&f->text, "[", depth);
        repeat(&f->text, "]", depth);
        assert_int_equal(sl_json_is_valid(sl_buf_str(&f->text)), depth == SL_JSON_RAW_DEPTH);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {JSON_TEST(validity_is_the_readers),
                                       JSON_TEST(depth_is_bounded)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
