/* approvals.h: the calls for which runs wait on their owner, and what the owner has said. An
 * operation's id covers its arguments, so a decision holds only for what was shown. Each function
 * that takes the state is a part of the caller's transaction. */
#ifndef SL_HOST_STATE_APPROVALS_H
#define SL_HOST_STATE_APPROVALS_H

#include "host/state/runs.h"

typedef enum sl_decision {
    SL_UNDECIDED,
    SL_APPROVED,
    SL_DECLINED
} sl_decision;

typedef struct sl_question {
    const char *operation;
    sl_str call; /* the tool and its whole argument, fit to show */
    sl_decision decision;
} sl_question;

/* Starts zeroed. Free its arena. */
typedef struct sl_questions {
    sl_arena arena;
    SL_VEC(sl_question) list;
} sl_questions;

/* Copies the texts. Without the memory, the arena has failed. */
void sl_questions_add(sl_questions *questions, sl_str operation, sl_str call);

/* Appends a numbered line for each. */
void sl_questions_write(sl_buf *out, const sl_questions *questions);

/* For a run that has stopped to ask these, in place of what it asked before. */
void sl_approvals_ask(sl_state *state, const sl_run_name *run, const sl_questions *questions);

/* Adds those that are undecided, in the order asked. */
void sl_approvals_find_open(sl_state *state, const sl_run_name *run, sl_questions *out);

/* Records the decisions on those that are still undecided, and gives how many that were. */
size_t sl_approvals_decide(sl_state *state, const sl_run_name *run, const sl_questions *questions);

sl_decision sl_approvals_decision(sl_state *state, const sl_run_name *run, const char *operation);

#endif
