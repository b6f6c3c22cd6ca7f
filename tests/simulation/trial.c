#include "trial.h"

#include <inttypes.h>
#include <stdio.h>

#include "audit.h"
#include "effect/resolve.h"
#include "process.h"
#include "testing.h"
#include "virtual_loop.h"

enum {
    LIVES_MAX = 100,
    TURNS_MAX = 100000,
    UNLUCKY_LIVES = 5 /* after these, mishaps cease */
};

typedef enum mishap_kind {
    MISHAP_CRASH, /* in an append or a sync */
    MISHAP_KILL,  /* before a turn of the loop, as is the next */
    MISHAP_CANCEL,
    MISHAP_FULL_DISK,
    MISHAP_FAILED_SYNC,
    MISHAP_KINDS
} mishap_kind;

/* What befalls one process. */
typedef struct mishap {
    mishap_kind kind;
    size_t at; /* from 1; 0 is never */
    crash_fate fate;
} mishap;

typedef struct trial {
    world world;
    process *process;
    bool disk_lies;
    /* Of an uninterrupted run without a journal. */
    ending expected;
    uint64_t expected_effects;

    uint64_t seed;
    crash_store disk;
    bool has_journal;
    sl_buf story;
} trial;

static findings *findings_of(const trial *t) {
    return t->world.found;
}

/* ---- One process. ---- */

static void plan(trial *t, mishap m) {
    t->disk.plan =
        (crash_plan){m.kind == MISHAP_CRASH ? m.at : 0, m.kind == MISHAP_FULL_DISK ? m.at : 0,
                     m.kind == MISHAP_FAILED_SYNC ? m.at : 0, t->disk_lies && t->has_journal};
}

/* NULL if the disk failed. A journal whose creation failed is removed, and the run begun anew. */
static sl_journal *open_journal(trial *t) {
    sl_identity identity = {t->world.scenario->language};
    memset(identity.program_sha256, 'a', SL_SHA256_HEX_SIZE - 1);
    memset(identity.config_sha256, 'b', SL_SHA256_HEX_SIZE - 1);
    sl_error error;
    sl_journal *journal = NULL;
    if (!t->has_journal) {
        t->disk.bytes.length = t->disk.durable_bytes = 0;
        t->has_journal = sl_journal_create(&error, &t->disk.store, &identity, &journal);
        t->disk.plan.lies_about_syncs = t->disk_lies;
    } else if (!sl_journal_open(&error, &t->disk.store, identity.language, NULL, NULL, &journal) &&
               !t->disk.has_failed) {
        report_breach(findings_of(t), BREACH_UNREADABLE, "%s", error.message);
    }
    return journal;
}

/* Gives whether it killed or cancelled the run. */
static bool run(trial *t, sl_journal *journal, mishap m) {
    world *w = &t->world;
    process *p = t->process;
    sl_error error;
    assert_true(sl_loop_open(&error, &w->loop));
    w->journal = journal;
    p->start(p, journal);
    bool has_struck = false;
    for (size_t turn = 1; !p->has_ended && !t->disk.has_crashed; turn++) {
        bool strikes = turn == m.at && (m.kind == MISHAP_KILL || m.kind == MISHAP_CANCEL);
        has_struck |= strikes;
        if (strikes && m.kind == MISHAP_KILL) {
            t->disk.has_crashed = true;
        } else if (strikes) {
            findings_of(t)->cancellations++;
            p->cancel(p);
        } else if (turn > TURNS_MAX || !virtual_loop_turn(w->loop)) {
            report_breach(findings_of(t), BREACH_STUCK, "the run waits for ever");
            break;
        }
    }
    p->kill(p);
    sl_loop_close(w->loop);
    return has_struck;
}

static void restart(trial *t, crash_fate fate) {
    static const char *const fates[CRASH_FATE_COUNT] = {"kept", "dropped", "torn", "holed"};
    findings *found = findings_of(t);
    found->crashes += t->disk.has_crashed;
    found->crashes_in_recovery += t->disk.has_crashed && t->world.life > 1;
    found->disk_failures += t->disk.has_failed && !t->disk.has_crashed;
    if (t->disk.calls_after_failure > 0)
        report_breach(found, BREACH_AFTER_FAILURE, "the disk was used after it had failed");
    size_t durable = t->disk.durable_bytes, written = t->disk.bytes.length;
    crash_store_restart(&t->disk, fate);
    sl_buf_printf(&t->story, "; bytes %zu to %zu %s\n", durable, written, fates[fate]);
}

static void check_stop(trial *t, bool was_cancelled) {
    const ending *end = &t->process->ending;
    if (end->blames_journal && !t->disk.has_failed)
        report_breach(findings_of(t), BREACH_DIVERGED, "%s", end->message);
    if (t->disk.has_failed && end->status != SL_RUN_STOPPED)
        report_breach(findings_of(t), BREACH_WRONG_END, "the disk failed, but the run ended");
    sl_buf_printf(&t->story, ": %s%s %s", was_cancelled ? "cancelled; " : "", end->outcome,
                  end->message);
}

/* Runs or resumes, until the process has gone. Gives whether the mishap came about. */
static bool live(trial *t, mishap m) {
    static const char *const kinds[MISHAP_KINDS] = {"crash in disk call", "kill at turn",
                                                    "cancel at turn", "full disk at append",
                                                    "failure of sync"};
    process *p = t->process;
    sl_buf_printf(&t->story, "process %" PRIu64, ++t->world.life);
    if (m.at > 0)
        sl_buf_printf(&t->story, " (%s %zu)", kinds[m.kind], m.at);
    p->has_ended = false;
    plan(t, m);
    sl_journal *journal = open_journal(t);
    bool has_struck = journal && run(t, journal, m);
    sl_journal_close(journal);
    p->has_ended &= !t->disk.has_crashed;
    if (p->has_ended)
        check_stop(t, has_struck);
    has_struck |= t->disk.has_failed;
    restart(t, m.fate);
    return has_struck;
}

static mishap next_mishap(trial *t, size_t latest) {
    bool strikes = t->world.life < UNLUCKY_LIVES && chance_one_in(&t->seed, 2);
    mishap m = {chance_below(&t->seed, MISHAP_KINDS)};
    m.at = strikes ? chance_between(&t->seed, 1, latest) : 0;
    m.fate = chance_below(&t->seed, CRASH_FATE_COUNT);
    return m;
}

/* ---- The operator. ---- */

/* Calling a write failed that would have succeeded changes the run's end. */
static sl_verdict choose_verdict(trial *t, const operation *write) {
    const scenario *of = t->world.scenario;
    if (write->has_happened)
        return of->language == SL_RUNLET ? SL_VERDICT_RESULT : SL_VERDICT_PERFORMED;
    bool may_fail = !of->is_race_free || world_denies(&t->world, write->id);
    return may_fail && chance_one_in(&t->seed, 2) ? SL_VERDICT_FAILED : SL_VERDICT_RETRY;
}

static void settle(trial *t, const doubt *open) {
    findings *found = findings_of(t);
    operation *write = world_operation(&t->world, open->id);
    char receipt[8];
    snprintf(receipt, sizeof receipt, "%" PRId64, world_receipt(&t->world, write));
    sl_resolution word = {t->world.scenario->language, sl_str_of(open->operation),
                          choose_verdict(t, write), sl_str_of(receipt)};
    found->doubts++;
    found->doubts_that_happened += write->has_happened;
    found->retries += word.verdict == SL_VERDICT_RETRY;
    write->may_arrive |= word.verdict == SL_VERDICT_RETRY;

    mishap m = next_mishap(t, 8);
    plan(t, m);
    sl_error error;
    sl_buf_printf(&t->story, "resolve %" PRId64 ": ", open->id);
    if (!sl_resolve(&error, &t->disk.store, &word, &t->story) && !t->disk.has_failed)
        report_breach(found, BREACH_UNREADABLE, "resolve refused: %s", error.message);
    restart(t, m.fate);
}

/* ---- The end. ---- */

/* The same for the same writes, in any order. */
static uint64_t effects_of(const world *w) {
    uint64_t sum = 0;
    for (size_t i = 0; i < w->operation_count; i++)
        if (w->operations[i].has_happened)
            sum += chance_fork((uint64_t)w->operations[i].id, (uint64_t)w->operations[i].n);
    return sum;
}

static bool run_is_over(const trial *t) {
    return t->process->has_ended && t->process->ending.status != SL_RUN_STOPPED;
}

static void expect_outcome(trial *t, const ending *expected, const char *whose) {
    const char *outcome = t->process->has_ended ? t->process->ending.outcome : "nothing";
    if (strcmp(outcome, expected->outcome) != 0)
        report_breach(findings_of(t), BREACH_WRONG_END, "the run gave %s, but %s gave %s", outcome,
                      whose, expected->outcome);
}

/* Whoever reads that a run failed must not take a write that was made for one that was not. */
static void expect_writes_owned(trial *t) {
    const world *w = &t->world;
    int64_t made = 0;
    for (size_t i = 0; i < w->operation_count; i++)
        made += w->operations[i].has_happened;
    if (w->scenario->language == SL_RUNLET && t->process->ending.writes < made)
        report_breach(w->found, BREACH_WRONG_END,
                      "the run tells of %" PRId64 " writes, but made %" PRId64,
                      t->process->ending.writes, made);
}

/* A run that races can only be held to its own journal: that agrees with the world, and one
 * replay uses all of it and comes to the same end. */
static void check_end(trial *t) {
    world *w = &t->world;
    audit_limits(w);
    expect_writes_owned(t);
    if (w->scenario->is_race_free) {
        expect_outcome(t, &t->expected, "an uninterrupted one");
        if (effects_of(w) != t->expected_effects)
            report_breach(w->found, BREACH_WRONG_END, "an uninterrupted run makes other writes");
    }
    sl_journal *journal = open_journal(t);
    if (journal && !sl_journal_history(journal)->has_end)
        report_breach(w->found, BREACH_WRONG_END, "the outcome was reported before it was durable");
    if (journal)
        audit_history(w, sl_journal_history(journal));
    sl_journal_close(journal);

    ending first = t->process->ending;
    size_t length = t->disk.bytes.length;
    live(t, (mishap){0});
    expect_outcome(t, &first, "the process before");
    expect_writes_owned(t);
    if (t->disk.bytes.length != length)
        report_breach(w->found, BREACH_WRONG_END, "a journal grew after its end");
}

/* ---- Trials. ---- */

static bool must_stop(const trial *t) {
    return !t->disk_lies && findings_of(t)->report.length > 0;
}

static void tell_story(trial *t) {
    sl_buf *report = &findings_of(t)->report;
    sl_buf_add(report, sl_buf_str(&t->story));
    sl_buf_add(report, sl_buf_str(&t->disk.bytes));
}

/* The first process always has the same timing, so that each of its steps meets each mishap.
 * Gives whether this one came about. */
static bool try_mishap(trial *t, mishap first) {
    world *w = &t->world;
    process *p = t->process;
    t->seed = chance_fork(w->scenario->seed,
                          (first.at * MISHAP_KINDS + first.kind) * CRASH_FATE_COUNT + first.fate);
    t->has_journal = false;
    t->story.length = 0;
    crash_store_init(&t->disk, chance_next(&t->seed), SL_STR(""));
    world_reset(w, w->scenario->seed);
    w->found->trials++;

    bool has_struck = live(t, first);
    w->seed = chance_next(&t->seed);
    while (!run_is_over(t) && !must_stop(t) && w->life < LIVES_MAX) {
        /* A run whose disk failed may name calls that the journal has not heard of. */
        bool is_in_doubt = p->has_ended && !p->ending.blames_journal;
        for (size_t i = 0; is_in_doubt && i < p->ending.doubt_count; i++)
            if (i == 0 || !chance_one_in(&t->seed, 4))
                settle(t, &p->ending.doubts[i]);
        live(t, next_mishap(t, 12));
    }
    if (run_is_over(t))
        check_end(t);
    else if (!must_stop(t))
        report_breach(w->found, BREACH_STUCK, "no resume ends the run");
    if (must_stop(t))
        tell_story(t);
    crash_store_free(&t->disk);
    return has_struck;
}

static void run_undisturbed(trial *t) {
    world *w = &t->world;
    world_reset(w, ~w->scenario->seed);
    w->is_calm = true;
    run(t, NULL, (mishap){0});
    w->is_calm = false;
    audit_limits(w);
    t->expected = t->process->ending;
    t->expected_effects = effects_of(w);
}

void try_scenario(const scenario *of, bool disk_lies, findings *found) {
    trial *t = calloc(1, sizeof *t);
    t->disk_lies = disk_lies;
    world_init(&t->world, of, found);
    t->world.disk = &t->disk;
    t->process = of->language == SL_RUNLET ? runlet_process(&t->world) : staal_process(&t->world);
    found->programs++;
    run_undisturbed(t);
    for (mishap_kind kind = 0; kind < MISHAP_KINDS; kind++) {
        /* A crash in a disk call meets every fate, and the other mishaps each meet one. */
        size_t fates = kind == MISHAP_CRASH ? CRASH_FATE_COUNT : 1;
        for (size_t i = 0; !must_stop(t); i++)
            if (!try_mishap(t, (mishap){kind, i / fates + 1, i % CRASH_FATE_COUNT}))
                break;
    }
    t->process->free(t->process);
    sl_buf_free(&t->story);
    free(t);
}
