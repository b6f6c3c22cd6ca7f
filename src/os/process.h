/* process.h: a child process, and whatever it starts. Borrows the loop.
 * 1. A child leads a process group of its own, and signals go to the whole group.
 * 2. The group does not outlive its leader, or the loop. */
#ifndef SL_OS_PROCESS_H
#define SL_OS_PROCESS_H

#include "os/stream.h"

typedef struct sl_process sl_process;

typedef struct sl_process_exit {
    int status; /* if `signal` is 0 */
    int signal;
    bool was_stopped; /* we had to signal it */
} sl_process_exit;

typedef struct sl_process_options {
    /* Both end in NULL. The first argument is the program, looked up in the PATH of `environment`,
     * which is all that the child gets. No shell is involved. */
    const char *const *arguments, *const *environment;
    const char *directory; /* NULL for ours */
    /* Called from the loop, with whatever the child writes to its standard error. */
    void (*on_error_output)(void *data, sl_str bytes);
    /* Called once, from the loop, after all that the child wrote. It may close the process. */
    void (*on_exit)(void *data, sl_process_exit exit);
    void *data;
} sl_process_options;

bool sl_process_start(sl_error *error, sl_loop *loop, const sl_process_options *options,
                      sl_process **out);

/* The child's standard input and output. The process owns the stream. */
sl_stream *sl_process_stream(sl_process *process);

/* If the child does not exit soon it gets SIGTERM, and then SIGKILL. */
void sl_process_stop(sl_process *process);

/* Closes the child's input, stops it and frees the process; no callback follows. sl_loop_close
 * waits for the group to end. */
void sl_process_close(sl_process *process);

#endif
