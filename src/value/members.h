/* members.h: small Objects whose keys are written out in C. */
#ifndef SL_VALUE_MEMBERS_H
#define SL_VALUE_MEMBERS_H

#include "value/value.h"

/* Borrows `value`, or else `text`, which is UTF-8. With neither, the member is left out. */
typedef struct sl_member {
    const char *key;
    sl_value value;
    sl_str text;
} sl_member;

enum {
    SL_MEMBERS_MAX = 8
};

/* A list of members, in any order. It ends at the first that has no key. */
#define SL_MEMBERS(...) ((const sl_member[SL_MEMBERS_MAX + 1]){__VA_ARGS__})

static inline bool sl_member_is_given(const sl_member *member) {
    return member->value.head != SL_TAG_UNSET || member->text.bytes;
}

bool sl_object_of(sl_ctx *cx, const sl_member *members, sl_value *out);

/* Borrowed; none if it is absent, or if `object` is of another kind. */
static inline sl_value sl_member_value(sl_value object, const char *key) {
    const sl_value *found = sl_object_get(object, sl_str_of(key));
    return found ? *found : (sl_value){0};
}

/* Likewise the text of a String member, whose `bytes` is NULL if there is no such member. */
static inline sl_str sl_member_text(sl_value object, const char *key) {
    const sl_value *found = sl_object_get(object, sl_str_of(key));
    return found && sl_is_string(*found) ? sl_string_of(found) : (sl_str){0};
}

#endif
