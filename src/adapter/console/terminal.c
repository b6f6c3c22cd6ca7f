#include "adapter/console/terminal.h"

#include <errno.h>
#include <unistr.h>

#include "os/sink.h"
#include "os/stream.h"
#include "value/members.h"
#include "wire/lines.h"

enum {
    LINE_MAX_BYTES = 16 << 20
};

struct sl_terminal {
    sl_tool print, clock, random, input;
    sl_console_tools tools;
    sl_loop *loop;
    int output;

    /* Input is read only while a call waits for it, so an endless one fills no memory. */
    sl_stream *stream;
    sl_lines lines;
    sl_buf unread;
    size_t unread_from;
    bool has_ended;
    void *first_reader, **readers_end; /* a queue of calls, through their adapter_data */
};

static void fail(sl_call *call, const char *why) {
    sl_call_fail(call, SL_STR("CONSOLE"), sl_str_of(why), false, 0);
}

static void start_print(sl_call *call) {
    sl_terminal *terminal = SL_CONTAINER_OF(call->tool, sl_terminal, print);
    sl_buf line = {0};
    sl_buf_add(&line, sl_member_text(call->arguments[0], "text"));
    sl_buf_add_char(&line, '\n');
    int code = line.failed ? ENOMEM : sl_sink_write(terminal->output, sl_buf_str(&line));
    sl_buf_free(&line);
    if (code == 0)
        sl_call_succeed(call, sl_null());
    else
        fail(call, strerror(code));
}

static void start_clock(sl_call *call) {
    sl_call_succeed(call, sl_integer(sl_unix_time_ms()));
}

static void start_random(sl_call *call) {
    uint64_t lo = sl_member_value(call->arguments[0], "lo").as.bits;
    uint64_t span = sl_member_value(call->arguments[0], "hi").as.bits - lo;
    /* Drawing again, where a remainder would do, is what keeps every number equally likely. */
    uint64_t mask = span == 0 ? 0 : UINT64_MAX >> __builtin_clzll(span), drawn;
    do
        arc4random_buf(&drawn, sizeof drawn);
    while ((drawn & mask) > span);
    sl_call_succeed(call, sl_integer((int64_t)(lo + (drawn & mask))));
}

/* ---- Input. ---- */

static void add_reader(sl_terminal *terminal, sl_call *call) {
    call->adapter_data.pointer = NULL;
    *terminal->readers_end = call;
    terminal->readers_end = &call->adapter_data.pointer;
}

static sl_call *remove_reader(sl_terminal *terminal, void **place) {
    sl_call *call = *place;
    *place = call->adapter_data.pointer;
    if (!*place)
        terminal->readers_end = place;
    return call;
}

static void give_line(sl_call *call, sl_line_kind kind, sl_str line) {
    sl_value text;
    if (kind == SL_LINE_NONE)
        sl_call_succeed(call, sl_null());
    else if (kind != SL_LINE_WHOLE)
        fail(call, "the line is longer than 16 MiB");
    else if (u8_check((const uint8_t *)line.bytes, line.length))
        fail(call, "the line is not UTF-8 text");
    else if (sl_string_new(call->cx, line, &text))
        sl_call_succeed(call, text);
    else
        sl_call_fault(call);
}

static void serve_readers(sl_terminal *terminal) {
    while (terminal->first_reader && terminal->unread.failed)
        fail(remove_reader(terminal, &terminal->first_reader), strerror(ENOMEM));
    while (terminal->first_reader) {
        sl_str all = sl_buf_str(&terminal->unread), line = {0};
        sl_str rest = {all.bytes + terminal->unread_from, all.length - terminal->unread_from};
        sl_line_kind kind = sl_lines_next(&terminal->lines, &rest, terminal->has_ended, &line);
        terminal->unread_from = all.length - rest.length;
        if (kind == SL_LINE_NONE && !terminal->has_ended)
            return;
        if (kind != SL_LINE_PIECE)
            give_line(remove_reader(terminal, &terminal->first_reader), kind, line);
    }
}

static size_t on_input(void *data, sl_str input, bool is_last) {
    sl_terminal *terminal = data;
    sl_buf *unread = &terminal->unread;
    if (terminal->unread_from > 0) {
        unread->length -= terminal->unread_from;
        memmove(unread->bytes, unread->bytes + terminal->unread_from, unread->length);
        terminal->unread_from = 0;
    }
    sl_buf_add(unread, input);
    terminal->has_ended = is_last;
    serve_readers(terminal);
    if (!terminal->first_reader)
        sl_stream_pause_input(terminal->stream);
    return input.length;
}

static void start_input(sl_call *call) {
    sl_terminal *terminal = SL_CONTAINER_OF(call->tool, sl_terminal, input);
    sl_error error;
    if (!terminal->stream &&
        !sl_stream_open_standard_input(&error, terminal->loop, &terminal->stream)) {
        fail(call, error.message);
        return;
    }
    add_reader(terminal, call);
    serve_readers(terminal);
    if (terminal->first_reader)
        sl_stream_read(terminal->stream, &(sl_stream_reader){on_input, .data = terminal});
}

static void abandon_input(sl_call *call, bool notify) {
    (void)notify;
    sl_terminal *terminal = SL_CONTAINER_OF(call->tool, sl_terminal, input);
    void **place = &terminal->first_reader;
    while (*place != call)
        place = &((sl_call *)*place)->adapter_data.pointer;
    (void)remove_reader(terminal, place);
}

bool sl_terminal_open(sl_error *error, sl_loop *loop, int output, sl_terminal **out) {
    static const sl_adapter print = {.start = start_print}, clock = {.start = start_clock},
                            random = {.start = start_random},
                            input = {.start = start_input, .abandon = abandon_input};
    sl_terminal *terminal = malloc(sizeof *terminal);
    if (!terminal)
        return sl_error_no_memory(error);
    *terminal = (sl_terminal){
        .print = {SL_STR("print"), .effect = SL_EFFECT_IDEMPOTENT, .adapter = &print},
        .clock = {SL_STR("clock"), .adapter = &clock},
        .random = {SL_STR("random"), .adapter = &random},
        .input = {SL_STR("input"), .adapter = &input},
        .tools = {&terminal->print, &terminal->clock, &terminal->random, &terminal->input},
        .loop = loop,
        .output = output,
        .lines.limit = LINE_MAX_BYTES,
        .readers_end = &terminal->first_reader};
    *out = terminal;
    return true;
}

const sl_console_tools *sl_terminal_tools(const sl_terminal *terminal) {
    return &terminal->tools;
}

void sl_terminal_close(sl_terminal *terminal) {
    if (!terminal)
        return;
    if (terminal->stream)
        sl_stream_close(terminal->stream);
    sl_buf_free(&terminal->unread);
    free(terminal);
}
