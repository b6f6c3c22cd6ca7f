/* run.c: `runlet run`, `resume` and `check`. */
#include "cli/ask.h"
#include "cli/journal.h"
#include "cli/runlet/commands.h"
#include "cli/runtime.h"
#include "host/document.h"
#include "host/report.h"
#include "runlet/syntax/parse.h"

typedef struct run_command {
    sl_runtime runtime;
    sl_execution execution;
    sl_warden warden;
} run_command;

static bool read_input(sl_error *error, sl_ctx *cx, const char *text, sl_inputs *inputs) {
    sl_input input = {{text, strcspn(text, "=")}};
    if (!text[input.name.length])
        return sl_error_set(error, SL_FAULT_USAGE, "--input %s: write NAME=JSON", text);
    if (!rl_is_word(input.name) || rl_is_reserved(input.name))
        return sl_error_set(error, SL_FAULT_USAGE, "--input: a program cannot name \"%.*s\"",
                            SL_STR_ARG(input.name));
    if (!sl_json_read(cx, sl_str_of(text + input.name.length + 1), 0, &input.value))
        return sl_error_set(error, SL_FAULT_USAGE,
                            "--input %.*s: %s. The value is JSON, so text needs its own quotes: "
                            "%.*s='\"text\"'",
                            SL_STR_ARG(input.name), cx->error.message, SL_STR_ARG(input.name));
    return SL_PUSH(&cx->arena, inputs, input) || sl_error_no_memory(error);
}

static void on_end(sl_execution *execution) {
    SL_CONTAINER_OF(execution, run_command, execution)->runtime.done = true;
}

static void on_interrupt(sl_runtime *runtime) {
    sl_execution_cancel(&SL_CONTAINER_OF(runtime, run_command, runtime)->execution);
}

static bool ask_owner(sl_warden *warden, sl_open_calls *held) {
    const sl_execution *execution = &SL_CONTAINER_OF(warden, run_command, warden)->execution;
    bool *chosen = calloc(held->count, sizeof *chosen);
    sl_buf list = {0};
    sl_report_calls(&list, execution, held);
    bool ok =
        chosen && !list.failed && sl_ask_which(sl_buf_str(&list), held->count, "Approve", chosen);
    for (size_t i = 0; ok && i < held->count; i++)
        held->items[i].is_approved = chosen[i];
    sl_buf_free(&list);
    free(chosen);
    return ok;
}

static void write_preview(sl_buf *out, const sl_execution *execution) {
    const sl_open_calls *held = &sl_run_outcome(execution->run)->held;
    if (held->count == 0) {
        sl_buf_add_cstr(out, "The program reached no write.\n");
        return;
    }
    sl_buf_add_cstr(out, "These calls would be made, and none was. Any that need their results, or "
                         "must follow them, are not shown.\n");
    sl_report_calls(out, execution, held);
}

static void report(const sl_options *options, sl_execution *execution, sl_console *console) {
    if (console->json) {
        sl_report_json(&console->out, execution);
        sl_buf_add_char(&console->out, '\n');
        return;
    }
    sl_format format = execution->host->config->settings.result_format;
    if (options->given & SL_OPTION_FORMAT)
        format = options->format;
    if (execution->status == SL_STATUS_DONE &&
        sl_execution_write_result(execution, &console->out, format))
        sl_buf_add_char(&console->out, '\n');
    sl_report_text(&console->err, execution, sl_console_wants_colour());
    if (sl_execution_is_dry(execution) && execution->run)
        write_preview(execution->status == SL_STATUS_OK ? &console->out : &console->err, execution);
}

static int execute(const sl_options *options, sl_execution_options *what, sl_console *console) {
    sl_error error;
    run_command command = {.runtime = {.on_interrupt = on_interrupt, .recovery = what->recovery}};
    bool is_dry = options->given & SL_OPTION_DRY_RUN;
    command.warden = (sl_warden){is_dry, .ask = !is_dry && sl_can_ask() ? ask_owner : NULL};
    what->warden = &command.warden;
    int exit_code;
    if (sl_runtime_open(&error, options, &sl_default_settings, console, &command.runtime)) {
        sl_execution_start(&command.runtime.host, what, &command.execution);
        sl_runtime_wait(&command.runtime);
        report(options, &command.execution, console);
        exit_code = sl_status_exit_code(command.execution.status);
        if (SL_FREES_AT_EXIT)
            sl_execution_free(&command.execution);
    } else {
        exit_code = sl_console_refuse(console, &error);
    }
    sl_runtime_close(&command.runtime);
    return exit_code;
}

static int run_or_check(const sl_options *options, bool check_only, sl_console *console) {
    sl_error error;
    sl_workspace workspace = {0};
    sl_ctx cx;
    sl_ctx_init_frozen(&cx, &workspace);
    sl_inputs inputs = {0};
    sl_file file = {0};
    bool ok = !(console->json && options->format == SL_FORMAT_TOON) ||
              sl_error_set(&error, SL_FAULT_USAGE, "--json and --format toon exclude each other");
    if ((options->given & SL_OPTION_DRY_RUN) && (options->given & SL_OPTION_JOURNAL))
        ok = sl_error_set(&error, SL_FAULT_USAGE, "--dry-run and --journal exclude each other");
    for (size_t i = 0; ok && i < options->inputs.count; i++)
        ok = read_input(&error, &cx, options->inputs.items[i], &inputs);
    ok = ok && sl_text_file_read(&error, options->operand, &file);

    sl_recovery recovery = sl_recovery_of(options, SL_OPTION_INPUT | SL_OPTION_HEAL);
    sl_execution_options what = {
        .source = {strcmp(options->operand, "-") == 0 ? "<stdin>" : options->operand, file.text},
        .heal = options->given & SL_OPTION_HEAL,
        .check_only = check_only,
        .inputs = inputs.items,
        .input_count = inputs.count,
        .journaling = sl_journaling_of(options),
        .recovery = &recovery,
        .on_end = on_end};
    int exit_code = ok ? execute(options, &what, console) : sl_console_refuse(console, &error);
    sl_recovery_free(&recovery);
    sl_file_free(&file);
    sl_ctx_destroy(&cx);
    sl_workspace_free(&workspace);
    return exit_code;
}

int rl_command_run(const sl_options *options, sl_console *console) {
    return run_or_check(options, false, console);
}

int rl_command_check(const sl_options *options, sl_console *console) {
    return run_or_check(options, true, console);
}
