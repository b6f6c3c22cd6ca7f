#include <inttypes.h>
#include <stdio.h>

#include "effect/tool_limits.h"
#include "process.h"
#include "runlet/program.h"
#include "testing.h"
#include "value/members.h"

typedef struct runlet {
    process process;
    sl_workspace workspace;
    sl_catalog catalog;
    sl_tool_limit limit;
    sl_tool_limits limits;
    rl_program *program;
    sl_run *run;
} runlet;

static runlet *runlet_of(process *p) {
    return SL_CONTAINER_OF(p, runlet, process);
}

static void on_end(sl_run *run, void *data) {
    process *p = data;
    const sl_outcome *outcome = sl_run_outcome(run);
    ending *end = &p->ending;
    p->has_ended = true;
    end->status = outcome->status;
    end->writes = outcome->writes.count;
    end->blames_journal = sl_str_equal(outcome->code, sl_str_of(rl_fault_code(SL_FAULT_JOURNAL)));
    if (outcome->status == SL_RUN_DONE)
        snprintf(end->outcome, sizeof end->outcome, "%" PRId64, outcome->result.as.integer);
    else
        snprintf(end->outcome, sizeof end->outcome, "%.*s", SL_STR_ARG(outcome->code));
    snprintf(end->message, sizeof end->message, "%.*s", SL_STR_ARG(outcome->message));
    end->doubt_count = outcome->doubts.count;
    assert_in_range(end->doubt_count, 0, DOUBTS_MAX);
    for (size_t i = 0; i < end->doubt_count; i++) {
        const sl_open_call *open = &outcome->doubts.items[i];
        end->doubts[i].id = sl_member_value(sl_list_items(open->arguments)[0], "id").as.integer;
        memcpy(end->doubts[i].operation, open->operation, sizeof open->operation);
    }
}

static void start(process *p, sl_journal *journal) {
    runlet *r = runlet_of(p);
    const scenario *of = p->world->scenario;
    sl_run_options options = {of->limits, of->retry, .journal = journal, .on_end = on_end,
                              .data = p};
    sl_error error;
    assert_true(
        rl_program_start(&error, r->program, p->world->loop, &r->workspace, &options, &r->run));
}

static void cancel(process *p) {
    sl_run_cancel(runlet_of(p)->run);
}

static void kill_run(process *p) {
    sl_run_free(runlet_of(p)->run);
}

static void free_process(process *p) {
    runlet *r = runlet_of(p);
    rl_program_free(r->program);
    sl_catalog_free(&r->catalog);
    sl_workspace_free(&r->workspace);
    free(r);
}

static void add_tools(runlet *r, world *w) {
    const scenario *of = w->scenario;
    r->limit = (sl_tool_limit){
        SL_STR("pay"), SL_STR("n"),
        .grant = {.max = {true, of->pay_max}, .has_uses = true, .uses = (uint64_t)of->pay_uses}};
    assert_true(SL_PUSH(&r->catalog.arena, &r->limits.entries, &r->limit));
    w->tools[TOOL_PAY].tool.limits = &r->limits;
    sl_error error;
    for (tool_kind kind = TOOL_READ; kind <= TOOL_PAY; kind++)
        assert_true(sl_catalog_add(&error, &r->catalog, &w->tools[kind].tool));
}

process *runlet_process(world *w) {
    runlet *r = malloc(sizeof *r);
    *r = (runlet){{start, cancel, kill_run, free_process, w}};
    add_tools(r, w);
    sl_error error;
    sl_source source = {"simulated", sl_buf_str(&w->scenario->source)};
    rl_environment environment = {.catalog = &r->catalog, .workspace = &r->workspace};
    assert_true(rl_program_parse(&error, &source, false, &r->program) &&
                rl_program_check(&error, r->program, &environment));
    const sl_diags *diags = &r->program->diags;
    for (uint32_t i = 0; i < diags->list.count; i++)
        if (diags->list.items[i]->severity == SL_SEVERITY_ERROR)
            fail_msg("%s in\n%.*s", diags->list.items[i]->message, SL_STR_ARG(source.text));
    return &r->process;
}
