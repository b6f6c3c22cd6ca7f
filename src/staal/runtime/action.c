/* action.c: capabilities: narrowing them, and acting through them. */
#include "effect/broker.h"
#include "staal/runtime/demand.h"
#include "staal/runtime/state.h"

/* What a task holds while its action is in flight. */
enum {
    HELD_INTENT,
    HELD_AMOUNT, /* Money, or null */
    HELD_PARTS
};

typedef struct action {
    sl_routine_call *call;
    sl_value capability;
    const st_argument *granted;
    sl_member path, method;
} action;

/* Whether the value is a capability that was granted under the type's path. A capability's subject
 * is the entry's parameter that it came in by. */
static bool is_as_claimed(sl_routine_call *call, sl_value capability, const st_type *type) {
    sl_ctx *cx = st_context_of(call);
    if (!sl_is_capability(capability))
        return sl_fail(cx, SL_FAULT_INTERNAL, "a value that is no capability was used as cap %.*s",
                       SL_STR_ARG(type->name));
    const st_function *entry = st_run_of(call)->options.entry;
    sl_str path = entry->parameters.items[sl_capability_subject(capability)]->type->name;
    return sl_str_equal(path, type->name) ||
           sl_fail(cx, SL_FAULT_INTERNAL, "cap %.*s was used as cap %.*s", SL_STR_ARG(path),
                   SL_STR_ARG(type->name));
}

sl_routine_end st_narrow(sl_routine_call *call) {
    const st_type *type = st_site_of(call)->type;
    sl_value parent = *sl_routine_argument(call, 0);
    return st_gives(
        is_as_claimed(call, parent, type) &&
        sl_capability_narrow(st_context_of(call), parent, &type->limits, &call->result));
}

static sl_amount amount_of(sl_value money) {
    return sl_is_money(money) ? (sl_amount){true, money.as.integer, sl_currency_of(money)}
                              : (sl_amount){0};
}

/* ---- Before it is sent. ---- */

static bool fits_performer(const action *act) {
    sl_ctx *cx = st_context_of(act->call);
    const st_exprs *operands = &st_site_of(act->call)->expr->operands;
    if (operands->items[0]->type->performer != ST_BY_ADAPTER || !act->granted->tool)
        return sl_fail(cx, SL_FAULT_INTERNAL, "nothing performs %.*s", SL_STR_ARG(act->path.text));
    for (uint32_t i = 1; i < operands->count; i++)
        if (operands->items[i]->type->kind == ST_TYPE_CAPABILITY)
            return sl_fail(cx, SL_FAULT_OPERAND,
                           "%.*s takes only data, but its argument %u is the capability %.*s",
                           SL_STR_ARG(act->path.text), i,
                           SL_STR_ARG(operands->items[i]->type->name));
    return !act->granted->tool_takes_record ||
           (operands->count == 2 && operands->items[1]->type->kind == ST_TYPE_RECORD) ||
           sl_fail(cx, SL_FAULT_OPERAND,
                   "%.*s is performed by the tool %.*s, so its one argument must be a record",
                   SL_STR_ARG(act->path.text), SL_STR_ARG(act->granted->tool->name));
}

static bool find_demand(sl_routine_call *call, st_demand *demand) {
    st_expr *const *operands = st_site_of(call)->expr->operands.items;
    *demand = (st_demand){sl_null(), sl_null()};
    for (uint32_t i = 1; i < call->count; i++)
        if (!st_demand_search(st_context_of(call), demand, operands[i]->type,
                              *sl_routine_argument(call, i)))
            return false;
    return true;
}

static bool hold_intent(const action *act, sl_value args, const st_demand *demand) {
    sl_ctx *cx = st_context_of(act->call);
    char room[SL_MONEY_TEXT_SIZE];
    sl_member amount = {"amount", sl_null()};
    if (sl_is_money(demand->amount))
        amount = (sl_member){"amount", .text = sl_money_text(demand->amount, room)};
    sl_value parts[HELD_PARTS] = {[HELD_AMOUNT] = demand->amount};
    return sl_object_of(cx,
                        SL_MEMBERS(act->path, act->method, {"args", args}, amount,
                                   {"target", demand->target}),
                        &parts[HELD_INTENT]) &&
           sl_list_take(cx, parts, HELD_PARTS, &act->call->task->held);
}

static sl_value held(const action *act, size_t part) {
    return sl_list_items(act->call->task->held)[part];
}

static sl_member intent_member(const action *act, const char *key) {
    return (sl_member){key, sl_member_value(held(act, HELD_INTENT), key)};
}

static bool reserve(const action *act, const st_demand *demand) {
    sl_error *error = &st_context_of(act->call)->error;
    sl_demand asked = {amount_of(demand->amount), sl_is_string(demand->target)};
    if (asked.has_target)
        asked.target = sl_string_of(&demand->target);
    if (sl_broker_reserve(error, act->capability, &asked))
        return true;
    ST_LOG(act->call, "action_refused", act->path, act->method,
           {"reason", .text = sl_str_of(error->message)});
    return sl_error_set(error, SL_FAULT_REFUSED, "%.*s is refused: %s", SL_STR_ARG(act->path.text),
                        error->message);
}

sl_value st_action_arguments(const sl_task *task) {
    return sl_member_value(sl_list_items(task->held)[HELD_INTENT], "args");
}

static bool has_receipt(sl_value answer) {
    return sl_is_string(sl_member_value(answer, "receipt"));
}

/* A server's tool answers as it likes, and only its `id` is kept. */
static bool receipt_from_tool(const sl_call *call, sl_value answer, sl_value *out) {
    sl_str id = sl_member_text(answer, "id");
    return sl_object_of(call->cx, SL_MEMBERS({"receipt", .text = id.bytes ? id : call->key}), out);
}

static sl_routine_end request(const action *act) {
    sl_routine_call *call = act->call;
    sl_ctx *cx = st_context_of(call);
    sl_value args = {0};
    st_demand demand;
    bool ok = fits_performer(act) && st_arguments_to_json(call, &args) && st_may_leave(cx, args) &&
              find_demand(call, &demand) && hold_intent(act, args, &demand);
    sl_release(cx, args);
    if (!ok)
        return SL_ROUTINE_FAULTS;
    ST_LOG(call, "action_requested", act->path, act->method, intent_member(act, "amount"),
           intent_member(act, "target"));
    if (!reserve(act, &demand))
        return SL_ROUTINE_FAULTS;
    static const sl_operation_kind by_adapter = {"action", SL_OPEN_IF_UNCERTAIN, has_receipt},
                                   by_tool = {"action", SL_OPEN_IF_UNCERTAIN, has_receipt,
                                              receipt_from_tool};
    st_operation operation = {&by_adapter, act->granted->tool, act->path.text,
                              held(act, HELD_INTENT), .minds_deadline = true};
    if (act->granted->tool_takes_record) {
        operation.kind = &by_tool;
        operation.argument = sl_list_items(st_action_arguments(call->task))[0];
    }
    return st_send(call, &operation);
}

/* ---- Once it is answered. ---- */

static sl_routine_end take_failure(const action *act) {
    sl_routine_call *call = act->call;
    sl_failure failure = sl_failure_of(call->received);
    if (st_is_fatal(call->received))
        return st_give(call, sl_retain(call->received));
    if (failure.uncertain)
        return st_doubt(call, act->path.text, act->granted->tool->effect != SL_EFFECT_UNSAFE);
    sl_broker_give_back(act->capability, amount_of(held(act, HELD_AMOUNT)));
    ST_LOG(call, "action_failed", act->path, act->method, {"error", failure.message},
           st_replayed(call));
    return st_raise(call, SL_FAULT_ACTION, act->path.text);
}

static sl_routine_end give_receipt(const action *act) {
    sl_routine_call *call = act->call;
    sl_ctx *cx = st_context_of(call);
    sl_str given = sl_member_text(call->received, "receipt");
    sl_buf id = {0};
    sl_secrets_remove(st_run_of(call)->options.secrets,
                      given.bytes ? given : st_operation_key(call), &id);
    ST_LOG(call, "action_performed", act->path, act->method, intent_member(act, "amount"),
           intent_member(act, "args"), {"receipt", .text = sl_buf_str(&id)}, st_replayed(call));
    sl_value parts[3] = {0};
    bool ok =
        id.failed ? sl_error_no_memory(&cx->error) : sl_string_new(cx, sl_buf_str(&id), parts);
    sl_buf_free(&id);
    if (!ok)
        return SL_ROUTINE_FAULTS;
    parts[1] = sl_retain(intent_member(act, "capability").value);
    parts[2] = sl_retain(intent_member(act, "method").value);
    return st_gives(sl_list_take(cx, parts, SL_COUNT(parts), &call->result));
}

/* The last name in the path. */
static sl_str method_of(sl_str path) {
    const char *dot = memrchr(path.bytes, '.', path.length), *start = dot ? dot + 1 : path.bytes;
    return (sl_str){start, (size_t)(path.bytes + path.length - start)};
}

sl_routine_end st_action(sl_routine_call *call) {
    const st_type *type = st_site_of(call)->expr->operands.items[0]->type;
    sl_value capability = *sl_routine_argument(call, 0);
    if (!is_as_claimed(call, capability, type))
        return SL_ROUTINE_FAULTS;
    action act = {call,
                  capability,
                  &st_run_of(call)->options.arguments[sl_capability_subject(capability)],
                  {"capability", .text = type->name},
                  {"method", .text = method_of(type->name)}};
    if (call->stage == 0)
        return request(&act);
    return sl_is_failure(call->received) ? take_failure(&act) : give_receipt(&act);
}
