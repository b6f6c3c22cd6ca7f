/* Crashes seeded programs of both languages at every step, and checks what the journal promises.
 * SIMULATION_PROGRAMS is how many to try of each language, and SIMULATION_SEED the first seed. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "testing.h"
#include "trial.h"

enum {
    PROGRAMS = 16,
    LEAST_CRASHES_PER_PROGRAM = 40,
    LEAST_DOUBTS_PER_PROGRAM = 20
};

typedef scenario generator(uint64_t seed);

static uint64_t setting(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

static void print_findings(const findings *found) {
    printf("%zu programs, %zu trials, %zu writes: %zu crashes (%zu in recovery), %zu disk "
           "failures, %zu cancellations, %zu doubts (%zu had happened, %zu retried)\n",
           found->programs, found->trials, found->writes, found->crashes,
           found->crashes_in_recovery, found->disk_failures, found->cancellations, found->doubts,
           found->doubts_that_happened, found->retries);
}

static void print_failure(const scenario *of, const findings *found) {
    const sl_limits *limits = &of->limits;
    printf("%.*s%s; max_calls %" PRId64 ", max_in_flight %" PRId64 ", deadline_ms %" PRId64 "\n",
           SL_STR_ARG(sl_buf_str(&of->source)), of->is_race_free ? "race-free" : "racing",
           limits->max_calls, limits->max_in_flight, limits->deadline_ms);
    fwrite(found->report.bytes, 1, found->report.length, stdout);
    fflush(stdout);
}

static void try_seed(generator *generate, uint64_t seed, findings *found) {
    scenario made = generate(seed);
    try_scenario(&made, false, found);
    bool has_failed = found->report.length > 0;
    if (has_failed)
        print_failure(&made, found);
    sl_buf_free(&made.source);
    sl_buf_free(&found->report);
    if (has_failed)
        fail_msg("repeat this with SIMULATION_SEED=%" PRIu64 " SIMULATION_PROGRAMS=1", seed);
}

static void survives(generator *generate) {
    findings found = {0};
    uint64_t first = setting("SIMULATION_SEED", 1);
    uint64_t count = setting("SIMULATION_PROGRAMS", PROGRAMS);
    for (uint64_t seed = first; seed < first + count; seed++)
        try_seed(generate, seed, &found);
    print_findings(&found);
    /* A simulation that has stopped reaching the hard cases would pass in silence. */
    if (count >= PROGRAMS) {
        assert_true(found.crashes >= LEAST_CRASHES_PER_PROGRAM * count);
        assert_true(found.doubts >= LEAST_DOUBTS_PER_PROGRAM * count);
        assert_true(found.crashes_in_recovery >= count && found.disk_failures >= count &&
                    found.cancellations >= count && found.doubts_that_happened >= count &&
                    found.retries >= count);
    }
}

static void runlet_runs_survive(void **state) {
    (void)state;
    survives(runlet_scenario);
}

static void staal_runs_survive(void **state) {
    (void)state;
    survives(staal_scenario);
}

/* The first few seeds miss this case. A change to the generator or the world needs a new seed. */
static void a_repeated_write_that_cannot_be_sent_stays_uncertain(void **state) {
    (void)state;
    try_seed(staal_scenario, 21, &(findings){0});
}

static scenario hidden_deadline(uint64_t seed) {
    scenario made = {SL_STAAL, seed, .limits = {.max_statements = 30, .deadline_ms = 2}};
    sl_buf_add_cstr(&made.source,
                    "fn task(item: Int, send: cap shop.send) -> Int {\n"
                    "    if item == 1 { repeat 100 { let idle = 0 } }\n"
                    "    for id in [1, 2, 3, 4] { try send.send(id, 0) }\n"
                    "    return 0\n"
                    "}\n"
                    "fn main(send: cap shop.send, put: cap shop.put, alone: cap shop.alone,\n"
                    "        pay: cap shop.pay) { parallel([1, 2], task, send) }\n");
    return made;
}

static void a_step_limit_that_hides_a_deadline_replays(void **state) {
    (void)state;
    try_seed(hidden_deadline, 1, &(findings){0});
}

static void a_disk_that_lies_about_syncs_is_found_out(void **state) {
    (void)state;
    generator *const generators[] = {runlet_scenario, staal_scenario};
    for (size_t i = 0; i < SL_COUNT(generators); i++) {
        findings found = {0};
        for (uint64_t seed = 1; seed <= PROGRAMS && !found.breaches[BREACH_REPEATED]; seed++) {
            scenario made = generators[i](seed);
            try_scenario(&made, true, &found);
            sl_buf_free(&made.source);
        }
        sl_buf_free(&found.report);
        assert_true(found.breaches[BREACH_EARLY] > 0);
        assert_true(found.breaches[BREACH_REPEATED] > 0);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runlet_runs_survive),
        cmocka_unit_test(staal_runs_survive),
        cmocka_unit_test(a_repeated_write_that_cannot_be_sent_stays_uncertain),
        cmocka_unit_test(a_step_limit_that_hides_a_deadline_replays),
        cmocka_unit_test(a_disk_that_lies_about_syncs_is_found_out),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
