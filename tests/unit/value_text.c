/* The fast paths of case mapping against libunistring's full mapping. */
#include <unicase.h>
#include <unictype.h>
#include <unistr.h>

#include "json_support.h"
#include "value/text.h"

static void check_mapping(fixture *f, sl_str text, bool to_lower) {
    uint8_t room[256];
    size_t length = sizeof room;
    (to_lower ? u8_tolower : u8_toupper)((const uint8_t *)text.bytes, text.length, NULL, NULL, room,
                                         &length);
    sl_value string, mapped;
    assert_true(sl_string_new(&f->cx, text, &string));
    assert_true((to_lower ? sl_text_lower : sl_text_upper)(&f->cx, string, &mapped));
    if (!sl_str_equal(sl_string_of(&mapped), (sl_str){(const char *)room, length}))
        fail_msg("\"%.*s\" is mapped wrongly", SL_STR_ARG(text));
    sl_release(&f->cx, string);
    sl_release(&f->cx, mapped);
}

static void every_character_with_case_maps_in_full(void **state) {
    for (ucs4_t point = 0; point < 0x20000; point++) {
        if (!uc_is_property_cased(point))
            continue;
        uint8_t bytes[4];
        sl_str text = {(const char *)bytes, (size_t)u8_uctomb(bytes, point, sizeof bytes)};
        check_mapping(*state, text, true);
        check_mapping(*state, text, false);
    }
}

static void ascii_of_every_length_maps_by_words(void **state) {
    fixture *f = *state;
    for (size_t round = 0; round < 2000; round++) {
        f->text.length = 0;
        for (size_t left = round % 50; left > 0; left--)
            sl_buf_add_char(&f->text, (char)below(f, 128));
        check_mapping(f, sl_buf_str(&f->text), below(f, 2));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {JSON_TEST(every_character_with_case_maps_in_full),
                                       JSON_TEST(ascii_of_every_length_maps_by_words)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
