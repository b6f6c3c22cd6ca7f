/* answer.h: what a model is told about a run. */
#ifndef SL_GATEWAY_ANSWER_H
#define SL_GATEWAY_ANSWER_H

#include "gateway/gateway.h"
#include "host/execution.h"
#include "host/state/approvals.h"
#include "host/state/claims.h"

/* Sets the stage and the texts, of an answer that has the rest. */
void sl_answer_write(const sl_gateway *gateway, sl_execution *execution, const sl_blocker *blocker,
                     sl_run_answer *answer);

/* Likewise for a run that has not ended. */
void sl_answer_write_running(sl_run_answer *answer);
void sl_answer_write_awaiting(const sl_gateway *gateway, const sl_questions *questions,
                              sl_run_answer *answer);

bool sl_answer_may_be_cut(const sl_run_answer *answer);

/* Of a result. */
typedef struct sl_part {
    sl_str path;    /* dotted; empty for the whole */
    int64_t offset; /* in characters */
} sl_part;

/* Answers the call, in the config's format, with media as blocks, and cut to a client's size. */
void sl_answer_send(sl_endpoint_call *call, const sl_run_answer *answer, sl_part part);

/* Likewise with a mistake in the call itself. `run` may be NULL. */
void sl_answer_refuse(sl_endpoint_call *call, const sl_run_name *run, const sl_error *error);

#endif
