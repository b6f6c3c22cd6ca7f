/* Positions, the rendering of diagnostics, and nearest names. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/diag.h"
#include "base/nearest.h"

static const sl_diag_kind mistake = {"E1", SL_SEVERITY_ERROR, "mistake", ""};
static const sl_diag_kind doubt = {"W1", SL_SEVERITY_WARNING, "doubt", ""};

typedef struct fixture {
    sl_arena arena;
    sl_diags diags;
    sl_buf out;
} fixture;

static int set_up(void **state) {
    fixture *f = *state = test_calloc(1, sizeof(fixture));
    f->diags.arena = &f->arena;
    return 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    sl_arena_free(&f->arena);
    sl_buf_free(&f->out);
    test_free(f);
    return 0;
}

static const char *render(fixture *f, const char *text, const sl_diag *diag, bool colour) {
    sl_source source = {"f", sl_str_of(text)};
    f->out.length = 0;
    sl_diag_render(&f->out, &source, diag, colour);
    return sl_buf_cstr(&f->out);
}

static void quotes_the_line_with_carets_under_the_span(void **state) {
    static const struct {
        const char *text;
        sl_span span;
        const char *expected;
    } cases[] = {
        {"a\nb cd e\nf", {4, 6}, "f:2:3: error[E1]: m\n 2 | b cd e\n   |   ^^\n"},
        {"a\r\nb cd\r\nf", {5, 10}, "f:2:3: error[E1]: m\n 2 | b cd\n   |   ^^\n"},
        {"ab\r\n", {3, 4}, "f:1:4: error[E1]: m\n 1 | ab\n   |   ^\n"},
        {"\xEF\xBB\xBFx y", {5, 6}, "f:1:3: error[E1]: m\n 1 | x y\n   |   ^\n"},
        {"\xEF\xBB\xBFx", {0, 0}, "f:1:1: error[E1]: m\n 1 | x\n   | ^\n"},
        {"\tx", {1, 2}, "f:1:2: error[E1]: m\n 1 |     x\n   |     ^\n"},
        {"数e\xCC\x81 字", {7, 10}, "f:1:5: error[E1]: m\n 1 | 数e\xCC\x81 字\n   |     ^^\n"},
        {"\xFF\x80x", {2, 3}, "f:1:3: error[E1]: m\n 1 | <0xFF><0x80>x\n   |             ^\n"},
        {"\033[2J", {0, 1}, "f:1:1: error[E1]: m\n 1 | <U+001B>[2J\n   | ^^^^^^^^\n"},
        {"\xC2\x9B\rx",
         {3, 4},
         "f:1:3: error[E1]: m\n 1 | <U+009B><U+000D>x\n   |                 ^\n"},
        {"a\n", {2, 2}, "f:2:1: error[E1]: m\n 2 | \n   | ^\n"},
        {"", {7, 9}, "f:1:1: error[E1]: m\n 1 | \n   | ^\n"},
    };
    fixture *f = *state;
    for (size_t i = 0; i < SL_COUNT(cases); i++) {
        sl_diag *diag = sl_diag_add(&f->diags, &mistake, cases[i].span, "m");
        assert_string_equal(render(f, cases[i].text, diag, false), cases[i].expected);
    }
}

static void cuts_a_long_line_between_characters(void **state) {
    fixture *f = *state;
    sl_buf text = {0};
    for (int i = 0; i < 2001; i++)
        sl_buf_add_cstr(&text, i == 1000 ? "X" : "€");
    sl_diag *diag = sl_diag_add(&f->diags, &mistake, (sl_span){3000, 3001}, "m");
    const char *shown = render(f, sl_buf_cstr(&text), diag, false);
    assert_true(f->out.length < 400);
    assert_non_null(strstr(shown, "f:1:1001: error[E1]: m\n 1 | ...€"));
    assert_non_null(strstr(shown, "€...\n"));
    const char *quote = strstr(shown, "..."), *carets = strrchr(shown, '|') + 2;
    assert_int_equal(3 + (strchr(quote, 'X') - quote - 3) / 3, strchr(carets, '^') - carets);
    sl_buf_free(&text);
}

static void shows_fixes_and_disarms_messages(void **state) {
    fixture *f = *state;
    sl_diag *diag = sl_diag_add(&f->diags, &doubt, (sl_span){0, 1}, "a\033b\nc");
    sl_diag_fix(&f->diags, diag, diag->span, SL_STR("y "), "rename it");
    sl_diag_fix(&f->diags, diag, diag->span, SL_STR("z"), "write `z`");
    sl_diag_fix(&f->diags, diag, diag->span, SL_STR(""), "delete it");
    assert_string_equal(render(f, "x", diag, false),
                        "f:1:1: warning[W1]: a<U+001B>b\n    c\n 1 | x\n   | ^\n"
                        "  help: rename it: `y`\n  help: write `z`\n  help: delete it\n");
    assert_non_null(strstr(render(f, "x", diag, true), "\033[1;33mwarning[W1]:\033[0m"));
    assert_int_equal(f->diags.error_count, 0);
}

static void locates_in_source_order_and_keeps_ties(void **state) {
    fixture *f = *state;
    sl_source source = {"f", SL_STR("ab\ncd\nef")};
    for (uint32_t i = 0; i < 90; i++)
        sl_diag_add(&f->diags, &mistake, (sl_span){i * 7 % 9, 8}, "%02u", i);
    sl_diags_locate(&f->diags, &source);
    for (uint32_t i = 0; i < 90; i++) {
        const sl_diag *diag = f->diags.list.items[i];
        assert_int_equal(diag->span.start, i / 10);
        assert_int_equal(diag->position.line, i / 30 + 1);
        assert_int_equal(diag->position.column, i / 10 % 3 + 1);
        if (i % 10 > 0)
            assert_true(strcmp(f->diags.list.items[i - 1]->message, diag->message) < 0);
    }
    sl_source_cursor cursor = {0};
    assert_int_equal(sl_source_seek(&source, &cursor, 7).line, 3);
    assert_int_equal(sl_source_seek(&source, &cursor, 1).line, 1);
}

static void measures_edits(void **state) {
    (void)state;
    static const struct {
        const char *wanted, *name;
        uint32_t edits;
        bool is_likely;
    } cases[] = {
        {"total", "total", 0, true},
        {"totla", "total", 1, true},
        {"USERID", "userid", 1, true},
        {"userId", "user_id", 1, true},
        {"kitten", "sitting", 3, false},
        {"x", "y", 1, false},
        {"", "abc", 3, false},
        {"lenght", "length", 1, true},
        {"customer", "invoice", 7, false},
    };
    for (size_t i = 0; i < SL_COUNT(cases); i++) {
        sl_nearest nearest = {.wanted = sl_str_of(cases[i].wanted)};
        sl_nearest_offer(&nearest, sl_str_of(cases[i].name));
        assert_int_equal(nearest.distances[0], cases[i].edits);
        assert_int_equal(sl_nearest_is_likely(&nearest), cases[i].is_likely);
    }
}

static void keeps_the_five_nearest_once_each(void **state) {
    (void)state;
    static const char *const offered[] = {"zzzzzzzz", "cast", "scat", "cast", "cut",
                                          "dog",      "c",    "cats", "bird"};
    static const char *const expected[] = {"cast", "scat", "cut", "cats", "c"};
    sl_nearest nearest = {.wanted = SL_STR("cat")};
    for (size_t i = 0; i < SL_COUNT(offered); i++)
        sl_nearest_offer(&nearest, sl_str_of(offered[i]));
    assert_int_equal(nearest.count, SL_COUNT(expected));
    for (size_t i = 0; i < SL_COUNT(expected); i++)
        assert_string_equal(nearest.names[i].bytes, expected[i]);
}

static void bounds_the_work_on_huge_names(void **state) {
    fixture *f = *state;
    const size_t length = 1000000;
    char *a = memset(sl_arena_take(&f->arena, length), 'a', length);
    char *b = memset(sl_arena_take(&f->arena, length), 'b', length);
    sl_nearest nearest = {.wanted = {a, length}};
    sl_nearest_offer(&nearest, (sl_str){b, length});
    sl_nearest_offer(&nearest, (sl_str){a, length - 1});
    assert_int_equal(nearest.distances[0], 1);
    assert_int_equal(nearest.distances[1], length);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(quotes_the_line_with_carets_under_the_span),
        TEST(cuts_a_long_line_between_characters),
        TEST(shows_fixes_and_disarms_messages),
        TEST(locates_in_source_order_and_keeps_ties),
        TEST(measures_edits),
        TEST(keeps_the_five_nearest_once_each),
        TEST(bounds_the_work_on_huge_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
