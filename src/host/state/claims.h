/* claims.h: the index of recent writes, by which no run repeats another's. Each function that takes
 * the state or its database is a part of the caller's transaction. */
#ifndef SL_HOST_STATE_CLAIMS_H
#define SL_HOST_STATE_CLAIMS_H

#include "host/state/runs.h"

/* Equal for calls of one tool whose argument has the same JSON. */
typedef struct sl_call_digest {
    char text[SL_SHA256_HEX_SIZE];
} sl_call_digest;

/* It charges no run. False: out of memory. */
bool sl_call_digest_of(sl_workspace *workspace, sl_str tool, const sl_value *arguments,
                       size_t count, sl_call_digest *out);

typedef struct sl_claim {
    const sl_run_name *run;
    const char *operation;
    const sl_call_digest *digest; /* NULL for a call that may be repeated */
} sl_claim;

typedef struct sl_blocker {
    sl_run_name run;
    sl_stage stage;
    bool is_in_doubt;
} sl_blocker;

/* Whether another run has sent an equal call that this one must not repeat. */
bool sl_claim_is_blocked(sl_state *state, const sl_claim *claim, bool repeats_writes,
                         sl_blocker *out);

/* When the operation was first claimed; 0 if it never was. `is_standing` may be NULL. */
int64_t sl_claim_time(sl_db *db, const sl_claim *claim, bool *is_standing);

/* False if it has none. */
bool sl_claim_digest(sl_db *db, const sl_run_name *run, sl_str operation, sl_call_digest *out);

/* The call counts as in flight from now on; as in doubt, though its run goes on; or not at all. */
void sl_claim_add(sl_db *db, const sl_claim *claim, int64_t now_ms);
void sl_claim_doubt(sl_db *db, const sl_claim *claim);
void sl_claim_remove(sl_db *db, const sl_claim *claim);

/* Learns from the journal what became of the run's calls in flight. With NULL, all were sent. */
void sl_claims_settle(sl_db *db, const sl_run_name *run, const sl_journal *journal);

/* These two cover the runs that it has taken over. Once the caller has a run's result, an equal
 * call is a new wish. */
void sl_claims_set_delivered(sl_db *db, const sl_run_name *run, bool is_delivered);
bool sl_claims_are_open(sl_db *db, const sl_run_name *run);

#endif
