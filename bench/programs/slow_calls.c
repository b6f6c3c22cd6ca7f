/* slow_calls.c: times a program that makes 1,000 calls, 100 at a time, to an in-process tool that
 * answers after 10 ms. The time runs from the source text to the result. */
#include "harness.h"

enum {
    IN_FLIGHT = 100,
    DELAY_US = 10000
};

static const char source[] = "doubled = for n in list.range(0, 1000) { return slow.double(n) }\n"
                             "return fold sum = 0 for n in doubled { return sum + n }\n";

typedef struct slow_tool {
    sl_tool tool;
    sl_loop *loop;
} slow_tool;

typedef struct pending_call {
    sl_timer timer;
    sl_call *call;
} pending_call;

static sl_loop *loop_of(const sl_call *call) {
    return SL_CONTAINER_OF(call->tool, slow_tool, tool)->loop;
}

static void answer(sl_timer *timer) {
    pending_call *pending = SL_CONTAINER_OF(timer, pending_call, timer);
    sl_call_succeed(pending->call, sl_integer(2 * pending->call->arguments[0].as.integer));
    free(pending);
}

static void start(sl_call *call) {
    sl_loop *loop = loop_of(call);
    pending_call *pending = malloc(sizeof *pending);
    if (pending) {
        *pending = (pending_call){.timer = {.run = answer}, .call = call};
        call->adapter_data.pointer = pending;
        if (sl_timer_start(loop, &pending->timer, sl_loop_update_now(loop) + DELAY_US))
            return;
    }
    free(pending);
    sl_call_lose(call, SL_STR("out of memory"), false);
}

static void abandon(sl_call *call, bool notify) {
    (void)notify;
    pending_call *pending = call->adapter_data.pointer;
    sl_timer_stop(loop_of(call), &pending->timer);
    free(pending);
}

static void on_end(sl_run *run, void *ended) {
    (void)run;
    *(bool *)ended = true;
}

static int64_t run_to_end(rl_program *program, sl_loop *loop, sl_workspace *workspace) {
    bool ended = false;
    sl_run_options options = {
        .limits = {.loop_concurrency = IN_FLIGHT,
                   .max_in_flight = IN_FLIGHT,
                   .max_steps = 1000000000,
                   .max_calls = 1000000,
                   .max_memory_bytes = 1 << 30},
        .on_end = on_end,
        .data = &ended,
    };
    sl_error error;
    sl_run *run;
    require(rl_program_start(&error, program, loop, workspace, &options, &run), &error);
    sl_loop_run(loop, &ended);
    const sl_outcome *outcome = sl_run_outcome(run);
    require(outcome->status == SL_RUN_DONE ||
                sl_error_set(&error, SL_FAULT_SYSTEM, "%.*s", SL_STR_ARG(outcome->message)),
            &error);
    int64_t sum = outcome->result.as.integer;
    sl_run_free(run);
    return sum;
}

int main(void) {
    static const sl_adapter adapter = {.start = start, .abandon = abandon};
    static const sl_schema *const parameters[] = {&sl_schema_integer};
    slow_tool slow = {.tool = {
                          .name = SL_STR("slow.double"),
                          .signature = {.parameters = parameters,
                                        .parameter_count = 1,
                                        .required_count = 1,
                                        .result = &sl_schema_integer},
                          .effect = SL_EFFECT_PURE,
                          .adapter = &adapter,
                      }};
    sl_error error;
    sl_catalog catalog = {0};
    sl_workspace workspace = {0};
    require(sl_loop_open(&error, &slow.loop), &error);
    require(sl_catalog_add(&error, &catalog, &slow.tool), &error);

    rl_environment environment = {.catalog = &catalog, .workspace = &workspace};
    double started = now_seconds();
    rl_program *program = compile(sl_str_of(source), &environment);
    int64_t sum = run_to_end(program, slow.loop, &workspace);
    report(sum, now_seconds() - started);

    rl_program_free(program);
    sl_catalog_free(&catalog);
    sl_workspace_free(&workspace);
    sl_loop_close(slow.loop);
    return 0;
}
