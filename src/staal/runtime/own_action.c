/* own_action.c: an action of the runtime's own: net, fs, db or ffi. */
#include "os/ip.h"
#include "staal/builtins/builtins.h"
#include "staal/core/actions.h"
#include "staal/runtime/own_request.h"
#include "value/describe.h"
#include "value/text.h"

/* ---- Answers. Each is an Object, whose members make up the action's result. ---- */

static bool has_text(sl_value answer, const char *key) {
    return sl_is_string(sl_member_value(answer, key));
}

static bool is_response(sl_value answer) {
    return sl_is_integer(sl_member_value(answer, "status")) && has_text(answer, "body") &&
           sl_is_boolean(sl_member_value(answer, "complete"));
}

static bool is_text(sl_value answer) {
    return has_text(answer, "text");
}

static bool is_incoming(sl_value answer) {
    return has_text(answer, "connection") && has_text(answer, "data");
}

static bool is_receipt(sl_value answer) {
    return has_text(answer, "receipt");
}

static bool is_c_value(sl_value answer) {
    return sl_member_value(answer, "value").head != SL_TAG_UNSET;
}

/* Before either the journal or the program sees the world's words. */
static bool remove_secrets(const sl_call *call, sl_value answer, sl_secrets_remover *remove,
                           sl_value *out) {
    static const char *const keys[] = {"text", "body", "data", "value"};
    const st_run *run = SL_CONTAINER_OF(call->cx, sl_machine, cx)->data;
    sl_value clean = sl_retain(answer);
    bool ok = true;
    for (size_t i = 0; ok && i < SL_COUNT(keys); i++) {
        sl_value text = sl_member_value(answer, keys[i]);
        if (sl_is_string(text) &&
            sl_secrets_occur(run->options.declared_secrets, sl_string_of(&text)))
            ok = sl_secrets_clean(call->cx, run->options.declared_secrets, remove, sl_retain(text),
                                  &text) &&
                 sl_object_put(call->cx, &clean, sl_short(sl_str_of(keys[i])), text);
    }
    return sl_deliver(call->cx, ok, clean, out);
}

static bool clean_text(const sl_call *call, sl_value answer, sl_value *out) {
    return remove_secrets(call, answer, sl_secrets_remove, out);
}

static bool clean_rows(const sl_call *call, sl_value answer, sl_value *out) {
    return remove_secrets(call, answer, sl_secrets_remove_from_json, out);
}

enum {
    FIELDS_MAX = 3
};

typedef struct answer_form {
    sl_operation_kind kind;
    const char *fields[FIELDS_MAX]; /* of a record; one alone is the result itself */
} answer_form;

#define KIND(fits, restate)                                                                        \
    { "action", SL_OPEN_IF_UNCERTAIN, fits, restate }
static const answer_form answer_forms[] = {
    [ST_OWN_HTTP] = {KIND(is_response, clean_text), {"status", "body", "complete"}},
    [ST_OWN_EXCHANGE] = {KIND(is_text, clean_text), {"text"}},
    [ST_OWN_ACCEPT] = {KIND(is_incoming, clean_text), {"connection", "data"}},
    [ST_OWN_REPLY] = {KIND(is_receipt, NULL), {"receipt"}},
    [ST_OWN_READ] = {KIND(is_text, clean_text), {"text"}},
    [ST_OWN_WRITE] = {KIND(is_receipt, NULL), {"receipt"}},
    [ST_OWN_QUERY] = {KIND(is_text, clean_rows), {"text"}},
    [ST_OWN_EXECUTE] = {KIND(is_receipt, NULL), {"receipt"}},
    [ST_OWN_C_CALL] = {KIND(is_c_value, clean_text), {"value"}}};

/* ---- Before it is sent. ---- */

static bool find_target(const st_act *act, sl_value *out) {
    sl_ctx *cx = st_context_of(act->call);
    const st_action_row *row = act->type->own;
    if (row->form == ST_OWN_C_CALL)
        return true;
    sl_value given = *sl_routine_argument(act->call, 1), databases = act->granted->databases;
    if (databases.head && !sl_object_find(databases, given))
        return sl_fail(cx, SL_FAULT_REFUSED, "%s is none of the grant's \"databases\"",
                       sl_show(given).text);
    if (row->target == SL_TARGET_NONE)
        return sl_deliver(cx, true, sl_retain(given), out);
    sl_buf canonical = {0};
    bool ok = sl_target_write(&cx->error, row->target, sl_string_of(&given), &canonical) &&
              sl_string_new(cx, sl_buf_str(&canonical), out);
    sl_buf_free(&canonical);
    return ok || sl_fail(cx, cx->error.fault, "%s: %s", sl_show(given).text, cx->error.message);
}

/* Empty unless the action connects to one. */
static sl_str host_of(const st_act *act, const sl_value *target) {
    const st_action_row *row = act->type->own;
    return row->form == ST_OWN_HTTP || row->form == ST_OWN_EXCHANGE
               ? sl_target_host(row->target, sl_string_of(target))
               : SL_STR("");
}

/* Only the operator's own patterns count, since narrowing never adds authority. */
static bool grant_names(const st_act *act, sl_str host) {
    const sl_grant *grant = &act->granted->grant;
    for (size_t i = 0; host.length > 0 && i < grant->only_count; i++)
        if (sl_str_equal(host, sl_target_host(act->type->own->target, grant->only[i])))
            return true;
    return false;
}

/* A name is checked by the tool, on the address that it connects to. */
static bool may_connect(const st_act *act, const st_own_request *request) {
    sl_str host = host_of(act, &request->target);
    sl_ip ip;
    return request->may_be_private || !sl_ip_read(host, &ip) || !sl_ip_is_private(ip) ||
           sl_fail(st_context_of(act->call), SL_FAULT_REFUSED,
                   "%.*s is a private address, " SL_NAME_THE_HOST, SL_STR_ARG(host));
}

static bool prepare(const st_act *act, st_own_request *request) {
    if (!find_target(act, &request->target))
        return st_act_refuse(act);
    request->may_be_private = grant_names(act, host_of(act, &request->target));
    if (!st_own_request_describe(act, request))
        return false;
    ST_LOG(act->call, "action_requested", act->path, act->method, {"target", request->target});
    return (may_connect(act, request) || st_act_refuse(act)) &&
           st_act_reserve(act, (st_demand){sl_null(), request->target});
}

static sl_routine_end send_request(const st_act *act) {
    sl_routine_call *call = act->call;
    st_own_request request = {0};
    sl_routine_end end = SL_ROUTINE_FAULTS;
    if (prepare(act, &request))
        end = st_send(call, &(st_operation){&answer_forms[act->type->own->form].kind,
                                            act->granted->tool, act->type->name, request.intent,
                                            request.argument, .minds_deadline = true});
    call->task->held = request.intent;
    sl_release(st_context_of(call), request.target);
    sl_release(st_context_of(call), request.argument);
    return end;
}

/* ---- Once it is answered. ---- */

static sl_routine_end stop_in_doubt(const st_act *act) {
    sl_routine_call *call = act->call;
    /* A request's arguments may hold a Secret, which its intent has by name. */
    sl_value shown = {0};
    if (act->type->own->form == ST_OWN_HTTP)
        shown = sl_retain(call->task->held);
    else if (!st_arguments_to_json(call, &shown))
        shown = sl_empty_list();
    st_doubt(call, act->type->name, act->granted->tool, shown, sl_verdict_for_own(act->type->name));
    sl_release(st_context_of(call), shown);
    return SL_ROUTINE_FAULTS;
}

/* A journal keeps only the message, so its start tells what kind of failure it is. */
static sl_routine_end take_failure(const st_act *act) {
    sl_routine_call *call = act->call;
    sl_failure failure = sl_failure_of(call->received);
    sl_str message = sl_string_of(&failure.message);
    if (failure.uncertain)
        return stop_in_doubt(act);
    st_stream_of(call)->requests.may_have_changed |=
        act->type->own->may_spend && !sl_str_starts_with(message, SL_STR(SL_NOT_SENT));
    ST_LOG(call, "action_failed", act->path, act->method, {"error", failure.message},
           st_replayed(call));
    bool is_refusal = sl_str_starts_with(message, SL_STR(SL_NOT_SENT SL_PRIVATE_ADDRESS));
    return st_raise(call, is_refusal ? SL_FAULT_REFUSED : SL_FAULT_ACTION, SL_STR(""));
}

static sl_routine_end give_result(const st_act *act) {
    sl_routine_call *call = act->call;
    sl_ctx *cx = st_context_of(call);
    const char *const *keys = answer_forms[act->type->own->form].fields;
    st_stream_of(call)->requests.was_answered = true;
    st_stream_of(call)->requests.may_have_changed |= act->type->own->may_spend;
    ST_LOG(call, "action_performed", act->path, act->method,
           {"target", sl_member_value(call->task->held, "target")},
           {"status", sl_member_value(call->received, "status")}, st_replayed(call));
    sl_value fields[FIELDS_MAX];
    size_t count = 0;
    for (; count < FIELDS_MAX && keys[count]; count++) {
        fields[count] = sl_member_value(call->received, keys[count]);
        /* The marker that stands for a secret may be the longer of the two. */
        if (sl_is_string(fields[count]) &&
            !st_text_fits(cx, act->type->own->path, sl_string_of(&fields[count]).length))
            return SL_ROUTINE_FAULTS;
    }
    if (act->type->c_signature && sl_kind_of(fields[0]) != act->type->c_signature->result->kind)
        return sl_fail(cx, SL_FAULT_JOURNAL, "the recorded result of %.*s is no %s",
                       SL_STR_ARG(act->type->name), act->type->c_signature->result->name);
    for (size_t i = 0; i < count; i++)
        sl_retain(fields[i]);
    if (count > 1)
        return st_gives(sl_list_take(cx, fields, count, &call->result));
    return act->type->own->result == 'R' ? st_act_give_receipt(act, fields[0])
                                         : st_give(call, fields[0]);
}

sl_routine_end st_own_action(const st_act *act) {
    if (act->call->stage == 0)
        return send_request(act);
    return sl_is_failure(act->call->received) ? take_failure(act) : give_result(act);
}
