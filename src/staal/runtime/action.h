/* action.h: what actions have in common, whatever performs them. */
#ifndef SL_STAAL_RUNTIME_ACTION_H
#define SL_STAAL_RUNTIME_ACTION_H

#include "effect/broker.h"
#include "staal/runtime/demand.h"
#include "staal/runtime/state.h"

/* A capability's subject is a List of these, and then of a library's needs. */
enum {
    ST_SUBJECT_GRANTED, /* the address of its st_argument */
    ST_SUBJECT_PATH,
    ST_SUBJECT_NEEDS
};

/* One stage of a routine whose first argument is the capability of an ST_EXPR_ACTION. */
typedef struct st_act {
    sl_routine_call *call;
    const st_type *type;
    sl_value capability;
    const st_argument *granted;
    sl_member path, method;
} st_act;

bool st_act_open(sl_routine_call *call, st_act *out);

/* The `amount` of an event: Money as text, or null. */
sl_member st_amount_member(sl_value money, char room[SL_MONEY_TEXT_SIZE]);

/* Logs the context's error as the reason, and makes it a `capability` failure. Gives false. */
bool st_act_refuse(const st_act *act);

/* Asks the broker, which counts a use and reserves the amount, or refuses. */
bool st_act_reserve(const st_act *act, st_demand demand);
void st_act_give_back(const st_act *act, sl_value money);

/* Takes `id`, a String. */
sl_routine_end st_act_give_receipt(const st_act *act, sl_value id);

/* Takes the String, even on failure, and gives it with no Secret in it. */
bool st_without_secrets(sl_ctx *cx, sl_value text, sl_value *out);

/* Each stage of an action that an adapter performs, and of one that the runtime does. */
sl_routine_end st_adapter_action(const st_act *act);
sl_routine_end st_own_action(const st_act *act);

#endif
