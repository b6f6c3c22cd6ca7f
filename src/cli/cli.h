/* cli.h: an executable's life: read the command line, obey it, and write what came of it. */
#ifndef SL_CLI_CLI_H
#define SL_CLI_CLI_H

#include "cli/options.h"

/* The whole of `main`. It may exit rather than return. */
int sl_cli_main(const sl_cli *cli, int count, char **words);

#endif
