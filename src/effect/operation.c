/* operation.c: which operation a call is, and what became of it in earlier tries.
 * An operation is a call's place, its iterations and its arguments. It is hashed only when a retry
 * can reach it again or a tool asks for its id. */
#include <nettle/base16.h>

#include "effect/request.h"
#include "value/ops.h"

/* What a memo holds for each operation. */
enum {
    SETTLED,
    DISPATCHES,
    LAST_NODE,
    RECORD_FIELDS
};

typedef struct iteration_digest {
    int64_t visited;
    unsigned char digest[SL_DIGEST_SIZE];
} iteration_digest;

/* An element is hashed once for its iteration, however many calls that makes. */
static bool add_iteration(sl_ctx *cx, sl_digest *digest, sl_value *registers) {
    sl_value *kept = &registers[SL_LOOP_DIGEST / SL_REGISTER_SIZE];
    iteration_digest fresh = {registers[SL_LOOP_VISITED / SL_REGISTER_SIZE].as.integer, {0}};
    if (kept->head == SL_TAG_UNSET ||
        memcmp(sl_string_of(kept).bytes, &fresh.visited, sizeof fresh.visited) != 0) {
        sl_digest element;
        sl_value bytes;
        sl_digest_begin(&element);
        if (!sl_digest_value(cx, &element, registers[SL_LOOP_ELEMENT / SL_REGISTER_SIZE]))
            return false;
        sl_digest_end(&element, fresh.digest);
        if (!sl_bytes_new(cx, (sl_str){(const char *)&fresh, sizeof fresh}, &bytes))
            return false;
        sl_assign(cx, kept, bytes);
    }
    sl_digest_text(digest, sl_string_of(kept));
    return true;
}

static sl_str source_digest(sl_run *run) {
    if (!run->has_source_digest) {
        sl_digest digest;
        sl_digest_begin(&digest);
        sl_digest_text(&digest, run->machine.code->source);
        sl_digest_end(&digest, run->source_digest);
        run->has_source_digest = true;
    }
    return (sl_str){(const char *)run->source_digest, SL_DIGEST_SIZE};
}

/* The loops' registers are those of the call: no loop moves on while a call in it is open. */
static bool identify(sl_request *request) {
    if (request->has_operation)
        return true;
    const sl_call *call = &request->call;
    sl_digest digest;
    sl_digest_begin(&digest);
    sl_digest_text(&digest, source_digest(request->run));
    sl_digest_text(&digest, call->tool->name);
    sl_digest_text(&digest, call->tool->schema_version);
    sl_digest_integer(&digest, request->site->span.start);
    for (const sl_loop_site *loop = request->site->loop; loop; loop = loop->outer)
        if (!add_iteration(call->cx, &digest, sl_task_place(request->task, loop->registers)))
            return false;
    for (uint32_t i = 0; i < call->argument_count; i++)
        if (!sl_digest_value(call->cx, &digest, call->arguments[i]))
            return false;
    sl_digest_end(&digest, request->operation);
    request->has_operation = true;
    return true;
}

bool sl_call_operation_id(sl_call *call, char out[SL_OPERATION_ID_SIZE]) {
    sl_request *request = SL_CONTAINER_OF(call, sl_request, call);
    if (!identify(request))
        return false;
    base16_encode_update(out, SL_DIGEST_SIZE, request->operation);
    out[SL_OPERATION_ID_SIZE - 1] = '\0';
    return true;
}

/* A memo is a dictionary that no program sees, so 120 bits of the digest can be its key. */
static sl_value memo_key(const sl_request *request) {
    return sl_short((sl_str){(const char *)request->operation, SL_SHORT_MAX});
}

bool sl_operation_recall(sl_request *request, sl_value *settled) {
    static const sl_port retry = {SL_EDGE_RETRY_OF, "", ""};
    if (!identify(request))
        return false;
    sl_value memo = *sl_task_place(request->task, request->site->memo);
    const sl_value *record = sl_is_object(memo) ? sl_object_find(memo, memo_key(request)) : NULL;
    *settled = (sl_value){0};
    if (record) {
        const sl_value *fields = sl_list_items(*record);
        *settled = fields[SETTLED];
        request->call.dispatch = (uint32_t)fields[DISPATCHES].as.integer;
        sl_graph_edge(&request->run->machine.graph, request->call.node_id,
                      (uint32_t)fields[LAST_NODE].as.integer, &retry);
    }
    return true;
}

bool sl_operation_record(sl_request *request) {
    const sl_call *call = &request->call;
    bool is_final = !sl_is_failure(request->answer) || call->tool->effect == SL_EFFECT_UNSAFE ||
                    request->passage == SL_PASSAGE_REFUSED;
    sl_value record, fields[RECORD_FIELDS] = {
                         [SETTLED] = is_final ? sl_retain(request->answer) : (sl_value){0},
                         [DISPATCHES] = sl_integer(call->dispatch + 1),
                         [LAST_NODE] = sl_integer(call->node_id),
                     };
    sl_value *memo = sl_task_place(request->task, request->site->memo);
    if (!sl_is_object(*memo))
        sl_assign(call->cx, memo, sl_empty_object());
    return sl_list_take(call->cx, fields, RECORD_FIELDS, &record) &&
           sl_object_put(call->cx, memo, memo_key(request), record);
}
