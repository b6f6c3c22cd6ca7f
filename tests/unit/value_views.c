/* Views of shared storage must behave as the immutable values that they stand for. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

#include <cmocka.h>

#include "value/json.h"
#include "value/map.h"
#include "value/typed.h"

enum {
    VERSIONS = 6,
    KEYS = 700,
    ROUNDS = 6000
};

typedef struct fixture {
    sl_workspace workspace;
    sl_ctx cx;
    uint64_t random;
    int64_t (*integer_key)(int64_t number); /* rising; NULL for text keys */
} fixture;

static int set_up(void **state) {
    fixture *f = *state = calloc(1, sizeof *f);
    sl_ctx_init(&f->cx, &f->workspace);
    f->random = 1;
    return 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    sl_ctx_destroy(&f->cx);
    sl_workspace_free(&f->workspace);
    free(f);
    return 0;
}

static size_t below(fixture *f, size_t limit) {
    f->random = f->random * 6364136223846793005U + 1442695040888963407U;
    return (f->random >> 33) % limit;
}

/* Mostly the newest version goes on, as in a fold; at times it is kept, or an old one grows. */
static void pick_versions(fixture *f, size_t *from, size_t *to) {
    *from = below(f, 200) == 0 ? below(f, VERSIONS) : 0;
    *to = below(f, 100) == 0 ? below(f, VERSIONS) : *from;
}

static sl_value numbered_key(fixture *f, size_t number) {
    if (f->integer_key)
        return sl_map_key(sl_integer(f->integer_key((int64_t)number)));
    char text[64];
    sl_value key;
    snprintf(text, sizeof text, number % 3 ? "k%04zu" : "k%04zu, too long to be short", number);
    assert_true(sl_string_new(&f->cx, sl_str_of(text), &key));
    return key;
}

static void assert_object_is(fixture *f, sl_value object, const int *model) {
    sl_entries entries;
    size_t seen = 0;
    assert_true(sl_entries_open(&f->cx, object, &entries));
    for (size_t i = 0; i < KEYS; i++) {
        sl_value key = numbered_key(f, i);
        const sl_value *found = sl_object_find(object, key);
        assert_int_equal(found ? found->as.integer : 0, model[i]);
        if (found) {
            assert_true(sl_string_equal(entries.keys[seen], key));
            assert_int_equal(entries.values[seen++].as.integer, model[i]);
        }
        sl_release(&f->cx, key);
    }
    assert_int_equal(entries.count, seen);
    assert_int_equal(sl_object_count(object), seen);
    sl_entries_close(&f->cx, &entries);
}

static void every_version_of_a_dictionary_keeps_its_entries(void **state) {
    fixture *f = *state;
    static int models[VERSIONS][KEYS];
    sl_value versions[VERSIONS];
    memset(models, 0, sizeof models);
    for (size_t i = 0; i < VERSIONS; i++)
        versions[i] = sl_empty_object();
    for (int round = 1; round <= ROUNDS; round++) {
        size_t from, to, number = below(f, below(f, 2) ? 3 : 1 + round / 8 % KEYS);
        pick_versions(f, &from, &to);
        sl_value key = numbered_key(f, number), value = sl_integer(round), grown = {0};
        sl_value *out = below(f, 4) ? &grown : &versions[to];
        /* Stretches in which the keys grow take turns with those that remove nearly all. */
        bool removes = below(f, 20) < (round / 1000 % 3 == 2 ? 19U : 3U);
        assert_true(removes ? sl_op_map_remove(&f->cx, out, &versions[from], &key)
                            : sl_op_put(&f->cx, out, &versions[from], &key, &value));
        if (grown.head)
            sl_assign(&f->cx, &versions[to], grown);
        memmove(models[to], models[from], sizeof models[0]);
        models[to][number] = removes ? 0 : round;
        sl_release(&f->cx, key);
        for (size_t i = 0; round % 100 == 0 && i < VERSIONS; i++)
            assert_object_is(f, versions[i], models[i]);
    }
    for (size_t i = 0; i < VERSIONS; i++)
        sl_release(&f->cx, versions[i]);
}

static int64_t dense(int64_t number) {
    return number - KEYS / 2;
}

static int64_t strided(int64_t number) {
    return 1000003 + number * 7919;
}

static int64_t colliding(int64_t number) {
    return number << 32;
}

static int64_t colliding_later(int64_t number) {
    return number < KEYS / 4 ? number : number << 12;
}

static void so_does_one_of_integers_however_they_crowd_its_index(void **state) {
    int64_t (*const spacings[])(int64_t) = {dense, strided, colliding, colliding_later};
    for (size_t i = 0; i < SL_COUNT(spacings); i++) {
        ((fixture *)*state)->integer_key = spacings[i];
        every_version_of_a_dictionary_keeps_its_entries(state);
    }
}

static void a_dictionary_that_is_emptied_leaves_its_old_views_whole(void **state) {
    fixture *f = *state;
    static int models[VERSIONS][KEYS], model[KEYS];
    sl_value versions[VERSIONS] = {{0}}, object = sl_empty_object();
    for (size_t round = 0; round < 2 * KEYS; round++) {
        size_t number = round % KEYS, version = round * VERSIONS / (2 * KEYS);
        sl_value key = numbered_key(f, number);
        assert_true(round < KEYS ? sl_object_put(&f->cx, &object, key, sl_integer(1))
                                 : sl_object_remove(&f->cx, &object, key));
        model[number] = round < KEYS;
        sl_assign(&f->cx, &versions[version], sl_retain(object));
        memcpy(models[version], model, sizeof model);
        sl_release(&f->cx, key);
    }
    sl_release(&f->cx, object);
    for (size_t i = 0; i < VERSIONS; i++) {
        assert_object_is(f, versions[i], models[i]);
        sl_release(&f->cx, versions[i]);
    }
}

static void every_version_of_a_list_or_string_keeps_its_items(void **state) {
    fixture *f = *state;
    static char models[VERSIONS][ROUNDS + 1];
    sl_value lists[VERSIONS], strings[VERSIONS];
    for (size_t i = 0; i < VERSIONS; i++) {
        lists[i] = sl_empty_list();
        strings[i] = sl_short(SL_STR(""));
    }
    for (int round = 1; round <= ROUNDS; round++) {
        size_t from, to;
        pick_versions(f, &from, &to);
        char letter = (char)('a' + below(f, 26));
        sl_value item = sl_short((sl_str){&letter, 1});
        memmove(models[to], models[from], sizeof models[0]);
        if (round / 500 % 2 == (below(f, 100) == 0)) {
            assert_true(sl_op_append(&f->cx, &lists[to], &lists[from], &item));
            assert_true(sl_op_add(&f->cx, &strings[to], &strings[from], &item));
            models[to][strlen(models[to])] = letter;
        } else {
            sl_value single;
            assert_true(sl_list_take(&f->cx, &item, 1, &single));
            assert_true(sl_op_add(&f->cx, &lists[to], &single, &lists[from]));
            assert_true(sl_op_add(&f->cx, &strings[to], &item, &strings[from]));
            sl_release(&f->cx, single);
            memmove(models[to] + 1, models[to], ROUNDS);
            models[to][0] = letter;
        }
        for (size_t i = 0; (round < 40 || round % 100 == 0) && i < VERSIONS; i++) {
            assert_true(sl_str_equal(sl_string_of(&strings[i]), sl_str_of(models[i])));
            assert_int_equal(sl_length(lists[i]), strlen(models[i]));
            for (size_t at = 0; models[i][at]; at++)
                assert_int_equal(sl_string_of(&sl_list_items(lists[i])[at]).bytes[0],
                                 models[i][at]);
        }
    }
    for (size_t i = 0; i < VERSIONS; i++) {
        sl_release(&f->cx, lists[i]);
        sl_release(&f->cx, strings[i]);
    }
}

static void a_container_added_to_itself_is_still_freed(void **state) {
    fixture *f = *state;
    int64_t bytes_left = f->cx.bytes_left;
    sl_value list = sl_empty_list(), object = sl_empty_object(), key = sl_short(SL_STR("self"));
    for (int round = 0; round < 50; round++) {
        sl_value plain = sl_integer(round), wrapped = {0}, empty = sl_empty_list();
        assert_true(sl_op_append(&f->cx, &list, &list, &plain));
        assert_true(sl_op_append(&f->cx, &list, &list, &list));
        assert_true(sl_op_append(&f->cx, &wrapped, &empty, &object));
        assert_true(sl_op_put(&f->cx, &object, &object, &key, &wrapped));
        assert_true(sl_op_put(&f->cx, &object, &object, &key, &object));
        sl_release(&f->cx, wrapped);
    }
    sl_release(&f->cx, list);
    sl_release(&f->cx, object);
    assert_int_equal(f->cx.bytes_left, bytes_left);
}

static void a_million_levels_compare_and_free_without_the_stack(void **state) {
    fixture *f = *state;
    sl_value deep[2] = {sl_integer(1), sl_number(1.0)};
    for (int level = 0; level < 1000000; level++)
        for (size_t i = 0; i < 2; i++)
            assert_true(sl_list_take(&f->cx, &deep[i], 1, &deep[i]));
    bool equal = false;
    assert_true(sl_equal(&f->cx, deep[0], deep[1], &equal));
    assert_true(equal);
    sl_release(&f->cx, deep[0]);
    sl_release(&f->cx, deep[1]);
}

static void code_points_are_found_from_any_direction(void **state) {
    enum {
        COUNT = 2000
    };
    static const char *const pieces[] = {"a", "é", "語", "🚀"};
    fixture *f = *state;
    size_t offsets[COUNT + 1] = {0};
    sl_value text = sl_short(SL_STR(""));
    for (size_t count = 1; count <= COUNT; count++) {
        sl_str piece = sl_str_of(pieces[below(f, SL_COUNT(pieces))]);
        assert_true(sl_string_append(&f->cx, &text, sl_short(piece)));
        offsets[count] = offsets[count - 1] + piece.length;
        size_t index = below(f, count + 1);
        assert_int_equal(sl_string_count(&f->cx, text), count);
        assert_int_equal(sl_string_offset(&f->cx, text, index), offsets[index]);
    }
    sl_release(&f->cx, text);
}

static void a_copy_outlives_its_source(void **state) {
    fixture *f = *state;
    sl_str json = SL_STR("{\"a key of more than fifteen bytes\":[1,2.5,{\"b\":\"text that is not "
                         "short\"}],\"id\":123456789012345678901234567890}");
    sl_ctx source;
    sl_value original, copy;
    sl_ctx_init(&source, &f->workspace);
    assert_true(sl_json_read(&source, json, 0, &original));
    assert_true(sl_copy(&f->cx, original, &copy));
    sl_release(&source, original);
    sl_ctx_destroy(&source);
    sl_buf out = {0};
    assert_true(sl_json_write(&f->cx, &out, copy));
    assert_true(sl_str_equal(sl_buf_str(&out), json));
    sl_buf_free(&out);
    sl_release(&f->cx, copy);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_version_of_a_dictionary_keeps_its_entries),
        TEST(so_does_one_of_integers_however_they_crowd_its_index),
        TEST(a_dictionary_that_is_emptied_leaves_its_old_views_whole),
        TEST(every_version_of_a_list_or_string_keeps_its_items),
        TEST(a_container_added_to_itself_is_still_freed),
        TEST(a_million_levels_compare_and_free_without_the_stack),
        TEST(code_points_are_found_from_any_direction),
        TEST(a_copy_outlives_its_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
