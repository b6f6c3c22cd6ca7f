#include "adapter/postgres/transaction.h"

#include <inttypes.h>
#include <stdio.h>

#include "adapter/postgres/session.h"
#include "adapter/statement.h"
#include "value/json.h"

#define FAIL(t, ...) sl_error_set(&(t)->error, SL_FAULT_ACTION, __VA_ARGS__)
#define NO_SUCH_TABLE "42P01"

enum {
    GRACE_MS = 2000, /* for the server to report that it has cancelled a statement */
    ROUND_MAX = 7,
    PARAMS_MAX = 65535
};

typedef enum step {
    END,
    BEGIN_READING,
    BEGIN,
    LIMIT_TIME,
    FLUSH_ON_COMMIT,
    CLAIM_KEY,
    STATEMENT,
    RECORD_COUNT,
    COMMIT,
    ROLLBACK,
    RESET,
    LOCK_KEYS,
    CREATE_KEYS,
    COMMIT_KEYS,
    LIST_ENUMS
} step;

static const char *const step_sql[] = {
    [BEGIN_READING] = "BEGIN READ ONLY",
    [BEGIN] = "BEGIN",
    [FLUSH_ON_COMMIT] = "SET LOCAL synchronous_commit = on",
    [CLAIM_KEY] = ("INSERT INTO _staal_keys VALUES ($1, -1) "
                   "ON CONFLICT (key) DO UPDATE SET key = EXCLUDED.key RETURNING changes"),
    [RECORD_COUNT] = "UPDATE _staal_keys SET changes = $2 WHERE key = $1",
    [COMMIT] = "COMMIT",
    [ROLLBACK] = "ROLLBACK",
    [RESET] = "DISCARD ALL",
    /* Two sessions that create one table at once would clash in spite of IF NOT EXISTS. */
    [LOCK_KEYS] = "SELECT pg_catalog.pg_advisory_xact_lock(pg_catalog.hashtext('_staal_keys'))",
    [CREATE_KEYS] = ("CREATE TABLE IF NOT EXISTS _staal_keys "
                     "(key text PRIMARY KEY, changes bigint NOT NULL)"),
    [COMMIT_KEYS] = "COMMIT",
    [LIST_ENUMS] = "SELECT oid FROM pg_catalog.pg_type WHERE typtype = 'e'"};

typedef struct transaction transaction;

typedef struct round_plan {
    step steps[ROUND_MAX + 1];
    void (*then)(transaction *t); /* if none has failed */
} round_plan;

struct transaction {
    sl_call *call;
    sl_pq_pool *pool;
    sl_pq_dial *dial;
    sl_pq_session *session;
    const round_plan *round;
    bool may_be_stale; /* the session was kept, and has not answered since */
    bool is_clean;     /* it is as a new one */

    sl_arena arena;
    sl_statement statement;
    sl_pq_cells cells;
    sl_buf text;
    int64_t changes; /* negative until known */
    bool lacks_keys, has_made_keys, has_committed;
    sl_error error;   /* the first */
    sl_mishap mishap; /* what a failure now would mean */
};

static bool has_failed(const transaction *t) {
    return t->error.fault != SL_FAULT_NONE;
}

/* ---- Ending. ---- */

static void transaction_free(transaction *t) {
    sl_pq_dial_cancel(t->dial);
    if (t->session && t->is_clean) {
        sl_pq_session_rest(t->session);
        sl_link_insert(&t->pool->sessions, &t->session->link);
    } else {
        sl_pq_session_close(t->session);
    }
    sl_buf_free(&t->text);
    sl_arena_free(&t->arena);
    free(t);
}

static void finish(transaction *t) {
    char receipt[sizeof "postgres:" + SL_NUMBER_TEXT_SIZE];
    snprintf(receipt, sizeof receipt, "postgres:%" PRId64, t->changes);
    if (t->has_committed)
        sl_answer(t->call, SL_MEMBERS({"receipt", .text = sl_str_of(receipt)}));
    else if (!has_failed(t) && sl_rows_end(&t->cells.rows))
        sl_answer(t->call, SL_MEMBERS({"text", .text = sl_buf_str(&t->text)}));
    else
        sl_answer_mishap(t->call, t->mishap, t->error.message);
    transaction_free(t);
}

void sl_pq_abandon(sl_call *call, bool notify) {
    transaction *t = call->adapter_data.pointer;
    (void)notify;
    t->is_clean = false;
    transaction_free(t);
}

/* ---- Results. ---- */

/* Only an ERROR proves that COMMIT failed; a pooler reports a lost server as class 08. */
static void take_error(transaction *t, step at, const PGresult *result) {
    const char *state = sl_pq.PQresultErrorField(result, PG_DIAG_SQLSTATE),
               *severity = sl_pq.PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED),
               *message = sl_pq.PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY),
               *detail = sl_pq.PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
    if (has_failed(t) || at == ROLLBACK || at == RESET)
        return;
    if (!state || !severity || !message) {
        sl_pq_fail(&t->error, sl_pq.PQresultErrorMessage(result));
        return;
    }
    FAIL(t, "%s (SQLSTATE %s)%s%s", message, state, detail ? ": " : "", detail ? detail : "");
    t->lacks_keys = at == CLAIM_KEY && strcmp(state, NO_SUCH_TABLE) == 0;
    if ((at == RECORD_COUNT || at == COMMIT) && strcmp(severity, "ERROR") == 0 &&
        strncmp(state, "08", 2) != 0)
        t->mishap = SL_MISHAP_FAILED;
}

static bool controls_transaction(const char *tag) {
    static const char *const tags[] = {"BEGIN",    "START TRANSACTION", "COMMIT",
                                       "ROLLBACK", "SAVEPOINT",         "PREPARE TRANSACTION"};
    for (size_t i = 0; i < SL_COUNT(tags); i++)
        if (strcmp(tag, tags[i]) == 0)
            return true;
    return false;
}

static bool take_statement(transaction *t, ExecStatusType status, PGresult *result) {
    if (status == PGRES_EMPTY_QUERY)
        return FAIL(t, "the SQL must be exactly one statement");
    if (status != PGRES_SINGLE_TUPLE && status != PGRES_TUPLES_OK && status != PGRES_COMMAND_OK)
        return FAIL(t, "COPY cannot read from the program, or write to it");
    if (status == PGRES_COMMAND_OK && controls_transaction(sl_pq.PQcmdStatus(result)))
        return FAIL(t, "each action is a transaction of its own, which SQL cannot control");
    if (t->statement.only_reads)
        return sl_pq_cells_add(&t->cells, result);
    t->changes = strtoll(sl_pq.PQcmdTuples(result), NULL, 10);
    return true;
}

static bool take_result(void *data, size_t command, PGresult *result) {
    transaction *t = data;
    step at = t->round->steps[command];
    ExecStatusType status = sl_pq.PQresultStatus(result);
    bool has_row = status == PGRES_SINGLE_TUPLE && sl_pq.PQnfields(result) > 0;
    if (status == PGRES_FATAL_ERROR)
        take_error(t, at, result);
    if (status == PGRES_FATAL_ERROR || status == PGRES_PIPELINE_ABORTED)
        return true;
    t->may_be_stale = false;
    t->is_clean |= at == RESET;
    t->has_committed |= at == COMMIT && strcmp(sl_pq.PQcmdStatus(result), "COMMIT") == 0;
    if (at == CLAIM_KEY && has_row)
        t->changes = sl_pq_integer(sl_pq_cell(result, 0, 0));
    if (at == LIST_ENUMS && has_row)
        return SL_PUSH(t->pool->arena, &t->pool->enums,
                       (Oid)sl_pq_integer(sl_pq_cell(result, 0, 0))) ||
               sl_error_no_memory(&t->error);
    if (at == COMMIT && !t->has_committed)
        return FAIL(t, "the server did not confirm COMMIT");
    return at != STATEMENT || take_statement(t, status, result);
}

/* ---- Rounds. ---- */

static void on_round_end(void *data, sl_round_end end, const char *why);

static void send_round(transaction *t, const round_plan *next) {
    char limit[sizeof "SET LOCAL statement_timeout = " + SL_NUMBER_TEXT_SIZE],
        count[SL_NUMBER_TEXT_SIZE];
    int64_t timeout_ms = t->pool->access->net.timeout_ms;
    snprintf(limit, sizeof limit, "SET LOCAL statement_timeout = %" PRId64,
             timeout_ms < INT32_MAX ? timeout_ms : INT32_MAX);
    snprintf(count, sizeof count, "%" PRId64, t->changes);
    const char *const key_params[] = {t->statement.key, count};
    sl_pq_command commands[ROUND_MAX];
    size_t length = 0;
    for (step at; (at = next->steps[length]) != END; length++)
        commands[length] =
            at == STATEMENT ? (sl_pq_command){t->statement.sql.bytes, t->statement.params,
                                              t->statement.param_count}
                            : (sl_pq_command){at == LIMIT_TIME ? limit : step_sql[at], key_params,
                                              at == RECORD_COUNT ? 2 : at == CLAIM_KEY};
    t->round = next;
    t->is_clean = false;
    sl_pq_session_send(t->session, commands, length,
                       (sl_pq_round){take_result, on_round_end, t, timeout_ms + GRACE_MS});
}

static const round_plan undoing = {{ROLLBACK, RESET}, finish};

static void after_listing_enums(transaction *t) {
    (void)sl_pq_cells_check_enums(&t->cells, &t->pool->enums);
    finish(t);
}

static void after_query(transaction *t) {
    static const round_plan listing = {{LIST_ENUMS, RESET}, after_listing_enums};
    if (!t->cells.has_own_types || sl_pq_cells_check_enums(&t->cells, &t->pool->enums)) {
        finish(t);
        return;
    }
    t->error.fault = SL_FAULT_NONE;
    t->pool->enums.count = 0;
    send_round(t, &listing);
}

static void after_statement(transaction *t) {
    static const round_plan committing = {{COMMIT, RESET}, finish},
                            recording = {{RECORD_COUNT, COMMIT, RESET}, finish};
    t->mishap = SL_MISHAP_UNKNOWN;
    t->call->is_held = false;
    send_round(t, t->statement.key ? &recording : &committing);
}

static void after_claim(transaction *t) {
    static const round_plan executing = {{STATEMENT}, after_statement};
    t->has_committed = t->changes >= 0;
    t->mishap = SL_MISHAP_FAILED;
    send_round(t, t->has_committed ? &undoing : &executing);
}

static void begin(transaction *t) {
    static const round_plan querying = {{BEGIN_READING, LIMIT_TIME, STATEMENT, ROLLBACK, RESET},
                                        after_query},
                            executing = {{BEGIN, LIMIT_TIME, FLUSH_ON_COMMIT, STATEMENT},
                                         after_statement},
                            claiming = {{BEGIN, LIMIT_TIME, FLUSH_ON_COMMIT, CLAIM_KEY},
                                        after_claim};
    t->error.fault = SL_FAULT_NONE;
    t->mishap = t->statement.key ? SL_MISHAP_UNSENT : SL_MISHAP_FAILED;
    send_round(t, t->statement.only_reads ? &querying : t->statement.key ? &claiming : &executing);
}

static void make_keys(transaction *t) {
    static const round_plan creating = {
        {ROLLBACK, BEGIN, LIMIT_TIME, LOCK_KEYS, CREATE_KEYS, COMMIT_KEYS}, begin};
    t->error.fault = SL_FAULT_NONE;
    t->has_made_keys = true;
    send_round(t, &creating);
}

/* ---- Sessions. ---- */

static void on_dialled(void *data, PGconn *connection, const char *why) {
    transaction *t = data;
    t->dial = NULL;
    if (connection ? sl_pq_session_open(&t->error, t->pool->access->loop, connection, &t->session)
                   : FAIL(t, "%s", why))
        begin(t);
    else
        finish(t);
}

static void dial(transaction *t) {
    t->mishap = SL_MISHAP_UNSENT;
    t->dial = sl_pq_dial_start(t->pool->access, t->pool->database, on_dialled, t);
    if (!t->dial && !sl_error_no_memory(&t->error))
        finish(t);
}

static void on_round_end(void *data, sl_round_end end, const char *why) {
    transaction *t = data;
    if (end == SL_ROUND_DONE) {
        if (!has_failed(t) || t->round == &undoing)
            t->round->then(t);
        else if (t->lacks_keys && !t->has_made_keys)
            make_keys(t);
        else
            send_round(t, &undoing);
        return;
    }
    sl_pq_session_close(t->session);
    t->session = NULL;
    if (end == SL_ROUND_LOST && t->may_be_stale) {
        t->may_be_stale = false;
        dial(t);
        return;
    }
    if (!has_failed(t))
        FAIL(t, "%s%s", t->mishap == SL_MISHAP_UNKNOWN ? "during COMMIT: " : "", why);
    finish(t);
}

static sl_pq_session *take_session(sl_pq_pool *pool) {
    if (sl_link_alone(&pool->sessions))
        return NULL;
    sl_pq_session *session = SL_CONTAINER_OF(pool->sessions.previous, sl_pq_session, link);
    sl_link_remove(&session->link);
    return session;
}

void sl_pq_pool_drain(sl_pq_pool *pool) {
    for (sl_pq_session *session; (session = take_session(pool));)
        sl_pq_session_close(session);
}

/* libpq would cut each text at its first NUL. */
static bool check_statement(transaction *t) {
    const sl_statement *statement = &t->statement;
    if (t->arena.failed)
        return sl_error_no_memory(&t->error);
    for (size_t i = 0; i < statement->param_count; i++)
        if (strlen(statement->params[i]) != statement->param_lengths[i])
            return FAIL(t, "$%zu has a NUL, which PostgreSQL's text cannot hold", i + 1);
    if (statement->param_count > PARAMS_MAX)
        return FAIL(t, "a statement takes at most %d params", PARAMS_MAX);
    return !sl_str_has_nul(statement->sql) || FAIL(t, "the SQL has a NUL");
}

void sl_pq_transact(sl_call *call, sl_pq_pool *pool) {
    transaction *t = call->adapter_data.pointer = malloc(sizeof *t);
    if (!t) {
        sl_answer_mishap(call, SL_MISHAP_UNSENT, "the system is out of memory");
        return;
    }
    *t = (transaction){
        call, pool, .changes = -1, .mishap = SL_MISHAP_UNSENT,
        .cells.rows = {&t->error, &t->arena, &t->text, (size_t)pool->access->max_read_bytes}};
    t->statement = sl_statement_of(call, &t->arena);
    call->is_held = true; /* until COMMIT is sent, closing the session undoes it all */
    if (!check_statement(t)) {
        finish(t);
        return;
    }
    t->session = take_session(pool);
    t->may_be_stale = t->session;
    (t->session ? begin : dial)(t);
}
