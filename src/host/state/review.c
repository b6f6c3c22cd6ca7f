#include "host/state/review.h"

#include <inttypes.h>

#include "host/printable.h"
#include "host/state/approvals.h"
#include "host/state/archive.h"
#include "os/file.h"
#include "value/json_raw.h"

enum {
    SUMMARY_BYTES = 70
};

typedef struct found_run {
    sl_run_row row;
    bool has_journal;
    sl_str calls; /* JSON, if it has no journal */
} found_run;

typedef struct findings {
    sl_arena arena;
    SL_VEC(found_run) runs;
    const sl_run_name *wanted; /* NULL for all */
} findings;

static sl_str keep(findings *f, sl_str text) {
    const char *copy = sl_arena_copy(&f->arena, text);
    return copy ? (sl_str){copy, text.length} : SL_STR("");
}

/* ---- Finding. ---- */

static bool is_text(findings *f, sl_str *json) {
    return sl_str_starts_with(*json, SL_STR("\"")) && sl_json_unquote(&f->arena, *json, json);
}

/* A line that a crash has torn is passed over. */
static void read_line(findings *f, sl_str line) {
    enum {
        ID,
        STATUS,
        STARTED,
        ENDED,
        PROGRAM,
        CALLS,
        COUNT
    };
    const sl_str keys[COUNT] = {SL_STR("id"),    SL_STR("status"),  SL_STR("started"),
                                SL_STR("ended"), SL_STR("program"), SL_STR("calls")};
    sl_str part[COUNT];
    sl_run_row row = {0};
    if (!sl_json_split(line, keys, COUNT, part) || !is_text(f, &part[ID]) ||
        !sl_run_name_read(part[ID], &row.name) ||
        (f->wanted && !sl_run_name_equal(f->wanted, &row.name)) || !is_text(f, &part[STATUS]) ||
        !is_text(f, &part[PROGRAM]) || !sl_json_to_integer(part[STARTED], &row.started_ms) ||
        !sl_json_to_integer(part[ENDED], &row.ended_ms) || !part[CALLS].bytes)
        return;
    row.head = row.name;
    row.stage = sl_stage_named(part[STATUS]);
    row.program = keep(f, part[PROGRAM]);
    found_run run = {row, .calls = f->wanted ? keep(f, part[CALLS]) : SL_STR("")};
    (void)SL_PUSH(&f->arena, &f->runs, run);
}

static void read_log(findings *f, const sl_state *state, const char *name) {
    sl_error error;
    sl_file_name room;
    sl_file file = {0};
    if (!sl_file_read(&error, sl_state_path(state, &room, "%s", name), &file))
        return;
    const char *start = file.text.bytes, *end = start + file.text.length;
    for (const char *stop; (stop = memchr(start, '\n', (size_t)(end - start))); start = stop + 1)
        read_line(f, (sl_str){start, (size_t)(stop - start)});
    sl_file_free(&file);
}

static void read_index(findings *f, sl_state *state) {
    found_run run = {.has_journal = true};
    for (sl_db_row *row = SL_DB_RUN(state->db, "SELECT id FROM runs WHERE ?1 IN ('', id)",
                                    SL_DB_NAME(f->wanted ? f->wanted->text : ""));
         row; row = sl_db_next(state->db, row)) {
        if (sl_run_name_read(sl_db_text(row, 0), &run.row.name) &&
            sl_runs_find(state, &run.row.name, &run.row)) {
            run.row.program = keep(f, run.row.program);
            (void)is_text(f, &run.row.program);
            (void)SL_PUSH(&f->arena, &f->runs, run);
        }
    }
}

static bool find(sl_error *error, sl_state *state, findings *f, sl_questions *questions) {
    read_log(f, state, SL_OLDER_READS_LOG);
    read_log(f, state, SL_READS_LOG);
    if (sl_state_has_database(state)) {
        if (!sl_state_begin(error, state, false))
            return false;
        read_index(f, state);
        if (f->wanted)
            sl_approvals_find_open(state, f->wanted, questions);
        if (!sl_db_end(error, state->db, true))
            return false;
    }
    return !f->arena.failed || sl_error_no_memory(error);
}

/* ---- Writing. ---- */

static void open_run(sl_buf *out, const found_run *run) {
    const sl_run_row *row = &run->row;
    sl_buf_printf(out, "{\"id\":\"%s\",\"status\":\"%s\",\"journaled\":%s,\"started\":%" PRId64,
                  row->name.text, sl_stage_name(row->stage), run->has_journal ? "true" : "false",
                  row->started_ms);
    if (row->ended_ms > 0)
        sl_buf_printf(out, ",\"ended\":%" PRId64, row->ended_ms);
    if (!sl_run_name_equal(&row->name, &row->head))
        sl_buf_printf(out, ",\"continued_by\":\"%s\"", row->head.text);
}

static int by_start(const void *one, const void *other) {
    const found_run *a = one, *b = other;
    return (a->row.started_ms > b->row.started_ms) - (a->row.started_ms < b->row.started_ms);
}

bool sl_review_runs(sl_error *error, sl_state *state, sl_buf *out) {
    findings f = {0};
    sl_buf summary = {0};
    bool ok = find(error, state, &f, NULL);
    if (f.runs.count > 0)
        qsort(f.runs.items, f.runs.count, sizeof *f.runs.items, by_start);
    sl_buf_add_char(out, '[');
    for (size_t i = 0; i < f.runs.count; i++) {
        summary.length = 0;
        sl_write_summary(&summary, f.runs.items[i].row.program, SUMMARY_BYTES);
        sl_buf_add_cstr(out, i > 0 ? "," : "");
        open_run(out, &f.runs.items[i]);
        sl_buf_add_cstr(out, ",\"summary\":");
        sl_json_write_string(out, sl_buf_str(&summary));
        sl_buf_add_char(out, '}');
    }
    sl_buf_add_char(out, ']');
    sl_buf_free(&summary);
    sl_arena_free(&f.arena);
    return ok;
}

static const char *state_of(const sl_entry *entry, bool is_running) {
    static const char *const passages[] = {[SL_PASSAGE_UNSENT] = "unsent",
                                           [SL_PASSAGE_REFUSED] = "refused",
                                           [SL_PASSAGE_SERVED] = "served"};
    if (entry->state == SL_ENTRY_OPEN && is_running)
        return "in_flight";
    if (entry->state == SL_ENTRY_OPEN)
        return sl_entry_has_effect(entry, SL_STR("unsafe")) ? "in_doubt" : "unanswered";
    if (entry->state == SL_ENTRY_RETRY)
        return "unsent";
    if (sl_entry_passage(entry) != SL_PASSAGE_SENT)
        return passages[sl_entry_passage(entry)];
    if (sl_entry_cut_short_by(entry).bytes)
        return "given_up";
    return entry->state == SL_ENTRY_OK ? "succeeded" : "failed";
}

void sl_review_call(const sl_entry *entry, bool is_running, sl_buf *out) {
    static const sl_json_member members[] = {SL_JSON_MEMBER(SL_JSON_TOP, "tool"),
                                             SL_JSON_MEMBER(SL_JSON_TOP, "arguments")};
    sl_str found[SL_COUNT(members)];
    (void)sl_json_locate(entry->body, members, SL_COUNT(members), found);
    sl_str tool = found[0].bytes ? found[0] : SL_STR("null"),
           argument = found[1].length > 2 ? (sl_str){found[1].bytes + 1, found[1].length - 2}
                                          : SL_STR("{}");
    sl_buf_add_cstr(out, "{\"operation\":");
    sl_json_write_string(out, entry->stream);
    sl_buf_printf(out,
                  ",\"state\":\"%s\",\"tool\":%.*s,\"arguments\":", state_of(entry, is_running),
                  SL_STR_ARG(tool));
    sl_buf_add(out, argument);
    if (!sl_entry_is_open(entry)) {
        sl_buf_add_cstr(out, entry->state == SL_ENTRY_OK ? ",\"result\":" : ",\"error\":");
        sl_buf_add(out, entry->answer);
    }
    sl_buf_add_char(out, '}');
}

static void write_calls(sl_buf *out, const sl_journal *journal, bool is_running,
                        const sl_questions *questions) {
    const sl_history *history = journal ? sl_journal_history(journal) : &(sl_history){0};
    const sl_entry_list *lists[] = {&history->answered, &history->open};
    size_t count = 0;
    sl_buf_add_char(out, '[');
    for (size_t list = 0; list < SL_COUNT(lists); list++) {
        for (size_t i = 0; i < lists[list]->count; i++) {
            if (sl_str_equal(lists[list]->items[i]->op, SL_STR("wait")))
                continue;
            sl_buf_add_cstr(out, count++ > 0 ? "," : "");
            sl_review_call(lists[list]->items[i], is_running, out);
        }
    }
    for (size_t i = 0; i < questions->list.count; i++) {
        sl_buf_printf(out, "%s{\"operation\":\"%s\",\"state\":\"awaiting_approval\",\"call\":",
                      count++ > 0 ? "," : "", questions->list.items[i].operation);
        sl_json_write_string(out, questions->list.items[i].call);
        sl_buf_add_char(out, '}');
    }
    sl_buf_add_char(out, ']');
}

static bool write_run(sl_error *error, sl_state *state, const found_run *run,
                      const sl_questions *questions, sl_buf *out) {
    sl_journal *journal = NULL;
    if (run->has_journal && !sl_run_peek(error, state, &run->row.name, &journal))
        return false;
    open_run(out, run);
    sl_buf_add_cstr(out, ",\"program\":");
    sl_write_json_text(out, run->row.program);
    sl_buf_add_cstr(out, ",\"calls\":");
    if (run->has_journal)
        write_calls(out, journal, run->row.stage == SL_STAGE_RUNNING, questions);
    else
        sl_buf_add(out, run->calls);
    sl_buf_add_char(out, '}');
    sl_journal_close(journal);
    return true;
}

bool sl_review_run(sl_error *error, sl_state *state, const sl_run_name *name, sl_buf *out) {
    findings f = {.wanted = name};
    sl_questions questions = {0};
    bool ok =
        find(error, state, &f, &questions) &&
        (f.runs.count > 0 ? write_run(error, state, f.runs.items, &questions, out)
                          : sl_error_set(error, SL_FAULT_USAGE, "there is no run %s in %s",
                                         name->text, state->folder ? state->folder : "any folder"));
    sl_arena_free(&questions.arena);
    sl_arena_free(&f.arena);
    return ok;
}
