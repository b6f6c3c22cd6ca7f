#include "gateway/watch.h"

#include <inttypes.h>
#include <stdio.h>

#include "gateway/form.h"

enum {
    LOOK_EVERY_US = 20000,
    APPROVAL_PATIENCE_US = 3000000 /* so that a model that keeps asking does so slowly */
};

typedef struct watch {
    sl_endpoint_call *call;
    sl_gateway *gateway;
    sl_run_name name;
    sl_part part;
    sl_gateway_run *run; /* while this gateway carries it out */
    sl_run_follower follower;
    sl_timer timer;
    int64_t due_us, patient_until_us; /* the second is for an owner who has no form */
    char asked[SL_OPERATION_ID_SIZE]; /* the first call of the last form; or empty */
} watch;

static void detach(watch *w) {
    sl_timer_stop(w->gateway->host->loop, &w->timer);
    if (w->run)
        sl_link_remove(&w->follower.link);
    w->run = NULL;
}

static void send(watch *w, const sl_run_answer *answer) {
    detach(w);
    sl_answer_send(w->call, answer, w->part);
}

static void send_running(watch *w) {
    sl_run_answer answer = {w->name};
    sl_answer_write_running(&answer);
    send(w, &answer);
    sl_run_answer_free(&answer);
}

static void wake_at(watch *w, int64_t due_us) {
    if (!sl_timer_start(w->gateway->host->loop, &w->timer, due_us))
        send_running(w);
}

static void attach(watch *w, sl_gateway_run *run) {
    w->run = run;
    w->asked[0] = '\0';
    sl_link_insert(&run->followers, &w->follower.link);
    wake_at(w, w->due_us);
}

/* ---- A run that this gateway is not carrying out. ---- */

static bool may_wait(const watch *w, int64_t until_us) {
    int64_t now_us = sl_loop_now_us(w->gateway->host->loop);
    return now_us < until_us && now_us < w->due_us && !sl_endpoint_is_ending(w->gateway->endpoint);
}

static void look_again(watch *w) {
    wake_at(w, sl_loop_now_us(w->gateway->host->loop) + LOOK_EVERY_US);
}

/* A form that has been dismissed is not shown again to the same call. */
static void await_owner(watch *w, const sl_questions *questions) {
    const char *first = questions->list.count > 0 ? questions->list.items[0].operation : "";
    if (strcmp(w->asked, first) != 0)
        sl_form_show(w->gateway, &w->name, questions);
    snprintf(w->asked, sizeof w->asked, "%s", first);
    bool has_form = sl_form_is_open(w->gateway, &w->name);
    w->patient_until_us = has_form ? 0 : w->patient_until_us;
    if (may_wait(w, has_form ? w->due_us : w->patient_until_us)) {
        look_again(w);
        return;
    }
    sl_run_answer answer = {w->name};
    sl_answer_write_awaiting(w->gateway, questions, &answer);
    send(w, &answer);
    sl_run_answer_free(&answer);
}

typedef struct finding {
    sl_run_row row;
    sl_gateway_run *resumed;
    sl_questions questions;
    sl_run_answer kept;
    bool is_kept;
} finding;

/* A finished run whose answer was not kept gives it again from its journal. */
static bool consult_index(sl_error *error, watch *w, finding *out) {
    sl_gateway *gateway = w->gateway;
    sl_state *state = &gateway->state;
    if (!sl_runs_find_head(error, state, &w->name, &out->row))
        return false;
    w->name = out->row.name;
    if (out->row.stage == SL_STAGE_AWAITING) {
        sl_approvals_find_open(state, &w->name, &out->questions);
        return true;
    }
    sl_form_withdraw(gateway, &w->name);
    if (out->row.stage >= SL_STAGE_DONE)
        out->is_kept = sl_archive_recall(&gateway->archive, &w->name, &out->kept);
    if (out->is_kept || (out->resumed = sl_gateway_run_find(gateway, &w->name)) ||
        out->row.stage == SL_STAGE_RUNNING)
        return true;
    return (out->resumed = sl_gateway_run_resume(gateway, &out->row)) || sl_error_no_memory(error);
}

static bool find(sl_error *error, watch *w, finding *out) {
    sl_state *state = &w->gateway->state;
    if (sl_archive_recall(&w->gateway->archive, &w->name, &out->kept) && !out->kept.has_journal)
        return out->is_kept = true;
    sl_run_answer_free(&out->kept);
    if (!sl_state_begin(error, state, false))
        return false;
    bool ok = consult_index(error, w, out);
    return sl_db_end(error, state->db, true) && ok;
}

static void look(watch *w) {
    finding found = {.resumed = sl_gateway_run_find(w->gateway, &w->name)};
    sl_error error;
    if (!found.resumed && !find(&error, w, &found))
        sl_answer_refuse(w->call, &w->name, &error);
    else if (found.resumed)
        attach(w, found.resumed);
    else if (found.is_kept)
        send(w, &found.kept);
    else if (found.row.stage == SL_STAGE_AWAITING)
        await_owner(w, &found.questions);
    else
        (may_wait(w, w->due_us) ? look_again : send_running)(w);
    sl_run_answer_free(&found.kept);
    sl_arena_free(&found.questions.arena);
}

/* ---- Events. ---- */

static void on_timer(sl_timer *timer) {
    watch *w = SL_CONTAINER_OF(timer, watch, timer);
    (w->run ? send_running : look)(w);
}

static void on_answer(sl_run_follower *follower, const sl_run_answer *answer) {
    watch *w = SL_CONTAINER_OF(follower, watch, follower);
    w->run = NULL;
    if (answer->stage == SL_STAGE_AWAITING && !w->call->is_withdrawn)
        wake_at(w, 0);
    else
        send(w, answer);
}

static watch *watch_new(sl_endpoint_call *call, const sl_run_name *name) {
    sl_gateway *gateway = call->owner;
    watch *w = call->state = name ? SL_NEW(&call->cx.arena, watch) : NULL;
    if (!w) {
        sl_endpoint_reply_no_memory(call);
        return NULL;
    }
    *w = (watch){call,
                 gateway,
                 *name,
                 .follower.on_answer = on_answer,
                 .timer.run = on_timer,
                 .due_us = sl_loop_now_us(gateway->host->loop) +
                           gateway->host->config->settings.reply_within_ms * 1000};
    return w;
}

void sl_watch_new_run(sl_endpoint_call *call, sl_gateway_run *run) {
    watch *w = watch_new(call, run ? &run->row.name : NULL);
    if (w && run)
        attach(w, run);
}

void sl_watch_run(sl_endpoint_call *call, const sl_run_name *name, sl_part part) {
    watch *w = watch_new(call, name);
    if (!w)
        return;
    w->part = part;
    w->patient_until_us = sl_loop_now_us(w->gateway->host->loop) + APPROVAL_PATIENCE_US;
    look(w);
}

void sl_watch_cancel(sl_endpoint_call *call) {
    watch *w = call->state;
    bool is_last = w->run && w->follower.link.next == w->follower.link.previous;
    if (is_last || (w->run && !call->is_withdrawn)) {
        sl_gateway_run_cancel(w->run);
        return;
    }
    if (!w->run)
        sl_form_withdraw(w->gateway, &w->name);
    send_running(w);
}

void sl_watch_report(sl_buf *out, const sl_endpoint_call *call) {
    const watch *w = call->state;
    sl_buf_printf(out, "run %s: ", w->name.text);
    if (w->run && w->run->execution.run)
        sl_buf_printf(out, "%" PRId64 " calls made", sl_run_calls(w->run->execution.run));
    else
        sl_buf_add_cstr(out, w->asked[0] ? "awaiting approval" : "waiting");
}
