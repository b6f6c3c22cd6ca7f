/* The table of intrinsics against its page of the manual, and times against the C library. */
#include <time.h>

#include "json_support.h"
#include "os/file.h"
#include "runlet/intrinsics/intrinsics.h"

static bool call(fixture *f, const char *name, const sl_value *arguments, size_t count,
                 sl_value *out) {
    return rl_intrinsic_find(sl_str_of(name))->call(&f->cx, arguments, count, out);
}

static void the_manual_lists_every_signature(void **state) {
    fixture *f = *state;
    sl_file page;
    assert_true(sl_file_read(&f->cx.error, "docs/intrinsics.md", &page));
    assert_int_equal(rl_intrinsic_count, 28);
    for (const sl_native *row = rl_intrinsics; row < rl_intrinsics + rl_intrinsic_count; row++) {
        assert_ptr_equal(rl_intrinsic_find(sl_str_of(row->name)), row);
        f->text.length = 0;
        sl_buf_printf(&f->text, "| `%s(", row->name);
        for (size_t i = 0; i < row->parameter_count; i++) {
            assert_non_null(row->parameters[i]);
            sl_buf_printf(&f->text, "%s%s%s", i > 0 ? ", " : "", row->parameter_names[i],
                          i < row->required_count ? "" : "?");
        }
        sl_buf_add_cstr(&f->text, ")` |");
        if (!memmem(page.text.bytes, page.text.length, f->text.bytes, f->text.length))
            fail_msg("docs/intrinsics.md lacks %s", sl_buf_cstr(&f->text));
    }
    sl_file_free(&page);
    assert_null(rl_intrinsic_find(SL_STR("text")));
    assert_null(rl_intrinsic_find(SL_STR("")));
}

static void times_agree_with_gmtime_and_read_back(void **state) {
    const time_t first = -62167219200, last = 253402300799;
    fixture *f = *state;
    for (time_t second = first; second <= last; second += below(f, 100 * 86400)) {
        int fraction = below(f, 2) ? 0 : (int)below(f, 1000);
        struct tm parts;
        gmtime_r(&second, &parts);
        f->text.length = 0;
        sl_buf_printf(&f->text, "\"%04d-%02d-%02dT%02d:%02d:%02d", parts.tm_year + 1900,
                      parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
        if (fraction)
            sl_buf_printf(&f->text, ".%03d", fraction);
        sl_buf_add_cstr(&f->text, "Z\"");

        sl_value ms = sl_integer(second * 1000 + fraction), text, again;
        assert_true(call(f, "time.format", &ms, 1, &text));
        assert_true(call(f, "time.parse", &text, 1, &again));
        assert_int_equal(again.as.integer, ms.as.integer);
        assert_string_equal(written(f, text), sl_buf_cstr(&f->text));
    }
}

static void failures_show_the_value_and_what_is_accepted(void **state) {
    static const struct {
        const char *name, *arguments;
        sl_fault fault;
        const char *message;
    } rows[] = {
        {"list.sort", "[[1, \"2\"]]", SL_FAULT_OPERAND,
         "element 1 is the String \"2\", and earlier ones are numbers"},
        {"list.sort", "[[{\"a\": 1}]]", SL_FAULT_OPERAND, "use list.sort_by"},
        {"list.sort_by", "[[], \"a\", \"up\"]", SL_FAULT_OPERAND,
         "\"asc\" or \"desc\", not the String \"up\""},
        {"number.parse", "[\"12px\"]", SL_FAULT_DECIMAL, "\"12px\": it takes a plain decimal"},
        {"time.parse", "[\"2023-02-30\"]", SL_FAULT_TIME,
         "\"2023-02-30\": the calendar has no such date"},
        {"time.parse", "[\"2023-02-03T04:05:06\"]", SL_FAULT_TIME, "does not end in Z"},
        {"json.parse", "[\"[1,]\"]", SL_FAULT_JSON, "cannot read the String \"[1,]\": "}};
    fixture *f = *state;
    for (size_t i = 0; i < SL_COUNT(rows); i++) {
        sl_value arguments = parsed(f, sl_str_of(rows[i].arguments)), result;
        bool ok = call(f, rows[i].name, sl_list_items(arguments), sl_length(arguments), &result);
        assert_failed(f, ok, rows[i].fault, rows[i].message);
        sl_release(&f->cx, arguments);
    }
}

static void note_hint(sl_ctx *cx, sl_hint hint, const char *message) {
    assert_int_equal(hint, SL_HINT_SORT_PATH_ABSENT);
    sl_buf_add_cstr(&SL_CONTAINER_OF(cx, fixture, cx)->text, message);
}

static void an_absent_sort_path_names_the_keys_where_it_ends(void **state) {
    fixture *f = *state;
    f->cx.on_hint = note_hint;
    sl_value arguments = parsed(f, SL_STR("[[1, {\"a\": {\"b\": 1, \"c\": 2}}], \"a.x\"]")), result;
    assert_true(call(f, "list.sort_by", sl_list_items(arguments), 2, &result));
    assert_non_null(
        strstr(sl_buf_cstr(&f->text), "the path \"a.x\"; the keys present are \"b\", \"c\""));
    sl_release(&f->cx, result);
    sl_release(&f->cx, arguments);
}

int main(void) {
    const struct CMUnitTest tests[] = {JSON_TEST(the_manual_lists_every_signature),
                                       JSON_TEST(times_agree_with_gmtime_and_read_back),
                                       JSON_TEST(failures_show_the_value_and_what_is_accepted),
                                       JSON_TEST(an_absent_sort_path_names_the_keys_where_it_ends)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
