#include "vm/failure.h"

#include "vm/graph.h"

enum {
    CODE,
    MESSAGE,
    DETAILS,
    SPAN,
    RETRY_AFTER,
    NODE_AND_FLAGS,
    FIELD_COUNT
};

enum {
    RETRYABLE = 1,
    UNCERTAIN = 2,
    GRAVITY_SHIFT = 2,
    /* About what it takes to word a message and unwind. */
    STEPS_PER_FAILURE = 400
};

static sl_value pack(uint32_t high, uint32_t low) {
    return sl_tagged(SL_TAG_INTEGER, (uint64_t)high << 32 | low);
}

bool sl_failure_new(sl_ctx *cx, const sl_failure *failure, sl_value *out) {
    if (!sl_spend(cx, STEPS_PER_FAILURE))
        return false;
    uint32_t flags = (failure->retryable ? RETRYABLE : 0) | (failure->uncertain ? UNCERTAIN : 0) |
                     failure->gravity << GRAVITY_SHIFT;
    sl_value list, fields[FIELD_COUNT] = {
                       [CODE] = sl_retain(failure->code),
                       [MESSAGE] = sl_retain(failure->message),
                       [DETAILS] = sl_retain(failure->details),
                       [SPAN] = pack(failure->span.start, failure->span.end),
                       [RETRY_AFTER] = sl_integer(failure->retry_after_ms),
                       [NODE_AND_FLAGS] = pack(failure->node_id, flags),
                   };
    if (!sl_list_take(cx, fields, FIELD_COUNT, &list))
        return false;
    *out = sl_tagged(SL_TAG_FAILURE | SL_TAG_COUNTED, list.as.bits);
    return true;
}

bool sl_failure_from_text(sl_ctx *cx, sl_failure failure, sl_str code, sl_str message,
                          sl_value *out) {
    failure.code = failure.message = (sl_value){0};
    bool ok = sl_string_new(cx, code, &failure.code) &&
              sl_string_new(cx, message, &failure.message) && sl_failure_new(cx, &failure, out);
    sl_release(cx, failure.code);
    sl_release(cx, failure.message);
    return ok;
}

sl_failure sl_failure_of(sl_value failure) {
    const sl_value *fields = sl_list_items(failure);
    uint64_t span = fields[SPAN].as.bits, node_and_flags = fields[NODE_AND_FLAGS].as.bits;
    return (sl_failure){.code = fields[CODE],
                        .message = fields[MESSAGE],
                        .details = fields[DETAILS],
                        .span = {(uint32_t)(span >> 32), (uint32_t)span},
                        .retryable = node_and_flags & RETRYABLE,
                        .uncertain = node_and_flags & UNCERTAIN,
                        .retry_after_ms = fields[RETRY_AFTER].as.integer,
                        .node_id = (uint32_t)(node_and_flags >> 32),
                        .gravity = (uint32_t)node_and_flags >> GRAVITY_SHIFT};
}

#define KEY(literal) sl_short(SL_STR(literal))

bool sl_failure_object(sl_ctx *cx, sl_value failure, int64_t attempt, sl_value *out) {
    sl_failure parts = sl_failure_of(failure);
    const sl_value span_keys[] = {KEY("end"), KEY("start")};
    const sl_value ends[] = {sl_integer(parts.span.end), sl_integer(parts.span.start)};
    sl_value span, own;
    if (!sl_object_take(cx, span_keys, ends, SL_COUNT(ends), &span))
        return false;

    char node_name[SL_NODE_NAME_SIZE];
    const sl_value keys[] = {KEY("attempt"),   KEY("code"), KEY("message"),  KEY("node_id"),
                             KEY("retryable"), KEY("span"), KEY("uncertain")};
    const sl_value values[] = {
        sl_integer(attempt),         sl_retain(parts.code),
        sl_retain(parts.message),    sl_short(sl_node_name(parts.node_id, node_name)),
        sl_boolean(parts.retryable), span,
        sl_boolean(parts.uncertain)};
    if (!sl_object_take(cx, keys, values, SL_COUNT(values), &own))
        return false;
    sl_value merged = sl_is_object(parts.details) ? sl_retain(parts.details) : sl_empty_object();
    bool ok = sl_object_merge(cx, &merged, own);
    sl_release(cx, own);
    if (ok)
        *out = merged;
    else
        sl_release(cx, merged);
    return ok;
}
