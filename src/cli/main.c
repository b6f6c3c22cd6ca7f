/* main.c: the `runlet` program. */
#include <signal.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/runtime.h"

enum {
    PROGRAM_OPTIONS = SL_OPTIONS_SETUP | SL_OPTION_INPUT | SL_OPTION_HEAL | SL_OPTION_JSON
};

static const sl_command commands[] = {
    {"run", "FILE", false, PROGRAM_OPTIONS | SL_OPTION_FORMAT,
     "Run a program and print its result; - is standard input", rl_command_run},
    {"check", "FILE", false, PROGRAM_OPTIONS, "Report a program's mistakes, and call no tool",
     rl_command_check},
    {"tools", NULL, false, SL_OPTIONS_SETUP, "Show each server's state and tools",
     rl_command_tools},
    {"explain", "CODE", true, 0, "Explain a code such as RL2103, or list them all",
     rl_command_explain},
    {"mcp", NULL, false, SL_OPTIONS_SETUP, "Serve compose and find_tools to an agent, on stdio",
     rl_command_mcp},
    {0}};

static int obey(char *const *words, sl_console *console) {
    sl_error error;
    sl_options options;
    bool ok = sl_options_read(&error, commands, words, &options);
    console->json = options.given & SL_OPTION_JSON;
    int exit_code = 0;
    if (!ok)
        exit_code = sl_console_refuse(console, &error);
    else if (options.given & SL_OPTION_HELP)
        sl_write_usage(&console->out, "runlet", commands);
    else if (options.given & SL_OPTION_VERSION)
        sl_buf_add_cstr(&console->out, "runlet " SLUICE_VERSION "\n");
    else
        exit_code = options.command->run(&options, console);
    if (!words[0])
        sl_write_usage(&console->err, "runlet", commands);
    sl_arena_free(&options.arena);
    return exit_code;
}

int main(int count, char **words) {
    /* A reader that has gone is an error to report, not a reason to die. */
    (void)signal(SIGPIPE, SIG_IGN);
    sl_console console = {0};
    int exit_code = sl_console_finish(&console, obey(words + (count > 0), &console));
    if (!SL_FREES_AT_EXIT)
        _exit(exit_code);
    return exit_code;
}
