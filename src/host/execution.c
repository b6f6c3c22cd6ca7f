#include "host/execution.h"

#include "host/durable.h"
#include "runlet/intrinsics/intrinsics.h"
#include "value/json.h"
#include "value/toon.h"

static sl_execution *execution_of(sl_job *job) {
    return SL_CONTAINER_OF(job, sl_execution, waiter.job);
}

/* ---- Ending. ---- */

static void announce_end(sl_job *job) {
    sl_execution *execution = execution_of(job);
    if (execution->program)
        sl_diags_locate(&execution->program->diags, &execution->program->source);
    execution->options.on_end(execution);
}

/* Through the loop, since the caller may still be inside one of our functions. */
static void end_without_run(sl_execution *execution, sl_status status) {
    if (execution->durable)
        sl_journaling_give_up(&execution->options.journaling, &execution->durable->journal);
    execution->status = status;
    execution->has_ended = true;
    execution->waiter.job.run = announce_end;
    sl_job_post(execution->host->loop, &execution->waiter.job);
}

sl_status sl_status_of_run(sl_run_status status) {
    static const sl_status statuses[] = {[SL_RUN_DONE] = SL_STATUS_DONE,
                                         [SL_RUN_FAILED] = SL_STATUS_FAILED,
                                         [SL_RUN_STOPPED] = SL_STATUS_STOPPED};
    return statuses[status];
}

static void on_run_end(sl_run *run, void *data) {
    sl_execution *execution = data;
    const sl_outcome *outcome = sl_run_outcome(run);
    execution->status = sl_status_of_run(outcome->status);
    if (outcome->held.count > 0 && sl_execution_is_dry(execution))
        execution->status = SL_STATUS_OK;
    execution->failure = (sl_ending){outcome->code, outcome->message, outcome->span};
    execution->has_ended = true;
    rl_report_hints(outcome, &execution->program->diags);
    announce_end(&execution->waiter.job);
}

static void set_failure(sl_execution *execution, const sl_error *error, sl_span span) {
    execution->failure =
        (sl_ending){sl_str_of(rl_fault_code(error->fault)), sl_str_of(error->message), span};
}

/* ---- Checking and running. ---- */

bool sl_execution_add_journal(sl_execution *execution, sl_journaling journaling) {
    execution->options.journaling = journaling;
    return sl_durable_begin(execution) && sl_durable_create(execution, execution->inputs);
}

static bool check_and_run(sl_execution *execution) {
    sl_host *host = execution->host;
    rl_program *program = execution->program;
    sl_error *error = &execution->error;
    if (host->flaw.fault != SL_FAULT_NONE)
        return sl_error_set(error, host->flaw.fault, "%s", host->flaw.message);
    sl_bound_inputs inputs;
    if (!sl_inputs_bind(host, program, &execution->options, &inputs))
        return sl_error_no_memory(error);
    rl_environment environment = {&host->catalog, inputs.declarations, inputs.count,
                                  &host->workspace, host->config->settings.written_order};
    if (!rl_program_check(error, program, &environment))
        return false;
    /* Before errors are reported, since a change to a tool or an input may be their cause. */
    if (execution->options.journaling.resumes && !sl_durable_compare(execution, &inputs))
        return false;
    if (program->diags.error_count > 0 || execution->options.check_only) {
        end_without_run(execution,
                        program->diags.error_count > 0 ? SL_STATUS_INVALID : SL_STATUS_OK);
        return true;
    }
    sl_run_options options = {.limits = host->config->settings.limits,
                              .retry = host->config->settings.retry,
                              .inputs = inputs.values,
                              .warden = execution->options.warden,
                              .crowd = execution->options.crowd,
                              .on_end = on_run_end,
                              .data = execution};
    execution->inputs = &inputs;
    bool ok = (!execution->durable || execution->options.journaling.resumes ||
               sl_durable_create(execution, &inputs)) &&
              (!execution->options.prepare || execution->options.prepare(execution));
    execution->inputs = NULL;
    if (!ok)
        return false;
    if (execution->durable) {
        options.journal = execution->durable->journal;
        options.secrets = &execution->durable->secrets;
    }
    return rl_program_start(error, program, host->loop, &host->workspace, &options,
                            &execution->run);
}

/* Gives whether any server that the program calls is still starting. */
static bool awaits_servers(sl_execution *execution, bool start_them) {
    const rl_exprs *calls = &execution->program->tree->calls;
    bool is_starting = false;
    for (size_t i = 0; i < calls->count; i++) {
        sl_str path = calls->items[i]->as.call.path;
        sl_server *server = sl_host_find_server(execution->host, path);
        if (!server || server->state == SL_MCP_READY || rl_intrinsic_find(path))
            continue;
        if (start_them)
            sl_server_start(server);
        is_starting |= server->state == SL_MCP_STARTING;
    }
    return is_starting;
}

static void advance(sl_execution *execution, bool start_servers) {
    if (awaits_servers(execution, start_servers))
        sl_host_wait(execution->host, &execution->waiter);
    else if (!check_and_run(execution))
        end_without_run(execution, SL_STATUS_ERROR);
}

static void on_server_settled(sl_job *job) {
    advance(execution_of(job), false);
}

void sl_execution_start(sl_host *host, const sl_execution_options *options,
                        sl_execution *execution) {
    *execution = (sl_execution){host, *options, .waiter.job.run = on_server_settled};
    options = &execution->options;
    host->program_count++;
    if ((options->journaling.path && !sl_durable_begin(execution)) ||
        !rl_program_parse(&execution->error, &options->source, options->heal, &execution->program))
        end_without_run(execution, SL_STATUS_ERROR);
    else if (!execution->program->tree)
        end_without_run(execution, SL_STATUS_INVALID);
    else
        advance(execution, true);
}

void sl_execution_cancel(sl_execution *execution) {
    if (execution->has_ended)
        return;
    if (execution->run) {
        sl_run_cancel(execution->run);
        return;
    }
    sl_waiter_cancel(&execution->waiter);
    sl_error_set(&execution->error, SL_FAULT_CANCELLED,
                 "the run was cancelled while its servers were starting");
    set_failure(execution, &execution->error, (sl_span){0});
    end_without_run(execution,
                    execution->options.journaling.resumes ? SL_STATUS_STOPPED : SL_STATUS_FAILED);
}

bool sl_execution_write_result(sl_execution *execution, sl_buf *out, sl_format format) {
    sl_ctx *cx = sl_run_context(execution->run);
    sl_value result = sl_run_outcome(execution->run)->result;
    if ((format == SL_FORMAT_TOON ? sl_toon_write : sl_json_write)(cx, out, result))
        return true;
    sl_error_set(&execution->error, cx->error.fault, "the result cannot be printed: %s",
                 cx->error.message);
    set_failure(execution, &execution->error,
                execution->program->tree->body->as.block.result->span);
    execution->status = SL_STATUS_FAILED;
    return false;
}

void sl_execution_free(sl_execution *execution) {
    if (execution->run)
        sl_run_free(execution->run);
    if (execution->program)
        rl_program_free(execution->program);
    sl_durable_free(execution->durable);
    sl_host_forget_program(execution->host);
}
