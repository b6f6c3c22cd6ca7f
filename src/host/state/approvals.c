#include "host/state/approvals.h"

void sl_questions_add(sl_questions *questions, sl_str operation, sl_str call) {
    sl_question question = {sl_arena_copy(&questions->arena, operation),
                            {sl_arena_copy(&questions->arena, call), call.length}};
    (void)(question.operation && question.call.bytes &&
           SL_PUSH(&questions->arena, &questions->list, question));
}

void sl_questions_write(sl_buf *out, const sl_questions *questions) {
    for (size_t i = 0; i < questions->list.count; i++)
        sl_buf_printf(out, "%3zu. %.*s\n", i + 1, SL_STR_ARG(questions->list.items[i].call));
}

void sl_approvals_ask(sl_state *state, const sl_run_name *run, const sl_questions *questions) {
    bool has_news = false; /* the owner answered while the run was on its way here */
    SL_DB_RUN(state->db, "DELETE FROM approvals WHERE run = ?1 AND is_approved IS NULL",
              SL_DB_RUN_NAME(run));
    for (size_t i = 0; i < questions->list.count; i++)
        has_news |= !SL_DB_RUN(
            state->db, "INSERT OR IGNORE INTO approvals VALUES (?1, ?2, ?3, NULL) RETURNING 1",
            SL_DB_RUN_NAME(run), SL_DB_NAME(questions->list.items[i].operation),
            SL_DB_TEXT(questions->list.items[i].call));
    if (questions->list.count > 0 && !has_news)
        sl_runs_set_stage(state, run, SL_STAGE_AWAITING);
}

void sl_approvals_find_open(sl_state *state, const sl_run_name *run, sl_questions *out) {
    for (sl_db_row *row = SL_DB_RUN(state->db,
                                    "SELECT operation, call FROM approvals "
                                    "WHERE run = ?1 AND is_approved IS NULL ORDER BY rowid",
                                    SL_DB_RUN_NAME(run));
         row; row = sl_db_next(state->db, row))
        sl_questions_add(out, sl_db_text(row, 0), sl_db_text(row, 1));
}

size_t sl_approvals_decide(sl_state *state, const sl_run_name *run, const sl_questions *questions) {
    size_t count = 0;
    for (size_t i = 0; i < questions->list.count; i++) {
        const sl_question *question = &questions->list.items[i];
        count += question->decision != SL_UNDECIDED &&
                 SL_DB_RUN(state->db,
                           "UPDATE approvals SET is_approved = ?3 "
                           "WHERE run = ?1 AND operation = ?2 AND is_approved IS NULL RETURNING 1",
                           SL_DB_RUN_NAME(run), SL_DB_NAME(question->operation),
                           SL_DB_INT(question->decision == SL_APPROVED));
    }
    sl_run_row row;
    if (count > 0 && sl_runs_find(state, run, &row) && row.stage == SL_STAGE_AWAITING)
        sl_runs_set_stage(state, run, SL_STAGE_STOPPED);
    return count;
}

sl_decision sl_approvals_decision(sl_state *state, const sl_run_name *run, const char *operation) {
    sl_db_row *row = SL_DB_RUN(state->db,
                               "SELECT is_approved FROM approvals "
                               "WHERE run = ?1 AND operation = ?2 AND is_approved IS NOT NULL",
                               SL_DB_RUN_NAME(run), SL_DB_NAME(operation));
    if (!row)
        return SL_UNDECIDED;
    return sl_db_integer(row, 0) ? SL_APPROVED : SL_DECLINED;
}
