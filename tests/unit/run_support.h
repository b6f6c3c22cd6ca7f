/* run_support.h: runs programs against tools whose calls the test answers by hand. */
#ifndef SL_TESTS_RUN_SUPPORT_H
#define SL_TESTS_RUN_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "runlet/program.h"
#include "value/json.h"

enum {
    MAX_CALLS = 64
};

typedef struct world world;

typedef struct held_tool {
    sl_tool tool;
    world *world;
} held_tool;

/* Each tool takes one Integer. `log` gets a word for each thing that an adapter is asked. */
struct world {
    sl_loop *loop;
    sl_workspace workspace;
    sl_catalog catalog;
    sl_lane lane;
    held_tool read, put, write;
    sl_call *calls[MAX_CALLS]; /* by argument; NULL when not in flight */
    sl_buf log, text;
    sl_run_options options;
    rl_program *program;
    sl_run *run;
    bool has_ended;
};

static inline world *note(sl_call *call, const char *what) {
    world *w = SL_CONTAINER_OF(call->tool, held_tool, tool)->world;
    sl_buf_printf(&w->log, "%s%s%d", w->log.length ? " " : "", what,
                  (int)call->arguments[0].as.integer);
    return w;
}

static inline void hold(sl_call *call) {
    note(call, call->tool->name.bytes)->calls[call->arguments[0].as.integer] = call;
}

static inline void forget(sl_call *call, bool notify) {
    note(call, notify ? "cancel" : "forget")->calls[call->arguments[0].as.integer] = NULL;
}

static inline void on_end(sl_run *run, void *data) {
    (void)run;
    ((world *)data)->has_ended = true;
}

static inline void add_tool(world *w, held_tool *held, const char *name, sl_effect_class effect) {
    static const sl_adapter adapter = {.start = hold, .abandon = forget};
    static const sl_schema *const parameters[] = {&sl_schema_integer};
    *held = (held_tool){{.name = sl_str_of(name),
                         .signature = {parameters, 1, 1, false, &sl_schema_integer},
                         .effect = effect,
                         .adapter = &adapter,
                         .lane = &w->lane},
                        w};
    sl_error error;
    assert_true(sl_catalog_add(&error, &w->catalog, &held->tool));
}

static inline int set_up(void **state) {
    world *w = *state = calloc(1, sizeof *w);
    sl_error error;
    assert_true(sl_loop_open(&error, &w->loop));
    sl_lane_init(&w->lane);
    add_tool(w, &w->read, "read", SL_EFFECT_PURE);
    add_tool(w, &w->put, "put", SL_EFFECT_IDEMPOTENT);
    add_tool(w, &w->write, "write", SL_EFFECT_UNSAFE);
    w->options = (sl_run_options){.limits = {.loop_concurrency = 16,
                                             .max_in_flight = 64,
                                             .max_steps = 1000000000,
                                             .max_calls = 1000,
                                             .max_memory_bytes = 1 << 28},
                                  .retry = {.factor = 2, .cap_ms = 2000},
                                  .on_end = on_end,
                                  .data = w};
    return 0;
}

static inline void put_away(world *w) {
    sl_run_free(w->run);
    rl_program_free(w->program);
    w->run = NULL;
    w->program = NULL;
    w->has_ended = false;
    w->log.length = 0;
}

static inline int tear_down(void **state) {
    world *w = *state;
    put_away(w);
    sl_loop_close(w->loop);
    sl_catalog_free(&w->catalog);
    sl_workspace_free(&w->workspace);
    sl_buf_free(&w->log);
    sl_buf_free(&w->text);
    free(w);
    return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

typedef struct last_job {
    sl_job job;
    bool has_run;
} last_job;

static inline void mark_run(sl_job *job) {
    SL_CONTAINER_OF(job, last_job, job)->has_run = true;
}

/* Lets the run do all that it can in one slice. */
static inline void turn(world *w) {
    last_job last = {.job.run = mark_run};
    sl_job_post(w->loop, &last.job);
    sl_loop_run(w->loop, &last.has_run);
}

static inline void begin(world *w, const char *source) {
    sl_error error;
    put_away(w);
    assert_true(
        rl_program_parse(&error, &(sl_source){"test", sl_str_of(source)}, false, &w->program));
    rl_environment environment = {.catalog = &w->catalog, .workspace = &w->workspace};
    assert_true(rl_program_check(&error, w->program, &environment));
    assert_int_equal(w->program->diags.error_count, 0);
    assert_true(rl_program_start(&error, w->program, w->loop, &w->workspace, &w->options, &w->run));
    turn(w);
}

/* The call in flight with this argument, which the test must now answer. */
static inline sl_call *take(world *w, int argument) {
    sl_call *call = w->calls[argument];
    assert_non_null(call);
    w->calls[argument] = NULL;
    return call;
}

static inline void succeed(world *w, int argument) {
    sl_call_succeed(take(w, argument), sl_integer(argument));
    turn(w);
}

static inline void refuse(world *w, int argument) {
    sl_call_fail(take(w, argument), SL_STR("BUSY"), SL_STR("try later"), true, 0);
    turn(w);
}

#define assert_log(w, expected) assert_string_equal(sl_buf_cstr(&(w)->log), expected)

/* The result's JSON, or the failure's code. */
static inline const char *ending(world *w) {
    assert_true(w->has_ended);
    const sl_outcome *outcome = sl_run_outcome(w->run);
    w->text.length = 0;
    if (outcome->status == SL_RUN_DONE)
        sl_json_preview(&w->text, outcome->result, 1000);
    else
        sl_buf_add(&w->text, outcome->code);
    return sl_buf_cstr(&w->text);
}

#endif
