/* run.h: one execution of a Staal program's entry function.
 * A run borrows the loop, the program and all that its options point to, until it is freed. */
#ifndef SL_STAAL_RUNTIME_RUN_H
#define SL_STAAL_RUNTIME_RUN_H

#include "effect/log.h"
#include "effect/resolve.h"
#include "effect/run.h"
#include "effect/services.h"
#include "staal/program.h"
#include "value/money.h"

enum {
    ST_RUN_ID_LENGTH = 32
};

/* What one parameter of the entry, or one need of a library, is given. Its type says which members
 * count. */
typedef struct st_argument {
    sl_value value;  /* of data: frozen, and held as its type says; none for its default */
    sl_str variable; /* of a Secret: its name among the run's `declared_secrets` */

    /* The rest are of a capability. */
    sl_grant grant;
    sl_tool *tool; /* performs its actions, unless a library does */
    /* The tool takes the action's one record, as a tool of a server does. Otherwise an adapter's
     * takes {capability, method, args, amount, target}, and gives {receipt}. */
    bool tool_takes_record;
    const st_function *action;       /* a library's */
    const struct st_argument *needs; /* one for each of that action's */
    sl_value databases;              /* for PostgreSQL: an Object whose keys are their names */
    sl_str library, library_sha256;  /* of a C function */
} st_argument;

typedef struct st_limits {
    int64_t max_steps, max_depth, max_memory_bytes, default_max_tokens;
    int64_t deadline_ms; /* 0 for none */
} st_limits;

typedef struct st_run st_run;

typedef struct st_run_options {
    const st_function *entry;
    const struct sl_compiled
        *compiled;                /* from the code of st_lower_all; NULL for the interpreter */
    const st_argument *arguments; /* one for each of its parameters */
    /* Either may be NULL. The first are kept out of the log, the journal and messages. The second
     * are those of them that are also taken out of whatever the program reads. */
    const sl_secrets *secrets, *declared_secrets;
    const sl_model_tools *model; /* may be NULL */
    const sl_console_tools *console;
    st_limits limits;
    sl_log *log;         /* may be NULL */
    sl_journal *journal; /* may be NULL; it gives the run its id */
    const char *id;      /* ST_RUN_ID_LENGTH hex digits; NULL for a random one */
    /* Called once, from the loop. It may free the run. */
    void (*on_end)(st_run *run, void *data);
    void *data;
} st_run_options;

/* An action that only an operator can settle. */
typedef struct st_open_action {
    sl_str operation; /* `4`, or `1.2:1` in a task */
    sl_str capability;
    sl_str arguments;   /* JSON */
    sl_verdict success; /* what says that it happened */
} st_open_action;

/* Borrowed from the run. */
typedef struct st_outcome {
    sl_run_status status;
    sl_str result;        /* if done: compact JSON, with no newline */
    sl_str kind, message; /* otherwise; the message holds no secret */
    sl_span span;         /* empty if the failure has no place */
    SL_VEC(st_open_action) in_doubt;
    bool took_chances; /* it read the clock, or drew a number */
} st_outcome;

/* The program has no errors. The run begins on the loop's next turn. */
bool st_run_start(sl_error *error, sl_loop *loop, st_program *program,
                  const st_run_options *options, st_run **out);

/* Starts nothing new, and ends the run once no unsafe action is in flight. on_end still follows. */
void st_run_cancel(st_run *run);

/* Of a run that has ended. */
const st_outcome *st_run_outcome(const st_run *run);
/* The amounts of its actions that count against a `max`, in minor units. */
int64_t st_run_spent(const st_run *run, const sl_currency *currency);
void st_run_free(st_run *run);

#endif
