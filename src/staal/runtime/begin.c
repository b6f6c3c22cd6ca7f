/* begin.c: the entry's arguments, from what the run was given. */
#include "effect/broker.h"
#include "staal/runtime/state.h"
#include "value/text.h"

static sl_member amount_member(const char *key, sl_amount amount, char room[SL_MONEY_TEXT_SIZE]) {
    if (!amount.is_set)
        return (sl_member){key, sl_null()};
    return (sl_member){key, .text = sl_str_of(sl_amount_text(amount, room))};
}

/* A list of Strings. */
static bool list_of(sl_ctx *cx, const sl_str *texts, size_t count, sl_value *out) {
    sl_value list = {0}, text;
    bool ok = sl_list_new(cx, count, &list);
    for (size_t i = 0; ok && i < count; i++)
        ok = sl_string_new(cx, texts[i], &text) && sl_list_push(cx, &list, text);
    return sl_deliver(cx, ok, list, out);
}

static bool log_grant(sl_routine_call *call, sl_str path, const sl_grant *grant) {
    sl_ctx *cx = st_context_of(call);
    sl_value only = sl_null();
    if (grant->has_only && !list_of(cx, grant->only, grant->only_count, &only))
        return false;
    char max[SL_MONEY_TEXT_SIZE], each[SL_MONEY_TEXT_SIZE];
    ST_LOG(call, "grant", {"capability", .text = path}, amount_member("max", grant->max, max),
           amount_member("each", grant->each, each), {"only", only},
           {"uses", grant->has_uses ? sl_integer((int64_t)grant->uses) : sl_null()});
    sl_release(cx, only);
    return true;
}

static bool make_argument(sl_routine_call *call, uint32_t index, sl_value *out) {
    sl_ctx *cx = st_context_of(call);
    const st_variable *parameter = st_site_of(call)->function->parameters.items[index];
    const st_argument *given = &st_run_of(call)->options.arguments[index];
    if (parameter->type->kind == ST_TYPE_CAPABILITY)
        return log_grant(call, parameter->type->name, &given->grant) &&
               sl_capability_new(cx, index, &given->grant, out);
    if (parameter->type->kind == ST_TYPE_SECRET)
        return list_of(cx, (const sl_str[]){given->variable, SL_STR("{secret}")}, 2, out);
    if (given->value.head == SL_TAG_UNSET && !parameter->default_value)
        return sl_fail(cx, SL_FAULT_INTERNAL, "the parameter %.*s was given nothing",
                       SL_STR_ARG(parameter->name));
    *out = given->value.head == SL_TAG_UNSET ? parameter->default_value->as.value : given->value;
    return true;
}

sl_routine_end st_begin(sl_routine_call *call) {
    sl_ctx *cx = st_context_of(call);
    uint32_t count = st_site_of(call)->function->parameters.count;
    sl_value arguments = {0}, argument;
    bool ok = sl_list_new(cx, count, &arguments);
    for (uint32_t i = 0; ok && i < count; i++)
        ok = make_argument(call, i, &argument) && sl_list_push(cx, &arguments, argument);
    return st_gives(sl_deliver(cx, ok, arguments, &call->result));
}
