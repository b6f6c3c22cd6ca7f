/* describe.h: a value in a few words, for a failure's message. */
#ifndef SL_VALUE_DESCRIBE_H
#define SL_VALUE_DESCRIBE_H

#include "value/value.h"

typedef struct sl_description {
    char text[160];
} sl_description;

/* Such as `null`, `the Integer 7` or `the List [1,2,…`. Use it as sl_describe(value).text. */
sl_description sl_describe(sl_value value);

/* Likewise, without its kind: `7` or `[1,2,…`. */
sl_description sl_show(sl_value value);

/* Fails with SL_FAULT_NO_KEY, naming the keys that the object does have. */
bool sl_fail_no_key(sl_ctx *cx, sl_value object, sl_value key);

#endif
