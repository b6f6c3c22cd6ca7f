/* journal.h: makes a run's records durable, in order, and reads them back. Owns its store.
 * 1. A record is only buffered when it is added. sl_journal_write hands the buffer to the store,
 *    and sl_journal_sync makes all of it durable.
 * 2. After a failed write or sync, every later one fails in the same way and touches nothing.
 * 3. A journal that is refused is left as it was.
 * An operation is number `n`, from 1, of a stream. The empty stream is a Staal run's own. */
#ifndef SL_EFFECT_JOURNAL_H
#define SL_EFFECT_JOURNAL_H

#include "base/arena.h"
#include "base/buf.h"
#include "os/store.h"
#include "value/digest.h"

enum {
    SL_RUN_ID_SIZE = 33
};

typedef enum sl_language {
    SL_STAAL,
    SL_RUNLET
} sl_language;

/* What a run is of. Its journal resumes nothing else. */
typedef struct sl_identity {
    sl_language language;
    char program_sha256[SL_SHA256_HEX_SIZE], config_sha256[SL_SHA256_HEX_SIZE];
    /* JSON that the start record keeps as "setup", so that a host can say what changed, and give a
     * resumed run the same inputs. May be empty. */
    sl_str setup;
    const char *run_id; /* for a new journal; NULL for a random one */
} sl_identity;

typedef enum sl_entry_state {
    SL_ENTRY_OPEN,  /* it may or may not have happened */
    SL_ENTRY_RETRY, /* likewise, and an operator allows one more attempt */
    SL_ENTRY_OK,
    SL_ENTRY_ERR
} sl_entry_state;

/* How a call came by its answer. A result's `about` keeps it. */
typedef enum sl_passage {
    SL_PASSAGE_SENT,
    SL_PASSAGE_UNSENT, /* its tool could not be reached */
    SL_PASSAGE_REFUSED,
    SL_PASSAGE_SERVED /* from another run's record */
} sl_passage;

/* A recorded operation. Its texts are the journal's. */
typedef struct sl_entry {
    sl_str stream, op, key;
    uint64_t n;
    sl_str body;   /* JSON, as are the next two */
    sl_str answer; /* the value of "ok", or the String of "err" */
    sl_str about;  /* the result's member of that name; empty if it has none */
    sl_entry_state state;
    void *claimant; /* the run's; starts as NULL */
} sl_entry;

static inline bool sl_entry_is_open(const sl_entry *entry) {
    return entry->state == SL_ENTRY_OPEN || entry->state == SL_ENTRY_RETRY;
}

static inline bool sl_entry_is_action(const sl_entry *entry) {
    return sl_str_equal(entry->op, SL_STR("action"));
}

/* Of a Runlet run's: whether its tool was of the class with that name. */
bool sl_entry_has_effect(const sl_entry *entry, sl_str effect);

/* Of one that is answered. An operator's word that it failed counts as unsent. */
sl_passage sl_entry_passage(const sl_entry *entry);

/* The code of the failure for which it was given up; no bytes if it was not. */
sl_str sl_entry_cut_short_by(const sl_entry *entry);

/* The value of the member "passage", as JSON; no bytes for a call that was sent. */
sl_str sl_passage_json(sl_passage passage);

typedef SL_VEC(sl_entry *) sl_entry_list;

/* What the journal held when it was opened. Nothing added later shows here. */
typedef struct sl_history {
    char run_id[SL_RUN_ID_SIZE];
    sl_identity identity;
    sl_entry_list answered; /* in the order of their results */
    sl_entry_list open;     /* the rest, in the order of their intents */
    bool has_end, end_is_ok;
    sl_str end_result;               /* JSON */
    sl_str end_failure, end_message; /* text */
} sl_history;

typedef struct sl_journal sl_journal;

/* Both take the store, even on failure, which is SL_FAULT_USAGE and gives the line and the cause.
 * The first starts an empty store, with a random run id. The second refuses a journal of the other
 * language, and then any that `accept` refuses (which may be NULL); only after that does it cut off
 * a torn tail. Either way, all that the store holds is then durable. */
bool sl_journal_create(sl_error *error, sl_store *store, const sl_identity *identity,
                       sl_journal **out);
bool sl_journal_open(sl_error *error, sl_store *store, sl_language language,
                     bool (*accept)(sl_error *error, const sl_history *history, void *data),
                     void *data, sl_journal **out);
/* Like the first, but nothing is durable before the first sync. */
bool sl_journal_begin(sl_error *error, sl_store *store, const sl_identity *identity,
                      sl_journal **out);
/* Drops the records that have not been written. */
void sl_journal_close(sl_journal *journal);

const sl_history *sl_journal_history(const sl_journal *journal);

/* NULL if the history has no such operation. */
sl_entry *sl_journal_find(const sl_journal *journal, sl_str stream, uint64_t n);

/* ---- Adding records. `body`, `ok`, `about` and `result` are JSON; `about` may be empty. ----
 * The caller keeps to the order that opening checks: a stream has one open operation at a time, and
 * a run ends with none. */

void sl_journal_intent(sl_journal *journal, sl_str stream, uint64_t n, const char *op, sl_str key,
                       sl_str body);
void sl_journal_ok(sl_journal *journal, sl_str stream, uint64_t n, sl_str ok, sl_str about);
void sl_journal_err(sl_journal *journal, sl_str stream, uint64_t n, sl_str message, sl_str about);
void sl_journal_retry(sl_journal *journal, sl_str stream, uint64_t n);
void sl_journal_attempt(sl_journal *journal, sl_str stream, uint64_t n);
void sl_journal_end_ok(sl_journal *journal, sl_str result);
void sl_journal_end_failed(sl_journal *journal, sl_str failure, sl_str message);

/* Failure is SL_FAULT_JOURNAL. Neither calls the store if there is nothing to do. */
bool sl_journal_write(sl_error *error, sl_journal *journal);
bool sl_journal_sync(sl_error *error, sl_journal *journal);

#endif
