/* syntax_support.h: what the tests of the two parsers share. */
#ifndef SL_TESTS_SYNTAX_SUPPORT_H
#define SL_TESTS_SYNTAX_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/diag.h"

typedef struct fixture {
    sl_arena arena;
    sl_source source;
    sl_diags diags;
    sl_buf text, out;
} fixture;

static inline int set_up(void **state) {
    *state = test_calloc(1, sizeof(fixture));
    return 0;
}

static inline int tear_down(void **state) {
    fixture *f = *state;
    sl_arena_free(&f->arena);
    free((void *)f->source.text.bytes);
    sl_buf_free(&f->text);
    sl_buf_free(&f->out);
    test_free(f);
    return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

/* The text gets an allocation of its exact size, so that a read past its end is caught. */
static inline void start_afresh(fixture *f, sl_str text) {
    char *exact = memcpy(malloc(text.length + !text.length), text.bytes, text.length);
    free((void *)f->source.text.bytes);
    f->source = (sl_source){"test", {exact, text.length}};
    sl_arena_free(&f->arena);
    f->diags = (sl_diags){&f->arena};
}

#endif
