/* routine_call.h: how a language's routine takes the one path to the world.
 * Unlike a program's own calls, these are numbered by the language, and each stream replays alone.
 */
#ifndef SL_EFFECT_ROUTINE_CALL_H
#define SL_EFFECT_ROUTINE_CALL_H

#include "effect/tool.h"
#include "vm/routine.h"

/* Which failures are no answer. Their operation stays open in the journal, and it is for the
 * routine to stop its task. */
typedef enum sl_left_open {
    SL_OPEN_NEVER,
    SL_OPEN_IF_UNCERTAIN,
    SL_OPEN_IF_RETRYABLE
} sl_left_open;

typedef struct sl_operation_kind {
    const char *name; /* the journal's `op` */
    sl_left_open left_open;
    bool (*fits)(sl_value result); /* whether a recorded one has the right shape; may be NULL */
    /* Turns the tool's result into what is recorded and given. May be NULL. */
    bool (*restate)(const sl_call *call, sl_value result, sl_value *out);
} sl_operation_kind;

/* Its texts are borrowed until the task wakes. */
typedef struct sl_operation {
    const sl_operation_kind *kind;
    sl_tool *tool;
    sl_str stream;
    uint64_t n;
    sl_str key;
    sl_value body;     /* of its intent */
    sl_value argument; /* of the tool */
} sl_operation;

typedef enum sl_fate {
    SL_FATE_NEW,
    SL_FATE_REPLAYED,
    SL_FATE_REPEATED, /* it may have happened, and is safe to send again */
    SL_FATE_ALLOWED,  /* it may have happened, and an operator allows one more attempt */
    SL_FATE_IN_DOUBT
} sl_fate;

/* What sending it would do. */
sl_fate sl_operation_fate(const sl_routine_call *call, const sl_operation *operation);

/* The routine then waits, and is woken with the result or failure. Nothing is converted or checked
 * against the tool's schemas. If the tool may have acted, now or in an earlier life of the run, and
 * its answer is lost, the failure is `uncertain`. False is a fault. */
bool sl_routine_send(sl_routine_call *call, const sl_operation *operation);

#endif
