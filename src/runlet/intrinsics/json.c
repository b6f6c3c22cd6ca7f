/* json.c: the intrinsics that read and write JSON. */
#include "value/json.h"

#include "runlet/intrinsics/functions.h"

RL_DEFINE(json_parse) {
    if (sl_json_read(cx, sl_string_of(&arguments[0]), SL_JSON_ROUNDED, out))
        return true;
    return cx->error.fault == SL_FAULT_JSON &&
           sl_fail(cx, SL_FAULT_JSON, "json.parse cannot read %s: %s",
                   sl_describe(arguments[0]).text, cx->error.message);
}

RL_DEFINE(json_encode) {
    return sl_json_encode(cx, arguments[0], out);
}
