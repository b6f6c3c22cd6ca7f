/* decide.c: `runlet approve`, `reject` and `resolve`, the owner's say over the gateway's runs.
 * Whatever lets a write happen is confirmed on a terminal, which an agent's shell tool is not. */
#include "cli/ask.h"
#include "cli/journal.h"
#include "cli/runlet/commands.h"
#include "cli/runlet/owner.h"
#include "host/state/approvals.h"
#include "host/state/review.h"
#include "value/json.h"

#define REFUSE(owner, ...) sl_error_set(&(owner)->error, SL_FAULT_USAGE, __VA_ARGS__)

static bool find_run(rl_owner *owner, sl_run_row *row, sl_questions *questions) {
    sl_state *state = &owner->state;
    bool is_found = sl_state_has_database(state);
    if (is_found) {
        if (!sl_state_begin(&owner->error, state, false))
            return false;
        is_found = sl_runs_find(state, &owner->run, row);
        sl_approvals_find_open(state, &owner->run, questions);
        if (!sl_db_end(&owner->error, state->db, true))
            return false;
    }
    return is_found || REFUSE(owner, "there is no run %s that writes in %s", owner->run.text,
                              state->folder ? state->folder : "any folder");
}

/* Those that are confirmed get the decision SL_APPROVED. */
static bool confirm(rl_owner *owner, const char *verb, sl_questions *questions) {
    size_t count = questions->list.count;
    bool *chosen = SL_NEW_ARRAY(&questions->arena, bool, count);
    sl_buf list = {0};
    sl_questions_write(&list, questions);
    bool ok = chosen && !list.failed && !questions->arena.failed;
    if (!ok)
        sl_error_no_memory(&owner->error);
    else if (!sl_can_ask())
        ok = REFUSE(owner, "%s asks the owner, so its standard input must be a terminal",
                    owner->options->command->name);
    else if (!sl_ask_which(sl_buf_str(&list), count, verb, chosen))
        ok = REFUSE(owner, "there was no answer, so nothing has changed");
    for (size_t i = 0; ok && i < count; i++)
        questions->list.items[i].decision = chosen[i] ? SL_APPROVED : SL_UNDECIDED;
    sl_buf_free(&list);
    return ok;
}

static void report(rl_owner *owner, const char *done, size_t count, size_t of, bool can_go_on) {
    sl_buf_printf(&owner->console->out, "%s %zu of %zu.%s\n", done, count, of,
                  count > 0 && can_go_on ? " The run goes on when the agent calls get_run." : "");
}

/* ---- Approvals. ---- */

static bool decide(rl_owner *owner) {
    sl_state *state = &owner->state;
    bool approves = strcmp(owner->options->command->name, "approve") == 0;
    sl_questions questions = {0};
    sl_run_row row;
    bool ok = find_run(owner, &row, &questions) &&
              (questions.list.count > 0 ||
               REFUSE(owner, "no call of the run %s awaits approval", owner->run.text)) &&
              (!approves || confirm(owner, "Approve", &questions));
    for (size_t i = 0; !approves && i < questions.list.count; i++)
        questions.list.items[i].decision = SL_DECLINED;
    if (ok) {
        sl_db_begin(state->db, true);
        size_t count = sl_approvals_decide(state, &owner->run, &questions);
        if ((ok = sl_db_end(&owner->error, state->db, true)))
            report(owner, approves ? "Approved" : "Rejected", count, questions.list.count, true);
    }
    sl_arena_free(&questions.arena);
    return ok;
}

int rl_command_decide(const sl_options *options, sl_console *console) {
    return rl_as_owner(options, console, decide);
}

/* ---- Writes in doubt. ---- */

static void add_doubt(sl_ctx *cx, const sl_entry *entry, sl_questions *doubts) {
    sl_buf json = {0}, text = {0};
    sl_value call;
    sl_review_call(entry, false, &json);
    if (sl_json_read(cx, sl_buf_str(&json), 0, &call))
        rl_write_call(&text, cx, call);
    else
        sl_buf_add(&text, entry->stream);
    sl_questions_add(doubts, entry->stream, sl_buf_str(&text));
    sl_buf_free(&json);
    sl_buf_free(&text);
}

static bool find_doubts(rl_owner *owner, sl_questions *doubts) {
    const char *start = sl_option_value(owner->options, SL_OPTION_OPERATION);
    sl_journal *journal;
    if (!sl_run_peek(&owner->error, &owner->state, &owner->run, &journal))
        return false;
    /* A resume can usually finish the second kind, so they are offered only by themselves. */
    const sl_str effects[] = {SL_STR("unsafe"), SL_STR("recoverable")};
    for (size_t kind = 0; journal && kind < SL_COUNT(effects) && doubts->list.count == 0; kind++) {
        for (size_t i = 0; i < sl_journal_history(journal)->open.count; i++) {
            const sl_entry *entry = sl_journal_history(journal)->open.items[i];
            if (entry->state == SL_ENTRY_OPEN && sl_entry_has_effect(entry, effects[kind]) &&
                (!start || sl_str_starts_with(entry->stream, sl_str_of(start))))
                add_doubt(&owner->config.cx, entry, doubts);
        }
    }
    sl_journal_close(journal);
    return doubts->list.count > 0 || REFUSE(owner, "the run %s has no %swrite in doubt",
                                            owner->run.text, start ? "such " : "");
}

static bool explain_answers(rl_owner *owner, const sl_questions *doubts) {
    sl_buf_add_cstr(&owner->console->err, "These writes may or may not have been made:\n");
    sl_questions_write(&owner->console->err, doubts);
    return REFUSE(owner, "find out, and then add --result JSON if they were, --retry if they were "
                         "not and should be sent again, or --failed WHY");
}

static bool record(rl_owner *owner, sl_resolution resolution, const sl_questions *doubts,
                   size_t *count) {
    sl_state *state = &owner->state;
    sl_file_name room;
    sl_buf summary = {0};
    sl_run_row head;
    sl_db_begin(state->db, true);
    /* A successor that is running has read the records already, and would miss this one. */
    bool ok = sl_runs_find_head(&owner->error, state, &owner->run, &head) &&
              (head.stage != SL_STAGE_RUNNING ||
               REFUSE(owner, "the run %s is running; try again when it has ended", head.name.text));
    for (size_t i = 0; ok && i < doubts->list.count; i++) {
        sl_store *store;
        if (doubts->list.items[i].decision != SL_APPROVED)
            continue;
        resolution.operation = sl_str_of(doubts->list.items[i].operation);
        ok = sl_file_store_open(&owner->error, sl_run_journal_path(state, &owner->run, &room),
                                false, &store) &&
             sl_resolve(&owner->error, store, &resolution, &summary);
        *count += ok;
    }
    if (*count > 0)
        sl_runs_reconcile(state, &owner->run);
    sl_buf_free(&summary);
    return sl_db_end(&owner->error, state->db, true) && ok;
}

static bool resolve(rl_owner *owner) {
    static const char *const verbs[SL_VERDICT_COUNT] = {[SL_VERDICT_RESULT] = "Confirm",
                                                        [SL_VERDICT_FAILED] = "Fail",
                                                        [SL_VERDICT_RETRY] = "Retry"};
    sl_questions held = {0}, doubts = {0};
    sl_resolution resolution;
    sl_run_row row = {0};
    size_t count = 0;
    bool ok = find_run(owner, &row, &held) &&
              (row.stage != SL_STAGE_RUNNING ||
               REFUSE(owner, "the run %s is still running", owner->run.text)) &&
              find_doubts(owner, &doubts) &&
              ((owner->options->given & SL_OPTIONS_ANSWER) || explain_answers(owner, &doubts)) &&
              sl_resolution_of(&owner->error, owner->options, &resolution) &&
              confirm(owner, verbs[resolution.verdict], &doubts) &&
              record(owner, resolution, &doubts, &count);
    if (ok)
        report(owner, "Settled", count, doubts.list.count, sl_run_name_equal(&row.name, &row.head));
    sl_arena_free(&held.arena);
    sl_arena_free(&doubts.arena);
    return ok;
}

int rl_command_resolve(const sl_options *options, sl_console *console) {
    sl_error error;
    if (!options->operand != !(options->given & SL_OPTION_JOURNAL))
        return options->operand ? rl_as_owner(options, console, resolve)
                                : sl_command_resolve(options, console);
    sl_error_set(&error, SL_FAULT_USAGE,
                 "resolve needs --journal FILE, or else the ID of one of the gateway's runs");
    return sl_console_refuse(console, &error);
}
