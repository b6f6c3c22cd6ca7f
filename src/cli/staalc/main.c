/* main.c: the `staalc` program. */
#include <errno.h>

#include "cli/cli.h"
#include "cli/explain.h"
#include "cli/journal.h"
#include "cli/staalc/commands.h"
#include "host/staal/executable.h"
#include "staal/codes.h"

enum {
    TEST_OPTIONS = SL_OPTION_CONFIG | SL_OPTION_ENGINE,
    CARRIED_OPTIONS =
        SL_OPTION_CONFIG | SL_OPTION_ENTRY | SL_OPTION_INPUT | SL_OPTION_LOG | SL_OPTION_JOURNAL,
    RUN_OPTIONS = CARRIED_OPTIONS | SL_OPTION_ENGINE
};

static int explain(const sl_options *options, sl_console *console) {
    return sl_explain(options, st_codes, st_code_count, console);
}

#define RESOLVE                                                                                    \
    {                                                                                              \
        "resolve", NULL, false, SL_OPTIONS_RESOLVE, "Say what became of an action in doubt",       \
            sl_command_resolve, .required = SL_OPTION_JOURNAL                                      \
    }

static const sl_command carried_commands[] = {
    {"run", NULL, false, CARRIED_OPTIONS, "Run the program and print its result",
     st_command_run_carried},
    {"resume", NULL, false, CARRIED_OPTIONS, "Go on with the run in a journal",
     st_command_run_carried, .required = SL_OPTION_JOURNAL},
    RESOLVE,
    {0}};

static const sl_command commands[] = {
    {"check", "FILE", false, 0, "Report a program's mistakes", st_command_check},
    {"run", "FILE", false, RUN_OPTIONS, "Run a program and print its result", st_command_run},
    {"resume", "FILE", false, RUN_OPTIONS, "Go on with the run in a journal", st_command_run,
     .required = SL_OPTION_JOURNAL},
    RESOLVE,
    {"build", "FILE", false, SL_OPTION_OUTPUT | SL_OPTION_RUNTIME,
     "Make an executable that runs by itself", st_command_build, .required = SL_OPTION_OUTPUT},
    {"config", "FILE", false, SL_OPTION_ENTRY, "Print a run config to fill in", st_command_config},
    {"schema", "FILE", false, SL_OPTION_ENTRY, "Print the JSON Schemas of the inputs and result",
     st_command_schema},
    {"test", "PATH", false, TEST_OPTIONS, "Run the test_* functions of files and folders",
     st_command_test, .operand_may_repeat = true},
    {"mcp", "[status] MANIFEST", false, 0,
     "Serve functions as MCP tools, or list their unfinished runs", st_command_mcp,
     .operand_may_repeat = true},
    {"explain", "CODE", true, 0, "Explain a code such as E007, or list them all", explain},
    {0}};

static const sl_option_row option_rows[] = {
    {SL_OPTION_CONFIG, "--config", "FILE", false, "The run config"},
    {SL_OPTION_ENTRY, "--entry", "NAME", false, "The function to start from; by default main"},
    {SL_OPTION_INPUT, "--input", "NAME=VALUE", true, "An input: Text as it is, others as JSON"},
    {SL_OPTION_LOG, "--log", "FILE", false, "Write the run's events there, as JSON lines"},
    {SL_OPTION_ENGINE, "--engine", "NAME", false, "interpreter or native; for test also both"},
    {SL_OPTION_OUTPUT, "-o", "FILE", false, "build: the executable"},
    {SL_OPTION_RUNTIME, "--runtime", "FILE", false,
     "build: the staalc to make it from; by default this one"},
    {SL_OPTION_JOURNAL, "--journal", "FILE", false, "The run's record, from which it can resume"},
    {SL_OPTION_OPERATION, "--operation", "ID", false,
     "resolve: which action, if there are several"},
    {SL_OPTION_PERFORMED, "--performed", "RECEIPT", false, "resolve: it happened"},
    {SL_OPTION_STATUS, "--status", "CODE", false, "resolve: the HTTP request got this status"},
    {SL_OPTION_BODY, "--body", "TEXT", false, "resolve: and this body"},
    {SL_OPTION_REPLY, "--reply", "TEXT", false, "resolve: the TCP or TLS peer answered this"},
    {SL_OPTION_FAILED, "--failed", "REASON", false, "resolve: it did not happen, and has failed"},
    {SL_OPTION_RETRY, "--retry", NULL, false, "resolve: it did not happen; try it again"},
    {0}};

static void report_stop(sl_console *console, const char *message, const sl_recovery *recovery) {
    sl_buf_printf(&console->err, "%srun stopped: in_doubt: %s\n", console->error_prefix, message);
    if (recovery)
        sl_recovery_write_resume(&console->err, recovery, false);
}

int main(int count, char **words) {
    sl_cli cli = {.name = "staalc",
                  .language = SL_STAAL,
                  .commands = commands,
                  .options = option_rows,
                  .error_prefix = "staalc: ",
                  .report_stop = report_stop};
    if (st_is_executable()) {
        cli.name = program_invocation_short_name;
        cli.commands = carried_commands;
    }
    return sl_cli_main(&cli, count, words);
}
