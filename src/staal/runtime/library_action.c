/* library_action.c: the checks around a library's action. The action itself is a plain call, and is
 * not journaled: its requests are, so a resumed run comes to the same end. */
#include "staal/runtime/action.h"

static sl_value amount_of(const sl_routine_call *call) {
    return *sl_routine_argument(call, 1);
}

sl_routine_end st_library_has_no_target(sl_routine_call *call) {
    st_act act;
    if (!st_act_open(call, &act))
        return SL_ROUTINE_FAULTS;
    sl_value why = sl_failure_of(*sl_routine_argument(call, 1)).message;
    sl_error_set(&st_context_of(call)->error, SL_FAULT_REFUSED,
                 "its target has no canonical form: %.*s", SL_STR_ARG(sl_string_of(&why)));
    return st_gives(st_act_refuse(&act));
}

sl_routine_end st_library_begin(sl_routine_call *call) {
    st_act act;
    if (!st_act_open(call, &act))
        return SL_ROUTINE_FAULTS;
    st_demand demand = {amount_of(call), *sl_routine_argument(call, 2)};
    char room[SL_MONEY_TEXT_SIZE];
    ST_LOG(call, "action_requested", act.path, act.method, st_amount_member(demand.amount, room),
           {"target", demand.target});
    if (!st_act_reserve(&act, demand))
        return SL_ROUTINE_FAULTS;
    st_stream_of(call)->requests = (st_requests){0};
    sl_value subject = sl_capability_subject(act.capability);
    return st_gives(sl_list_slice(st_context_of(call), subject, ST_SUBJECT_NEEDS,
                                  sl_length(subject), &call->result));
}

/* What may have been spent stays spent, so no failure is a way past a limit. */
static void settle_failure(const st_act *act, sl_str why) {
    bool may_have_spent = st_stream_of(act->call)->requests.may_have_changed;
    if (!may_have_spent)
        st_act_give_back(act, amount_of(act->call));
    ST_LOG(act->call, "action_failed", act->path, act->method, {"error", .text = why},
           {"may_have_spent", sl_boolean(may_have_spent)});
}

sl_routine_end st_library_end(sl_routine_call *call) {
    sl_error *error = &st_context_of(call)->error;
    sl_value ending = *sl_routine_argument(call, 3);
    st_act act;
    if (!st_act_open(call, &act))
        return SL_ROUTINE_FAULTS;
    if (sl_is_failure(ending)) {
        sl_value why = sl_failure_of(ending).message;
        settle_failure(&act, sl_string_of(&why));
        return st_give(call, sl_retain(ending));
    }
    if (!st_stream_of(call)->requests.was_answered) {
        sl_error_set(error, SL_FAULT_ACTION,
                     "%.*s returned although none of its requests was answered, so there is "
                     "nothing for a receipt to stand for",
                     SL_STR_ARG(act.type->name));
        settle_failure(&act, sl_str_of(error->message));
        return SL_ROUTINE_FAULTS;
    }
    char room[SL_MONEY_TEXT_SIZE];
    ST_LOG(call, "action_performed", act.path, act.method, st_amount_member(amount_of(call), room),
           {"target", *sl_routine_argument(call, 2)}, {"receipt", ending});
    return st_act_give_receipt(&act, sl_retain(ending));
}
