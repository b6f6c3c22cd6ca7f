/* evidence.c: `done`, and the receipts behind it. */
#include "staal/builtins/data.h"
#include "staal/runtime/state.h"
#include "value/text.h"

enum {
    ITEM_KIND,
    ITEM_VALUE,
    ITEM_PARTS
};

enum {
    RECEIPT_PARTS = 3
};

bool st_evidence_item(sl_ctx *cx, const st_type *type, sl_value value, sl_value *out) {
    const sl_value parts[] = {
        [ITEM_KIND] = sl_integer(type->kind), [ITEM_VALUE] = sl_retain(value)};
    return sl_list_take(cx, parts, ITEM_PARTS, out);
}

static bool is_list_of(sl_value value, size_t length) {
    return sl_is_list(value) && sl_length(value) == length;
}

/* Replaces a successful Outcome by its proof, and anything else by itself. */
static sl_value proof_of(sl_value item, st_type_kind *kind) {
    sl_value value = sl_list_items(item)[ITEM_VALUE];
    *kind = (st_type_kind)sl_list_items(item)[ITEM_KIND].as.integer;
    if (*kind != ST_TYPE_OUTCOME || !is_list_of(value, ST_OUTCOME_PARTS))
        return value;
    sl_value proof = sl_list_items(value)[ST_OUTCOME_PROOF];
    return is_list_of(proof, ITEM_PARTS) ? proof_of(proof, kind) : value;
}

/* A Done was checked when it was made. */
static bool leads_to_receipt(sl_value item) {
    st_type_kind kind;
    sl_value proof = proof_of(item, &kind);
    if (kind == ST_TYPE_DONE)
        return sl_is_list(proof) && sl_length(proof) > 0;
    return kind == ST_TYPE_RECEIPT && is_list_of(proof, RECEIPT_PARTS);
}

sl_routine_end st_done(sl_routine_call *call) {
    sl_ctx *cx = st_context_of(call);
    if (call->count == 0)
        return sl_fail(cx, SL_FAULT_INTERNAL, "`done` has no evidence");
    st_expr *const *operands = st_site_of(call)->expr->operands.items;
    sl_value done = {0}, item;
    bool ok = sl_list_new(cx, call->count, &done);
    for (uint32_t i = 0; ok && i < call->count; i++)
        ok = st_evidence_item(cx, operands[i]->type, *sl_routine_argument(call, i), &item) &&
             sl_list_push(cx, &done, item) &&
             (leads_to_receipt(item) ||
              sl_fail(cx, SL_FAULT_INTERNAL, "item %u of the evidence leads to no receipt", i + 1));
    return st_gives(sl_deliver(cx, ok, done, &call->result));
}

/* The items that are yet to be visited, borrowed, with the next one last. Evidence may be nested
 * too deep for the C stack. */
typedef SL_VEC(sl_value) item_stack;

static bool push_items(sl_ctx *cx, item_stack *stack, sl_value done) {
    for (size_t i = sl_length(done); i-- > 0;)
        if (!SL_PUSH(&cx->arena, stack, sl_list_items(done)[i]))
            return sl_error_no_memory(&cx->error);
    return true;
}

bool st_evidence_receipts(sl_ctx *cx, sl_value done, sl_value *out) {
    static const st_type receipt = {.kind = ST_TYPE_RECEIPT};
    item_stack stack = {0};
    sl_value receipts = sl_empty_list(), json;
    bool ok = push_items(cx, &stack, done);
    while (ok && stack.count > 0) {
        st_type_kind kind;
        sl_value proof = proof_of(stack.items[--stack.count], &kind);
        ok = sl_spend(cx, SL_STEPS_PER_VISIT) &&
             (kind == ST_TYPE_DONE
                  ? push_items(cx, &stack, proof)
                  : st_to_json(cx, &receipt, proof, &json) && sl_list_push(cx, &receipts, json));
    }
    return sl_deliver(cx, ok, receipts, out);
}
