/* operation.c: the one way from a run to the world, and the ways in which that can fail. */
#include <inttypes.h>

#include "staal/builtins/data.h"
#include "staal/runtime/state.h"
#include "value/json.h"
#include "value/text.h"

enum {
    US_PER_MS = 1000
};

sl_str st_operation_key(const sl_routine_call *call) {
    return sl_str_of(st_stream_of(call)->key);
}

/* The task's last operation, as `resolve` takes it. */
static void write_operation_name(sl_buf *out, const st_stream *stream) {
    sl_buf_printf(out, "%.*s%s%" PRIu64, SL_STR_ARG(stream->task), stream->task.length ? ":" : "",
                  stream->operations);
}

/* Logs an event about that operation. */
static void log_operation(const sl_routine_call *call, const char *event, sl_str what,
                          sl_member first, sl_member second) {
    const st_stream *stream = st_stream_of(call);
    sl_member operation = {"operation", sl_integer((int64_t)stream->operations)};
    sl_buf name = {0};
    write_operation_name(&name, stream);
    if (stream->task.length > 0)
        operation = (sl_member){"operation", .text = sl_buf_str(&name)};
    ST_LOG(call, event, operation, {"what", .text = what}, first, second);
    sl_buf_free(&name);
}

/* What a run that has failed never began, it had no time for. So its replay meets the deadline in
 * the same places, in every task. */
static bool has_failed_before(const st_run *run) {
    const sl_journal *journal = run->options.journal;
    const sl_history *history = journal ? sl_journal_history(journal) : NULL;
    return history && history->has_end && !history->end_is_ok;
}

static bool is_in_time(sl_routine_call *call) {
    st_run *run = st_run_of(call);
    int64_t deadline_ms = run->options.limits.deadline_ms;
    return deadline_ms == 0 ||
           (!has_failed_before(run) &&
            (sl_loop_update_now(run->loop) - run->start_us) / US_PER_MS < deadline_ms) ||
           sl_fail(st_context_of(call), SL_FAULT_DEADLINE,
                   "the run is past deadline_ms (%" PRId64
                   "), so it begins no more actions or model calls",
                   deadline_ms);
}

sl_routine_end st_send(sl_routine_call *call, const st_operation *operation) {
    st_stream *stream = st_stream_of(call);
    char room[SL_NUMBER_TEXT_SIZE];
    sl_str number = sl_integer_text((int64_t)++stream->operations, room);
    *sl_text_copy(stream->key + stream->key_start_length, number) = '\0';
    sl_operation sent = {operation->kind,
                         operation->tool,
                         stream->task,
                         stream->operations,
                         st_operation_key(call),
                         operation->body,
                         operation->argument.head ? operation->argument : operation->body};
    sl_fate fate = sl_operation_fate(call, &sent);
    stream->was_replayed = fate == SL_FATE_REPLAYED;
    if (fate == SL_FATE_NEW && operation->minds_deadline && !is_in_time(call))
        return SL_ROUTINE_FAULTS;
    if (!sl_routine_send(call, &sent))
        return SL_ROUTINE_FAULTS;
    if (fate == SL_FATE_REPEATED)
        log_operation(call, "retrying_in_doubt", operation->what,
                      (sl_member){"key", .text = sent.key}, (sl_member){0});
    stream->was_found_in_doubt = fate == SL_FATE_IN_DOUBT;
    return SL_ROUTINE_WAITS;
}

/* ---- What goes out. ---- */

bool st_arguments_to_json(sl_routine_call *call, sl_value *out) {
    sl_ctx *cx = st_context_of(call);
    st_expr *const *operands = st_site_of(call)->expr->operands.items;
    sl_value list = {0}, json;
    bool ok = sl_list_new(cx, call->count - 1, &list);
    for (uint32_t i = 1; ok && i < call->count; i++)
        ok = st_to_json(cx, operands[i]->type, *sl_routine_argument(call, i), &json) &&
             sl_list_push(cx, &list, json);
    return sl_deliver(cx, ok, list, out);
}

/* The writer goes by what a value is, not by the type that the checker gave it. */
bool st_may_leave(sl_ctx *cx, sl_value body) {
    sl_buf text = {0};
    bool ok = sl_json_write(cx, &text, body);
    sl_buf_free(&text);
    return ok;
}

/* ---- Failures. ---- */

/* The world's own words may echo a secret, which the program must not learn. */
static void set_error(sl_routine_call *call, sl_fault fault, sl_str what, const char *happened) {
    sl_value message = sl_failure_of(call->received).message;
    sl_buf why = {0};
    sl_secrets_remove(st_run_of(call)->options.secrets, sl_string_of(&message), &why);
    sl_error_set(&st_context_of(call)->error, fault, "%.*s%s%s", SL_STR_ARG(what),
                 what.length > 0 ? happened : "", sl_buf_cstr(&why));
    sl_buf_free(&why);
}

sl_routine_end st_raise(sl_routine_call *call, sl_fault fault, sl_str what) {
    set_error(call, fault, what, " failed: ");
    return SL_ROUTINE_FAULTS;
}

static sl_str kept(sl_ctx *cx, const sl_buf *text) {
    const char *copy = sl_arena_copy(&cx->arena, sl_buf_str(text));
    return sl_str_of(copy ? copy : "");
}

static void list_open_action(sl_routine_call *call, sl_str capability, sl_value arguments,
                             sl_verdict success) {
    sl_ctx *cx = st_context_of(call);
    st_run *run = st_run_of(call);
    sl_buf name = {0}, json = {0}, shown = {0};
    write_operation_name(&name, st_stream_of(call));
    (void)sl_json_write(cx, &json, arguments);
    sl_secrets_remove_from_json(run->options.secrets, sl_buf_str(&json), &shown);
    (void)SL_PUSH(&cx->arena, &run->outcome.in_doubt,
                  (st_open_action){kept(cx, &name), capability, kept(cx, &shown), success});
    sl_buf_free(&name);
    sl_buf_free(&json);
    sl_buf_free(&shown);
}

sl_routine_end st_doubt(sl_routine_call *call, sl_str what, const sl_tool *tool, sl_value arguments,
                        sl_verdict success) {
    bool may_repeat = tool->effect != SL_EFFECT_UNSAFE;
    st_run *run = st_run_of(call);
    bool is_live = !st_stream_of(call)->was_found_in_doubt;
    log_operation(
        call, "in_doubt", what,
        (sl_member){"error", is_live ? sl_failure_of(call->received).message : (sl_value){0}},
        (sl_member){"retry_on_resume", may_repeat ? sl_boolean(true) : (sl_value){0}});
    if (!may_repeat)
        list_open_action(call, what, arguments, success);
    set_error(call, SL_FAULT_IN_DOUBT, what,
              may_repeat ? " got no answer: "
                         : " got no answer, and may or may not have happened: ");
    if (run->doubt.fault == SL_FAULT_NONE) {
        run->doubt = st_context_of(call)->error;
        run->doubt_span = sl_machine_span(call->machine);
    }
    return SL_ROUTINE_FAULTS;
}
