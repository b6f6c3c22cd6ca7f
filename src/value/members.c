#include "value/members.h"

#include "value/storage.h"

static bool value_of(sl_ctx *cx, const sl_member *member, sl_value *out) {
    if (member->value.head == SL_TAG_UNSET)
        return sl_string_new(cx, member->text, out);
    *out = sl_retain(member->value);
    return true;
}

bool sl_object_of(sl_ctx *cx, const sl_member *members, sl_value *out) {
    sl_value keys[SL_MEMBERS_MAX] = {0}, values[SL_MEMBERS_MAX] = {0};
    size_t count = 0;
    bool ok = true;
    for (; ok && members->key; members++) {
        if (!sl_member_is_given(members))
            continue;
        ok = sl_string_new(cx, sl_str_of(members->key), &keys[count]) &&
             value_of(cx, members, &values[count]);
        count++;
    }
    if (ok)
        ok = sl_object_take(cx, keys, values, count, out);
    else
        sl_release_all(cx, values, count);
    sl_release_all(cx, keys, count);
    return ok;
}
