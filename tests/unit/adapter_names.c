#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "adapter/mcp/names.h"

enum {
    MOST_NAMES = 20
};

typedef const char *const spelling[2];

static bool is_reserved(sl_str path) {
    return sl_str_equal(path, SL_STR("for")) || sl_str_equal(path, SL_STR("time.parse"));
}

/* Whichever name comes first, each gets the same path. */
static void expect_spellings(sl_str server, spelling *cases, size_t count) {
    for (size_t shift = 0; shift < count; shift++) {
        sl_str names[MOST_NAMES], paths[MOST_NAMES];
        sl_arena arena = {0};
        for (size_t i = 0; i < count; i++)
            names[i] = sl_str_of(cases[(i + shift) % count][0]);
        assert_true(sl_mcp_spell(&arena, server, names, count, is_reserved, paths));
        for (size_t i = 0; i < count; i++)
            assert_string_equal(paths[i].bytes, cases[(i + shift) % count][1]);
        sl_arena_free(&arena);
    }
}

static void a_server_is_one_word(void **state) {
    (void)state;
    static spelling cases[] = {{"my-files", "my_files"}, {"example.com", "example_com"},
                               {"for", "for_"},          {"1password", "_1password"},
                               {"time", "time"},         {"", "_"}};
    expect_spellings(SL_STR(""), cases, SL_COUNT(cases));
}

static void exact_spellings_win_and_the_rest_are_numbered(void **state) {
    (void)state;
    static spelling cases[] = {{"a-b", "time.a_b_4"},    {"a b", "time.a_b_3"},
                               {"a_b", "time.a_b"},      {"a_b_2", "time.a_b_2"},
                               {"parse", "time.parse_"}, {"for", "time.for"},
                               {"größe", "time.größe"},  {"zone.list", "time.zone.list"},
                               {"v1.2", "time.v1._2"},   {".a..b.", "time._a._b_"},
                               {"24h", "time._24h"},     {"go🚀", "time.go_"}};
    expect_spellings(SL_STR("time"), cases, SL_COUNT(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_server_is_one_word),
        cmocka_unit_test(exact_spellings_win_and_the_rest_are_numbered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
