#include "host/staal/tool_run.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/printable.h"
#include "host/staal/execution.h"
#include "host/staal/quota.h"
#include "staal/builtins/data.h"
#include "value/json.h"

enum {
    LOOK_EVERY_US = 20000 /* at a run that another holds */
};

struct st_tool_run {
    st_tool_call call;
    sl_link link;
    sl_timer timer;
    char id[SL_RUN_ID_SIZE], once[SL_SHA256_HEX_SIZE];
    bool is_inner, is_known, has_execution, is_cancelled;
    int64_t started_ms, reserved;
    sl_buf inputs, text;
    sl_status status;
    sl_file_name journal;
    sl_config config;
    st_plan plan;
    st_execution execution;
};

bool st_tool_plan(sl_error *error, const st_tool *tool, sl_str inputs, sl_config *config,
                  st_plan *out) {
    sl_buf text = {0};
    sl_value document;
    sl_buf_add(&text, tool->open_config);
    sl_buf_add(&text, inputs.bytes ? inputs : SL_STR("{}"));
    sl_buf_add_char(&text, '}');
    bool ok = text.failed ? sl_error_no_memory(error)
                          : sl_json_read(&config->cx, sl_buf_str(&text), 0, &document) ||
                                sl_error_set(error, SL_FAULT_USAGE, "%s", config->cx.error.message);
    sl_buf_free(&text);
    return ok && st_plan_of_tool(error, tool->program, config, document, inputs.bytes, out);
}

static const char *journal_of(const st_tool *tool, const char *id, sl_file_name *room) {
    return sl_state_path(&tool->box->state, room, "%s/%s.journal", tool->name, id);
}

/* The database gets each of the tool's secrets by its name, as a journal does. */
static sl_str mask(const st_tool_run *run, const sl_buf *text, bool is_json, sl_buf *room) {
    (is_json ? sl_secrets_mask : sl_secrets_remove)(&run->call.tool->plan.arguments.secrets,
                                                    sl_buf_str(text), room);
    return sl_buf_str(room);
}

/* ---- Ending. ---- */

static void forget_plan(st_tool_run *run) {
    st_plan_free(&run->plan);
    sl_config_free(&run->config);
    sl_workspace_free(&run->config.workspace);
    sl_config_init(&run->config, run->call.tool->config.path, &sl_default_settings);
    run->plan = (st_plan){0};
}

static void run_free(st_tool_run *run) {
    sl_link_remove(&run->link);
    sl_timer_stop(run->call.tool->box->loop, &run->timer);
    if (run->has_execution)
        st_execution_free(&run->execution);
    forget_plan(run);
    sl_buf_free(&run->inputs);
    sl_buf_free(&run->text);
    free(run);
}

static void finish(st_tool_run *run) {
    sl_link_remove(&run->link);
    if (run->call.on_end)
        run->call.on_end(run->call.data, run->status, sl_buf_str(&run->text));
    run_free(run);
}

/* Of a run that was known before, nothing is known now, so it has only stopped. */
static void fail_with(st_tool_run *run, const sl_error *error) {
    run->status = run->is_known ? SL_STATUS_STOPPED : SL_STATUS_ERROR;
    run->text.length = 0;
    sl_write_printable(&run->text, sl_str_of(error->message));
}

static void write_stop(st_tool_run *run) {
    sl_recovery recovery = {0};
    sl_buf_add_cstr(&recovery.resolve, "staalc resolve --journal ");
    sl_write_shell_word(&recovery.resolve, sl_str_of(run->journal.text));
    sl_buf_add_cstr(&recovery.resume,
                    run->is_inner ? "resume the run that called it" : "restart the server");
    st_execution_write_recovery(&run->execution, &recovery, &run->text);
    sl_recovery_free(&recovery);
}

/* A run that never began gives back its call too. */
static void settle(st_tool_run *run) {
    const st_tool *tool = run->call.tool;
    sl_db *db = tool->box->state.db;
    const st_run *ran = run->execution.run;
    const sl_amount *worst = &tool->quota.worst_case;
    int64_t spent = ran && worst->is_set ? st_run_spent(ran, worst->currency) : 0;
    int64_t kept_ms = tool->once_ms > SL_FINISHED_KEPT_MS ? tool->once_ms : SL_FINISHED_KEPT_MS;
    sl_error error;
    sl_buf masked = {0};
    sl_db_begin(db, false);
    if (tool->quota.window.length_ms > 0)
        sl_window_add(db, &tool->quota.window, run->started_ms,
                      (sl_tally){ran ? 0 : -1, spent - run->reserved});
    if (ran)
        SL_DB_RUN(db, "UPDATE tool_runs SET is_done = ?2, outcome = ?3, expires = ?4 WHERE id = ?1",
                  SL_DB_NAME(run->id), SL_DB_INT(run->status == SL_STATUS_DONE),
                  SL_DB_TEXT(mask(run, &run->text, run->status == SL_STATUS_DONE, &masked)),
                  SL_DB_INT(sl_unix_time_ms() + kept_ms));
    else
        SL_DB_RUN(db, "DELETE FROM tool_runs WHERE id = ?1", SL_DB_NAME(run->id));
    /* If this is lost, the run stays unfinished, and its journal gives the same end. */
    (void)sl_db_end(&error, db, !masked.failed);
    sl_buf_free(&masked);
}

static void on_execution_end(st_execution *execution) {
    st_tool_run *run = SL_CONTAINER_OF(execution, st_tool_run, execution);
    run->status = execution->status;
    run->is_known = execution->options.journaling.resumes;
    if (run->status == SL_STATUS_ERROR)
        fail_with(run, &execution->error);
    else if (run->status == SL_STATUS_DONE)
        sl_buf_add(&run->text, execution->outcome.result);
    else
        st_execution_write_failure(execution, &run->text);
    if (execution->status == SL_STATUS_STOPPED)
        write_stop(run);
    if (run->status != SL_STATUS_STOPPED)
        settle(run);
    else if (!run->is_inner)
        sl_buf_printf(&run->text, "The run is %s.\n", run->id);
    finish(run);
}

/* ---- Beginning. All of this is in one transaction. ---- */

static void expire(st_toolbox *box, int64_t now_ms) {
    sl_db *db = box->state.db;
    if (!sl_expiry_is_due(&box->next_expiry_ms, now_ms))
        return;
    sl_file_name room;
    for (sl_db_row *row = SL_DB_RUN(
             db, "DELETE FROM tool_runs WHERE expires < ?1 RETURNING tool, id", SL_DB_INT(now_ms));
         row; row = sl_db_next(db, row))
        (void)unlink(sl_state_path(&box->state, &room, "%s/%s.journal", sl_db_text(row, 0).bytes,
                                   sl_db_text(row, 1).bytes));
    sl_windows_expire(db, now_ms);
}

/* By the values that the program gets, so that "8.5" and "8.50" are one amount. */
static bool find_once(sl_error *error, st_tool_run *run) {
    const st_tool *tool = run->call.tool;
    sl_digest digest;
    sl_digest_begin(&digest);
    sl_digest_text(&digest, sl_str_of(tool->name));
    for (size_t i = 0; i < sl_length(tool->once_by); i++) {
        const st_variable *parameter =
            st_entry_parameter(run->plan.entry, sl_string_of(&sl_list_items(tool->once_by)[i]));
        sl_value given = run->plan.arguments.items[parameter->index].value, json;
        if (!st_to_json(&run->config.cx, parameter->type,
                        given.head ? given : parameter->default_value->as.value, &json) ||
            !sl_digest_value(&run->config.cx, &digest, json))
            return sl_error_no_memory(error);
    }
    sl_digest_end_in_hex(&digest, run->once);
    return true;
}

#define EARLIER "SELECT id, started, reserved, inputs, is_done, outcome FROM tool_runs WHERE "

/* Gives whether there is one. If it has finished, the run has its status and its text. */
static bool adopt_earlier(st_tool_run *run, int64_t now_ms, bool *has_finished) {
    sl_db *db = run->call.tool->box->state.db;
    sl_db_row *row = SL_DB_RUN(db, EARLIER "id = ?1", SL_DB_NAME(run->id));
    if (!row && run->once[0])
        row = SL_DB_RUN(db, EARLIER "once = ?1 AND (started > ?2 OR outcome IS NULL)",
                        SL_DB_NAME(run->once), SL_DB_INT(now_ms - run->call.tool->once_ms));
    if (!row)
        return false;
    snprintf(run->id, sizeof run->id, "%s", sl_db_text(row, 0).bytes);
    run->started_ms = sl_db_integer(row, 1);
    run->reserved = sl_db_integer(row, 2);
    run->inputs.length = 0;
    const sl_secrets *secrets = &run->call.tool->plan.arguments.secrets;
    sl_secrets_unmask(secrets, sl_db_text(row, 3), &run->inputs);
    run->status = sl_db_integer(row, 4) ? SL_STATUS_DONE : SL_STATUS_FAILED;
    if (sl_db_text(row, 5).bytes)
        sl_secrets_unmask(secrets, sl_db_text(row, 5), &run->text);
    *has_finished = sl_db_text(row, 5).bytes;
    return run->is_known = true;
}

static bool enter(sl_error *error, st_tool_run *run, int64_t now_ms) {
    const st_tool *tool = run->call.tool;
    const st_quota *quota = &tool->quota;
    sl_db *db = tool->box->state.db;
    run->started_ms = now_ms;
    run->reserved = quota->worst_case.units;
    if (quota->window.length_ms > 0) {
        if (!sl_window_allows(error, db, &quota->window, now_ms, &(sl_demand){quota->worst_case}))
            return sl_error_set(
                error, SL_FAULT_REFUSED, "refused by the tool's quota%s: %s",
                quota->worst_case.is_set ? ", which must have room for a call's worst case" : "",
                error->message);
        sl_window_add(db, &quota->window, now_ms, (sl_tally){1, run->reserved});
    }
    sl_buf masked = {0};
    SL_DB_RUN(db,
              "INSERT INTO tool_runs (id, tool, is_inner, started, once, reserved, inputs) VALUES "
              "(?1, ?2, ?3, ?4, nullif(?5, ''), ?6, ?7)",
              SL_DB_NAME(run->id), SL_DB_NAME(tool->name), SL_DB_INT(run->is_inner),
              SL_DB_INT(now_ms), SL_DB_NAME(run->once), SL_DB_INT(run->reserved),
              SL_DB_TEXT(mask(run, &run->inputs, true, &masked)));
    bool ok = !masked.failed || sl_error_no_memory(error);
    sl_buf_free(&masked);
    return ok;
}

static bool make_plan(sl_error *error, st_tool_run *run) {
    forget_plan(run);
    return st_tool_plan(error, run->call.tool, sl_buf_str(&run->inputs), &run->config, &run->plan);
}

/* The journal is taken within the transaction, so whoever finds the run finds it held. One that was
 * killed before its first record has done nothing. */
static void execute(st_tool_run *run) {
    st_tool *tool = run->call.tool;
    struct stat status;
    bool exists = stat(run->journal.text, &status) == 0;
    if (exists && status.st_size == 0)
        exists = unlink(run->journal.text) != 0;
    st_execution_options options = {&run->plan, sl_terminal_tools(tool->box->terminal),
                                    .journaling = {run->journal.text, exists, .run_id = run->id},
                                    .takes_journal_first = true, .on_end = on_execution_end};
    run->has_execution = true;
    st_execution_start(&tool->host, &options, &run->execution);
}

/* Finds that the run has finished, waits for whoever holds it, or starts it. */
static bool begin(sl_error *error, st_tool_run *run, bool *has_finished) {
    st_toolbox *box = run->call.tool->box;
    int64_t now_ms = sl_unix_time_ms();
    expire(box, now_ms);
    bool is_earlier = adopt_earlier(run, now_ms, has_finished);
    journal_of(run->call.tool, run->id, &run->journal);
    if (*has_finished)
        return true;
    if (is_earlier && sl_file_store_is_held(run->journal.text))
        return sl_timer_start(box->loop, &run->timer, sl_loop_now_us(box->loop) + LOOK_EVERY_US) ||
               sl_error_no_memory(error);
    if (!(is_earlier ? make_plan(error, run) : enter(error, run, now_ms)))
        return false;
    execute(run);
    return true;
}

static void advance(sl_timer *timer) {
    st_tool_run *run = SL_CONTAINER_OF(timer, st_tool_run, timer);
    const st_tool *tool = run->call.tool;
    sl_state *state = &tool->box->state;
    sl_error error;
    bool has_finished = false;
    bool ok = (!run->is_cancelled ||
               sl_error_set(&error, SL_FAULT_CANCELLED, "the call was cancelled")) &&
              (run->is_known ||
               (make_plan(&error, run) && (!tool->once_by.head || find_once(&error, run)))) &&
              sl_state_make_folder(&error, state, tool->name) &&
              sl_state_begin(&error, state, true);
    if (ok) {
        ok = begin(&error, run, &has_finished);
        ok = sl_db_end(&error, state->db, ok) && ok;
    }
    if (!ok && run->has_execution) {
        st_execution_cancel(&run->execution); /* before it has done anything */
    } else if (!ok || has_finished) {
        if (!ok)
            fail_with(run, &error);
        finish(run);
    }
}

static st_tool_run *run_new(const st_tool_call *call) {
    st_toolbox *box = call->tool->box;
    st_tool_run *run = calloc(1, sizeof *run);
    if (!run)
        return NULL;
    run->call = *call;
    run->timer.run = advance;
    sl_config_init(&run->config, call->tool->config.path, &sl_default_settings);
    sl_link_insert(&box->runs, &run->link);
    sl_buf_add(&run->inputs, call->inputs);
    if (!run->inputs.failed && sl_timer_start(box->loop, &run->timer, sl_loop_now_us(box->loop)))
        return run;
    run_free(run);
    return NULL;
}

st_tool_run *st_tool_run_start(const st_tool_call *call) {
    st_tool_run *run = run_new(call);
    char hash[SL_SHA256_HEX_SIZE], chance[SL_DIGEST_SIZE];
    if (!run)
        return NULL;
    arc4random_buf(chance, sizeof chance);
    run->is_inner = call->key.length > 0;
    sl_sha256_in_hex(run->is_inner ? call->key : (sl_str){chance, sizeof chance}, hash);
    memcpy(run->id, hash, SL_RUN_ID_SIZE - 1);
    return run;
}

void st_tool_run_detach(st_tool_run *run) {
    run->call.on_end = NULL;
}

/* ---- All of them. ---- */

#define UNFINISHED                                                                                 \
    "SELECT id, is_inner FROM tool_runs WHERE tool = ?1 AND outcome IS NULL ORDER BY started"

bool st_tool_runs_resume(sl_error *error, st_toolbox *box, const st_tool_call *like) {
    if (!sl_state_has_database(&box->state))
        return true;
    if (!sl_state_begin(error, &box->state, false))
        return false;
    sl_db *db = box->state.db;
    sl_file_name room;
    st_tool_call call = *like;
    for (call.tool = box->tools; call.tool < box->tools + box->tool_count; call.tool++) {
        for (sl_db_row *row = SL_DB_RUN(db, UNFINISHED, SL_DB_NAME(call.tool->name)); row;
             row = sl_db_next(db, row)) {
            const char *id = sl_db_text(row, 0).bytes;
            st_tool_run *run =
                sl_db_integer(row, 1) || sl_file_store_is_held(journal_of(call.tool, id, &room))
                    ? NULL
                    : run_new(&call);
            if (run)
                run->is_known = snprintf(run->id, sizeof run->id, "%s", id) > 0;
        }
    }
    return sl_db_end(error, db, true);
}

void st_tool_runs_cancel(st_toolbox *box) {
    for (sl_link *link = box->runs.next; link != &box->runs; link = link->next) {
        st_tool_run *run = SL_CONTAINER_OF(link, st_tool_run, link);
        run->is_cancelled = true;
        if (run->has_execution)
            st_execution_cancel(&run->execution);
    }
}

void st_tool_runs_give_up(st_toolbox *box) {
    while (!sl_link_alone(&box->runs))
        run_free(SL_CONTAINER_OF(box->runs.next, st_tool_run, link));
}

bool st_tool_runs_write(sl_error *error, st_toolbox *box, sl_buf *out) {
    if (sl_state_has_database(&box->state) && !sl_state_begin(error, &box->state, false))
        return false;
    sl_db *db = box->state.db;
    sl_file_name room;
    size_t count = 0;
    for (const st_tool *tool = box->tools; tool < box->tools + box->tool_count; tool++) {
        if (tool->quota.window.length_ms > 0)
            st_quota_write(db, tool, out);
        for (sl_db_row *row = db ? SL_DB_RUN(db, UNFINISHED, SL_DB_NAME(tool->name)) : NULL; row;
             row = sl_db_next(db, row), count++) {
            const char *path = journal_of(tool, sl_db_text(row, 0).bytes, &room);
            sl_buf_printf(out, "%s: %s run ", tool->name,
                          sl_file_store_is_held(path) ? "running" : "unfinished");
            sl_write_printable(out, sl_str_of(path));
            sl_buf_add_char(out, '\n');
        }
    }
    sl_buf_printf(out, "%zu unfinished run%s\n", count, count == 1 ? "" : "s");
    return !db || sl_db_end(error, db, true);
}
