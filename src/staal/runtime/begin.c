/* begin.c: the entry's arguments, from what the run was given. */
#include "staal/builtins/header.h"
#include "staal/runtime/action.h"
#include "value/text.h"

static sl_member limit_member(const char *key, sl_amount amount, char room[SL_MONEY_TEXT_SIZE]) {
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

/* `library` has no bytes unless the grant is for one of its needs. */
static bool log_grant(sl_routine_call *call, sl_str path, const st_argument *given,
                      sl_str library) {
    sl_ctx *cx = st_context_of(call);
    const sl_grant *grant = &given->grant;
    sl_member capability = {"capability", .text = path}, only = {"only", sl_null()};
    sl_member uses = {"uses", grant->has_uses ? sl_integer((int64_t)grant->uses) : sl_null()};
    if (grant->has_only && !list_of(cx, grant->only, grant->only_count, &only.value))
        return false;
    if (given->library.bytes)
        ST_LOG(call, "unchecked", capability, {"library", .text = given->library},
               {"sha256", .text = given->library_sha256},
               {"why", .text = SL_STR("C code can do whatever the process can")});
    char max[SL_MONEY_TEXT_SIZE], each[SL_MONEY_TEXT_SIZE];
    if (library.bytes)
        ST_LOG(call, "grant", capability, only, uses, {"for", .text = library});
    else
        ST_LOG(call, "grant", capability, only, uses, limit_member("max", grant->max, max),
               limit_member("each", grant->each, each));
    sl_release(cx, only.value);
    return true;
}

static bool add_arguments(sl_routine_call *call, const st_function *function,
                          const st_argument *given, sl_value *list);

static bool make_capability(sl_routine_call *call, const st_type *type, const st_argument *given,
                            sl_str library, sl_value *out) {
    sl_ctx *cx = st_context_of(call);
    sl_value subject = {0}, root = {0};
    sl_value parts[] = {[ST_SUBJECT_GRANTED] = sl_tagged(SL_TAG_INTEGER, (uintptr_t)given),
                        [ST_SUBJECT_PATH] = {0}};
    bool ok = sl_string_new(cx, type->name, &parts[ST_SUBJECT_PATH]) &&
              sl_list_take(cx, parts, SL_COUNT(parts), &subject) &&
              (!given->action || add_arguments(call, given->action, given->needs, &subject)) &&
              log_grant(call, type->name, given, library) &&
              sl_capability_new(cx, subject, &given->grant, &root);
    sl_release(cx, subject);
    if (!ok || !library.bytes)
        return sl_deliver(cx, ok, root, out);
    /* The limits that a library declares on a need count over the whole run. */
    ok = sl_capability_narrow(cx, root, &type->limits, out);
    sl_release(cx, root);
    return ok;
}

static bool make_argument(sl_routine_call *call, const st_variable *parameter,
                          const st_argument *given, sl_str library, sl_value *out) {
    sl_ctx *cx = st_context_of(call);
    if (parameter->type->kind == ST_TYPE_CAPABILITY)
        return make_capability(call, parameter->type, given, library, out);
    if (parameter->type->kind == ST_TYPE_SECRET)
        return list_of(cx, (const sl_str[]){given->variable, ST_SECRET_MARKER}, 2, out);
    if (given->value.head == SL_TAG_UNSET && !parameter->default_value)
        return sl_fail(cx, SL_FAULT_INTERNAL, "the parameter %.*s was given nothing",
                       SL_STR_ARG(parameter->name));
    *out = given->value.head == SL_TAG_UNSET ? parameter->default_value->as.value : given->value;
    return true;
}

/* Those of the entry, or the needs of a library's action. */
static bool add_arguments(sl_routine_call *call, const st_function *function,
                          const st_argument *given, sl_value *list) {
    sl_str library = function->kind == ST_FUNCTION_ACTION ? function->name : (sl_str){0};
    st_variables parameters = st_granted_parameters(function);
    sl_value argument;
    for (uint32_t i = 0; i < parameters.count; i++)
        if (!make_argument(call, parameters.items[i], &given[i], library, &argument) ||
            !sl_list_push(st_context_of(call), list, argument))
            return false;
    return true;
}

sl_routine_end st_begin(sl_routine_call *call) {
    sl_value arguments = sl_empty_list();
    bool ok = add_arguments(call, st_site_of(call)->function, st_run_of(call)->options.arguments,
                            &arguments);
    return st_gives(sl_deliver(st_context_of(call), ok, arguments, &call->result));
}
