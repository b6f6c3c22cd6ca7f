/* action.c: capabilities: narrowing them, and the steps of every action. */
#include "staal/runtime/action.h"

static const sl_value *subject_of(sl_value capability) {
    return sl_list_items(sl_capability_subject(capability));
}

/* Whether the value is a capability that was granted under the type's path. */
static bool is_as_claimed(sl_ctx *cx, sl_value capability, const st_type *type) {
    if (!sl_is_capability(capability))
        return sl_fail(cx, SL_FAULT_INTERNAL, "a value that is no capability was used as cap %.*s",
                       SL_STR_ARG(type->name));
    sl_str path = sl_string_of(&subject_of(capability)[ST_SUBJECT_PATH]);
    return sl_str_equal(path, type->name) ||
           sl_fail(cx, SL_FAULT_INTERNAL, "cap %.*s was used as cap %.*s", SL_STR_ARG(path),
                   SL_STR_ARG(type->name));
}

sl_routine_end st_narrow(sl_routine_call *call) {
    sl_ctx *cx = st_context_of(call);
    const st_type *type = st_site_of(call)->type;
    sl_value parent = *sl_routine_argument(call, 0);
    return st_gives(is_as_claimed(cx, parent, type) &&
                    sl_capability_narrow(cx, parent, &type->limits, &call->result));
}

/* The last name in the path. */
static sl_str method_of(sl_str path) {
    const char *dot = memrchr(path.bytes, '.', path.length), *start = dot ? dot + 1 : path.bytes;
    return (sl_str){start, (size_t)(path.bytes + path.length - start)};
}

bool st_act_open(sl_routine_call *call, st_act *out) {
    const st_type *type = st_site_of(call)->expr->operands.items[0]->type;
    sl_value capability = *sl_routine_argument(call, 0);
    if (!is_as_claimed(st_context_of(call), capability, type))
        return false;
    const sl_value *subject = subject_of(capability);
    *out = (st_act){call,
                    type,
                    capability,
                    subject[ST_SUBJECT_GRANTED].as.pointer,
                    {"capability", subject[ST_SUBJECT_PATH]},
                    {"method", .text = method_of(type->name)}};
    return true;
}

sl_member st_amount_member(sl_value money, char room[SL_MONEY_TEXT_SIZE]) {
    return sl_is_money(money) ? (sl_member){"amount", .text = sl_money_text(money, room)}
                              : (sl_member){"amount", sl_null()};
}

static sl_amount amount_of(sl_value money) {
    return sl_is_money(money) ? (sl_amount){true, money.as.integer, sl_currency_of(money)}
                              : (sl_amount){0};
}

bool st_act_refuse(const st_act *act) {
    sl_error *error = &st_context_of(act->call)->error;
    if (!sl_fault_is_catchable(error->fault))
        return false;
    ST_LOG(act->call, "action_refused", act->path, act->method,
           {"reason", .text = sl_str_of(error->message)});
    return sl_error_set(error, SL_FAULT_REFUSED, "%.*s is refused: %s", SL_STR_ARG(act->type->name),
                        error->message);
}

bool st_act_reserve(const st_act *act, st_demand demand) {
    sl_demand asked = {amount_of(demand.amount), sl_is_string(demand.target)};
    if (asked.has_target)
        asked.target = sl_string_of(&demand.target);
    if (!sl_broker_reserve(&st_context_of(act->call)->error, act->capability, &asked))
        return st_act_refuse(act);
    if (asked.amount.is_set)
        st_run_of(act->call)->spent[asked.amount.currency - sl_currencies] +=
            (uint64_t)asked.amount.units;
    return true;
}

void st_act_give_back(const st_act *act, sl_value money) {
    sl_amount amount = amount_of(money);
    sl_broker_give_back(act->capability, amount);
    if (amount.is_set)
        st_run_of(act->call)->spent[amount.currency - sl_currencies] -= (uint64_t)amount.units;
}

sl_routine_end st_act_give_receipt(const st_act *act, sl_value id) {
    sl_ctx *cx = st_context_of(act->call);
    sl_value method;
    if (sl_string_new(cx, act->method.text, &method))
        return st_gives(sl_list_take(cx, (sl_value[]){id, sl_retain(act->path.value), method}, 3,
                                     &act->call->result));
    sl_release(cx, id);
    return SL_ROUTINE_FAULTS;
}

bool st_without_secrets(sl_ctx *cx, sl_value text, sl_value *out) {
    const st_run *run = SL_CONTAINER_OF(cx, sl_machine, cx)->data;
    return sl_secrets_clean(cx, run->options.declared_secrets, sl_secrets_remove, text, out);
}

sl_routine_end st_action(sl_routine_call *call) {
    st_act act;
    if (!st_act_open(call, &act))
        return SL_ROUTINE_FAULTS;
    if (!act.granted->tool)
        return sl_fail(st_context_of(call), SL_FAULT_INTERNAL, "nothing performs %.*s",
                       SL_STR_ARG(act.type->name));
    if (st_is_fatal(call->received))
        return st_give(call, sl_retain(call->received));
    return act.type->performer == ST_BY_ADAPTER ? st_adapter_action(&act) : st_own_action(&act);
}

static bool is_counted(sl_value capability) {
    if (!sl_is_capability(capability))
        return false;
    sl_value subject = sl_capability_subject(capability);
    for (size_t i = ST_SUBJECT_NEEDS; i < sl_length(subject); i++)
        if (sl_capability_is_counted(sl_list_items(subject)[i]))
            return true;
    return sl_capability_is_counted(capability);
}

sl_routine_end st_before_parallel(sl_routine_call *call) {
    for (uint32_t i = 1; i < call->count; i++)
        if (is_counted(*sl_routine_argument(call, i)))
            return sl_fail(st_context_of(call), SL_FAULT_REFUSED,
                           "the tasks of `parallel` cannot share %.*s, which has `uses` or `max`: "
                           "which task is refused would depend on their timing. Use a `for` loop, "
                           "or put the limit on the task's own parameter",
                           SL_STR_ARG(st_site_of(call)->expr->operands.items[i]->type->name));
    return st_give(call, sl_null());
}
