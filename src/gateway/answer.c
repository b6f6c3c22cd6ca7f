#include "gateway/answer.h"

#include <inttypes.h>
#include <stdio.h>

#include "effect/tool_limits.h"
#include "gateway/media.h"
#include "host/printable.h"
#include "host/report.h"
#include "value/describe.h"
#include "value/json.h"
#include "value/toon.h"

enum {
    BLOCK_CHARACTERS = 50000,
    META_SIZE = 96,
    QUESTIONS_SHOWN = 20,
    SHOWN_BYTES = 300
};

/* ---- Writing. ---- */

static void write_notes(sl_buf *out, const sl_outcome *outcome) {
    if (outcome->caught > 0) {
        sl_buf_printf(out, "Failures caught: %" PRId64 ". The first was ", outcome->caught);
        sl_write_summary(out, outcome->first_caught_code, SHOWN_BYTES);
        sl_buf_add_cstr(out, ": ");
        sl_write_summary(out, outcome->first_caught_message, SHOWN_BYTES);
        sl_buf_add_char(out, '\n');
    }
    if (outcome->served > 0)
        sl_buf_printf(out,
                      "Calls served from the earlier run's records, and not sent: %" PRId64 ".\n",
                      outcome->served);
    if (outcome->served_failures > 0)
        sl_buf_printf(out,
                      "Of those, %" PRId64 " had failed. To send them again, add repeat_writes: "
                      "true beside continue_from.\n",
                      outcome->served_failures);
}

static void write_way_on(const sl_gateway *gateway, const sl_execution *execution,
                         const sl_blocker *blocker, sl_run_answer *answer) {
    const sl_outcome *outcome = execution->run ? sl_run_outcome(execution->run) : NULL;
    const char *name = answer->name.text;
    sl_buf *out = &answer->text;
    if (answer->stage == SL_STAGE_INVALID) {
        sl_buf_add_cstr(out, "Nothing ran. Fix the program and send it again.\n");
    } else if (outcome && outcome->doubts.count > 0) {
        sl_buf_add_cstr(
            out, "Only the owner can say what happened. Ask them to type, in a terminal:\n  ");
        sl_gateway_write_command(out, gateway, "resolve", &answer->name);
        sl_buf_printf(out, "\nThen get_run with run: \"%s\" goes on.\n", name);
    } else if (blocker->is_in_doubt) {
        sl_buf_printf(out,
                      "Unless get_run with run: \"%s\" finishes that call, only the owner can say "
                      "what happened. Ask them to type, in a terminal:\n  ",
                      blocker->run.text);
        sl_gateway_write_command(out, gateway, "resolve", &blocker->run);
        sl_buf_printf(out, "\nThen send this program with continue_from: \"%s\".\n", name);
    } else if (answer->stage == SL_STAGE_STOPPED) {
        sl_buf_printf(out, "To go on, call get_run with run: \"%s\".\n", name);
    } else if (answer->has_journal && (!outcome || outcome->writes.count + outcome->served > 0)) {
        sl_buf_printf(out,
                      "Send the corrected program with continue_from: \"%s\". The writes that were "
                      "made then give their recorded results, and are not sent again.\n",
                      name);
    }
}

/* To a model, a program that could not be started has failed like any other. */
static sl_stage stage_of(const sl_execution *execution, bool has_journal) {
    static const sl_stage stages[] = {[SL_STATUS_DONE] = SL_STAGE_DONE,
                                      [SL_STATUS_INVALID] = SL_STAGE_INVALID,
                                      [SL_STATUS_FAILED] = SL_STAGE_FAILED,
                                      [SL_STATUS_ERROR] = SL_STAGE_FAILED,
                                      [SL_STATUS_STOPPED] = SL_STAGE_STOPPED};
    const sl_outcome *outcome = execution->run ? sl_run_outcome(execution->run) : NULL;
    bool awaits = has_journal && execution->status == SL_STATUS_STOPPED && outcome &&
                  outcome->held.count > 0 && outcome->doubts.count == 0;
    return awaits ? SL_STAGE_AWAITING : stages[execution->status];
}

void sl_answer_write(const sl_gateway *gateway, sl_execution *execution, const sl_blocker *blocker,
                     sl_run_answer *answer) {
    bool is_done = execution->status == SL_STATUS_DONE &&
                   sl_execution_write_result(execution, &answer->text, SL_FORMAT_JSON);
    answer->stage = stage_of(execution, answer->has_journal);
    if (answer->stage == SL_STAGE_AWAITING)
        return;
    sl_buf *out = is_done ? &answer->notes : &answer->text;
    sl_report_text(out, execution, false);
    if (is_done)
        sl_report_writes(out, execution);
    if (execution->run)
        write_notes(out, sl_run_outcome(execution->run));
    if (!is_done)
        write_way_on(gateway, execution, blocker, answer);
}

void sl_answer_write_running(sl_run_answer *answer) {
    answer->stage = SL_STAGE_RUNNING;
    sl_buf_printf(
        &answer->text,
        "The run is still going on. Do not send the program again: wait for it by calling "
        "get_run with run: \"%s\".\n",
        answer->name.text);
}

void sl_answer_write_awaiting(const sl_gateway *gateway, const sl_questions *questions,
                              sl_run_answer *answer) {
    sl_buf *out = &answer->text;
    size_t count = questions->list.count;
    answer->stage = SL_STAGE_AWAITING;
    sl_buf_add_cstr(out, "The run has paused. These calls need the owner's approval, and none of "
                         "them has been sent:\n");
    for (size_t i = 0; i < count && i < QUESTIONS_SHOWN; i++) {
        sl_str call = questions->list.items[i].call, shown = sl_str_clip(call, SHOWN_BYTES);
        sl_buf_printf(out, "  %.*s%s\n", SL_STR_ARG(shown), shown.length < call.length ? "…" : "");
    }
    if (count > QUESTIONS_SHOWN)
        sl_buf_printf(out, "  … and %zu more\n", count - QUESTIONS_SHOWN);
    sl_buf_add_cstr(out, "You cannot approve them. Ask the owner to type one of these, in a "
                         "terminal:\n  ");
    sl_gateway_write_command(out, gateway, "approve", &answer->name);
    sl_buf_add_cstr(out, "\n  ");
    sl_gateway_write_command(out, gateway, "reject", &answer->name);
    sl_buf_printf(out, "\nThen get_run with run: \"%s\" goes on.\n", answer->name.text);
}

/* ---- A part of a result. ---- */

/* TOON may be longer than JSON, but not by this much. */
bool sl_answer_may_be_cut(const sl_run_answer *answer) {
    return answer->text.length > BLOCK_CHARACTERS / 2;
}

static const sl_value *step_into(sl_value value, sl_str key) {
    int64_t index, length = sl_is_list(value) ? (int64_t)sl_length(value) : 0;
    if (!sl_is_list(value))
        return sl_object_get(value, key);
    if (!sl_json_to_integer(key, &index) || index < -length || index >= length)
        return NULL;
    return &sl_list_items(value)[index < 0 ? index + length : index];
}

static bool follow_path(sl_ctx *cx, sl_str path, sl_value *value) {
    for (sl_str rest = path; rest.length > 0;) {
        sl_str key = sl_take_key(&rest);
        const sl_value *inner = step_into(*value, key);
        if (!inner)
            return sl_fail(cx, SL_FAULT_USAGE,
                           "path: there is no `%.*s` in %s. Write keys and indexes with dots, such "
                           "as items.0.name",
                           SL_STR_ARG(sl_str_clip(key, SHOWN_BYTES)), sl_describe(*value).text);
        *value = *inner;
    }
    return true;
}

typedef struct rendering {
    sl_str text; /* the answer's own, or one of these */
    sl_buf json, lean, toon, blocks, cut;
} rendering;

/* A result that is too deep to be read back is shown as JSON. */
static bool render(sl_ctx *cx, sl_format format, sl_str path, rendering *r) {
    sl_value value;
    if (path.length > 0) {
        if (!sl_json_read(cx, r->text, 0, &value) || !follow_path(cx, path, &value) ||
            !sl_json_write(cx, &r->json, value))
            return false;
        r->text = sl_buf_str(&r->json);
    }
    if (sl_media_detach(cx, r->text, &r->lean, &r->blocks))
        r->text = sl_buf_str(&r->lean);
    if (format == SL_FORMAT_TOON && sl_json_read(cx, r->text, 0, &value) &&
        sl_toon_write(cx, &r->toon, value))
        r->text = sl_buf_str(&r->toon);
    return !(r->lean.failed || r->blocks.failed) || sl_error_no_memory(&cx->error);
}

static bool cut(sl_ctx *cx, const sl_run_name *run, sl_part part, rendering *r) {
    sl_str text = r->text;
    if (part.offset == 0 && text.length <= BLOCK_CHARACTERS)
        return true;
    size_t count = 0, first = (size_t)part.offset, last = first + BLOCK_CHARACTERS;
    size_t start = text.length, end = text.length;
    for (size_t at = 0; at < text.length; at++) {
        if ((text.bytes[at] & 0xC0) == 0x80)
            continue;
        start = count == first ? at : start;
        end = count++ == last ? at : end;
    }
    if (first >= count)
        return sl_fail(cx, SL_FAULT_USAGE, "offset: there are only %zu characters", count);
    sl_buf_add(&r->cut, (sl_str){text.bytes + start, end - start});
    if (last < count)
        sl_buf_printf(
            &r->cut,
            "\n[CUT after %zu of %zu characters. For what follows, call get_run with run: "
            "\"%s\", %soffset: %zu; or for one part, with a path such as \"items.0\".]",
            last, count, run->text, part.path.length > 0 ? "this path and " : "", last);
    r->text = sl_buf_str(&r->cut);
    return !r->cut.failed || sl_error_no_memory(&cx->error);
}

/* ---- Sending. ---- */

static void reply(sl_endpoint_call *call, const sl_run_name *run, sl_stage stage,
                  sl_endpoint_answer answer) {
    char meta[META_SIZE];
    snprintf(meta, sizeof meta, "{\"sluice/run\":{\"id\":\"%s\",\"status\":\"%s\"}}", run->text,
             sl_stage_name(stage));
    answer.meta = sl_str_of(meta);
    sl_endpoint_reply(call, &answer);
}

void sl_answer_refuse(sl_endpoint_call *call, const sl_run_name *run, const sl_error *error) {
    sl_run_name name = run ? *run : sl_run_name_random();
    reply(call, &name, SL_STAGE_INVALID,
          (sl_endpoint_answer){sl_str_of(error->message), .is_error = true});
}

void sl_answer_send(sl_endpoint_call *call, const sl_run_answer *answer, sl_part part) {
    const sl_gateway *gateway = call->owner;
    bool is_done = answer->stage == SL_STAGE_DONE;
    rendering r = {sl_buf_str(&answer->text)};
    sl_ctx *cx = &call->cx;
    if (answer->stage < SL_STAGE_DONE)
        part = (sl_part){0};
    if (answer->text.failed || answer->notes.failed)
        sl_endpoint_reply_no_memory(call);
    else if ((is_done &&
              !render(cx, gateway->host->config->settings.result_format, part.path, &r)) ||
             !cut(cx, &answer->name, part, &r))
        reply(call, &answer->name, answer->stage,
              (sl_endpoint_answer){sl_str_of(cx->error.message), .is_error = true});
    else
        reply(call, &answer->name, answer->stage,
              (sl_endpoint_answer){
                  r.text,
                  part.offset > 0 ? SL_STR("")
                                  : sl_str_clip(sl_buf_str(&answer->notes), BLOCK_CHARACTERS),
                  part.offset > 0 ? SL_STR("") : sl_buf_str(&r.blocks),
                  .is_error = !is_done && answer->stage != SL_STAGE_RUNNING &&
                              answer->stage != SL_STAGE_AWAITING,
                  .ticket = is_done && answer->has_journal ? &answer->name : NULL});
    sl_buf *const made[] = {&r.json, &r.lean, &r.toon, &r.blocks, &r.cut};
    for (size_t i = 0; i < SL_COUNT(made); i++)
        sl_buf_free(made[i]);
}
