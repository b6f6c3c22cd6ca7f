#include "os/process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "os/system.h"

enum {
    EXIT_GRACE_US = 300000, /* before SIGTERM */
    TERM_GRACE_US = 700000, /* before SIGKILL */
    GROUP_POLL_US = 2000,   /* nothing announces the end of a grandchild */
    STANDARD_STREAMS = 3
};

typedef enum stage {
    RUNNING,
    EXPECTED_TO_EXIT,
    TERMINATED,
    KILLED,
    GONE /* the whole group */
} stage;

struct sl_process {
    sl_loop *loop;
    uv_process_t handle;
    sl_stream *stream, *errors;
    void (*on_error_output)(void *data, sl_str bytes);
    void (*on_exit)(void *data, sl_process_exit exit);
    void *data;
    stage stage;
    int64_t next_stage_us;
    sl_timer timer;
    bool has_exited, is_closed;
};

static void on_handle_closed(uv_handle_t *handle) {
    sl_process *process = SL_CONTAINER_OF(handle, sl_process, handle);
    process->loop->closing--;
    free(process);
}

static void close_streams(sl_process *process) {
    if (process->stream)
        sl_stream_close(process->stream);
    if (process->errors)
        sl_stream_close(process->errors);
}

static void free_if_over(sl_process *process) {
    if (!process->is_closed || process->stage != GONE)
        return;
    close_streams(process);
    uv_close((uv_handle_t *)&process->handle, on_handle_closed);
}

/* Whether the group still has a member. While it has, its number is given to no other. */
static bool signal_group(const sl_process *process, int number) {
    return kill(-process->handle.pid, number) == 0;
}

/* Takes the steps toward the group's end that are due, and sets the timer for the next. */
static void wind_down(sl_process *process) {
    int64_t now_us = sl_loop_update_now(process->loop);
    bool is_due = now_us >= process->next_stage_us;
    if (process->stage < TERMINATED && (is_due || process->has_exited)) {
        (void)signal_group(process, SIGTERM);
        process->stage = TERMINATED;
        process->next_stage_us = now_us + TERM_GRACE_US;
        is_due = false;
    }
    int64_t next_us = process->has_exited ? now_us + GROUP_POLL_US : process->next_stage_us;
    if (process->stage < KILLED &&
        (is_due || !sl_timer_start(process->loop, &process->timer, next_us))) {
        (void)signal_group(process, SIGKILL);
        process->stage = KILLED;
    }
    if (process->has_exited && (process->stage == KILLED || !signal_group(process, 0))) {
        sl_timer_stop(process->loop, &process->timer);
        process->stage = GONE;
        free_if_over(process);
    }
}

static void on_timer(sl_timer *timer) {
    wind_down(SL_CONTAINER_OF(timer, sl_process, timer));
}

static void on_leader_exit(uv_process_t *handle, int64_t status, int signal) {
    sl_process *process = SL_CONTAINER_OF(handle, sl_process, handle);
    sl_process_exit exit = {(int)status, signal, process->stage >= TERMINATED};
    sl_loop_update_now(process->loop);
    /* A grandchild may hold the pipes open, so their end is not waited for. */
    sl_stream_end_output(process->stream);
    sl_stream_end_input(process->errors);
    sl_stream_end_input(process->stream);
    if (!process->is_closed)
        process->on_exit(process->data, exit);
    process->has_exited = true;
    wind_down(process);
}

void sl_process_stop(sl_process *process) {
    if (process->stage != RUNNING)
        return;
    process->stage = EXPECTED_TO_EXIT;
    process->next_stage_us = sl_loop_update_now(process->loop) + EXIT_GRACE_US;
    wind_down(process);
}

void sl_process_close(sl_process *process) {
    process->is_closed = true;
    process->loop->closing++;
    /* Output is still drained, so that the child does not block on its way out. */
    sl_stream_read(process->stream, NULL);
    sl_stream_end_output(process->stream);
    free_if_over(process);
    sl_process_stop(process);
}

sl_stream *sl_process_stream(sl_process *process) {
    return process->stream;
}

static size_t on_error_input(void *data, sl_str input, bool is_last) {
    (void)is_last;
    const sl_process *process = data;
    if (!process->is_closed && input.length > 0)
        process->on_error_output(process->data, input);
    return input.length;
}

/* ---- Starting. ---- */

static void close_all(const int *fds, size_t count) {
    for (size_t i = 0; i < count; i++)
        (void)close(fds[i]);
}

static bool open_pipes(sl_error *error, int *ours, int *theirs) {
    for (size_t i = 0; i < STANDARD_STREAMS; i++) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0) {
            int code = -errno;
            close_all(ours, i);
            close_all(theirs, i);
            return sl_system_fail(error, "make a pipe", code);
        }
        ours[i] = ends[i == STDIN_FILENO];
        theirs[i] = ends[i != STDIN_FILENO];
    }
    return true;
}

static bool fail_to_spawn(sl_error *error, const sl_process_options *options, int code) {
    const char *program = options->arguments[0];
    if (options->directory && access(options->directory, X_OK) != 0)
        return sl_error_set(error, SL_FAULT_SYSTEM, "cannot enter the directory %s: %s",
                            options->directory, uv_strerror(-errno));
    if (code == UV_ENOENT && !strchr(program, '/'))
        return sl_error_set(error, SL_FAULT_SYSTEM, "the command `%s` was not found in PATH",
                            program);
    return sl_error_set(error, SL_FAULT_SYSTEM, "cannot run `%s`: %s", program, uv_strerror(code));
}

/* Takes the descriptors. The handle must be closed even after a failure. */
static bool spawn(sl_error *error, sl_process *process, const sl_process_options *options,
                  const int *fds) {
    uv_stdio_container_t standard[STANDARD_STREAMS];
    for (size_t i = 0; i < STANDARD_STREAMS; i++)
        standard[i] = (uv_stdio_container_t){UV_INHERIT_FD, .data.fd = fds[i]};
    uv_process_options_t spawning = {.exit_cb = on_leader_exit,
                                     .file = options->arguments[0],
                                     .args = (char **)options->arguments,
                                     .env = (char **)options->environment,
                                     .cwd = options->directory,
                                     .flags = UV_PROCESS_DETACHED,
                                     .stdio_count = STANDARD_STREAMS,
                                     .stdio = standard};
    int code = uv_spawn(&process->loop->uv, &process->handle, &spawning);
    close_all(fds, STANDARD_STREAMS);
    return code == 0 || fail_to_spawn(error, options, code);
}

/* Takes the descriptors. */
static bool open_streams(sl_error *error, sl_process *process, const int *fds) {
    sl_loop *loop = process->loop;
    bool has_errors = sl_stream_open(error, loop, fds[STDERR_FILENO], -1, &process->errors);
    if (has_errors)
        sl_stream_read(process->errors, &(sl_stream_reader){on_error_input, NULL, process});
    return sl_stream_open(error, loop, fds[STDOUT_FILENO], fds[STDIN_FILENO], &process->stream) &&
           has_errors;
}

bool sl_process_start(sl_error *error, sl_loop *loop, const sl_process_options *options,
                      sl_process **out) {
    int ours[STANDARD_STREAMS], theirs[STANDARD_STREAMS];
    sl_process *process = malloc(sizeof *process);
    if (!process)
        return sl_error_no_memory(error);
    *process = (sl_process){.loop = loop,
                            .on_error_output = options->on_error_output,
                            .on_exit = options->on_exit,
                            .data = options->data,
                            .stage = GONE,
                            .timer.run = on_timer};
    if (!open_pipes(error, ours, theirs)) {
        free(process);
        return false;
    }
    if (!open_streams(error, process, ours)) {
        close_all(theirs, STANDARD_STREAMS);
        close_streams(process);
        free(process);
        return false;
    }
    if (!spawn(error, process, options, theirs)) {
        sl_process_close(process);
        return false;
    }
    process->stage = RUNNING;
    *out = process;
    return true;
}
