/* describe.h: an entry function as those outside the program see it. Each appends compact JSON, and
 * makes what it needs in `cx`, which is frozen and also gets the error. */
#ifndef SL_HOST_STAAL_DESCRIBE_H
#define SL_HOST_STAAL_DESCRIBE_H

#include "staal/program.h"

typedef bool st_describer(sl_ctx *cx, const st_program *program, const st_function *entry,
                          sl_buf *out);

/* For its operator: a run config to fill in. */
st_describer st_write_skeleton;

/* For its callers: the schemas of its inputs and its result, and what only an operator gives. */
st_describer st_write_interface;

#endif
