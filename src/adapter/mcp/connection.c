#include "adapter/mcp/connection.h"

#include "adapter/mcp/launch.h"
#include "adapter/mcp/result.h"
#include "wire/skim.h"

#define NEWEST_REVISION "2025-11-25"

enum {
    NOTED_LINES = 5,
    US_PER_MS = 1000
};

static const char *const revisions[] = {NEWEST_REVISION, "2025-06-18", "2025-03-26", "2024-11-05"};

static const char greeting[] =
    "{\"protocolVersion\":\"" NEWEST_REVISION "\",\"capabilities\":{},"
    "\"clientInfo\":{\"name\":\"sluice\",\"version\":\"" SLUICE_VERSION "\"}}";

enum {
    REVISION,
    CAPABILITIES,
    TOOLS,
    GREETING_MEMBER_COUNT
};

static const sl_json_member greeting_members[GREETING_MEMBER_COUNT] = {
    [REVISION] = SL_JSON_MEMBER(SL_JSON_TOP, "protocolVersion"),
    [CAPABILITIES] = SL_JSON_MEMBER(SL_JSON_TOP, "capabilities"),
    [TOOLS] = SL_JSON_MEMBER(CAPABILITIES, "tools"),
};

static int64_t start_timeout_ms(const sl_mcp_settings *settings) {
    return settings->start_timeout_ms ? settings->start_timeout_ms : SL_MCP_START_TIMEOUT_MS;
}

/* `quoted` is the server's own text, and follows the remark. */
static void note(const sl_mcp_connection *connection, const char *remark, sl_str quoted) {
    const sl_mcp_settings *settings = connection->settings;
    if (!settings->on_note)
        return;
    sl_buf line = {0};
    sl_buf_printf(&line, "server `%.*s` %s", SL_STR_ARG(settings->name), remark);
    sl_mcp_quote(&line, settings, quoted);
    settings->on_note(settings->data, sl_buf_cstr(&line));
    sl_buf_free(&line);
}

/* ---- Ending. ---- */

void sl_mcp_disconnect(sl_mcp_connection *connection) {
    sl_timer_stop(connection->loop, &connection->deadline);
    if (connection->rpc)
        sl_rpc_close(connection->rpc);
    if (connection->process)
        sl_process_close(connection->process);
    sl_buf_free(&connection->tail.bytes);
    connection->tail.is_cut = false;
    connection->rpc = NULL;
    connection->process = NULL;
    connection->phase = SL_MCP_DOWN;
}

/* `quoted` follows the cause, as for a note. */
static void go_down(sl_mcp_connection *connection, const char *cause, sl_str quoted) {
    const sl_mcp_settings *settings = connection->settings;
    bool was_up = connection->phase != SL_MCP_GREETING;
    sl_buf why = {0}, tail = {0};
    sl_mcp_redact(&why, settings, sl_str_of(cause));
    sl_mcp_quote(&why, settings, quoted);
    sl_mcp_tail_quote(&tail, settings, &connection->tail);
    sl_error_set(&connection->failure, SL_FAULT_SYSTEM, "server `%.*s` %s: %s%s%s",
                 SL_STR_ARG(settings->name), was_up ? "died" : "did not start", sl_buf_cstr(&why),
                 tail.length > 0 ? ". Its last output:" : "", sl_buf_cstr(&tail));
    sl_buf_free(&why);
    sl_buf_free(&tail);
    if (was_up) {
        connection->phase = SL_MCP_ENDING;
        sl_rpc_give_up(connection->rpc);
    }
    sl_mcp_disconnect(connection);
    connection->on_down(connection, was_up);
}

static void go_down_without_memory(sl_mcp_connection *connection) {
    go_down(connection, "the system is out of memory", SL_STR(""));
}

static void on_process_exit(void *data, sl_process_exit exit) {
    sl_error cause;
    if (exit.was_stopped)
        sl_error_set(&cause, SL_FAULT_SYSTEM, "it closed its standard input or output");
    else if (exit.signal != 0)
        sl_error_set(&cause, SL_FAULT_SYSTEM, "it was ended by signal %d (%s)", exit.signal,
                     strsignal(exit.signal));
    else
        sl_error_set(&cause, SL_FAULT_SYSTEM, "it exited with status %d", exit.status);
    go_down(data, cause.message, SL_STR(""));
}

/* The requests are given up only at the exit, when its status and last words are known, and what
 * the server never read. */
static void on_stream_end(void *data) {
    sl_mcp_connection *connection = data;
    if (connection->phase == SL_MCP_UP)
        connection->phase = SL_MCP_ENDING;
    sl_process_stop(connection->process);
}

static void on_deadline(sl_timer *timer) {
    sl_mcp_connection *connection = SL_CONTAINER_OF(timer, sl_mcp_connection, deadline);
    sl_error cause;
    sl_error_set(&cause, SL_FAULT_SYSTEM, "it was not ready after %lld ms",
                 (long long)start_timeout_ms(connection->settings));
    go_down(connection, cause.message, SL_STR(""));
}

/* ---- What the server says unasked. ---- */

static void on_error_output(void *data, sl_str bytes) {
    sl_mcp_connection *connection = data;
    sl_mcp_tail_add(&connection->tail, connection->settings, bytes);
}

static void on_noise(void *data, sl_str line) {
    sl_mcp_connection *connection = data;
    on_error_output(connection, line);
    on_error_output(connection, SL_STR("\n"));
    if (connection->skipped_lines < NOTED_LINES) {
        connection->skipped_lines++;
        note(connection, "wrote a line that is not MCP: ", line);
    }
}

static void on_request(void *data, sl_rpc_request *request, sl_rpc_message *message) {
    (void)data;
    if (sl_str_equal(sl_rpc_method(message), SL_STR("ping")))
        sl_rpc_answer(request, SL_STR("{}"));
    else
        sl_rpc_refuse(request, SL_RPC_METHOD_NOT_FOUND, SL_STR("this client answers only ping"));
}

static void on_notification(void *data, sl_rpc_message *message) {
    sl_mcp_connection *connection = data;
    if (sl_str_equal(sl_rpc_method(message), SL_STR("notifications/tools/list_changed")))
        connection->on_stale(connection);
}

/* ---- A server that is slow to read. ---- */

bool sl_mcp_takes_calls(const sl_mcp_connection *connection) {
    return connection->phase == SL_MCP_UP &&
           !sl_stream_is_full(sl_process_stream(connection->process));
}

static void on_room(void *data) {
    sl_mcp_connection *connection = data;
    if (connection->phase == SL_MCP_UP)
        connection->on_room(connection);
}

/* ---- Starting. ---- */

static void go_up(sl_mcp_connection *connection) {
    sl_timer_stop(connection->loop, &connection->deadline);
    connection->phase = SL_MCP_UP;
    connection->on_up(connection);
}

static void ask(sl_mcp_connection *connection, sl_str method, sl_str params,
                sl_rpc_on_reply *on_reply) {
    if (sl_rpc_ask(connection->rpc, method, params, on_reply, connection) == 0)
        go_down_without_memory(connection);
}

/* Whether a step of the start has a result; if not, the connection is down. */
static bool has_result(sl_mcp_connection *connection, const char *method, sl_rpc_outcome outcome,
                       sl_str json) {
    if (outcome == SL_RPC_RESULT)
        return true;
    sl_error cause;
    sl_error_set(&cause, SL_FAULT_SYSTEM,
                 outcome == SL_RPC_ERROR ? "it refused %s: " : "its answer to %s cannot be read",
                 method);
    go_down(connection, cause.message, json);
    return false;
}

static void finish_listing(sl_mcp_connection *connection) {
    if (connection->listing->nameless_entries > 0)
        note(connection, "listed tools without a name, which are left out", SL_STR(""));
    bool is_spelt = sl_mcp_listing_spell(connection->listing, connection->settings);
    if (connection->phase != SL_MCP_GREETING)
        connection->on_listed(connection, is_spelt);
    else if (is_spelt)
        go_up(connection);
    else
        go_down_without_memory(connection);
}

static void on_page(void *data, sl_rpc_outcome outcome, sl_str json) {
    sl_mcp_connection *connection = data;
    sl_mcp_listing *listing = connection->listing;
    /* A server that does not declare tools is asked all the same, since many forget to. */
    if (outcome == SL_RPC_ERROR && !connection->offers_tools) {
        finish_listing(connection);
        return;
    }
    sl_str cursor;
    if (outcome != SL_RPC_RESULT || !sl_mcp_listing_add_page(listing, json, &cursor)) {
        if (connection->phase != SL_MCP_GREETING)
            connection->on_listed(connection, false);
        else if (has_result(connection, "tools/list", outcome, json))
            go_down(connection, listing->cx.error.message, SL_STR(""));
        return;
    }
    if (cursor.length == 0) {
        finish_listing(connection);
        return;
    }
    char *params = sl_arena_printf(&listing->cx.arena, "{\"cursor\":%.*s}", SL_STR_ARG(cursor));
    if (params)
        ask(connection, SL_STR("tools/list"), sl_str_of(params), on_page);
    else
        go_down_without_memory(connection);
}

void sl_mcp_list_again(sl_mcp_connection *connection, sl_mcp_listing *listing) {
    connection->listing = listing;
    ask(connection, SL_STR("tools/list"), SL_STR("{}"), on_page);
}

static bool is_known_revision(sl_str raw) {
    for (size_t i = 0; raw.bytes && i < SL_COUNT(revisions); i++)
        if (sl_json_is_string(raw, sl_str_of(revisions[i])))
            return true;
    return false;
}

static void on_greeting(void *data, sl_rpc_outcome outcome, sl_str json) {
    sl_mcp_connection *connection = data;
    if (!has_result(connection, "initialize", outcome, json))
        return;
    sl_str found[GREETING_MEMBER_COUNT];
    (void)sl_json_locate(json, greeting_members, GREETING_MEMBER_COUNT, found);
    if (!is_known_revision(found[REVISION])) {
        go_down(connection, "its `protocolVersion` is none that this client speaks: ",
                found[REVISION].bytes ? found[REVISION] : json);
        return;
    }
    connection->offers_tools = sl_skim_is_given(found[TOOLS]);
    sl_rpc_notify(connection->rpc, SL_STR("notifications/initialized"), SL_STR(""));
    if (connection->listing)
        ask(connection, SL_STR("tools/list"), SL_STR("{}"), on_page);
    else
        go_up(connection);
}

static bool open_connection(sl_error *error, sl_mcp_connection *connection) {
    sl_process_options process = {
        .on_error_output = on_error_output, .on_exit = on_process_exit, .data = connection};
    sl_rpc_options rpc = {.on_request = on_request,
                          .on_notification = on_notification,
                          .on_noise = on_noise,
                          .on_end = on_stream_end,
                          .on_room = on_room,
                          .data = connection};
    sl_loop *loop = connection->loop;
    int64_t due_us = sl_loop_update_now(loop) + start_timeout_ms(connection->settings) * US_PER_MS;
    connection->deadline.run = on_deadline;
    if (!sl_timer_start(loop, &connection->deadline, due_us))
        return sl_error_no_memory(error);
    return sl_mcp_launch(error, loop, connection->settings, process, &connection->process) &&
           sl_rpc_open(error, sl_process_stream(connection->process), connection->workspace, &rpc,
                       &connection->rpc);
}

void sl_mcp_connect(sl_mcp_connection *connection, sl_mcp_listing *listing) {
    connection->phase = SL_MCP_GREETING;
    connection->listing = listing;
    connection->skipped_lines = 0;
    sl_error error;
    if (open_connection(&error, connection))
        ask(connection, SL_STR("initialize"), sl_str_of(greeting), on_greeting);
    else
        go_down(connection, error.message, SL_STR(""));
}
