/* simulated.h: performs any action by noting it in a world of its own. */
#ifndef SL_ADAPTER_SIMULATED_SIMULATED_H
#define SL_ADAPTER_SIMULATED_SIMULATED_H

#include "effect/tool.h"

/* An action of this capability fails when a string anywhere in its arguments equals `when_arg`. */
typedef struct sl_simulated_failure {
    sl_str capability, when_arg;
} sl_simulated_failure;

typedef struct sl_simulated_options {
    const sl_simulated_failure *failures;
    size_t failure_count;
    const char *world; /* a file, made if absent; NULL to keep the world in memory */
    bool is_idempotent;
} sl_simulated_options;

typedef struct sl_simulated sl_simulated;

/* Borrows what the options point to. A world that cannot be opened is SL_FAULT_USAGE. */
bool sl_simulated_open(sl_error *error, sl_workspace *workspace,
                       const sl_simulated_options *options, sl_simulated **out);

/* Takes {capability, method, args}, and gives {receipt}. It serves any number of capabilities. */
sl_tool *sl_simulated_tool(sl_simulated *simulated);

/* `simulated` may be NULL. */
void sl_simulated_close(sl_simulated *simulated);

#endif
