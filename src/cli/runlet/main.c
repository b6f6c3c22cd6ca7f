/* main.c: the `runlet` program. */
#include "cli/cli.h"
#include "cli/explain.h"
#include "cli/runlet/commands.h"
#include "host/report.h"
#include "runlet/codes.h"

enum {
    PROGRAM_OPTIONS = SL_OPTIONS_SETUP | SL_OPTION_INPUT | SL_OPTION_HEAL | SL_OPTION_JSON,
    RUN_OPTIONS = PROGRAM_OPTIONS | SL_OPTION_FORMAT | SL_OPTION_JOURNAL
};

static int explain(const sl_options *options, sl_console *console) {
    return sl_explain(options, rl_codes, rl_code_count, console);
}

static const sl_command commands[] = {
    {"run", "FILE", false, RUN_OPTIONS | SL_OPTION_DRY_RUN,
     "Run a program and print its result; - is standard input", rl_command_run},
    {"check", "FILE", false, PROGRAM_OPTIONS, "Report a program's mistakes, and call no tool",
     rl_command_check},
    {"resume", "FILE", false, RUN_OPTIONS, "Go on with the run in a journal", rl_command_run,
     .required = SL_OPTION_JOURNAL},
    {"resolve", "ID", true, SL_OPTIONS_RESOLVE | SL_OPTIONS_SETUP | SL_OPTION_JSON,
     "Say what became of a write in doubt", rl_command_resolve},
    {"tools", NULL, false, SL_OPTIONS_SETUP, "Show each server's state and tools",
     rl_command_tools},
    {"explain", "CODE", true, 0, "Explain a code such as RL2103, or list them all", explain},
    {"init", "CLIENT_FILE", false, SL_OPTION_CONFIG,
     "Copy a client's servers, and print the entry for the gateway", rl_command_init},
    {"mcp", NULL, false, SL_OPTIONS_SETUP, "Be the gateway for an agent, on stdio", rl_command_mcp},
    {"runs", "ID", true, SL_OPTIONS_SETUP | SL_OPTION_JSON, "List the gateway's runs, or show one",
     rl_command_runs},
    {"approve", "ID", false, SL_OPTIONS_SETUP, "Let a run make the calls that it waits to",
     rl_command_decide},
    {"reject", "ID", false, SL_OPTIONS_SETUP, "Have those calls fail instead", rl_command_decide},
    {0}};

static const sl_option_row option_rows[] = {
    {SL_OPTION_CONFIG, "--config", "FILE", false,
     "The config; by default ~/.config/sluice/config.json"},
    {SL_OPTION_SERVERS, "--servers", "FILE", true, "Add the servers of another MCP client's file"},
    {SL_OPTION_INPUT, "--input", "NAME=JSON", true, "Give the program an input"},
    {SL_OPTION_HEAL, "--heal", NULL, false, "Repair a missing return, binding or line break"},
    {SL_OPTION_DRY_RUN, "--dry-run", NULL, false,
     "Make the reads, and list the writes that they lead to"},
    {SL_OPTION_FORMAT, "--format", "json|toon", false, "How to print the result"},
    {SL_OPTION_JSON, "--json", NULL, false, "Print the outcome as one JSON object"},
    {SL_OPTION_JOURNAL, "--journal", "FILE", false, "The run's record, from which it can resume"},
    {SL_OPTION_OPERATION, "--operation", "ID", false, "resolve: which write, if there are several"},
    {SL_OPTION_RESULT, "--result", "JSON", false, "resolve: it happened, and gave this"},
    {SL_OPTION_FAILED, "--failed", "WHY", false, "resolve: it did not happen, and has failed"},
    {SL_OPTION_RETRY, "--retry", NULL, false, "resolve: it did not happen; send it again"},
    {0}};

static void report_stop(sl_console *console, const char *message, const sl_recovery *recovery) {
    const char *code = rl_fault_code(SL_FAULT_IN_DOUBT);
    if (console->json) {
        sl_report_json_plain(&console->out, SL_STATUS_STOPPED, code, message, recovery);
        sl_buf_add_char(&console->out, '\n');
    } else {
        sl_buf_printf(&console->err, "error[%s]: %s\n", code, message);
        if (recovery)
            sl_recovery_write_resume(&console->err, recovery, false);
    }
}

int main(int count, char **words) {
    static const sl_cli cli = {.name = "runlet",
                               .language = SL_RUNLET,
                               .commands = commands,
                               .first_command_is_implied = true,
                               .options = option_rows,
                               .error_prefix = "error: ",
                               .report_stop = report_stop};
    return sl_cli_main(&cli, count, words);
}
