/* runtime.h: what a command that reaches servers works with: a config, a loop and a host, and the
 * signals that end it. It is never moved.
 * The first signal asks the command to end. The second kills the servers and exits at once. */
#ifndef SL_CLI_RUNTIME_H
#define SL_CLI_RUNTIME_H

#include "cli/options.h"
#include "host/host.h"
#include "os/interrupt.h"

/* Exiting frees memory faster than we can, so only a build that looks for leaks does it itself. */
#ifdef NDEBUG
#define SL_FREES_AT_EXIT false
#else
#define SL_FREES_AT_EXIT true
#endif

typedef struct sl_runtime {
    /* The command's; the rest starts zeroed. `on_flaw` and `recovery` may be NULL. */
    void (*on_interrupt)(struct sl_runtime *runtime);
    void (*on_flaw)(struct sl_runtime *runtime);
    const sl_recovery *recovery;
    bool done; /* ends sl_runtime_wait */

    const sl_cli *cli;
    sl_console *console;
    sl_config config;
    sl_loop *loop;
    sl_host host;
    sl_interrupts *interrupts;
    bool was_interrupted;
} sl_runtime;

/* Close it whether or not this succeeds. */
bool sl_runtime_open(sl_error *error, const sl_options *options, const sl_settings *defaults,
                     sl_console *console, sl_runtime *runtime);

/* Likewise, for a command that has filled `config` itself. */
bool sl_runtime_start(sl_error *error, const sl_options *options, sl_console *console,
                      sl_runtime *runtime);

void sl_runtime_wait(sl_runtime *runtime);

/* Returns when the servers are gone. */
void sl_runtime_close(sl_runtime *runtime);

#endif
