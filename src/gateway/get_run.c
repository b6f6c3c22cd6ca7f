/* get_run.c: the gateway's `get_run` tool, which waits for a run or gives a part of its result. */
#include "gateway/tools.h"
#include "gateway/watch.h"

typedef struct arguments {
    sl_str run;
    sl_part part;
} arguments;

static const sl_field argument_fields[] = {
    {"run", SL_FIELD_STRING, offsetof(arguments, run), .is_required = true},
    {"path", SL_FIELD_STRING, offsetof(arguments, part.path), .is_nullable = true},
    {"offset", SL_FIELD_INTEGER, offsetof(arguments, part.offset), .max = INT64_MAX / 2,
     .is_nullable = true},
    {0}};

static void describe(sl_buf *out, const sl_endpoint_tool *tool, void *owner) {
    (void)tool, (void)owner;
    sl_buf_add_cstr(out,
                    "Waits for a compose run that is still going on, goes on with one that has "
                    "stopped or was approved, or gives more of a result that was cut. It "
                    "never repeats a write.");
}

static void start(sl_endpoint_call *call, sl_value given) {
    sl_error error;
    sl_reader reader = {&call->cx, &error};
    sl_path path = {NULL, SL_STR("arguments")};
    arguments found = {0};
    sl_run_name name;
    if (sl_read_fields(&reader, &path, given, argument_fields, &found) &&
        sl_read_run_name(&reader, &path, "run", found.run, &name))
        sl_watch_run(call, &name, found.part);
    else
        sl_answer_refuse(call, NULL, &error);
}

const sl_endpoint_tool sl_get_run_tool = {
    "get_run",
    describe,
    sl_declare_as_written,
    start,
    sl_watch_cancel,
    sl_watch_report,
    "\"inputSchema\":{\"type\":\"object\",\"properties\":{"
    "\"run\":{\"type\":\"string\",\"description\":\"The run's id.\"},"
    "\"path\":{\"type\":\"string\",\"description\":\"A part of the result, such as "
    "items.0.name.\"},"
    "\"offset\":{\"type\":\"integer\",\"minimum\":0,\"description\":\"Characters to pass over.\"}},"
    "\"required\":[\"run\"],\"additionalProperties\":false},"
    "\"annotations\":{\"readOnlyHint\":false,\"idempotentHint\":true}"};
