/* writes.h: an account, of a fixed size, of the calls that a run sent to tools that are not pure.
 * A zeroed one is empty. */
#ifndef SL_EFFECT_WRITES_H
#define SL_EFFECT_WRITES_H

#include "base/buf.h"
#include "effect/tool.h"

enum {
    SL_WRITES_LISTED = 10,
    SL_WRITE_PREVIEW_SIZE = 320
};

typedef enum sl_write_state {
    SL_WRITE_UNKNOWN,
    SL_WRITE_SUCCEEDED,
    SL_WRITE_FAILED,
    SL_WRITE_UNSENT /* takes it out of the account */
} sl_write_state;

typedef struct sl_write {
    int64_t serial;
    const sl_tool *tool;
    sl_write_state state;
    char arguments[SL_WRITE_PREVIEW_SIZE];
} sl_write;

typedef struct sl_writes {
    int64_t count, succeeded;
    size_t listed;
    sl_write first[SL_WRITES_LISTED];
} sl_writes;

/* `serial` tells the write from the others of its run. Each is settled once at most. */
void sl_writes_add(sl_writes *writes, int64_t serial, const sl_call *call);
void sl_writes_settle(sl_writes *writes, int64_t serial, sl_write_state state);

/* Appends about `limit` bytes of JSON at most. A long field is cut, so that it hides no other. */
void sl_preview_arguments(sl_buf *out, const sl_value *arguments, size_t count, size_t limit);

#endif
