/* json_support.h: what the tests of the JSON reader and writers share. */
#ifndef SL_TESTS_JSON_SUPPORT_H
#define SL_TESTS_JSON_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "value/json.h"

typedef struct fixture {
    sl_workspace workspace;
    sl_ctx cx;
    sl_buf text, written;
    uint64_t seed;
} fixture;

static inline int set_up(void **state) {
    fixture *f = *state = calloc(1, sizeof(fixture));
    sl_ctx_init(&f->cx, &f->workspace);
    f->seed = 1;
    return 0;
}

static inline int tear_down(void **state) {
    fixture *f = *state;
    sl_buf_free(&f->text);
    sl_buf_free(&f->written);
    sl_ctx_destroy(&f->cx);
    sl_workspace_free(&f->workspace);
    free(f);
    return 0;
}

#define JSON_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

static inline uint32_t below(fixture *f, uint32_t bound) {
    f->seed = f->seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(f->seed >> 33) % bound;
}

#define PICK(f, array) ((array)[below(f, SL_COUNT(array))])

static inline void repeat(sl_buf *buf, const char *piece, size_t times) {
    while (times-- > 0)
        sl_buf_add_cstr(buf, piece);
}

static inline sl_value parsed(fixture *f, sl_str text) {
    sl_value value = {0};
    if (!sl_json_read(&f->cx, text, 0, &value))
        fail_msg("%.*s: %s", SL_STR_ARG(sl_str_clip(text, 200)), f->cx.error.message);
    return value;
}

/* Takes the value. The text lasts until the next call. */
static inline const char *written(fixture *f, sl_value value) {
    f->written.length = 0;
    assert_true(sl_json_write(&f->cx, &f->written, value));
    sl_release(&f->cx, value);
    return sl_buf_cstr(&f->written);
}

static inline void assert_failed(fixture *f, bool ok, sl_fault fault, const char *message_part) {
    assert_false(ok);
    assert_int_equal(f->cx.error.fault, fault);
    if (!strstr(f->cx.error.message, message_part))
        fail_msg("\"%s\" lacks \"%s\"", f->cx.error.message, message_part);
}

#endif
