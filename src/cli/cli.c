#include "cli/cli.h"

#include <signal.h>
#include <unistd.h>

#include "cli/runtime.h"

static int obey(const sl_cli *cli, const char *invoked_as, char *const *words,
                sl_console *console) {
    sl_error error;
    sl_options options;
    bool ok = sl_options_read(&error, cli, words, &options);
    options.invoked_as = invoked_as;
    console->json = options.given & SL_OPTION_JSON;
    int exit_code = 0;
    if (!ok)
        exit_code = sl_console_refuse(console, &error);
    else if (options.given & SL_OPTION_HELP)
        sl_write_usage(&console->out, cli);
    else if (options.given & SL_OPTION_VERSION)
        sl_buf_printf(&console->out, "%s " SLUICE_VERSION "\n", cli->name);
    else
        exit_code = options.command->run(&options, console);
    if (!words[0])
        sl_write_usage(&console->err, cli);
    sl_arena_free(&options.arena);
    return exit_code;
}

int sl_cli_main(const sl_cli *cli, int count, char **words) {
    /* A reader that has gone, or a file that may not grow, is an error to report, not a reason to
     * die. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    sl_console console = {.error_prefix = cli->error_prefix};
    int exit_code = sl_console_finish(&console, obey(cli, words[0], words + (count > 0), &console));
    if (!SL_FREES_AT_EXIT)
        _exit(exit_code);
    return exit_code;
}
