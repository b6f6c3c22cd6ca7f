/* commands.h: the commands of `staalc`. Each fills the console, and gives the exit code. */
#ifndef SL_CLI_STAALC_COMMANDS_H
#define SL_CLI_STAALC_COMMANDS_H

#include "cli/options.h"

int st_command_check(const sl_options *options, sl_console *console);
int st_command_run(const sl_options *options, sl_console *console); /* also `resume` */
int st_command_config(const sl_options *options, sl_console *console);
int st_command_schema(const sl_options *options, sl_console *console);
int st_command_test(const sl_options *options, sl_console *console);
int st_command_mcp(const sl_options *options, sl_console *console);
int st_command_build(const sl_options *options, sl_console *console);
int st_command_run_carried(const sl_options *options, sl_console *console); /* of an executable */

#endif
