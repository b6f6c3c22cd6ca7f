/* sink.h: writing to a descriptor and waiting until that is done. */
#ifndef SL_OS_SINK_H
#define SL_OS_SINK_H

#include "base/error.h"

typedef enum sl_sink_mode {
    SL_SINK_REPLACE,
    SL_SINK_APPEND
} sl_sink_mode;

/* A file that this makes or replaces can be read by its owner alone. Failure is SL_FAULT_USAGE. */
bool sl_sink_open(sl_error *error, const char *path, sl_sink_mode mode, int *fd);
/* A negative `fd` is none. */
void sl_sink_close(int fd);

/* These give 0 or an errno. */
int sl_sink_write(int fd, sl_str text);
/* Makes what was written durable, if the descriptor is of a kind that can be. */
int sl_sink_sync(int fd);

#endif
