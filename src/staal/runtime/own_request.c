#include "staal/runtime/own_request.h"

#include "staal/builtins/header.h"
#include "staal/core/actions.h"
#include "value/describe.h"
#include "value/digest.h"
#include "value/json.h"
#include "value/text.h"

typedef struct describing {
    const st_act *act;
    sl_ctx *cx;
    st_own_request *request;
    sl_member target, may_be_private;
} describing;

#define INTENT(d, ...)                                                                             \
    sl_object_of((d)->cx, SL_MEMBERS((d)->act->path, (d)->act->method, (d)->target, __VA_ARGS__),  \
                 &(d)->request->intent)
#define ARGUMENT(d, ...)                                                                           \
    sl_object_of((d)->cx, SL_MEMBERS((d)->target, __VA_ARGS__), &(d)->request->argument)

/* The action's argument of that number, from 1; `absent` if it is left out. */
static sl_value given(const describing *d, uint32_t number, sl_value absent) {
    return number < d->act->call->count ? *sl_routine_argument(d->act->call, number) : absent;
}

static sl_member hash_member(const char *key, sl_value text, char room[SL_SHA256_HEX_SIZE]) {
    sl_sha256_in_hex(sl_string_of(&text), room);
    return (sl_member){key, .text = sl_str_of(room)};
}

/* ---- HTTP. ---- */

/* These take a Text, a Secret, or null. */
typedef bool speller(const describing *d, sl_value value, sl_value *out);

static bool with_secret_named(const describing *d, sl_value value, sl_value *out) {
    if (!sl_is_list(value))
        return sl_deliver(d->cx, true, sl_retain(value), out);
    const sl_value *secret = sl_list_items(value);
    return sl_object_of(
        d->cx,
        SL_MEMBERS({"secret", secret[ST_SECRET_VARIABLE]}, {"shown", secret[ST_SECRET_TEMPLATE]}),
        out);
}

static bool with_secret_filled(const describing *d, sl_value value, sl_value *out) {
    if (!sl_is_list(value))
        return sl_deliver(d->cx, true, sl_retain(value), out);
    const sl_value *secret = sl_list_items(value);
    sl_str text = sl_secrets_value(st_run_of(d->act->call)->options.declared_secrets,
                                   sl_string_of(&secret[ST_SECRET_VARIABLE]));
    return text.bytes ? st_secret_fill(d->cx, value, text, out)
                      : sl_fail(d->cx, SL_FAULT_INTERNAL, "a Secret has no value");
}

static bool spell_headers(const describing *d, sl_value headers, speller *spell, sl_value *out) {
    sl_value list = {0}, value, pair;
    bool ok = sl_list_new(d->cx, sl_length(headers), &list);
    for (size_t i = 0; ok && i < sl_length(headers); i++) {
        const sl_value *header = sl_list_items(sl_list_items(headers)[i]);
        ok = st_header_check(d->cx, header) && spell(d, header[1], &value) &&
             sl_list_take(d->cx, (sl_value[]){sl_retain(header[0]), value}, 2, &pair) &&
             sl_list_push(d->cx, &list, pair);
    }
    return sl_deliver(d->cx, ok, list, out);
}

static bool describe_http(const describing *d) {
    bool has_body = d->act->type->own->required > 1;
    sl_value body = has_body ? given(d, 2, sl_null()) : sl_null();
    sl_value headers = given(d, 2 + has_body, sl_empty_list()), made[4] = {0};
    bool is_keyed = d->act->granted->tool->effect == SL_EFFECT_IDEMPOTENT;
    bool ok =
        with_secret_named(d, body, &made[0]) &&
        spell_headers(d, headers, with_secret_named, &made[1]) &&
        INTENT(d, {"body", made[0]}, {"headers", made[1]},
               {"idempotency_key", sl_boolean(is_keyed)}) &&
        with_secret_filled(d, body, &made[2]) &&
        spell_headers(d, headers, with_secret_filled, &made[3]) &&
        ARGUMENT(d, d->act->method, d->may_be_private, {"body", made[2]}, {"headers", made[3]});
    for (size_t i = 0; i < SL_COUNT(made); i++)
        sl_release(d->cx, made[i]);
    return ok;
}

/* ---- TCP. ---- */

static bool find_until(const describing *d, uint32_t number, sl_member *out) {
    *out = (sl_member){"until", given(d, number, sl_null())};
    return sl_is_null(out->value) || sl_string_of(&out->value).length > 0 ||
           sl_fail(d->cx, SL_FAULT_OPERAND,
                   "`until` cannot be empty; leave it out to read until the peer closes");
}

static bool describe_exchange(const describing *d) {
    char room[SL_SHA256_HEX_SIZE];
    sl_member data = {"data", given(d, 2, sl_null())}, until;
    return find_until(d, 3, &until) &&
           INTENT(d, hash_member("data_sha256", data.value, room), until) &&
           ARGUMENT(d, d->may_be_private, data, until);
}

static bool describe_accept(const describing *d) {
    sl_member until;
    return find_until(d, 2, &until) && INTENT(d, until) && ARGUMENT(d, until);
}

static bool describe_reply(const describing *d) {
    char room[SL_SHA256_HEX_SIZE];
    sl_member data = {"data", given(d, 2, sl_null())};
    return INTENT(d, hash_member("data_sha256", data.value, room)) && ARGUMENT(d, data);
}

/* ---- Files and databases. ---- */

static bool describe_read(const describing *d) {
    return INTENT(d, {0}) && ARGUMENT(d, {0});
}

static bool describe_write(const describing *d) {
    char room[SL_SHA256_HEX_SIZE];
    sl_member data = {"data", given(d, 2, sl_null())},
              hash = hash_member("sha256", data.value, room);
    sl_member size = {"bytes", sl_integer((int64_t)sl_string_of(&data.value).length)};
    return INTENT(d, size, hash) && ARGUMENT(d, data, hash);
}

static bool describe_statement(const describing *d) {
    char rooms[2][SL_SHA256_HEX_SIZE];
    sl_member sql = {"sql", given(d, 2, sl_null())},
              params = {"params", given(d, 3, sl_empty_list())};
    sl_value json = {0};
    bool ok = sl_json_encode(d->cx, params.value, &json) &&
              INTENT(d, hash_member("sql_sha256", sql.value, rooms[0]),
                     hash_member("params_sha256", json, rooms[1])) &&
              ARGUMENT(d, sql, params);
    sl_release(d->cx, json);
    return ok;
}

/* ---- C functions. ---- */

static bool fit_c_types(const describing *d) {
    for (uint32_t i = 1; i < d->act->call->count; i++) {
        const sl_c_type *type = d->act->type->c_signature->parameters[i - 1];
        sl_value argument = given(d, i, sl_null());
        if (!sl_c_type_holds(type, argument))
            return sl_fail(d->cx, SL_FAULT_OPERAND, "argument %u of %.*s, %s, %s %s", i,
                           SL_STR_ARG(d->act->type->name), sl_show(argument).text,
                           sl_is_string(argument) ? "has a NUL, which would end a C"
                                                  : "does not fit",
                           type->name);
    }
    return true;
}

static bool describe_call(const describing *d) {
    char room[SL_SHA256_HEX_SIZE];
    sl_value args = {0}, json = {0};
    bool ok = fit_c_types(d) && st_arguments_to_json(d->act->call, &args) &&
              sl_json_encode(d->cx, args, &json) &&
              INTENT(d, {"library_sha256", .text = d->act->granted->library_sha256},
                     hash_member("args_sha256", json, room)) &&
              ARGUMENT(d, {"args", args});
    sl_release(d->cx, args);
    sl_release(d->cx, json);
    return ok;
}

bool st_own_request_describe(const st_act *act, st_own_request *request) {
    static bool (*const describers[])(const describing *) = {
        [ST_OWN_HTTP] = describe_http,       [ST_OWN_EXCHANGE] = describe_exchange,
        [ST_OWN_ACCEPT] = describe_accept,   [ST_OWN_REPLY] = describe_reply,
        [ST_OWN_READ] = describe_read,       [ST_OWN_WRITE] = describe_write,
        [ST_OWN_QUERY] = describe_statement, [ST_OWN_EXECUTE] = describe_statement,
        [ST_OWN_C_CALL] = describe_call};
    describing d = {act,
                    st_context_of(act->call),
                    request,
                    {"target", request->target},
                    {"may_be_private", sl_boolean(request->may_be_private)}};
    return describers[act->type->own->form](&d);
}
