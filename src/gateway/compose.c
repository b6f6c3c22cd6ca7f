/* compose.c: the gateway's `compose` tool, which runs one program. */
#include "gateway/tools.h"
#include "gateway/watch.h"
#include "host/primer.h"

enum {
    DESCRIPTION_CHARACTERS = 2048 /* where some clients cut it */
};

typedef struct arguments {
    sl_run_order order;
    sl_value inputs;
    sl_str earlier;
} arguments;

static const sl_field argument_fields[] = {
    {"program", SL_FIELD_STRING, offsetof(arguments, order.program), .is_required = true},
    {"inputs", SL_FIELD_OBJECT, offsetof(arguments, inputs), .is_nullable = true},
    {"continue_from", SL_FIELD_STRING, offsetof(arguments, earlier), .is_nullable = true},
    {"repeat_writes", SL_FIELD_BOOLEAN, offsetof(arguments, order.repeats_writes),
     .is_nullable = true},
    {0}};

static void describe(sl_buf *out, const sl_endpoint_tool *tool, void *owner) {
    static const char more[] = " and more";
    const sl_host *host = ((sl_gateway *)owner)->host;
    (void)tool;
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

/* Some models fill each optional string with an empty one. */
static void start(sl_endpoint_call *call, sl_value given) {
    sl_error error;
    sl_reader reader = {&call->cx, &error};
    sl_path path = {NULL, SL_STR("arguments")};
    arguments found = {.inputs = sl_empty_object()};
    if (sl_read_fields(&reader, &path, given, argument_fields, &found) &&
        sl_inputs_add(&error, &call->cx, found.inputs, &found.order.inputs) &&
        (found.earlier.length == 0 ||
         sl_read_run_name(&reader, &path, "continue_from", found.earlier, &found.order.earlier)))
        sl_watch_new_run(call, sl_gateway_run_start(call, &found.order));
    else
        sl_answer_refuse(call, NULL, &error);
}

const sl_endpoint_tool sl_compose_tool = {
    "compose",
    describe,
    sl_declare_as_written,
    start,
    sl_watch_cancel,
    sl_watch_report,
    "\"inputSchema\":{\"type\":\"object\",\"properties\":{"
    "\"program\":{\"type\":\"string\",\"description\":\"The Runlet source.\"},"
    "\"inputs\":{\"type\":\"object\",\"description\":\"Values that the program reads by name. Put "
    "long text here, where it needs no second escaping.\"},"
    "\"continue_from\":{\"type\":\"string\",\"description\":\"The id of a run that this program "
    "corrects. Writes that it made are not sent again.\"},"
    "\"repeat_writes\":{\"type\":\"boolean\",\"description\":\"Only if a write that an earlier run "
    "made is meant to happen again.\"}},"
    "\"required\":[\"program\"],\"additionalProperties\":false},"
    "\"annotations\":{\"readOnlyHint\":false,\"idempotentHint\":false}"};
