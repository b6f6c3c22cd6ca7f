/* commands.h: the commands of `runlet`. Each fills the console, and gives the exit code. */
#ifndef SL_CLI_RUNLET_COMMANDS_H
#define SL_CLI_RUNLET_COMMANDS_H

#include "cli/options.h"

int rl_command_run(const sl_options *options, sl_console *console); /* also `resume` */
int rl_command_check(const sl_options *options, sl_console *console);
int rl_command_tools(const sl_options *options, sl_console *console);
int rl_command_mcp(const sl_options *options, sl_console *console);
int rl_command_init(const sl_options *options, sl_console *console);
int rl_command_runs(const sl_options *options, sl_console *console);
int rl_command_decide(const sl_options *options, sl_console *console); /* `approve` or `reject` */
int rl_command_resolve(const sl_options *options, sl_console *console);

#endif
