/* grants.h: what a run config gives one parameter of the entry, or one need of a library.
 * What is read lives in the reader's context. */
#ifndef SL_HOST_STAAL_GRANTS_H
#define SL_HOST_STAAL_GRANTS_H

#include "host/staal/arguments.h"

typedef struct st_giving {
    const sl_reader *reader;
    const st_core *core;
    st_arguments *arguments; /* gets the secrets, and the grants of the runtime's own */
    sl_str *tool_name;       /* gets a grant's `tool` */
} st_giving;

/* Data, a secret or a grant, as the type says. `out` is never moved. */
bool st_argument_read(const st_giving *giving, const sl_path *path, const st_type *type,
                      sl_value value, st_argument *out);

#endif
