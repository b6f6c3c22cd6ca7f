/* The radix sort against an insertion sort that compares values. */
#include "json_support.h"
#include "value/sort.h"

enum {
    ITEMS_MAX = 700
};

typedef sl_value key_maker(fixture *f);

static sl_value small_integer(fixture *f) {
    return sl_integer((int64_t)below(f, 40) - 20);
}

static sl_value any_integer(fixture *f) {
    uint64_t magnitude = (uint64_t)1 << below(f, 64);
    return sl_integer((int64_t)((below(f, 2) ? magnitude : -magnitude) + below(f, 7) - 3));
}

/* Large Integers share their nearest double with each other and with Numbers. */
static sl_value any_numeric(fixture *f) {
    sl_value integer = any_integer(f);
    return below(f, 2) ? integer : sl_number(sl_to_double(integer) / (below(f, 2) ? 1 : 8));
}

static sl_value any_string(fixture *f) {
    static const sl_str pieces[] = {{"a", 1}, {"b", 1},       {"\0", 1},
                                    {"é", 2}, {"1234567", 7}, {"a long shared part", 18}};
    f->text.length = 0;
    for (uint32_t left = below(f, 6); left > 0; left--)
        sl_buf_add(&f->text, PICK(f, pieces));
    sl_value string;
    assert_true(sl_string_new(&f->cx, sl_buf_str(&f->text), &string));
    return string;
}

static bool goes_before(sl_value a, sl_value b, bool descending) {
    if (sl_is_null(a) || sl_is_null(b))
        return !sl_is_null(a);
    int order = sl_is_string(a) ? sl_string_compare(a, b) : sl_numeric_compare(a, b);
    return descending ? order > 0 : order < 0;
}

static void check_one_list(fixture *f, key_maker *make, size_t count, bool descending) {
    sl_value keys[ITEMS_MAX], list = sl_empty_list(), sorted;
    size_t expected[ITEMS_MAX];
    for (size_t i = 0; i < count; i++) {
        keys[i] = below(f, 10) == 0 ? sl_null() : make(f);
        assert_true(sl_list_push(&f->cx, &list, sl_integer((int64_t)i)));
        size_t at = i;
        for (; at > 0 && goes_before(keys[i], keys[expected[at - 1]], descending); at--)
            expected[at] = expected[at - 1];
        expected[at] = i;
    }
    assert_true(sl_sort(&f->cx, list, keys, descending, &sorted));
    assert_int_equal(sl_length(sorted), count);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(sl_list_items(sorted)[i].as.integer, expected[i]);
        sl_release(&f->cx, keys[i]);
    }
    sl_release(&f->cx, list);
    sl_release(&f->cx, sorted);
}

static void agrees_with_insertion_sort(void **state) {
    static key_maker *const makers[] = {small_integer, any_integer, any_numeric, any_string};
    fixture *f = *state;
    for (size_t round = 0; round < 240; round++)
        check_one_list(f, makers[round % SL_COUNT(makers)], below(f, round % 3 ? 40 : ITEMS_MAX),
                       below(f, 2));
}

static void pays_for_long_equal_keys(void **state) {
    fixture *f = *state;
    sl_value key, list = sl_empty_list(), sorted;
    repeat(&f->text, "a", 100000);
    assert_true(sl_string_new(&f->cx, sl_buf_str(&f->text), &key));
    for (size_t i = 0; i < 1000; i++)
        assert_true(sl_list_push(&f->cx, &list, sl_retain(key)));
    sl_ctx_limit(&f->cx, 1000000, INT64_MAX);
    assert_failed(f, sl_sort(&f->cx, list, sl_list_items(list), false, &sorted), SL_FAULT_LIMIT,
                  "max_steps");
    sl_release(&f->cx, list);
    sl_release(&f->cx, key);
}

int main(void) {
    const struct CMUnitTest tests[] = {JSON_TEST(agrees_with_insertion_sort),
                                       JSON_TEST(pays_for_long_equal_keys)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
