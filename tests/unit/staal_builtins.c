/* The table of built-ins against its page of the manual, seeded round trips, and limits. */
#include <stdio.h>
#include <time.h>

#include "json_support.h"
#include "os/file.h"
#include "staal/builtins/builtins.h"

/* Takes the arguments. None of the built-ins called here looks at its first argument's type. */
#define TRY_CALL(f, id, out, ...)                                                                  \
    try_call(f, ST_BUILTIN_##id, (sl_value[]){__VA_ARGS__, {0}},                                   \
             sizeof((sl_value[]){__VA_ARGS__}) / sizeof(sl_value), out)
#define CALL(f, id, ...) checked(f, TRY_CALL(f, id, &result, __VA_ARGS__), &result)

static bool try_call(fixture *f, st_builtin builtin, const sl_value *arguments, size_t count,
                     sl_value *out) {
    sl_value result;
    bool ok = st_builtin_code(builtin)(&f->cx, arguments, count + 1, &result);
    for (size_t i = 0; i < count; i++)
        sl_release(&f->cx, arguments[i]);
    if (ok)
        *out = result;
    return ok;
}

static sl_value checked(fixture *f, bool ok, const sl_value *result) {
    if (!ok)
        fail_msg("%s", f->cx.error.message);
    return *result;
}

static sl_value string(fixture *f, sl_str text) {
    sl_value value;
    assert_true(sl_string_new(&f->cx, text, &value));
    return value;
}

static sl_value repeated(fixture *f, const char *piece, size_t times) {
    size_t width = strlen(piece);
    sl_value value;
    char *bytes = sl_string_open(&f->cx, width * times, &value);
    for (size_t i = 0; i < width * times; i++)
        bytes[i] = piece[i % width];
    sl_string_close(&f->cx, &value, width * times);
    return value;
}

static sl_value text(fixture *f, const char *terminated) {
    return repeated(f, terminated, 1);
}

/* Takes the value. */
static void assert_text(fixture *f, sl_value value, sl_str expected) {
    assert_true(sl_is_string(value) && sl_str_equal(sl_string_of(&value), expected));
    sl_release(&f->cx, value);
}

static void the_manual_lists_every_row(void **state) {
    fixture *f = *state;
    sl_file page;
    assert_true(sl_file_read(&f->cx.error, "docs/staal/builtins.md", &page));
    for (st_builtin builtin = 0; builtin < ST_BUILTINS; builtin++) {
        const st_builtin_row *row = &st_builtins[builtin];
        assert_int_equal(st_builtin_find(sl_str_of(row->name)), builtin);
        if (row->mark == ST_MARK_HIGHER || row->mark == ST_MARK_IMPURE)
            assert_null(st_builtin_code(builtin));
        f->text.length = 0;
        sl_buf_printf(&f->text, "\n| `%s(", row->name);
        const char *line = memmem(page.text.bytes, page.text.length, f->text.bytes, f->text.length);
        if (!line)
            fail_msg("docs/staal/builtins.md lacks %s", row->name);
        static const char *const marks[] = {"` | |", "` | F |", "` | H |", "` | X |"};
        assert_true(
            sl_str_starts_with(sl_str_of(strstr(line, "` |")), sl_str_of(marks[row->mark])));
    }
    sl_file_free(&page);
    assert_int_equal(st_builtin_find(SL_STR("le")), ST_BUILTINS);
    assert_int_equal(st_builtin_find(SL_STR("")), ST_BUILTINS);
}

static sl_str random_text(fixture *f, const char *const *pieces, uint32_t count, uint32_t most) {
    f->text.length = 0;
    for (uint32_t left = below(f, most + 1); left > 0; left--)
        sl_buf_add_cstr(&f->text, pieces[below(f, count)]);
    return sl_buf_str(&f->text);
}

static void encodings_and_splits_come_back(void **state) {
    static const char *const pieces[] = {"a", "aa", "?", "\x7f", "é", "€", "🐟", "\n", ","};
    fixture *f = *state;
    sl_value result;
    for (int round = 0; round < 2000; round++) {
        sl_str plain = random_text(f, pieces, SL_COUNT(pieces), 24);
        assert_text(f, CALL(f, BASE64_DECODE, CALL(f, BASE64_ENCODE, string(f, plain))), plain);
        assert_text(f, CALL(f, HEX_DECODE, CALL(f, HEX_ENCODE, string(f, plain))), plain);
        sl_value at = text(f, PICK(f, pieces));
        assert_text(f, CALL(f, JOIN, CALL(f, SPLIT, string(f, plain), at, sl_integer(99)), at),
                    plain);
    }
}

static void base64_decodes_only_what_it_would_write(void **state) {
    static const char *const pieces[] = {"A", "Q", "YW", "Jj", "=", "==", " ", "\n", "-", "é"};
    fixture *f = *state;
    sl_value result;
    int accepted = 0;
    for (int round = 0; round < 20000; round++) {
        sl_str encoded = random_text(f, pieces, SL_COUNT(pieces), 6);
        sl_value decoded = CALL(f, BASE64_DECODE, string(f, encoded));
        if (!sl_is_null(decoded))
            assert_text(f, CALL(f, BASE64_ENCODE, decoded), encoded);
        accepted += !sl_is_null(decoded) && encoded.length > 0;
    }
    assert_true(accepted > 50);
}

static void times_agree_with_the_c_library_and_come_back(void **state) {
    const time_t first = -62167219200, last = 253402300799;
    fixture *f = *state;
    sl_value result;
    for (time_t second = first; second <= last; second += below(f, 700 * 86400)) {
        struct tm at;
        gmtime_r(&second, &at);
        int year = at.tm_year + 1900, month = at.tm_mon + 1, fraction = (int)below(f, 1000);
        sl_value ms = sl_integer(second * 1000 + fraction);
        char expected[96];
        snprintf(expected, sizeof expected, "%04d-%02d-%02dT%02d:%02d:%02d.%03dZ", year, month,
                 at.tm_mday, at.tm_hour, at.tm_min, at.tm_sec, fraction);
        assert_text(f, CALL(f, FORMAT_TIME, ms), sl_str_of(expected));
        assert_int_equal(CALL(f, PARSE_TIME, text(f, expected)).as.integer, ms.as.integer);
        assert_int_equal(CALL(f, WEEKDAY, ms).as.integer, at.tm_wday ? at.tm_wday : 7);
        CALL(f, MAKE_TIME, sl_integer(year), sl_integer(month), sl_integer(at.tm_mday),
             sl_integer(at.tm_hour), sl_integer(at.tm_min), sl_integer(at.tm_sec));
        assert_int_equal(result.as.integer, second * 1000);
        snprintf(expected, sizeof expected, "[%d,%d,%d]", year, month, at.tm_mday);
        assert_string_equal(written(f, CALL(f, DATE_PARTS, ms)), expected);
        snprintf(expected, sizeof expected, "[%d,%d,%d,%d]", at.tm_hour, at.tm_min, at.tm_sec,
                 fraction);
        assert_string_equal(written(f, CALL(f, TIME_PARTS, ms)), expected);
    }
}

static void a_long_result_fails_before_it_is_built(void **state) {
    fixture *f = *state;
    sl_value result, list, half = repeated(f, " ", ST_TEXT_MAX / 2);
    sl_value more = repeated(f, " ", ST_TEXT_MAX / 4 * 3 + 1);
    assert_true(sl_list_take(&f->cx, (sl_value[]){sl_retain(half), sl_retain(half)}, 2, &list));
    CALL(f, JOIN, sl_retain(list), text(f, ""));
    assert_int_equal(sl_length(result), ST_TEXT_MAX);
    sl_release(&f->cx, result);

    sl_ctx_limit(&f->cx, INT64_MAX, f->cx.max_memory_bytes - f->cx.bytes_left + 4096);
    assert_failed(f, TRY_CALL(f, JOIN, &result, list, text(f, ",")), SL_FAULT_OVERFLOW,
                  "join would give at least 16777217 bytes");
    assert_failed(f, TRY_CALL(f, REPLACE, &result, text(f, "aaa"), text(f, "a"), sl_retain(half)),
                  SL_FAULT_OVERFLOW, "replace would give at least 25165824 bytes");
    assert_failed(f, TRY_CALL(f, BASE64_ENCODE, &result, sl_retain(more)), SL_FAULT_OVERFLOW,
                  "16777220");
    assert_failed(f, TRY_CALL(f, HEX_ENCODE, &result, more), SL_FAULT_OVERFLOW, "hex_encode");
    assert_failed(f, TRY_CALL(f, URL_SEGMENT, &result, sl_retain(half)), SL_FAULT_OVERFLOW,
                  "url_segment");
    assert_failed(f, TRY_CALL(f, SPLIT, &result, half, text(f, "  "), sl_integer(9)),
                  SL_FAULT_OUT_OF_RANGE, "gives 4194305 parts, more than its bound of 9");
}

static void a_list_used_as_a_stack_is_not_copied(void **state) {
    enum {
        HEIGHT = 20000
    };
    fixture *f = *state;
    sl_value result, stack = sl_empty_list();
    sl_ctx_limit(&f->cx, 20 * HEIGHT, INT64_MAX);
    for (int i = 0; i < HEIGHT; i++) {
        assert_true(sl_list_push(&f->cx, &stack, sl_integer(i)));
        assert_true(sl_list_push(&f->cx, &stack, repeated(f, "popped", 4)));
        stack = CALL(f, SLICE, stack, sl_integer(0), sl_integer(i + 1));
    }
    sl_value whole = sl_retain(stack);
    for (int top = HEIGHT - 1; top >= 0; top--) {
        assert_int_equal(sl_list_items(stack)[top].as.integer, top);
        stack = CALL(f, SLICE, stack, sl_integer(0), sl_integer(top));
    }
    /* A push on to a shorter view leaves the longer one as it was. */
    stack = CALL(f, SLICE, sl_retain(whole), sl_integer(0), sl_integer(HEIGHT - 1));
    assert_true(sl_list_push(&f->cx, &stack, sl_integer(-1)));
    assert_int_equal(sl_list_items(whole)[HEIGHT - 1].as.integer, HEIGHT - 1);
    sl_release(&f->cx, stack);
    sl_release(&f->cx, whole);
}

static void a_secret_keeps_its_variable_and_nests_its_templates(void **state) {
    fixture *f = *state;
    sl_value result, key = parsed(f, SL_STR("[\"KEY\",\"{secret}\"]"));
    key = CALL(f, FILL_SECRET, text(f, "Bearer {secret}"), key);
    key = CALL(f, FILL_SECRET, text(f, "<{secret}>"), key);
    assert_string_equal(written(f, CALL(f, HEADER, text(f, "X-Key"), key)),
                        "[\"X-Key\",[\"KEY\",\"<Bearer {secret}>\"]]");
    key = parsed(f, SL_STR("[\"KEY\",\"secret}{secret}\"]"));
    assert_failed(f, TRY_CALL(f, FILL_SECRET, &result, text(f, "{{secret}"), key), SL_FAULT_OPERAND,
                  "\"{secret}{secret}\" has 2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JSON_TEST(the_manual_lists_every_row),
        JSON_TEST(encodings_and_splits_come_back),
        JSON_TEST(base64_decodes_only_what_it_would_write),
        JSON_TEST(times_agree_with_the_c_library_and_come_back),
        JSON_TEST(a_long_result_fails_before_it_is_built),
        JSON_TEST(a_list_used_as_a_stack_is_not_copied),
        JSON_TEST(a_secret_keeps_its_variable_and_nests_its_templates)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
