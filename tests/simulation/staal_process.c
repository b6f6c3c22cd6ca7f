#include <stdio.h>
#include <unistd.h>

#include "process.h"
#include "staal/runtime/run.h"
#include "testing.h"
#include "value/money.h"

typedef struct staal {
    process process;
    st_program *program;
    st_argument arguments[4];
    sl_model_tools model;
    sl_console_tools console;
    st_run *run;
} staal;

static staal *staal_of(process *p) {
    return SL_CONTAINER_OF(p, staal, process);
}

static void on_end(st_run *run, void *data) {
    process *p = data;
    const st_outcome *outcome = st_run_outcome(run);
    ending *end = &p->ending;
    p->has_ended = true;
    end->status = outcome->status;
    end->blames_journal = sl_str_equal(outcome->kind, SL_STR("journal"));
    sl_str text = outcome->status == SL_RUN_DONE ? outcome->result : outcome->kind;
    snprintf(end->outcome, sizeof end->outcome, "%.*s", SL_STR_ARG(text));
    snprintf(end->message, sizeof end->message, "%.*s", SL_STR_ARG(outcome->message));
    end->doubt_count = outcome->in_doubt.count;
    assert_in_range(end->doubt_count, 0, DOUBTS_MAX);
    for (size_t i = 0; i < end->doubt_count; i++) {
        const st_open_action *open = &outcome->in_doubt.items[i];
        end->doubts[i].id = strtoll(open->arguments.bytes + strlen("["), NULL, 10);
        snprintf(end->doubts[i].operation, KEY_SIZE, "%.*s", SL_STR_ARG(open->operation));
    }
}

static void start(process *p, sl_journal *journal) {
    staal *s = staal_of(p);
    const sl_limits *limits = &p->world->scenario->limits;
    st_run_options options = {
        .entry = st_program_find(s->program, SL_STR("main")),
        .arguments = s->arguments,
        .model = &s->model,
        .console = &s->console,
        .limits = {limits->max_statements, 256, 1 << 26, 100, limits->deadline_ms},
        .journal = journal,
        .on_end = on_end,
        .data = p};
    sl_error error;
    assert_true(st_run_start(&error, p->world->loop, s->program, &options, &s->run));
}

static void cancel(process *p) {
    st_run_cancel(staal_of(p)->run);
}

static void kill_run(process *p) {
    st_run_free(staal_of(p)->run);
}

static void free_process(process *p) {
    st_program_free(staal_of(p)->program);
    free(staal_of(p));
}

static st_program *load(sl_str source) {
    char path[] = "/tmp/sluice-XXXXXX.staal";
    int fd = mkstemps(path, sizeof ".staal" - 1);
    assert_int_equal(write(fd, source.bytes, source.length), source.length);
    sl_error error;
    st_program *program;
    assert_true(st_program_load(&error, path, &program));
    assert_int_equal(close(fd) | unlink(path), 0);
    if (program->diags.error_count > 0) {
        sl_buf report = {0};
        st_program_report(program, &report, false);
        fail_msg("%s", sl_buf_cstr(&report));
    }
    return program;
}

process *staal_process(world *w) {
    const scenario *of = w->scenario;
    world_tool *tools = w->tools;
    sl_grant pay = {.max = {true, of->pay_max, sl_currency_find(SL_STR("JPY"))},
                    .has_uses = true,
                    .uses = (uint64_t)of->pay_uses};
    staal *s = malloc(sizeof *s);
    *s = (staal){{start, cancel, kill_run, free_process, w},
                 load(sl_buf_str(&of->source)),
                 {{.tool = &tools[TOOL_SEND].tool},
                  {.tool = &tools[TOOL_PUT].tool},
                  {.tool = &tools[TOOL_ALONE].tool},
                  {.tool = &tools[TOOL_PAY].tool, .grant = pay}},
                 {&tools[TOOL_COUNT_TOKENS].tool, &tools[TOOL_MODEL].tool},
                 {&tools[TOOL_PRINT].tool, &tools[TOOL_CLOCK].tool, &tools[TOOL_RANDOM].tool}};
    return &s->process;
}
