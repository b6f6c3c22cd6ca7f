/* failure.c: `fail` and `try`, and the kinds of failure. */
#include "staal/builtins/data.h"
#include "staal/runtime/state.h"
#include "value/json.h"
#include "value/text.h"

/* A typed error travels with its type, since a `try` also catches what its arguments raise. */
enum {
    ERROR_TYPE,
    ERROR_VALUE,
    ERROR_PARTS
};

const char *st_fault_kind(sl_fault fault) {
    static const char *const kinds[SL_FAULT_COUNT] = {
        [SL_FAULT_INVALID] = "validation",
        [SL_FAULT_REFUSED] = "capability",
        [SL_FAULT_ACTION] = "action",
        [SL_FAULT_BUDGET] = "budget",
        [SL_FAULT_PROVIDER] = "provider",
        [SL_FAULT_LIMIT] = "memory_limit",
        [SL_FAULT_STATEMENT_LIMIT] = "step_limit",
        [SL_FAULT_DEPTH_LIMIT] = "depth_limit",
        [SL_FAULT_DEADLINE] = "deadline",
        [SL_FAULT_CANCELLED] = "cancelled",
        [SL_FAULT_IN_DOUBT] = "in_doubt",
        [SL_FAULT_JOURNAL] = "journal",
    };
    if (kinds[fault])
        return kinds[fault];
    return sl_fault_is_catchable(fault) ? "value" : "internal";
}

static bool describe_typed(sl_ctx *cx, const st_type *type, sl_value value, sl_failure *failure) {
    sl_value json = {0};
    bool ok = st_to_json(cx, type, value, &json) && sl_json_encode(cx, json, &failure->message);
    sl_release(cx, json);
    if (!ok)
        return false;
    const sl_value parts[] = {[ERROR_TYPE] = sl_tagged(SL_TAG_INTEGER, (uintptr_t)type),
                              [ERROR_VALUE] = sl_retain(value)};
    return sl_list_take(cx, parts, ERROR_PARTS, &failure->details);
}

sl_routine_end st_fail(sl_routine_call *call) {
    sl_ctx *cx = st_context_of(call);
    sl_value value = *sl_routine_argument(call, 0);
    sl_failure failure = {.code = sl_short(sl_str_of(st_fault_kind(SL_FAULT_ACTION))),
                          .span = sl_machine_span(call->machine)};
    if (sl_is_string(value))
        failure.message = sl_retain(value);
    bool ok =
        (sl_is_string(value) || describe_typed(cx, st_site_of(call)->type, value, &failure)) &&
        sl_failure_new(cx, &failure, &call->result);
    sl_release(cx, failure.message);
    sl_release(cx, failure.details);
    return st_gives(ok);
}

sl_routine_end st_succeeded(sl_routine_call *call) {
    sl_ctx *cx = st_context_of(call);
    const st_type *type = st_site_of(call)->expr->operands.items[0]->type;
    sl_value parts[] = {[ST_OUTCOME_OK] = sl_boolean(true),
                        [ST_OUTCOME_ERROR] = sl_short(SL_STR("")),
                        [ST_OUTCOME_FAILURE] = sl_null(),
                        [ST_OUTCOME_PROOF] = sl_null()};
    if ((type->kind == ST_TYPE_RECEIPT || type->kind == ST_TYPE_DONE) &&
        !st_evidence_item(cx, type, *sl_routine_argument(call, 0), &parts[ST_OUTCOME_PROOF]))
        return SL_ROUTINE_FAULTS;
    return st_gives(sl_list_take(cx, parts, ST_OUTCOME_PARTS, &call->result));
}

/* Borrowed; null unless the failure carries the type that the tried function declares. */
static sl_value typed_error(const st_expr *tried, sl_value details) {
    if (tried->kind != ST_EXPR_CALL || !sl_is_list(details))
        return sl_null();
    const sl_value *parts = sl_list_items(details);
    return parts[ERROR_TYPE].as.pointer == tried->as.function->fails ? parts[ERROR_VALUE]
                                                                     : sl_null();
}

static bool error_text(sl_ctx *cx, const sl_failure *failure, sl_value *out) {
    sl_text_builder text;
    sl_text_begin(&text, cx);
    bool ok =
        sl_text_add(&text, sl_string_of(&failure->code)) && sl_text_add(&text, SL_STR(": ")) &&
        sl_text_add(&text, sl_str_clip(sl_string_of(&failure->message), ST_TEXT_MAX - text.length));
    return sl_text_end(&text, ok, out);
}

sl_routine_end st_caught(sl_routine_call *call) {
    sl_ctx *cx = st_context_of(call);
    sl_failure failure = sl_failure_of(*sl_routine_argument(call, 0));
    st_meters_close_deeper(st_stream_of(call), call->task->depth);
    ST_LOG(call, "caught", {"failure", failure.code}, {"message", failure.message});
    sl_value parts[] = {[ST_OUTCOME_OK] = sl_boolean(false), [ST_OUTCOME_PROOF] = sl_null()};
    if (!error_text(cx, &failure, &parts[ST_OUTCOME_ERROR]))
        return SL_ROUTINE_FAULTS;
    parts[ST_OUTCOME_FAILURE] =
        sl_retain(typed_error(st_site_of(call)->expr->operands.items[0], failure.details));
    return st_gives(sl_list_take(cx, parts, ST_OUTCOME_PARTS, &call->result));
}
