/* Patterns: the table matcher against RE2, alphabets, the cache, and the reasons for refusal. */
#include <stdio.h>
#include <unistr.h>

#include "json_support.h"
#include "value/regex.h"
#include "value/regex/cache.h"

static sl_value string_of(fixture *f, sl_str text) {
    sl_value string;
    assert_true(sl_string_new(&f->cx, text, &string));
    return string;
}

/* Gives the JSON of the result, or NULL on failure. */
static const char *replaced(fixture *f, sl_str subject, sl_str pattern, sl_str with) {
    sl_value arguments[] = {string_of(f, subject), string_of(f, pattern), string_of(f, with)},
             result;
    bool ok = sl_regex_replace(&f->cx, arguments[0], arguments[1], arguments[2], &result);
    for (size_t i = 0; i < SL_COUNT(arguments); i++)
        sl_release(&f->cx, arguments[i]);
    return ok ? written(f, result) : NULL;
}

static void write_row_of_classes(fixture *f, sl_buf *pattern) {
    static const char *const classes[] = {"a", "b", "[ab]", "[^a]", "\\d", "\\w", "\\s", ".", "é"};
    static const char *const repeats[] = {"", "", "*", "+", "?", "{2}", "{1,3}", "{2,}", "{0}"};
    sl_buf_add_cstr(pattern, below(f, 5) ? "" : "^");
    for (uint32_t left = below(f, 5); left > 0; left--) {
        const char *class = PICK(f, classes), *count = PICK(f, repeats);
        sl_buf_printf(pattern, below(f, 3) ? "%s%s" : "(%s%s)", class, count);
    }
    sl_buf_add_cstr(pattern, below(f, 5) ? "" : "$");
}

/* An alternative that never matches keeps a pattern from being a chain. */
static void chains_agree_with_re2(void **state) {
    static const char *const letters[] = {"a", "a", "b", "1", " ", "\n", "é", "日"};
    fixture *f = *state;
    sl_buf plain = {0}, forced = {0}, by_chain = {0};
    size_t chain_count = 0;
    for (size_t round = 0; round < 600; round++) {
        plain.length = forced.length = 0;
        write_row_of_classes(f, &plain);
        sl_buf_printf(&forced, "%s|[^\\s\\S]", sl_buf_cstr(&plain));
        for (size_t subject = 0; subject < 6; subject++) {
            f->text.length = by_chain.length = 0;
            for (uint32_t left = below(f, 16); left > 0; left--)
                repeat(&f->text, letters[below(f, subject % 2 ? 6 : 8)], below(f, 20) ? 1 : 90);
            sl_str text = sl_buf_str(&f->text), with = SL_STR("<$0,$1,$2,$3>");
            sl_buf_add_cstr(&by_chain, replaced(f, text, sl_buf_str(&plain), with));
            if (strcmp(sl_buf_cstr(&by_chain), replaced(f, text, sl_buf_str(&forced), with)) != 0)
                fail_msg("%s differs on \"%s\"", sl_buf_cstr(&plain), sl_buf_cstr(&f->text));
        }
        sl_re_pattern *pattern = sl_re_pattern_of(&f->cx, sl_buf_str(&plain));
        chain_count += sl_re_program_of(&f->cx, pattern, true)->is_chain;
    }
    assert_in_range(chain_count, 300, 590);
    sl_buf_free(&plain);
    sl_buf_free(&forced);
    sl_buf_free(&by_chain);
}

static void add_ideographs(sl_buf *out, size_t first, size_t count) {
    for (size_t i = first; i < first + count; i++) {
        uint8_t bytes[4];
        int length = u8_uctomb(bytes, (ucs4_t)(0x4E00 + i), sizeof bytes);
        sl_buf_add(out, (sl_str){(const char *)bytes, (size_t)length});
    }
}

/* What earlier subjects left in an alphabet never makes a later one fail. */
static void a_full_alphabet_starts_again_or_refuses(void **state) {
    fixture *f = *state;
    sl_buf pattern = {0};
    sl_buf_add_cstr(&pattern, "\\b\\w+\\b|");
    add_ideographs(&pattern, 0, 200);
    for (size_t first = 0; first < 189; first += 63) {
        f->text.length = 0;
        add_ideographs(&f->text, first, 63);
        assert_string_equal(replaced(f, sl_buf_str(&f->text), sl_buf_str(&pattern), SL_STR("x")),
                            "\"x\"");
    }
    add_ideographs(&f->text, 0, 100);
    assert_failed(f, replaced(f, sl_buf_str(&f->text), sl_buf_str(&pattern), SL_STR("x")),
                  SL_FAULT_PATTERN, "more than 63 word characters");
    sl_buf_free(&pattern);
}

static void characters_that_a_pattern_treats_alike_share_a_symbol(void **state) {
    fixture *f = *state;
    add_ideographs(&f->text, 0, 5000);
    assert_string_equal(replaced(f, sl_buf_str(&f->text), SL_STR("\\b\\p{Han}+\\b"), SL_STR("x")),
                        "\"x\"");
}

static void the_cache_outlasts_many_patterns(void **state) {
    fixture *f = *state;
    for (size_t i = 0; i < 1200; i++) {
        char subject[32];
        snprintf(subject, sizeof subject, "<%zu>", i % 600);
        f->text.length = 0;
        sl_buf_printf(&f->text, "same start|%s|same ending", subject);
        assert_string_equal(replaced(f, sl_str_of(subject), sl_buf_str(&f->text), SL_STR("x")),
                            "\"x\"");
    }
}

static void every_limit_is_met_cleanly(void **state) {
    fixture *f = *state;
    repeat(&f->text, "<é> ", 100);
    for (int64_t limit = 2000; limit < 100000; limit += limit / 4) {
        for (int is_memory = 0; is_memory < 2; is_memory++) {
            sl_ctx_limit(&f->cx, is_memory ? INT64_MAX : limit, is_memory ? limit / 2 : INT64_MAX);
            int64_t bytes_left = f->cx.bytes_left;
            sl_value subject = string_of(f, sl_buf_str(&f->text)), result = {0};
            if (!sl_regex_replace(&f->cx, subject, sl_short(SL_STR("<(.+?)>")),
                                  sl_short(SL_STR("$0$0$1$$$$$0$1")), &result))
                assert_int_equal(f->cx.error.fault, SL_FAULT_LIMIT);
            sl_release(&f->cx, result);
            sl_release(&f->cx, subject);
            assert_int_equal(f->cx.bytes_left, bytes_left);
        }
    }
}

static void refusals_give_the_place_and_the_way_out(void **state) {
    static const char *const rows[][2] = {
        {"é(?=b)", "invalid pattern `é(?=b)`: `(?=` at character 2 is lookaround"},
        {"(a)\\1", "`\\1` at character 4 is a backreference"},
        {"a(b", "`(b` at character 2 has no closing )"},
        {"+1", "`+` at character 1 has nothing to repeat"},
        {"[\\w-.]", "write \\- for a hyphen"},
        {"{\"a\"}", "put a backslash before it"},
        {"a{,3}", "write {n}, {n,} or {n,m}"},
        {"a\\Z", "write \\z"},
        {"(ab){1001}", "repeats a group more than 1000 times"},
        {"[a&&b]", "`&&` at character 3 is an operation on classes"}};
    fixture *f = *state;
    for (size_t i = 0; i < SL_COUNT(rows); i++)
        assert_failed(f, sl_regex_check(&f->cx.error, &f->workspace, sl_str_of(rows[i][0])),
                      SL_FAULT_PATTERN, rows[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JSON_TEST(chains_agree_with_re2),
        JSON_TEST(a_full_alphabet_starts_again_or_refuses),
        JSON_TEST(characters_that_a_pattern_treats_alike_share_a_symbol),
        JSON_TEST(the_cache_outlasts_many_patterns),
        JSON_TEST(every_limit_is_met_cleanly),
        JSON_TEST(refusals_give_the_place_and_the_way_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
