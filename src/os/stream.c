#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "os/system.h"

enum {
    READ_BYTES = 64 << 10,
    FULL_BYTES = 8 << 20,
    KEPT_BUFFER_BYTES = 1 << 20, /* a larger one is freed once it is empty */
    LAST_READS = 32,             /* empty the largest pipe, even if something keeps filling it */
    LINGER_US = 5000000          /* how long a closed stream waits for a reader that has stalled */
};

/* One direction. */
typedef struct stream_side {
    int fd;           /* -1 once closed */
    int shared_flags; /* to put back on a descriptor that others use too; else -1 */
    bool is_pollable; /* a file is not: it is always ready */
    bool has_ended;
    uv_poll_t poll;
    sl_job job;
    sl_buf buf;
} stream_side;

struct sl_stream {
    sl_loop *loop;
    stream_side in, out;
    sl_stream_reader reader;
    uint64_t output_start; /* how many bytes were appended before those in out.buf */
    size_t output_done;    /* how many of out.buf are written */
    uint64_t delivered;
    bool is_blocked, is_paused, is_closed;
    sl_timer linger;
    sl_job release;
    int holds; /* the stream is freed when its handles have closed and `release` has run */
};

/* ---- Closing. ---- */

static void drop_hold(sl_stream *stream) {
    if (--stream->holds > 0)
        return;
    stream->loop->closing--;
    sl_buf_free(&stream->in.buf);
    sl_buf_free(&stream->out.buf);
    free(stream);
}

static void on_handle_closed(uv_handle_t *handle) {
    drop_hold(handle->data);
}

static void on_release(sl_job *job) {
    drop_hold(SL_CONTAINER_OF(job, sl_stream, release));
}

static void stop_side(stream_side *side) {
    sl_job_cancel(&side->job);
    if (side->is_pollable && side->fd >= 0)
        (void)uv_poll_stop(&side->poll);
}

static void end_side(stream_side *side) {
    side->has_ended = true;
    stop_side(side);
}

static void close_side(stream_side *side) {
    end_side(side);
    if (side->fd < 0)
        return;
    if (side->is_pollable)
        uv_close((uv_handle_t *)&side->poll, on_handle_closed);
    if (side->shared_flags >= 0)
        (void)fcntl(side->fd, F_SETFL, side->shared_flags);
    else
        (void)close(side->fd);
    side->fd = -1;
}

static void finish_closing(sl_stream *stream) {
    sl_timer_stop(stream->loop, &stream->linger);
    close_side(&stream->in);
    close_side(&stream->out);
    sl_job_post_flush(stream->loop, &stream->release);
}

static void on_linger_over(sl_timer *timer) {
    finish_closing(SL_CONTAINER_OF(timer, sl_stream, linger));
}

static void discard_front(sl_buf *buf, size_t count) {
    buf->length -= count;
    if (buf->length == 0 && (buf->capacity > KEPT_BUFFER_BYTES || buf->failed))
        sl_buf_free(buf);
    else if (count > 0)
        memmove(buf->bytes, buf->bytes + count, buf->length);
}

/* ---- Input. ---- */

static void present_input(sl_stream *stream, bool is_last) {
    sl_buf *buf = &stream->in.buf;
    if (is_last)
        end_side(&stream->in);
    size_t used = buf->length;
    if (stream->reader.on_input)
        used = stream->reader.on_input(stream->reader.data, sl_buf_str(buf), is_last);
    discard_front(buf, used);
}

/* Whether more may be ready. */
static bool read_once(sl_stream *stream) {
    sl_buf *buf = &stream->in.buf;
    ssize_t count = 0;
    if (sl_buf_reserve(buf, READ_BYTES + SL_READ_PADDING))
        count = read(stream->in.fd, buf->bytes + buf->length, READ_BYTES);
    if (count < 0 && (errno == EAGAIN || errno == EINTR))
        return errno == EINTR;
    if (count > 0)
        buf->length += (size_t)count;
    present_input(stream, count <= 0);
    return !stream->in.has_ended;
}

static void on_readable(uv_poll_t *poll, int status, int events) {
    (void)events;
    sl_stream *stream = poll->data;
    sl_loop_update_now(stream->loop);
    if (status < 0)
        sl_stream_end_input(stream);
    else
        (void)read_once(stream);
}

static void on_file_turn(sl_job *job) {
    sl_stream *stream = SL_CONTAINER_OF(job, sl_stream, in.job);
    if (read_once(stream) && !stream->is_paused)
        sl_job_post(stream->loop, job);
}

static void start_input(sl_stream *stream) {
    stream->is_paused = false;
    if (stream->in.has_ended)
        return;
    if (stream->in.is_pollable)
        (void)uv_poll_start(&stream->in.poll, UV_READABLE, on_readable);
    else
        sl_job_post(stream->loop, &stream->in.job);
}

void sl_stream_read(sl_stream *stream, const sl_stream_reader *reader) {
    stream->reader = reader ? *reader : (sl_stream_reader){0};
    start_input(stream);
}

void sl_stream_pause_input(sl_stream *stream) {
    stream->is_paused = true;
    stop_side(&stream->in);
}

void sl_stream_end_input(sl_stream *stream) {
    for (int i = 0; i < LAST_READS && !stream->in.has_ended; i++)
        if (!read_once(stream))
            break;
    if (!stream->in.has_ended)
        present_input(stream, true);
}

/* ---- Output. ---- */

/* A library may not change how the process handles SIGPIPE, so the signal is held back on this
 * thread and then taken. Gives the count, or a negated errno. */
static ssize_t write_quietly(int fd, const char *bytes, size_t length) {
    sigset_t broken_pipe, before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    (void)pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    ssize_t count = write(fd, bytes, length);
    if (count < 0)
        count = -errno;
    /* A write that the reader's exit cuts short raises the signal too. */
    if (count != (ssize_t)length)
        (void)sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    return count;
}

static void discard_output(sl_stream *stream, size_t count) {
    discard_front(&stream->out.buf, count);
    stream->output_start += count;
    stream->output_done = 0;
}

/* Writes until the descriptor is full. False if it will never take more. */
static bool write_pending(sl_stream *stream) {
    const sl_buf *buf = &stream->out.buf;
    if (buf->failed)
        return false;
    while (stream->output_done < buf->length) {
        ssize_t count = write_quietly(stream->out.fd, buf->bytes + stream->output_done,
                                      buf->length - stream->output_done);
        if (count == -EAGAIN)
            break;
        if (count < 0 && count != -EINTR)
            return false;
        if (count > 0) {
            stream->output_done += (size_t)count;
            stream->delivered += (size_t)count;
        }
    }
    /* Moving the rest only when it is the smaller part keeps a long message linear. */
    if (stream->output_done >= buf->length / 2)
        discard_output(stream, stream->output_done);
    return true;
}

static void abandon_output(sl_stream *stream) {
    /* What lies in a pipe that has no reader left will never be seen. */
    struct pollfd state = {stream->out.fd};
    int unread = 0;
    if (stream->out.shared_flags < 0 && poll(&state, 1, 0) == 1 && (state.revents & POLLERR) &&
        ioctl(stream->out.fd, FIONREAD, &unread) == 0)
        stream->delivered -= (uint64_t)unread;
    end_side(&stream->out);
    stream->is_blocked = false;
    discard_output(stream, stream->out.buf.length);
}

static void on_writable(uv_poll_t *poll, int status, int events);

static void flush(sl_stream *stream) {
    bool was_full = sl_stream_is_full(stream);
    bool breaks = !stream->out.has_ended && !write_pending(stream);
    if (breaks)
        abandon_output(stream);
    else if (stream->out.has_ended)
        discard_output(stream, stream->out.buf.length);

    bool is_blocked = stream->out.buf.length > 0 && stream->out.is_pollable;
    if (is_blocked != stream->is_blocked)
        (void)uv_poll_start(&stream->out.poll, is_blocked ? UV_WRITABLE : 0, on_writable);
    stream->is_blocked = is_blocked;

    bool has_new_room = was_full && !sl_stream_is_full(stream);
    if (has_new_room && stream->is_paused)
        start_input(stream);
    if (stream->is_closed) {
        int64_t due_us = sl_loop_update_now(stream->loop) + LINGER_US;
        if (!is_blocked || !sl_timer_start(stream->loop, &stream->linger, due_us))
            finish_closing(stream);
    } else if (breaks && stream->reader.on_broken) {
        stream->reader.on_broken(stream->reader.data);
    } else if (has_new_room && stream->reader.on_room) {
        stream->reader.on_room(stream->reader.data);
    }
}

static void on_writable(uv_poll_t *poll, int status, int events) {
    (void)events;
    sl_stream *stream = poll->data;
    sl_loop_update_now(stream->loop);
    stream->is_blocked = status == 0; /* libuv stops polling after an error */
    flush(stream);
}

static void on_flush(sl_job *job) {
    flush(SL_CONTAINER_OF(job, sl_stream, out.job));
}

sl_buf *sl_stream_output(sl_stream *stream) {
    if (!stream->is_blocked)
        sl_job_post_flush(stream->loop, &stream->out.job);
    return &stream->out.buf;
}

bool sl_stream_is_full(const sl_stream *stream) {
    return stream->out.buf.length - stream->output_done > FULL_BYTES;
}

uint64_t sl_stream_appended(const sl_stream *stream) {
    return stream->output_start + stream->out.buf.length;
}

uint64_t sl_stream_delivered(const sl_stream *stream) {
    return stream->delivered;
}

uint64_t sl_stream_consumed(const sl_stream *stream) {
    /* A socket counts its queue, and drops it with an error if its reader leaves it unread. */
    struct pollfd state = {stream->out.fd};
    int unread = 0;
    if (stream->out.has_ended)
        return 0;
    if (stream->out.is_pollable && ioctl(stream->out.fd, TIOCOUTQ, &unread) != 0)
        (void)ioctl(stream->out.fd, FIONREAD, &unread);
    else if (poll(&state, 1, 0) == 1 && (state.revents & POLLERR))
        return 0;
    return stream->delivered > (uint64_t)unread ? stream->delivered - (uint64_t)unread : 0;
}

void sl_stream_end_output(sl_stream *stream) {
    if (!stream->out.has_ended) {
        (void)write_pending(stream);
        abandon_output(stream);
    }
    close_side(&stream->out);
}

/* ---- Opening and closing. ---- */

void sl_stream_close(sl_stream *stream) {
    stream->is_closed = true;
    stream->loop->closing++;
    end_side(&stream->in);
    flush(stream);
}

/* Makes the descriptor non-blocking if it can be polled. */
static int watch_side(sl_stream *stream, stream_side *side) {
    side->has_ended = side->fd < 0;
    int code = side->has_ended ? UV_EPERM : uv_poll_init(&stream->loop->uv, &side->poll, side->fd);
    side->poll.data = stream;
    side->is_pollable = code == 0;
    stream->holds += side->is_pollable;
    return code == UV_EPERM ? 0 : code;
}

static bool open_sides(sl_error *error, sl_loop *loop, stream_side in, stream_side out,
                       sl_stream **opened) {
    sl_stream *stream = malloc(sizeof *stream);
    if (!stream) {
        close_side(&in);
        close_side(&out);
        return sl_error_no_memory(error);
    }
    in.job.run = on_file_turn;
    out.job.run = on_flush;
    *stream = (sl_stream){
        loop, in, out, .linger.run = on_linger_over, .release.run = on_release, .holds = 1};
    int code = watch_side(stream, &stream->in);
    if (code == 0)
        code = watch_side(stream, &stream->out);
    if (code != 0) {
        sl_stream_close(stream);
        return sl_system_fail(error, "watch for input and output", code);
    }
    *opened = stream;
    return true;
}

bool sl_stream_open(sl_error *error, sl_loop *loop, int input_fd, int output_fd, sl_stream **out) {
    return open_sides(error, loop, (stream_side){input_fd, -1}, (stream_side){output_fd, -1}, out);
}

static stream_side shared_side(int fd) {
    return (stream_side){fd, fcntl(fd, F_GETFL)};
}

bool sl_stream_open_standard(sl_error *error, sl_loop *loop, sl_stream **out) {
    return open_sides(error, loop, shared_side(STDIN_FILENO), shared_side(STDOUT_FILENO), out);
}

bool sl_stream_open_standard_input(sl_error *error, sl_loop *loop, sl_stream **out) {
    return open_sides(error, loop, shared_side(STDIN_FILENO), (stream_side){-1, -1}, out);
}
