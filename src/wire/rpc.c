#include "wire/rpc.h"

#include "wire/lines.h"
#include "wire/pending.h"
#include "wire/skim.h"

_Static_assert((int)SL_READ_PADDING >= (int)SL_JSON_PADDING, "input is parsed where it was read");

enum {
    VALUE_MEMORY_BYTES = 1 << 30, /* for the message being read */
    BATCH_LIMIT = 10000,
    EXCESS_ANSWER_BYTES = 1 << 20
};

enum {
    VERSION,
    ID,
    RESULT,
    ERROR,
    METHOD,
    MEMBER_COUNT
};

static const sl_json_member envelope[MEMBER_COUNT] = {
    [VERSION] = SL_JSON_MEMBER(SL_JSON_TOP, "jsonrpc"),
    [ID] = SL_JSON_MEMBER(SL_JSON_TOP, "id"),
    [RESULT] = SL_JSON_MEMBER(SL_JSON_TOP, "result"),
    [ERROR] = SL_JSON_MEMBER(SL_JSON_TOP, "error"),
    [METHOD] = SL_JSON_MEMBER(SL_JSON_TOP, "method"),
};

/* The answers to a batch leave together, once the last of its requests is settled. */
typedef struct open_batch {
    sl_buf answers;
    size_t holds;
} open_batch;

struct sl_rpc {
    sl_stream *stream;
    sl_rpc_options options;
    sl_ctx cx;
    sl_lines lines;
    sl_outline outline; /* of the message that is being dropped */
    sl_pending_table pending;
    sl_link requests;
    size_t message_start; /* in its buffer, of the one being written */
    size_t excess_bytes;  /* of the answers written since the stream became full */
    bool is_calling_back, is_closed, has_ended;
};

struct sl_rpc_message {
    sl_value method, params;
};

struct sl_rpc_request {
    sl_link link;
    sl_rpc *rpc;
    open_batch *batch; /* NULL outside one */
    sl_value id;
    size_t raw_id_length;
    char raw_id[];
};

/* ---- Answering. ---- */

static sl_buf *begin_message(sl_rpc *rpc, open_batch *batch, sl_str raw_id) {
    sl_buf *out = batch ? &batch->answers : sl_stream_output(rpc->stream);
    rpc->message_start = out->length;
    if (batch)
        sl_buf_add_char(out, out->length == 0 ? '[' : ',');
    sl_buf_add(out, SL_STR("{\"jsonrpc\":\"2.0\",\"id\":"));
    sl_buf_add(out, raw_id);
    return out;
}

/* Only answers pause the input. If our own requests did, a peer that reads nothing while it writes
 * a long reply would wait for us for ever. */
static void end_answer(sl_rpc *rpc, sl_buf *out, const open_batch *batch) {
    sl_buf_add(out, batch ? SL_STR("}") : SL_STR("}\n"));
    if (!sl_stream_is_full(rpc->stream))
        return;
    rpc->excess_bytes += out->length - rpc->message_start;
    if (rpc->excess_bytes > EXCESS_ANSWER_BYTES)
        sl_stream_pause_input(rpc->stream);
}

static void send_error(sl_rpc *rpc, open_batch *batch, sl_str raw_id, int code, sl_str message) {
    sl_buf *out = begin_message(rpc, batch, raw_id);
    sl_buf_printf(out, ",\"error\":{\"code\":%d,\"message\":", code);
    sl_json_write_string(out, message);
    sl_buf_add_char(out, '}');
    end_answer(rpc, out, batch);
}

static void release_batch(sl_rpc *rpc, open_batch *batch) {
    if (!batch || --batch->holds > 0)
        return;
    if (batch->answers.failed && !rpc->is_closed) {
        send_error(rpc, NULL, SL_STR("null"), SL_RPC_INTERNAL_ERROR, SL_STR("out of memory"));
    } else if (batch->answers.length > 0 && !rpc->is_closed) {
        sl_buf *out = sl_stream_output(rpc->stream);
        sl_buf_add(out, sl_buf_str(&batch->answers));
        sl_buf_add(out, SL_STR("]\n"));
    }
    sl_buf_free(&batch->answers);
    free(batch);
}

static sl_str raw_id_of(const sl_rpc_request *request) {
    return (sl_str){request->raw_id, request->raw_id_length};
}

void sl_rpc_drop(sl_rpc_request *request) {
    sl_link_remove(&request->link);
    release_batch(request->rpc, request->batch);
    sl_release(&request->rpc->cx, request->id);
    free(request);
}

void sl_rpc_answer(sl_rpc_request *request, sl_str result) {
    sl_buf *out = begin_message(request->rpc, request->batch, raw_id_of(request));
    sl_buf_add(out, SL_STR(",\"result\":"));
    sl_buf_add(out, result);
    end_answer(request->rpc, out, request->batch);
    sl_rpc_drop(request);
}

void sl_rpc_refuse(sl_rpc_request *request, int code, sl_str message) {
    send_error(request->rpc, request->batch, raw_id_of(request), code, message);
    sl_rpc_drop(request);
}

sl_value sl_rpc_request_id(const sl_rpc_request *request) {
    return request->id;
}

sl_str sl_rpc_method(const sl_rpc_message *message) {
    return sl_string_of(&message->method);
}

bool sl_rpc_params(sl_ctx *cx, sl_rpc_message *message, sl_value *out) {
    return sl_copy(cx, message->params, out);
}

/* ---- Asking. ---- */

/* Appends what follows the version and any id. */
static void end_call(sl_buf *out, sl_str method, sl_str params) {
    sl_buf_add(out, SL_STR(",\"method\":\""));
    sl_buf_add(out, method);
    if (params.length > 0) {
        sl_buf_add(out, SL_STR("\",\"params\":"));
        sl_buf_add(out, params);
    } else {
        sl_buf_add_char(out, '"');
    }
    sl_buf_add(out, SL_STR("}\n"));
}

void sl_rpc_notify(sl_rpc *rpc, sl_str method, sl_str params) {
    sl_buf *out = sl_stream_output(rpc->stream);
    sl_buf_add(out, SL_STR("{\"jsonrpc\":\"2.0\""));
    end_call(out, method, params);
}

int64_t sl_rpc_ask(sl_rpc *rpc, sl_str method, sl_str params, sl_rpc_on_reply *on_reply,
                   void *data) {
    sl_pending *pending = sl_pending_add(&rpc->pending);
    if (!pending)
        return 0;
    char digits[SL_NUMBER_TEXT_SIZE];
    end_call(begin_message(rpc, NULL, sl_integer_text(pending->id, digits)), method, params);
    pending->on_reply = on_reply;
    pending->data = data;
    /* A reader may take the end of its input for the line feed. */
    pending->complete_at = sl_stream_appended(rpc->stream) - 1;
    return pending->id;
}

void sl_rpc_forget(sl_rpc *rpc, int64_t id) {
    sl_pending forgotten;
    (void)sl_pending_take(&rpc->pending, id, &forgotten);
}

/* ---- Receiving. ---- */

/* Hands a reply to whoever awaits it; false if nobody does. */
static bool settle(sl_rpc *rpc, sl_str raw_id, sl_rpc_outcome outcome, sl_str json) {
    /* Some servers echo a number as a string. */
    if (raw_id.length > 2 && raw_id.bytes[0] == '"')
        raw_id = (sl_str){raw_id.bytes + 1, raw_id.length - 2};
    int64_t id;
    sl_pending pending;
    if (!raw_id.bytes || !sl_json_to_integer(raw_id, &id) ||
        !sl_pending_take(&rpc->pending, id, &pending))
        return false;
    pending.on_reply(pending.data, outcome, json);
    return true;
}

/* Whether the message was a reply, or tried to be one. */
static bool receive_reply(sl_rpc *rpc, const sl_str *found, bool is_whole) {
    bool has_version = found[VERSION].bytes && sl_json_is_string(found[VERSION], SL_STR("2.0"));
    if (found[METHOD].bytes || !has_version)
        return false;
    bool is_error = sl_skim_is_given(found[ERROR]);
    if (!is_whole || (!is_error && !found[RESULT].bytes))
        return settle(rpc, found[ID], SL_RPC_MALFORMED, SL_STR(""));
    if (is_error)
        (void)settle(rpc, found[ID], SL_RPC_ERROR, found[ERROR]);
    else
        (void)settle(rpc, found[ID], SL_RPC_RESULT, found[RESULT]);
    /* An error that names no request is worth a line in the log, but never an answer. */
    return sl_skim_is_given(found[ID]) || !rpc->options.on_noise;
}

/* The id to answer a bad message with: its own if that can be read. */
static sl_str usable_id(sl_rpc *rpc, sl_str raw_id) {
    sl_value id;
    if (!raw_id.bytes || !sl_json_read(&rpc->cx, raw_id, 0, &id))
        return SL_STR("null");
    bool is_usable = sl_is_string(id) || sl_is_numeric(id);
    sl_release(&rpc->cx, id);
    return is_usable ? raw_id : SL_STR("null");
}

static void reject(sl_rpc *rpc, open_batch *batch, sl_str text, sl_str raw_id, int code,
                   const char *why) {
    if (rpc->options.on_noise) {
        rpc->options.on_noise(rpc->options.data, text);
        return;
    }
    sl_error copy; /* `why` may lie in the context, which reading the id can overwrite */
    sl_error_set(&copy, SL_FAULT_JSON, "%s", why);
    send_error(rpc, batch, usable_id(rpc, raw_id), code, sl_str_of(copy.message));
}

/* Why a value is not a request or a notification; NULL if it is one. */
static const char *flaw_of(sl_value call) {
    const sl_value *version = sl_object_get(call, SL_STR("jsonrpc"));
    const sl_value *method = sl_object_get(call, SL_STR("method"));
    const sl_value *id = sl_object_get(call, SL_STR("id"));
    if (!sl_is_object(call))
        return "a message must be an object";
    if (!version || !sl_string_equal(*version, sl_short(SL_STR("2.0"))))
        return "`jsonrpc` must be \"2.0\"";
    if (!method || !sl_is_string(*method))
        return "`method` must be a string";
    if (id && !sl_is_string(*id) && !sl_is_numeric(*id))
        return "`id` must be a string or a number";
    return NULL;
}

static void dispatch(sl_rpc *rpc, open_batch *batch, sl_value call, sl_str raw_id) {
    const sl_value *params = sl_object_get(call, SL_STR("params"));
    const sl_value *id = sl_object_get(call, SL_STR("id"));
    sl_rpc_message message = {*sl_object_get(call, SL_STR("method")),
                              params && !sl_is_null(*params) ? *params : sl_empty_object()};
    if (!id) {
        if (rpc->options.on_notification)
            rpc->options.on_notification(rpc->options.data, &message);
        return;
    }
    sl_rpc_request *request = malloc(sizeof *request + raw_id.length);
    if (!request) {
        send_error(rpc, batch, raw_id, SL_RPC_INTERNAL_ERROR, SL_STR("out of memory"));
        return;
    }
    *request = (sl_rpc_request){
        .rpc = rpc, .batch = batch, .id = sl_retain(*id), .raw_id_length = raw_id.length};
    memcpy(request->raw_id, raw_id.bytes, raw_id.length);
    sl_link_insert(&rpc->requests, &request->link);
    if (batch)
        batch->holds++;
    rpc->options.on_request(rpc->options.data, request, &message);
}

static void receive_message(sl_rpc *rpc, open_batch *batch, sl_str text) {
    sl_str found[MEMBER_COUNT];
    bool is_whole = sl_json_locate(text, envelope, MEMBER_COUNT, found);
    if (receive_reply(rpc, found, is_whole))
        return;
    sl_str raw_id = is_whole ? found[ID] : (sl_str){0};
    sl_value call;
    if (!sl_json_read(&rpc->cx, text, SL_JSON_PADDED, &call)) {
        reject(rpc, batch, text, raw_id, SL_RPC_PARSE_ERROR, rpc->cx.error.message);
        return;
    }
    const char *flaw = flaw_of(call);
    if (flaw)
        reject(rpc, batch, text, raw_id, SL_RPC_INVALID_REQUEST, flaw);
    else
        dispatch(rpc, batch, call, raw_id);
    sl_release(&rpc->cx, call);
}

/* Whether a line is a batch to take apart; if not, it has been rejected. */
static bool accept_batch(sl_rpc *rpc, sl_str text) {
    /* A client must tell a batch from a log line such as `[info] ready`, and no more: a bad value
     * in one reply should not hide the others. */
    if (rpc->options.on_noise && sl_skim_opens_with(sl_skim_items(text), '{'))
        return true;
    sl_value list;
    if (!sl_json_read(&rpc->cx, text, SL_JSON_PADDED, &list)) {
        reject(rpc, NULL, text, (sl_str){0}, SL_RPC_PARSE_ERROR, rpc->cx.error.message);
        return false;
    }
    size_t count = sl_length(list);
    sl_release(&rpc->cx, list);
    if (count > 0 && count <= BATCH_LIMIT)
        return true;
    reject(rpc, NULL, text, (sl_str){0}, SL_RPC_INVALID_REQUEST,
           count == 0 ? "the batch is empty" : "the batch has too many messages");
    return false;
}

static void receive_batch(sl_rpc *rpc, sl_str text) {
    if (!accept_batch(rpc, text))
        return;
    /* Without memory for this, the answers leave one by one. */
    open_batch *batch = calloc(1, sizeof *batch);
    if (batch)
        batch->holds = 1;
    sl_str items = sl_skim_items(text), item;
    while (!rpc->is_closed && sl_skim_next(&items, &item))
        receive_message(rpc, batch, item);
    release_batch(rpc, batch);
}

static void receive_outline(sl_rpc *rpc) {
    sl_str text = {rpc->outline.text, rpc->outline.length};
    sl_str found[MEMBER_COUNT];
    (void)sl_json_locate(text, envelope, MEMBER_COUNT, found);
    if (found[METHOD].bytes || !settle(rpc, found[ID], SL_RPC_TOO_LONG, SL_STR("")))
        reject(rpc, NULL, text, found[ID], SL_RPC_INVALID_REQUEST, "the message is too long");
    rpc->outline = (sl_outline){0};
}

static void receive_line(sl_rpc *rpc, sl_line_kind kind, sl_str line) {
    if (kind != SL_LINE_WHOLE) {
        sl_outline_add(&rpc->outline, line);
        if (kind == SL_LINE_LAST_PIECE)
            receive_outline(rpc);
        return;
    }
    line = sl_skim_trim(sl_without_byte_order_mark(line));
    if (sl_skim_opens_with(line, '['))
        receive_batch(rpc, line);
    else if (line.length > 0)
        receive_message(rpc, NULL, line);
}

/* ---- The peer's life. ---- */

static void destroy(sl_rpc *rpc) {
    for (sl_link *link = rpc->requests.next, *next; link != &rpc->requests; link = next) {
        next = link->next;
        sl_rpc_drop(SL_CONTAINER_OF(link, sl_rpc_request, link));
    }
    sl_pending_free(&rpc->pending);
    sl_ctx_destroy(&rpc->cx);
    free(rpc);
}

/* A peer that is closed by one of its callbacks is freed here, after them. */
static void stop_calling_back(sl_rpc *rpc) {
    rpc->is_calling_back = false;
    if (rpc->is_closed)
        destroy(rpc);
}

static void announce_end(sl_rpc *rpc) {
    if (rpc->has_ended || rpc->is_closed)
        return;
    rpc->has_ended = true;
    rpc->options.on_end(rpc->options.data);
}

static size_t on_input(void *data, sl_str input, bool is_last) {
    sl_rpc *rpc = data;
    sl_str rest = input, line;
    sl_line_kind kind;
    rpc->is_calling_back = true;
    while (!rpc->is_closed && (kind = sl_lines_next(&rpc->lines, &rest, is_last, &line)))
        receive_line(rpc, kind, line);
    if (is_last)
        announce_end(rpc);
    stop_calling_back(rpc);
    return input.length - rest.length;
}

static void on_broken(void *data) {
    sl_rpc *rpc = data;
    rpc->is_calling_back = true;
    announce_end(rpc);
    stop_calling_back(rpc);
}

static void on_room(void *data) {
    sl_rpc *rpc = data;
    rpc->excess_bytes = 0;
    if (rpc->options.on_room)
        rpc->options.on_room(rpc->options.data);
}

void sl_rpc_give_up(sl_rpc *rpc) {
    uint64_t delivered = sl_stream_delivered(rpc->stream);
    rpc->is_calling_back = true;
    for (size_t i = 0; i < rpc->pending.capacity && !rpc->is_closed; i++) {
        sl_pending lost;
        if (sl_pending_take(&rpc->pending, rpc->pending.slots[i].id, &lost))
            lost.on_reply(lost.data,
                          lost.complete_at <= delivered ? SL_RPC_UNANSWERED : SL_RPC_UNDELIVERED,
                          SL_STR(""));
    }
    stop_calling_back(rpc);
}

bool sl_rpc_open(sl_error *error, sl_stream *stream, sl_workspace *workspace,
                 const sl_rpc_options *options, sl_rpc **out) {
    sl_rpc *rpc = calloc(1, sizeof *rpc);
    if (!rpc)
        return sl_error_no_memory(error);
    rpc->stream = stream;
    rpc->options = *options;
    rpc->lines.limit = options->message_limit ? options->message_limit : SL_RPC_MESSAGE_LIMIT;
    sl_link_init(&rpc->requests);
    sl_ctx_init(&rpc->cx, workspace);
    sl_ctx_limit(&rpc->cx, rpc->cx.max_steps, VALUE_MEMORY_BYTES);
    sl_stream_read(stream, &(sl_stream_reader){on_input, on_broken, rpc, on_room});
    *out = rpc;
    return true;
}

void sl_rpc_close(sl_rpc *rpc) {
    sl_stream_read(rpc->stream, NULL);
    rpc->is_closed = true;
    if (!rpc->is_calling_back)
        destroy(rpc);
}
