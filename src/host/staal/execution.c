#include "host/staal/execution.h"

#include "host/printable.h"
#include "host/staal/identity.h"
#include "host/staal/native.h"
#include "host/staal/tools.h"
#include "os/file.h"
#include "staal/runtime/routines.h"
#include "staal/syntax/modules.h"

static st_execution *execution_of(sl_job *job) {
    return SL_CONTAINER_OF(job, st_execution, waiter.job);
}

/* ---- Ending. ---- */

static void announce_end(sl_job *job) {
    st_execution *execution = execution_of(job);
    if (execution->log && execution->options.log_text)
        sl_buf_add(execution->options.log_text, sl_log_text(execution->log));
    (void)sl_log_close(&execution->log_error, execution->log);
    execution->log = NULL;
    execution->options.on_end(execution);
}

/* Through the loop, since the caller may still be inside one of our functions. */
static void end(st_execution *execution, sl_status status) {
    if (!execution->run)
        sl_journaling_give_up(&execution->options.journaling, &execution->journal);
    execution->status = status;
    execution->has_ended = true;
    execution->waiter.job.run = announce_end;
    sl_job_post(execution->host->loop, &execution->waiter.job);
}

static void on_run_end(st_run *run, void *data) {
    st_execution *execution = data;
    execution->outcome = *st_run_outcome(run);
    end(execution, sl_status_of_run(execution->outcome.status));
}

/* ---- Starting. ---- */

static bool open_simulated(st_execution *execution) {
    st_plan *plan = execution->options.plan;
    sl_error *error = &execution->error;
    if (!plan->settings.has_simulated)
        return true;
    if (!sl_simulated_open(error, &execution->host->workspace, &plan->settings.simulated,
                           &execution->simulated)) {
        sl_error_set(error, SL_FAULT_USAGE, "adapters.simulated.world: %s", error->message);
        return sl_config_blame(error, execution->host->config);
    }
    for (size_t i = 0; i < plan->entry->parameters.count; i++)
        if (st_is_adapter_capability(plan->entry->parameters.items[i]) &&
            !plan->arguments.tool_names[i].length)
            plan->arguments.items[i].tool = sl_simulated_tool(execution->simulated);
    return true;
}

/* Does nothing unless the execution has a journal that is not open yet. */
static bool open_journal(st_execution *execution) {
    const sl_journaling *journaling = &execution->options.journaling;
    if (!journaling->path || execution->journal)
        return true;
    st_plan *plan = execution->options.plan;
    sl_error *error = &execution->error;
    sl_identity identity;
    return sl_secrets_add_servers(error, &plan->arguments.secrets,
                                  &execution->host->config->servers) &&
           st_identity_of(error, plan, &identity) &&
           (journaling->resumes
                ? sl_journaling_open(error, journaling->path, &identity, &execution->journal)
                : sl_journaling_create(error, journaling, identity, &execution->journal));
}

static bool open_log(st_execution *execution) {
    const char *path = execution->options.log_path;
    if (path && execution->journal && sl_is_same_file(path, execution->options.journaling.path))
        return sl_error_set(&execution->error, SL_FAULT_USAGE,
                            "the log %s would replace the journal; name another file", path);
    return !(path || execution->options.log_text) ||
           sl_log_open(&execution->error, path, &execution->log);
}

static bool open_own_services(st_execution *execution) {
    const sl_host *host = execution->host;
    st_plan *plan = execution->options.plan;
    if (!st_services_open(&execution->error, host->loop, plan, &execution->services))
        return sl_config_blame(&execution->error, host->config);
    sl_buf note = {0};
    st_services_write_unchecked(plan, &note);
    if (note.length > 0 && host->events.on_note)
        host->events.on_note(host->events.data, sl_buf_str(&note));
    sl_buf_free(&note);
    return true;
}

/* The log comes last, so that a bad config or journal replaces no earlier one. */
static bool open_services(st_execution *execution) {
    return st_tools_bind(&execution->error, execution->host, execution->options.plan) &&
           open_own_services(execution) && open_simulated(execution) && open_journal(execution) &&
           open_log(execution);
}

static bool start_run(st_execution *execution) {
    const st_plan *plan = execution->options.plan;
    const st_native *native = execution->options.native;
    st_run_options options = {
        .entry = plan->entry,
        .compiled = native ? st_native_for_depth(native, plan->settings.limits.max_depth) : NULL,
        .arguments = plan->arguments.items,
        .secrets = &plan->arguments.secrets,
        .declared_secrets = &execution->declared_secrets,
        .model = execution->services.model,
        .console = execution->options.console,
        .limits = plan->settings.limits,
        .log = execution->log,
        .journal = execution->journal,
        .on_end = on_run_end,
        .data = execution};
    return st_run_start(&execution->error, execution->host->loop, plan->program, &options,
                        &execution->run);
}

static void advance(sl_job *job) {
    st_execution *execution = execution_of(job);
    if (st_tools_are_starting(execution->host, execution->options.plan))
        sl_host_wait(execution->host, &execution->waiter);
    else if (!open_services(execution) || !start_run(execution))
        end(execution, SL_STATUS_ERROR);
}

void st_execution_start(sl_host *host, const st_execution_options *options,
                        st_execution *execution) {
    *execution = (st_execution){host, *options, .waiter.job.run = advance,
                                .declared_secrets = options->plan->arguments.secrets};
    bool is_early = options->journaling.resumes || options->takes_journal_first;
    if ((!is_early || open_journal(execution)) &&
        st_tools_start(&execution->error, host, options->plan))
        advance(&execution->waiter.job);
    else
        end(execution, SL_STATUS_ERROR);
}

void st_execution_cancel(st_execution *execution) {
    if (execution->has_ended)
        return;
    if (execution->run) {
        st_run_cancel(execution->run);
        return;
    }
    sl_waiter_cancel(&execution->waiter);
    execution->outcome =
        (st_outcome){execution->options.journaling.resumes ? SL_RUN_STOPPED : SL_RUN_FAILED,
                     .kind = sl_str_of(st_fault_kind(SL_FAULT_CANCELLED)),
                     .message = SL_STR("the run was cancelled while its servers were starting")};
    end(execution, sl_status_of_run(execution->outcome.status));
}

void st_execution_write_failure(const st_execution *execution, sl_buf *out) {
    const st_outcome *outcome = &execution->outcome;
    sl_buf_printf(out, "%.*s: ", SL_STR_ARG(outcome->kind));
    sl_write_printable(out, outcome->message);
    sl_buf_add_char(out, '\n');
}

void st_execution_write_place(const st_execution *execution, sl_buf *out, bool colour) {
    sl_span span = execution->outcome.span;
    if (span.end == span.start)
        return;
    const st_module *module = st_modules_find(execution->options.plan->program->modules, span);
    sl_diag note = {.severity = SL_SEVERITY_NOTE,
                    .span = st_module_span(module, span),
                    .message = "the run was here"};
    sl_diag_render(out, &module->source, &note, colour);
}

void st_execution_write_recovery(const st_execution *execution, const sl_recovery *recovery,
                                 sl_buf *out) {
    const st_outcome *outcome = &execution->outcome;
    if (outcome->in_doubt.count > 0)
        sl_buf_add_cstr(out, "These actions may or may not have happened:\n");
    for (size_t i = 0; i < outcome->in_doubt.count; i++) {
        const st_open_action *action = &outcome->in_doubt.items[i];
        sl_buf_printf(out, "  operation %.*s, %.*s: ", SL_STR_ARG(action->operation),
                      SL_STR_ARG(action->capability));
        sl_write_printable(out, action->arguments);
        sl_buf_add_char(out, '\n');
        sl_recovery_write_answers(out, recovery, action->operation, action->success);
    }
    sl_recovery_write_resume(out, recovery, outcome->in_doubt.count > 0);
}

void st_execution_free(st_execution *execution) {
    sl_waiter_cancel(&execution->waiter);
    if (execution->run)
        st_run_free(execution->run);
    sl_journal_close(execution->journal);
    st_services_close(&execution->services);
    sl_simulated_close(execution->simulated);
}
