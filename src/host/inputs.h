/* inputs.h: the inputs that one program sees: the config's, and then its execution's own. */
#ifndef SL_HOST_INPUTS_H
#define SL_HOST_INPUTS_H

#include "host/execution.h"

/* Side by side, in the program's arena. No value is copied. */
typedef struct sl_bound_inputs {
    rl_input *declarations;
    sl_value *values;
    size_t count;
} sl_bound_inputs;

/* False: out of memory. */
bool sl_inputs_bind(sl_host *host, rl_program *program, const sl_execution_options *options,
                    sl_bound_inputs *out);

/* Of one of the config's inputs. It takes a pass over the value, the first time. */
const sl_schema *sl_host_input_schema(sl_host *host, size_t index);

#endif
