/* model.c: `propose`, which asks a model for a value, and `parse` and `validate`. */
#include <inttypes.h>

#include "staal/builtins/data.h"
#include "staal/runtime/state.h"
#include "value/json.h"

enum {
    PROPOSED_JSON,
    PROPOSED_IS_PARSED,
    PROPOSED_PARTS
};

/* What a task holds while the model works. */
enum {
    HELD_REQUEST,
    HELD_INPUT_TOKENS,
    HELD_OUTPUT_LIMIT,
    HELD_PARTS
};

#define MODEL_CALL SL_STR("the model call")

/* Takes `json`. */
static sl_routine_end give_proposed(sl_routine_call *call, sl_value json, bool is_parsed) {
    const sl_value parts[] = {[PROPOSED_JSON] = json, [PROPOSED_IS_PARSED] = sl_boolean(is_parsed)};
    return st_gives(sl_list_take(st_context_of(call), parts, PROPOSED_PARTS, &call->result));
}

/* Logs the context's error, and raises it. */
static sl_routine_end refuse(sl_routine_call *call) {
    ST_LOG(call, "model_refused",
           {"reason", .text = sl_str_of(st_context_of(call)->error.message)});
    return SL_ROUTINE_FAULTS;
}

static bool make_request(sl_ctx *cx, sl_value instruction, sl_value data, sl_value schema,
                         int64_t output_limit, sl_value *out) {
    return sl_object_of(cx,
                        SL_MEMBERS({"instruction", instruction}, {"data", data},
                                   {"output_schema", schema},
                                   {"max_output_tokens", sl_integer(output_limit)}),
                        out);
}

static bool is_count(sl_value value) {
    return sl_is_integer(value) && value.as.integer >= 0;
}

static bool is_reply(sl_value value) {
    return is_count(sl_member_value(value, "input_tokens")) &&
           is_count(sl_member_value(value, "output_tokens")) &&
           (sl_member_value(value, "output").head != SL_TAG_UNSET ||
            sl_is_string(sl_member_value(value, "error")));
}

static sl_routine_end ask(sl_routine_call *call, const sl_operation_kind *kind, sl_tool *tool,
                          sl_value request) {
    return st_send(call, &(st_operation){kind, tool, MODEL_CALL, request, .minds_deadline = true});
}

static const sl_operation_kind counting = {"count", SL_OPEN_IF_RETRYABLE, is_count},
                               asking = {"model", SL_OPEN_IF_RETRYABLE, is_reply};

static sl_routine_end count_tokens(sl_routine_call *call) {
    sl_ctx *cx = st_context_of(call);
    const sl_model_tools *model = st_run_of(call)->options.model;
    if (!st_meters_allow(&cx->error, st_stream_of(call), (st_usage){.calls = 1}))
        return refuse(call);
    if (!model) {
        sl_error_set(&cx->error, SL_FAULT_PROVIDER, "the run config names no `model` to ask");
        return refuse(call);
    }
    sl_value data = {0}, schema = {0}, *request = &call->task->held;
    bool ok = st_arguments_to_json(call, &data) &&
              st_model_schema(cx, st_site_of(call)->expr->type->item, &schema) &&
              make_request(cx, *sl_routine_argument(call, 0), data, schema, 0, request) &&
              st_may_leave(cx, *request);
    sl_release(cx, data);
    sl_release(cx, schema);
    return ok ? ask(call, &counting, model->count, *request) : SL_ROUTINE_FAULTS;
}

/* False is a refusal. */
static bool find_output_limit(sl_routine_call *call, uint64_t input, uint64_t *out) {
    const st_expr *expr = st_site_of(call)->expr;
    uint64_t total = expr->as.propose.tokens;
    if (!expr->as.propose.has_tokens) {
        *out = (uint64_t)st_run_of(call)->options.limits.default_max_tokens;
        return true;
    }
    if (input >= total)
        return sl_fail(st_context_of(call), SL_FAULT_BUDGET,
                       "the request alone has %" PRIu64 " tokens, so `tokens: %" PRIu64
                       "` leaves none for the reply",
                       input, total);
    *out = total - input < INT64_MAX ? total - input : INT64_MAX;
    return true;
}

static sl_routine_end send_request(sl_routine_call *call) {
    sl_ctx *cx = st_context_of(call);
    st_stream *stream = st_stream_of(call);
    if (sl_is_failure(call->received))
        return st_raise(call, SL_FAULT_PROVIDER, SL_STR("counting the request's tokens"));
    if (!is_count(call->received))
        return sl_fail(cx, SL_FAULT_PROVIDER, "the provider gave no count of the request's tokens");
    uint64_t input = call->received.as.bits, limit;
    if (!find_output_limit(call, input, &limit) ||
        !st_meters_allow(&cx->error, stream, (st_usage){1, input + limit}))
        return refuse(call);
    st_meters_charge(stream, (st_usage){.calls = 1});

    sl_value counted = call->task->held, held;
    sl_value parts[HELD_PARTS] = {
        [HELD_INPUT_TOKENS] = call->received, [HELD_OUTPUT_LIMIT] = sl_integer((int64_t)limit)};
    if (!make_request(cx, sl_member_value(counted, "instruction"), sl_member_value(counted, "data"),
                      sl_member_value(counted, "output_schema"), (int64_t)limit,
                      &parts[HELD_REQUEST]) ||
        !sl_list_take(cx, parts, HELD_PARTS, &held))
        return SL_ROUTINE_FAULTS;
    sl_assign(cx, &call->task->held, held);
    ST_LOG(call, "model_request", {"request", parts[HELD_REQUEST]},
           {"input_tokens_counted", call->received});
    return ask(call, &asking, st_run_of(call)->options.model->reply, parts[HELD_REQUEST]);
}

static bool kept_to_limits(sl_routine_call *call, uint64_t input, uint64_t output) {
    const sl_value *held = sl_list_items(call->task->held);
    uint64_t limit = held[HELD_OUTPUT_LIMIT].as.bits;
    uint64_t worst = held[HELD_INPUT_TOKENS].as.bits + limit;
    if (output > limit)
        return sl_fail(st_context_of(call), SL_FAULT_PROVIDER,
                       "the reply has %" PRIu64 " output tokens, but was allowed %" PRIu64, output,
                       limit);
    return input + output <= worst ||
           sl_fail(st_context_of(call), SL_FAULT_PROVIDER,
                   "the provider reports %" PRIu64 " tokens in all, but was allowed %" PRIu64,
                   input + output, worst);
}

static sl_routine_end take_reply(sl_routine_call *call) {
    sl_ctx *cx = st_context_of(call);
    sl_value reply = call->received;
    if (sl_is_failure(reply)) {
        ST_LOG(call, "model_error", {"error", sl_failure_of(reply).message}, st_replayed(call));
        return st_raise(call, SL_FAULT_PROVIDER, MODEL_CALL);
    }
    sl_member input = {"input_tokens", sl_member_value(reply, "input_tokens")},
              output = {"output_tokens", sl_member_value(reply, "output_tokens")},
              json = {"output", sl_member_value(reply, "output")},
              error = {"error", .text = sl_member_text(reply, "error")};
    if (!is_count(input.value) || !is_count(output.value))
        return sl_fail(cx, SL_FAULT_PROVIDER, "the reply does not say how many tokens it used");
    st_meters_charge(st_stream_of(call), (st_usage){0, input.value.as.bits + output.value.as.bits});
    ST_LOG(call, "model_reply", json, error, input, output, st_replayed(call));
    if (!kept_to_limits(call, input.value.as.bits, output.value.as.bits))
        return SL_ROUTINE_FAULTS;
    if (!sl_member_is_given(&json))
        return sl_fail(cx, SL_FAULT_PROVIDER, "the reply has no usable output: %.*s",
                       SL_STR_ARG(error.text.bytes ? error.text : SL_STR("no reason is given")));
    return give_proposed(call, sl_retain(json.value), false);
}

sl_routine_end st_propose(sl_routine_call *call) {
    static st_routine *const stages[] = {count_tokens, send_request, take_reply};
    if (st_is_fatal(call->received))
        return st_give(call, sl_retain(call->received));
    /* A provider that is unavailable has not refused: asking again later may well succeed. */
    if (sl_is_failure(call->received) && sl_failure_of(call->received).retryable)
        return st_doubt(call, MODEL_CALL, st_run_of(call)->options.model->reply, sl_null(),
                        SL_VERDICT_RETRY);
    return stages[call->stage](call);
}

sl_routine_end st_parse(sl_routine_call *call) {
    sl_ctx *cx = st_context_of(call);
    sl_value json;
    if (sl_json_read(cx, sl_string_of(sl_routine_argument(call, 0)), 0, &json))
        return give_proposed(call, json, true);
    if (sl_fault_is_catchable(cx->error.fault))
        sl_error_set(&cx->error, SL_FAULT_INVALID, "parse: %s", cx->error.message);
    return SL_ROUTINE_FAULTS;
}

sl_routine_end st_validate(sl_routine_call *call) {
    sl_ctx *cx = st_context_of(call);
    const st_type *type = st_site_of(call)->expr->type;
    const sl_value *proposed = sl_list_items(*sl_routine_argument(call, 0));
    sl_buf name = {0};
    st_type_write(&name, type);
    bool ok = st_from_json(cx, type, proposed[PROPOSED_JSON], sl_buf_cstr(&name),
                           proposed[PROPOSED_IS_PARSED].as.bits, &call->result);
    if (ok || sl_fault_is_catchable(cx->error.fault))
        ST_LOG(call, "validated", {"type", .text = sl_buf_str(&name)}, {"ok", sl_boolean(ok)},
               {"error", .text = ok ? (sl_str){0} : sl_str_of(cx->error.message)});
    sl_buf_free(&name);
    return st_gives(ok);
}
