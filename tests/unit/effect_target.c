#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "effect/target.h"

typedef struct spelling {
    const char *written, *canonical; /* NULL if it is refused */
} spelling;

static void expect_spellings(sl_target_kind kind, const spelling *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        sl_error error = {0};
        sl_buf out = {0};
        bool is_written = sl_target_write(&error, kind, sl_str_of(cases[i].written), &out);
        assert_string_equal(is_written ? sl_buf_cstr(&out) : "refused",
                            cases[i].canonical ? cases[i].canonical : "refused");
        assert_int_equal(error.fault, is_written ? SL_FAULT_NONE : SL_FAULT_REFUSED);
        assert_int_equal(sl_target_check_pattern(&error, kind, sl_str_of(cases[i].written)),
                         is_written && strcmp(cases[i].written, cases[i].canonical) == 0);
        assert_true(!is_written || sl_target_check_pattern(&error, kind, sl_buf_str(&out)));
        sl_buf_free(&out);
    }
}

static void urls(void **state) {
    (void)state;
    static const spelling cases[] = {
        {"HTTPS://Shop.Test:443", "https://shop.test/"},
        {"https://shop.test:0444?q#top", "https://shop.test:444/?q"},
        {"https://shop.test/a/%2E%2e/b/./c/..", "https://shop.test/b/"},
        {"https://shop.test/../a//b", "https://shop.test/a//b"},
        {"https://shop.test/%7e%3a \xC3\xA9?%2f%41'", "https://shop.test/~%3A%20%C3%A9?%2FA%27"},
        {"http://0x7f.1:80/", "http://127.0.0.1/"},
        {"http://[0:0::1]:81", "http://[::1]:81/"},
        {"https://[::ffff:1.2.3.4]/", "https://[::ffff:102:304]/"},
        {"https://[1:0:0:2:0:0:0:3]/", "https://[1:0:0:2::3]/"},
        {"https://B\xC3\x9C"
         "cher.test/",
         "https://xn--bcher-kva.test/"},
        {"https://fa\xC3\x9F\xE3\x80\x82test/", "https://xn--fa-hia.test/"},
        {"https://shop.test\xEF\xBC\x8Fother.test/"},
        {"http://shop.test/"},
        {"http://127.0.0.1.shop.test/"},
        {"ftp://shop.test/"},
        {"https:///a"},
        {"https://me@shop.test/"},
        {"https://shop.test\\other.test/"},
        {"https://shop.test/a%2fb"},
        {"https://shop.test/a\\b"},
        {"https://shop.test/%%32e"},
        {"https://1.2.3.256/"},
        {"https://shop.test:65536/"},
    };
    expect_spellings(SL_TARGET_URL, cases, SL_COUNT(cases));
}

static void paths(void **state) {
    (void)state;
    static const spelling cases[] = {
        {"/a//b/./c/../d/", "/a/b/d"}, {"/...", "/..."}, {"a/b"}, {"/a/../.."}, {"/a/.."}, {""}};
    expect_spellings(SL_TARGET_PATH, cases, SL_COUNT(cases));
}

static void addresses(void **state) {
    (void)state;
    static const spelling cases[] = {{"Mail.Test:025", "mail.test:25"},
                                     {"[0::1]:443", "[::1]:443"},
                                     {"mail.test"},
                                     {"mail.test:0"},
                                     {"mail.test:+1"},
                                     {":25"},
                                     {"::1:25"},
                                     {"[:25"}};
    expect_spellings(SL_TARGET_ADDRESS, cases, SL_COUNT(cases));
}

static void stars(void **state) {
    (void)state;
    static const struct {
        const char *pattern;
        sl_target_kind kind;
        bool is_canonical;
    } cases[] = {
        {"https://shop.test/*", SL_TARGET_URL, true},
        {"https://shop.test/a?b=*&c", SL_TARGET_URL, true},
        {"*", SL_TARGET_URL},
        {"https://shop.test*", SL_TARGET_URL},
        {"https://Shop.test/*", SL_TARGET_URL},
        {"*", SL_TARGET_PATH, true},
        {"/a/*.txt", SL_TARGET_PATH, true},
        {"/a/*/..", SL_TARGET_PATH},
        {"*.txt", SL_TARGET_PATH},
        {"*", SL_TARGET_ADDRESS, true},
        {"[::1]:*", SL_TARGET_ADDRESS, true},
        {"mail.test:2*", SL_TARGET_ADDRESS},
        {"*.test:25", SL_TARGET_ADDRESS},
    };
    for (size_t i = 0; i < SL_COUNT(cases); i++) {
        sl_error error;
        assert_int_equal(
            sl_target_check_pattern(&error, cases[i].kind, sl_str_of(cases[i].pattern)),
            cases[i].is_canonical);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(urls), cmocka_unit_test(paths),
                                       cmocka_unit_test(addresses), cmocka_unit_test(stars)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
