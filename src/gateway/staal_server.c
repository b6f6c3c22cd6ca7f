#include "gateway/staal_server.h"

#include "host/staal/tool_run.h"

static void review(sl_job *job) {
    st_server *server = SL_CONTAINER_OF(job, st_server, review);
    *server->done = sl_endpoint_is_done(server->endpoint) && sl_link_alone(&server->box->runs);
}

static void review_soon(void *owner) {
    st_server *server = owner;
    sl_job_post(server->box->loop, &server->review);
}

/* ---- Tools. ---- */

static void describe(sl_buf *out, const sl_endpoint_tool *tool, void *owner) {
    (void)owner;
    sl_buf_add(out, ((const st_tool *)tool->data)->description);
}

static void declare(sl_buf *out, const sl_endpoint_tool *tool) {
    st_tool_write_declaration(tool->data, true, out);
}

/* For a run that no call waits for. */
static void note_end(void *data, sl_status status, sl_str text) {
    st_server *server = data;
    if (status != SL_STATUS_DONE && server->events.on_note)
        server->events.on_note(server->events.data, text);
    review_soon(server);
}

static void on_run_end(void *data, sl_status status, sl_str text) {
    sl_endpoint_call *call = data;
    bool is_done = status == SL_STATUS_DONE;
    if (status == SL_STATUS_STOPPED)
        note_end(call->owner, status, text);
    sl_endpoint_reply(
        call, &(sl_endpoint_answer){text, .is_error = !is_done,
                                    .structured = is_done && st_tool_gives_object(call->tool->data)
                                                      ? text
                                                      : SL_STR("")});
}

static void start(sl_endpoint_call *call, sl_value arguments) {
    sl_buf inputs = {0};
    if (!sl_json_write_exact(&call->cx, &inputs, arguments) ||
        !st_tool_run_start(&(st_tool_call){call->tool->data, sl_buf_str(&inputs),
                                           .on_end = on_run_end, .data = call}))
        sl_endpoint_reply_no_memory(call);
    sl_buf_free(&inputs);
}

/* A workflow that is left halfway would be resumed at the next start, so it goes on now. */
static void let_finish(sl_endpoint_call *call) {
    (void)call;
}

/* ---- Opening and closing. ---- */

bool st_server_open(sl_error *error, sl_stream *stream, st_server *server) {
    st_toolbox *box = server->box;
    server->review.run = review;
    if (!(server->tools = calloc(box->tool_count + 1, sizeof *server->tools)))
        return sl_error_no_memory(error);
    for (size_t i = 0; i < box->tool_count; i++)
        server->tools[i] = (sl_endpoint_tool){
            box->tools[i].name, describe, declare, start, let_finish, .data = &box->tools[i]};
    sl_endpoint_options options = {box->loop,
                                   &box->manifest.workspace,
                                   stream,
                                   box->name,
                                   .tools = server->tools,
                                   box->tool_count,
                                   server,
                                   review_soon};
    return sl_endpoint_open(error, &options, &server->endpoint) &&
           st_tool_runs_resume(error, box, &(st_tool_call){.on_end = note_end, .data = server});
}

void st_server_end(st_server *server) {
    sl_endpoint_end(server->endpoint, false);
    st_tool_runs_cancel(server->box);
}

void st_server_close(st_server *server) {
    if (server->endpoint)
        sl_endpoint_close(server->endpoint);
    sl_job_cancel(&server->review);
    free(server->tools);
}
