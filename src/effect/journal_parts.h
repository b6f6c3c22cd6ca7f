/* journal_parts.h: what the journal's own files share. Nothing else includes it. */
#ifndef SL_EFFECT_JOURNAL_PARTS_H
#define SL_EFFECT_JOURNAL_PARTS_H

#include "base/table.h"
#include "effect/journal.h"

enum {
    SL_JOURNAL_VERSION = 2
};

struct sl_journal {
    sl_store *store;
    sl_history history;
    sl_arena arena;   /* of the history */
    sl_table streams; /* each name's sl_entry_list, in which number n is at n - 1 */
    sl_buf unwritten;
    size_t written_bytes, durable_bytes;
    sl_error failure; /* of the first write or sync that failed */
};

/* The members that a record may have, commonest first. */
/* clang-format off */
#define SL_RECORD_MEMBERS(X)                                                                       \
    X(J, "j") X(N, "n") X(SYNCED, "synced") X(T, "t") X(OK, "ok") X(BODY, "body") X(KEY, "key")    \
    X(OP, "op") X(ERR, "err") X(ABOUT, "about") X(RESULT, "result") X(FAILURE, "failure")          \
    X(MESSAGE, "message") X(VERSION, "version") X(RUN_ID, "run_id") X(LANGUAGE, "language")        \
    X(PROGRAM, "program_sha256") X(CONFIG, "config_sha256") X(SETUP, "setup")
/* clang-format on */

typedef enum sl_record_member {
#define X(name, key) SL_RECORD_##name,
    SL_RECORD_MEMBERS(X)
#undef X
    SL_RECORD_MEMBER_COUNT
} sl_record_member;

/* Checks a journal's records in order, and builds its history from them. */
typedef struct sl_journal_check {
    sl_error *error; /* is given the cause alone */
    sl_journal *journal;
    sl_language language;
    sl_str record[SL_RECORD_MEMBER_COUNT]; /* valid JSON, or no bytes if absent */
    sl_entry_list intents;
    sl_entry_list *stream; /* of the latest record, which the next often shares */
    sl_str stream_name;
} sl_journal_check;

/* Fills check->record from a line. False if that is not a JSON object. */
bool sl_journal_split_record(sl_journal_check *check, sl_str line);
bool sl_journal_check_record(sl_journal_check *check);
bool sl_journal_check_finish(sl_journal_check *check);

/* Builds the history from a store's contents, and gives their length without any torn tail. */
bool sl_journal_read(sl_error *error, sl_journal *journal, sl_language language, sl_str contents,
                     size_t *whole_bytes);

/* Adds the start record, from the history's run id and identity. */
void sl_journal_start(sl_journal *journal);

#endif
