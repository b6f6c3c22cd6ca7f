/* The runtime's own checks. A program that the checker refuses is run anyway, or a correct one has
 * its core altered, as a bug in the checker might leave it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <unistd.h>

#include <cmocka.h>

#include "staal/runtime/run.h"

typedef struct rig {
    sl_tool action, count, reply;
    int sent;      /* actions and model calls that reached their tools */
    sl_call *held; /* the last action, if `holds` */
    bool holds, has_ended;
    sl_loop *loop;
    st_program *program;
    st_argument arguments[2];
    st_run *run;
} rig;

static void start_action(sl_call *call) {
    rig *r = SL_CONTAINER_OF(call->tool, rig, action);
    r->sent++;
    if (r->holds) {
        r->held = call;
        r->has_ended = true;
    } else {
        sl_call_succeed(call, sl_empty_object());
    }
}

static void start_count(sl_call *call) {
    sl_call_succeed(call, sl_integer(10));
}

static void start_reply(sl_call *call) {
    sl_value reply;
    SL_CONTAINER_OF(call->tool, rig, reply)->sent++;
    assert_true(sl_object_of(call->cx,
                             SL_MEMBERS({"output", sl_integer(1)}, {"input_tokens", sl_integer(10)},
                                        {"output_tokens", sl_integer(5)}),
                             &reply));
    sl_call_succeed(call, reply);
}

static int set_up(void **state) {
    static const sl_adapter action = {.start = start_action}, count = {.start = start_count},
                            reply = {.start = start_reply};
    rig *r = *state = malloc(sizeof *r);
    *r = (rig){{SL_STR("act"), .effect = SL_EFFECT_UNSAFE, .adapter = &action},
               {.adapter = &count},
               {.adapter = &reply}};
    for (size_t i = 0; i < SL_COUNT(r->arguments); i++)
        r->arguments[i] = (st_argument){.tool = &r->action, .variable = SL_STR("KEY")};
    sl_error error;
    assert_true(sl_loop_open(&error, &r->loop));
    return 0;
}

static int tear_down(void **state) {
    rig *r = *state;
    st_run_free(r->run);
    st_program_free(r->program);
    sl_loop_close(r->loop);
    free(r);
    return 0;
}

static rig *load(void **state, const char *source, unsigned error_count) {
    rig *r = *state;
    char path[] = "/tmp/sluice-XXXXXX.staal";
    int fd = mkstemps(path, sizeof ".staal" - 1);
    assert_int_equal(write(fd, source, strlen(source)), strlen(source));
    sl_error error;
    assert_true(st_program_load(&error, path, &r->program));
    assert_int_equal(close(fd) | unlink(path), 0);
    assert_int_equal(r->program->diags.error_count, error_count);
    return r;
}

static st_function *function(const rig *r, const char *name) {
    for (uint32_t i = 0; i < r->program->core.functions.count; i++)
        if (sl_str_equal(r->program->core.functions.items[i]->name, sl_str_of(name)))
            return r->program->core.functions.items[i];
    abort();
}

/* The operands of the expression in one of main's statements. */
static st_expr **operands(const rig *r, uint32_t statement) {
    return function(r, "main")->body.items[statement]->value->operands.items;
}

/* Makes an expression read one of main's parameters, while it keeps its own type. */
static void smuggle(const rig *r, st_expr *expr, uint32_t parameter) {
    *expr = (st_expr){ST_EXPR_VARIABLE, expr->span, expr->type,
                      .as.variable = function(r, "main")->parameters.items[parameter]};
}

static void on_end(st_run *run, void *data) {
    (void)run;
    ((rig *)data)->has_ended = true;
}

static void begin(rig *r, const sl_model_tools *model) {
    st_run_options options = {.entry = function(r, "main"),
                              .arguments = r->arguments,
                              .model = model,
                              .limits = {10000000, 256, 1 << 20, 100},
                              .on_end = on_end,
                              .data = r};
    sl_error error;
    assert_true(st_run_start(&error, r->loop, r->program, &options, &r->run));
}

static void assert_outcome(rig *r, const char *kind, int sent) {
    r->has_ended = false;
    sl_loop_run(r->loop, &r->has_ended);
    const st_outcome *outcome = st_run_outcome(r->run);
    if (!sl_str_equal(outcome->kind, sl_str_of(kind)))
        fail_msg("not %s, but %.*s: %.*s", kind, SL_STR_ARG(outcome->kind),
                 SL_STR_ARG(outcome->message));
    assert_int_equal(r->sent, sent);
}

static void assert_ends(rig *r, const char *kind, int sent) {
    sl_model_tools model = {&r->count, &r->reply};
    begin(r, &model);
    assert_outcome(r, kind, sent);
}

static void an_action_needs_the_path_that_it_claims(void **state) {
    rig *r = load(state, "fn main(a: cap mail.read, b: cap mail.send) { b.send(1) }", 0);
    smuggle(r, operands(r, 0)[0], 0);
    assert_ends(r, "internal", 0);
}

static void data_is_no_capability(void **state) {
    rig *r = load(state, "fn main(a: Int, b: cap mail.send) { b.send(1) }", 0);
    r->arguments[0].value = sl_integer(64);
    smuggle(r, operands(r, 0)[0], 0);
    assert_ends(r, "internal", 0);
}

static void narrowing_never_widens(void **state) {
    rig *r = load(state,
                  "fn thrice(c: cap mail.send(uses: 1)) { repeat 3 { c.send(1) } }\n"
                  "fn main(c: cap mail.send(uses: 1)) { thrice(c) }",
                  0);
    st_variable *parameter = function(r, "thrice")->parameters.items[0];
    st_type wider = *parameter->type;
    wider.limits.uses = 3;
    parameter->type = &wider;
    assert_ends(r, "capability", 1);
}

static void no_capability_reaches_an_adapter(void **state) {
    rig *r = load(state, "fn main(c: cap mail.send) { try c.send(1) }", 0);
    smuggle(r, operands(r, 0)[0]->operands.items[1], 0);
    assert_ends(r, "internal", 0);
}

static void no_capability_reaches_a_model(void **state) {
    rig *r = load(state, "fn main(c: cap mail.send) { propose(Int, data: [true]) }", 0);
    smuggle(r, operands(r, 0)[1], 0);
    assert_ends(r, "internal", 0);
}

static void no_secret_reaches_an_adapter(void **state) {
    rig *r = load(state, "fn main(key: Secret, c: cap mail.send) { c.send(1) }", 0);
    operands(r, 0)[1]->type = function(r, "main")->parameters.items[0]->type;
    smuggle(r, operands(r, 0)[1], 0);
    assert_ends(r, "internal", 0);
}

static void no_secret_reaches_a_model(void **state) {
    rig *r = load(state, "fn main(key: Secret) { propose(Int, data: [1]) }", 0);
    operands(r, 0)[1]->type = function(r, "main")->parameters.items[0]->type;
    smuggle(r, operands(r, 0)[1], 0);
    assert_ends(r, "internal", 0);
}

static void a_failed_outcome_is_no_evidence(void **state) {
    rig *r = load(state,
                  "fn main(c: cap mail.send(uses: 0)) -> Done {\n"
                  "    let sent = try c.send(1)\n"
                  "    return done(evidence: [sent])\n"
                  "}",
                  1);
    assert_ends(r, "internal", 0);
}

static void a_success_without_a_receipt_is_no_evidence(void **state) {
    rig *r = load(state,
                  "fn one() -> Int { return 1 }\n"
                  "fn main() -> Done {\n"
                  "    let got = try one()\n"
                  "    return done(evidence: [got])\n"
                  "}",
                  1);
    assert_ends(r, "internal", 0);
}

#define ASK "fn ask(n: Int) { propose(Int, tokens: 50) }\n"

static void a_meter_refuses_calls(void **state) {
    assert_ends(load(state, ASK "fn main() budget(calls: 2) { repeat 5 { ask(0) } }", 1), "budget",
                2);
}

static void a_meter_refuses_tokens(void **state) {
    /* Each call may need 50, and uses 15. */
    assert_ends(load(state, ASK "fn main() budget(tokens: 80) { repeat 5 { ask(0) } }", 1),
                "budget", 3);
}

static void tasks_spend_from_their_parent(void **state) {
    rig *r = load(state, ASK "fn main() budget(calls: 2) {\nparallel([1, 2], ask)\nask(0)\n}", 1);
    assert_ends(r, "budget", 2);
}

static void narrowing_a_million_times_fits_a_megabyte(void **state) {
    rig *r = load(state,
                  "fn pass(c: cap mail.send(uses: 1)) {}\n"
                  "fn main(c: cap mail.send) { repeat 1000000 { pass(c) } }",
                  0);
    assert_ends(r, "", 0);
}

static rig *cancel_in_flight(void **state) {
    rig *r = load(state, "fn main(c: cap mail.send) { repeat 2 { try c.send(1) } }", 0);
    r->holds = true;
    begin(r, NULL);
    sl_loop_run(r->loop, &r->has_ended);
    st_run_cancel(r->run);
    return r;
}

static void a_cancelled_run_waits_for_its_action(void **state) {
    rig *r = cancel_in_flight(state);
    sl_call_succeed(r->held, sl_empty_object());
    assert_outcome(r, "cancelled", 1);
}

static void a_cancelled_run_reports_its_doubt(void **state) {
    rig *r = cancel_in_flight(state);
    sl_call_lose(r->held, SL_STR("gone"), true);
    assert_outcome(r, "in_doubt", 1);
    assert_int_equal(st_run_outcome(r->run)->status, SL_RUN_STOPPED);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_action_needs_the_path_that_it_claims),
        TEST(data_is_no_capability),
        TEST(narrowing_never_widens),
        TEST(no_capability_reaches_an_adapter),
        TEST(no_capability_reaches_a_model),
        TEST(no_secret_reaches_an_adapter),
        TEST(no_secret_reaches_a_model),
        TEST(a_failed_outcome_is_no_evidence),
        TEST(a_success_without_a_receipt_is_no_evidence),
        TEST(a_meter_refuses_calls),
        TEST(a_meter_refuses_tokens),
        TEST(tasks_spend_from_their_parent),
        TEST(narrowing_a_million_times_fits_a_megabyte),
        TEST(a_cancelled_run_waits_for_its_action),
        TEST(a_cancelled_run_reports_its_doubt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
