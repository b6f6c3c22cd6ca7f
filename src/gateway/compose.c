/* compose.c: the gateway's `compose` tool, which runs one program. */
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "gateway/call.h"
#include "host/primer.h"
#include "host/report.h"

enum {
    DESCRIPTION_CHARACTERS = 2048, /* where some clients cut it */
    META_SIZE = 96
};

typedef struct arguments {
    sl_str program;
    sl_value inputs;
} arguments;

static const sl_field argument_fields[] = {
    {"program", SL_FIELD_STRING, offsetof(arguments, program), .is_required = true},
    {"inputs", SL_FIELD_OBJECT, offsetof(arguments, inputs), .is_nullable = true},
    {0}};

typedef struct composition {
    sl_gateway_call *call;
    sl_execution execution;
} composition;

static void describe(sl_buf *out, const sl_host *host) {
    static const char more[] = " and more";
    sl_buf_add_cstr(out, "Runs one Runlet program that calls many tools, and gives only its "
                         "result. Get the real tools' signatures from find_tools first.\n");
    sl_buf_add_cstr(out, sl_first_lesson);
    for (size_t i = 0; i < host->server_count; i++) {
        const char *before = i == 0 ? "Servers: " : ", ";
        sl_str name = host->servers[i].name;
        if (out->length + strlen(before) + name.length + sizeof more > DESCRIPTION_CHARACTERS) {
            sl_buf_add_cstr(out, i == 0 ? "" : more);
            return;
        }
        sl_buf_printf(out, "%s%.*s", before, SL_STR_ARG(name));
    }
}

/* To a model, a program that could not be started has failed like any other. */
static void reply(sl_gateway_call *call, sl_status status, const sl_buf *text,
                  const sl_buf *notes) {
    if (text->failed || notes->failed) {
        sl_gateway_reply_no_memory(call);
        return;
    }
    char meta[META_SIZE];
    snprintf(meta, sizeof meta, "{\"sluice/run\":{\"id\":\"%016" PRIx64 "\",\"status\":\"%s\"}}",
             call->number, sl_status_name(status == SL_STATUS_ERROR ? SL_STATUS_FAILED : status));
    sl_gateway_reply(call, &(sl_gateway_answer){sl_buf_str(text), sl_buf_str(notes),
                                                status != SL_STATUS_DONE, sl_str_of(meta)});
}

static void write_report(sl_execution *execution, sl_buf *text, sl_buf *notes) {
    sl_format format = execution->host->config->settings.result_format;
    if (execution->status != SL_STATUS_DONE ||
        !sl_execution_write_result(execution, text, format)) {
        sl_report_text(text, execution, false);
        if (execution->status == SL_STATUS_INVALID)
            sl_buf_add_cstr(text, "Nothing ran. Fix the program and send it again.\n");
        return;
    }
    sl_report_text(notes, execution, false);
    sl_report_writes(notes, execution);
}

static void on_end(sl_execution *execution) {
    sl_gateway_call *call = SL_CONTAINER_OF(execution, composition, execution)->call;
    sl_buf text = {0}, notes = {0};
    write_report(execution, &text, &notes);
    sl_status status = execution->status;
    /* The client may never read this, and the owner must learn of a write in doubt. */
    const sl_host_events *events = &call->host->events;
    if (status == SL_STATUS_STOPPED && events->on_note)
        events->on_note(events->data, sl_buf_str(&text));
    sl_execution_free(execution);
    reply(call, status, &text, &notes);
    sl_buf_free(&text);
    sl_buf_free(&notes);
}

static int64_t unix_time_ms(void) {
    struct timespec now;
    (void)timespec_get(&now, TIME_UTC);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void start(sl_gateway_call *call, sl_value given) {
    sl_error error;
    sl_reader reader = {&call->cx, &error};
    arguments found = {.inputs = sl_empty_object()};
    sl_inputs inputs = {0};
    if (!sl_read_fields(&reader, &(sl_path){NULL, SL_STR("arguments")}, given, argument_fields,
                        &found) ||
        !sl_inputs_add(&error, &call->cx, found.inputs, &inputs)) {
        sl_buf text = {0};
        sl_buf_add_cstr(&text, error.message);
        reply(call, SL_STATUS_INVALID, &text, &(sl_buf){0});
        sl_buf_free(&text);
        return;
    }
    composition *state = call->state = sl_arena_take(&call->cx.arena, sizeof *state);
    if (!state) {
        sl_gateway_reply_no_memory(call);
        return;
    }
    state->call = call;
    sl_execution_options options = {.source = {"program", found.program},
                                    .heal = true,
                                    .inputs = inputs.items,
                                    .input_count = inputs.count,
                                    .fallback_input = {SL_STR("now"), sl_integer(unix_time_ms())},
                                    .on_end = on_end};
    sl_execution_start(call->host, &options, &state->execution);
}

static void cancel(sl_gateway_call *call) {
    composition *state = call->state;
    sl_execution_cancel(&state->execution);
}

const sl_gateway_tool sl_compose_tool = {
    "compose",
    "\"inputSchema\":{\"type\":\"object\",\"properties\":{"
    "\"program\":{\"type\":\"string\",\"description\":\"The Runlet source.\"},"
    "\"inputs\":{\"type\":\"object\",\"description\":\"Values that the program reads by name. Put "
    "long text here, where it needs no second escaping.\"}},"
    "\"required\":[\"program\"],\"additionalProperties\":false},"
    "\"annotations\":{\"readOnlyHint\":false,\"idempotentHint\":false}",
    describe, start, cancel};
