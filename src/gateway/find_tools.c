/* find_tools.c: the gateway's `find_tools` tool, which teaches the language and the catalog. */
#include "gateway/tools.h"
#include "host/listing.h"
#include "host/primer.h"
#include "host/search.h"

enum {
    PATIENCE_US = 5000000 /* from the gateway's start; after it, a slow server is only mentioned */
};

typedef struct lookup {
    sl_endpoint_call *call;
    sl_host *host;
    sl_str query;
    sl_waiter waiter;
    sl_timer timer;
} lookup;

static const sl_field argument_fields[] = {
    {"query", SL_FIELD_STRING, offsetof(lookup, query), .is_nullable = true}, {0}};

static void describe(sl_buf *out, const sl_endpoint_tool *tool, void *owner) {
    (void)tool, (void)owner;
    sl_buf_add_cstr(out, "Gives the signatures of the tools that a compose program can call. "
                         "With no query: the whole Runlet language and an index of all tools.");
}

static bool is_blank(sl_str text) {
    for (size_t i = 0; i < text.length; i++)
        if ((unsigned char)text.bytes[i] > ' ')
            return false;
    return true;
}

static void write_findings(sl_buf *out, sl_host *host, sl_str query) {
    if (is_blank(query)) {
        sl_write_primer(out);
        sl_buf_add_cstr(out, "\n# Tools\nFor signatures, call find_tools with names or words.\n");
        sl_write_index(out, host);
    } else if (sl_write_matches(out, host, query)) {
        sl_write_absent_servers(out, host);
    } else {
        sl_buf_add_cstr(out, "Nothing matches. These are the tools:\n");
        sl_write_index(out, host);
    }
}

static void finish(lookup *state) {
    sl_endpoint_call *call = state->call;
    sl_waiter_cancel(&state->waiter);
    sl_timer_stop(state->host->loop, &state->timer);
    sl_buf text = {0};
    write_findings(&text, state->host, state->query);
    if (text.failed)
        sl_endpoint_reply_no_memory(call);
    else
        sl_endpoint_reply(call, &(sl_endpoint_answer){.text = sl_buf_str(&text)});
    sl_buf_free(&text);
}

/* A server that has failed gets another try, which the next lookup will show. */
static void finish_and_retry(lookup *state) {
    sl_host *host = state->host;
    finish(state);
    sl_host_start_all(host);
}

static void on_patience_lost(sl_timer *timer) {
    finish_and_retry(SL_CONTAINER_OF(timer, lookup, timer));
}

static void finish_or_wait(sl_job *job) {
    lookup *state = SL_CONTAINER_OF(job, lookup, waiter.job);
    sl_host *host = state->host;
    if (sl_host_is_starting(host) &&
        sl_timer_start(host->loop, &state->timer, host->opened_us + PATIENCE_US))
        sl_host_wait(host, &state->waiter);
    else
        finish_and_retry(state);
}

static void start(sl_endpoint_call *call, sl_value arguments) {
    lookup *state = call->state = SL_NEW(&call->cx.arena, lookup);
    if (!state) {
        sl_endpoint_reply_no_memory(call);
        return;
    }
    *state = (lookup){call, ((sl_gateway *)call->owner)->host, .waiter.job.run = finish_or_wait,
                      .timer.run = on_patience_lost};
    sl_error error;
    sl_reader reader = {&call->cx, &error};
    if (sl_read_fields(&reader, &(sl_path){NULL, SL_STR("arguments")}, arguments, argument_fields,
                       state))
        finish_or_wait(&state->waiter.job);
    else
        sl_endpoint_reply(call, &(sl_endpoint_answer){sl_str_of(error.message), .is_error = true});
}

static void cancel(sl_endpoint_call *call) {
    finish(call->state);
}

const sl_endpoint_tool sl_find_tools_tool = {
    "find_tools",
    describe,
    sl_declare_as_written,
    start,
    cancel,
    .data = "\"inputSchema\":{\"type\":\"object\",\"properties\":{"
            "\"query\":{\"type\":\"string\",\"description\":\"A few words, a server's name, or "
            "tools' names.\"}},\"additionalProperties\":false},"
            "\"annotations\":{\"readOnlyHint\":true,\"openWorldHint\":false}"};
