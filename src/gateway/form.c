#include "gateway/form.h"

#include <inttypes.h>
#include <stdio.h>

#include "gateway/run.h"
#include "value/members.h"

enum {
    CALLS_MAX = 100,
    MESSAGE_BYTES_MAX = 100000,
    TITLE_BYTES = 120,
    KEY_SIZE = 32
};

typedef struct form {
    sl_gateway *gateway;
    sl_link link;
    sl_run_name run;
    sl_questions questions;
    int64_t request_id;
} form;

static form *find(sl_gateway *gateway, const sl_run_name *run) {
    for (sl_link *link = gateway->forms.next; link != &gateway->forms; link = link->next)
        if (sl_run_name_equal(&SL_CONTAINER_OF(link, form, link)->run, run))
            return SL_CONTAINER_OF(link, form, link);
    return NULL;
}

static void form_free(form *shown) {
    sl_link_remove(&shown->link);
    sl_arena_free(&shown->questions.arena);
    free(shown);
}

static const char *key_of(size_t index, char room[KEY_SIZE]) {
    snprintf(room, KEY_SIZE, "call_%zu", index + 1);
    return room;
}

/* ---- The answer. ---- */

/* A form that is dismissed, or answered with anything but a plain yes or no, decides nothing. */
static sl_decision decision_on(sl_value result, size_t index) {
    char room[KEY_SIZE];
    sl_str action = sl_member_text(result, "action");
    sl_value box = sl_member_value(sl_member_value(result, "content"), key_of(index, room));
    if (sl_str_equal(action, SL_STR("decline")))
        return SL_DECLINED;
    if (!sl_str_equal(action, SL_STR("accept")) || (box.head && !sl_is_boolean(box)))
        return SL_UNDECIDED;
    return !box.head || box.as.bits ? SL_APPROVED : SL_DECLINED;
}

static void obey(form *shown) {
    sl_gateway *gateway = shown->gateway;
    sl_state *state = &gateway->state;
    sl_run_row row;
    sl_error error;
    sl_db_begin(state->db, true);
    bool goes_on = sl_approvals_decide(state, &shown->run, &shown->questions) > 0 &&
                   sl_runs_find(state, &shown->run, &row) && row.stage == SL_STAGE_STOPPED &&
                   !sl_endpoint_is_ending(gateway->endpoint);
    if (goes_on)
        (void)sl_gateway_run_resume(gateway, &row);
    if (!sl_db_end(&error, state->db, true))
        sl_gateway_note(gateway, sl_str_of(error.message));
}

static void on_reply(void *data, sl_rpc_outcome outcome, sl_str json) {
    form *shown = data;
    sl_ctx cx;
    sl_value result;
    sl_ctx_init_frozen(&cx, &shown->gateway->host->workspace);
    if (outcome == SL_RPC_RESULT && sl_json_read(&cx, json, SL_JSON_PADDED, &result)) {
        for (size_t i = 0; i < shown->questions.list.count; i++)
            shown->questions.list.items[i].decision = decision_on(result, i);
        obey(shown);
    }
    sl_ctx_destroy(&cx);
    form_free(shown);
}

/* ---- Asking. ---- */

/* Gives false if it would be too long. */
static bool write_request(sl_buf *out, const sl_questions *questions) {
    size_t count = questions->list.count;
    char room[KEY_SIZE];
    sl_buf text = {0};
    sl_buf_add_cstr(&text, count == 1 ? "Approve this call?\n" : "Approve these calls?\n");
    sl_questions_write(&text, questions);
    bool fits = count <= CALLS_MAX && text.length <= MESSAGE_BYTES_MAX;
    sl_buf_add_cstr(out, "{\"message\":");
    sl_json_write_string(out, sl_buf_str(&text));
    sl_buf_add_cstr(out, ",\"requestedSchema\":{\"type\":\"object\",\"properties\":{");
    for (size_t i = 0; fits && i < count; i++) {
        sl_str call = questions->list.items[i].call, start = sl_str_clip(call, TITLE_BYTES);
        text.length = 0;
        sl_buf_printf(&text, "%zu. %.*s%s", i + 1, SL_STR_ARG(start),
                      start.length < call.length ? "…" : "");
        sl_buf_printf(out, "%s\"%s\":{\"type\":\"boolean\",\"default\":true,\"title\":",
                      i > 0 ? "," : "", key_of(i, room));
        sl_json_write_string(out, sl_buf_str(&text));
        sl_buf_add_char(out, '}');
    }
    sl_buf_add_cstr(out, "}}}");
    fits &= !text.failed && !out->failed;
    sl_buf_free(&text);
    return fits;
}

void sl_form_show(sl_gateway *gateway, const sl_run_name *run, const sl_questions *questions) {
    sl_rpc *rpc = sl_endpoint_for_forms(gateway->endpoint);
    form *shown = rpc && !find(gateway, run) ? calloc(1, sizeof *shown) : NULL;
    if (!shown)
        return;
    shown->gateway = gateway;
    shown->run = *run;
    sl_link_insert(&gateway->forms, &shown->link);
    for (size_t i = 0; i < questions->list.count; i++)
        sl_questions_add(&shown->questions, sl_str_of(questions->list.items[i].operation),
                         questions->list.items[i].call);
    sl_buf request = {0};
    if (!write_request(&request, &shown->questions) ||
        !(shown->request_id =
              sl_rpc_ask(rpc, SL_STR("elicitation/create"), sl_buf_str(&request), on_reply, shown)))
        form_free(shown);
    sl_buf_free(&request);
}

bool sl_form_is_open(sl_gateway *gateway, const sl_run_name *run) {
    return sl_endpoint_for_forms(gateway->endpoint) && find(gateway, run);
}

void sl_form_withdraw(sl_gateway *gateway, const sl_run_name *run) {
    sl_rpc *rpc = sl_endpoint_for_forms(gateway->endpoint);
    form *shown = rpc ? find(gateway, run) : NULL;
    if (!shown)
        return;
    char params[sizeof "{\"requestId\":}" + SL_NUMBER_TEXT_SIZE];
    snprintf(params, sizeof params, "{\"requestId\":%" PRId64 "}", shown->request_id);
    sl_rpc_forget(rpc, shown->request_id);
    sl_rpc_notify(rpc, SL_STR("notifications/cancelled"), sl_str_of(params));
    form_free(shown);
}

void sl_forms_free(sl_gateway *gateway) {
    while (!sl_link_alone(&gateway->forms))
        form_free(SL_CONTAINER_OF(gateway->forms.next, form, link));
}
