/* adapter_action.c: an action that a server's tool, or the simulated adapter, performs. */
#include "staal/runtime/action.h"

/* What a task holds while its action is in flight. */
enum {
    HELD_INTENT,
    HELD_AMOUNT, /* Money, or null */
    HELD_PARTS
};

static sl_value held(const st_act *act, size_t part) {
    return sl_list_items(act->call->task->held)[part];
}

static sl_member intent_member(const st_act *act, const char *key) {
    return (sl_member){key, sl_member_value(held(act, HELD_INTENT), key)};
}

/* ---- Before it is sent. ---- */

static bool fits_performer(const st_act *act) {
    sl_ctx *cx = st_context_of(act->call);
    const st_exprs *operands = &st_site_of(act->call)->expr->operands;
    for (uint32_t i = 1; i < operands->count; i++)
        if (operands->items[i]->type->kind == ST_TYPE_CAPABILITY)
            return sl_fail(cx, SL_FAULT_OPERAND,
                           "%.*s takes only data, but its argument %u is the capability %.*s",
                           SL_STR_ARG(act->type->name), i,
                           SL_STR_ARG(operands->items[i]->type->name));
    return !act->granted->tool_takes_record ||
           (operands->count == 2 && operands->items[1]->type->kind == ST_TYPE_RECORD) ||
           sl_fail(cx, SL_FAULT_OPERAND,
                   "%.*s is performed by the tool %.*s, so its one argument must be a record",
                   SL_STR_ARG(act->type->name), SL_STR_ARG(act->granted->tool->name));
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

static bool hold_intent(const st_act *act, sl_value args, const st_demand *demand) {
    sl_ctx *cx = st_context_of(act->call);
    char room[SL_MONEY_TEXT_SIZE];
    sl_value parts[HELD_PARTS] = {[HELD_AMOUNT] = demand->amount};
    return sl_object_of(cx,
                        SL_MEMBERS(act->path, act->method, {"args", args},
                                   st_amount_member(demand->amount, room),
                                   {"target", demand->target}),
                        &parts[HELD_INTENT]) &&
           sl_list_take(cx, parts, HELD_PARTS, &act->call->task->held);
}

static bool has_receipt(sl_value answer) {
    return sl_is_string(sl_member_value(answer, "receipt"));
}

/* A server's tool answers as it likes, and only its `id` is kept. */
static bool receipt_from_tool(const sl_call *call, sl_value answer, sl_value *out) {
    sl_str id = sl_member_text(answer, "id");
    return sl_object_of(call->cx, SL_MEMBERS({"receipt", .text = id.bytes ? id : call->key}), out);
}

static sl_routine_end request(const st_act *act) {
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
    if (!st_act_reserve(act, demand))
        return SL_ROUTINE_FAULTS;
    static const sl_operation_kind by_adapter = {"action", SL_OPEN_IF_UNCERTAIN, has_receipt},
                                   by_tool = {"action", SL_OPEN_IF_UNCERTAIN, has_receipt,
                                              receipt_from_tool};
    st_operation operation = {&by_adapter, act->granted->tool, act->type->name,
                              held(act, HELD_INTENT), .minds_deadline = true};
    if (act->granted->tool_takes_record) {
        operation.kind = &by_tool;
        operation.argument = sl_list_items(intent_member(act, "args").value)[0];
    }
    return st_send(call, &operation);
}

/* ---- Once it is answered. ---- */

static sl_routine_end take_failure(const st_act *act) {
    sl_routine_call *call = act->call;
    sl_failure failure = sl_failure_of(call->received);
    if (failure.uncertain)
        return st_doubt(call, act->type->name, act->granted->tool, intent_member(act, "args").value,
                        SL_VERDICT_PERFORMED);
    st_act_give_back(act, held(act, HELD_AMOUNT));
    ST_LOG(call, "action_failed", act->path, act->method, {"error", failure.message},
           st_replayed(call));
    return st_raise(call, SL_FAULT_ACTION, act->type->name);
}

static sl_routine_end give_receipt(const st_act *act) {
    sl_routine_call *call = act->call;
    sl_ctx *cx = st_context_of(call);
    sl_str given = sl_member_text(call->received, "receipt");
    sl_value id;
    if (!sl_string_new(cx, given.bytes ? given : st_operation_key(call), &id) ||
        !st_without_secrets(cx, id, &id))
        return SL_ROUTINE_FAULTS;
    ST_LOG(call, "action_performed", act->path, act->method, intent_member(act, "amount"),
           intent_member(act, "args"), {"receipt", id}, st_replayed(call));
    return st_act_give_receipt(act, id);
}

sl_routine_end st_adapter_action(const st_act *act) {
    if (act->call->stage == 0)
        return request(act);
    return sl_is_failure(act->call->received) ? take_failure(act) : give_receipt(act);
}
