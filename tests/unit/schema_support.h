/* schema_support.h: a world in which a test makes values and schemas from JSON that is written with
 * ' for ". Include it after cmocka. */
#ifndef SL_TESTS_SCHEMA_SUPPORT_H
#define SL_TESTS_SCHEMA_SUPPORT_H

#include "value/json.h"
#include "value/schema.h"

typedef struct world {
    sl_workspace workspace;
    sl_ctx frozen, cx;
    sl_arena arena;
    sl_buf text;
} world;

static int open_world(void **state) {
    world *w = calloc(1, sizeof *w);
    assert_non_null(w);
    sl_ctx_init_frozen(&w->frozen, &w->workspace);
    sl_ctx_init(&w->cx, &w->workspace);
    *state = w;
    return 0;
}

static int close_world(void **state) {
    world *w = *state;
    sl_buf_free(&w->text);
    sl_arena_free(&w->arena);
    sl_ctx_destroy(&w->cx);
    sl_ctx_destroy(&w->frozen);
    sl_workspace_free(&w->workspace);
    free(w);
    return 0;
}

#define WORLD_TEST(test) cmocka_unit_test_setup_teardown(test, open_world, close_world)

static const char *requoted(world *w, const char *text) {
    char *copy = sl_arena_copy(&w->arena, sl_str_of(text));
    for (char *at = copy; *at; at++)
        if (*at == '\'')
            *at = '"';
    return copy;
}

static sl_value parse(world *w, const char *json) {
    sl_value value;
    if (!sl_json_read(&w->frozen, sl_str_of(requoted(w, json)), 0, &value))
        fail_msg("%s in %s", w->frozen.error.message, json);
    return value;
}

static const sl_schema *import(world *w, const char *json) {
    return sl_schema_import(&w->arena, parse(w, json));
}

static void assert_mentions(const char *message, const char *part) {
    if (!strstr(message, part))
        fail_msg("\"%s\" lacks \"%s\"", message, part);
}

#endif
