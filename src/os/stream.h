/* stream.h: bytes to and from another process, without blocking. Borrows the loop.
 * 1. What is written during one turn of the loop leaves together, before the loop next polls.
 * 2. Writing to a reader that has gone raises no signal: the bytes are discarded. */
#ifndef SL_OS_STREAM_H
#define SL_OS_STREAM_H

#include "base/buf.h"
#include "os/file.h"
#include "os/loop.h"

typedef struct sl_stream sl_stream;

/* Called from the loop. Any may close the stream. */
typedef struct sl_stream_reader {
    /* Gives how many bytes it has used; the rest come again, with more after them. `input` is
     * followed by SL_READ_PADDING readable bytes. `is_last` is true once, at the end of input. */
    size_t (*on_input)(void *data, sl_str input, bool is_last);
    /* Nothing more can be written. Called once at most; may be NULL. */
    void (*on_broken)(void *data);
    void *data;
    /* The stream was full, and no longer is. May be NULL. */
    void (*on_room)(void *data);
} sl_stream_reader;

/* Our own standard input and output, be they pipes, sockets, terminals or files. */
bool sl_stream_open_standard(sl_error *error, sl_loop *loop, sl_stream **out);

/* Our own standard input alone. */
bool sl_stream_open_standard_input(sl_error *error, sl_loop *loop, sl_stream **out);

/* Starts reading, or changes the reader. With NULL, input is discarded. */
void sl_stream_read(sl_stream *stream, const sl_stream_reader *reader);

/* The buffer to append output to; ask again on each turn. Running out of memory breaks the stream.
 */
sl_buf *sl_stream_output(sl_stream *stream);

/* Whether so much output is waiting that no more should be made. Appending still works. */
bool sl_stream_is_full(const sl_stream *stream);

/* Reads no more until the next sl_stream_read or, if the stream is full, until it has room. */
void sl_stream_pause_input(sl_stream *stream);

/* How many bytes have been appended since the stream was opened. */
uint64_t sl_stream_appended(const sl_stream *stream);

/* How many of those the other side may have seen. What it left unread in a pipe does not count. */
uint64_t sl_stream_delivered(const sl_stream *stream);

/* How many of those it has surely taken out of its pipe or socket. This asks the system. */
uint64_t sl_stream_consumed(const sl_stream *stream);

/* No callback follows. Pending output is still written for as long as the other side keeps taking
 * it, and sl_loop_close waits for that. */
void sl_stream_close(sl_stream *stream);

#endif
